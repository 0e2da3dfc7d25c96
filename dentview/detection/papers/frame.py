"""Between an image and the upright square that a paper's network takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from dentview.domain.geometry import Vector, polygons, rings
from dentview.domain.orientation import Orientation
from dentview.imaging.masks import fill


@dataclass(frozen=True)
class Frame:
    """The image is squeezed to the square, or keeps its proportions between black bars if `padded`."""

    shape: tuple[int, ...]  # of the image's pixels
    turns: int
    size: int
    padded: bool = False

    @cached_property
    def _upright(self) -> Vector:
        return np.abs(Orientation(self.turns).matrix @ self.shape[1::-1])

    @cached_property
    def _filled(self) -> NDArray[Any]:
        shares = self._upright / self._upright.max() if self.padded else np.ones(2)
        return np.maximum(1, np.rint(self.size * shares)).astype(int)

    @cached_property
    def _mapping(self) -> tuple[Vector, Vector]:
        turn, gain = Orientation(self.turns), self._filled / self._upright
        return turn.matrix.T * gain, turn.offset(self.shape[1], self.shape[0]) * gain + (self.size - self._filled) // 2

    def picture(self, pixels: NDArray[Any]) -> NDArray[Any]:
        (width, height), (left, top) = self._filled, (self.size - self._filled) // 2
        method = cv2.INTER_AREA if (self._filled <= self._upright).all() else cv2.INTER_LINEAR
        square = np.zeros((self.size, self.size, *pixels.shape[2:]), pixels.dtype)
        upright = Orientation(self.turns).apply(pixels)
        square[top : top + height, left : left + width] = cv2.resize(upright, (width, height), interpolation=method)
        return square

    def inward(self, geometry: Any) -> Any:
        matrix, offset = self._mapping
        return shapely.transform(geometry, lambda points: points @ matrix + offset)

    def outward(self, geometry: Any) -> Any:
        matrix, offset = self._mapping
        return shapely.transform(geometry, lambda points: (points - offset) @ np.linalg.inv(matrix))

    def mask(self, areas: Iterable[Any]) -> NDArray[np.bool_]:
        """Of areas in the image."""
        mask = np.zeros((self.size, self.size), bool)
        for part in (part for area in areas for part in polygons(area)):
            mask |= fill(rings(self.inward(part)), self.size, self.size) > 0
        return mask
