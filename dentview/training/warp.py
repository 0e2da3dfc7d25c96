"""A random change of geometry that moves a picture and its marks alike."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from dentview.domain.geometry import Vector
from dentview.networks.layout import INPUT_SIZE

_KNOTS = np.concatenate([[-9.0], np.linspace(0, 1, 7), [10.0]])


@dataclass(frozen=True)
class Warp:
    """Maps the unit square of the output, bent along each axis, affinely into the source."""

    matrix: Vector
    centre: Vector
    bent_knots: Vector
    mirrored: bool  # left and right change places
    upside_down: bool
    sideways: bool
    log_stretch: float  # how much longer the teeth would look
    log_aspect: float

    def picture(self, grey: NDArray[Any], outside: float) -> NDArray[Any]:
        steps = (np.arange(INPUT_SIZE) + 0.5) / INPUT_SIZE
        across, down = (np.interp(steps, _KNOTS, knots).astype(np.float32) - 0.5 for knots in self.bent_knots)
        matrix, centre = self.matrix.astype(np.float32), self.centre.astype(np.float32) - 0.5
        x, y = (matrix[axis, 0] * across + (matrix[axis, 1] * down + centre[axis])[:, None] for axis in (0, 1))
        return cv2.remap(grey, x, y, cv2.INTER_LINEAR, borderValue=(outside,))

    def points(self, points: Vector) -> Vector:
        bent = (points - self.centre) @ np.linalg.inv(self.matrix).T + 0.5
        straight = [np.interp(bent[:, axis], self.bent_knots[axis], _KNOTS) for axis in (0, 1)]
        return np.asarray(np.stack(straight, 1) * INPUT_SIZE)


def random_warp(width: int, height: int, random: np.random.Generator) -> Warp:
    plain = random.random() < 0.25
    zoom = random.uniform(0.95, 1.03) if plain else np.exp(random.uniform(np.log(0.68), np.log(1.18)))
    window = np.array([width, height]) * zoom * np.exp(random.normal(0, 0.02 if plain else 0.09, 2))
    window = np.minimum(window, 1.22 * np.array([width, height]))
    slack = np.abs(np.array([width, height]) - window) / 2 + 0.02 * window
    centre = np.array([width, height]) / 2 + random.uniform(-1, 1, 2) * slack

    angle = np.radians(random.normal(0, 2 if plain else 9))
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    shear = np.array([[1, random.normal(0, 0 if plain else 0.05)], [0, 1]])
    mirrored, upside_down, sideways = (bool(random.random() < chance) for chance in (0.5, 0.18, 0.05))
    matrix = rotation @ shear @ np.diag(window * [-1 if mirrored else 1, -1 if upside_down else 1])

    # Uneven stretching varies crown, root and bone level independently of each other.
    gaps = np.exp(random.normal(0, 0 if plain else 0.13, (2, len(_KNOTS) - 3)))
    bent = np.tile(_KNOTS, (2, 1))
    bent[:, 2:-1] = np.cumsum(gaps, 1) / gaps.sum(1, keepdims=True)

    log_stretch = random.uniform(-0.35, 0.35) if random.random() < 0.4 else 0.0
    log_aspect = float(np.log(window[0] / window[1]) - log_stretch)
    if sideways:
        matrix, log_aspect = matrix[:, ::-1], -log_aspect
    return Warp(matrix, centre, bent, mirrored, upside_down, sideways, log_stretch, log_aspect)
