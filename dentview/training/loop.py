"""Trains the radiograph network. A stopped run resumes from its last checkpoint."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from dentview.networks.devices import best_device
from dentview.networks.layout import MAPS
from dentview.networks.radiograph import RadiographNetwork
from dentview.networks.weights import save_tensors, save_weights
from dentview.training.examples import load_examples
from dentview.training.losses import Batch, head_losses
from dentview.training.optimiser import Optimiser
from dentview.training.pretrained import load_pretrained
from dentview.training.samples import Sample, SampleStream

CHECKPOINT_EVERY = 100


@dataclass(frozen=True)
class Recipe:
    steps: int
    batch_size: int
    seed: int
    pretrained: bool
    compiled: bool


class _Samples(Dataset[Sample]):
    def __init__(self, stream: SampleStream) -> None:
        self._stream = stream

    def __getitem__(self, index: int) -> Sample:
        return self._stream.sample(index)


def train(data: Path, out: Path, recipe: Recipe) -> Path:
    """Returns the path of the trained weights."""
    stream = SampleStream([example for example in load_examples(data) if not example.is_left_out], recipe.seed)
    out.mkdir(parents=True, exist_ok=True)
    checkpoint, weights = out / "checkpoint.safetensors", out / "radiograph.safetensors"
    device = best_device()
    on_gpu = device.place.type == "cuda"
    torch.manual_seed(recipe.seed)
    network = _new_network(recipe.pretrained and not checkpoint.exists())
    network.to(device.place, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network)
    start = _resume(checkpoint, network, optimiser) if checkpoint.exists() else 0
    mixed = torch.cuda.is_bf16_supported() if on_gpu else device.precision is torch.bfloat16

    def losses_of(batch: Batch) -> dict[str, Tensor]:
        with torch.autocast(device.place.type, torch.bfloat16, enabled=mixed):
            maps, summary = network(batch["picture"], batch["log_aspect"])
        return head_losses(maps.contiguous(), summary, batch)

    measure = torch.compile(losses_of) if recipe.compiled else losses_of
    indices = range(start * recipe.batch_size, recipe.steps * recipe.batch_size)
    workers = torch.get_num_threads() - 1 if on_gpu else 0
    batches = DataLoader(_Samples(stream), recipe.batch_size, sampler=indices, num_workers=workers)
    recent: Counter[str] = Counter()
    for done, batch in enumerate(tqdm(batches, initial=start, total=recipe.steps, unit="step"), start + 1):
        losses = measure({name: value.to(device.place) for name, value in batch.items()})
        torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
        optimiser.step(done - 1, recipe.steps)
        recent.update({name: loss.item() for name, loss in losses.items()} | {"steps": 1})
        if done % CHECKPOINT_EVERY == 0 or done == recipe.steps:
            _save(checkpoint, network, optimiser, done)
            save_weights(network, weights)
            count = recent.pop("steps")
            with (out / "losses.jsonl").open("a") as log:
                print(json.dumps({"step": done} | {k: round(v / count, 4) for k, v in recent.items()}), file=log)
            recent.clear()
    return weights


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


def _save(path: Path, network: RadiographNetwork, optimiser: Optimiser, done: int) -> None:
    groups = {"network": network.state_dict(), "optimiser": optimiser.state(), "run": {"done": torch.tensor(done)}}
    flat = {f"{group}/{name}": value for group, values in groups.items() for name, value in values.items()}
    save_tensors({name: value.cpu().contiguous() for name, value in flat.items()}, path, {})


def _resume(path: Path, network: RadiographNetwork, optimiser: Optimiser) -> int:
    groups: dict[str, dict[str, Tensor]] = {}
    for key, value in safetensors.torch.load_file(path).items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = value
    network.load_state_dict(groups["network"])
    optimiser.restore(groups["optimiser"])
    return int(groups["run"]["done"])
