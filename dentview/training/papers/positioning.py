"""Trains the positioning paper's two systems. The second's AlexNet learns from the true masks."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from torch.nn import functional

from dentview.clinical.findings import Findings
from dentview.clinical.positioning.two_class import is_incorrect
from dentview.detection.papers.positioning import painted
from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, having
from dentview.domain.readings import ImageFacts
from dentview.networks.layout import standardise
from dentview.networks.papers import positioning
from dentview.training.examples import Example
from dentview.training.papers.pools import frame_of, maybe_mirrored, pick, radiographs
from dentview.training.papers.stepper import Adam
from dentview.training.run import Plan, Run

RATES = {"alexnet": 1e-4, "unet": 2e-3}
CLASS_WEIGHTS = (1.0, 2.0, 4.0)  # outlines are thin
UNET_ONE_IN = 4  # of a batch, since a picture costs the U-Net several times what it costs AlexNet


def _facts(example: Example) -> ImageFacts:
    return ImageFacts(example.grey.shape[1], example.grey.shape[0])


def _true_classes(example: Example) -> NDArray[np.uint8]:
    frame = frame_of(example, positioning.UNET_SIZE, padded=True)
    judged = Findings(example.marks, _facts(example)).positioning
    targets = [tooth.mark.geometry for tooth in judged.targets] if judged else []
    classes = (positioning.TARGET * frame.mask(targets)).astype(np.uint8)
    others = [tooth.geometry for tooth in having(example.marks, Label.TOOTH) if tooth.geometry not in targets]
    for target in targets:
        for neighbour in sorted(others, key=target.centroid.distance)[:2]:
            mask = frame.mask([neighbour]).astype(np.uint8)
            classes[cv2.morphologyEx(mask, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 0] = positioning.NEIGHBOURS
    return classes


def _train(name: str, segmenting: bool, examples: Sequence[Example], out: Path, plan: Plan) -> None:
    usable = radiographs(examples, Label.TOOTH, Label.CEJ, Label.CONE_CUT, Label.FAULT)
    verdicts = [is_incorrect(example.marks, _facts(example)) for example in usable]
    pools = [[number for number, verdict in enumerate(verdicts) if verdict is wanted] for wanted in (False, True)]
    if not all(pools):
        raise DentviewError(
            "This recipe needs periapicals whose marks show correct positioning and others that show a fault. "
            f"It has {len(pools[0])} and {len(pools[1])}."
        )

    @cache
    def prepared(number: int) -> list[NDArray[Any]]:
        example, sizes = usable[number], (positioning.SIZE, positioning.UNET_SIZE)
        squares = [frame_of(example, size, padded=True).picture(example.grey) for size in sizes]
        return [*squares, _true_classes(example)] if segmenting else squares[:1]

    def sample(index: int) -> dict[str, Any]:
        random = np.random.default_rng([plan.seed, index])
        square, *segmented = maybe_mirrored(random, *prepared(pick(pools[index % 2], random)))
        drawn = {"alexnet picture": painted(square, *segmented[1:]), "alexnet": index % 2}
        return drawn | ({"unet picture": standardise(segmented[0])[None], "unet": segmented[1]} if segmenting else {})

    run = Run(out, name, plan)
    networks = positioning.build(segmenting)
    run.begin(networks, networks, partial(Adam, rates=RATES))
    for batch in run.batches(sample):
        with run.autocast():
            logits = networks["alexnet"](batch["alexnet picture"]).float()
            losses = {"verdict": functional.cross_entropy(logits, batch["alexnet"])}
            if segmenting:
                few = slice(max(2, plan.batch_size // UNET_ONE_IN))
                maps = networks["unet"](batch["unet picture"][few]).float()
                losses["masks"] = functional.cross_entropy(
                    maps, batch["unet"][few].long(), maps.new_tensor(CLASS_WEIGHTS)
                )
        run.learn(losses)


train_alexnet = partial(_train, "paper-alexnet", False)
train_unet_alexnet = partial(_train, "paper-unet-alexnet", True)
