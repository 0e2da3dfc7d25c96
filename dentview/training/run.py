"""A training run's folder: its checkpoint, its weights and its log of losses."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from dentview.networks.devices import best_device
from dentview.networks.weights import save_tensors, save_weights
from dentview.training.optimiser import Optimiser

CHECKPOINT_EVERY = 100


@dataclass(frozen=True)
class Recipe:
    steps: int
    batch_size: int
    seed: int
    pretrained: bool
    compiled: bool


class Run:
    """A stopped run resumes from its last checkpoint."""

    def __init__(self, out: Path, name: str, recipe: Recipe) -> None:
        out.mkdir(parents=True, exist_ok=True)
        self.weights, self._checkpoint = out / f"{name}.safetensors", out / f"{name}.checkpoint"
        self._log, self._steps = out / f"{name}.losses.jsonl", recipe.steps
        self._recent: Counter[str] = Counter()
        self.resumes, self.done = self._checkpoint.exists(), 0
        device = best_device()
        self.place = device.place
        self._mixed = (
            torch.cuda.is_bf16_supported() if self.place.type == "cuda" else device.precision is torch.bfloat16
        )
        torch.manual_seed(recipe.seed)

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.place.type, torch.bfloat16, enabled=self._mixed)

    def begin(self, trained: nn.Module, shipped: nn.Module, rates: dict[str, float]) -> None:
        """`rates` gives the peak learning rate by the start of a weight's name."""
        trained.to(self.place, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._trained, self._shipped, self._optimiser = trained, shipped, Optimiser(trained, rates)
        if self.resumes:
            groups: dict[str, dict[str, Tensor]] = {}
            for key, value in safetensors.torch.load_file(self._checkpoint).items():
                group, name = key.split("/")
                groups.setdefault(group, {})[name] = value
            trained.load_state_dict(groups["network"])
            self._optimiser.restore(groups["optimiser"])
            self.done = int(groups["run"]["done"])

    def step(self, losses: dict[str, Tensor]) -> None:
        """After the gradients of these losses were computed."""
        self._optimiser.step(self.done, self._steps)
        self.done += 1
        self._recent.update({name: loss.item() for name, loss in losses.items()} | {"steps": 1})
        if self.done % CHECKPOINT_EVERY == 0 or self.done == self._steps:
            self._save()

    def _save(self) -> None:
        groups = {
            "network": self._trained.state_dict(),
            "optimiser": self._optimiser.state(),
            "run": {"done": torch.tensor(self.done)},
        }
        flat = {f"{group}/{name}": value for group, values in groups.items() for name, value in values.items()}
        save_tensors({name: value.cpu().contiguous() for name, value in flat.items()}, self._checkpoint, {})
        save_weights(self._shipped, self.weights)
        count = self._recent.pop("steps")
        with self._log.open("a") as log:
            print(
                json.dumps(
                    {"step": self.done} | {name: round(total / count, 4) for name, total in self._recent.items()}
                ),
                file=log,
            )
        self._recent.clear()
