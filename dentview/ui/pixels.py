"""Decodes images away from the window's thread, and keeps the latest ones."""

from PySide6.QtCore import QObject, Signal

from dentview.domain.errors import DentviewError
from dentview.imaging.display import Pyramid
from dentview.services.loading import load_pixels
from dentview.ui.workers import Job, Worker, once
from dentview.workspace.images import ImageRecord

CACHE_BYTES = 120_000_000
LEAST_CACHED = 3  # the image on screen and both its neighbours
MOST_CACHED = 40  # two full-mouth series, however small their images


class PixelCache(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.problems: dict[str, str] = {}
        self._pyramids: dict[str, Pyramid] = {}
        self._jobs: dict[str, Job] = {}

    def peek(self, key: str) -> Pyramid | None:
        return self._pyramids.get(key)

    def get(self, record: ImageRecord, urgent: bool = True) -> Pyramid | None:
        """None until `arrived` is emitted for it."""
        key = record.key
        if key in self._pyramids:
            self._pyramids[key] = self._pyramids.pop(key)
        elif key in self._jobs:
            if urgent:
                self.worker.hurry(self._jobs[key])
        elif key not in self.problems:
            job = Job(
                once(lambda: load_pixels(record)), lambda pyramid: self.put(key, pyramid), lambda e: self._fail(key, e)
            )
            job.ended = lambda: self._jobs.pop(key)
            self._jobs[key] = self.worker.submit(job, first=urgent)
        return self._pyramids.get(key)

    def put(self, key: str, pyramid: Pyramid) -> None:
        self._pyramids[key] = pyramid
        self.problems.pop(key, None)
        while len(self._pyramids) > MOST_CACHED or (
            len(self._pyramids) > LEAST_CACHED
            and sum(p.image.pixels.nbytes for p in self._pyramids.values()) > CACHE_BYTES
        ):
            del self._pyramids[next(iter(self._pyramids))]
        self.arrived.emit()

    def _fail(self, key: str, error: DentviewError) -> None:
        self.problems[key] = str(error)
        self.arrived.emit()
