"""A trained network on its device, ready for inference."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from dentview.domain.errors import DentviewError
from dentview.networks.devices import Device, best_device, cpu
from dentview.networks.weights import load_weights


class LoadedNetwork:
    """A GPU that runs out of memory gives way to the CPU."""

    def __init__(self, build: Callable[[], nn.Module], weights: Path, device: Device | None) -> None:
        self._build, self._weights = build, weights
        try:
            self._load(device or best_device())
        except torch.OutOfMemoryError:
            self._load(cpu())

    def _load(self, device: Device) -> None:
        network = self._build()
        self.version = load_weights(network, self._weights)
        _fold_batch_norms(network.float().eval())
        self._network = network.to(device.place, device.precision, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.device = device

    def __call__(self, *inputs: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        try:
            outputs = self._run(inputs)
        except torch.OutOfMemoryError:
            self._load(cpu())
            outputs = self._run(inputs)
        if not all(np.isfinite(output).all() for output in outputs):
            raise DentviewError("The model gave no usable answer for this image.")
        return outputs

    @torch.inference_mode()
    def _run(self, inputs: tuple[NDArray[np.float32], ...]) -> list[NDArray[np.float32]]:
        outputs = self._network(
            *(torch.from_numpy(each).to(self.device.place, self.device.precision) for each in inputs)
        )
        return [output.float().contiguous().cpu().numpy() for output in outputs]


def _fold_batch_norms(network: nn.Module) -> None:
    for layers in [module for module in network.modules() if isinstance(module, nn.Sequential)]:
        for index in range(len(layers) - 1):
            convolution, norm = layers[index], layers[index + 1]
            if isinstance(convolution, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
                layers[index], layers[index + 1] = fuse_conv_bn_eval(convolution, norm), nn.Identity()
