"""A decoded image and what its file says about it."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dentview.domain.errors import DentviewError
from dentview.domain.patients import Identity
from dentview.domain.scale import Scale

MAX_PIXELS = 100_000_000
Window = tuple[float, float]  # the values shown as black and as white


class NotAnImageError(DentviewError):
    """A sound file of another kind. Inside a folder it is passed over."""


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise DentviewError(f"it has {width} x {height} pixels, and the limit is {MAX_PIXELS // 10**6} megapixels")


@dataclass(frozen=True)
class Detail:
    name: str
    value: str
    identifies: bool = False


@dataclass(frozen=True)
class Header:
    identity: Identity = Identity()
    taken_on: date | None = None
    instance_uid: str | None = None
    teeth: tuple[int, ...] = ()
    orientation: tuple[str, str] | None = None  # towards the right and the bottom of the picture
    other_anatomy: str | None = None  # set where the file says that it is no intraoral radiograph
    frames: int = 1
    drawn: bool = False
    enhanced: str | None = None  # the label of pixels that an upscaler made
    details: tuple[Detail, ...] = ()


@dataclass(frozen=True, eq=False)
class Image:
    """Grey or RGB, 8 or 16 bits. In a radiograph, higher values are denser and shown brighter."""

    pixels: NDArray[Any]
    window: Window
    scale: Scale = Scale()
    header: Header = Header()

    @property
    def width(self) -> int:
        return int(self.pixels.shape[1])

    @property
    def height(self) -> int:
        return int(self.pixels.shape[0])


def sparse_sample(pixels: NDArray[Any]) -> NDArray[Any]:
    step = max(1, round((pixels.shape[0] * pixels.shape[1] / 60_000) ** 0.5))
    return pixels[::step, ::step]


def automatic_window(pixels: NDArray[Any]) -> Window:
    """8-bit and colour images are shown as stored; deeper ones span the values that they use."""
    if pixels.dtype == np.uint8 or pixels.ndim == 3:
        return 0, float(np.iinfo(pixels.dtype).max)
    values = sparse_sample(pixels).ravel()
    inner = values[(values > values.min()) & (values < values.max())]
    if inner.size > max(values.size / 4, 100):  # masked corners and burnt-out air must not set the range
        values = inner
    low, high = np.percentile(values, [0.1, 99.9], method="nearest").astype(float)
    return (low, high) if high > low else (0, max(high, 1))


def grey_if_colourless(pixels: NDArray[Any]) -> NDArray[Any]:
    def colourless(values: NDArray[Any]) -> bool:
        return np.array_equal(values[..., 0], values[..., 1]) and np.array_equal(values[..., 0], values[..., 2])

    if pixels.ndim == 3 and colourless(sparse_sample(pixels)) and colourless(pixels):
        pixels = pixels[..., 0]
    return np.ascontiguousarray(pixels)


def as_unsigned(values: NDArray[Any]) -> tuple[NDArray[Any], float, float]:
    """8 or 16 unsigned bits, with the gain and offset that give the values back."""
    if values.dtype.kind == "u" and values.dtype.itemsize <= 2:
        return values.astype(values.dtype.newbyteorder("="), copy=False), 1, 0
    if values.dtype == bool:
        return values.astype(np.uint8) * np.uint8(255), 1 / 255, 0
    values = np.nan_to_num(values, posinf=0, neginf=0)
    low, span = float(values.min()), float(values.max()) - float(values.min())
    gain = 1.0 if span == 0 or (values.dtype.kind != "f" and span < 2**16) else span / (2**16 - 1)
    return np.rint((values.astype(np.float32) - low) / gain).astype(np.uint16), gain, low
