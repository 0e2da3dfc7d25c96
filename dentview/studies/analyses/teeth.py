"""Each tooth of a bone-level study as the examiners and the model saw it, and its settled stage."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dentview.clinical.bone_loss import ToothBone, stage_for
from dentview.clinical.findings import Findings
from dentview.studies.file import StudyFile
from dentview.studies.items import Item
from dentview.studies.protocol import Phase
from dentview.studies.statistics.basics import Array, ratio

TOLERANCE_POINTS = 3


def _values(bone: ToothBone | None) -> tuple[float, float, float]:
    """RBL, the stage, and the millimetres of the side that sets the stage."""
    if bone is None or bone.percent is None or bone.stage is None:
        return np.nan, np.nan, np.nan
    deciding = max(
        (site for site in bone.sites.values() if site.stage is bone.stage), key=lambda site: site.percent or 0
    )
    return bone.percent, bone.stage, deciding.judged_mm or 0


def _mean_of_given(values: Array) -> Array:
    return ratio(np.nansum(values, axis=1), np.isfinite(values).sum(axis=1))


@dataclass(frozen=True, eq=False)
class Teeth:
    """Arrays are tooth x reader, NaN where there is no value. The model is last, and judges nothing by eye."""

    items: Sequence[Item]
    by_eye: Array
    percent: Array
    by_measure: Array
    level_mm: Array
    seconds: Array  # of measuring; examiners only
    unanswered: int

    @cached_property
    def mean_percent(self) -> Array:
        return _mean_of_given(self.percent[:, :-1])

    @cached_property
    def in_conflict(self) -> Array:
        return np.asarray(np.fmax.reduce(self.by_eye, axis=1) > np.fmin.reduce(self.by_eye, axis=1))

    @cached_property
    def reference(self) -> Array:
        """The stage that the examiners gave; where they differ, that of their mean measurement."""
        levels = _mean_of_given(self.level_mm[:, :-1])
        settled = [
            np.nan if np.isnan(percent) else stage_for(level, percent)
            for level, percent in zip(levels, self.mean_percent, strict=True)
        ]
        return np.where(self.in_conflict, settled, np.fmax.reduce(self.by_eye, axis=1))

    def within_tolerance(self, reader: int) -> Array:
        """The measured stage, or the reference if an RBL up to three points away would have given that."""
        stages = self.by_measure[:, reader].copy()
        for tooth in np.flatnonzero(np.isfinite(stages)):
            level, percent = self.level_mm[tooth, reader], self.percent[tooth, reader]
            if self.reference[tooth] in [
                stage_for(level, percent + shift) for shift in (-TOLERANCE_POINTS, TOLERANCE_POINTS)
            ]:
                stages[tooth] = self.reference[tooth]
        return stages


def gather_teeth(study: StudyFile, items: Sequence[Item], model: dict[str, Findings]) -> Teeth:
    examiners = list(study.protocol.observers)
    by_eye, seconds = np.full((2, len(items), len(examiners)), np.nan)
    values, unanswered = np.full((len(items), len(examiners) + 1, 3), np.nan), 0
    for reader, name in enumerate(examiners):
        staged, points = study.answers(name, Phase.STAGING), study.answers(name, Phase.MEASURING)
        for index, item in enumerate(items):
            unanswered += (item.key not in staged) + (item.key not in points)
            if item.key in staged and (stage := staged[item.key].choices["stage"]) is not None:
                by_eye[index, reader] = stage
            if answer := points.get(item.key):
                values[index, reader], seconds[index, reader] = _values(item.measured(answer.marks)), answer.seconds
    for index, item in enumerate(items):
        own = (bone for bone in model[item.stimulus.key].bone if item.tooth and bone.tooth.mark.id == item.tooth.id)
        values[index, -1] = _values(next(own, None))
    return Teeth(items, by_eye, values[..., 0], values[..., 1], values[..., 2], seconds, unanswered)
