"""Shows the tables and plots of an analysis, and exports them."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDoubleSpinBox, QLabel, QSplitter, QStackedWidget, QWidget

from dentview.services.exchange.folders import unused_name
from dentview.studies.options import Options
from dentview.studies.protocol import Design
from dentview.studies.results import Plot, Results, Table
from dentview.ui import dialogs
from dentview.ui.studies.export import export_results
from dentview.ui.studies.plots import HEIGHT, WIDTH, paint_plot
from dentview.ui.studies.tasks import TaskDialog, plain_button
from dentview.ui.widgets import choice, column, item, label, named, on_current, refill, row, table
from dentview.ui.workers import once

if TYPE_CHECKING:
    from dentview.ui.window import Window

MOST_SHOWN_ROWS = 500
_ENCODINGS = {
    "UTF-8": Options().encoding,
    "UTF-16 (Excel's Unicode text)": "utf-16",
    "Western European (Windows)": "cp1252",
    "Western European (Macintosh)": "mac-roman",
    "Central European (Windows)": "cp1250",
    "Cyrillic (Windows)": "cp1251",
    "Greek (Windows)": "cp1253",
    "Turkish (Windows)": "cp1254",
    "Hebrew (Windows)": "cp1255",
    "Arabic (Windows)": "cp1256",
    "Baltic (Windows)": "cp1257",
    "Vietnamese (Windows)": "cp1258",
    "Thai (Windows)": "cp874",
    "Japanese (Shift JIS)": "cp932",
    "Korean (Windows)": "cp949",
    "Simplified Chinese (GB 18030)": "gb18030",
    "Traditional Chinese (Big5)": "cp950",
}


def _analysed(path: Path, options: Options) -> Results:
    from dentview.studies.analysis import analyse  # scipy loads in the worker

    return analyse(path, options)


class ResultsDialog(TaskDialog):
    def __init__(self, main: "Window", path: Path, design: Design | None = None) -> None:
        super().__init__(main, "Results")
        self._path, self._options = path, Options()
        self.results: Results | None = None
        self._title, self._statements, self._note = label(kind="heading"), label(), label(kind="muted")
        self.contents, self.figures = table("Contents", [""], headed=False), table("Figures", [])
        on_current(self.contents, self._open)
        self._picture = named("Plot", QLabel(alignment=Qt.AlignmentFlag.AlignCenter))
        self._picture.setMinimumSize(1, 1)
        self._shown, sheet, splitter = QStackedWidget(), QWidget(), QSplitter()
        sheet.setLayout(column(self.figures, self._note))
        for holder, parts in ((self._shown, (sheet, self._picture)), (splitter, (self.contents, self._shown))):
            for part in parts:
                holder.addWidget(part)
        splitter.setSizes([330, 900])
        self._overlap, self._threshold = (
            plain_button("Overlap…", self._ask_overlap),
            plain_button("Threshold…", self._ask_threshold),
        )
        self._export = plain_button("Export…", self._write)
        self._encoding = plain_button("Encoding…", self._ask_encoding)
        choices = self._encoding, self._overlap, self._threshold
        buttons = row(self.message, *choices, self._export, plain_button("Close", self.reject))
        layout = column(self._title, self._statements, splitter, buttons, margin=14)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self._overlap.setVisible(design is Design.CARIES)
        self._encoding.setVisible(design is None)
        self.resize(1280, 690)
        self._analyse()

    def refresh(self) -> None:
        self._threshold.setVisible(bool(self.results and "random_readers_random_cases" in self.results.headline))
        for widget in (self._export, self._overlap, self._threshold):
            widget.setEnabled(self.results is not None and not self.busy)
        self._encoding.setEnabled(not self.busy)
        self.figures.setHeaderHidden(self.results is None)

    def _analyse(self, **changes: Any) -> None:
        options = self._options = replace(self._options, **changes)
        self.run("Analysing…", once(lambda: _analysed(self._path, options)), self._take, lambda: self.say(""))

    def _take(self, results: Results) -> None:
        self.results = results
        self._title.setText(results.title)
        self._statements.setText("\n".join(results.statements))
        self._parts: list[Table | Plot] = [*results.tables, *results.plots]
        names = [part.title if isinstance(part, Table) else f"Plot: {part.title}" for part in self._parts]
        refill(self.contents, [item([name], index, name) for index, name in enumerate(names)], 0)
        if self._parts:
            self._open(0)

    def _open(self, index: int) -> None:
        part = self._parts[index]
        self._shown.setCurrentIndex(isinstance(part, Plot))
        if isinstance(part, Plot):
            ratio, room = self.devicePixelRatioF(), self._shown.size()
            image = paint_plot(part, ratio * min(room.width() / WIDTH, room.height() / HEIGHT))
            image.setDevicePixelRatio(ratio)
            self._picture.setPixmap(QPixmap.fromImage(image))
            self._picture.setAccessibleDescription(part.title)
        else:
            self.figures.clear()
            self.figures.setColumnCount(len(header := part.header))
            self.figures.setHeaderLabels(header)
            refill(self.figures, [item(cells) for cells in part.cells(MOST_SHOWN_ROWS)])
            self._note.setText(part.footnote(MOST_SHOWN_ROWS))

    def _ask_encoding(self) -> None:
        field = choice("Encoding", _ENCODINGS)
        field.show_value(self._options.encoding)
        if dialogs.ask_form("Encoding", {"Encoding": field}, "How the spreadsheet's text was saved."):
            self._analyse(encoding=field.value)

    def _ask_overlap(self) -> None:
        field = QDoubleSpinBox(minimum=0, maximum=1, singleStep=0.05, value=self._options.overlap)
        if dialogs.ask_form("Overlap", {"Intersection over union": field}, "From this overlap, a mark hits a lesion."):
            self._analyse(overlap=field.value())

    def _ask_threshold(self) -> None:
        field = QDoubleSpinBox(minimum=-1e6, maximum=1e6, decimals=3, value=self._options.threshold or 0)
        if dialogs.ask_form("Threshold", {"Rating": field}, "From this rating up, a case is called diseased."):
            self._analyse(threshold=field.value())

    def _write(self) -> None:
        if (results := self.results) and (parent := dialogs.pick_folder("Where the folder of results goes")):
            folder = unused_name(parent, f"{self._path.stem} results")
            written = once(lambda: export_results(results, folder, self._path))
            self.run("Exporting…", written, lambda _: self.say(f"The results are in {folder}"))
