"""Trains the bone loss paper's networks, each on the radiographs that are labelled for it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from dentview.detection.papers.frame import Frame
from dentview.domain.anatomy import teeth_in
from dentview.domain.marks import Label, Mark, Side, having
from dentview.networks.layout import standardise
from dentview.networks.papers import bone_loss
from dentview.training.examples import Example
from dentview.training.papers.pools import UNKNOWN, frame_of, maybe_mirrored, pick, radiographs
from dentview.training.papers.stepper import Adam
from dentview.training.run import Plan, Run

RATES = {"encoder": 2e-4, "": 2e-3}
LINE_WEIGHT = 5.0  # the line covers a hundredth of the picture
# Shares of the square's side
LINE_RADIUS = 0.01
GAP_RADIUS = 0.006


def true_mask(label: Label, marks: Sequence[Mark], frame: Frame) -> NDArray[np.uint8]:
    """Of bone, of teeth with a gap between neighbours, or of the CEJ line."""
    if label is Label.CEJ:
        return _cej_line(marks, frame)
    mask = frame.mask(mark.geometry for mark in having(marks, label))
    if label is Label.TOOTH:
        reaches = [frame.mask([_widened(tooth.geometry, GAP_RADIUS, frame)]) for tooth in having(marks, label)]
        mask &= np.sum(reaches, 0) < 2
    return mask.astype(np.uint8)


def _widened(geometry: Any, radius: float, frame: Frame) -> Any:
    return frame.outward(frame.inward(geometry).buffer(radius * frame.size, quad_segs=3))


def _cej_line(marks: Sequence[Mark], frame: Frame) -> NDArray[np.uint8]:
    lines, unknown = [], []
    for tooth in teeth_in(marks):
        necks = [neck.geometry for side in Side if (neck := tooth.landmark(Label.CEJ, side))]
        if len(necks) == 2:
            lines.append(_widened(shapely.LineString(necks), LINE_RADIUS, frame))
        elif necks:  # one point does not say where the line runs
            unknown.append(tooth.mark.geometry)
    return np.where(frame.mask(lines), 1, UNKNOWN * frame.mask(unknown)).astype(np.uint8)


def _cross_entropy(logits: Tensor, truth: Tensor, weight: float) -> Tensor:
    weights = (truth == 0) + weight * (truth == 1)
    return functional.binary_cross_entropy_with_logits(logits[:, 0].float(), (truth == 1).float(), weights)


def train(examples: Sequence[Example], out: Path, plan: Plan) -> None:
    pools = {
        Label.BONE: radiographs(examples, Label.BONE),
        Label.TOOTH: radiographs(examples, Label.TOOTH),
        Label.CEJ: radiographs(examples, Label.CEJ, Label.TOOTH),
    }

    def sample(index: int) -> dict[str, NDArray[Any]]:
        random, drawn = np.random.default_rng([plan.seed, index]), {}
        for label, pool in pools.items():
            example = pick(pool, random)
            frame = frame_of(example, bone_loss.SIZE)
            picture, truth = standardise(frame.picture(example.grey))[None], true_mask(label, example.marks, frame)
            drawn[f"{label} picture"], drawn[label.value] = maybe_mirrored(random, picture, truth)
        return drawn

    run = Run(out, "paper-bone-loss", plan)
    networks = bone_loss.build(plan.pretrained and not run.resumes)
    run.begin(networks, networks, partial(Adam, rates=RATES))
    for batch in run.batches(sample):
        losses = {}
        for name, network in networks.items():
            with run.autocast():
                logits = network(batch[f"{name} picture"])
            losses[name] = _cross_entropy(logits, batch[name], LINE_WEIGHT if name == Label.CEJ else 1)
        run.learn(losses)
