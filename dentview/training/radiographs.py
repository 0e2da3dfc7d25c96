"""Trains the radiograph network."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from dentview.domain.marks import Label
from dentview.networks.layout import AREAS, MAPS, SITES
from dentview.networks.radiograph import RadiographNetwork
from dentview.training.examples import Example
from dentview.training.heads import keep_unlabelled_heads
from dentview.training.losses import Batch, head_losses
from dentview.training.optimiser import Optimiser
from dentview.training.pretrained import prepare_encoder
from dentview.training.run import Plan, Run
from dentview.training.samples import SampleStream

RATES = {"encoder": 7e-4, "": 2.5e-3}
MOST_SKIPPED_SHARE = 0.15


def train(examples: Sequence[Example], out: Path, plan: Plan) -> None:
    stream = SampleStream(examples, plan.seed)
    run = Run(out, "radiograph", plan)
    network = _new_network()
    prepare_encoder(network.encoder, 1, plan, run.resumes)
    network.encoder.skip_blocks(MOST_SKIPPED_SHARE)
    run.begin(network, network, partial(Optimiser, rates=RATES, fine_tuning=bool(plan.start_from)))
    if plan.start_from:
        keep_unlabelled_heads(network.maps, _channels_by_label(), examples)

    def losses_of(batch: Batch) -> dict[str, Tensor]:
        with run.autocast():
            maps, summary = network(batch["picture"], batch["log_aspect"])
        return head_losses(maps.contiguous(), summary, batch)

    measure = torch.compile(losses_of) if plan.compiled else losses_of
    for batch in run.batches(stream.sample):
        run.learn(measure(batch))


def _channels_by_label() -> dict[Label, list[int]]:
    def channels(*names: str) -> list[int]:
        return [channel for name in names for channel in range(MAPS[name].start, MAPS[name].stop)]

    owned = {label: [channel] for label, channel in zip(AREAS, channels("areas"), strict=True)}
    for (label, _), channel in zip(SITES, channels("points"), strict=True):
        owned.setdefault(label, []).append(channel)
    owned[Label.TOOTH] += channels("overlap", "core", "centre", "upper", "position")
    owned[Label.CEJ] += channels("contact")
    return owned | {Label.CARIES: channels("caries")}


def _new_network() -> RadiographNetwork:
    network = RadiographNetwork()
    bias = network.maps.bias
    assert bias is not None
    with torch.no_grad():  # start rare things as rare
        for name, logit in {"areas": -2, "overlap": -4, "caries": -5, "points": -5}.items():
            bias[MAPS[name]] = logit
    return network
