"""Enlarges images tile by tile, without seams or shift. Only the networks need torch."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL.Image import Resampling

from dentview.domain.errors import DentviewError
from dentview.domain.scale import Scale
from dentview.imaging.image import Image

if TYPE_CHECKING:
    from dentview.networks.upscalers import UpscalerRunner

INTERPOLATIONS = {
    "nearest": Resampling.NEAREST,
    "bilinear": Resampling.BILINEAR,
    "bicubic": Resampling.BICUBIC,
    "lanczos": Resampling.LANCZOS,
}
LEARNT = ("srcnn", "srgan", "faithful")
METHODS = (*INTERPOLATIONS, *LEARNT)
DEFAULT_METHOD = "faithful"
MAX_OUTPUT_PIXELS = 200_000_000
TILE = 192  # input pixels
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
Box = tuple[int, int, int, int]  # left, top, right, bottom
Size = tuple[int, int]


def caption(method: str) -> str:
    """The label that enlarged pixels carry wherever they go."""
    return f"Enhanced ({method}), not for measuring" + "; it can invent texture" * (method == "srgan")


@lru_cache(maxsize=len(LEARNT))
def _runner(method: str, models: Path) -> "UpscalerRunner":
    from dentview.networks.upscalers import UpscalerRunner

    return UpscalerRunner(method, models)


def resample(values: NDArray[Any], size: Size, kind: Resampling, box: Any = None) -> NDArray[Any]:
    """In floating point, which keeps any depth."""
    planes = np.atleast_3d(values).astype(np.float32, copy=False).transpose(2, 0, 1)
    resized = [np.asarray(PIL.Image.fromarray(plane).resize(size, kind, box)) for plane in planes]
    return np.dstack(resized) if values.ndim == 3 else resized[0]


def rounded_like(values: NDArray[Any], pixels: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.rint(values).clip(0, np.iinfo(pixels.dtype).max), pixels.dtype)


def output_size(image: Image, factor: float) -> Size:
    if not 1 <= factor <= 16:
        raise DentviewError("The scale must be from 1 to 16.")
    width, height = round(image.width * factor), round(image.height * factor)
    if width * height > MAX_OUTPUT_PIXELS:
        raise DentviewError(f"The result would have {width} x {height} pixels, and the limit is 200 megapixels.")
    return width, height


def enlarge_region(image: Image, method: str, size: Size, region: Box, models: Path) -> NDArray[Any]:
    """That region of the image enlarged to `size`."""
    steps = np.array([image.width / size[0], image.height / size[1]] * 2)
    runner = _runner(method, models) if method in LEARNT else None
    halo, wanted = 4 + (runner.reach if runner else 0), np.array(region) * steps
    left, top = np.maximum(np.floor(wanted[:2]).astype(int) - halo, 0)
    right, bottom = np.ceil(wanted[2:]).astype(int) + halo
    low = image.pixels[top:bottom, left:right]
    box = np.minimum(wanted - [left, top, left, top], low.shape[1::-1] * 2)
    region_size = region[2] - region[0], region[3] - region[1]
    if runner is None:
        return rounded_like(resample(low, region_size, INTERPOLATIONS[method], tuple(box)), low)
    # Colour gets the detail of its brightness, so no hue is invented.
    factor, (black, white) = 2 if steps.min() >= 0.5 else 4, image.window
    grey = ((low @ _LUMA if low.ndim == 3 else low.astype(np.float32)) - np.float32(black)) / np.float32(white - black)
    residual = runner.residual(grey, factor) * np.float32(white - black)
    high = resample(low, residual.shape[::-1], Resampling.BICUBIC) + (
        residual[..., None] if low.ndim == 3 else residual
    )
    return rounded_like(resample(high, region_size, Resampling.LANCZOS, tuple(box * factor)), low)


def regions(image: Image, size: Size) -> list[Box]:
    step = math.ceil(TILE * size[0] / image.width)
    corners = ((left, top) for top in range(0, size[1], step) for left in range(0, size[0], step))
    return [(left, top, min(left + step, size[0]), min(top + step, size[1])) for left, top in corners]


def enlarge_into(result: NDArray[Any], image: Image, method: str, models: Path) -> Iterator[Box]:
    """Fills `result`, and yields after each tile so that callers can show progress or stop."""
    size = result.shape[1], result.shape[0]
    for left, top, right, bottom in regions(image, size):
        result[top:bottom, left:right] = enlarge_region(image, method, size, (left, top, right, bottom), models)
        yield left, top, right, bottom


def blank_result(image: Image, method: str, size: Size) -> Image:
    """With no scale, since enlarged pixels are never measured."""
    pixels = np.zeros((size[1], size[0], *image.pixels.shape[2:]), image.pixels.dtype)
    scale = Scale(pixel_aspect=image.scale.pixel_aspect)
    return Image(pixels, image.window, scale, replace(image.header, enhanced=caption(method)))


def upscale(image: Image, method: str, factor: float, models: Path) -> Image:
    result = blank_result(image, method, output_size(image, factor))
    for _ in enlarge_into(result.pixels, image, method, models):
        pass
    return result
