"""A QThread that runs queued jobs and hands their results to the window's thread."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Qt, QThread, Signal

# PySide can crash if a worker is the first to load one of its classes, and workers write PDFs.
import dentview.exchange.documents  # noqa: F401
from dentview.domain.errors import DentviewError


@dataclass(eq=False)
class Job:
    """`steps` yields results; between two of them the job can be cancelled."""

    steps: Callable[[], Generator[Any, None, None]]
    each: Callable[[Any], object]
    failed: Callable[[DentviewError], object]
    ended: Callable[[], object] = lambda: None
    cancelled: bool = False


def once(work: Callable[[], Any]) -> Callable[[], Generator[Any, None, None]]:
    def steps() -> Generator[Any, None, None]:
        yield work()

    return steps


class Worker(QThread):
    _deliver = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs: deque[Job] = deque()
        self._changed = threading.Condition()
        self._stopping = False
        self.unfinished = 0
        self._deliver.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def submit(self, job: Job, first: bool = False) -> Job:
        with self._changed:
            if not self._stopping:
                self.unfinished += 1
                self._jobs.insert(0 if first else len(self._jobs), job)
                self._changed.notify()
                self.start()
        return job

    def hurry(self, job: Job) -> None:
        with self._changed:
            if job in self._jobs:
                self._jobs.remove(job)
                self._jobs.appendleft(job)

    def stop(self) -> None:
        """Waits for the step that is under way."""
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self.wait()

    def run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs or self._stopping)
                if self._stopping:
                    return
                job = self._jobs.popleft()
            self._work(job)

    def _work(self, job: Job) -> None:
        try:
            with closing(job.steps()) as steps:
                for result in () if job.cancelled else steps:
                    self._deliver.emit(lambda result=result: job.cancelled or job.each(result))
                    if job.cancelled or self._stopping:
                        break
        except DentviewError as error:
            self._deliver.emit(lambda error=error: job.failed(error))
        except Exception as error:  # a fault in one job must not end the thread
            logging.getLogger(__name__).exception("A background job failed")
            problem = DentviewError(f"Something went wrong ({type(error).__name__}), and that work was left undone.")
            self._deliver.emit(lambda: job.failed(problem))
        self._deliver.emit(lambda: self._end(job))

    def _end(self, job: Job) -> None:
        self.unfinished -= 1
        job.ended()

    def _call(self, action: Callable[[], object]) -> None:
        if not self._stopping:
            action()
