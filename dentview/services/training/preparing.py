"""From a labelled image to a training example: upright, in true proportions, and with nothing falsely absent."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import shapely
import shapely.affinity

from dentview.clinical.gingiva import State, state_of
from dentview.detection.detector import Detector
from dentview.detection.screening import ruled_out
from dentview.domain.marks import TOOTH_PARTS, Label, Mark, View, having, upright_turns, view_of
from dentview.domain.orientation import Orientation
from dentview.imaging.display import as_grey, to_display
from dentview.imaging.files import read_image
from dentview.imaging.image import Image
from dentview.services.datasets import LabelledImage
from dentview.services.document import proposed_marks
from dentview.services.exchange.merging import on_their_teeth
from dentview.services.loading import facts_of
from dentview.training.examples import Example

LONGEST_SIDE = 1280  # pixels; no network here sees more
PHOTO_LABELS = frozenset({Label.CROWN, Label.GUM})
RADIOGRAPH_LABELS = frozenset({Label.TOOTH, Label.BONE, Label.CONE_CUT, Label.FAULT, *TOOTH_PARTS})


class Preparer:
    """What a data set does not label is filled in from a model, so that training holds on to it."""

    def __init__(self, model: Path) -> None:
        self._model = model

    @cached_property
    def _detector(self) -> Detector:
        return Detector(self._model)

    def example(self, item: LabelledImage) -> Example | None:
        """None for an image that lacks labels and that the model cannot read."""
        image, marks = read_image(item.path), [mark for each in item.marks for mark in _unboxed(each)]
        is_photo = _is_photo(image, marks)
        missing = (PHOTO_LABELS if is_photo else RADIOGRAPH_LABELS) - item.labelled
        if missing or not view_of(marks):
            proposed = proposed_marks(self._detector.detect(image), facts_of(image))
            if missing and not any(mark.geometry for mark in proposed):
                return None
            marks = _completed(marks, proposed, item.labelled, image)
        return _upright(item, image, marks, is_photo)


def plain_example(item: LabelledImage) -> Example | None:
    """An upscaler needs a radiograph's own pixels, and no marks."""
    image = read_image(item.path)
    if image.header.enhanced or _is_photo(image, list(item.marks)):
        return None
    return Example(item.name, as_grey(to_display(image.pixels, image.window)))


def _is_photo(image: Image, marks: list[Mark]) -> bool:
    view = view_of(marks) or ((tag := ruled_out(image)) and tag.kind)
    return image.pixels.ndim == 3 and (view == View.PHOTO or bool(having(marks, *PHOTO_LABELS)))


def _unboxed(mark: Mark) -> list[Mark]:
    """A box says that its middle is carious, and nothing of its corners."""
    if mark.label is not Label.CARIES or mark.geometry.area < 0.99 * mark.geometry.envelope.area:
        return [mark]
    left, top, right, bottom = mark.geometry.bounds
    middle = shapely.affinity.scale(mark.geometry.centroid.buffer(0.45), right - left, bottom - top)
    return [mark.with_geometry(middle), replace(mark, id=f"{mark.id} box").with_attributes(certainty="doubt")]


def _completed(marks: list[Mark], proposed: list[Mark], labelled: frozenset[Label], image: Image) -> list[Mark]:
    def is_wanted(mark: Mark) -> bool:
        if mark.label is Label.VIEW:
            return view_of(marks) is None
        return mark.label not in labelled and (mark.label is not Label.FAULT or (mark.attributes.score or 0) > 0.5)

    def with_doubt(mark: Mark) -> Mark:
        unsure = mark.label is Label.GUM and state_of(mark) is State.UNSURE
        return mark.with_attributes(certainty="doubt") if unsure else mark

    both = [*marks, *map(with_doubt, filter(is_wanted, proposed))]
    return list(on_their_teeth([replace(mark, tooth_id=None) for mark in both], facts_of(image)))


def _upright(item: LabelledImage, image: Image, marks: list[Mark], is_photo: bool) -> Example:
    true_size = np.array([image.width, image.height * image.scale.pixel_aspect])
    size = np.maximum(np.rint(true_size * min(1, LONGEST_SIDE / true_size.max())), 1).astype(int)
    turn, zoom = Orientation(upright_turns(marks)), size / [image.width, image.height]
    pixels = turn.apply(cv2.resize(to_display(image.pixels, image.window), size.tolist(), interpolation=cv2.INTER_AREA))

    def moved(mark: Mark) -> Mark:
        if mark.geometry is None:
            return mark.with_attributes(turns=None)
        offset = turn.offset(*size)
        return mark.with_geometry(shapely.transform(mark.geometry, lambda xy: xy * zoom @ turn.matrix.T + offset))

    colour = pixels if is_photo else None
    return Example(item.name, as_grey(pixels), tuple(map(moved, marks)), colour, item.labelled, item.group)
