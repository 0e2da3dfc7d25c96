"""Trains the photo network."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from dentview.domain.marks import Label
from dentview.networks.photo import PhotoNetwork
from dentview.networks.photo_layout import KINDS, MAPS, SUMMARY
from dentview.training.examples import Example
from dentview.training.heads import keep_unlabelled_heads
from dentview.training.losses import Batch, dice, entropy, weighted_mean
from dentview.training.optimiser import Optimiser
from dentview.training.photos.samples import PhotoStream
from dentview.training.pretrained import prepare_encoder
from dentview.training.run import Plan, Run

RATES = {"encoder": 1.2e-4, "": 2e-3}  # a faster encoder learns each mouth's grades by heart
MOST_SKIPPED_SHARE = 0.25
_EDGES = range(MAPS["edges"].start, MAPS["edges"].stop)
_CHANNELS = {
    Label.CROWN: [0, *_EDGES[:4], *range(MAPS["tooth"].start, MAPS["tooth"].stop)],
    Label.GUM: [1, 2, *_EDGES[4:], *range(MAPS["grade"].start, MAPS["grade"].stop)],
}


def train(examples: Sequence[Example], out: Path, plan: Plan) -> None:
    stream, run = PhotoStream(examples, plan.seed), Run(out, "photo", plan)
    network = PhotoNetwork()
    prepare_encoder(network.encoder, 3, plan, run.resumes)
    network.encoder.skip_blocks(MOST_SKIPPED_SHARE)
    assert network.maps.bias is not None
    with torch.no_grad():
        network.maps.bias[MAPS["centres"]], network.maps.bias[MAPS["edges"]] = -3, 1
    run.begin(network, network, partial(Optimiser, rates=RATES, fine_tuning=bool(plan.start_from)))
    if plan.start_from:
        keep_unlabelled_heads(network.maps, _CHANNELS, examples)

    def losses_of(batch: Batch) -> dict[str, Tensor]:
        with run.autocast():
            maps, summary = network(batch["picture"].contiguous(memory_format=torch.channels_last))
        return photo_losses(maps.float().contiguous(), summary.float(), batch)

    measure = torch.compile(losses_of) if plan.compiled else losses_of
    for batch in run.batches(stream.sample):
        run.learn(measure(batch))


def photo_losses(maps: Tensor, summary: Tensor, batch: Batch) -> dict[str, Tensor]:
    found, truth = ({name: each[:, part] for name, part in MAPS.items()} for each in (maps, batch["maps"]))
    boxed, value_weights = batch["boxed"][:, None, None, None], batch["value_weights"]
    centres = 15 * (entropy(found["centres"], truth["centres"]) * boxed).mean()
    centres += 2 * dice(found["centres"].sigmoid() * boxed, truth["centres"]).mean()
    edges, true_edges = (torch.unflatten(each["edges"], 1, (len(KINDS), 4)) for each in (found, truth))
    size = (true_edges[:, :, :2] + true_edges[:, :, 2:]).clamp(min=0.5).repeat(1, 1, 2, 1, 1)
    tooth = functional.cross_entropy(found["tooth"], truth["tooth"], reduction="none", label_smoothing=0.02)
    steps = torch.unflatten(entropy(found["grade"], truth["grade"]), 1, (2, -1))
    return {
        "centres": centres,
        "edges": 1.5 * weighted_mean(((edges - true_edges).abs() / size).sum(2), batch["box_weights"]),
        "tooth": weighted_mean(tooth, value_weights[:, 0]),
        "grade": weighted_mean(2 * steps[:, :, 0] + 0.7 * steps[:, :, 1:].sum(2), value_weights[:, 1:]),
        "summary": 0.4 * functional.cross_entropy(summary[:, SUMMARY["turns"]], batch["turns"], label_smoothing=0.01)
        + 0.4 * entropy(summary[:, SUMMARY["side_view"].start], batch["side_view"]).mean(),
    }
