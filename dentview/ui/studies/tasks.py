"""A dialog whose long work runs in its own worker, and that ends with the main window."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton, QSizePolicy

from dentview.domain.errors import DentviewError
from dentview.ui import theme
from dentview.ui.widgets import button, label
from dentview.ui.workers import Job, Worker

if TYPE_CHECKING:
    from dentview.ui.window import Window

_STYLE = f"""
QPushButton:checked {{ background: {theme.SELECTED}; }}
QTreeView::item {{ padding: 2px 12px 2px 0; }}
"""


def plain_button(text: str, action: Callable[[], object]) -> QPushButton:
    """One that Enter does not press from elsewhere in the dialog."""
    widget = button(text, action)
    widget.setAutoDefault(False)
    return widget


class TaskDialog(QDialog):
    def __init__(self, main: "Window", title: str) -> None:
        super().__init__(main)
        self.main, self.worker, self.busy = main, Worker(self), False
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.message = label(kind="warning")
        self.setStyleSheet(_STYLE)
        self.message.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        main.closed.connect(self.reject)

    def say(self, text: object) -> None:
        self.message.setText(str(text))

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except DentviewError as error:
            self.say(error)

    def run(
        self,
        caption: str,
        steps: Callable[[], Generator[Any, None, None]],
        each: Callable[[Any], object],
        succeeded: Callable[[], object] = lambda: None,
    ) -> None:
        failures: list[DentviewError] = []

        def ended() -> None:
            self.busy = False
            self.refresh()
            self.say(failures[0]) if failures else succeeded()

        self.busy = True
        self.say(caption)
        self.refresh()
        self.worker.submit(Job(steps, each, failures.append, ended))

    def refresh(self) -> None:
        """Follows the state, `busy` included."""

    def done(self, result: int) -> None:
        self.hide()  # the worker may need a moment to end its step
        self.worker.stop()
        super().done(result)
