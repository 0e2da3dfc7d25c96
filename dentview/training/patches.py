"""Pairs of shrunken and original patches for super-resolution."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL.Image import Resampling

from dentview.domain.errors import DentviewError

_LEAST_SIDE = 160


@dataclass(frozen=True)
class _Pair:
    low: NDArray[Any]
    missing: NDArray[Any]  # the original less the bicubic enlargement, in grey levels
    cumulative_error: NDArray[Any]  # over a coarse grid, for drawing places that have something to restore


def _pair(grey: NDArray[Any], factor: int) -> _Pair:
    height, width = (side // 8 * 8 for side in grey.shape)
    high = PIL.Image.fromarray(grey[:height, :width])
    low = high.resize((width // factor, height // factor), Resampling.BICUBIC)
    missing = np.asarray(high, np.float32) - np.asarray(low.convert("F").resize(high.size, Resampling.BICUBIC))
    error = np.sqrt(cv2.resize(missing**2, (width // 8, height // 8), interpolation=cv2.INTER_AREA))
    return _Pair(np.asarray(low), missing.astype(np.float16), np.cumsum(error + 1e-3, dtype=np.float32))


class Patches:
    def __init__(self, pictures: Sequence[NDArray[Any]], seed: int) -> None:
        self._pictures, self._seed = [grey for grey in pictures if min(grey.shape) >= _LEAST_SIDE], seed
        if not self._pictures:
            raise DentviewError(f"There is no radiograph of at least {_LEAST_SIDE} pixels a side to train on.")
        self._pairs: dict[tuple[int, int], _Pair] = {}

    def batch(self, step: int, count: int, side: int, factor: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """Small patches from 0 to 1, and what their bicubic enlargements lack. A step always gives the same."""
        random = np.random.default_rng([self._seed, step])
        lows, missing = zip(*(self._patch(side, factor, random) for _ in range(count)), strict=True)
        return np.stack(lows)[:, None].astype(np.float32) / 255, np.stack(missing)[:, None].astype(np.float32) / 255

    def _patch(self, side: int, factor: int, random: np.random.Generator) -> tuple[NDArray[Any], NDArray[Any]]:
        key = int(random.integers(len(self._pictures))), factor
        if key not in self._pairs:
            self._pairs[key] = _pair(self._pictures[key[0]], factor)
        pair = self._pairs[key]
        cell = np.searchsorted(pair.cumulative_error, random.uniform(0, pair.cumulative_error[-1]))
        place = np.array(divmod(int(cell), pair.missing.shape[1] // 8)) * 8 // factor - random.integers(0, side, 2)
        top, left = place.clip(0, np.array(pair.low.shape) - side)
        low = pair.low[top : top + side, left : left + side]
        missing = pair.missing[top * factor : (top + side) * factor, left * factor : (left + side) * factor]
        down, across = random.choice([1, -1], 2)
        low, missing = low[::down, ::across], missing[::down, ::across]
        return (low.T, missing.T) if random.random() < 0.5 else (low, missing)
