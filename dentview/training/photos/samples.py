"""An endless, seeded stream of augmented photographs with the maps that they should give."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from dentview.domain.errors import DentviewError
from dentview.imaging.phantom.photo import photograph
from dentview.networks import photo_layout as layout
from dentview.networks.photo_layout import BOX_UNIT, CELL_X, CELL_Y, GRADE_STEPS, KINDS, MAPS
from dentview.training.examples import Example
from dentview.training.negatives import library_pictures
from dentview.training.photos import looks
from dentview.training.photos.scenes import UNKNOWN, Scene, random_view, scene_of, seen_from_the_side
from dentview.training.samples import PHANTOM_SEEDS, Sample

NEGATIVE_SHARE, PHANTOM_SHARE, SIDE_VIEW_SHARE, TURNED_SHARE = 0.025, 0.035, 0.035, 0.1
_LOOKS = ((looks.with_inflammation, 0.15), (looks.with_pigment, 0.15), (looks.behind_lips, 0.06))


class PhotoStream:
    def __init__(self, examples: Sequence[Example], seed: int) -> None:
        self._seed = seed
        scenes = [scene_of(example) for example in examples if example.colour is not None]
        self._scenes = [scene for scene in scenes if len(scene.boxes)]
        if not self._scenes:
            raise DentviewError("There is no photograph with crown or gum boxes to train on.")
        self._library = library_pictures()
        clearly_inflamed = np.array([((each.kinds > 0) & (each.values > 1)).sum() for each in self._scenes])
        rarities = 1 + np.minimum(clearly_inflamed, 4) / 8
        self._chances = rarities / rarities.sum()

    def sample(self, index: int) -> Sample:
        random = np.random.default_rng([self._seed, index])
        scene, draw = self._scenes[random.choice(len(self._scenes), p=self._chances)], random.random()
        is_mouth = draw >= NEGATIVE_SHARE
        if not is_mouth:
            scene = replace(scene.keeping(scene.kinds < 0), pixels=self._negative(random))
        elif draw < NEGATIVE_SHARE + PHANTOM_SHARE:
            scene = _phantom(int(random.choice(PHANTOM_SEEDS[:120])))
        side_view = len(scene.crowns) > 4 and random.random() < SIDE_VIEW_SHARE
        if side_view:
            scene = seen_from_the_side(scene, random)
        turns = int(random.choice([1, 2, 2, 3])) if is_mouth and random.random() < TURNED_SHARE else 0
        scene = random_view(scene, turns, random)
        for look, share in _LOOKS:
            if random.random() < share:
                scene = look(scene, random)
        if turns or side_view:  # such a picture is turned or refused before its boxes are read
            scene = scene.keeping(scene.kinds < 0)
        return {
            "picture": layout.against_teeth(looks.random_camera(scene.pixels, random)),
            "turns": np.array(turns),
            "side_view": np.array(side_view, np.float32),
            "boxed": np.array(not (turns or side_view), np.float32),
            **targets(scene),
        }

    def _negative(self, random: np.random.Generator) -> NDArray[Any]:
        picture = self._library[int(random.integers(len(self._library)))]
        if picture.ndim == 2:
            return cv2.applyColorMap(picture, int(random.integers(cv2.COLORMAP_DEEPGREEN)))
        return picture


@cache
def _phantom(seed: int) -> Scene:
    drawn = photograph(seed, brackets=seed % 4 == 0, pigmented=seed % 3 == 0)
    return scene_of(Example("phantom", drawn.pixels[..., 1], drawn.marks, drawn.pixels))


def targets(scene: Scene) -> Sample:
    """The maps, and how much each cell counts for a box's edges and for its number or grade."""
    maps = np.zeros((layout.MAP_CHANNELS, *CELL_X.shape), np.float32)
    box_weights, value_weights = np.zeros((2, len(KINDS), *CELL_X.shape), np.float32)
    edges, grades = (maps[MAPS[name]].reshape(-1, 4, *CELL_X.shape) for name in ("edges", "grade"))
    for box, kind, value, doubtful in zip(scene.boxes, scene.kinds, scene.values, scene.doubtful, strict=True):
        spot = layout.closeness(box)
        own = spot > np.maximum(maps[kind], 0.1)
        np.maximum(maps[kind], spot, out=maps[kind])
        x, y, weight = CELL_X[own], CELL_Y[own], spot[own] / spot.sum()
        edges[kind][:, own] = np.stack([x - box[0], y - box[1], box[2] - x, box[3] - y]) / BOX_UNIT
        box_weights[kind][own] = weight
        if kind == 0:
            maps[MAPS["tooth"]][:, own] = (np.arange(len(layout.TEETH)) == value)[:, None]
        else:
            grades[kind - 1][:, own] = _steps_passed(value, doubtful)[:, None]
            weight = weight * (0.8 if doubtful else 1) * (1.5 if value > 0 else 1)
        value_weights[kind][own] = weight * (value != UNKNOWN)
    return {"maps": maps, "box_weights": box_weights, "value_weights": value_weights}


def _steps_passed(grade: int, doubtful: bool) -> NDArray[Any]:
    """A doubtful grade may as well be its neighbour."""
    above = grade - 0.5 - np.arange(GRADE_STEPS)
    return np.asarray(1 / (1 + np.exp(-above * (3.2 if doubtful else 7))))
