"""The image with its panels, or the empty state that says what to do."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from dentview.domain.patients import Role
from dentview.ui.canvas.editor import Editor
from dentview.ui.commands import marks
from dentview.ui.desk import Desk
from dentview.ui.panels.bone import BonePanel
from dentview.ui.panels.caries import CariesPanel
from dentview.ui.panels.coach import CoachPanel
from dentview.ui.panels.details import DetailsPanel
from dentview.ui.panels.display import DisplayPanel
from dentview.ui.panels.gums import GumsPanel
from dentview.ui.panels.marks import MarksPanel
from dentview.ui.tabs import LazyTabs
from dentview.ui.tools.base import Tool
from dentview.ui.tools.brushes import BrushTool
from dentview.ui.widgets import button, column, label, row

PANEL_WIDTH = 372
_RADIOGRAPH_PANELS = ("Bone", "Caries", "Coach")


class PicturePage(QStackedWidget):
    def __init__(self, desk: Desk, starters: Mapping[str, Callable[[], object]]) -> None:
        super().__init__()
        self._desk = desk
        self.canvas = Editor(desk)
        self._tools: dict[type[Tool], Tool] = {type(self.canvas.tool): self.canvas.tool}
        kinds: dict[str, Callable[[Desk], QWidget]] = {
            "Bone": BonePanel,
            "Caries": CariesPanel,
            "Coach": CoachPanel,
            "Gums": GumsPanel,
            "Marks": MarksPanel,
        }
        kinds |= {"Display": DisplayPanel, "Details": DetailsPanel}
        self.panels = LazyTabs("Panels", {name: partial(kind, desk) for name, kind in kinds.items()})
        self.panels.setMinimumWidth(PANEL_WIDTH)
        splitter = QSplitter()
        for index, widget in enumerate((self.canvas, self.panels)):
            splitter.addWidget(widget)
            splitter.setStretchFactor(index, 1 - index)
        splitter.setSizes([2000, PANEL_WIDTH])

        self.heading, self.advice = label(kind="heading"), label(kind="muted")
        for text in (self.heading, self.advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        empty = QWidget()
        buttons = row(None, *(button(name, start) for name, start in starters.items()), None)
        empty.setLayout(column(None, self.heading, self.advice, buttons, None, margin=20))
        self.addWidget(empty)
        self.addWidget(splitter)
        for signal in (desk.switched, desk.listed):
            signal.connect(self._follow)
        self._panel_set_aside = "Bone"
        for signal in (desk.switched, desk.revised):
            signal.connect(self._fit_panels)
        self._user = desk.session.user
        desk.filed.connect(self._follow_user)
        self._follow()
        self._fit_panels()

    def _follow_user(self) -> None:
        """A student starts at the coach."""
        user, before = self._desk.session.user, self._user
        self._user = user
        if user and user != before and user.role is Role.STUDENT:
            self._panel_set_aside = "Coach"
            self.panels.open("Gums" if self._desk.shows_photo else "Coach")

    @property
    def unfit_panels(self) -> tuple[str, ...]:
        return _RADIOGRAPH_PANELS if self._desk.shows_photo else ("Gums",)

    def _fit_panels(self) -> None:
        """A radiograph's panel steps aside on a photograph, and comes back on the next radiograph."""
        panels, photo = self.panels, self._desk.shows_photo
        titles = [panels.tabText(index) for index in range(panels.count())]
        unfit, current = self.unfit_panels, titles[panels.currentIndex()]
        if all(panels.isTabVisible(index) != (title in unfit) for index, title in enumerate(titles)):
            return
        for index in range(len(titles)):
            panels.setTabVisible(index, True)
        if current in unfit:
            panels.open("Gums" if photo else self._panel_set_aside)
            self._panel_set_aside = current if photo else "Bone"
        for title in unfit:
            panels.setTabVisible(titles.index(title), False)

    def _follow(self) -> None:
        self.setCurrentIndex(self._desk.document is not None)
        if self._desk.patient:
            self.heading.setText("No images here yet")
            self.advice.setText("Drop files or a folder on this window to file them under this patient.")
        else:
            self.heading.setText("Drop radiographs or photographs here")
            self.advice.setText(
                "DICOM, PNG, TIFF or JPEG, as files or folders.\n"
                "Opening only shows them. Importing files them by patient and date."
            )

    def use_tool(self, kind: type[Tool]) -> None:
        self.canvas.use(self._tools.setdefault(kind, kind(self._desk)))
        self.canvas.setFocus()

    def resize_brush(self, factor: float) -> None:
        if isinstance(tool := self.canvas.tool, BrushTool):
            tool.radius = min(max(tool.radius * factor, 2), 80)
            self.canvas.update()

    def step_lesion(self, by: int) -> None:
        self.panels.open("Gums" if self._desk.shows_photo else "Caries")
        marks.step_lesion(self._desk, by)
