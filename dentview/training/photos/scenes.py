"""A photograph with its boxes as arrays, and the changes of viewpoint that move both."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from dentview.domain.geometry import Vector
from dentview.domain.marks import GumPart, Label, Mark, having
from dentview.networks.photo_layout import HEIGHT, KINDS, MIRRORED_TEETH, TEETH, WIDTH, gum_window, window_around
from dentview.training.examples import Example

UNKNOWN = -1


@dataclass(frozen=True)
class Scene:
    pixels: NDArray[Any]
    boxes: Vector  # left, top, right, bottom
    kinds: NDArray[Any]  # indices into KINDS
    values: NDArray[Any]  # a crown's index into TEETH, a site's grade, or UNKNOWN
    doubtful: NDArray[Any]

    @property
    def crowns(self) -> Vector:
        return np.asarray(self.boxes[self.kinds == 0])

    @property
    def centres(self) -> Vector:
        return np.asarray((self.boxes[:, :2] + self.boxes[:, 2:]) / 2)

    def keeping(self, kept: NDArray[Any]) -> "Scene":
        return Scene(self.pixels, *(a[kept] for a in (self.boxes, self.kinds, self.values, self.doubtful)))


def scene_of(example: Example) -> Scene:
    assert example.colour is not None
    marks = [mark for mark in having(example.marks, Label.CROWN, Label.GUM) if _kind(mark) is not None]
    return Scene(
        example.colour,
        np.array([mark.geometry.bounds for mark in marks], float).reshape(-1, 4),
        np.array([_kind(mark) for mark in marks], int),
        np.array([_value(mark) for mark in marks], int),
        np.array([mark.attributes.certainty == "doubt" for mark in marks], bool),
    )


def _kind(mark: Mark) -> int | None:
    if mark.label is Label.CROWN:
        return 0 if mark.attributes.tooth in (None, *TEETH) else None
    part = mark.attributes.part or (GumPart.PAPILLA if "-" in (mark.attributes.site or "") else GumPart.MARGIN)
    return KINDS.index(part.value)


def _value(mark: Mark) -> int:
    if mark.label is Label.CROWN:
        return TEETH.index(mark.attributes.tooth) if mark.attributes.tooth else UNKNOWN
    return UNKNOWN if mark.attributes.grade is None else mark.attributes.grade


def random_view(scene: Scene, turns: int, random: np.random.Generator) -> Scene:
    """The whole picture or the crop to its gums, as the two passes see it. `turns` would set it upright again."""
    size = np.array(scene.pixels.shape[1::-1], float)
    if len(scene.crowns) > 2 and not turns and random.random() < 0.62:
        window, zoom = gum_window(scene.crowns), np.exp(random.normal(0, 0.1))
    else:
        shown = (size[::-1], 0.7 * size)[random.integers(2)] if turns % 2 else size
        window = window_around(size / 2, shown)
        zoom = random.uniform(1.2, 2.4) if random.random() < 0.15 else random.uniform(0.72, 1.08)
    extent = (window[2:] - window[:2]) * zoom * np.exp(random.normal(0, 0.07, 2))
    centre = (window[:2] + window[2:]) / 2 + extent * random.normal(0, 0.06, 2)
    angle = np.radians(random.normal(0, 9 if random.random() < 0.3 else 3) - 90 * turns)
    mirrored = bool(random.random() < 0.5)
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    slant = np.array([[-1 if mirrored else 1, random.normal(0, 0.05)], [0, 1]])
    matrix = np.diag([WIDTH, HEIGHT] / extent) @ rotation @ slant
    offset = np.array([WIDTH, HEIGHT]) / 2 - matrix @ centre

    centres = scene.centres @ matrix.T + offset
    # Crowns and sites are rounded, so a box turns as the ellipse inside it does.
    halves = np.sqrt(((scene.boxes[:, 2:] - scene.boxes[:, :2]) / 2) ** 2 @ (matrix**2).T)
    frame = [WIDTH, HEIGHT, WIDTH, HEIGHT]
    values = np.where((scene.kinds == 0) & mirrored, np.append(MIRRORED_TEETH, UNKNOWN)[scene.values], scene.values)
    moved = replace(
        scene,
        pixels=_warped(scene.pixels, matrix, offset, random),
        boxes=np.clip(np.hstack([centres - halves, centres + halves]), 0, frame),
        values=values,
    )
    if zoom > 1.6 and random.random() < 0.6:  # the bars beside a portrait picture must not mean a turn
        free = min(moved.boxes[:, 0].min(initial=WIDTH), WIDTH - moved.boxes[:, 2].max(initial=0))
        bar = int(min(random.uniform(0.1, 0.3) * WIDTH, free))
        moved.pixels[:, :bar] = moved.pixels[:, WIDTH - bar :] = 0
    return moved.keeping(((centres > 0) & (centres < frame[:2])).all(1))


def _warped(pixels: NDArray[Any], matrix: Vector, offset: Vector, random: np.random.Generator) -> NDArray[Any]:
    while abs(np.linalg.det(matrix)) < 0.36:  # or it would alias
        pixels, matrix = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 2 * matrix
    on_centres = np.column_stack([matrix, offset + matrix.sum(1) / 2 - 0.5])
    outside = random_skin(random) * random.choice([0, 0, 1])
    return cv2.warpAffine(pixels, on_centres, (WIDTH, HEIGHT), borderValue=outside.tolist())


def random_skin(random: np.random.Generator) -> Vector:
    return np.asarray(random.uniform(110, 240) * np.array([1, 0.74, 0.62]) * np.exp(random.normal(0, 0.04, 3)))


def seen_from_the_side(scene: Scene, random: np.random.Generator) -> Scene:
    """One side's back teeth spread over the picture, with the incisors squeezed against its edge."""
    height, width = scene.pixels.shape[:2]
    left, right = scene.crowns[:, 0].min(), scene.crowns[:, 2].max()
    near, far = (left, right) if random.random() < 0.5 else (right, left)
    span = far - near
    sources = np.clip(
        near + span * np.array([-random.uniform(0.18, 0.3), 0, 0.3, 0.5, random.uniform(0.6, 1)]), 0, width
    )
    shares = np.array([random.uniform(0.4, 0.7), 0.3, random.uniform(0.08, 0.15), random.uniform(0.02, 0.12)])
    across = np.interp(np.linspace(0, shares.sum(), width), np.concatenate([[0], shares.cumsum()]), sources)
    x, y = np.meshgrid(across.astype(np.float32), np.arange(height, dtype=np.float32))
    return replace(scene.keeping(scene.kinds < 0), pixels=cv2.remap(scene.pixels, x, y, cv2.INTER_LINEAR))
