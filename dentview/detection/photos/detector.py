"""Finds the front teeth in the whole photograph, then reads the crop around their gums."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from dentview.detection.photos import quality
from dentview.detection.photos.boxes import numbered_crowns, photo_marks
from dentview.domain.geometry import Vector
from dentview.domain.marks import Attributes, Label, Mark, Source, View
from dentview.domain.orientation import Orientation
from dentview.domain.readings import ModelReading
from dentview.imaging.display import to_display
from dentview.imaging.image import Image
from dentview.networks.devices import Device
from dentview.networks.layout import softmax
from dentview.networks.photo_layout import HEIGHT, SUMMARY, WIDTH, PhotoOutput, against_teeth, gum_window, window_around
from dentview.networks.runner import PhotoRunner

LEAST_TURN_CHANCE = 0.3  # for a turn to be tried
SIDE_VIEW_LOGIT = 0.0


class PhotoDetector:
    def __init__(self, models: Path, device: Device | None = None) -> None:
        self._runner = PhotoRunner(models, device)
        self.source = Source("dentview photo network", self._runner.version)

    def detect(self, image: Image) -> ModelReading:
        turns, whole = self._find_upright(_working_copy(image))
        marks, reason = self._read_gums(whole)
        tag = Attributes(kind=View.PHOTO.value, turns=None if reason else turns or None, text=reason)
        placed = [] if reason else [_placed(mark, Orientation(-turns % 4), image) for mark in marks]
        stamped = (replace(mark, source=self.source) for mark in (Mark(Label.VIEW, attributes=tag), *placed))
        return ModelReading(self.source, tuple(stamped))

    def _find_upright(self, pixels: NDArray[Any]) -> tuple[int, "_Look"]:
        def look(turns: int) -> _Look:
            turned = Orientation(turns).apply(pixels)
            size = np.array(turned.shape[1::-1], float)
            return _Look(self._runner, turned, window_around(size / 2, size))

        looks = {0: look(0)}
        for turns in (1, 2, 3):
            if looks[0].turn_chances[turns] > LEAST_TURN_CHANCE:
                looks[turns] = look(turns)
        return max(looks.items(), key=lambda pair: pair[1].turn_chances[0])

    def _read_gums(self, whole: "_Look") -> tuple[list[Mark], str | None]:
        """The marks, in shares of the upright picture, or the reason that there are none."""
        size = np.array(whole.pixels.shape[1::-1], float)
        look, crowns = whole, numbered_crowns(whole.output)
        if len(crowns) < quality.LEAST_CROWNS and size[0] < size[1]:  # a phone's portrait shrinks most
            whole = _Look(self._runner, whole.pixels, window_around(size / 2, size[0] * np.array([0.9, 0.7])))
            crowns = numbered_crowns(whole.output)
        if len(crowns) >= quality.LEAST_CROWNS:
            bounds = np.array([whole.in_pixels(box.bounds.reshape(2, 2)).ravel() for box in crowns.values()])
            look = _Look(self._runner, whole.pixels, gum_window(bounds), both_ways=True)
        if reason := quality.poor_light(look.unpadded):
            return [], reason
        if quality.sharpness(look.unpadded) < quality.LEAST_SHARPNESS:
            return [], "it is blurred"
        if whole.output.summary[SUMMARY["side_view"].start] > SIDE_VIEW_LOGIT:
            return [], quality.FROM_THE_SIDE
        marks = photo_marks(look.output)
        shares = [
            shapely.transform(m.geometry, lambda points: np.clip(look.in_pixels(points) / size, 0, 1)) for m in marks
        ]
        marks = [mark.with_geometry(box) for mark, box in zip(marks, shares, strict=True) if box.area]
        return marks, quality.poor_view(marks)


class _Look:
    """One pass of the network over a window, which may reach past the picture."""

    def __init__(self, runner: PhotoRunner, pixels: NDArray[Any], window: Vector, both_ways: bool = False) -> None:
        self.pixels = pixels
        low, high = np.rint(np.clip(window.reshape(2, 2), 0, pixels.shape[1::-1])).astype(int)
        zoom = [WIDTH, HEIGHT] / (window[2:] - window[:2])
        size = np.clip(np.rint((high - low) * zoom), 1, [WIDTH, HEIGHT]).astype(int)
        before = np.clip(np.rint((low - window[:2]) * zoom), 0, [WIDTH, HEIGHT] - size).astype(int)
        method = cv2.INTER_AREA if zoom.max() < 1 else cv2.INTER_LINEAR
        self.unpadded = cv2.resize(pixels[low[1] : high[1], low[0] : high[0]], size.tolist(), interpolation=method)
        self._step = (high - low) / size
        self._origin = low - before * self._step
        padding = np.column_stack([before, [WIDTH, HEIGHT] - size - before])[::-1]
        self.output: PhotoOutput = runner.read(against_teeth(np.pad(self.unpadded, [*padding, (0, 0)])), both_ways)
        self.turn_chances = softmax(self.output.summary[SUMMARY["turns"]])

    def in_pixels(self, points: Vector) -> Vector:
        return np.asarray(self._origin + points * self._step)


def _working_copy(image: Image) -> NDArray[Any]:
    """Eight bits, and large enough for a mouth that fills a third of the picture."""
    pixels = image.pixels
    while max(pixels.shape) >= 5 * WIDTH:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    return to_display(pixels, image.window)


def _placed(mark: Mark, back: Orientation, image: Image) -> Mark:
    size = np.array([image.width, image.height])
    box = shapely.transform(mark.geometry, lambda points: (points @ back.matrix.T + back.offset(1, 1)) * size)
    return mark.with_geometry(shapely.box(*box.bounds))
