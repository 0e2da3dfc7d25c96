"""Between outlines and pixel masks."""

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from dentview.domain.geometry import Vector

_SUBPIXEL_BITS = 4


def fill(outlines: Iterable[Vector], width: int, height: int) -> NDArray[Any]:
    """255 inside the outlines of one shape, by the even-odd rule, so holes stay empty."""
    mask = np.zeros((height, width), np.uint8)
    # OpenCV counts from the centre of the first pixel, marks from its corner.
    fixed = [np.rint((ring - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32) for ring in outlines]
    if fixed:
        cv2.fillPoly(mask, fixed, (255,), shift=_SUBPIXEL_BITS)
    return mask
