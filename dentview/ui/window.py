"""Puts the window's parts together."""

import importlib
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QSplitter, QWidget

from dentview.services.launching import Request
from dentview.services.notices import NOT_A_DEVICE
from dentview.services.session import Session
from dentview.ui.canvas.view import Canvas
from dentview.ui.commands import files, records
from dentview.ui.desk import Desk
from dentview.ui.intake import Intake
from dentview.ui.menus.bar import Menus
from dentview.ui.pages.picture import PicturePage
from dentview.ui.panels.filmstrip import Filmstrip
from dentview.ui.panels.patients import PatientsPanel
from dentview.ui.status import NoticeBar, StatusBar
from dentview.ui.tabs import LazyTabs
from dentview.ui.tools.base import Tool
from dentview.ui.widgets import button, choice, column, label
from dentview.workspace.store import Workspace

_TOOLBAR = (
    ("Open files…", "Import files…"),
    ("Undo", "Redo"),
    ("Fit", "Rotate right", "Flip", "Invert", "Overlays", "Loupe", "Enhance when zoomed in"),
)


class Window(QMainWindow):
    PAGES = ("Image", "Mount", "Compare", "Chart", "Students", "Enlarge", "Gums")
    workspace_wanted = Signal(Path)
    demo_wanted = Signal()
    closed = Signal()

    def __init__(self, workspace: Workspace, models: Path | None) -> None:
        super().__init__()
        self.desk = desk = Desk(self, Session(workspace), models, lambda: records.switch_user(self.desk))
        self.intake = Intake(desk)
        names = {"Open files…": "Open files…", "Import a folder…": "Import a folder or CD…"}
        starters = {text: partial(self._trigger, name) for text, name in names.items()}
        self.picture = PicturePage(desk, {**starters, "Try the drawn sample": self.demo_wanted.emit})
        self.pages = LazyTabs("Pages", {name: partial(self._make_page, name) for name in self.PAGES})
        self.patients, self.filmstrip, self.notices = PatientsPanel(desk), Filmstrip(desk), NoticeBar()
        self.file_all = button("File these under a patient…", partial(self._trigger, "File all open images…"))
        self.file_all.setProperty("kind", "next")
        self.pages.setCornerWidget(self.file_all)
        self.status, self.menus = StatusBar(desk, self.intake), Menus(self)
        self._lay_out()
        self._build_toolbar()
        self.setAcceptDrops(True)
        self.setWindowTitle("dentview")

        desk.problem.connect(self.notices.add)
        desk.picture_wanted.connect(lambda: self.show_page("Image"))
        self.intake.asked.connect(lambda question: records.settle(desk, question))
        self.pages.currentChanged.connect(self._follow)
        desk.switched.connect(self._leave_empty_search)
        for signal in (desk.listed, desk.switched, desk.revised, desk.selected, desk.restyled, self.intake.changed):
            signal.connect(self._follow)
        self._follow()
        self._say_what_this_is_not()
        if problem := desk.analyser.model.problem:
            self.notices.add(problem)

    def _make_page(self, name: str) -> QWidget:
        if name == "Image":
            return self.picture
        page = getattr(importlib.import_module(f"dentview.ui.pages.{name.lower()}"), f"{name}Page")
        widget: QWidget = page(self.desk, self.intake) if name in ("Chart", "Students") else page(self.desk)
        return widget

    def _lay_out(self) -> None:
        work, splitter, centre = QWidget(), QSplitter(), QWidget()
        work.setLayout(column(self.pages, self.filmstrip))
        for index, widget in enumerate((self.patients, work)):
            splitter.addWidget(widget)
            splitter.setStretchFactor(index, index)
        splitter.setSizes([185, 1180])
        layout = column(self.notices, splitter)
        layout.setStretch(1, 1)
        layout.setSpacing(0)
        centre.setLayout(layout)
        self.setCentralWidget(centre)
        self.setStatusBar(self.status)

    def _build_toolbar(self) -> None:
        self.toolbar = self.addToolBar("Tools")
        self.toolbar.setMovable(False)
        self.toolbar.setIconSize(QSize(20, 20))
        self.toolbar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        for group in _TOOLBAR:
            self.toolbar.addActions([self.menus.actions[name] for name in group])
            self.toolbar.addSeparator()
        self.toolbar.addActions(self.menus.tools.actions())
        self.draw_as = choice("Kind of mark", {}, lambda chosen: setattr(self.picture.canvas.tool, "label", chosen))
        self.draw_as.setSizeAdjustPolicy(self.draw_as.SizeAdjustPolicy.AdjustToContents)
        self._draw_as_action = self.toolbar.addWidget(self.draw_as)
        self._offered: object = None
        self.subject = label(wrap=False)
        self.subject.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.subject.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.subject.setMinimumWidth(1)
        self.subject.setIndent(8)
        self.toolbar.addWidget(self.subject)

    def _say_what_this_is_not(self) -> None:
        workspace = self.desk.workspace

        def remember() -> None:
            with self.desk.reporting():
                workspace.set_setting("told_not_a_device", True)

        if not workspace.setting("told_not_a_device"):
            self.notices.add(NOT_A_DEVICE)
            if not workspace.database.refusal:
                self.notices.dismiss.clicked.connect(remember, Qt.ConnectionType.SingleShotConnection)
        if workspace.database.refusal:
            self.notices.add(workspace.database.refusal)

    def _trigger(self, name: str) -> None:
        self.menus.actions[name].trigger()

    def _leave_empty_search(self) -> None:
        """It has the focus at launch, and would swallow the picture's keys."""
        if self.focusWidget() is self.patients.search and not self.patients.search.text() and self.desk.document:
            (self.picture.canvas if self.shows_picture else self.pages.tabBar()).setFocus()

    def _follow(self) -> None:
        desk = self.desk
        parts = [desk.patient and desk.caption_of(desk.patient.identity), desk.visit and f"visit {desk.visit.day}"]
        if desk.document and not desk.patient:
            parts.append(desk.name_of(desk.document.record))
        self.subject.setText(" · ".join(part for part in parts if part))
        self.status.hint.setText(self.picture.canvas.tool.hint if desk.document and self.shows_picture else "")
        self.file_all.setVisible(bool(desk.records) and not desk.visit and not self.isFullScreen())
        self._offer_labels()
        self.menus.refresh()

    @property
    def shows_picture(self) -> bool:
        return self.pages.currentIndex() == 0

    @property
    def canvas_at_hand(self) -> Canvas:
        """The picture that has the focus, else the open page's first."""
        seen = [canvas for canvas in self.pages.findChildren(Canvas) if canvas.isVisible() and canvas.pyramid]
        return max(seen, key=Canvas.hasFocus, default=self.picture.canvas)

    def show_page(self, name: str) -> None:
        self.pages.open(name)
        if self.shows_picture:
            self.picture.canvas.setFocus()

    def use_tool(self, kind: type[Tool]) -> None:
        self.show_page("Image")
        self.picture.use_tool(kind)
        self._follow()

    def _offer_labels(self) -> None:
        tool = self.picture.canvas.tool
        labels = tool.fit_to_image()
        if self._offered != (tool, labels):
            self._offered = tool, labels
            self.draw_as.offer({label.caption: label for label in labels}, tool.label)
            self._draw_as_action.setVisible(len(labels) > 1)

    def toggle_full_screen(self) -> None:
        """The picture alone."""
        leaving = self.isFullScreen()
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)
        for widget in (self.patients, self.picture.panels, self.toolbar, self.menuBar(), self.pages.tabBar()):
            widget.setVisible(leaving)
        if not leaving:
            self.desk.said.emit("F11 leaves full screen.")

    def serve(self, request: Request) -> None:
        if request.demo:
            self.intake.open_demo()
        if request.patient:
            records.open_or_add(self.desk, request.patient)
        if request.paths and request.patient:
            files.import_paths(self.desk, self.intake, request.paths)
        elif request.paths:
            self.intake.open_loose(request.paths)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if self.desk.patient:  # after the drop has ended, since a dialog opens
            QTimer.singleShot(0, self, lambda: files.import_paths(self.desk, self.intake, paths))
        else:
            self.intake.open_loose(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.hide()  # a worker may need a moment to end its step
        self.intake.stop()
        self.desk.stop()
        self.closed.emit()
        super().closeEvent(event)
