"""Interproximal patches, and whether the super-resolution paper's classifier sees bone loss in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
import shapely
import torch
from numpy.typing import NDArray
from PIL.Image import Resampling
from torch import nn

from dentview.clinical.bone_loss import BONE_LOSS_FROM_MM
from dentview.clinical.findings import Findings
from dentview.detection.papers.reader import PaperReader, grey_of
from dentview.detection.upscaling import INTERPOLATIONS, METHODS, resample, upscale
from dentview.domain.marks import Attributes, Label, Mark, Side, upright_turns
from dentview.domain.orientation import Orientation
from dentview.domain.readings import ImageFacts, ModelReading
from dentview.imaging.image import Image
from dentview.networks.catalogue import SHIPPED
from dentview.networks.layout import sigmoid
from dentview.networks.papers import patches

READING_PAIR = "Inception", "bilinear"  # the paper's most accurate
LONGER_SIDE = 448  # of the radiograph, so that every patch has to be enlarged
# Shares of the radiograph's longer side
MARGIN = 0.035
WIDEST_GAP = 0.15


@dataclass(frozen=True)
class Gap:
    """Between two teeth, from their CEJ to the crest."""

    box: Any
    has_loss: bool | None


def gaps_in(marks: Sequence[Mark], facts: ImageFacts) -> list[Gap]:
    gaps, longer = [], max(facts.width, facts.height)
    for left, right in pairwise(Findings(marks, facts).bone):
        facing = ((left, Side.RIGHT), (right, Side.LEFT))
        found = [bone.tooth.landmark(label, side) for label in (Label.CEJ, Label.CREST) for bone, side in facing]
        points = [mark.geometry for mark in found if mark]
        if (
            len(points) < 4
            or left.tooth.axis @ right.tooth.axis < 0
            or points[0].distance(points[1]) > WIDEST_GAP * longer
        ):
            continue
        box = shapely.MultiPoint(points).buffer(MARGIN * longer).envelope & shapely.box(0, 0, facts.width, facts.height)
        levels = [level for bone, side in facing if (level := bone.sites[side].judged_mm) is not None]
        if box.area > (MARGIN * longer) ** 2:
            gaps.append(Gap(box, max(levels) >= BONE_LOSS_FROM_MM if levels else None))
    return gaps


def cut_patches(grey: NDArray[Any], turns: int, gaps: Sequence[Gap]) -> list[NDArray[Any]]:
    """Upright, from the equalised radiograph."""
    gain = min(1, LONGER_SIDE / max(grey.shape))
    equalised = cv2.equalizeHist(cv2.resize(grey, None, fx=gain, fy=gain, interpolation=cv2.INTER_AREA))
    bounds = ((np.array(gap.box.bounds) * gain).astype(int) for gap in gaps)
    return [
        Orientation(turns).apply(equalised[top : bottom + 1, left : right + 1]) for left, top, right, bottom in bounds
    ]


def enlarged(patch: NDArray[Any], method: str) -> dict[str, NDArray[Any]]:
    """Each classifier's input. A learnt upscaler enlarges four times, and Lanczos does the rest."""
    if method not in INTERPOLATIONS:
        with torch.autocast("cpu", enabled=False):
            patch = upscale(Image(patch, (0, 255)), method, 4, SHIPPED).pixels
    kind = INTERPOLATIONS.get(method, Resampling.LANCZOS)
    return {name: resample(patch, (side, side), kind).clip(0, 255) for name, (_, side) in patches.CLASSIFIERS.items()}


class PatchReader(PaperReader):
    def _build(self) -> nn.ModuleDict:
        return patches.build(METHODS)

    def _revise(self, image: Image, reading: ModelReading) -> ModelReading:
        name, method = READING_PAIR
        gaps, found = gaps_in(reading.marks, ImageFacts(image.width, image.height, image.scale)), []
        for gap, patch in zip(gaps, cut_patches(grey_of(image), upright_turns(reading.marks), gaps), strict=True):
            chance = float(sigmoid(self._logits(name, enlarged(patch, method)[name], method)[0]))
            text = "bone loss" if chance > 0.5 else "no bone loss"
            found.append(Mark(Label.REGION, gap.box, Attributes(text=text, score=round(chance, 2))))
        return self._revised(reading, reading.marks, found)
