"""Teeth, bone and landmarks as the bone loss paper finds them."""

from dataclasses import replace

import cv2
from torch import nn

from dentview.detection.papers.frame import Frame
from dentview.detection.papers.intersections import marks_from_masks
from dentview.detection.papers.reader import PaperReader, grey_of, owner
from dentview.domain.marks import LANDMARKS, Label, Mark, View, having, upright_turns, view_of
from dentview.domain.matching import match
from dentview.domain.readings import ModelReading
from dentview.imaging.image import Image
from dentview.networks.layout import sigmoid, standardise
from dentview.networks.papers import bone_loss

SAME_TOOTH_OVERLAP = 0.25


class BoneLossReader(PaperReader):
    def _build(self) -> nn.ModuleDict:
        return bone_loss.build()

    def _revise(self, image: Image, reading: ModelReading) -> ModelReading:
        frame = Frame(image.pixels.shape, upright_turns(reading.marks), bone_loss.SIZE)
        picture = standardise(frame.picture(grey_of(image)))
        chances = (sigmoid(self._logits(name, picture)[0]) for name in ("tooth", "bone", "cej"))
        masks = (cv2.GaussianBlur(chance, (0, 0), 0.8) > 0.5 for chance in chances)
        found = [mark.with_geometry(frame.outward(mark.geometry)) for mark in marks_from_masks(*masks)]
        if view_of(reading.marks) is View.BITEWING:  # its roots end at the plate's edge
            found = [mark for mark in found if mark.label is not Label.APEX]
        teeth = having(found, Label.TOOTH)
        pairs = match(teeth, having(reading.marks, Label.TOOTH), SAME_TOOTH_OVERLAP)
        named = {
            new.id: new.with_attributes(jaw=old.attributes.jaw, position=old.attributes.position) for new, old in pairs
        }

        def attached(mark: Mark) -> Mark:
            tooth = owner(mark.geometry, teeth) if mark.tooth_id else None
            return replace(mark, tooth_id=tooth.id if tooth else None)

        kept = (attached(mark) for mark in reading.marks if mark.label not in (Label.TOOTH, Label.BONE, *LANDMARKS))
        return self._revised(reading, kept, (named.get(mark.id, mark) for mark in found))
