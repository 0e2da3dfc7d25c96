"""Runs the network in a QThread. torch is imported there, after the first picture shows."""

import gc
import importlib
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from dentview.domain.errors import DentviewError
from dentview.domain.readings import ModelReading
from dentview.imaging.display import Pyramid
from dentview.services.loading import load_pixels
from dentview.ui.workers import Job, Worker, once
from dentview.workspace.images import ImageRecord

if TYPE_CHECKING:
    from dentview.detection.detector import Detector


class Analyser(QObject):
    finished = Signal(object, object)  # the record and its reading
    changed = Signal()

    def __init__(self, parent: QObject, models: Path) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.problems: dict[str, str] = {}
        self._models = models
        self._detector: Detector | None = None
        self._jobs: dict[str, Job] = {}

    @property
    def device(self) -> str | None:
        return self._detector.device_caption if self._detector else None

    @property
    def waiting(self) -> Collection[str]:
        return self._jobs.keys()

    def request(self, record: ImageRecord, pyramid: Pyramid | None = None, first: bool = False) -> None:
        key = record.key
        if key in self._jobs:
            if first:
                self.worker.hurry(self._jobs[key])
            return
        self.problems.pop(key, None)
        job = Job(
            once(lambda: self._read(record, pyramid)),
            each=lambda reading: self.finished.emit(record, reading),
            failed=lambda error: self.problems.update({key: str(error)}),
            ended=lambda: self._end(key, job),
        )
        self._jobs[key] = self.worker.submit(job, first)
        self.changed.emit()

    def keep_only(self, keys: Collection[str]) -> None:
        for key in self._jobs.keys() - keys:
            self._jobs.pop(key).cancelled = True
        self.changed.emit()

    def _end(self, key: str, job: Job) -> None:
        if self._jobs.get(key) is job:
            del self._jobs[key]
        self.changed.emit()

    def _read(self, record: ImageRecord, pyramid: Pyramid | None) -> ModelReading:
        if self._detector is None:
            self._detector = _load_detector(self._models)
        return self._detector.detect((pyramid or load_pixels(record)).image)


def _load_detector(models: Path) -> "Detector":
    import_torch()
    from dentview.detection.detector import Detector

    return Detector(models)


@cache
def import_torch() -> None:
    gc.disable()  # torch makes so many objects that each full collection would stall the window
    try:
        importlib.import_module("dentview.networks.devices")
    except (ImportError, OSError) as error:
        raise DentviewError(f"PyTorch could not be loaded ({error}).") from error
    finally:
        gc.freeze()
        gc.enable()
