"""The chart of 32 teeth, the provisional diagnosis, and signing it."""

from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QGridLayout, QMenu, QTextBrowser

from dentview.clinical.periodontitis.chart import SURFACES, ChartTooth, build_chart, site_key
from dentview.clinical.periodontitis.diagnosis import in_notation
from dentview.clinical.periodontitis.facts import ClinicalFacts
from dentview.domain.teeth import ARCHES
from dentview.services import chart_text
from dentview.services.visits import VisitReview
from dentview.ui import dialogs
from dentview.ui.commands import files
from dentview.ui.desk import Desk
from dentview.ui.intake import Intake
from dentview.ui.pages.chart_tooth import ToothButton
from dentview.ui.pages.clinical_form import ClinicalForm
from dentview.ui.widgets import Refreshing, button, column, label, named, row

_LEGEND = (
    "Outwards from each tooth: bone level in mm, loss in %, stage; left and right as on the radiograph. "
    f"{chart_text.SIGNS} Click a figure for its image; right-click to exclude a site."
)
_NOT_PERIODONTAL = ("trauma", "an endodontic lesion", "a third molar", "another cause")


class ChartPage(Refreshing):
    def __init__(self, desk: Desk, intake: Intake) -> None:
        super().__init__(desk.listed, desk.revised, desk.restyled, desk.filed)
        self._desk = desk
        self._review: VisitReview | None = None
        self.teeth = {fdi: ToothButton(fdi) for arch in ARCHES.values() for fdi in arch}
        grid = QGridLayout()
        grid.setSpacing(2)
        grid.setColumnMinimumWidth(8, 6)
        for index, tooth in enumerate(self.teeth.values()):
            place = index % 16 + (index % 16 >= 8)
            grid.addWidget(tooth, index // 16, place)
            grid.setColumnStretch(place, 1)
            tooth.clicked.connect(partial(self._open_image, tooth))
            tooth.customContextMenuRequested.connect(partial(self._offer_menu, tooth))
        self.headline, self.status = label(kind="heading"), label(kind="warning")
        self.reasons = named("Reasoning", QTextBrowser())
        self.form = ClinicalForm(self._enter, desk.problem.emit)
        self.sign = button("Sign…", self._sign)
        reports = (
            button(name, partial(files.save_report, desk, intake, plain))
            for name, plain in (("Report…", False), ("Patient's page…", True))
        )
        self._buttons = [button("Override…", self._override), self.sign, *reports]
        below = row(column(self.headline, self.status, self.reasons), column(self.form, row(*self._buttons), None))
        below.setStretch(0, 1)
        below.setSpacing(6)
        sheet = column(grid, label(_LEGEND, "muted"), below, margin=6)
        sheet.setSpacing(3)
        self.setLayout(sheet)

    def refresh(self) -> None:
        desk, notation = self._desk, self._desk.look.notation
        review = self._review = desk.review()
        for fdi, tooth in (review.chart if review else build_chart({})).items():
            self.teeth[fdi].show_tooth(tooth, notation)
        for widget in (self.form, *self._buttons):
            widget.setEnabled(review is not None)
        self.form.show_facts(review.facts if review else ClinicalFacts())
        if review is None:
            self.headline.setText("Open a patient's visit, or file the open images, for a chart")
            self.status.clear()
            return self.reasons.clear()
        for document in review.previous.unread if review.previous else ():
            desk.want_reading(document.record)
        signature, unread = review.signature, len(review.unread)
        current = review.facts.override or review.provisional_headline
        lines = in_notation(review.reasons, notation)
        settled = signature and not signature.outdated and current == signature.headline
        if signature and not signature.outdated:
            self.headline.setText(signature.headline)
            lines, notes = signature.sentences(notation), [f"{signature.caption}."]
            notes += [f"The marks as they are now give: {current}."] * (current != signature.headline)
        else:
            self.headline.setText("Analysing…" if unread and desk.analyser.waiting else current)
            notes = ["The dentist's own, not signed." if review.facts.override else "Provisional, not signed."]
            notes += [
                f"{unread} of {len(review.documents)} images are not analysed yet." if unread else review.review_note
            ]
            lines[:0] = [f"The provisional diagnosis is: {review.provisional_headline}."] * bool(review.facts.override)
            notes += [f"{signature.caption}: {signature.headline}."] if signature else []
            if not unread and (signed := review.lowers_signed_stage):
                notes.append(f"This is below stage {signed.name}, which was signed before.")
        self.status.setText(" ".join(notes))
        self.status.setProperty("kind", "done" if settled else "warning")
        self.status.style().polish(self.status)
        self.reasons.setPlainText("\n".join(f"• {line}" for line in lines if line))
        self.sign.setEnabled(not unread)

    def _enter(self, name: str, key: str, value: Any) -> None:
        if self._review and self._review.subject.entries.get(key) != value:
            self._desk.edit_many(f"Enter {name.lower()}", {self._review.subject: {key: value}})

    def _open_image(self, button: ToothButton, *_: object) -> None:
        tooth = button.tooth
        surface = button.surface_at(button.mapFromGlobal(QCursor.pos()).x()) if button.underMouse() else None
        found = tooth.worst(surface) or tooth.worst()
        for image, tooth_id in [(found.image, found.tooth_id)] if found else tooth.seen_in[:1]:
            self._desk.reveal(next(record for record in self._desk.records if record.key == image), tooth_id)

    def _offer_menu(self, button: ToothButton, place: QPoint) -> None:
        if self._review:
            menu = self.menu_for(button.tooth, self._review.facts)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(button.mapToGlobal(place))

    def menu_for(self, tooth: ChartTooth, facts: ClinicalFacts) -> QMenu:
        menu = QMenu(self)
        for surface in SURFACES:
            key = site_key(tooth.fdi, surface)
            others = {other: why for other, why in facts.excluded_sites.items() if other != key}
            if key in facts.excluded_sites:
                menu.addAction(
                    f"Count the {surface} site again", partial(self._enter, "excluded sites", "excluded_sites", others)
                )
                continue
            causes = menu.addMenu(f"Exclude the {surface} site for")
            for cause in _NOT_PERIODONTAL:
                excluded = others | {key: f"excluded for {cause}"}
                causes.addAction(cause, partial(self._enter, "excluded sites", "excluded_sites", excluded))
        missing = sorted(set(facts.missing_teeth) ^ {tooth.fdi})
        wording = "Mark as missing" if tooth.fdi in missing else "No longer mark as missing"
        menu.addAction(wording, partial(self._enter, "missing teeth", "missing_teeth", missing))
        return menu

    def _override(self) -> None:
        if review := self._review:
            advice = "Leave it empty to go back to the provisional diagnosis."
            text = dialogs.ask_text(
                "Your diagnosis", "Diagnosis", review.facts.override or review.provisional_headline, advice
            )
            if text is not None and self._review and self._review.visit == review.visit:
                self._enter("own diagnosis", "override", text or None)

    def _sign(self) -> None:
        desk = self._desk
        if desk.has_user() and (review := desk.review()):
            signed = review.lowers_signed_stage
            lines = [desk.caption_of(review.patient.identity), review.facts.override or review.provisional_headline]
            lines += [
                review.review_note,
                f"This lowers stage {signed.name}, which was signed before." if signed else "",
            ]
            with desk.reporting():
                if dialogs.confirm("Sign this diagnosis?", "\n\n".join(filter(None, lines)), "Sign"):
                    review.sign()
                    desk.filed.emit()
