"""Adam, as a run steps it."""

import math

import torch
from torch import Tensor, nn

WARM_UP_STEPS = 20
LAST_SHARE = 0.01


class Adam:
    """Each rate holds for the parameters whose names contain its key, the first that fits.

    Rates fall along a cosine to a hundredth.
    """

    def __init__(self, network: nn.Module, rates: dict[str, float], decay: float = 0) -> None:
        self._parameters = {name: each for name, each in network.named_parameters() if each.requires_grad}
        groups: dict[float, list[Tensor]] = {}
        for name, parameter in self._parameters.items():
            groups.setdefault(next(rate for key, rate in rates.items() if key in name), []).append(parameter)
        self._adam = torch.optim.Adam(
            [{"params": members, "peak": rate} for rate, members in groups.items()], weight_decay=decay, fused=True
        )

    def step(self, progress: float, done: int) -> None:
        share = LAST_SHARE + (1 - LAST_SHARE) * (1 + math.cos(math.pi * progress)) / 2
        for group in self._adam.param_groups:
            group["lr"] = group["peak"] * share * min(1, (done + 1) / WARM_UP_STEPS)
        self._adam.step()
        self._adam.zero_grad()

    def state(self) -> dict[str, Tensor]:
        states = {name: self._adam.state.get(parameter, {}) for name, parameter in self._parameters.items()}
        return {f"{name}:{key}": value for name, state in states.items() for key, value in state.items()}

    def restore(self, tensors: dict[str, Tensor]) -> None:
        for entry, value in tensors.items():
            name, key = entry.split(":")
            parameter = self._parameters[name]
            # The fused step needs its moments laid out in memory as the parameter is.
            restored = value.to(parameter.device) if key == "step" else torch.empty_like(parameter).copy_(value)
            self._adam.state[parameter][key] = restored
