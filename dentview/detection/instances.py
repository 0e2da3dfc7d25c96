"""Parts the network's tooth map into single teeth."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from dentview.domain.marks import Label
from dentview.networks.layout import CENTRE_UNIT, MAP_SIZE, Output

SEED_LEVEL = 0.55
LEAST_SEED_CELLS = 6
LEAST_TOOTH_CELLS = 25
SAME_CENTRE_CELLS = 7.0
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_CELLS = np.mgrid[:MAP_SIZE, :MAP_SIZE][::-1] + 0.5


def grow(labels: NDArray[Any], allowed: NDArray[Any] | bool, steps: int) -> NDArray[Any]:
    """Spreads labels into unlabelled cells."""
    for _ in range(steps):
        reached = cv2.dilate(labels, _CROSS) * ((labels == 0) & allowed)
        if not reached.any():
            break
        labels = labels + reached
    return labels


def separate_teeth(output: Output) -> NDArray[Any]:
    """A map with 0 outside teeth and 1, 2, ... in each tooth."""
    tooth, core = output.area(Label.TOOTH) > 0.5, output.probability("core")
    votes = _CELLS + CENTRE_UNIT * output.maps("centre")
    labels = _seeds(tooth & (core > SEED_LEVEL), votes)
    for level in (0.45, 0.35, 0.25, 0.15, 0.08):  # a watershed, down from the cores
        labels = grow(labels, tooth & (core > level), 40)
    labels = grow(labels, tooth, 3)
    # A sliver of a tooth at the picture's edge has no core of its own.
    count, slivers = cv2.connectedComponents((tooth & (labels == 0)).astype(np.uint8), connectivity=4)
    for index in np.flatnonzero(np.bincount(slivers.ravel(), minlength=count) >= LEAST_TOOTH_CELLS)[1:]:
        labels[slivers == index] = labels.max() + 1
    sizes = np.bincount(labels.ravel())
    kept = (sizes >= LEAST_TOOTH_CELLS) & (np.arange(len(sizes)) > 0)
    return np.asarray((np.cumsum(kept) * kept)[labels], np.uint16)


def _seeds(cores: NDArray[Any], votes: NDArray[Any]) -> NDArray[Any]:
    """Cores that point at one centre are one tooth; a core that points at two is two."""
    count, regions = cv2.connectedComponents(cores.astype(np.uint8), connectivity=4)
    pieces = [piece for index in range(1, count) for piece in _split(regions == index, votes)]
    labels = np.zeros(cores.shape, np.uint16)
    centres: list[NDArray[Any]] = []
    for piece in sorted(pieces, key=lambda piece: -piece.sum()):
        if piece.sum() < LEAST_SEED_CELLS:
            break
        centre = np.median(votes[:, piece], 1)
        gaps = [np.hypot(*((centre - other) * (1, 0.5))) for other in centres]
        if gaps and min(gaps) < SAME_CENTRE_CELLS:
            labels[piece] = np.argmin(gaps) + 1
        else:
            centres.append(centre)
            labels[piece] = len(centres)
    return labels


def _split(region: NDArray[Any], votes: NDArray[Any]) -> list[NDArray[Any]]:
    if region.sum() < 4 * LEAST_TOOTH_CELLS:
        return [region]
    points = votes[:, region].T
    centred = points - points.mean(0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    middle = 0.0
    for _ in range(5):
        low, high = along[along <= middle], along[along > middle]
        if min(len(low), len(high)) < LEAST_TOOTH_CELLS:
            return [region]
        middle = (np.median(low) + np.median(high)) / 2
    if np.median(high) - np.median(low) < max(1.6 * SAME_CENTRE_CELLS, 2 * (low.std() + high.std())):
        return [region]
    first = region.copy()
    first[region] = along <= middle
    return [*_split(first, votes), *_split(region & ~first, votes)]
