"""Super-resolution networks. Each returns what to add to a bicubic enlargement, for greys from 0 to 1."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from dentview.networks.catalogue import weights_for
from dentview.networks.devices import Device, best_device, cpu
from dentview.networks.weights import load_weights

FACTORS = (2, 4)


def bicubic(low: Tensor, factor: int) -> Tensor:
    """With antialias, torch uses Pillow's kernel."""
    return functional.interpolate(low.float(), scale_factor=factor, mode="bicubic", antialias=True)


class Faithful(nn.Module):
    """Small, and trained for fidelity alone.

    It sees only local differences and has no biases, so neither brightness nor contrast nor bit depth changes its work.
    """

    WIDTH, BLOCKS = 48, 4
    reach = 2 * BLOCKS + 4  # input pixels

    def __init__(self) -> None:
        super().__init__()

        def convolution(inputs: int, outputs: int, kernel: int = 3) -> nn.Conv2d:
            return nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)

        width = self.WIDTH
        self.entries = nn.ModuleDict({str(factor): convolution(1, width, 5) for factor in FACTORS})
        self.blocks = nn.ModuleList(
            nn.Sequential(convolution(width, width), nn.ReLU(inplace=True), convolution(width, width))
            for _ in range(self.BLOCKS)
        )
        self.exits = nn.ModuleDict({str(factor): convolution(width, factor**2) for factor in FACTORS})

    def forward(self, low: Tensor, factor: int) -> Tensor:
        detail = 16 * (low - functional.avg_pool2d(functional.pad(low, (1, 1, 1, 1), "replicate"), 3, 1))
        features = self.entries[str(factor)](detail).contiguous(memory_format=torch.channels_last)
        for block in self.blocks:
            features = features + block(features)
        return functional.pixel_shuffle(self.exits[str(factor)](features), factor).float() / 32


class Srcnn(nn.Module):
    """Dong et al.: patch extraction, mapping and reconstruction (9-1-5) on a bicubic enlargement."""

    reach = 5

    def __init__(self) -> None:
        super().__init__()
        self.stacks = nn.ModuleDict({str(factor): self._stack() for factor in FACTORS})

    @staticmethod
    def _stack() -> nn.Sequential:
        extraction = nn.Conv2d(1, 64, 9, padding=4, padding_mode="replicate")
        return nn.Sequential(
            extraction, nn.ReLU(True), nn.Conv2d(64, 32, 1), nn.ReLU(True), nn.Conv2d(32, 1, 5, padding=2)
        )

    def forward(self, low: Tensor, factor: int) -> Tensor:
        residual: Tensor = self.stacks[str(factor)](4 * bicubic(low, factor) - 2)
        return residual.float() / 16


class SrganGenerator(nn.Module):
    """Ledig et al.: sixteen residual blocks, then a pixel shuffle for each doubling."""

    reach = 42

    def __init__(self) -> None:
        super().__init__()

        def normalised() -> list[nn.Module]:
            return [nn.Conv2d(64, 64, 3, padding=1, bias=False), nn.BatchNorm2d(64)]

        self.entry = nn.Sequential(nn.Conv2d(1, 64, 9, padding=4, padding_mode="replicate"), nn.PReLU())
        self.blocks = nn.ModuleList(nn.Sequential(*normalised(), nn.PReLU(), *normalised()) for _ in range(16))
        self.merge = nn.Sequential(*normalised())
        self.doublings = nn.ModuleList(
            nn.Sequential(nn.Conv2d(64, 256, 3, padding=1), nn.PixelShuffle(2), nn.PReLU()) for _ in FACTORS
        )
        self.exits = nn.ModuleDict({str(factor): nn.Conv2d(64, 1, 9, padding=4) for factor in FACTORS})

    def forward(self, low: Tensor, factor: int) -> Tensor:
        features = first = self.entry(4 * low - 2).contiguous(memory_format=torch.channels_last)
        for block in self.blocks:
            features = features + block(features)
        features = first + self.merge(features)
        for doubling in self.doublings[: FACTORS.index(factor) + 1]:
            features = doubling(features)
        residual: Tensor = self.exits[str(factor)](features)
        return residual.float() / 32


NETWORKS: dict[str, type[Faithful | Srcnn | SrganGenerator]] = {
    "srcnn": Srcnn,
    "srgan": SrganGenerator,
    "faithful": Faithful,
}


class UpscalerRunner:
    def __init__(self, method: str, folder: Path, device: Device | None = None) -> None:
        self._network = NETWORKS[method]()
        self.version = load_weights(self._network, weights_for(method, folder))
        self.reach = self._network.reach
        self._network.float().eval().to(memory_format=torch.channels_last)
        self._device = device or best_device()

    def residual(self, grey: NDArray[Any], factor: int) -> NDArray[Any]:
        try:
            return self._residual(grey, factor)
        except torch.OutOfMemoryError:
            self._device = cpu()
            return self._residual(grey, factor)

    def _residual(self, grey: NDArray[Any], factor: int) -> NDArray[Any]:
        place = self._device.place
        # The others take brightness itself as input, which reduced precision would band.
        reduced = self._device.precision is torch.bfloat16 and isinstance(self._network, Faithful)
        self._network.to(place)
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, enabled=reduced):
            low = torch.from_numpy(np.ascontiguousarray(grey, np.float32))[None, None].to(place)
            return np.asarray(self._network(low, factor)[0, 0].cpu().numpy())
