"""Comparisons that allow for several lesions on one image."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from statsmodels.genmod import cov_struct, families
from statsmodels.genmod.generalized_estimating_equations import GEE

from dentview.studies.statistics.basics import Z_95, Array, Undefined, ratio, resampled, with_interval

HITS, FALSE_MARKS, MISSES = range(3)  # the columns of a reading's counts, which have a row for each image
MOST_STEPS, SETTLED_WITHIN = 25, 0.001


def logistic_gee(outcome: Array, terms: Array, clusters: Array, exchangeable: bool = False) -> tuple[Array, Array]:
    """The coefficients, the intercept first, and their robust standard errors.

    It starts and stops as R's gee does, so that the two agree in every digit.
    """
    correlation = cov_struct.Exchangeable() if exchangeable else cov_struct.Independence()
    design, sizes = np.column_stack([np.ones(len(outcome)), terms]), np.unique(clusters, return_counts=True)[1]
    if exchangeable and sizes @ (sizes - 1) / 2 <= design.shape[1]:
        raise Undefined("too few marks share an image to estimate their correlation")
    model = GEE(outcome, design, clusters, family=families.Binomial(), cov_struct=correlation, update_dep=False)
    fit = model.fit(ctol=np.inf)  # one step, from the ordinary logistic regression
    settled = not exchangeable
    for _ in range(MOST_STEPS):
        if settled:
            return np.asarray(fit.params), np.sqrt(np.maximum(np.diag(fit.cov_robust), 0))
        correlation.update(before := fit.params.copy())
        if not -0.99 / (sizes.max() - 1) < correlation.dep_params < 0.99:
            break
        fit = model.fit(start_params=before.copy(), ctol=np.inf)
        settled = np.allclose(fit.params, before, rtol=SETTLED_WITHIN)
    raise Undefined("an exchangeable correlation does not fit these data")


@dataclass(frozen=True)
class OddsRatio:
    odds_ratio: float
    low: float
    high: float
    p: float


def compare_shares(first: Array, second: Array, exchangeable: bool = False) -> OddsRatio:
    """Each is images x (successes, failures). The odds of the second against those of the first."""
    counts = np.stack([first, second]).astype(int)
    if not counts.sum(axis=1).all():
        raise Undefined("a reading has no count, or a share of 0 or 100 %, and so no odds")
    reading, image, failed = (np.repeat(index.ravel(), counts.ravel()) for index in np.indices(counts.shape))
    if len(np.unique(image)) < 2:
        raise Undefined("it takes at least two images")
    coefficients, errors = logistic_gee(1.0 - failed, reading, image, exchangeable)
    slope, se = float(coefficients[1]), float(errors[1])
    if se < 1e-6:
        raise Undefined("the difference is the same on every image")
    odds, low, high = np.exp([slope, slope - Z_95 * se, slope + Z_95 * se]).tolist()
    return OddsRatio(odds, low, high, float(2 * stats.norm.sf(abs(slope) / se)))


def resampled_f1(counts: Array, seed: int) -> Array:
    """F1, then its resamples. One seed draws the same images for every reading."""
    totals = resampled(len(counts), np.random.default_rng(seed)) @ counts
    return ratio(2 * totals[:, HITS], totals[:, HITS] + totals.sum(axis=1))


@dataclass(frozen=True)
class Difference:
    difference: float
    low: float
    high: float
    p: float


def compare_f1(first: Array, second: Array, seed: int) -> Difference:
    if len(first) < 2:
        raise Undefined("it takes at least two images")
    differences = resampled_f1(second, seed) - resampled_f1(first, seed)
    if np.isnan(differences[0]):
        raise Undefined("there is neither a lesion nor a mark")
    drawn = differences[1:][np.isfinite(differences[1:])]
    rarer_side = int(min((drawn <= 0).sum(), (drawn >= 0).sum()))
    difference, low, high = with_interval(differences).tolist()
    return Difference(difference, low, high, min(1.0, 2 * (rarer_side + 1) / (len(drawn) + 1)))
