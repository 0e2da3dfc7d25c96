"""The trained radiograph network, ready to read pictures."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from dentview.domain.errors import DentviewError
from dentview.networks import layout
from dentview.networks.catalogue import weights_for
from dentview.networks.devices import Device, best_device, cpu
from dentview.networks.radiograph import RadiographNetwork
from dentview.networks.weights import load_weights


def _mirrored_channels() -> list[int]:
    order = list(range(layout.MAP_CHANNELS))
    first = layout.MAPS["points"].start
    order[layout.MAPS["points"]] = [first + layout.SITES.index((label, side.opposite)) for label, side in layout.SITES]
    return order


class RadiographRunner:
    def __init__(self, folder: Path, device: Device | None = None) -> None:
        self._path = weights_for("radiograph", folder)
        try:
            self._load(device or best_device())
        except torch.OutOfMemoryError:
            self._load(cpu())

    def _load(self, device: Device) -> None:
        network = RadiographNetwork()
        self.version = load_weights(network, self._path)
        _fold_batch_norms(network.float().eval())
        self._network = network.to(device.place, device.precision, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.device = device

    def read(self, square: NDArray[np.float32], log_aspect: float) -> layout.Output:
        """The mean of the picture and its mirror image, so that mirroring changes no finding."""
        try:
            output = self._read(square, log_aspect)
        except torch.OutOfMemoryError:
            self._load(cpu())
            output = self._read(square, log_aspect)
        if not np.isfinite(output.map_logits).all():
            raise DentviewError("The model gave no usable answer for this image.")
        return output

    @torch.inference_mode()
    def _read(self, square: NDArray[np.float32], log_aspect: float) -> layout.Output:
        pair = torch.from_numpy(np.stack([square, square[:, ::-1]]))[:, None]
        inputs = (value.to(self.device.place, self.device.precision) for value in (pair, torch.full((2,), log_aspect)))
        maps, summary = self._network(*inputs)
        maps = maps.float().contiguous()
        mirrored = maps[1, _mirrored_channels()].flip(-1)
        mirrored[layout.MAPS["centre"].start] *= -1
        return layout.Output(((maps[0] + mirrored) / 2).cpu().numpy(), summary.float().mean(0).cpu().numpy())


def _fold_batch_norms(network: nn.Module) -> None:
    for layers in list(network.modules()):
        if (
            isinstance(layers, nn.Sequential)
            and isinstance(layers[0], nn.Conv2d)
            and isinstance(layers[1], nn.BatchNorm2d)
        ):
            layers[0], layers[1] = fuse_conv_bn_eval(layers[0], layers[1]), nn.Identity()
