"""Muon for the weight matrices and AdamW for the rest, behind one schedule."""

import torch
from torch import Tensor, nn

WARM_UP_STEPS = 100
DECAY_SHARE = 0.6
FINE_TUNING_SHARE = 0.4


def _as_matrix(weight: Tensor) -> Tensor:
    """Shares memory with a channels-last convolution, because Muon takes matrices only."""
    return weight.permute(0, 2, 3, 1).flatten(1) if weight.ndim == 4 else weight


class Optimiser:
    def __init__(self, network: nn.Module, rates: dict[str, float], fine_tuning: bool = False) -> None:
        """`rates` gives the peak learning rate by the start of a weight's name."""
        self._network = network
        self._matrices: list[tuple[Tensor, Tensor]] = []
        muon_groups, adam_groups = [], []
        share = FINE_TUNING_SHARE if fine_tuning else 1
        for name, weight in network.named_parameters():
            group = {"peak": share * next(rate for start, rate in rates.items() if name.startswith(start))}
            if weight.ndim > 1 and min(weight.shape[:2]) > 1 and not name.startswith(("maps", "summary")):
                self._matrices.append((weight, _as_matrix(weight.detach())))
                muon_groups.append(group | {"params": [self._matrices[-1][1]]})
            else:
                adam_groups.append(group | {"params": [weight]})
        self._parts = [
            torch.optim.Muon(muon_groups, weight_decay=0.05, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(adam_groups, weight_decay=0, betas=(0.9, 0.99), fused=True),
        ]

    def step(self, progress: float, done: int) -> None:
        share = min(max((done + 1) / WARM_UP_STEPS, 10 * progress), 1, (1 - progress) / DECAY_SHARE)
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 5, error_if_nonfinite=True)
        for weight, matrix in self._matrices:
            matrix.grad = None if weight.grad is None else _as_matrix(weight.grad)
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = group["peak"] * share
            part.step()
        self._network.zero_grad()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{part_index}.{index}.{name}": value
            for part_index, part in enumerate(self._parts)
            for index, values in part.state_dict()["state"].items()
            for name, value in values.items()
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        states: list[dict[int, dict[str, Tensor]]] = [{} for _ in self._parts]
        for key, value in tensors.items():
            part_index, index, name = key.split(".")
            states[int(part_index)].setdefault(int(index), {})[name] = value
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(part.state_dict() | {"state": state})
        for weight, state_of_weight in self._parts[1].state.items():
            for name in ("exp_avg", "exp_avg_sq"):  # the fused step needs the weight's own memory layout
                state_of_weight[name] = torch.empty_like(weight).copy_(state_of_weight[name])
