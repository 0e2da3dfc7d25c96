"""Trains a bone loss classifier for each upscaler, and compares them on patients that none has seen."""

import zlib
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from dentview.detection.papers.patches import cut_patches, enlarged, gaps_in
from dentview.detection.upscaling import METHODS
from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, upright_turns
from dentview.domain.readings import ImageFacts
from dentview.networks.papers import patches
from dentview.training.examples import Example
from dentview.training.papers.patch_study import write_study
from dentview.training.papers.pools import radiographs
from dentview.training.papers.stepper import Adam
from dentview.training.run import Plan, Run

RATE, DECAY = 3e-4, 0.03
TESTED_PER_CLASS = 52
TESTED_ONE_IN = 5  # patients
FIRST_PER_CLASS = 8
DRAWS_PER_NEW_PAIR = 64
Classes = tuple[list[NDArray[Any]], list[NDArray[Any]]]  # patches without and with bone loss


def _patient(example: Example) -> str:
    return example.group or example.name


def split(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Those to learn from, and those to test on."""
    patients = sorted(set(map(_patient, examples)), key=lambda name: zlib.crc32(name.encode()))
    tested = set(patients[::TESTED_ONE_IN])
    return [each for each in examples if _patient(each) not in tested], [
        each for each in examples if _patient(each) in tested
    ]


def _classes(examples: Sequence[Example], seed: int) -> Classes:
    classes: Classes = [], []
    for example in examples:
        gaps = gaps_in(example.marks, ImageFacts(example.grey.shape[1], example.grey.shape[0]))
        for gap, patch in zip(gaps, cut_patches(example.grey, upright_turns(example.marks), gaps), strict=True):
            if gap.has_loss is not None:
                classes[gap.has_loss].append(patch)
    if min(map(len, classes)) < 2:
        raise DentviewError(
            "This recipe needs interproximal sites with and without bone loss: two of each to learn from, "
            "and two of each from other patients to test on."
        )
    for members in classes:
        np.random.default_rng(seed).shuffle(members)
    return classes


def train(examples: Sequence[Example], out: Path, plan: Plan) -> None:
    usable = radiographs(examples, Label.CREST, Label.CEJ, Label.TOOTH)
    # The test's patches are the same for every seed.
    learnt, tested = (_classes(part, seed) for part, seed in zip(split(usable), (plan.seed, 0), strict=True))
    run = Run(out, "paper-patches", plan)
    networks = patches.build(METHODS, plan.pretrained and not run.resumes)
    classifiers: dict[str, Any] = dict(networks.items())

    def stepper(trained: torch.nn.Module) -> Adam:
        for name, parameter in trained.named_parameters():
            parameter.requires_grad_(".heads." in name)
        return Adam(trained, {"": RATE}, DECAY)

    def features_of(patch: NDArray[Any]) -> dict[str, Tensor]:
        """For each classifier, a row per upscaler."""
        inputs = [enlarged(patch, method) for method in METHODS]
        stacks = {name: torch.from_numpy(np.stack([each[name] for each in inputs]))[:, None] for name in classifiers}
        with torch.no_grad(), run.autocast():
            return {name: classifiers[name].features(stack.to(run.place)) for name, stack in stacks.items()}

    def logits_of(features: Sequence[dict[str, Tensor]]) -> dict[tuple[str, str], Tensor]:
        stacks = {name: torch.stack([each[name] for each in features], 1) for name in classifiers}
        return {
            (name, method): classifier.heads[method](stacks[name][row])[:, 0]
            for name, classifier in classifiers.items()
            for row, method in enumerate(METHODS)
        }

    @cache
    def remembered(has_loss: int, number: int) -> dict[str, Tensor]:
        mirrored, number = divmod(number, len(learnt[has_loss]))
        return features_of(np.fliplr(learnt[has_loss][number]).copy() if mirrored else learnt[has_loss][number])

    def sample(index: int) -> tuple[int, int]:
        """Features are slow to compute, so patches join one by one, and then their mirror images."""
        joined = min(2 * len(learnt[index % 2]), FIRST_PER_CLASS + index // DRAWS_PER_NEW_PAIR)
        return index % 2, int(np.random.default_rng([plan.seed, index]).integers(joined))

    run.begin(networks, networks, stepper)
    for batch in run.batches(sample, collate=list):
        truth = torch.tensor([has_loss for has_loss, _ in batch], dtype=torch.float32, device=run.place)
        logits = logits_of([remembered(*drawn) for drawn in batch])
        error = partial(functional.binary_cross_entropy_with_logits, target=truth)
        run.learn({f"{name} {method}": error(values) for (name, method), values in logits.items()})
    if run.leads:
        count = min(TESTED_PER_CLASS, *map(len, tested))
        with torch.no_grad():
            logits = logits_of([features_of(patch) for members in tested for patch in members[:count]])
        chances = {pair: values.double().sigmoid().cpu().numpy() for pair, values in logits.items()}
        write_study(out, chances, np.repeat([False, True], count))
