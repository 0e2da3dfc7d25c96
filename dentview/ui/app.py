"""Starts the application, and keeps one window on one workspace."""

import signal
import sys
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QApplication

from dentview.domain.errors import DentviewError
from dentview.services.launching import Request
from dentview.services.locations import demo_workspace
from dentview.ui.instance import Instance
from dentview.ui.theme import apply_theme
from dentview.ui.window import Window
from dentview.workspace.store import Workspace

USUAL_SIZE = QSize(1600, 1000)


class Launcher:
    def __init__(self, models: Path | None) -> None:
        self._models = models
        self.open_windows: dict[Window, Instance] = {}

    def launch(self, folder: Path, request: Request) -> Window | None:
        """None if the request went to a window that was already open."""
        for window in self.open_windows:
            if window.desk.workspace.folder.resolve() == folder.resolve() and window.isVisible():
                _serve(window, request)
                return window
        instance = Instance(folder)
        if not instance.claim():
            instance.forward(request)
            return None
        try:
            workspace = Workspace.open(folder)
        except DentviewError as error:
            workspace = Workspace.stand_in(folder, str(error))
        window = Window(workspace, self._models)
        self.open_windows[window] = instance
        instance.requested.connect(lambda request: _serve(window, request), Qt.ConnectionType.QueuedConnection)
        window.workspace_wanted.connect(lambda other: self._launch_from(window, other, Request()))
        window.demo_wanted.connect(lambda: self._launch_from(window, demo_workspace(), Request(demo=True)))
        window.closed.connect(instance.release)
        window.resize(window.screen().availableSize().boundedTo(USUAL_SIZE))
        # On a small screen, the title bar would push the status bar out of sight.
        window.show() if window.size() == USUAL_SIZE else window.showMaximized()
        window.serve(request)
        return window

    def _launch_from(self, window: Window, folder: Path, request: Request) -> None:
        with window.desk.reporting():
            self.launch(folder, request)


def _serve(window: Window, request: Request) -> None:
    window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
    window.raise_()
    window.activateWindow()
    # A question about one patient must not be answered for another.
    if dialog := QApplication.activeModalWidget():
        dialog.close()
    QTimer.singleShot(0, window, lambda: window.serve(request))


def prepare_process() -> None:
    sys.setswitchinterval(0.001)  # the window's thread gets its turn sooner while a worker runs Python
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # every edit is already stored


def run(folder: Path, request: Request, models: Path | None) -> int:
    prepare_process()
    application = QApplication(["dentview"])
    apply_theme(application)
    launcher = Launcher(models)
    if launcher.launch(folder, request) is None:
        print("dentview is already open on this workspace; the request went to that window.", file=sys.stderr)
        return 0
    status = application.exec()
    for window in launcher.open_windows:
        window.close()
    return status
