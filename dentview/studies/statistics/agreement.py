"""Agreement between raters: kappas for categories, intraclass correlations for measurements."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from statsmodels.stats import inter_rater

from dentview.studies.statistics.basics import NEGLIGIBLE, Z_95, Array, Undefined, ratio

_ONE_CATEGORY = "every rating is the same, so chance explains all agreement"


def complete(ratings: Array) -> Array:
    """Of subjects x raters, the subjects that everybody rated."""
    ratings = ratings[np.isfinite(ratings).all(axis=1)]
    if ratings.shape[1] < 2:
        raise Undefined("it takes at least two raters")
    if len(ratings) < 2:
        raise Undefined("fewer than two items were rated by all")
    return ratings


@dataclass(frozen=True)
class Kappa:
    items: int
    kappa: float
    se: float
    low: float
    high: float


def cohen_kappa(first: Array, second: Array, linear: bool = False) -> Kappa:
    """Categories are whole numbers from 0."""
    ratings = complete(np.column_stack([first, second])).astype(int)
    if np.ptp(ratings) == 0:
        raise Undefined(_ONE_CATEGORY)
    table = np.zeros((ratings.max() + 1,) * 2)
    np.add.at(table, tuple(ratings.T), 1)
    with np.errstate(all="ignore"):  # its test against zero, unused here, may divide by zero
        result = inter_rater.cohens_kappa(table, wt="linear" if linear else None)
    kappa, se = float(result.kappa), max(float(result.var_kappa), 0) ** 0.5
    return Kappa(len(ratings), kappa, se, max(-1.0, kappa - Z_95 * se), min(1.0, kappa + Z_95 * se))


@dataclass(frozen=True)
class FleissKappa:
    items: int
    kappa: float
    z: float
    p: float


def fleiss_kappa(ratings: Array) -> FleissKappa:
    ratings = complete(ratings)
    if np.ptp(ratings) == 0:
        raise Undefined(_ONE_CATEGORY)
    table, (subjects, raters) = inter_rater.aggregate_raters(ratings)[0], ratings.shape
    kappa, shares = float(inter_rater.fleiss_kappa(table)), table.sum(axis=0) / table.sum()
    spread = shares * (1 - shares)
    variance = 2 * (1 - spread @ (1 - 2 * shares) / spread.sum() ** 2) / (subjects * raters * (raters - 1))
    z = kappa / float(variance) ** 0.5
    return FleissKappa(subjects, kappa, z, float(2 * stats.norm.sf(abs(z))))


def mean_squares(values: Array) -> tuple[float, float, float]:
    """Of a two-way table: between rows, between columns, and what is left."""
    (rows, columns), centred = values.shape, values - values.mean()
    by_row, by_column = centred.mean(axis=1, keepdims=True), centred.mean(axis=0, keepdims=True)
    sums = [columns * (by_row**2).sum(), rows * (by_column**2).sum(), ((centred - by_row - by_column) ** 2).sum()]
    between_rows, between_columns, rest = ratio(sums, [rows - 1, columns - 1, (rows - 1) * (columns - 1)]).tolist()
    return between_rows, between_columns, rest


@dataclass(frozen=True)
class Icc:
    items: int
    icc: float
    low: float
    high: float


ICC_FORMS = ("1,1", "2,1", "3,1", "1,k", "2,k", "3,k")


def icc(ratings: Array, form: str) -> Icc:
    """Shrout and Fleiss's six forms, from subjects x raters."""
    ratings = complete(ratings)
    n, k = ratings.shape
    subjects, raters, error = mean_squares(ratings)
    if subjects < NEGLIGIBLE:
        raise Undefined("the items do not differ from each other")
    within = (raters + (n - 1) * error) / n
    noise, df = (within, n * (k - 1.0)) if form[0] == "1" else (error, (n - 1.0) * (k - 1))
    bias = k * (raters - error) / n if form[0] == "2" else 0

    def single(signal: Array) -> Array:
        return ratio(signal - noise, signal + (k - 1) * noise + bias)

    if form[0] == "2" and within > NEGLIGIBLE:  # Satterthwaite's degrees of freedom
        r = float(single(np.array(subjects)))
        a, b = k * r * raters, (n * (1 + (k - 1) * r) - k * r) * error
        df = float(ratio((a + b) ** 2, a**2 / (k - 1) + b**2 / df))
    values = single(subjects * np.array([1, 1 / stats.f.isf(0.025, n - 1, df), stats.f.isf(0.025, df, n - 1)]))
    if form[2] == "k":
        values = ratio(k * values, np.maximum(1 + (k - 1) * values, 0))
    return Icc(n, *values.tolist())
