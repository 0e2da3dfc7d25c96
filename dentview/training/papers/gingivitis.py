"""Trains the gingivitis paper's detectors. The second learns from crops around the true crowns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dentview.clinical.gingiva import PAPER_SITES, State, paper_region, state_of
from dentview.detection.papers.gingivitis import Crop
from dentview.domain.errors import DentviewError
from dentview.domain.geometry import union
from dentview.domain.marks import Label, Mark, having, upright_turns
from dentview.networks.papers import gingivitis
from dentview.training.examples import Example
from dentview.training.papers.pools import pick
from dentview.training.papers.stepper import Adam
from dentview.training.run import Plan, Run

RATES = {"resnet": 3e-5, "": 3e-4}
FROZEN = ("resnet.conv1", "resnet.bn1", "resnet.layer1")
CROP_ERROR = 0.04  # of the teeth's box, as the first detector will err
LEAST_SHARE_INSIDE = 0.3
# torchvision learns to propose a box of class -1, and leaves its class out of the loss.
_CLASSES = {State.NOT_INFLAMED: gingivitis.HEALTHY, State.INFLAMED: gingivitis.INFLAMED, State.UNSURE: -1}
Lesson = tuple[Tensor, dict[str, Tensor]]


def _sites(example: Example) -> list[Mark]:
    return [gum for gum in having(example.marks, Label.GUM) if gum.attributes.site in PAPER_SITES]


def _lesson(crop: Crop, boxes: Sequence[tuple[Any, int]], random: np.random.Generator) -> Lesson:
    seen = [(box, kind) for box, kind in boxes if box.intersection(crop.area).area > LEAST_SHARE_INSIDE * box.area]
    picture, bounds = crop.picture(), torch.tensor([crop.inward(box) for box, _ in seen]).reshape(-1, 4)
    if random.random() < 0.5:
        picture = picture.flip(-1)
        bounds[:, [0, 2]] = gingivitis.SIZE - bounds[:, [2, 0]]
    return picture, {"boxes": bounds, "labels": torch.tensor([kind for _, kind in seen], dtype=torch.int64)}


def _lessons(example: Example, random: np.random.Generator) -> dict[str, Lesson]:
    assert example.colour is not None
    (height, width), turns = example.grey.shape, upright_turns(example.marks)
    teeth = union(crown.geometry for crown in having(example.marks, Label.CROWN)).envelope
    left, top, right, bottom = teeth.bounds
    found = teeth.bounds + random.normal(0, CROP_ERROR, 4) * ([right - left, bottom - top] * 2)
    crop = Crop(example.colour, turns, paper_region([tuple(found)], width, height, turns))
    return {
        "teeth": _lesson(Crop(example.colour, turns), [(teeth, 1)], random),
        "gums": _lesson(crop, [(gum.geometry, _CLASSES[state_of(gum)]) for gum in _sites(example)], random),
    }


def train(examples: Sequence[Example], out: Path, plan: Plan) -> None:
    usable = [
        example
        for example in examples
        if example.colour is not None
        and example.labelled >= {Label.CROWN, Label.GUM}
        and having(example.marks, Label.CROWN)
        and any(state_of(gum) is not State.UNSURE for gum in _sites(example))
    ]
    if not usable:
        raise DentviewError("This recipe needs photographs with crowns and graded gums at 11 and 21, and has none.")
    inflamed = [example for example in usable if State.INFLAMED in map(state_of, _sites(example))] or usable

    def sample(index: int) -> dict[str, Lesson]:
        random = np.random.default_rng([plan.seed, index])
        return _lessons(pick(inflamed if index % 3 == 0 else usable, random), random)

    run = Run(out, "paper-gingivitis", plan)
    networks = gingivitis.build(plan.pretrained and not run.resumes)

    def stepper(trained: torch.nn.Module) -> Adam:
        for name, parameter in trained.named_parameters():
            parameter.requires_grad_(not (plan.pretrained and any(part in name for part in FROZEN)))
        return Adam(trained, RATES)

    run.begin(networks, networks, stepper)
    for batch in run.batches(sample, collate=list):
        losses = {}
        for name, network in networks.items():
            pictures = [lessons[name][0].to(run.place) for lessons in batch]
            truths = [{key: value.to(run.place) for key, value in lessons[name][1].items()} for lessons in batch]
            with run.autocast():
                losses[name] = torch.stack(list(network(pictures, truths).values())).sum()
        run.learn(losses)
