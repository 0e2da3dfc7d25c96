"""Leaves alone the heads that a data set says nothing about."""

from collections.abc import Mapping, Sequence

import torch
from torch import nn

from dentview.domain.marks import Label
from dentview.training.examples import Example


def keep_unlabelled_heads(last: nn.Conv2d, channels: Mapping[Label, list[int]], examples: Sequence[Example]) -> None:
    labelled = frozenset[Label]().union(*(example.labelled for example in examples))
    trained = torch.ones(last.out_channels, device=last.weight.device)
    trained[[channel for label, own in channels.items() if label not in labelled for channel in own]] = 0
    for weight in last.parameters():
        weight.register_hook(lambda gradient: gradient * trained.view(-1, *[1] * (gradient.ndim - 1)))  # type: ignore[no-untyped-call]
