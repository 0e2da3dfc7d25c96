"""Why a photograph's gums cannot be assessed."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from dentview.domain.marks import Label, Mark, having
from dentview.domain.teeth import is_patients_right
from dentview.networks.photo_layout import TOOTH_PERCENTILE

LEAST_TOOTH_LEVEL = 60  # of 255
LEAST_SHARPNESS = 0.58  # about a blur of a thirtieth of an incisor's width
MOST_BURNT_SHARE = 0.4  # in green; red burns out much earlier, and does little harm
LEAST_CROWNS = 3
LEAST_CROWN_SCORE = 0.66  # the mean; frontal photographs that were left out reach 0.83 or more
LEAST_SITES_PER_CROWN = 0.5  # a retracted mouth shows nearly two
FROM_THE_SIDE = "it is taken from the side, not from the front"


def poor_light(picture: NDArray[Any]) -> str | None:
    if np.percentile(picture[::4, ::4].max(2), TOOTH_PERCENTILE) < LEAST_TOOTH_LEVEL:
        return "it is too dark"
    return "it is overexposed" if (picture[::4, ::4, 1] > 252).mean() > MOST_BURNT_SHARE else None


def sharpness(picture: NDArray[Any]) -> float:
    """Fine edges against coarse ones, which contrast does not change. Shake blurs one direction only."""
    fine = cv2.GaussianBlur(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 1.0)
    coarse = cv2.GaussianBlur(fine, (0, 0), 2.5)

    def strongest_bends(values: NDArray[Any], axis: int) -> float:
        grain, edges = np.percentile(np.abs(np.diff(values, 2, axis))[::2, ::2], [25, 98])
        return math.sqrt(max(edges**2 - (5 * grain) ** 2, 1e-6))  # noise must not pass for detail

    return min(math.log(strongest_bends(fine, axis) / strongest_bends(coarse, axis)) for axis in (0, 1))


def poor_view(marks: Sequence[Mark]) -> str | None:
    """Of marks in shares of the upright picture."""
    crowns = having(marks, Label.CROWN)
    if len(crowns) < LEAST_CROWNS:
        return "no front teeth were found in it"
    left, _, right, _ = shapely.total_bounds([crown.geometry for crown in crowns])
    sides = {is_patients_right(tooth) for crown in crowns if (tooth := crown.attributes.tooth or 0) % 10 > 1}
    if len(sides) == 1 and not left < 0.5 < right:  # one side's teeth, against the picture's edge
        return FROM_THE_SIDE
    if fmean(crown.attributes.score or 0 for crown in crowns) < LEAST_CROWN_SCORE:
        return "its front teeth cannot be made out; take it from straight ahead"
    if len(having(marks, Label.GUM)) < LEAST_SITES_PER_CROWN * len(crowns):
        return "it shows too little gum; hold the lips back"
    return None
