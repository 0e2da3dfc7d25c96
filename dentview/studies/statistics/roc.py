"""Figures of merit with the covariance of their errors. Ratings are treatment x reader x case."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from dentview.studies.statistics.basics import Array, Undefined


@dataclass(frozen=True, eq=False)
class Merit:
    figures: Array  # treatment x reader
    covariance: Array  # treatment x reader x treatment x reader


def _products(values: Array) -> Array:
    centred = values - values.mean(axis=-1, keepdims=True)
    return np.tensordot(centred, centred, (-1, -1))


def _jackknifed(figures: Array, leaving_one_out: Array) -> Merit:
    cases = leaving_one_out.shape[-1]
    return Merit(figures, _products(leaving_one_out) * (cases - 1) / cases)


def roc_areas(ratings: Array, diseased: Array, delong: bool = False) -> Merit:
    """Empirical areas, with ties counting half. The covariance is the jackknife's unless `delong`."""
    positives, negatives = int(diseased.sum()), int((~diseased).sum())
    if min(positives, negatives) < 2:
        raise Undefined("it takes at least two cases with the disease and two without")
    ranks = stats.rankdata(ratings, axis=-1)
    beats = ranks[..., diseased] - stats.rankdata(ratings[..., diseased], axis=-1)
    beaten = positives - (ranks[..., ~diseased] - stats.rankdata(ratings[..., ~diseased], axis=-1))
    wins = beats.sum(axis=-1, keepdims=True)
    areas = wins[..., 0] / (positives * negatives)
    if delong:
        parts = (beats / negatives, positives), (beaten / positives, negatives)
        return Merit(areas, np.sum([_products(share) / (count * (count - 1)) for share, count in parts], axis=0))
    without = (wins - beats) / ((positives - 1) * negatives), (wins - beaten) / (positives * (negatives - 1))
    return _jackknifed(areas, np.concatenate(without, axis=-1))


def hit_rates(hits: Array, chances: Array) -> Merit:
    """Sensitivity or specificity. The jackknife leaves out only the cases that offer a chance of a hit."""
    hits, chances = hits[..., chances > 0], chances[chances > 0]
    if len(chances) < 2:
        raise Undefined("fewer than two cases count towards it")
    total = hits.sum(axis=-1, keepdims=True)
    return _jackknifed(total[..., 0] / chances.sum(), (total - hits) / (chances.sum() - chances))


def roc_curve(ratings: Array, diseased: Array) -> tuple[Array, Array]:
    """One reader's false and true positive shares at each threshold."""
    thresholds = np.append(np.unique(ratings), np.inf)[::-1]
    false, true = (
        1 - np.searchsorted(np.sort(part), thresholds) / len(part) for part in (ratings[~diseased], ratings[diseased])
    )
    return false, true
