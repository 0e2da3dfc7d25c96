"""The two sides of an evaluation, each a model or given marks, and the case that they make of one image."""

import time
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from functools import cached_property
from pathlib import PureWindowsPath
from statistics import median

from dentview.clinical.sizes import believable_scale
from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, Mark, having
from dentview.domain.readings import ImageFacts
from dentview.domain.scale import Basis
from dentview.evaluation.cases import Case
from dentview.exchange.findings_table import exported_marks
from dentview.imaging.files import content_hash, read_image
from dentview.imaging.image import Image
from dentview.services.datasets import LabelledImage
from dentview.services.document import findings_for, proposed_marks
from dentview.services.loading import facts_of
from dentview.services.models import LoadedModel, Model

LongSides = Sequence[tuple[str, float]]  # a pattern of file names, and the receptor's long side in millimetres


class ModelSide:
    """Gives the marks that `dentview analyze` would write."""

    def __init__(self, model: Model) -> None:
        self.model, self._loaded = model, LoadedModel(model)
        self._learnt, self.trained_on = model.trained_on(), 0
        self._seconds: list[float] = []

    @property
    def device(self) -> str:
        return self._loaded.device_caption

    @property
    def seconds_per_image(self) -> float | None:
        """The median, from decoded pixels to findings."""
        return median(self._seconds) if self._seconds else None

    def marks_on(self, item: LabelledImage, image: Image) -> Sequence[Mark]:
        if image.header.enhanced:
            raise DentviewError(f"{item.name} was made by an upscaler, and is not analysed. Give the original.")
        self.trained_on += bool(self._learnt and content_hash(item.path) in self._learnt)
        start, facts = time.perf_counter(), facts_of(image)
        marks = exported_marks(findings_for(proposed_marks(self._loaded.read(image), facts), facts))
        self._seconds.append(time.perf_counter() - start)
        return marks


class MarksSide:
    """An image is known by its file, or else by its content. On one that these marks lack, nothing was found."""

    def __init__(self, images: Sequence[LabelledImage], from_workspace: bool = False) -> None:
        self.images, self.lacking, self._from_workspace = images, 0, from_workspace
        self._by_path = {each.path.resolve(): each for each in images}

    @cached_property
    def _by_content(self) -> dict[str, LabelledImage]:
        return {content_hash(each.path): each for each in self.images}

    def marks_on(self, item: LabelledImage, image: Image) -> Sequence[Mark]:
        own = self._by_path.get(item.path.resolve()) or self._by_content.get(content_hash(item.path))
        self.lacking += own is None
        if own and self._from_workspace and having(own.marks, Label.TOOTH):  # it stores no depths or faults that follow
            return exported_marks(findings_for(list(own.marks), facts_of(image)))
        return own.marks if own else ()


Side = ModelSide | MarksSide


def case_of(item: LabelledImage, truth: Side, found: Side, long_sides: LongSides = ()) -> Case:
    image = read_image(item.path)
    facts = _with_stated_scale(facts_of(image), item.name, long_sides)
    readings = [findings_for(list(side.marks_on(item, image)), facts) for side in (truth, found)]
    return Case(item.name, item.path, item.group, item.labelled, *readings)


def _with_stated_scale(facts: ImageFacts, name: str, long_sides: LongSides) -> ImageFacts:
    scale = believable_scale(facts)
    for pattern, mm in long_sides if scale.mm_across is None else ():
        if fnmatch(PureWindowsPath(name).name, pattern) or fnmatch(name, pattern):
            across = mm / max(facts.width, facts.height * scale.pixel_aspect)
            return replace(facts, scale=replace(scale, mm_across=across, basis=Basis.RECEPTOR_SIZE))
    return replace(facts, scale=scale)
