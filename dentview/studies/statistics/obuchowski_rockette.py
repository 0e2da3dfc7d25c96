"""The Obuchowski-Rockette test for several readers, with Hillis's degrees of freedom."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from dentview.studies.statistics.agreement import mean_squares
from dentview.studies.statistics.basics import NEGLIGIBLE, Z_95, Array, Undefined
from dentview.studies.statistics.roc import Merit

MOST_DF = 1e6  # stands for infinity, where readers do not vary at all


@dataclass(frozen=True)
class Components:
    ms_t: float
    ms_r: float
    ms_tr: float
    var_error: float
    cov1: float  # one reader, two treatments
    cov2: float  # two readers, one treatment
    cov3: float  # two readers, two treatments


@dataclass(frozen=True)
class RandomReaders:
    f: float
    df1: int
    df2: float
    p: float
    se: float  # of a difference between two treatments


@dataclass(frozen=True)
class FixedReaders:
    chi2: float
    df: int
    p: float
    se: float


@dataclass(frozen=True)
class Interval:
    low: float
    high: float


def _mean(values: Array) -> float:
    return float(values.mean()) if values.size else float("nan")


def components(merit: Merit) -> Components:
    treatment, reader, other_treatment, other_reader = np.ix_(*map(range, merit.covariance.shape))
    same_treatment, same_reader = treatment == other_treatment, reader == other_reader
    kinds = [t & r for r in (same_reader, ~same_reader) for t in (same_treatment, ~same_treatment)]
    return Components(*mean_squares(merit.figures), *(_mean(merit.covariance[kind]) for kind in kinds))


def _size(merit: Merit, least_treatments: int, least_readers: int) -> tuple[int, int]:
    treatments, readers = merit.figures.shape
    if treatments < least_treatments:
        raise Undefined("there is only one treatment")
    if readers < least_readers:
        raise Undefined("one reader says nothing about readers in general")
    return treatments, readers


def _varying(error: float) -> float:
    if error < NEGLIGIBLE:
        raise Undefined("the results do not vary between readers or cases")
    return error


def _hillis_df(error: float, mean_square: float, df: int) -> float:
    return min(MOST_DF, df * (error / mean_square) ** 2) if mean_square > NEGLIGIBLE else MOST_DF


def random_readers(merit: Merit) -> RandomReaders:
    (treatments, readers), parts = _size(merit, 2, 2), components(merit)
    error = _varying(parts.ms_tr + readers * max(parts.cov2 - parts.cov3, 0))
    f, df2 = parts.ms_t / error, _hillis_df(error, parts.ms_tr, (treatments - 1) * (readers - 1))
    return RandomReaders(
        f, treatments - 1, df2, float(stats.f.sf(f, treatments - 1, df2)), (2 * error / readers) ** 0.5
    )


def fixed_readers(merit: Merit) -> FixedReaders:
    (treatments, readers), parts = _size(merit, 2, 1), components(merit)
    shared = (readers - 1) * max(parts.cov2 - parts.cov3, 0) if readers > 1 else 0
    error = _varying(parts.var_error - parts.cov1 + shared)
    chi2 = (treatments - 1) * parts.ms_t / error
    return FixedReaders(chi2, treatments - 1, float(stats.chi2.sf(chi2, treatments - 1)), (2 * error / readers) ** 0.5)


def difference_interval(difference: float, test: RandomReaders | FixedReaders) -> Interval:
    reach = test.se * (float(stats.t.isf(0.025, test.df2)) if isinstance(test, RandomReaders) else Z_95)
    return Interval(difference - reach, difference + reach)


def treatment_interval(merit: Merit, treatment: int) -> Interval:
    """For random readers and cases, from this treatment's data alone."""
    (_, readers), figures = _size(merit, 1, 2), merit.figures[treatment]
    between = float(figures.var(ddof=1))
    cov2 = _mean(merit.covariance[treatment, :, treatment][~np.eye(readers, dtype=bool)])
    error = _varying(between + readers * max(cov2, 0))
    reach = float(stats.t.isf(0.025, _hillis_df(error, between, readers - 1))) * (error / readers) ** 0.5
    return Interval(max(0.0, float(figures.mean()) - reach), min(1.0, float(figures.mean()) + reach))
