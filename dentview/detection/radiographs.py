"""From a decoded image to the radiograph network's reading of it."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from dentview.clinical.numbering import number_teeth
from dentview.detection.decoding import decode
from dentview.detection.screening import UNLIKE_A_RADIOGRAPH, other, ruled_out
from dentview.domain.anatomy import teeth_in
from dentview.domain.marks import Attributes, Label, Mark, Position, Source, View, having, view_of
from dentview.domain.orientation import Orientation
from dentview.domain.readings import ImageFacts, ModelReading
from dentview.imaging.display import as_grey, windowed
from dentview.imaging.image import Image
from dentview.networks import layout
from dentview.networks.devices import Device
from dentview.networks.layout import INPUT_SIZE, Output
from dentview.networks.runner import RadiographRunner

MOST_TEETH = 18  # a bitewing of a mixed dentition stays under this
UPSIDE_DOWN_LOGIT = 3.0  # high, because few images come upside down


class RadiographDetector:
    def __init__(self, models: Path, device: Device | None = None) -> None:
        self._runner = RadiographRunner(models, device)
        self.source = Source("dentview radiograph network", self._runner.version)

    @property
    def device_caption(self) -> str:
        return self._runner.device.caption

    def detect(self, image: Image) -> ModelReading:
        if reason := ruled_out(image):
            return self._nothing(reason)
        grey = as_grey(layout.shrink(image.pixels))
        log_aspect = math.log(image.width / (image.height * image.scale.pixel_aspect))
        turns, output = self._read_upright(layout.standardise(windowed(grey, image.window)), log_aspect)

        chances = dict(zip(layout.VIEWS, layout.softmax(output.summary_logits[layout.SUMMARY["view"]]), strict=True))
        if chances.pop(View.OTHER) > 0.5:
            return self._nothing(other(UNLIKE_A_RADIOGRAPH))
        marks = decode(output)
        if len(having(marks, Label.TOOTH)) > MOST_TEETH:
            return self._nothing(other("it shows more teeth than fit on one receptor"))
        view = max(chances, key=lambda view: chances[view])
        tag = Attributes(kind=view.value, turns=turns or None, score=round(float(chances[view]), 2))
        if view is View.PERIAPICAL:
            tag = replace(tag, stretch=round(math.exp(output.summary("stretch")), 3))
        else:  # length is learnt on periapicals only
            marks = [mark for mark in marks if mark.label is not Label.FAULT]

        back = Orientation(-turns % 4)
        placed = (_placed(mark, back, image) for mark in [Mark(Label.VIEW, attributes=tag), *marks])
        caries = back.apply(np.rint(255 * output.probability("caries")).astype(np.uint8))
        marks = _with_consistent_positions([replace(mark, source=self.source) for mark in placed], image)
        return ModelReading(self.source, tuple(marks), caries)

    def _nothing(self, view: Attributes) -> ModelReading:
        return ModelReading(self.source, (Mark(Label.VIEW, attributes=view, source=self.source),))

    def _read_upright(self, square: NDArray[Any], log_aspect: float) -> tuple[int, Output]:
        def read(turns: int) -> tuple[int, Output]:
            return turns, self._runner.read(Orientation(turns).apply(square), -log_aspect if turns % 2 else log_aspect)

        readings = [read(0)]
        if readings[0][1].summary("sideways") > -1.5:
            readings += [read(1), read(3)]
        elif readings[0][1].summary("upside_down") > UPSIDE_DOWN_LOGIT:
            readings.append(read(2))
        level = min(readings, key=lambda reading: reading[1].summary("sideways"))[0] % 2
        candidates = [reading for reading in readings if reading[0] % 2 == level]
        return min(candidates, key=lambda reading: reading[1].summary("upside_down"))


def _placed(mark: Mark, back: Orientation, image: Image) -> Mark:
    if mark.geometry is None:
        return mark
    size = np.array([image.width, image.height])
    matrix, offset = back.matrix.T * size / INPUT_SIZE, back.offset(1, 1) * size
    return mark.with_geometry(shapely.transform(mark.geometry, lambda points: points @ matrix + offset))


def _with_consistent_positions(marks: list[Mark], image: Image) -> list[Mark]:
    """The network judges each tooth alone. Its neighbours' order corrects some guesses."""
    facts = ImageFacts(image.width, image.height, image.scale)
    numbers = number_teeth(teeth_in(marks, image.scale), view_of(marks), facts).numbers

    def corrected(mark: Mark) -> Mark:
        permanent = mark.id in numbers and mark.attributes.position and mark.attributes.position.number
        return mark.with_attributes(position=Position(str(numbers[mark.id].fdi % 10))) if permanent else mark

    return [corrected(mark) for mark in marks]
