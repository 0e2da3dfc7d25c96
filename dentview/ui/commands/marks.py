"""Reviewing the marks of the image on screen."""

from dentview.clinical.findings import Findings
from dentview.clinical.gingiva import gum_sites
from dentview.clinical.positioning.faults import Fault
from dentview.domain.marks import Attributes, Depth, Label, Mark, Review, having
from dentview.services import review
from dentview.services.overlays import layer_of, shown_marks
from dentview.ui.commands.gums import shown_sites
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
        _select_next_proposal(desk, mark)


def remove(desk: Desk) -> None:
    mark, document = desk.selected_mark, desk.document
    if mark and document:
        verb = "Reject" if mark.source.is_model else "Delete"
        if desk.edit(f"{verb} {mark.label.caption.lower()}", review.removed(mark, document.marks)):
            _select_next_proposal(desk, mark)


def _proposals(desk: Desk, findings: Findings) -> list[Mark]:
    """A photograph's view of 11 and 21 leaves the other sites to be judged."""
    in_part = desk.look.paper_only and findings.is_photo
    return review.proposals(shown_marks(findings, paper_only=True) if in_part else findings.marks)


def accept_all(desk: Desk) -> None:
    if desk.findings:
        desk.edit("Accept all", review.reviewed(_proposals(desk, desk.findings), Review.ACCEPTED))


def accept_all_and_go_on(desk: Desk) -> None:
    """It stays on an image that is still being analysed, or whose marks could not be stored."""
    if desk.document and desk.document.subject in desk.analyser.waiting:
        return desk.said.emit("This image is still being analysed.")
    accept_all(desk)
    if desk.findings and not _proposals(desk, desk.findings):
        if desk.position == len(desk.records) - 1:
            desk.said.emit("That was the last image." + " The Chart tab has the diagnosis." * bool(desk.visit))
        desk.step(1)


def reject_all(desk: Desk) -> None:
    """A tooth that carries a confirmed mark stays, since that mark would go with it."""
    if desk.findings:
        marks = desk.findings.marks
        in_use = {mark.tooth_id for mark in marks if mark.review is not Review.PROPOSED}
        rejected = [m for m in _proposals(desk, desk.findings) if m.id not in in_use and m.label is not Label.VIEW]
        desk.edit("Reject all", review.reviewed(rejected, Review.REJECTED))


def set_depth(desk: Desk, depth: Depth | None) -> None:
    mark = desk.selected_mark
    if mark and mark.label is Label.CARIES and mark.review is not Review.REJECTED:
        desk.edit("Set depth", review.edited(mark, mark.with_attributes(depth=depth)))


def _judged_one_by_one(desk: Desk) -> list[Mark]:
    if desk.findings is None:
        return []
    return [each.mark for each in shown_sites(desk, desk.findings)] + [each.mark for each in desk.findings.lesions]


def step_lesion(desk: Desk, by: int) -> None:
    """On a photograph, through the gum sites."""
    lesions = _judged_one_by_one(desk)
    ids = [mark.id for mark in lesions]
    if not ids:
        return desk.said.emit(f"No {'gum site' if desk.shows_photo else 'lesion'} is marked on this image.")
    index = ids.index(desk.selection) + by if desk.selection in ids else min(by, 0)
    desk.restyle(overlays=True, layers=desk.look.layers | set(map(layer_of, lesions)))
    desk.select(ids[index % len(ids)])


def _select_next_proposal(desk: Desk, judged: Mark) -> None:
    """The next gum site along the arch, or the first lesion that is left."""
    waiting = review.proposals(having(_judged_one_by_one(desk), judged.label))
    if waiting and judged.label is Label.GUM:
        order = [site.mark for site in gum_sites([judged, *waiting])]
        waiting = order[order.index(judged) + 1 :] or waiting
    if waiting:
        desk.select(waiting[0].id)


def toggle_fault(desk: Desk, fault: Fault) -> None:
    if desk.findings and desk.has_user() and desk.session.user:
        tags = [tag for tag in having(desk.findings.marks, Label.FAULT) if tag.attributes.kind == fault]
        if tags:
            desk.edit(f"Remove the tag {fault}", review.removed(tags[0], desk.findings.marks))
        else:
            tag = review.added(Label.FAULT, None, desk.findings, desk.session.user.name, Attributes(kind=fault.value))
            desk.edit(f"Tag as {fault}", {tag.id: tag})
