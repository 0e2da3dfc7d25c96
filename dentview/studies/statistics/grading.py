"""Mean opinion scores and visual grading characteristics (VGC)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dentview.studies.statistics.basics import Array, ratio, resampled, with_interval

POOLED, WEIGHTED_EQUALLY = "all_pooled", "all_groups_weighted_equally"


@dataclass(frozen=True, eq=False)
class Grading:
    """Of one observer, one group or everybody. Axis 0 of `mos` and `areas` is the figure and its two limits."""

    group: str
    observer: int | None
    counts: Array | None  # method x level; none where groups are reweighted
    shares: Array  # method x level
    mos: Array  # 3 x method
    areas: Array  # 3 x first method x second method

    def curve(self, method: int) -> Array:
        """The share of scores at or above each level, from the best level down."""
        return np.concatenate([[0], np.cumsum(self.shares[method, ::-1])])


def vgc_areas(shares: Array) -> Array:
    """The chance that the second method outscores the first, with ties counting half."""
    return np.asarray((np.cumsum(shares, axis=-1) - shares / 2) @ np.swapaxes(shares, -1, -2))


def gradings(scores: Array, levels: Array, groups: Sequence[str], seed: int) -> Iterator[Grading]:
    """`scores` is observer x image x method, NaN where missing. Images are resampled, and observers within groups."""
    random = np.random.default_rng(seed)
    _, images, methods = scores.shape
    image_draws = resampled(images, random).astype(np.float32)

    def shares_of(counts: Array) -> Array:
        return ratio(counts, counts.sum(axis=-1, keepdims=True))

    def grading(group: str, observer: int | None, counts: Array | None, shares: Array) -> Grading:
        mos, areas = with_interval(shares @ levels), with_interval(vgc_areas(shares))
        return Grading(group, observer, None if counts is None else counts[0].astype(int), shares[0], mos, areas)

    names = list(dict.fromkeys(groups))
    pooled, balanced = np.zeros((2, len(image_draws), methods, len(levels)))
    for name in names:
        members = [index for index, group in enumerate(groups) if group == name]
        total = np.zeros_like(pooled)
        for observer, draws in zip(members, resampled(len(members), random).T, strict=True):
            given = (scores[observer, :, :, None] == levels).reshape(images, -1).astype(np.float32)
            counts = (image_draws @ given).reshape(total.shape)
            total += draws[:, None, None] * counts
            yield grading(name, observer, counts, shares_of(counts))
        pooled += total
        balanced += shares_of(total) / len(names)
        yield grading(name, None, total, shares_of(total))
    yield grading(POOLED, None, pooled, shares_of(pooled))
    yield grading(WEIGHTED_EQUALLY, None, None, balanced)
