"""Turns a file's labelled shapes into marks, and keeps count of what did not fit."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import fields
from enum import StrEnum
from functools import lru_cache
from typing import Any

import shapely

from dentview.clinical.gum_boxes import checked
from dentview.domain.errors import DentviewError
from dentview.domain.marks import LINES, POINTS, TAGS, Attributes, Label, Mark, Review, Source
from dentview.domain.teeth import PERMANENT, PRIMARY, jaw_of
from dentview.exchange.annotations.limits import MOST_MARKS, MOST_TOTAL_CORNERS, LimitError

LEAVE_OUT = "ignore"
UNSET = "__undefined__"  # CVAT's value for an attribute that nobody has chosen
IMPORTED_PROPOSAL, _IMPORTED = Source("imported", ""), Source("imported")
_ATTRIBUTES = {field.name for field in fields(Attributes)}
BOX_ATTRIBUTES = {"tooth": Label.CROWN, "site": Label.GUM, "part": Label.GUM, "grade": Label.GUM}
_BOOKKEEPING = {"group_id", "source", "occluded", "rotation", "track_id", "keyframe"}
_LABELS = {label.value: label for label in Label}


class Form(StrEnum):
    TAG = "tag"
    POINT = "point"
    LINE = "line"
    AREA = "area"


def form_of(label: Label) -> Form:
    return Form.TAG if label in TAGS else Form.POINT if label in POINTS else Form.LINE if label in LINES else Form.AREA


def fits(label: Label, form: Form) -> bool:
    """An area can stand for the point at its centre, since box detectors mark points that way."""
    return form_of(label) is form or (form_of(label), form) == (Form.POINT, Form.AREA)


@lru_cache(maxsize=1024)
def plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def parse_mapping(pairs: Iterable[str]) -> dict[str, Label | None]:
    """From texts such as "Decay=caries"."""
    mapping = {}
    for pair in pairs:
        theirs, equals, ours = pair.rpartition("=")
        if not equals or plain(ours) not in (*_LABELS, LEAVE_OUT):
            raise DentviewError(
                f'"{pair}" is not THEIRS=OURS, where OURS is {LEAVE_OUT} or one of: {", ".join(Label)}.'
            )
        mapping[theirs] = _LABELS.get(plain(ours))
    return mapping


class Translation:
    """A label that is neither dentview's nor mapped becomes a region or point that bears its name."""

    def __init__(self, mapping: Mapping[str, Label | None] | None = None) -> None:
        self._mapping = {plain(name): label for name, label in (mapping or {}).items()}
        self.foreign: dict[str, Form] = {}
        self.labels: set[Label] = set()
        self.left_out: Counter[str] = Counter()
        self._marks = self._corners = 0

    def marks(self, name: str, geometry: Any, values: Mapping[str, Any], by_model: bool = False) -> list[Mark]:
        """None, one, or one for each of several points. Raises ValueError for a bad attribute."""
        form = form_of_geometry(geometry)
        label = self._label(name, form)
        texts = self._texts(values, label)
        if label is None:
            return []
        if geometry is not None and geometry.is_empty:
            self.left_out["shapes that enclose nothing"] += 1
            return []
        if name in self.foreign:
            texts = {"text": name, "score": texts.get("score", "")}
        elif label is Label.TOOTH and (number := _tooth_number(name)):
            texts = {"fdi": str(number), "jaw": jaw_of(number).value} | texts
        attributes = checked(Attributes.from_text(texts))
        if attributes.fdi not in (None, *PERMANENT, *PRIMARY):
            raise ValueError(f"{attributes.fdi} is no FDI tooth number")
        if not all(math.isfinite(number or 0) for number in (attributes.score, attributes.stretch)):
            raise ValueError("a score or stretch is not a number")
        shapes = [geometry]
        if form_of(label) is Form.POINT and not isinstance(geometry, shapely.Point):
            shapes = [geometry.centroid] if form is Form.AREA else list(geometry.geoms)
        self._count(label, shapes)
        source, review = (IMPORTED_PROPOSAL, Review.PROPOSED) if by_model else (_IMPORTED, Review.ACCEPTED)
        return [Mark(label, shape, attributes, source=source, review=review) for shape in shapes]

    def _label(self, name: str, form: Form) -> Label | None:
        if plain(name) in self._mapping:
            label = self._mapping[plain(name)]
            if label is None or fits(label, form):
                return label
        elif (label := _LABELS.get(plain(name))) and fits(label, form):
            return label
        if label is None:
            self.foreign.setdefault(name, form)
        stand_in = None if label else {Form.AREA: Label.REGION, Form.POINT: Label.POINT}.get(form)
        if stand_in is None:
            self.left_out[f'{form}s labelled "{name[:40]}"'] += 1
        return stand_in

    def _texts(self, values: Mapping[str, Any], label: Label | None) -> dict[str, str]:
        """Other data sets use words such as "grade" for other things, so those count on their own label only."""
        texts = {plain(name): str(value) for name, value in values.items() if value not in (None, "", UNSET)}
        misplaced = {name for name, owner in BOX_ATTRIBUTES.items() if owner is not label}
        for name in texts.keys() - (_ATTRIBUTES - misplaced) - _BOOKKEEPING:
            del texts[name]
            self.left_out[f'values of the attribute "{name[:40]}"'] += 1
        return texts

    def _count(self, label: Label, shapes: list[Any]) -> None:
        self.labels.add(label)
        self._marks += len(shapes)
        self._corners += shapely.get_num_coordinates(shapes[0])
        if self._marks > MOST_MARKS or self._corners > MOST_TOTAL_CORNERS:
            raise LimitError(
                f"One import takes up to {MOST_MARKS:,} marks with {MOST_TOTAL_CORNERS:,} corners. Split the data set."
            )


def form_of_geometry(geometry: Any) -> Form:
    if geometry is None:
        return Form.TAG
    if isinstance(geometry, shapely.Point | shapely.MultiPoint):
        return Form.POINT
    return Form.LINE if isinstance(geometry, shapely.LineString) else Form.AREA


def _tooth_number(name: str) -> int | None:
    """From a label such as "FDI 36". A bare number could be Universal, or a class's index."""
    found = re.fullmatch(r"(?:tooth_?)?fdi_?(\d\d)", plain(name))
    return int(found[1]) if found else None
