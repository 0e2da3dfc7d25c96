"""Enhances the tiles that are in view, in the networks' thread, and keeps the latest ones."""

import math
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from dentview.detection.upscaling import LEARNT, enlarge_region
from dentview.domain.errors import DentviewError
from dentview.domain.geometry import Vector
from dentview.imaging.display import Patch, Pyramid
from dentview.ui.analyser import import_torch
from dentview.ui.workers import Job, Worker, once

TILE = 96  # image pixels
MARGIN = 2  # enlarged pixels, so that neighbouring tiles blend without a seam
LEAST_ZOOM = 1.3
CACHE_BYTES = 100_000_000
_Key = tuple[Pyramid, str, int, int, int]  # method, factor, column, row


class Enhancer(QObject):
    arrived = Signal()
    failed = Signal(str)

    def __init__(self, parent: QObject, worker: Worker, models: Path) -> None:
        super().__init__(parent)
        self._worker, self.models = worker, models
        self._tiles: dict[_Key, Patch] = {}
        self._jobs: dict[_Key, Job] = {}
        self._wanted: dict[object, list[_Key]] = {}
        self._broken: set[str] = set()

    def forget(self) -> None:
        self._tiles.clear()
        self._wanted.clear()
        self._broken.clear()
        self._cancel_unwanted()

    def patches(
        self, viewer: object, pyramid: Pyramid, method: str | None, matrix: Vector, size: tuple[int, int]
    ) -> list[Patch]:
        """The tiles of this view that are ready. The others are asked for, from the middle outwards."""
        zoom = float(np.abs(matrix[:, :2]).max())
        keys: list[_Key] = []
        if method and zoom >= LEAST_ZOOM and method not in self._broken:
            corners = np.linalg.solve(matrix[:, :2], np.array([[0, size[0]], [0, size[1]]]) - matrix[:, 2:])
            limits = pyramid.image.width, pyramid.image.height
            columns, rows = (
                range(max(0, int(ends.min() // TILE)), math.ceil(min(ends.max(), limit) / TILE))
                for ends, limit in zip(corners, limits, strict=True)
            )
            middle = corners.mean(1) / TILE - 0.5
            places = sorted(
                ((column, row) for column in columns for row in rows), key=lambda place: math.dist(place, middle)
            )
            keys = [(pyramid, method, 2 if zoom < 2.5 else 4, *place) for place in places]
        self._wanted[viewer] = keys
        self._cancel_unwanted()
        for key in reversed(keys):
            if key in self._tiles:
                self._tiles[key] = self._tiles.pop(key)
            elif key not in self._jobs:
                self._request(key)
        return [self._tiles[key] for key in keys if key in self._tiles]

    def _cancel_unwanted(self) -> None:
        for key in self._jobs.keys() - {key for keys in self._wanted.values() for key in keys}:
            self._jobs.pop(key).cancelled = True

    def _request(self, key: _Key) -> None:
        job = Job(
            once(lambda: self._enhance(*key)),
            lambda patch: self._keep(key, patch),
            lambda error: self._fail(key, error),
        )
        self._jobs[key] = self._worker.submit(job, first=key[1] != "srgan")  # the slow one must not hold up the rest

    def _enhance(self, pyramid: Pyramid, method: str, factor: int, column: int, row: int) -> Patch:
        if method in LEARNT:
            import_torch()
        limits = np.array([pyramid.image.width, pyramid.image.height] * 2)
        core = np.minimum(np.array([column, row, column + 1, row + 1]) * TILE, limits)
        left, top, right, bottom = np.clip(
            core * factor + np.array([-1, -1, 1, 1]) * MARGIN, 0, limits * factor
        ).tolist()
        size = pyramid.image.width * factor, pyramid.image.height * factor
        pixels = enlarge_region(pyramid.image, method, size, (left, top, right, bottom), self.models)
        return Patch(pixels, factor, (left / factor, top / factor), core.reshape(2, 2).astype(float))

    def _keep(self, key: _Key, patch: Patch) -> None:
        del self._jobs[key]
        self._tiles[key] = patch
        wanted = {key for keys in self._wanted.values() for key in keys}
        excess = sum(tile.pixels.nbytes for tile in self._tiles.values()) - CACHE_BYTES
        for old in [old for old in self._tiles if old not in wanted] if excess > 0 else ():
            if excess > 0:
                excess -= self._tiles.pop(old).pixels.nbytes
        self.arrived.emit()

    def _fail(self, key: _Key, error: DentviewError) -> None:
        self._jobs.pop(key, None)
        self._broken.add(key[1])
        self.failed.emit(str(error))
