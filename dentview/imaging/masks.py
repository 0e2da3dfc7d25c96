"""Between outlines and pixel masks."""

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from dentview.domain.geometry import Vector, polygons, valid_area

_SUBPIXEL_BITS = 4


def fill(outlines: Iterable[Vector], width: int, height: int) -> NDArray[Any]:
    """255 inside the outlines of one shape, by the even-odd rule, so holes stay empty."""
    mask = np.zeros((height, width), np.uint8)
    # OpenCV counts from the centre of the first pixel, marks from its corner.
    fixed = [np.rint((ring - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32) for ring in outlines]
    if fixed:
        cv2.fillPoly(mask, fixed, (255,), shift=_SUBPIXEL_BITS)
    return mask


def trace(mask: NDArray[Any], width: float, height: float, least_pixels: float = 4) -> list[shapely.Polygon]:
    """A mask's regions as smoothed polygons, scaled to an image of the given size."""
    contours, hierarchy = cv2.findContours(mask.astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    size = np.array(mask.shape[::-1])
    kept = {
        index: _smoothed(contour[:, 0], size) * (width, height) / size
        for index, contour in enumerate(contours)
        if cv2.contourArea(contour) >= least_pixels
    }
    kept = {index: ring for index, ring in kept.items() if len(ring) >= 3}
    regions = []
    for index, ring in kept.items():
        if hierarchy[0, index, 3] < 0:
            holes = [hole for other, hole in kept.items() if hierarchy[0, other, 3] == index]
            regions += polygons(valid_area(shapely.Polygon(ring, holes)))
    return regions


def _smoothed(contour: NDArray[Any], size: NDArray[Any]) -> NDArray[Any]:
    looped = np.concatenate([contour[-2:], contour, contour[:2]]).astype(np.float32) + 0.5
    smooth = (looped[:-4] + looped[4:] + 2 * (looped[1:-3] + looped[3:-1] + looped[2:-2])) / 8
    # What reaches the picture's edge stays on it, which is how a cut-off tooth is told.
    smooth = np.where(contour == 0, 0, np.where(contour == size - 1, size, smooth)).astype(np.float32)
    return cv2.approxPolyDP(smooth, 0.4, True)[:, 0].astype(float)
