"""Trains the radiograph network."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from dentview.networks.layout import MAPS
from dentview.networks.radiograph import RadiographNetwork
from dentview.training.examples import Example
from dentview.training.losses import Batch, head_losses
from dentview.training.optimiser import Optimiser
from dentview.training.pretrained import load_pretrained
from dentview.training.run import Plan, Run
from dentview.training.samples import SampleStream

RATES = {"encoder": 7e-4, "": 2.5e-3}


def train(examples: Sequence[Example], out: Path, plan: Plan) -> None:
    stream = SampleStream(examples, plan.seed)
    run = Run(out, "radiograph", plan)
    network = _new_network(plan.pretrained and not run.resumes)
    run.begin(network, network, partial(Optimiser, rates=RATES))

    def losses_of(batch: Batch) -> dict[str, Tensor]:
        with run.autocast():
            maps, summary = network(batch["picture"], batch["log_aspect"])
        return head_losses(maps.contiguous(), summary, batch)

    measure = torch.compile(losses_of) if plan.compiled else losses_of
    for batch in run.batches(stream.sample):
        run.learn(measure(batch))


def _new_network(pretrained: bool) -> RadiographNetwork:
    network = RadiographNetwork()
    if pretrained:
        load_pretrained(network.encoder, channels=1)
    bias = network.maps.bias
    assert bias is not None
    with torch.no_grad():  # start rare things as rare
        for name, logit in {"areas": -2, "overlap": -4, "caries": -5, "points": -5}.items():
            bias[MAPS[name]] = logit
    return network
