"""Scores upscalers by shrinking an image and restoring it."""

import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL.Image import Resampling

from dentview.detection.upscaling import Size, enlarge_region, resample, rounded_like, upscale
from dentview.domain.errors import DentviewError
from dentview.imaging.fidelity import fidelity
from dentview.imaging.image import Image

PAPER_SIDES = (720, 128)


def _resized(pixels: NDArray[Any], size: Size) -> NDArray[Any]:
    if pixels.dtype == np.uint8:
        return np.asarray(PIL.Image.fromarray(pixels).resize(size, Resampling.BICUBIC))
    return rounded_like(resample(pixels, size, Resampling.BICUBIC), pixels)


def restore_and_score(
    image: Image, methods: Sequence[str], factor: int | None, models: Path
) -> dict[str, dict[str, float]]:
    """Without a factor, from 720 pixels square to 128 and back, as Moran et al. did."""
    if factor is None:
        original, size = _resized(image.pixels, (PAPER_SIDES[0],) * 2), (PAPER_SIDES[1],) * 2
    else:
        size = image.width // factor, image.height // factor
        original = image.pixels[: size[1] * factor, : size[0] * factor]
    if min(size) < 8:
        raise DentviewError("it is too small to shrink")
    low = replace(image, pixels=_resized(original, size))
    data_range = 255 if original.dtype == np.uint8 else image.window[1] - image.window[0]
    scores = {}
    for method in methods:
        enlarge_region(low, method, size, (0, 0, 1, 1), models)  # loading the weights is not timed
        start = time.perf_counter()
        restored = upscale(low, method, original.shape[1] / size[0], models)
        seconds = time.perf_counter() - start
        scores[method] = asdict(fidelity(original, restored.pixels, data_range)) | {"seconds": seconds}
    return scores


def summarise(scores: Sequence[dict[str, dict[str, float]]]) -> dict[str, dict[str, float]]:
    """Each method's means over the images."""
    return {
        method: {name: float(np.mean([each[method][name] for each in scores])) for name in figures}
        for method, figures in scores[0].items()
    }
