"""Decodes the coming pictures ahead, so that no wait can tell one method from another."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from dentview.domain.errors import DentviewError
from dentview.imaging.display import Pyramid
from dentview.imaging.image import Header, Image
from dentview.studies.file import StudyFile
from dentview.studies.protocol import Stimulus
from dentview.ui.workers import Job, Worker, once


class Supply:
    def __init__(self, path: Path, worker: Worker, failed: Callable[[DentviewError], object]) -> None:
        self._path, self._worker, self._failed = path, worker, failed
        self._pyramids: dict[str, Pyramid | None] = {}

    def get(self, stimulus: Stimulus) -> Pyramid | None:
        return self._pyramids.get(stimulus.key)

    def keep_ready(self, stimuli: Iterable[Stimulus]) -> None:
        """These, in this order, and no others."""
        wanted, known = {stimulus.key: stimulus for stimulus in stimuli}, self._pyramids
        self._pyramids = {key: known.get(key) for key in wanted}
        for key in (key for key in wanted if key not in known):
            self._worker.submit(Job(once(partial(self._decode, wanted[key])), partial(self._take, key), self._failed))

    def _decode(self, stimulus: Stimulus) -> Pyramid:
        with StudyFile(self._path) as study:
            return Pyramid(Image(study.pixels(stimulus), (0, 255), header=Header(drawn=stimulus.drawn)))

    def _take(self, key: str, pyramid: Pyramid) -> None:
        if key in self._pyramids:
            self._pyramids[key] = pyramid
