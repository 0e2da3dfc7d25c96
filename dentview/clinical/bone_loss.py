"""Radiographic bone loss (RBL) per side, and each tooth's stage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise

import numpy as np
import shapely

from dentview.clinical.sizes import judging_mm_per_pixel, typical_mm
from dentview.domain.anatomy import Tooth
from dentview.domain.geometry import Vector
from dentview.domain.marks import RESTORATIONS, Contact, Label, Position, Review, Side
from dentview.domain.readings import ImageFacts

BONE_LOSS_FROM_MM = 1.5
STAGE_II_FROM_PERCENT = 15
STAGE_III_ABOVE_PERCENT = 33
ANGULAR_DEFECT_FROM_MM = 2.0
_NOT_STAGED = {
    Position.IMPLANT: "implants are not staged",
    Position.REMNANT: "root remnants are not staged",
    Position.PRIMARY: "primary teeth are not staged",
    Position.UNERUPTED: "unerupted teeth are not staged",
}
Line = tuple[Vector, Vector]  # in image pixels


class Stage(IntEnum):
    NONE = 0
    I = 1  # noqa: E741
    II = 2
    III = 3
    IV = 4

    @property
    def caption(self) -> str:
        return self.name if self else "none"


def stage_for(level_mm: float, percent: float) -> Stage:
    if level_mm < BONE_LOSS_FROM_MM:
        return Stage.NONE
    if percent < STAGE_II_FROM_PERCENT:
        return Stage.I
    return Stage.II if percent <= STAGE_III_ABOVE_PERCENT else Stage.III


@dataclass(frozen=True, eq=False)
class Site:
    side: Side
    reason: str | None = None  # why there is no percentage
    level_line: Line | None = None  # the paper's line 1: CEJ to crest, along the axis
    root_line: Line | None = None  # line 2: CEJ to apex
    level_mm: float | None = None  # only where the image has a scale
    judged_mm: float | None = None  # for thresholds; from typical lengths without a scale
    percent: float | None = None
    estimated_percent: float | None = None  # from the typical root, where the apex is out of sight
    from_margin: bool = False  # a restoration's margin stands in for the CEJ
    vertical_mm: float = 0  # how much deeper this crest lies than the neighbouring tooth's
    reviewed: bool = False

    @property
    def stage(self) -> Stage | None:
        return None if self.percent is None or self.judged_mm is None else stage_for(self.judged_mm, self.percent)

    @property
    def is_angular(self) -> bool:
        return self.vertical_mm >= ANGULAR_DEFECT_FROM_MM

    @property
    def figures(self) -> str:
        parts = [] if self.level_mm is None else [f"{self.level_mm:.1f} mm"]
        if self.percent is not None:
            parts.append(f"{self.percent:.0f} %")
        elif self.estimated_percent is not None:
            parts.append(f"≈{self.estimated_percent:.0f} %")
        return " · ".join(parts)

    @property
    def remarks(self) -> list[str]:
        remarks = [self.reason] if self.reason else []
        if self.from_margin:
            remarks.append("measured from a restoration's margin")
        if self.is_angular:
            remarks.append("angular defect")
        return remarks


@dataclass(frozen=True, eq=False)
class ToothBone:
    tooth: Tooth
    sites: dict[Side, Site]
    not_staged: str | None = None

    @property
    def stage(self) -> Stage | None:
        stages = [site.stage for site in self.sites.values() if site.stage is not None]
        return None if self.not_staged else max(stages, default=None)

    @property
    def percent(self) -> float | None:
        return max((site.percent for site in self.sites.values() if site.percent is not None), default=None)


def measure_bone_loss(teeth: Sequence[Tooth], facts: ImageFacts) -> list[ToothBone]:
    """`teeth` in the order of `teeth_in`."""
    mm_per_pixel = judging_mm_per_pixel(teeth, facts)
    results = []
    for tooth in teeth:
        position = tooth.mark.attributes.position
        sites = {side: _measure_site(tooth, side, mm_per_pixel, facts) for side in Side}
        results.append(ToothBone(tooth, sites, _NOT_STAGED.get(position) if position else None))
    for left, right in pairwise(results):
        _compare_across_septum(left, right, mm_per_pixel)
    return results


def _measure_site(tooth: Tooth, side: Side, mm_per_pixel: float | None, facts: ImageFacts) -> Site:
    cej, crest, apex = (tooth.point(label, side) for label in (Label.CEJ, Label.CREST, Label.APEX))
    if cej is None or crest is None:
        missing = " or ".join(name for name, point in (("CEJ", cej), ("crest", crest)) if point is None)
        cut_off = not facts.interior.contains(tooth.mark.geometry)
        return Site(side, f"no {missing} {'in the picture' if cut_off else 'found'}")

    def line(length: float) -> Line:
        return cej / tooth.scale.proportions, (cej + tooth.axis * length) / tooth.scale.proportions

    level, typical = max(0.0, float((crest - cej) @ tooth.axis)), typical_mm(tooth)
    root = None if apex is None else float((apex - cej) @ tooth.axis)
    marks = [mark for label in (Label.CEJ, Label.CREST) if (mark := tooth.landmark(label, side))]
    site = Site(
        side,
        level_line=line(level),
        level_mm=_tidy(tooth.scale.mm(level)),
        judged_mm=_tidy(mm_per_pixel and level * mm_per_pixel),
        from_margin=_at_margin(tooth, marks[0].geometry),
        reviewed=all(mark.review is not Review.PROPOSED for mark in marks),
    )
    if root is None:
        estimate = min(100, 100 * site.judged_mm / typical[1]) if typical and site.judged_mm is not None else None
        return replace(site, reason="no apex in the picture", estimated_percent=estimate)
    if root < 1:
        return replace(site, reason="the apex lies on the crown's side of the CEJ")
    if site.level_mm is None and typical:
        site = replace(site, judged_mm=_tidy(level / root * typical[1]))
    return replace(site, root_line=line(root), percent=_tidy(min(100, 100 * level / root)))


def _tidy(value: float | None) -> float | None:
    """Rounding error must not decide a value that lies on a threshold."""
    return None if value is None else round(value, 6)


def _at_margin(tooth: Tooth, cej: shapely.Point) -> bool:
    restored, enamel = tooth.area(*RESTORATIONS), tooth.area(Label.ENAMEL)
    if restored.is_empty:
        return False
    near = restored.distance(cej) < 0.05 * tooth.mark.geometry.area**0.5
    return bool(near and (enamel.is_empty or restored.distance(cej) < enamel.distance(cej)))


def _compare_across_septum(left: ToothBone, right: ToothBone, mm_per_pixel: float | None) -> None:
    facing = ((left, Side.RIGHT), (right, Side.LEFT))
    for (bone, side), (beside, other_side) in (facing, facing[::-1]):
        site, other = bone.sites[side], beside.sites[other_side]
        crests = [bone.tooth.point(Label.CREST, side), beside.tooth.point(Label.CREST, other_side)]
        neck = bone.tooth.landmark(Label.CEJ, side)
        if site.judged_mm is None or other.judged_mm is None or not mm_per_pixel or neck is None:
            return
        if neck.attributes.contact is Contact.FREE or bone.tooth.axis @ beside.tooth.axis < 0:
            return
        step = -np.diff(np.array(crests), axis=0)[0] * mm_per_pixel
        if abs(step @ bone.tooth.across) < 6:  # further apart, they share no septum
            # Both must agree, or a tipped tooth or a low crown margin would pass for a defect.
            vertical = min(site.judged_mm - other.judged_mm, float(step @ bone.tooth.axis))
            bone.sites[side] = replace(site, vertical_mm=round(max(0, vertical), 6))
