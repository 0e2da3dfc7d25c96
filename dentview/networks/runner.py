"""The trained networks, which can average a picture with its mirror image so that mirroring changes no finding."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dentview.networks import layout, photo_layout
from dentview.networks.catalogue import weights_for
from dentview.networks.devices import Device
from dentview.networks.loaded import LoadedNetwork
from dentview.networks.photo import PhotoNetwork
from dentview.networks.photo_layout import PhotoOutput
from dentview.networks.radiograph import RadiographNetwork

_MIRRORED_SITES = [layout.SITES.index((label, side.opposite)) for label, side in layout.SITES]
_MIRRORED_EDGES = [4 * kind + edge for kind in range(len(photo_layout.KINDS)) for edge in (2, 1, 0, 3)]


class RadiographRunner(LoadedNetwork):
    def __init__(self, folder: Path, device: Device | None = None) -> None:
        super().__init__(RadiographNetwork, weights_for("radiograph", folder), device)

    def read(self, square: NDArray[np.float32], log_aspect: float) -> layout.Output:
        maps, summary = self(np.stack([square, square[:, ::-1]])[:, None], np.full(2, log_aspect, np.float32))
        mirrored, points = maps[1, :, :, ::-1], layout.MAPS["points"]
        mirrored[points] = mirrored[points][_MIRRORED_SITES]
        mirrored[layout.MAPS["centre"].start] *= -1
        return layout.Output((maps[0] + mirrored) / 2, summary.mean(0))


class PhotoRunner(LoadedNetwork):
    def __init__(self, folder: Path, device: Device | None = None) -> None:
        super().__init__(PhotoNetwork, weights_for("photo", folder), device)

    def read(self, picture: NDArray[np.float32], both_ways: bool) -> PhotoOutput:
        pixels = picture.transpose(1, 2, 0)
        if not both_ways:
            maps, summary = self(np.stack([pixels]).transpose(0, 3, 1, 2))
            return PhotoOutput(maps[0], summary[0])
        maps, summary = self(np.stack([pixels, pixels[:, ::-1]]).transpose(0, 3, 1, 2))
        mirrored, edges, tooth = maps[1, :, :, ::-1], photo_layout.MAPS["edges"], photo_layout.MAPS["tooth"]
        mirrored[edges] = mirrored[edges][_MIRRORED_EDGES]
        mirrored[tooth] = mirrored[tooth][photo_layout.MIRRORED_TEETH]
        summary[1, [1, 3]] = summary[1, [3, 1]]
        return PhotoOutput((maps[0] + mirrored) / 2, summary.mean(0))
