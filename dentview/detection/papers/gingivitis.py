"""The gums of the upper central incisors, as the gingivitis paper finds them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
import torch
from numpy.typing import NDArray
from shapely.affinity import translate
from torch import Tensor, nn

from dentview.clinical.gingiva import PAPER_SITES, Bounds, paper_region
from dentview.detection.papers.frame import Frame
from dentview.detection.papers.reader import PaperReader
from dentview.domain.geometry import overlap_ratio
from dentview.domain.marks import Attributes, Label, Mark, View, having, upright_turns
from dentview.domain.matching import match
from dentview.domain.readings import ModelReading
from dentview.imaging.display import to_display
from dentview.imaging.image import Image
from dentview.networks.papers import gingivitis

SAME_BOX_OVERLAP = 0.5
SAME_SITE_OVERLAP = 0.1


class Crop:
    """A part of a photograph, as a detector takes it."""

    def __init__(self, colour: NDArray[Any], turns: int, bounds: Bounds | None = None) -> None:
        height, width = colour.shape[:2]
        left, top, right, bottom = bounds or (0, 0, width, height)
        self._left, self._top = int(np.clip(left, 0, width - 1)), int(np.clip(top, 0, height - 1))
        self._pixels = colour[self._top : max(0, int(bottom)) + 1, self._left : max(0, int(right)) + 1]
        self._frame = Frame(self._pixels.shape, turns, gingivitis.SIZE, padded=True)
        self.area = translate(shapely.box(0, 0, *self._pixels.shape[1::-1]), self._left, self._top)

    def picture(self) -> Tensor:
        return torch.from_numpy(self._frame.picture(self._pixels)).permute(2, 0, 1) / 255

    def inward(self, box: Any) -> Bounds:
        bounds: Bounds = self._frame.inward(translate(box.intersection(self.area), -self._left, -self._top)).bounds
        return bounds

    def outward(self, bounds: Sequence[float]) -> Any:
        return translate(self._frame.outward(shapely.box(*bounds)), self._left, self._top).intersection(self.area)


class GingivitisReader(PaperReader):
    views = (View.PHOTO,)

    def _build(self) -> nn.ModuleDict:
        return gingivitis.build()

    def _boxes(self, network: str, crop: Crop) -> list[tuple[Any, int, float]]:
        """With class and score, the surest first."""
        found = self._networks[network]([crop.picture().to(self._device.place)])[0]
        boxes = zip(
            map(crop.outward, found["boxes"].tolist()), found["labels"].tolist(), found["scores"].tolist(), strict=True
        )
        return [box for box in boxes if box[0].area > 0]

    def _revise(self, image: Image, reading: ModelReading) -> ModelReading:
        shown, turns = to_display(image.pixels, image.window), upright_turns(reading.marks)
        colour = shown if shown.ndim == 3 else np.dstack([shown] * 3)
        teeth = [box.bounds for box, _, _ in self._boxes("teeth", Crop(colour, turns))[:1]]
        region = paper_region(teeth, image.width, image.height, turns)
        found: list[Mark] = []
        for box, kind, score in self._boxes("gums", Crop(colour, turns, region)) if region else ():
            if len(found) < gingivitis.MOST_SITES and all(
                overlap_ratio(box, gum.geometry) < SAME_BOX_OVERLAP for gum in found
            ):
                found.append(
                    Mark(Label.GUM, box, Attributes(grade=int(kind == gingivitis.INFLAMED), score=round(score, 2)))
                )
        # The paper's detector does not name its boxes.
        earlier = [gum for gum in having(reading.marks, Label.GUM) if gum.attributes.site in PAPER_SITES]
        pairs = match(found, earlier, SAME_SITE_OVERLAP)
        named = {new.id: new.with_attributes(site=old.attributes.site, part=old.attributes.part) for new, old in pairs}
        kept = (mark for mark in reading.marks if mark not in earlier)
        return self._revised(reading, kept, (named.get(gum.id, gum) for gum in found))
