"""What the papers' readers share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Mark, Source, View, view_of
from dentview.domain.readings import ModelReading
from dentview.imaging.display import as_grey, to_display
from dentview.imaging.image import Image
from dentview.networks.devices import Device, best_device
from dentview.networks.weights import load_weights

RADIOGRAPHS = (View.PERIAPICAL, View.BITEWING)


class PaperReader(ABC):
    views: tuple[View, ...] = RADIOGRAPHS

    def __init__(self, path: Path, device: Device | None) -> None:
        try:
            self._networks = self._build()
        except ImportError as error:
            raise DentviewError(
                f'{path.name} needs the train extra. In a clone of dentview, run: pip install ".[train]"'
            ) from error
        self.source = Source(f"dentview {path.stem} network", load_weights(self._networks, path))
        self._device = device or best_device()
        self._networks.float().eval().to(self._device.place, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @abstractmethod
    def _build(self) -> nn.ModuleDict: ...

    @abstractmethod
    def _revise(self, image: Image, reading: ModelReading) -> ModelReading: ...

    def revise(self, image: Image, reading: ModelReading) -> ModelReading:
        if view_of(reading.marks) not in self.views:
            return reading
        reduced = self._device.precision is torch.bfloat16
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=reduced):
            return self._revise(image, reading)

    def _logits(self, network: str, picture: NDArray[Any], *options: str) -> NDArray[np.float32]:
        """Of one picture, with or without channels before its rows."""
        batch = torch.from_numpy(picture).reshape(1, -1, *picture.shape[-2:]).to(self._device.place)
        logits = np.asarray(self._networks[network](batch, *options)[0].float().cpu().numpy())
        if not np.isfinite(logits).all():
            raise DentviewError("The model gave no usable answer for this image.")
        return logits

    def _revised(self, reading: ModelReading, kept: Iterable[Mark], found: Iterable[Mark]) -> ModelReading:
        marks = (*kept, *(replace(mark, source=self.source) for mark in found))
        return replace(reading, source=self.source, marks=marks)


def grey_of(image: Image) -> NDArray[Any]:
    """8 bits, as in training."""
    return as_grey(to_display(image.pixels, image.window))


def owner(area: Any, teeth: Sequence[Mark]) -> Mark | None:
    """The tooth that holds most of an area, and at least a third."""
    tooth = max(teeth, key=lambda tooth: tooth.geometry.intersection(area).area, default=None)
    return tooth if tooth and tooth.geometry.intersection(area).area > area.area / 3 else None
