"""Each tooth's CEJ, crest and apex, from the network's heat maps."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from dentview.detection.instances import grow
from dentview.domain.geometry import Vector
from dentview.domain.marks import Contact, Label, Side
from dentview.networks import layout
from dentview.networks.layout import MAP_SIZE, Output

LEAST_HEAT = {Label.CEJ: 0.06, Label.CREST: 0.05, Label.APEX: 0.08}
APEX_EDGE_CELLS = 1.0
LEAST_OVERLAP_CELLS = 1.2
_INWARD_CELLS = 2
_REACH = 5
_CENTRES = np.arange(MAP_SIZE) + 0.5


@dataclass(frozen=True)
class Peak:
    place: Vector  # x and y, in map cells
    heat: float


def find_landmarks(output: Output, teeth: NDArray[Any]) -> dict[int, dict[tuple[Label, Side], Peak]]:
    """Keyed by the tooth's number in `teeth`."""
    nearest = grow(teeth, True, 4)
    padded = np.pad(nearest, ((0, 0), (_INWARD_CELLS, _INWARD_CELLS)), mode="edge")
    # A point on a tooth's left side belongs to the tooth that lies a little to its right.
    owners = {Side.LEFT: padded[:, 2 * _INWARD_CELLS :], Side.RIGHT: padded[:, : -2 * _INWARD_CELLS]}
    found: dict[int, dict[tuple[Label, Side], Peak]] = {tooth: {} for tooth in range(1, int(teeth.max()) + 1)}
    for (label, side), logits in zip(layout.SITES, output.maps("points"), strict=True):
        heat = layout.sigmoid(logits)
        smooth = cv2.GaussianBlur(heat, (0, 0), 1.0)
        rows, columns = np.nonzero((smooth >= cv2.dilate(smooth, np.ones((3, 3)))) & (smooth > LEAST_HEAT[label]))
        for index in np.argsort(-smooth[rows, columns]):
            row, column = rows[index], columns[index]
            tooth = int((nearest if label is Label.APEX else owners[side])[row, column])
            if tooth and (label, side) not in found[tooth]:
                found[tooth][label, side] = Peak(_refined(heat, row, column), float(smooth[row, column]))
    for peaks in found.values():
        _drop_implausible(peaks)
    return found


def _refined(heat: NDArray[Any], row: int, column: int) -> Vector:
    rows, columns = (slice(max(0, at - _REACH), at + _REACH + 1) for at in (row, column))
    weights = heat[rows, columns] ** 2
    weights /= weights.sum()
    return np.array([weights.sum(0) @ _CENTRES[columns], weights.sum(1) @ _CENTRES[rows]])


def _drop_implausible(peaks: dict[tuple[Label, Side], Peak]) -> None:
    for side in Side:
        apex = peaks.get((Label.APEX, side))
        if apex and min(apex.place.min(), MAP_SIZE - apex.place.max()) < APEX_EDGE_CELLS:
            del peaks[Label.APEX, side]  # a root that runs out of the picture
    for label in (Label.CEJ, Label.CREST):
        left, right = (peaks.get((label, side)) for side in Side)
        if left and right and np.hypot(*(right.place - left.place)) < 3:
            del peaks[label, Side.LEFT if left.heat < right.heat else Side.RIGHT]


def contact_at(output: Output, place: Vector) -> Contact:
    column, row = np.clip(place.astype(int), 1, MAP_SIZE - 2)
    logits = output.maps("contact")[:, row - 1 : row + 2, column - 1 : column + 2].mean((1, 2))
    chances = dict(zip(layout.CONTACTS, layout.softmax(logits), strict=True))
    if chances[Contact.FREE] > 0.5:
        return Contact.FREE
    # The area that two teeth share tells an overlap better than the class at the CEJ does.
    beside = output.maps("overlap")[0, max(0, row - 12) : row + 13, max(0, column - 4) : column + 5]
    return Contact.OVERLAP if layout.sigmoid(beside).sum() > LEAST_OVERLAP_CELLS else Contact.OPEN
