"""Grey or RGB pixels as the bytes of a picture file."""

from collections.abc import Sequence
from typing import Any

import cv2
from numpy.typing import NDArray


def encode(pixels: NDArray[Any], suffix: str = ".png", options: Sequence[int] = ()) -> bytes:
    in_opencv_order = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    return cv2.imencode(suffix, in_opencv_order, options)[1].tobytes()
