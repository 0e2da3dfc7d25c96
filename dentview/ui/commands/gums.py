"""Grading and naming the boxes of the photograph on screen."""

from dentview.clinical.findings import Findings
from dentview.clinical.gingiva import PAPER_SITES, GumSite, paper_sites
from dentview.domain.marks import BOXES, Label, Mark, Review, box_identity
from dentview.services import gum_review
from dentview.services.gum_text import box_name
from dentview.ui.desk import Desk


def shown_sites(desk: Desk, findings: Findings) -> list[GumSite]:
    return [site for site in findings.gums if site.name in PAPER_SITES or not desk.look.paper_only]


def counted_sites(desk: Desk, findings: Findings) -> list[GumSite]:
    return paper_sites(findings.gums) if desk.look.paper_only else findings.gums


def show_paper_region(desk: Desk, paper_only: bool) -> None:
    desk.select(None)  # or a key would grade a box that is no longer shown
    desk.restyle(paper_only=paper_only)


def selected_box(desk: Desk) -> Mark | None:
    mark = desk.selected_mark
    return mark if mark and mark.label in BOXES and mark.review is not Review.REJECTED else None


def selected_gum(desk: Desk) -> Mark | None:
    box = selected_box(desk)
    return box if box and box.label is Label.GUM else None


def set_grade(desk: Desk, grade: int | None) -> None:
    gum = selected_gum(desk)
    if gum and grade is not None and desk.edit("Grade gum", gum_review.regraded(gum, grade)):
        desk.said.emit(f"{box_name(gum, desk.look.notation)}: grade {grade}")


def rename(desk: Desk, name: str | None) -> None:
    box = selected_box(desk)
    if box and name and desk.findings and name != box_identity(box):
        changes = gum_review.renamed(box, name, desk.findings.marks)
        if desk.edit(f"Rename {box.label}", changes) and len(changes) > 1:
            desk.said.emit("The box that had this name has none now.")
