"""Trains the caries paper's U-CS and U-SS, on windows of the scaled radiograph."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from dentview.domain.marks import STRUCTURES, Label, Mark, having
from dentview.networks.layout import standardise
from dentview.networks.papers import caries
from dentview.training.examples import Example
from dentview.training.papers.pools import UNKNOWN, frame_of, pick, radiographs
from dentview.training.papers.stepper import Adam
from dentview.training.run import Plan, Run
from dentview.training.sensors import smooth_noise

RATE = 1e-3  # ends at the paper's rate
WINDOW_SHARE = 0.45
LESION_WEIGHT = 5.0
PENALTY_WEIGHT = 0.5
PENALISED_SHARE = 0.01  # of a window's pixels: those that look most like caries


def _sure_lesions(example: Example) -> list[Mark]:
    return [mark for mark in having(example.marks, Label.CARIES) if mark.attributes.certainty != "doubt"]


def _bent(places: NDArray[Any], pixels: float, random: np.random.Generator) -> list[NDArray[Any]]:
    side = places.shape[-1]
    return [(axis + pixels * smooth_noise(6, side, side, random)).astype(np.float32) for axis in places]


def _window(example: Example, truth: NDArray[Any], random: np.random.Generator) -> tuple[NDArray[Any], NDArray[Any]]:
    """Flipped, turned, zoomed, widened, bent and changed in intensity. It holds some of the truth, if there is any."""
    size, side = caries.SIZE, round(WINDOW_SHARE * caries.SIZE)
    marked = np.argwhere((truth > 0) & (truth != UNKNOWN))
    middle = (
        random.choice(marked)[::-1] + random.uniform(-0.35, 0.35, 2) * side
        if len(marked)
        else random.uniform(0, size, 2)
    )
    turn = cv2.getRotationMatrix2D((0, 0), random.uniform(-12, 12), random.uniform(0.87, 1.15))[:, :2]
    matrix = turn * [random.choice([-1, 1]) * random.uniform(0.87, 1.15), 1]
    places = np.tensordot(matrix, np.mgrid[:side, :side][::-1] - side / 2, 1)
    x, y = _bent(places + np.clip(middle, side / 2, size - side / 2)[:, None, None], 2, random)
    grey = 255 * (frame_of(example, size).picture(example.grey) / np.float32(255)) ** random.uniform(0.7, 1.4)
    picture = cv2.remap(standardise(grey), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return picture[None], cv2.remap(truth, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT)


def _caries_sample(example: Example, random: np.random.Generator) -> dict[str, Any]:
    frame, lesions = frame_of(example, caries.SIZE), having(example.marks, Label.CARIES)
    sure = frame.mask(mark.geometry for mark in _sure_lesions(example))
    truth = np.where(sure, 1, UNKNOWN * frame.mask(mark.geometry for mark in lesions)).astype(np.uint8)
    picture, truth = _window(example, truth, random)
    # The mask alone is widened and bent once more, as another dentist might have drawn it.
    widened = cv2.dilate(truth, np.ones((random.choice([1, 3, 5]),) * 2, np.uint8))
    x, y = _bent(np.indices(truth.shape)[::-1], 1, random)
    return {"caries picture": picture, "caries": cv2.remap(widened, x, y, cv2.INTER_NEAREST), "sound": not lesions}


def _structure_sample(example: Example, random: np.random.Generator) -> dict[str, Any]:
    frame, truth = frame_of(example, caries.SIZE), np.zeros((caries.SIZE, caries.SIZE), np.uint8)
    for number, label in enumerate(caries.CLASSES):
        if label:
            truth[frame.mask(mark.geometry for mark in having(example.marks, label))] = number
    return dict(zip(("structures picture", "structures"), _window(example, truth, random), strict=True))


def caries_losses(logits: Tensor, truth: Tensor, sound: Tensor) -> dict[str, Tensor]:
    """The penalty falls on caries that is predicted in a radiograph without any."""
    errors = functional.cross_entropy(logits, truth.long(), ignore_index=UNKNOWN, reduction="none")
    chance, lesion = logits.softmax(1)[:, 1] * (truth != UNKNOWN), truth == 1
    dice = (2 * (chance * lesion).sum() + 1) / (chance.sum() + lesion.sum() + 1)
    strongest = chance.flatten(1).topk(max(1, round(PENALISED_SHARE * truth[0].numel()))).values.mean(1)
    return {
        "caries": (errors * (1 + (LESION_WEIGHT - 1) * lesion)).mean() + (1 - dice) * lesion.any(),
        "penalty": PENALTY_WEIGHT * (strongest * sound).mean(),
    }


def train(examples: Sequence[Example], out: Path, plan: Plan) -> None:
    known, structured = radiographs(examples, Label.CARIES), radiographs(examples, Label.TOOTH, *STRUCTURES)
    carious = [example for example in known if _sure_lesions(example)] or known

    def sample(index: int) -> dict[str, Any]:
        random = np.random.default_rng([plan.seed, index])
        example = pick(known if index % 2 else carious, random)
        return _caries_sample(example, random) | _structure_sample(pick(structured, random), random)

    run = Run(out, "paper-caries", plan)
    networks = caries.build()
    run.begin(networks, networks, partial(Adam, rates={"": RATE}))
    for batch in run.batches(sample):
        with run.autocast():
            logits = {name: network(batch[f"{name} picture"]).float() for name, network in networks.items()}
        structures = functional.cross_entropy(logits["structures"], batch["structures"].long())
        run.learn(caries_losses(logits["caries"], batch["caries"], batch["sound"]) | {"structures": structures})
