"""Each formula takes observations (rows x values) and weights (resamples x rows), and gives a figure per resample."""

from collections.abc import Callable

import numpy as np

from dentview.studies.statistics.basics import Array, ratio

Formula = Callable[[Array, Array], Array]
RIGHT, FALSE, MISSED = 1, 0, -1  # how a box fared


def _average(values: Array, weights: Array) -> Array:
    return ratio(weights @ values, weights.sum(axis=1))


def mean(rows: Array, weights: Array) -> Array:
    return _average(rows[:, 0], weights)


def pooled(rows: Array, weights: Array) -> Array:
    """The sum of the first values over the sum of the second."""
    return ratio(weights @ rows[:, 0], weights @ rows[:, 1])


def balanced_accuracy(rows: Array, weights: Array) -> Array:
    truth, found = rows.T
    sensitivity = ratio(weights @ (truth * found), weights @ truth)
    specificity = ratio(weights @ ((1 - truth) * (1 - found)), weights @ (1 - truth))
    return np.asarray((sensitivity + specificity) / 2)


def _kappa(rows: Array, weights: Array, cost: Callable[[Array, Array], Array]) -> Array:
    grades = np.unique(rows)
    truth, found = (weights @ (column[:, None] == grades) for column in rows.T)
    by_chance = ((truth @ cost(grades[:, None], grades)) * found).sum(axis=1)
    return 1 - ratio((weights @ cost(rows[:, 0], rows[:, 1])) * weights.sum(axis=1), by_chance)


def kappa(rows: Array, weights: Array) -> Array:
    return _kappa(rows, weights, lambda first, second: 1.0 * (first != second))


def quadratic_kappa(rows: Array, weights: Array) -> Array:
    return _kappa(rows, weights, lambda first, second: (first - second) ** 2)


def icc(rows: Array, weights: Array) -> Array:
    """Shrout and Fleiss's form 2,1 for two raters: absolute agreement of single measurements."""
    count, total, gap = weights.sum(axis=1), rows.sum(axis=1), rows[:, 0] - rows[:, 1]

    def mean_square(values: Array) -> Array:
        return ratio((_average(values**2, weights) - _average(values, weights) ** 2) * count, 2 * (count - 1))

    subjects, error = mean_square(total), mean_square(gap)
    return ratio(subjects - error, subjects + error + _average(gap, weights) ** 2 - ratio(2 * error, count))


def _counts_down_to_each_score(scores: Array, weights: Array, *kinds: Array) -> list[Array]:
    """Equal scores are passed together, so that the order of the rows decides nothing."""
    order = np.argsort(-scores)
    last_of_equals = np.append(np.diff(scores[order]) != 0, True)
    return [np.cumsum((weights * kind)[:, order], axis=1)[:, last_of_equals] for kind in kinds]


def auroc(rows: Array, weights: Array) -> Array:
    truth, scores = rows.T
    true, false = _counts_down_to_each_score(scores, weights, truth, 1 - truth)
    heights = true - np.diff(true, axis=1, prepend=0) / 2
    return ratio((heights * np.diff(false, axis=1, prepend=0)).sum(axis=1), true[:, -1] * false[:, -1])


def mean_average_precision(rows: Array, weights: Array) -> Array:
    """From (class, score, how it fared): the 11-point average precision, averaged over the classes that occur."""
    classes = rows[:, 0]
    each = np.array([_average_precision(rows[classes == c], weights[:, classes == c]) for c in np.unique(classes)])
    return ratio(np.nansum(each, axis=0), np.isfinite(each).sum(axis=0))


def _average_precision(rows: Array, weights: Array) -> Array:
    _, scores, fared = rows.T
    right, false = _counts_down_to_each_score(scores, weights, fared == RIGHT, fared == FALSE)
    wanted, precision = weights @ (fared != FALSE), np.nan_to_num(ratio(right, right + false))
    best = [(precision * (10 * right >= tenths * wanted[:, None])).max(axis=1) for tenths in range(11)]
    return np.where(wanted > 0, np.mean(best, axis=0), np.nan)
