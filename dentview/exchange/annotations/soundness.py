"""What marks in dentview's own encoding must be when they come from another computer."""

from collections.abc import Sequence

import shapely

from dentview.domain.declared import as_declared
from dentview.domain.marks import Mark
from dentview.exchange.annotations.labels import Translation, form_of, form_of_geometry
from dentview.exchange.annotations.limits import MOST_IMAGE_MARKS
from dentview.exchange.annotations.shapes import corners


def check_marks(marks: Sequence[Mark]) -> None:
    """Of one image. Raises ValueError."""
    if len(marks) > MOST_IMAGE_MARKS:
        raise ValueError(f"it has more than {MOST_IMAGE_MARKS:,} marks")
    translation = Translation()
    for mark in marks:
        as_declared(mark.source)
        if not isinstance(mark.id, str) or not isinstance(mark.tooth_id, str | None):
            raise ValueError(f"a {mark.label} has no proper id")
        if form_of_geometry(mark.geometry) is not form_of(mark.label):
            raise ValueError(f"a {mark.label} has a shape of the wrong kind")
        if mark.geometry is not None:
            corners(shapely.get_coordinates(mark.geometry))
        translation.marks(mark.label, mark.geometry, mark.attributes.as_text())  # for its rules on attributes
