"""Correct or incorrect, as the positioning paper's two systems judge a periapical."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from torch import nn

from dentview.clinical.positioning.faults import INCORRECT
from dentview.detection.papers.frame import Frame
from dentview.detection.papers.reader import PaperReader, grey_of
from dentview.domain.marks import Attributes, Label, Mark, View, upright_turns
from dentview.domain.readings import ModelReading
from dentview.imaging.image import Image
from dentview.networks.layout import softmax, standardise
from dentview.networks.papers import positioning

_PAINTS = {positioning.TARGET: (255, 255, 0), positioning.NEIGHBOURS: (255, 105, 180)}


def painted(square: NDArray[Any], classes: NDArray[Any] | None = None) -> NDArray[np.float32]:
    """AlexNet's input. The U-Net's classes turn the target yellow and its neighbours' outlines pink."""
    colour = np.dstack([square] * 3)
    if classes is not None:
        enlarged = cv2.resize(classes.astype(np.uint8), square.shape, interpolation=cv2.INTER_NEAREST_EXACT)
        for number, paint in _PAINTS.items():
            colour[enlarged == number] = paint
    return np.ascontiguousarray(colour.transpose(2, 0, 1) / 64 - 2, np.float32)


class AlexNetReader(PaperReader):
    views = (View.PERIAPICAL,)
    segmenting = False

    def _build(self) -> nn.ModuleDict:
        return positioning.build(self.segmenting)

    def _revise(self, image: Image, reading: ModelReading) -> ModelReading:
        grey, classes = grey_of(image), None

        def square(size: int) -> NDArray[Any]:
            return Frame(grey.shape, upright_turns(reading.marks), size, padded=True).picture(grey)

        if self.segmenting:
            classes = self._logits("unet", standardise(square(positioning.UNET_SIZE))).argmax(0)
        chance = softmax(self._logits("alexnet", painted(square(positioning.SIZE), classes)))[1]
        tag = Mark(Label.FAULT, attributes=Attributes(kind=INCORRECT, score=round(float(chance), 3)))
        return self._revised(reading, (mark for mark in reading.marks if mark.attributes.kind != INCORRECT), [tag])


class UNetAlexNetReader(AlexNetReader):
    segmenting = True
