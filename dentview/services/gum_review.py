"""What grading and naming the boxes of a photograph change. Nothing here stores anything."""

from collections.abc import Sequence

from dentview.clinical.gingiva import part_of
from dentview.domain.marks import Label, Mark, box_identity, having
from dentview.services.review import MarkChanges, edited, still_unsure


def regraded(gum: Mark, grade: int) -> MarkChanges:
    return edited(gum, gum.with_attributes(grade=grade, certainty="sure"))


def renamed(box: Mark, name: str, marks: Sequence[Mark]) -> MarkChanges:
    """A name belongs to one box, so the box that had it is left with none."""
    if box.label is Label.GUM:
        changed = still_unsure(box).with_attributes(site=name, part=part_of(name))
    else:
        changed = box.with_attributes(tooth=int(name))
    others = (other for other in having(marks, box.label) if box_identity(other) == name)
    return {other.id: other.with_attributes(site=None, tooth=None) for other in others} | edited(box, changed)
