"""What the photo network takes, and what each of its output channels means."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dentview.domain.geometry import Vector
from dentview.domain.marks import Jaw
from dentview.domain.teeth import FRONT_TEETH
from dentview.networks.layout import channel_slices

WIDTH, HEIGHT = 384, 256
STRIDE = 8
ROWS, COLUMNS = HEIGHT // STRIDE, WIDTH // STRIDE
BOX_UNIT = 16.0  # input pixels in one unit of a distance to a box's edge
TOOTH_PERCENTILE = 88  # crowns are the brightest large thing in a mouth

KINDS = ("crown", "margin", "papilla")
TEETH = (*FRONT_TEETH[Jaw.UPPER], *FRONT_TEETH[Jaw.LOWER])  # each jaw from the picture's left
MIRRORED_TEETH = np.arange(len(TEETH)).reshape(2, -1)[:, ::-1].ravel()
GRADE_STEPS = 4

MAPS = channel_slices(
    centres=len(KINDS),
    edges=4 * len(KINDS),  # from a cell to the left, top, right and bottom of its box
    tooth=len(TEETH),
    grade=2 * GRADE_STEPS,  # whether the grade is above 0, 1, 2 and 3: for a margin, then for a papilla
)
SUMMARY = channel_slices(turns=4, side_view=1)
MAP_CHANNELS, SUMMARY_CHANNELS = MAPS["grade"].stop, SUMMARY["side_view"].stop
CELL_Y, CELL_X = ((np.mgrid[:ROWS, :COLUMNS] + 0.5) * STRIDE).astype(np.float32)


@dataclass(frozen=True, eq=False)
class PhotoOutput:
    maps: NDArray[np.float32]
    summary: NDArray[np.float32]


def against_teeth(picture: NDArray[Any]) -> NDArray[np.float32]:
    """Each colour as a share of its level on this mouth's teeth, which cancels white balance and exposure."""
    sample = picture[::4, ::4].reshape(-1, 3)
    lit = sample[sample.max(1) > 4]
    white = np.percentile(lit, TOOTH_PERCENTILE, axis=0) if len(lit) else np.ones(3)
    shares = picture.transpose(2, 0, 1) / np.maximum(white, 8).astype(np.float32)[:, None, None]
    return np.asarray(np.minimum(shares, 2), np.float32)


def gum_window(crowns: Vector) -> Vector:
    """The front teeth with the gum around them, from rows of left, top, right and bottom."""
    low, high = crowns[:, :2].min(0), crowns[:, 2:].max(0)
    tooth = np.median(crowns[:, 2] - crowns[:, 0])
    return window_around((low + high) / 2, np.maximum(high - low + tooth * np.array([1.2, 2.2]), [5 * tooth, 0]))


def window_around(centre: Vector, size: Vector) -> Vector:
    """Widened until showing it at the input's size squeezes it by a quarter at most."""
    aspect = WIDTH / HEIGHT
    size = np.maximum(size, 0.8 * size[::-1] * [aspect, 1 / aspect])
    return np.concatenate([centre - size / 2, centre + size / 2])


def closeness(box: Vector) -> NDArray[np.float32]:
    """How near each cell is to a box's centre, from 1 down to 0."""
    (x, y), (width, height) = (box[:2] + box[2:]) / 2, np.maximum((box[2:] - box[:2]) / 5, 0.55 * STRIDE)
    across, down = np.exp(-0.5 * ((CELL_X[0] - x) / width) ** 2), np.exp(-0.5 * ((CELL_Y[:, 0] - y) / height) ** 2)
    spot = np.outer(down, across)
    return np.asarray(np.where(spot > 0.01, spot, 0), np.float32)
