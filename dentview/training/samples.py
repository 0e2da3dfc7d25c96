"""An endless, seeded stream of augmented training samples."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, View, having, view_of
from dentview.domain.mounts import FULL_MOUTH, slots_of
from dentview.imaging.masks import fill
from dentview.imaging.phantom.exposure import expose
from dentview.imaging.phantom.mouth import random_mouth
from dentview.networks import layout
from dentview.networks.layout import INPUT_SIZE, SUMMARY
from dentview.training.examples import Example
from dentview.training.insertion import with_inserted_lesions
from dentview.training.negatives import library_pictures, random_negative
from dentview.training.sensors import cut_corners, overlaid, random_beam, random_sensor
from dentview.training.targets import draw_targets, lesion_weights, to_map
from dentview.training.warp import Warp, random_warp

NEGATIVE_SHARE = 0.05
PHANTOM_SHARE = 0.035
LESION_SHARE = 0.35
CONE_CUT_SHARE = 0.05
OVERLAID_SHARE = 0.35
PHANTOM_SEEDS = range(1000, 1400)  # the demo and the tests use lower seeds
Sample = dict[str, NDArray[Any]]


class SampleStream:
    def __init__(self, examples: Sequence[Example], seed: int) -> None:
        self._seed = seed
        intraoral = (View.PERIAPICAL, View.BITEWING)
        self._radiographs = [_ready(example) for example in examples if view_of(example.marks) in intraoral]
        if not self._radiographs:
            raise DentviewError("There is no image tagged as a periapical or a bitewing to train on.")
        self._photos = [example for example in examples if view_of(example.marks) is View.PHOTO]
        self._library = library_pictures()
        rarities = np.array([_rarity(example) for example in self._radiographs])
        self._chances = rarities / rarities.sum()

    def sample(self, index: int) -> Sample:
        """The same index always gives the same sample, so a resumed run continues exactly."""
        random = np.random.default_rng([self._seed, index])
        other = self._radiographs[random.integers(len(self._radiographs))]
        return _augmented(self._choose(random), other, random)

    def _choose(self, random: np.random.Generator) -> Example:
        draw = random.random()
        if draw < NEGATIVE_SHARE:
            return Example("negative", random_negative(self._radiographs, self._photos, self._library, random))
        if draw < NEGATIVE_SHARE + PHANTOM_SHARE:
            return _phantom(int(random.choice(PHANTOM_SEEDS)))
        example = self._radiographs[random.choice(len(self._radiographs), p=self._chances)]
        return with_inserted_lesions(example, random) if random.random() < LESION_SHARE else example


def _rarity(example: Example) -> float:
    """How much more often than usual a picture is shown."""
    carious = any(mark.attributes.certainty != "doubt" for mark in having(example.marks, Label.CARIES))
    faulty = any(mark.attributes.kind in ("foreshortened", "elongated") for mark in having(example.marks, Label.FAULT))
    return 1 + 0.4 * carious + 0.5 * faulty + 0.3 * (view_of(example.marks) is View.BITEWING)


@cache
def _phantom(seed: int) -> Example:
    slots = slots_of(FULL_MOUTH)
    phantom = expose(random_mouth(seed), slots[seed % len(slots)], mm_per_pixel=0.06)
    return _ready(Example("phantom", phantom.grey, phantom.marks))


def _ready(example: Example) -> Example:
    """Blurred so that warping down does not alias, with outlines dense enough to bend."""
    longest = max(example.grey.shape)
    grey = cv2.GaussianBlur(example.grey, (0, 0), 0.28 * longest / INPUT_SIZE)
    marks = (
        mark.with_geometry(mark.geometry.segmentize(longest / 16)) if mark.geometry else mark for mark in example.marks
    )
    return replace(example, grey=grey, marks=tuple(marks))


def _augmented(example: Example, other: Example, random: np.random.Generator) -> Sample:
    height, width = example.grey.shape
    warp = random_warp(width, height, random)
    outside = int(random.choice([0, int(random.integers(128))]))  # a white border would be a cone cut
    grey = warp.picture(example.grey, outside)
    if random.random() < OVERLAID_SHARE:
        grey = overlaid(
            grey, random_warp(other.grey.shape[1], other.grey.shape[0], random).picture(other.grey, 128), random
        )
    frame = np.array([[0, 0], [width, 0], [width, height], [0, height], [0, 0]], float)
    edge = np.vstack([np.linspace(frame[corner], frame[corner + 1], 12) for corner in range(4)])
    exposed = fill([warp.points(edge)], INPUT_SIZE, INPUT_SIZE)
    if random.random() < 0.15:
        receptor = cut_corners(random)
        grey[receptor == 0] = random.choice([0, 255])
        exposed &= receptor

    missed = np.zeros_like(exposed)
    if example.marks and random.random() < CONE_CUT_SHARE:
        missed = ~fill([random_beam(random)], INPUT_SIZE, INPUT_SIZE) & exposed
        penumbra = cv2.GaussianBlur(missed.astype(np.float32) / 255, (0, 0), random.uniform(0.8, 5))
        grey = (grey + penumbra * (random.uniform(225, 255) - grey)).astype(np.uint8)
    maps, caries_known = draw_targets(example.marks, warp, exposed & ~missed, random)
    cone_cut = maps[layout.AREAS.index(Label.CONE_CUT)]
    np.maximum(cone_cut, to_map(missed), out=cone_cut)
    return {
        "picture": layout.standardise(random_sensor(grey, random))[None],
        "log_aspect": np.array(warp.log_aspect, np.float32),
        "maps": maps,
        "caries_known": caries_known[None],
        "caries_weights": lesion_weights(maps[layout.MAPS["caries"].start])[None],
        "points_known": np.array(not warp.sideways, np.float32),
        **_summary(example, warp, float(cone_cut.mean())),
    }


def _summary(example: Example, warp: Warp, cone_cut_share: float) -> Sample:
    view = view_of(example.marks) or View.OTHER
    faults = {mark.attributes.kind for mark in having(example.marks, Label.FAULT)}
    intraoral, periapical = view is not View.OTHER, view is View.PERIAPICAL and not warp.sideways
    foreshortened = "foreshortened" in faults
    answers = {  # each with whether it is known
        "sideways": (warp.sideways, intraoral),
        "upside_down": (warp.upside_down, intraoral and not warp.sideways),
        "cone_cut": (cone_cut_share > 0.004, intraoral),
        "foreshortened": (foreshortened, periapical and warp.log_stretch == 0),
        "stretch": (warp.log_stretch - 0.2 * foreshortened + 0.2 * ("elongated" in faults), periapical),
    }
    summary, known = np.zeros((2, layout.SUMMARY_CHANNELS), np.float32)
    summary[layout.VIEWS.index(view)] = 1
    for name, answer in answers.items():
        summary[SUMMARY[name]], known[SUMMARY[name]] = answer
    return {"summary": summary, "summary_known": known}
