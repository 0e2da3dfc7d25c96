"""Runs an exchange in the background, and keeps the window in step with what it stores."""

from collections import deque
from collections.abc import Callable
from contextlib import closing
from typing import Any

from dentview.services.document import Subject
from dentview.services.exchange.events import Arrived, Event, Events, Finished, Marked, Progress, Remark
from dentview.services.session import Step
from dentview.ui.desk import Desk
from dentview.ui.intake import Intake
from dentview.ui.workers import Job
from dentview.workspace.images import ImageRecord
from dentview.workspace.store import Workspace


class Exchange:
    """`work` gets a workspace of its own. It shows in the status bar, and can be cancelled there."""

    def __init__(
        self,
        desk: Desk,
        intake: Intake,
        caption: str,
        work: Callable[[Workspace], Events],
        ended: Callable[["Exchange"], object] = lambda _: None,
    ) -> None:
        self._desk, self._intake, self._work, self._ended = desk, intake, work, ended
        self._marked: deque[Marked] = deque()  # filled by the worker, so that cancelling loses none
        self._first: ImageRecord | None = None
        self._overwritten: dict[Subject, dict[str, Any]] = {}
        self._caption = caption
        self.last: Event | None = None
        self._job = intake.run(caption, Job(self._steps, self._follow, self._fail, self._end))

    def _steps(self) -> Events:
        with Workspace.open(self._desk.workspace.folder) as workspace, closing(self._work(workspace)) as events:
            for event in events:
                if isinstance(event, Marked):
                    self._marked.append(event)
                yield event

    def _follow(self, event: Event) -> None:
        self.last = event
        if isinstance(event, Progress):
            self._caption = event.caption
        elif isinstance(event, Remark):
            self._desk.problem.emit(event.text)
        elif isinstance(event, Arrived):
            self._first = self._first or event.record
        elif isinstance(event, Marked):
            self._refresh_documents()
        self._show_caption()

    def _fail(self, error: Exception) -> None:
        self._desk.problem.emit(str(error))
        self._show_caption()

    def _show_caption(self) -> None:
        self._intake.activities[self._job] = self._caption
        self._intake.changed.emit()

    def _refresh_documents(self) -> None:
        """The window's session remembers documents, and knows nothing of what another connection wrote."""
        workspace = self._desk.workspace
        for record, before in self._marked.popleft().images:
            self._first = self._first or record
            document = self._desk.session.document(record)
            document.reading = workspace.images.latest_reading(record.key)
            document.entries = workspace.journal.entries(record.key)
            if before:
                self._overwritten[document] = before | self._overwritten.get(document, {})

    def _end(self) -> None:
        desk = self._desk
        while self._marked:
            self._refresh_documents()
        if before := self._overwritten:
            after = {subject: {key: subject.entries.get(key) for key in keys} for subject, keys in before.items()}
            desk.session.undo_steps.append(Step("Take in marks", before, after))
            desk.session.redo_steps.clear()
        if self._first:
            desk.reload()
            if not self._job.cancelled:
                desk.reveal(self._first)
            desk.preview(None)
        if self._job.cancelled:
            desk.said.emit("Cancelled")
        elif isinstance(self.last, Finished):
            desk.said.emit(self.last.text)
        self._ended(self)
