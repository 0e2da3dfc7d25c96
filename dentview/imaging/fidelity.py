"""How close a restored picture is to its original."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

_SSIM_SIDE = 7


@dataclass(frozen=True)
class Fidelity:
    mse: float  # on a scale from 0 to 255
    psnr: float
    ssim: float


def fidelity(original: NDArray[Any], restored: NDArray[Any], data_range: float) -> Fidelity:
    first, second = (pixels * (255 / data_range) for pixels in (original, restored))
    mse = float(np.mean((first - second) ** 2))
    return Fidelity(mse, 10 * math.log10(255**2 / max(mse, 1e-10)), _ssim(first, second))


def _ssim(first: NDArray[Any], second: NDArray[Any]) -> float:
    """Wang et al., with uniform 7 x 7 windows and sample covariances."""
    edge, unbiased = _SSIM_SIDE // 2, _SSIM_SIDE**2 / (_SSIM_SIDE**2 - 1)

    def mean(values: NDArray[Any]) -> NDArray[Any]:
        return cv2.blur(values, (_SSIM_SIDE, _SSIM_SIDE))[edge:-edge, edge:-edge]

    one, other = mean(first), mean(second)
    product, squares = one * other, one**2 + other**2
    covariance = unbiased * (mean(first * second) - product)
    variances = unbiased * (mean(first**2 + second**2) - squares)
    light, contrast = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    return float(
        np.mean((2 * product + light) * (2 * covariance + contrast) / ((squares + light) * (variances + contrast)))
    )
