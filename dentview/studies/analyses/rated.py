"""Rated cases: ROC areas, sensitivity and specificity, compared over several readers."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import numpy as np

from dentview.domain.wording import counted
from dentview.studies.results import (
    DIAGONAL,
    REMARK,
    Plot,
    Results,
    Row,
    Series,
    cannot_assess,
    figures,
    least_complete,
)
from dentview.studies.scores import Ratings
from dentview.studies.statistics import obuchowski_rockette as tests
from dentview.studies.statistics.basics import Undefined
from dentview.studies.statistics.roc import Merit, hit_rates, roc_areas, roc_curve

RANDOM, FIXED = "random_readers_random_cases", "fixed_readers_random_cases"
_NO_TEST = {"f": None, "df2": None, "p": None}
_MOST_NAMED_READERS = 8


def analyse_ratings(results: Results, ratings: Ratings, threshold: float | None) -> None:
    """A rating at or above `threshold` calls a case diseased."""
    whole = np.isfinite(ratings.values).all(axis=(0, 1))
    values, diseased = ratings.values[..., whole], ratings.diseased[whole]
    names = ratings.treatments, ratings.readers
    sizes = counted(len(names[1]), "reader"), counted(len(names[0]), "treatment"), counted(len(diseased), "case")
    results.statements.append(f"{', '.join(sizes)}: {diseased.sum()} with the disease, {(~diseased).sum()} without.")
    if not whole.all():
        results.statements.append(
            f"Missing answers: {np.isnan(ratings.values).sum():,}. The test needs every reader's rating under every "
            f"treatment, which leaves out {counted(int((~whole).sum()), 'case')} of {len(ratings.diseased):,}. "
            + least_complete(ratings.readers, np.isnan(ratings.values).sum(axis=(0, 2)))
        )
    if values.size and np.ptp(values) == 0:
        results.statements.append("All ratings are equal, so they tell no case from another.")
    results.headline |= compare_treatments(results, "roc_area", "ROC area", *names, lambda: roc_areas(values, diseased))
    delong = figures(lambda: tests.random_readers(roc_areas(values, diseased, delong=True)))
    results.headline[f"delong_{RANDOM}"] = _NO_TEST | delong
    results.add("roc_area_delong", "ROC area: the test for random readers with DeLong's covariances", [delong])
    if threshold is not None:
        for key, right, counts in (
            ("sensitivity", values >= threshold, diseased),
            ("specificity", values < threshold, ~diseased),
        ):
            title = f"{key.capitalize()} at a rating of {threshold:g} or more"
            results.headline[key] = compare_treatments(
                results, key, title, *names, lambda right=right, counts=counts: hit_rates(right * 1.0, counts * 1.0)
            )
    for treatment, by_reader in zip(ratings.treatments, values, strict=True) if len(set(diseased)) == 2 else ():
        series = [
            Series(f"reader {reader}" * (len(by_reader) <= _MOST_NAMED_READERS), *roc_curve(own, diseased))
            for reader, own in zip(ratings.readers, by_reader, strict=True)
        ]
        title = f"ROC curves, treatment {treatment}"
        results.plots.append(Plot(title, "1 – specificity", "Sensitivity", [DIAGONAL, *series], y_range=(0, 1)))


def compare_treatments(
    results: Results,
    key: str,
    title: str,
    treatments: Sequence[str],
    readers: Sequence[str],
    measure: Callable[..., Merit],
    note: str = "",
) -> dict[str, Row]:
    """Adds the Obuchowski-Rockette tables for one figure of merit, and returns its two tests."""
    try:
        merit = measure()
    except Undefined as reason:
        results.statements.append(f"{title} cannot be compared: {reason}.")
        return {RANDOM: _NO_TEST | cannot_assess(reason)}
    means = [
        {"treatment": name, "mean": merit.figures[index].mean()} | figures(tests.treatment_interval, merit, index)
        for index, name in enumerate(treatments)
    ]
    by_reader = [
        {"treatment": treatments[t], "reader": readers[r], key: value}
        for (t, r), value in np.ndenumerate(merit.figures)
    ]
    random, fixed = figures(tests.random_readers, merit), figures(tests.fixed_readers, merit)
    if REMARK in random:
        results.statements.append(f"{title}, test for random readers. {random[REMARK]}")
    rows = [{"readers": "random"} | random, {"readers": "fixed"} | fixed]
    note = f"Cases are random; covariances are from the jackknife. {note}"
    results.add(key, f"{title}: by treatment", means, "Limits are for random readers and random cases.")
    results.add(f"{key}_by_reader", f"{title}: by reader", by_reader)
    results.add(f"{key}_test", f"{title}: Obuchowski-Rockette test", rows, note)
    results.add(f"{key}_differences", f"{title}: the first less the second", _differences(merit, treatments))
    parts = [figures(tests.components, merit)]
    results.add(
        f"{key}_components", f"{title}: variance components", parts, lacking="it takes two readers and treatments"
    )
    return {RANDOM: _NO_TEST | random, FIXED: fixed}


def _differences(merit: Merit, treatments: Sequence[str]) -> Iterator[Row]:
    means = merit.figures.mean(axis=1).tolist()
    for readers, test in (("random", tests.random_readers), ("fixed", tests.fixed_readers)):
        try:
            outcome = test(merit)
        except Undefined:
            continue  # the table of tests says why
        for a, b in combinations(range(len(treatments)), 2):
            row = {
                "readers": readers,
                "first": treatments[a],
                "second": treatments[b],
                "difference": means[a] - means[b],
            }
            yield row | figures(tests.difference_interval, means[a] - means[b], outcome)
