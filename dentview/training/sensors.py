"""Makes a picture look as if another sensor and its software had produced it."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from dentview.domain.geometry import Vector
from dentview.imaging.masks import fill
from dentview.networks.layout import INPUT_SIZE


def smooth_noise(cells: int, width: int, height: int, random: np.random.Generator) -> NDArray[Any]:
    coarse = random.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def random_sensor(grey: NDArray[Any], random: np.random.Generator) -> NDArray[Any]:
    if random.random() < 0.15:
        tiles = int(random.integers(2, 9))
        grey = cv2.createCLAHE(random.uniform(1, 3), (tiles, tiles)).apply(grey)
    values = _tone_curve(random)[grey] if random.random() < 0.8 else grey.astype(np.float32)
    if random.random() < 0.3:
        values *= 1 + 0.09 * smooth_noise(3, INPUT_SIZE, INPUT_SIZE, random)
    if random.random() < 0.15:  # fog or underexposure leaves little contrast above the grain
        values = values * random.uniform(0.3, 0.6) + random.uniform(0, 80)
    treatment = random.random()
    if treatment < 0.3:
        values = cv2.GaussianBlur(values, (0, 0), random.uniform(0.4, 1.4))
    elif treatment < 0.55:
        values += random.uniform(0.3, 1.6) * (values - cv2.GaussianBlur(values, (0, 0), random.uniform(0.8, 3)))
    if random.random() < 0.4:
        grain = INPUT_SIZE // int(random.integers(1, 3))
        values += random.uniform(1, 8) * smooth_noise(grain, INPUT_SIZE, INPUT_SIZE, random)
    grey = np.clip(values, 0, 255).astype(np.uint8)
    if random.random() < 0.08:
        place = tuple(random.integers(0, INPUT_SIZE, 2).tolist())
        caption = "".join(random.choice(list("RLVG0123456789/: "), random.integers(1, 12)))
        cv2.putText(grey, caption, place, cv2.FONT_HERSHEY_SIMPLEX, random.uniform(0.3, 0.7), (255,))
    return grey


def overlaid(grey: NDArray[Any], other: NDArray[Any], random: np.random.Generator) -> NDArray[Any]:
    """Under the faint shadow of other anatomy, and now and then a wire, so that no picture is learnt by heart."""
    shadow = other - cv2.blur(other.astype(np.float32), (int(random.integers(9, 90)),) * 2)
    if random.random() < 0.25:
        start, end = random.integers(0, INPUT_SIZE, (2, 2)).tolist()
        cv2.line(shadow, start, end, (random.uniform(150, 500),), int(random.integers(1, 5)))
    room = np.minimum(1, (256 - grey.astype(np.float32)) / 40)  # nothing shows through metal
    return np.asarray(np.clip(grey + random.uniform(0.1, 0.35) * shadow * room, 0, 255), np.uint8)


def _tone_curve(random: np.random.Generator) -> NDArray[np.float32]:
    levels = np.linspace(0, 1, 256)
    levels = np.clip((levels - random.uniform(-0.1, 0.1)) * random.uniform(0.9, 1.2), 0, 1)
    rises = np.concatenate([[0], np.cumsum(np.exp(random.normal(0, 0.35, 5)))])
    curve = np.interp(levels ** np.exp(random.normal(0, 0.33)), np.linspace(0, 1, 6), rises / rises[-1])
    return np.asarray(255 * curve, np.float32)


def cut_corners(random: np.random.Generator) -> NDArray[Any]:
    """The mask of a receptor with bevelled corners."""
    cut, size = random.uniform(0.04, 0.16) * INPUT_SIZE, INPUT_SIZE + 1
    steps = [(cut, -1), (size - cut, -1), (size, cut), (size, size - cut)]
    outline = np.array([*steps, *((size - 1 - x, size - 1 - y) for x, y in steps)])
    return fill([outline], INPUT_SIZE, INPUT_SIZE)


def random_beam(random: np.random.Generator) -> Vector:
    """The outline of a round or rectangular beam that misses part of the receptor."""
    direction = random.uniform(0, 2 * np.pi)
    if random.random() < 0.3:
        direction = np.pi / 2 * random.integers(4) + random.normal(0, 0.1)
        radius = 30.0
    else:
        radius = random.uniform(0.7, 1.3)
    outward = np.array([np.cos(direction), np.sin(direction)])
    edge = np.abs(outward).sum() / 2 - random.uniform(0.08, 0.32) * np.abs(outward).sum()
    spread = np.pi if radius < 2 else 0.06
    angles = direction + np.linspace(-spread, spread, 60)
    arc = 0.5 + outward * (edge - radius) + radius * np.stack([np.cos(angles), np.sin(angles)], 1)
    return np.asarray((arc if radius < 2 else np.vstack([arc, 0.5 - 4 * outward])) * INPUT_SIZE)
