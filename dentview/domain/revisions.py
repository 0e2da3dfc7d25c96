"""Lays people's revisions over a model's marks, and keeps them in force across model runs."""

from collections.abc import Sequence
from dataclasses import replace

from dentview.domain.geometry import overlap_ratio
from dentview.domain.marks import (
    BOXES,
    LANDMARKS,
    RESTORATIONS,
    Label,
    Mark,
    Review,
    box_identity,
    having,
    says_unread_photo,
)
from dentview.domain.matching import SAME_AREA_SHARE, lie_on_each_other, match

SAME_TOOTH_OVERLAP = 0.5
SAME_BOX_OVERLAP = 0.6


def revise(proposed: Sequence[Mark], revisions: Sequence[Mark]) -> list[Mark]:
    """A revision replaces the proposal with its id, and any other proposal of the same thing."""
    proposed_ids = {mark.id for mark in proposed}
    if having(proposed, Label.VIEW):  # having accepted that a photo was not read must not hide its reading
        revisions = [mark for mark in revisions if mark.id in proposed_ids or not says_unread_photo(mark)]
    by_id = {mark.id: mark for mark in revisions}
    # Caries outlines shift with the threshold, so even one that is still proposed may cover another.
    loose = [mark for mark in revisions if mark.id not in proposed_ids or mark.label is Label.CARIES]
    # Neighbouring boxes overlap, so each revision replaces one at most.
    unrevised = [mark for mark in having(proposed, *BOXES) if mark.id not in by_id]
    replaced = {mark.id for _, mark in match(having(loose, *BOXES), unrevised, 0, box_likeness)}
    proposed = [mark for mark in proposed if mark.id not in replaced]
    kept = [by_id.get(m.id, m) for m in proposed if m.id in by_id or not any(_covers(other, m) for other in loose)]
    return kept + [mark for mark in revisions if mark.id not in proposed_ids]


def box_likeness(earlier: Mark, box: Mark) -> float:
    """Above 0 for one site or crown: by its name, or where either may be misnamed, by nearly the same place."""
    if earlier.label is not box.label:
        return 0
    ours, theirs = box_identity(earlier), box_identity(box)
    overlap = overlap_ratio(earlier.geometry if earlier.proposal is None else earlier.proposal, box.geometry)
    if ours and ours == theirs:
        return SAME_AREA_SHARE + overlap
    named_by_hand = ours and theirs and not earlier.source.is_model
    return overlap if overlap > SAME_BOX_OVERLAP and not named_by_hand else 0


def _covers(revision: Mark, mark: Mark) -> bool:
    if revision.label in BOXES or mark.label in BOXES:
        return False
    if revision.label is not mark.label and not {revision.label, mark.label} <= set(RESTORATIONS):
        return _relabelled_from(revision, mark)
    if mark.label in LANDMARKS:
        return (revision.tooth_id, revision.attributes.side) == (mark.tooth_id, mark.attributes.side)
    if mark.geometry is None:
        return mark.label is Label.VIEW or revision.attributes.kind == mark.attributes.kind
    if mark.label is Label.TOOTH or (revision.tooth_id and mark.tooth_id and revision.tooth_id != mark.tooth_id):
        return False  # teeth are matched by carry_over, which keeps their parts with them
    if not revision.source.is_model and mark.label is not Label.CARIES:  # drawn beside, or instead?
        return overlap_ratio(revision.geometry, mark.geometry) > SAME_AREA_SHARE
    return any(
        lie_on_each_other(shape, mark.geometry) for shape in (revision.geometry, revision.proposal) if shape is not None
    )


def _relabelled_from(revision: Mark, mark: Mark) -> bool:
    if revision.review is not Review.EDITED or revision.proposal is None or mark.geometry is None:
        return False
    return mark.label is not Label.TOOTH and overlap_ratio(revision.proposal, mark.geometry) > 0.6


def carry_over(fresh: Sequence[Mark], earlier: Sequence[Mark]) -> tuple[Mark, ...]:
    """Gives a new run's teeth the ids that they had, so that revisions still find them."""

    def overlap(new: Mark, old: Mark) -> float:
        return max(overlap_ratio(shape, new.geometry) for shape in (old.geometry, old.proposal) if shape)

    pairs = match(having(fresh, Label.TOOTH), having(earlier, Label.TOOTH), SAME_TOOTH_OVERLAP, overlap)
    ids = {new.id: old.id for new, old in pairs}
    renamed = [replace(m, id=ids.get(m.id, m.id), tooth_id=ids.get(m.tooth_id or "", m.tooth_id)) for m in fresh]
    worked_on = {mark.tooth_id for mark in earlier if mark.review is not Review.PROPOSED} - set(ids.values())
    lost = [mark for mark in earlier if (mark.tooth_id or mark.id) in worked_on and mark.review is Review.PROPOSED]
    return (*renamed, *lost)
