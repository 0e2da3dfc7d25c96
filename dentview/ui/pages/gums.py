"""Up to three visits' photographs side by side, and the gums' trend over all visits."""

from collections.abc import Callable
from dataclasses import replace
from itertools import zip_longest

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from dentview.clinical.gingiva import GRADES, Bounds, summarise
from dentview.domain.geometry import union
from dentview.services import gum_text
from dentview.services.document import Document
from dentview.services.gum_visits import gum_history, possible_photos
from dentview.services.overlays import overlay
from dentview.ui.canvas.view import Canvas, Framing
from dentview.ui.commands import gums
from dentview.ui.desk import Desk
from dentview.ui.panels.site_chart import SiteChart
from dentview.ui.trend import Trend
from dentview.ui.widgets import KEY, Refreshing, choice, column, label, row
from dentview.workspace.patients import Visit

SIDE_BY_SIDE = 3


class _VisitColumn(QWidget):
    def __init__(self, desk: Desk, number: int, chosen: Callable[[], object]) -> None:
        super().__init__()
        self._desk = desk
        self._document: Document | None = None
        self._area: Bounds | None = None
        self.visits = choice(f"Visit {number}", {}, lambda _: chosen())
        self.canvas, self.chart = Canvas(f"Photograph {number}"), SiteChart(f"Gum sites {number}")
        self.summary = label()
        self.canvas.shows_scale = False  # it would cover the lower gums
        self.canvas.retoned.connect(lambda tone: desk.restyle(tone=tone))
        self.chart.itemActivated.connect(
            lambda cell: self._document and desk.reveal(self._document.record, cell.data(KEY))
        )
        layout = column(row(self.visits, None), self.canvas, self.chart, self.summary)
        layout.setStretch(1, 1)
        self.summary.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)

    def show_photo(self, document: Document) -> None:
        desk, look, findings, canvas = self._desk, self._desk.look, document.findings, self.canvas
        self._document, sites = document, gums.counted_sites(desk, findings)
        canvas.tone, canvas.opacity = look.tone, look.opacity
        canvas.placeholder = desk.pixels.problems.get(document.subject, "")
        shapes = overlay(findings, look.layers - {"crown"}, look.notation, look.paper_only) if look.overlays else []
        canvas.shapes = [replace(shape, caption="") for shape in shapes]  # they would hide so small a picture
        canvas.show_picture(desk.pixels.get(document.record), findings.facts, document.orientation)
        self.chart.show_sites(sites, look.notation)
        self.summary.setText(findings.refusal or f"{summarise(sites)}.\n{gum_text.review_note(sites)}")
        # No two photographs are framed alike, so each is zoomed to its own gums.
        area = union(site.mark.geometry for site in sites).bounds if sites else None
        if area != self._area:
            self._area = area
            self._frame()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._frame()

    def _frame(self) -> None:
        self.canvas.frame(Framing())
        if self._area:
            self.canvas.frame_area(self._area)


class GumsPage(Refreshing):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.listed, desk.revised, desk.restyled, desk.pixels.arrived, desk.analyser.changed)
        self._desk = desk
        self._history: dict[Visit, Document] = {}
        self._asked_for: set[str] = set()
        desk.listed.connect(self._asked_for.clear)  # another list cancels what was asked for
        self.columns = [_VisitColumn(desk, number + 1, self.refresh) for number in range(SIDE_BY_SIDE)]
        self.share, self.mean = Trend("Inflamed sites, %", 100), Trend("Mean grade", len(GRADES) - 1)
        self.advice, self.paper_only = label(kind="muted"), QCheckBox("The six sites of 11 and 21 only")
        self.paper_only.clicked.connect(lambda checked: gums.show_paper_region(desk, checked))
        self.advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        photos = row(*self.columns)
        for index in range(SIDE_BY_SIDE):
            photos.setStretch(index, 1)
        trends = row(self.share, self.mean, self.paper_only)
        for index in range(2):
            trends.setStretch(index, 1)
        self._sheet = QWidget()
        self._sheet.setLayout(column(photos, trends))
        self.setLayout(column(self.advice, self._sheet, margin=8))

    def refresh(self) -> None:
        desk, patient = self._desk, self._desk.patient
        for visit in desk.workspace.patients.visits(patient.id) if patient else ():
            for document in possible_photos(desk.session, visit):
                if document.subject not in self._asked_for:
                    self._asked_for.add(document.subject)
                    desk.want_reading(document.record)
        history = gum_history(desk.session, patient.id) if patient else {}
        if list(history) != list(self._history):
            self._offer(list(history))
        self._history = history
        empty = "Open a patient who has frontal photographs to follow their gums."
        self.advice.setText("Analysing…" if desk.analyser.waiting else empty)
        self.advice.setVisible(not history)
        self._sheet.setVisible(bool(history))
        self.paper_only.setChecked(desk.look.paper_only)
        for shown in self.columns[: len(history)]:
            shown.show_photo(history[shown.visits.value])
        summaries = {visit: summarise(gums.counted_sites(desk, photo.findings)) for visit, photo in history.items()}
        self.share.show_values([(visit.day, summary.inflamed_percent) for visit, summary in summaries.items()])
        self.mean.show_values([(visit.day, summary.mean_grade) for visit, summary in summaries.items()])

    def _offer(self, visits: list[Visit]) -> None:
        """The latest visits, the oldest on the left."""
        for shown, visit in zip_longest(self.columns, visits[-SIDE_BY_SIDE:]):
            shown.visits.offer({str(each.day): each for each in visits}, visit)
            shown.setVisible(visit is not None)
