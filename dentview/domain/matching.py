"""Compares two readings of one image: lesion by lesion, and as areas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dentview.domain.geometry import overlap_ratio, union
from dentview.domain.marks import Mark

SAME_AREA_SHARE = 0.3


def lie_on_each_other(first: Any, second: Any) -> bool:
    """Whether two areas share enough of the smaller to be one thing."""
    return bool(first.intersection(second).area > SAME_AREA_SHARE * min(first.area, second.area))


def _outline_overlap(first: Mark, second: Mark) -> float:
    return overlap_ratio(first.geometry, second.geometry)


def match(
    first: Sequence[Mark],
    second: Sequence[Mark],
    least_overlap: float,
    overlap_of: Callable[[Mark, Mark], float] = _outline_overlap,
) -> list[tuple[Mark, Mark]]:
    """Pairs marks one to one, the best intersection over union first. At 0, any shared area is enough."""
    overlaps = [(overlap_of(ours, theirs), i, j) for i, ours in enumerate(first) for j, theirs in enumerate(second)]
    partners: dict[int, int] = {}
    for overlap, i, j in sorted(overlaps, reverse=True):
        if overlap > 0 and overlap >= least_overlap and i not in partners and j not in partners.values():
            partners[i] = j
    return [(first[i], second[j]) for i, j in sorted(partners.items())]


def is_touched(mark: Mark, others: Sequence[Mark]) -> bool:
    """One wide outline can touch several marks."""
    return bool(match([mark], others, 0))


def without_doubles(marks: Sequence[Mark]) -> list[Mark]:
    """Joins outlines of one reading that lie mostly on each other. Neighbours that only touch stay apart."""
    kept: list[Mark] = []
    for mark in marks:
        doubles = [other for other in kept if lie_on_each_other(other.geometry, mark.geometry)]
        kept = [other for other in kept if other not in doubles]
        kept.append(mark.with_geometry(union(each.geometry for each in (mark, *doubles))) if doubles else mark)
    return kept


@dataclass(frozen=True)
class AreaAgreement:
    dice: float
    jaccard: float
    pixel_accuracy: float


def area_agreement(first: Sequence[Mark], second: Sequence[Mark], image_area: float) -> AreaAgreement | None:
    """None where neither reading marks anything."""
    ours, theirs = (union(mark.geometry for mark in marks) for marks in (first, second))
    if not ours.area and not theirs.area:
        return None
    jaccard = overlap_ratio(ours, theirs)
    disputed = ours.symmetric_difference(theirs).area
    return AreaAgreement(2 * jaccard / (1 + jaccard), jaccard, max(0.0, 1 - disputed / image_area))
