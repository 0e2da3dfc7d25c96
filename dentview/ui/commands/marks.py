"""Reviewing the marks of the image on screen."""

from dentview.clinical.positioning.faults import Fault
from dentview.domain.marks import Attributes, Depth, Label, Review, having
from dentview.services import review
from dentview.services.overlays import layer_of
from dentview.ui.desk import Desk


def accept(desk: Desk) -> None:
    """A tooth is accepted with its parts, but each lesion is judged on its own."""
    mark, document = desk.selected_mark, desk.document
    if mark and document:
        parts = [
            part
            for part in review.proposals(document.marks)
            if part.tooth_id == mark.id and part.label is not Label.CARIES
        ]
        desk.edit(f"Accept {mark.label.caption.lower()}", review.reviewed([mark, *parts], Review.ACCEPTED))
        if mark.label is Label.CARIES:
            _select_next_proposed_lesion(desk)


def remove(desk: Desk) -> None:
    mark, document = desk.selected_mark, desk.document
    if mark and document:
        verb = "Reject" if mark.source.is_model else "Delete"
        if (
            desk.edit(f"{verb} {mark.label.caption.lower()}", review.removed(mark, document.marks))
            and mark.label is Label.CARIES
        ):
            _select_next_proposed_lesion(desk)


def accept_all(desk: Desk) -> None:
    if desk.findings:
        desk.edit("Accept all", review.reviewed(review.proposals(desk.findings.marks), Review.ACCEPTED))


def reject_all(desk: Desk) -> None:
    """A tooth that carries a confirmed mark stays, since that mark would go with it."""
    if desk.findings:
        marks = desk.findings.marks
        in_use = {mark.tooth_id for mark in marks if mark.review is not Review.PROPOSED}
        rejected = [mark for mark in review.proposals(marks) if mark.id not in in_use and mark.label is not Label.VIEW]
        desk.edit("Reject all", review.reviewed(rejected, Review.REJECTED))


def set_depth(desk: Desk, depth: Depth | None) -> None:
    mark = desk.selected_mark
    if mark and mark.label is Label.CARIES and mark.review is not Review.REJECTED:
        desk.edit("Set depth", review.edited(mark, mark.with_attributes(depth=depth)))


def step_lesion(desk: Desk, by: int) -> None:
    lesions = [lesion.mark for lesion in desk.findings.lesions] if desk.findings else []
    ids = [mark.id for mark in lesions]
    if not ids:
        return desk.said.emit("No lesion is marked on this image.")
    index = ids.index(desk.selection) + by if desk.selection in ids else min(by, 0)
    desk.restyle(overlays=True, layers=desk.look.layers | {layer_of(lesions[0])})
    desk.select(ids[index % len(ids)])


def _select_next_proposed_lesion(desk: Desk) -> None:
    lesions = [lesion.mark for lesion in desk.findings.lesions] if desk.findings else []
    if waiting := review.proposals(lesions):
        desk.select(waiting[0].id)


def toggle_fault(desk: Desk, fault: Fault) -> None:
    if desk.findings and desk.has_user() and desk.session.user:
        tags = [tag for tag in having(desk.findings.marks, Label.FAULT) if tag.attributes.kind == fault]
        if tags:
            desk.edit(f"Remove the tag {fault}", review.removed(tags[0], desk.findings.marks))
        else:
            tag = review.added(Label.FAULT, None, desk.findings, desk.session.user.name, Attributes(kind=fault.value))
            desk.edit(f"Tag as {fault}", {tag.id: tag})
