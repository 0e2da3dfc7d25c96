"""Runs the network in a QThread. torch is imported there, after the first picture shows."""

import gc
import importlib
from collections.abc import Collection
from functools import cache

from PySide6.QtCore import QObject, Signal

from dentview.domain.errors import DentviewError
from dentview.domain.readings import ModelReading
from dentview.imaging.display import Pyramid
from dentview.services.loading import load_pixels
from dentview.services.models import LoadedModel, Model
from dentview.ui.workers import Job, Worker, once
from dentview.workspace.images import ImageRecord


class Analyser(QObject):
    finished = Signal(object, object)  # the record and its reading
    changed = Signal()

    def __init__(self, parent: QObject, model: Model) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.problems: dict[str, str] = {}
        self.model = model
        self._loaded: tuple[Model, LoadedModel] | None = None
        self._jobs: dict[str, Job] = {}

    @property
    def device(self) -> str | None:
        loaded = self._loaded
        return loaded[1].device_caption if loaded and loaded[0] is self.model else None

    @property
    def waiting(self) -> Collection[str]:
        return self._jobs.keys()

    def use(self, model: Model) -> None:
        """What the last model has under way is cancelled, so that none of it arrives."""
        self.model = model
        self.problems.clear()
        self.keep_only(())

    def request(self, record: ImageRecord, pyramid: Pyramid | None = None, first: bool = False) -> None:
        key, model = record.key, self.model
        if key in self._jobs:
            if first:
                self.worker.hurry(self._jobs[key])
            return
        self.problems.pop(key, None)
        job: Job = Job(
            once(lambda: self._read(model, record, pyramid)),
            each=lambda reading: self.finished.emit(record, reading),
            failed=lambda error: job.cancelled or self.problems.update({key: str(error)}),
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

    def _read(self, model: Model, record: ImageRecord, pyramid: Pyramid | None) -> ModelReading:
        if self._loaded is None or self._loaded[0] is not model:
            import_torch()
            self._loaded = model, LoadedModel(model)
        return self._loaded[1].read((pyramid or load_pixels(record)).image)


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
