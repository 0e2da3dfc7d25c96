"""Hands an image to the networks of a model that fit it."""

from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

from dentview.detection.photos.detector import PhotoDetector
from dentview.detection.radiographs import RadiographDetector
from dentview.detection.screening import UNLIKE_A_RADIOGRAPH, is_reddish
from dentview.domain.marks import View, view_of
from dentview.domain.readings import ModelReading
from dentview.imaging.image import Image
from dentview.networks.catalogue import RECIPES, weights_in
from dentview.networks.devices import Device


class Reader(Protocol):
    """A paper's network. It is built from its weights file and a device, or None for the best one."""

    def revise(self, image: Image, reading: ModelReading) -> ModelReading: ...


class Detector:
    def __init__(self, models: Path, device: Device | None = None) -> None:
        self._radiographs = RadiographDetector(models, device)
        self._load_photos = cache(lambda: PhotoDetector(models, device))  # many users never open a photograph
        self.source = self._radiographs.source
        self._readers: list[Reader] = [
            resolve_name(reader)(path, device)
            for name, path in weights_in(models).items()
            if (reader := RECIPES[name].reader)
        ]

    @property
    def device_caption(self) -> str:
        return self._radiographs.device_caption

    def detect(self, image: Image) -> ModelReading:
        reading = self._radiographs.detect(image)
        if view_of(reading.marks) is View.PHOTO:
            reading = self._load_photos().detect(image)
        elif image.pixels.ndim == 3 and reading.marks[0].attributes.text == UNLIKE_A_RADIOGRAPH:
            # A dim photograph, or one with plain surroundings, has as few colours as a tinted film.
            as_photo = self._load_photos().detect(image)
            reading = as_photo if len(as_photo.marks) > 1 or is_reddish(image) else reading
        for reader in self._readers:
            reading = reader.revise(image, reading)
        return reading
