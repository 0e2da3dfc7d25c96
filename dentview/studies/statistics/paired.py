"""Two sets of values on the same units. A pair with a missing value is left out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats
from statsmodels.stats.multitest import multipletests

from dentview.studies.statistics.basics import NEGLIGIBLE, Z_95, Array, Undefined

MOST_EXACT_PAIRS = 50


def _differences(first: Array, second: Array, least: int) -> Array:
    differences = np.ravel(second - first)
    differences = differences[np.isfinite(differences)]
    if len(differences) < least:
        raise Undefined("there are too few complete pairs" if len(differences) else "there is no complete pair")
    return np.asarray(np.round(differences, 9))  # so that equal steps of a decimal scale tie


@dataclass(frozen=True)
class Wilcoxon:
    pairs: int
    unequal_pairs: int
    w: float
    p: float


def wilcoxon_greater(first: Array, second: Array) -> Wilcoxon:
    """One-sided: the second is higher."""
    differences = _differences(first, second, 1)
    unequal = differences[differences != 0]
    if not len(unequal):
        raise Undefined("the scores are equal in every pair")
    test = stats.wilcoxon(unequal, alternative="greater", correction=True, method="asymptotic")
    p = _exact_p(unequal) if len(unequal) <= MOST_EXACT_PAIRS else float(test.pvalue)
    return Wilcoxon(len(differences), len(unequal), float(test.statistic), p)


def _exact_p(differences: Array) -> float:
    """Over every choice of signs. scipy's exact test allows no ties, and scores are full of them."""
    ranks = np.rint(2 * stats.rankdata(np.abs(differences))).astype(int)
    chances = np.ones(1)
    for rank in ranks:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return float(chances[ranks[differences > 0].sum() :].sum())


def holm(p_values: Sequence[float]) -> list[float]:
    return [float(p) for p in multipletests(p_values, method="holm")[1]] if p_values else []


@dataclass(frozen=True)
class TTest:
    pairs: int
    difference: float
    low: float
    high: float
    t: float
    p: float


def paired_t(first: Array, second: Array) -> TTest:
    """Two-sided, of the second less the first."""
    differences = _differences(first, second, 2)
    if differences.var() < NEGLIGIBLE:
        raise Undefined(f"every pair differs by {differences[0]:.3g}")
    test = stats.ttest_1samp(differences, 0)
    low, high = map(float, test.confidence_interval())
    return TTest(len(differences), float(differences.mean()), low, high, float(test.statistic), float(test.pvalue))


@dataclass(frozen=True)
class BlandAltman:
    pairs: int
    bias: float
    sd: float
    lower_limit: float
    upper_limit: float


def bland_altman(first: Array, second: Array) -> BlandAltman:
    differences = _differences(first, second, 2)
    bias, sd = float(differences.mean()), float(differences.std(ddof=1))
    return BlandAltman(len(differences), bias, sd, bias - Z_95 * sd, bias + Z_95 * sd)
