"""A training run's folder: its checkpoint, its weights and its log of losses."""

import json
import os
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from dentview.domain.errors import DentviewError
from dentview.networks.devices import cpu
from dentview.networks.weights import load_weights, save_tensors, save_weights
from dentview.training.team import Team

CHECKPOINT_EVERY = 100


@dataclass(frozen=True)
class Plan:
    """A run ends after its steps or its minutes, whichever come first."""

    steps: int
    batch_size: int
    seed: int = 0
    pretrained: bool = True
    compiled: bool = False
    minutes: float | None = None
    clock: Callable[[], float] = time.monotonic
    start_from: Path | None = None  # weights to fine-tune


class Stepper(Protocol):
    def step(self, progress: float, done: int) -> None:
        """Applies and clears the gradients. `progress` runs from 0 to 1."""

    def state(self) -> dict[str, Tensor]: ...

    def restore(self, tensors: dict[str, Tensor]) -> None: ...


class _Samples(Dataset[Any]):
    def __init__(self, sample: Callable[[int], Any]) -> None:
        self._sample = sample

    def __getitem__(self, index: int) -> Any:
        return self._sample(index)


class Run:
    """A stopped run resumes from its last checkpoint."""

    def __init__(self, out: Path, name: str, plan: Plan) -> None:
        out.mkdir(parents=True, exist_ok=True)
        self.weights, self._checkpoint = out / f"{name}.safetensors", out / f"{name}.checkpoint"
        self._name, self._log, self._plan = name, out / f"{name}.losses.jsonl", plan
        self._recent: Counter[str] = Counter()
        self.resumes, self.done, self.seconds = self._checkpoint.exists(), 0, 0.0
        self._team = Team()
        self.place, self.leads = self._team.place, self._team.leads
        native = torch.cuda.is_bf16_supported(including_emulation=False) if self.place.type == "cuda" else False
        self._mixed = native or (self.place.type == "cpu" and cpu().precision is torch.bfloat16)
        torch.manual_seed(plan.seed)

    @property
    def progress(self) -> float:
        minutes = self._plan.minutes
        return min(1.0, max(self.done / self._plan.steps, self.seconds / (60 * minutes) if minutes else 0))

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.place.type, torch.bfloat16, enabled=self._mixed)

    def begin(self, trained: nn.Module, shipped: nn.Module, optimiser: Callable[[nn.Module], Stepper]) -> None:
        """`shipped` is the part of `trained` that the weights file holds."""
        if self._plan.start_from and not self.resumes:
            load_weights(shipped, self._plan.start_from)
        trained.to(self.place, torch.float32, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._trained, self._shipped, self._optimiser = trained, shipped, optimiser(trained)
        if self.resumes:
            groups: dict[str, dict[str, Tensor]] = {}
            for key, value in safetensors.torch.load_file(self._checkpoint).items():
                group, name = key.split("/")
                groups.setdefault(group, {})[name] = value
            trained.load_state_dict(groups["network"])
            self._optimiser.restore(groups.get("optimiser", {}))
            self.done, self.seconds = int(groups["run"]["done"]), float(groups["run"].get("seconds", 0))
        self._team.check_level(self.done)

    def batches(self, sample: Callable[[int], Any], collate: Callable[[list[Any]], Any] | None = None) -> Iterator[Any]:
        """`sample` gives the same for the same index, so that a resumed run continues exactly."""
        size, batches = self._plan.batch_size, map(self._batch_number, range(self.done, self._plan.steps))
        indices = (batch * size + index for batch in batches for index in range(size))
        # Samples are drawn by closures, which only a forked worker can be given.
        workers = min(os.cpu_count() or 1, 9) - 1 if self.place.type == "cuda" and sys.platform == "linux" else 0
        loader = DataLoader(
            _Samples(sample),
            size,
            sampler=indices,
            num_workers=workers,
            collate_fn=collate,
            multiprocessing_context="fork" if workers else None,
        )
        for _, batch in zip(self.steps(), loader, strict=False):
            yield {name: value.to(self.place) for name, value in batch.items()} if collate is None else batch

    def steps(self) -> Iterator[int]:
        """The number of each batch that this process still has to learn from. Each must be followed by `step`."""
        self._started = self._plan.clock() - self.seconds
        shape, start = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}", 100 * self.progress
        with tqdm(desc=self._name, total=100, initial=start, bar_format=shape, disable=not self.leads) as bar:
            while self.progress < 1:
                # Dropout then draws the same after a resume as it would have without one.
                torch.manual_seed(hash((self._plan.seed, self._batch_number(self.done))))
                yield self._batch_number(self.done)
                bar.set_postfix_str(f"step {self.done}", refresh=False)
                bar.update(min(100 * self.progress, 99.999) - bar.n)

    def _batch_number(self, step: int) -> int:
        return step * self._team.size + self._team.rank

    def learn(self, losses: dict[str, Tensor]) -> None:
        torch.stack(list(losses.values())).sum().backward()  # type: ignore[no-untyped-call]
        self.step(losses)

    def step(self, losses: dict[str, Tensor]) -> None:
        """After the gradients of these losses were computed."""
        if not all(loss.isfinite() for loss in losses.values()):
            raise DentviewError(f"Training broke down at step {self.done}: a loss is no number. Try another --seed.")
        self._team.average_gradients(self._trained.parameters())
        self._optimiser.step(self.progress, self.done)
        self.done, self.seconds = self.done + 1, self._team.greatest(self._plan.clock() - self._started)
        self._recent.update({name: loss.item() for name, loss in losses.items()} | {"steps": 1})
        if self.leads and (self.done % CHECKPOINT_EVERY == 0 or self.progress == 1):
            self._save()

    def _save(self) -> None:
        groups = {
            "network": self._trained.state_dict(),
            "optimiser": self._optimiser.state(),
            "run": {"done": torch.tensor(self.done), "seconds": torch.tensor(self.seconds, dtype=torch.float64)},
        }
        flat = {f"{group}/{name}": value for group, values in groups.items() for name, value in values.items()}
        save_weights(self._shipped, self.weights)
        save_tensors({name: value.cpu().contiguous() for name, value in flat.items()}, self._checkpoint, {})
        count = self._recent.pop("steps")
        means = {name: round(total / count, 4) for name, total in self._recent.items()}
        with self._log.open("a") as log:
            print(json.dumps({"step": self.done, "seconds": round(self.seconds)} | means), file=log)
        self._recent.clear()
