"""Trains the radiograph network."""

from pathlib import Path

import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from dentview.networks.layout import MAPS
from dentview.networks.radiograph import RadiographNetwork
from dentview.training.examples import load_examples
from dentview.training.losses import Batch, head_losses
from dentview.training.pretrained import load_pretrained
from dentview.training.run import Recipe, Run
from dentview.training.samples import Sample, SampleStream

RATES = {"encoder": 7e-4, "": 2.5e-3}


class _Samples(Dataset[Sample]):
    def __init__(self, stream: SampleStream) -> None:
        self._stream = stream

    def __getitem__(self, index: int) -> Sample:
        return self._stream.sample(index)


def train_radiograph_network(data: Path, out: Path, recipe: Recipe) -> Path:
    """Returns the path of the trained weights."""
    stream = SampleStream([example for example in load_examples(data) if not example.is_left_out], recipe.seed)
    run = Run(out, "radiograph", recipe)
    network = _new_network(recipe.pretrained and not run.resumes)
    run.begin(network, network, RATES)

    def losses_of(batch: Batch) -> dict[str, Tensor]:
        with run.autocast():
            maps, summary = network(batch["picture"], batch["log_aspect"])
        return head_losses(maps.contiguous(), summary, batch)

    measure = torch.compile(losses_of) if recipe.compiled else losses_of
    indices = range(run.done * recipe.batch_size, recipe.steps * recipe.batch_size)
    workers = torch.get_num_threads() - 1 if run.place.type == "cuda" else 0
    batches = DataLoader(_Samples(stream), recipe.batch_size, sampler=indices, num_workers=workers)
    for batch in tqdm(batches, initial=run.done, total=recipe.steps, unit="step"):
        losses = measure({name: value.to(run.place) for name, value in batch.items()})
        torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
        run.step(losses)
    return run.weights


def _new_network(pretrained: bool) -> RadiographNetwork:
    network = RadiographNetwork()
    if pretrained:
        load_pretrained(network.encoder)
    bias = network.maps.bias
    assert bias is not None
    with torch.no_grad():  # start rare things as rare
        for name, logit in {"areas": -2, "overlap": -4, "caries": -5, "points": -5}.items():
            bias[MAPS[name]] = logit
    return network
