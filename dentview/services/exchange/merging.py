"""Lays the marks of an annotation file onto an image, which may have marks already."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import shapely

from dentview.clinical.findings import Findings
from dentview.domain.geometry import overlap_ratio, union, valid_area
from dentview.domain.marks import BOXES, LANDMARKS, TOOTH_PARTS, Label, Mark, Review, having
from dentview.domain.readings import ImageFacts, ModelReading
from dentview.domain.revisions import box_likeness
from dentview.exchange.annotations.images import AnnotatedImage
from dentview.exchange.annotations.labels import IMPORTED_PROPOSAL, Form, form_of
from dentview.exchange.annotations.limits import MOST_IMAGE_MARKS
from dentview.services import review
from dentview.services.document import stored_document
from dentview.workspace.images import ImageRecord
from dentview.workspace.store import Workspace

ACTION = "Import annotations"
_SAME_PLACE_PIXELS = 0.05  # files round coordinates
_SAME_AREA_OVERLAP = 0.3


def apply_marks(
    workspace: Workspace, record: ImageRecord, marks: Sequence[Mark], labels: Collection[Label]
) -> dict[str, Any]:
    """Returns what the changed entries were before. `labels` are those that the data set uses."""
    with workspace.database.transaction():
        document = stored_document(workspace, record)
        if document.reading or document.revisions:
            changes = _changes(document.marks, marks, labels)
            before = {key: document.entries.get(key) for key in changes}
        else:
            proposals, before = tuple(review.proposals(marks)), {}
            changes = {mark.id: mark for mark in marks if mark.review is not Review.PROPOSED}
            if proposals or having(marks, Label.TOOTH, Label.GUM):  # with a reading, no model adds to it unasked
                workspace.images.add_reading(record.key, ModelReading(IMPORTED_PROPOSAL, proposals))
        if changes:
            workspace.journal.record(record.key, ACTION, changes, None)
    return before


def fitted(image: AnnotatedImage, facts: ImageFacts) -> Sequence[Mark]:
    """In the image's pixels. Raises ValueError if they cannot belong to it."""
    marks, size = image.marks, (facts.width, facts.height)
    if len(marks) > MOST_IMAGE_MARKS:
        raise ValueError(f"it has more than {MOST_IMAGE_MARKS:,} marks")
    if image.width and (image.width, image.height) != size:
        raise ValueError(
            f"its marks were drawn on {image.width} x {image.height} pixels, but it has {size[0]} x {size[1]}"
        )
    if image.in_shares:
        scaled = (shapely.transform(mark.geometry, lambda shares: shares * size) for mark in marks)
        marks = tuple(
            mark.with_geometry(valid_area(shape) if form_of(mark.label) is Form.AREA else shape)
            for mark, shape in zip(marks, scaled, strict=True)
        )
    return on_their_teeth(marks, facts)


def on_their_teeth(marks: Sequence[Mark], facts: ImageFacts) -> Sequence[Mark]:
    """Where the file does not say which tooth or side a mark belongs to, its place does."""
    ungrouped = not any(mark.tooth_id for mark in marks)
    loose = [m for m in having(marks, *TOOTH_PARTS) if ungrouped or (m.label in LANDMARKS and not m.attributes.side)]
    placed = {}
    if loose and (teeth := having(marks, Label.TOOTH)):
        everywhere = Findings(teeth, facts)
        for mark in loose:
            own = [tooth for tooth in teeth if tooth.id == mark.tooth_id]
            drawn = review.added(mark.label, mark.geometry, Findings(own, facts) if own else everywhere, "")
            side = mark.attributes.side or drawn.attributes.side
            placed[mark.id] = replace(mark, tooth_id=drawn.tooth_id).with_attributes(side=side)
    return [placed.get(mark.id, mark) for mark in marks]


def _changes(present: Sequence[Mark], incoming: Sequence[Mark], labels: Collection[Label]) -> dict[str, Any]:
    unmatched, changes, ids = {mark.id: mark for mark in present}, dict[str, Any](), dict[str | None, str]()
    for new in sorted(_rejoined(incoming, present), key=lambda mark: mark.label is not Label.TOOTH):
        new = replace(new, tooth_id=ids.get(new.tooth_id, new.tooth_id))
        rated = [(_likeness(old, new), old) for old in having(unmatched.values(), new.label)]
        likeness, old = max(rated, key=lambda pair: (pair[0], pair[1].review is not Review.REJECTED), default=(0, new))
        if likeness:
            ids[new.id] = unmatched.pop(old.id).id
        changes |= _updated(old, new) if likeness else {new.id: new}
    # Whoever annotated this label saw the place and left it unmarked.
    dropped = [mark for mark in review.proposals(unmatched.values()) if mark.label in labels]
    return changes | review.reviewed(dropped, Review.REJECTED)


def _rejoined(incoming: Sequence[Mark], present: Sequence[Mark]) -> list[Mark]:
    """CVAT and YOLO make a mark of each part of an area. Those that were one mark here become one again."""
    marks = list(incoming)
    for whole in (m for m in present if isinstance(m.geometry, shapely.MultiPolygon) and m.label is not Label.TOOTH):
        alike = having(marks, whole.label)
        parts = [part for part in alike if part.geometry.intersection(whole.geometry).area > 0.9 * part.geometry.area]
        if len(parts) > 1:
            joined = parts[0].with_geometry(union(part.geometry for part in parts))
            marks = [joined if mark is parts[0] else mark for mark in marks if mark not in parts[1:]]
    return marks


def _likeness(old: Mark, new: Mark) -> float:
    """Above 0 if they are two versions of one thing."""
    if new.label in BOXES:  # a file holds the box as it is now, so the model's first one is beside the point
        return box_likeness(replace(old, proposal=None), new)
    form = form_of(new.label)
    if form is Form.AREA:
        overlap = overlap_ratio(old.geometry, new.geometry)
        return overlap if overlap > _SAME_AREA_OVERLAP else 0
    if form is Form.TAG:
        return new.label is not Label.FAULT or old.attributes.kind == new.attributes.kind
    same_site = new.label in LANDMARKS and new.tooth_id and new.attributes.side
    if same_site and (old.tooth_id, old.attributes.side) == (new.tooth_id, new.attributes.side):
        return 2
    return float(_same_place(old, new))


def _same_place(old: Mark, new: Mark) -> bool:
    return old.geometry is None or bool(old.geometry.hausdorff_distance(new.geometry) < _SAME_PLACE_PIXELS)


def _updated(old: Mark, new: Mark) -> dict[str, Any]:
    """A proposal never replaces what a person decided."""
    by_person = new.review is not Review.PROPOSED
    if not by_person and old.review is not Review.PROPOSED:
        return {}
    given = {name: value for name, value in vars(new.attributes).items() if value is not None}
    changed = old.with_attributes(**given).with_geometry(old.geometry if _same_place(old, new) else new.geometry)
    if changed == old:
        unconfirmed = by_person and old.review in (Review.PROPOSED, Review.REJECTED)
        return review.reviewed([old], Review.ACCEPTED) if unconfirmed else {}
    if by_person:
        return review.edited(old, replace(changed, review=Review.ACCEPTED))
    return {old.id: replace(changed, source=new.source)}
