"""A button in a dialog that asks the PACS something, and the answer beside it."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from dentview.domain.errors import DentviewError
from dentview.services.exchange.events import Event, Events, Finished, Progress
from dentview.ui.widgets import button, label, row
from dentview.ui.workers import Job, Worker


class Enquiry(QWidget):
    """`prepare` reads the form on the window's thread, and returns the work. While that runs, the button stops it."""

    answered = Signal()

    def __init__(self, name: str, prepare: Callable[[], Callable[[], Events]]) -> None:
        super().__init__()
        self._name, self._prepare = name, prepare
        self.worker = Worker(self)
        self._job: Job | None = None
        self.button, self.answer = button(name, self._toggle), label()
        self.button.setAutoDefault(False)
        self.button.setMinimumWidth(self.button.sizeHint().width())
        self.answer.setMinimumHeight(3 * self.answer.fontMetrics().lineSpacing())
        layout = row(self.button, self.answer)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _toggle(self) -> None:
        if self._job:
            self._job.cancelled = True
            self._say("Stopped.")
            return
        try:
            work = self._prepare()
        except DentviewError as error:
            return self._warn(error)
        self.button.setText("Stop")
        self._say("")
        self._job = self.worker.submit(Job(work, self._follow, self._warn, self._end))

    def _follow(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._say(f"{event.caption}…")
        elif isinstance(event, Finished):
            self._say(event.text)
            self.answered.emit()

    def _warn(self, error: DentviewError) -> None:
        self._say(str(error), "warning")

    def _say(self, text: str, kind: str = "") -> None:
        self.answer.setText(text)
        self.answer.setProperty("kind", kind)
        self.answer.style().polish(self.answer)

    def _end(self) -> None:
        self._job = None
        self.button.setText(self._name)
