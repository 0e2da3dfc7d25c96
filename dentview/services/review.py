"""What each thing that a person does to marks changes. Nothing here stores anything."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import shapely

from dentview.clinical.findings import Findings
from dentview.clinical.gingiva import is_doubtful, part_of
from dentview.clinical.gum_boxes import site_at, tooth_at
from dentview.domain.geometry import valid_area, xy
from dentview.domain.marks import (
    BOXES,
    LANDMARKS,
    TOOTH_PARTS,
    Attributes,
    Label,
    Mark,
    Position,
    Review,
    Side,
    Source,
    box_identity,
    having,
    is_box,
)
from dentview.domain.teeth import jaw_of

MarkChanges = dict[str, Any]  # by mark id; None removes a revision


def reviewed(marks: Iterable[Mark], review: Review) -> MarkChanges:
    """Accepting leaves a mark that a person changed as edited, and settles the doubt about a gum."""

    def judged(mark: Mark) -> Mark:
        if review is not Review.ACCEPTED:
            return replace(mark, review=review)
        if mark.label is Label.GUM and mark.attributes.certainty == "doubt":
            mark = mark.with_attributes(certainty="sure")
        return replace(mark, review=review if mark.proposal is None else Review.EDITED)

    return {mark.id: judged(mark) for mark in marks if judged(mark) != mark}


def still_unsure(mark: Mark) -> Mark:
    """Moving or renaming a gum's box says nothing about its grade, so the doubt must outlast the edit."""
    return mark.with_attributes(certainty="doubt") if mark.label is Label.GUM and is_doubtful(mark) else mark


def proposals(marks: Iterable[Mark]) -> list[Mark]:
    return [mark for mark in marks if mark.review is Review.PROPOSED]


def edited(original: Mark, changed: Mark) -> MarkChanges:
    if not original.source.is_model:
        return {original.id: changed}
    proposal = original.geometry if original.proposal is None else original.proposal
    return {original.id: replace(changed, review=Review.EDITED, proposal=proposal)}


def reshaped(mark: Mark, geometry: Any, findings: Findings) -> MarkChanges:
    """An area that is moved onto another tooth joins it; one erased to nothing is removed."""
    if is_box(mark):
        box = geometry.envelope
        return edited(mark, still_unsure(mark).with_geometry(box)) if box.area else {}
    if mark.geometry.geom_type.endswith("Polygon"):
        geometry = valid_area(geometry)
        if geometry.is_empty:
            return removed(mark, findings.marks)
    changed = still_unsure(mark).with_geometry(geometry)
    if mark.label in TOOTH_PARTS and mark.label not in LANDMARKS:
        changed = _attached(changed, findings)
    return edited(mark, changed)


def relabelled(mark: Mark, label: Label, findings: Findings) -> MarkChanges:
    return edited(
        mark, _attached(replace(mark, label=label, attributes=Attributes(text=mark.attributes.text)), findings)
    )


def removed(mark: Mark, marks: Sequence[Mark]) -> MarkChanges:
    """A model's mark is rejected instead, so that no later run brings it back."""
    if mark.source.is_model or any(part.tooth_id == mark.id for part in marks):
        return reviewed([mark], Review.REJECTED)
    return {mark.id: None}


def added(label: Label, geometry: Any, findings: Findings, author: str, attributes: Attributes = Attributes()) -> Mark:
    mark = Mark(label, geometry, attributes, source=Source(author), review=Review.ACCEPTED)
    if label is Label.GUM and (site := site_at(xy(geometry.centroid), findings.marks)):
        return mark.with_attributes(site=site, part=part_of(site))
    if label is Label.CROWN:
        return mark.with_attributes(tooth=tooth_at(xy(geometry.centroid), findings.marks))
    return _attached(mark, findings)


def adding(mark: Mark, findings: Findings) -> MarkChanges:
    """A tooth has one CEJ, crest and apex a side, and a site one box, so a new one replaces the old."""
    for box in having(findings.marks, mark.label) if mark.label in BOXES and box_identity(mark) else ():
        if box_identity(box) == box_identity(mark):
            return reshaped(box, mark.geometry, findings)
    tooth = findings.tooth(mark.tooth_id)
    old = tooth.landmark(mark.label, mark.attributes.side) if tooth and mark.attributes.side else None
    if old:
        return edited(old, old.with_geometry(mark.geometry))
    return {mark.id: mark}


def renumbered(tooth: Mark, fdi: int | None, findings: Findings) -> MarkChanges:
    """The corrected tooth anchors its row, so earlier anchors in that row give way."""
    if fdi is None:
        return edited(tooth, tooth.with_attributes(fdi=None))
    changes: MarkChanges = {}
    for other in (other.mark for other in findings.teeth if other.mark.attributes.fdi):
        if jaw_of(other.attributes.fdi or 0) is jaw_of(fdi):
            changes |= edited(other, other.with_attributes(fdi=None))
    position = tooth.attributes.position
    if fdi > 50:
        position = Position.PRIMARY
    elif position is None or position.number or position is Position.PRIMARY:
        position = Position(str(fdi % 10))
    return changes | edited(tooth, tooth.with_attributes(fdi=fdi, jaw=jaw_of(fdi), position=position))


def _attached(mark: Mark, findings: Findings) -> Mark:
    """With the tooth that it lies on or nearest to, and for a landmark with its side."""
    if mark.label not in TOOTH_PARTS or not findings.teeth:
        return replace(mark, tooth_id=None)

    def remoteness(outline: Any) -> tuple[float, float]:
        return outline.distance(mark.geometry), -outline.intersection(mark.geometry).area

    tooth = min(findings.teeth, key=lambda tooth: remoteness(tooth.mark.geometry))
    if not isinstance(mark.geometry, shapely.Point):
        return replace(mark, tooth_id=tooth.mark.id if tooth.mark.geometry.intersects(mark.geometry) else None)
    offset = (xy(mark.geometry) * tooth.scale.proportions - tooth.centre) @ tooth.across
    side = Side.LEFT if offset < 0 else Side.RIGHT
    if mark.label is Label.APEX and tooth.landmark(Label.APEX, side) and not tooth.landmark(Label.APEX, side.opposite):
        side = side.opposite  # a single root's tip is clicked twice, once for each side
    return replace(mark, tooth_id=tooth.mark.id).with_attributes(side=side)
