"""What all the statistics share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
RESAMPLES = 1000
NEGLIGIBLE = 1e-12  # a variance below this is rounding error
Z_95 = 1.959963984540054


class Undefined(Exception):
    """The data do not define this figure. The message says why."""


def ratio(above: Any, below: Any) -> Array:
    """NaN where there is nothing to divide by."""
    above, below = np.broadcast_arrays(np.asarray(above, float), np.asarray(below, float))
    return np.asarray(np.divide(above, below, out=np.full(above.shape, np.nan), where=below != 0))


def resampled(count: int, random: np.random.Generator) -> Array:
    """How often each of `count` units is drawn in each resample. Row 0 is the sample itself."""
    draws = random.multinomial(count, np.full(count, 1 / count), RESAMPLES)
    return np.vstack([np.ones(count), draws])


def with_interval(values: Array) -> Array:
    """From a figure and its resamples along axis 0, to the figure and its 95 % percentile limits."""
    ordered = np.sort(values[1:], axis=0)  # a resample that lacks the figure sorts last, as NaN
    last = np.maximum(np.isfinite(ordered).sum(axis=0, keepdims=True) - 1, 0)
    places = np.concatenate([np.floor(0.025 * last), np.ceil(0.975 * last)]).astype(int)
    return np.concatenate([values[:1], np.take_along_axis(ordered, places, axis=0)])
