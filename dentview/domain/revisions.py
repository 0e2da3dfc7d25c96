"""Lays people's revisions over a model's marks, and keeps them in force across model runs."""

from collections.abc import Sequence
from dataclasses import replace

from dentview.domain.geometry import overlap_ratio
from dentview.domain.marks import LANDMARKS, RESTORATIONS, Label, Mark, Review, having
from dentview.domain.matching import SAME_AREA_SHARE, lie_on_each_other, match

SAME_TOOTH_OVERLAP = 0.5


def revise(proposed: Sequence[Mark], revisions: Sequence[Mark]) -> list[Mark]:
    """A revision replaces the proposal with its id, and any other proposal of the same thing."""
    by_id = {mark.id: mark for mark in revisions}
    proposed_ids = {mark.id for mark in proposed}
    # Caries outlines shift with the threshold, so even one that is still proposed may cover another.
    loose = [mark for mark in revisions if mark.id not in proposed_ids or mark.label is Label.CARIES]
    kept = [by_id.get(m.id, m) for m in proposed if m.id in by_id or not any(_covers(other, m) for other in loose)]
    return kept + [mark for mark in revisions if mark.id not in proposed_ids]


def _covers(revision: Mark, mark: Mark) -> bool:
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
