"""Caries and structures as the caries paper finds them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from torch import nn

from dentview.detection.papers.frame import Frame
from dentview.detection.papers.reader import PaperReader, grey_of
from dentview.domain.geometry import polygons
from dentview.domain.marks import RESTORATIONS, STRUCTURES, Label, Mark, having, upright_turns
from dentview.domain.orientation import Orientation
from dentview.domain.readings import ModelReading
from dentview.imaging.image import Image
from dentview.imaging.masks import trace
from dentview.networks.layout import shrink, softmax, standardise
from dentview.networks.papers import caries

PAPER_THRESHOLD = 0.55
FAINT = 0.1  # the threshold slider reaches blobs below the paper's too
LEAST_SIDE = 0.01  # of the square's


def on_hard_tissue(chance: NDArray[Any], classes: NDArray[Any]) -> NDArray[Any]:
    """The caries map without the blobs that overlap neither enamel nor dentine."""
    hard = np.isin(classes, [caries.CLASSES.index(label) for label in (Label.ENAMEL, Label.TOOTH)])
    for level in (FAINT, PAPER_THRESHOLD):
        _, blobs = cv2.connectedComponents((chance > level).astype(np.uint8))
        chance = chance * np.isin(blobs, [0, *np.unique(blobs[hard])])
    return chance


class CariesReader(PaperReader):
    def _build(self) -> nn.ModuleDict:
        return caries.build()

    def _revise(self, image: Image, reading: ModelReading) -> ModelReading:
        frame = Frame(image.pixels.shape, upright_turns(reading.marks), caries.SIZE)
        picture = standardise(frame.picture(grey_of(image)))
        classes = self._logits("structures", picture).argmax(0)
        chance = on_hard_tissue(softmax(self._logits("caries", picture))[1], classes)
        caries_map = Orientation(-frame.turns % 4).apply(shrink(np.rint(255 * chance).astype(np.uint8)))
        kept = (mark for mark in reading.marks if mark.label not in STRUCTURES)
        found = _structures(classes, frame, having(reading.marks, Label.TOOTH))
        return replace(self._revised(reading, kept, found), caries_map=caries_map)


def _structures(classes: NDArray[Any], frame: Frame, teeth: Sequence[Mark]) -> Iterator[Mark]:
    """U-SS does not tell teeth apart, so its areas are cut along the reading's teeth."""
    least = (LEAST_SIDE * frame.size) ** 2
    outlines = {tooth.id: frame.inward(tooth.geometry).buffer(0) for tooth in teeth}
    for label in STRUCTURES:
        for area in trace(classes == caries.CLASSES.index(label), frame.size, frame.size, least):
            shares: dict[str | None, Any] = {}
            for tooth_id, outline in outlines.items():
                shares[tooth_id], area = area.intersection(outline), area.difference(outline)
            if label in RESTORATIONS and area.area > 25 * least:  # a pontic
                shares[None] = area
            for owner, share in shares.items():
                parts = (part for part in polygons(share) if part.area >= least)
                yield from (Mark(label, frame.outward(part), tooth_id=owner) for part in parts)
