"""From an image's values to the 8-bit pixels on screen, for any view of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from dentview.domain.geometry import Vector
from dentview.imaging.image import Image, Window, sparse_sample

_COARSEST = 24  # pixels along the shorter side


@dataclass(frozen=True)
class Tone:
    """How an image is shown. The window is in shares of the image's own."""

    black: float = 0.0
    white: float = 1.0
    gamma: float = 1.0
    inverted: bool = False
    sharpening: float = 0.0
    local_contrast: float = 0.0


PRESETS = {
    "As taken": Tone(),
    "Caries": Tone(black=0.22, gamma=0.85, sharpening=0.4, local_contrast=0.25),
    "Bone": Tone(white=0.85, gamma=1.3, sharpening=0.5, local_contrast=0.2),
    "Endodontics": Tone(black=0.05, sharpening=1.3, local_contrast=0.5),
}


def windowed(values: NDArray[Any], window: Window) -> NDArray[np.float32]:
    """From 0 to 255, unrounded."""
    scaled = (values.astype(np.float32) - np.float32(window[0])) * np.float32(255 / (window[1] - window[0]))
    return np.asarray(np.clip(scaled, 0, 255))


@lru_cache(maxsize=8)
def _table(size: int, window: Window, tone: Tone) -> NDArray[Any]:
    span = window[1] - window[0]
    levels = windowed(np.arange(size), (window[0] + tone.black * span, window[0] + tone.white * span))
    if tone.gamma != 1:
        levels[:] = 255 * (levels / 255) ** (1 / tone.gamma)
    return np.rint(255 - levels if tone.inverted else levels).astype(np.uint8)


def to_display(values: NDArray[Any], window: Window, tone: Tone = Tone()) -> NDArray[Any]:
    if values.dtype == np.uint8:
        return cv2.LUT(values, _table(256, window, tone))
    return _table(65536, window, tone).take(values)


def as_grey(pixels: NDArray[Any]) -> NDArray[Any]:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels


def histogram(image: Image, bins: int = 96) -> NDArray[Any]:
    """Counts across the image's own window."""
    return np.histogram(windowed(sparse_sample(image.pixels), image.window), bins, (0, 255))[0]


@dataclass(frozen=True, eq=False)
class Patch:
    """Enlarged pixels that stand in for a part of the image."""

    pixels: NDArray[Any]
    factor: int
    origin: tuple[float, float]  # of its pixels, in the image
    core: Vector  # two corners of the part that it stands in for


def _warp(pixels: NDArray[Any], matrix: Vector, width: int, height: int) -> NDArray[Any]:
    linear = matrix[:, :2]
    centred = np.column_stack([linear, matrix[:, 2] + linear @ [0.5, 0.5] - 0.5])  # OpenCV counts from centres
    return cv2.warpAffine(pixels, centred, (width, height), borderMode=cv2.BORDER_REPLICATE)


def _lay_patch(values: NDArray[Any], patch: Patch, matrix: Vector) -> None:
    corners = np.rint(patch.core @ matrix[:, :2].T + matrix[:, 2]).astype(int).clip(0, values.shape[1::-1])
    (left, top), (right, bottom) = corners.min(0), corners.max(0)
    if right > left and bottom > top:
        placed = np.column_stack([matrix[:, :2] / patch.factor, matrix @ [*patch.origin, 1] - (left, top)])
        values[top:bottom, left:right] = _warp(patch.pixels, placed, right - left, bottom - top)


class Pyramid:
    """An image at halving sizes, so that any view costs only as much as its own pixels."""

    def __init__(self, image: Image) -> None:
        self.image = image
        self._levels = [image.pixels]
        while min(self._levels[-1].shape[:2]) >= 2 * _COARSEST:
            finer = self._levels[-1]
            height, width = (side // 2 for side in finer.shape[:2])
            self._levels.append(
                cv2.resize(finer[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
            )

    def view(
        self, matrix: Vector, width: int, height: int, tone: Tone = Tone(), patches: Sequence[Patch] = ()
    ) -> NDArray[Any]:
        """`matrix`, 2 x 3, takes image coordinates to those of the result."""
        zoom = float(np.abs(matrix[:, :2]).max())
        level = min(max(0, int(np.log2(1 / zoom) + 0.2)), len(self._levels) - 1)
        values = self._warped(level, matrix, width, height)
        for patch in patches:
            _lay_patch(values, patch, matrix)
        # Each filter adds what a coarser level lacks: fine detail, or all but the overall shading.
        for amount, coarser in ((tone.sharpening, level + 2), (tone.local_contrast, len(self._levels))):
            if amount:
                smooth = self._warped(min(coarser, len(self._levels) - 1), matrix, width, height)
                values = cv2.addWeighted(values, 1 + amount, smooth, -amount, 0)
        return to_display(values, self.image.window, tone)

    def thumbnail(self, longest: int) -> NDArray[Any]:
        """In true proportions."""
        size = np.array([self.image.width, self.image.height])
        zooms = self.image.scale.proportions * longest / (size * self.image.scale.proportions).max()
        width, height = np.maximum(np.rint(size * zooms), 1).astype(int).tolist()
        return self.view(np.column_stack([np.diag(zooms), [0, 0]]), width, height)

    def _warped(self, level: int, matrix: Vector, width: int, height: int) -> NDArray[Any]:
        return _warp(self._levels[level], matrix * [2**level, 2**level, 1], width, height)
