"""A photograph's site chart and summary, and the selected box's grade and name."""

from PySide6.QtWidgets import QCheckBox

from dentview.clinical.findings import Findings
from dentview.clinical.gingiva import GRADES, SITES, GumSite, summarise, written_site
from dentview.domain.marks import Label, Mark, box_identity
from dentview.domain.teeth import FRONT_TEETH
from dentview.domain.wording import counted
from dentview.services import gum_text
from dentview.ui.commands import gums, marks
from dentview.ui.desk import Desk
from dentview.ui.panels.site_chart import SiteChart
from dentview.ui.widgets import Refreshing, button, choice, column, label, row

_HINT = "Click a box, or step with J. 0 to 4 grades it, A accepts, Delete rejects. X draws a new one."


class GumsPanel(Refreshing):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.switched, desk.revised, desk.selected, desk.restyled)
        self._desk = desk
        self.headline, self.figures, self.details = label(kind="heading"), label(), label()
        self.paper_only = QCheckBox("The six sites of 11 and 21 only")
        self.paper_only.clicked.connect(lambda checked: gums.show_paper_region(desk, checked))
        self.chart = SiteChart("Gum sites")
        self.chart.picked.connect(desk.select)
        grades = {"No grade": None} | {f"{grade}: {words}": grade for grade, words in enumerate(GRADES)}
        self.grade = choice("Grade", grades, lambda grade: gums.set_grade(desk, grade))
        self.name = choice("Site or tooth", {}, lambda name: gums.rename(desk, name))
        self._verdicts = (
            button("Accept", lambda: marks.accept(desk)),
            button("Reject", lambda: marks.remove(desk)),
        )
        legend = label(
            f"Each tooth's margin, and between them the papillae. {gum_text.SIGNS} Underlined: reviewed.", "muted"
        )
        editing = self.details, row(self.grade, self.name), row(*self._verdicts)
        self.setLayout(
            column(self.headline, self.figures, self.chart, self.paper_only, *editing, None, legend, margin=8)
        )

    def refresh(self) -> None:
        desk, findings = self._desk, self._desk.findings
        if findings is None:
            return
        self._show_summary(findings)
        self.paper_only.setChecked(desk.look.paper_only)
        self.chart.show_sites(gums.shown_sites(desk, findings), desk.look.notation, desk.selection)
        self._show_box(gums.selected_box(desk))

    def _show_summary(self, findings: Findings) -> None:
        sites = gums.counted_sites(self._desk, findings)
        summary = summarise(sites)
        share = summary.inflamed_percent
        if not sites:
            reason = (findings.refusal or "no site of 11 or 21 is marked.").split(": ", 1)[-1]
            self.headline.setText("Cannot assess")
            return self.figures.setText(reason[0].upper() + reason[1:])
        self.headline.setText(
            "Every site is unsure"
            if share is None
            else f"{share:.0f} % inflamed: {summary.inflamed} of {counted(summary.decided, 'site')}"
            + f", {summary.unsure} more unsure" * bool(summary.unsure)
        )
        nameless = sum(site.name is None for site in sites)
        lines = [
            "" if summary.mean_grade is None else f"Mean grade {summary.mean_grade:.1f}.",
            gum_text.review_note(sites),
            f"Not in the chart: {counted(nameless, 'box', 'boxes')} with no site." * bool(nameless),
        ]
        self.figures.setText("\n".join(filter(None, lines)))

    def _show_box(self, box: Mark | None) -> None:
        notation, is_gum = self._desk.look.notation, box is not None and box.label is Label.GUM
        if box is None:
            self.details.setText(_HINT)
        else:
            self.details.setText(
                gum_text.description(GumSite(box), notation) if is_gum else gum_text.box_name(box, notation)
            )
        current = box_identity(box) if box else None
        names = [str(name) for jaw in (SITES if is_gum else FRONT_TEETH).values() for name in jaw]
        options = {written_site(name, notation): name for name in (*names, current) if name}
        self.name.offer(({} if current else {"No site or tooth": None}) | options, current)
        self.grade.show_value(box.attributes.grade if box else None)
        self.grade.setEnabled(is_gum)
        for widget in (self.name, *self._verdicts):
            widget.setEnabled(box is not None)
