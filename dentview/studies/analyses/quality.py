"""Image quality: mean opinion scores, VGC and Wilcoxon tests."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from dentview.domain.wording import counted
from dentview.studies.results import DIAGONAL, Plot, Results, Row, Series, figures, least_complete, plain
from dentview.studies.scores import Scores
from dentview.studies.statistics.basics import RESAMPLES
from dentview.studies.statistics.grading import POOLED, WEIGHTED_EQUALLY, Grading, gradings
from dentview.studies.statistics.paired import holm, wilcoxon_greater

MOST_OBSERVER_CURVES = 50  # in one plot
MOST_CURVE_ROWS = 300_000
_CAPTIONS = {POOLED: "all, pooled", WEIGHTED_EQUALLY: "all, groups equal"}
_NO_SCORES = "a method has no scores here"


def analyse_scores(results: Results, scores: Scores, seed: int) -> None:
    results.statements += _statements(scores)
    results.headline["vgc_auc"] = {}
    if np.isnan(scores.values).all():
        return
    every = list(gradings(scores.values, scores.levels, scores.groups, seed))
    groups = [grading for grading in every if grading.observer is None]
    observers = [grading for grading in every if grading.observer is not None]
    pairs, methods = list(combinations(range(len(scores.methods)), 2)), scores.methods
    results.headline["vgc_auc"] = {
        grading.group: {f"{methods[a]} {methods[b]}": plain(grading.areas[0, a, b]) for a, b in pairs}
        for grading in groups
    }
    drawn = f"Limits are from {RESAMPLES:,} resamples of observers and images, seed {seed}."
    meaning = "The area is the chance that the second method outscores the first; 0.5 is no difference."
    results.add("mos", "Mean opinion scores", _mos_rows(scores, groups), drawn, lacking=_NO_SCORES)
    results.add("vgc", "VGC areas", _area_rows(scores, groups, pairs), f"{meaning} {drawn}", lacking=_NO_SCORES)
    results.add(
        "wilcoxon",
        "Paired Wilcoxon tests",
        _wilcoxon_rows(scores, pairs),
        "One-sided: the second method scores higher. Holm's adjustment is over the pairs of methods in each group. "
        "The test takes each observer's view of each image as independent, which the VGC limits do not.",
    )
    own = "Limits are from resamples of images."
    results.add("mos_by_observer", "Scores by observer", _mos_rows(scores, observers), own, lacking=_NO_SCORES)
    results.add(
        "vgc_by_observer", "VGC areas by observer", _area_rows(scores, observers, pairs), own, lacking=_NO_SCORES
    )
    if len(every) * len(pairs) * (len(scores.levels) + 1) > MOST_CURVE_ROWS:
        results.statements.append("The points of single observers' VGC curves are too many to list.")
        every = groups
    results.add("vgc_curves", "Points of the VGC curves", _curve_rows(scores, every, pairs), "", True, _NO_SCORES)
    shown = groups if len(groups) > 3 else groups[:1]  # with one group, both overall results repeat it
    results.plots += [_mos_plot(scores, shown), *(_vgc_plot(methods, shown, observers, *pair) for pair in pairs)]


def _statements(scores: Scores) -> Iterator[str]:
    (observers, images, methods), given = scores.values.shape, scores.values[np.isfinite(scores.values)]
    parts = [counted(observers, "observer"), counted(images, "image"), counted(methods, "method")]
    yield f"{', '.join(parts)}: {counted(given.size, 'score')}."
    if not given.size:
        yield "Cannot assess: nothing has been scored yet."
        return
    if missing := scores.values.size - given.size:
        lacking = np.isnan(scores.values).sum(axis=(1, 2))
        yield (
            f"Missing answers: {missing:,} of {scores.values.size:,}. Means and VGC areas use every score given; "
            f"Wilcoxon tests use complete pairs. {least_complete(scores.observers, lacking)}"
        )
    if observers == 1:
        yield "There is only one observer, so the limits reflect the choice of images alone."
    elif alone := [group for group in dict.fromkeys(scores.groups) if scores.groups.count(group) == 1]:
        yield f"With only one observer, the limits reflect the choice of images alone: {', '.join(alone)}."
    if images == 1:
        yield "There is only one image, so the limits say nothing about other images."
    if methods == 1:
        yield "There is only one method, so there is nothing to compare."
    if np.ptp(given) == 0:
        yield f"All scores are equal ({given[0]:g}): the methods cannot be told apart, and no test is possible."


def _whose(scores: Scores, grading: Grading) -> Row:
    observer = {} if grading.observer is None else {"observer": scores.observers[grading.observer]}
    return {"group": grading.group} | observer


def _mos_rows(scores: Scores, chosen: Sequence[Grading]) -> Iterator[Row]:
    for grading in chosen:
        for index, method in enumerate(scores.methods):
            row = _whose(scores, grading) | {"method": method}
            row |= zip(("mos", "low", "high"), grading.mos[:, index], strict=True)
            if grading.counts is not None:
                row["scores"] = grading.counts[index].sum()
                row |= zip((f"score_{level:g}" for level in scores.levels), grading.counts[index], strict=True)
            yield row


def _pair(scores: Scores, first: int, second: int) -> Row:
    return {"first": scores.methods[first], "second": scores.methods[second]}


def _area_rows(scores: Scores, chosen: Sequence[Grading], pairs: Sequence[tuple[int, int]]) -> Iterator[Row]:
    for grading in chosen:
        for a, b in pairs:
            area, low, high = grading.areas[:, a, b].tolist()
            yield _whose(scores, grading) | _pair(scores, a, b) | {"area": area, "low": low, "high": high}


def _curve_rows(scores: Scores, chosen: Sequence[Grading], pairs: Sequence[tuple[int, int]]) -> Iterator[Row]:
    for grading in chosen:
        curves = [grading.curve(method).tolist() for method in range(len(scores.methods))]
        for a, b in pairs:
            labels = _whose(scores, grading) | _pair(scores, a, b)
            for level, x, y in zip([None, *scores.levels[::-1].tolist()], curves[a], curves[b], strict=True):
                yield labels | {"at_least": level, "share_of_first": x, "share_of_second": y}


def _wilcoxon_rows(scores: Scores, pairs: Sequence[tuple[int, int]]) -> Iterator[Row]:
    groups = list(dict.fromkeys(scores.groups))
    for group in [POOLED, *groups * (len(groups) > 1)]:
        values = scores.values[[group in (POOLED, own) for own in scores.groups]]
        rows: list[Row] = [
            {"group": group} | _pair(scores, a, b) | figures(wilcoxon_greater, values[..., a], values[..., b])
            for a, b in pairs
        ]
        tested = [row for row in rows if "p" in row]
        for row, adjusted in zip(tested, holm([row["p"] for row in tested]), strict=True):
            row["p_holm"] = adjusted
        yield from rows


def _caption(grading: Grading) -> str:
    return _CAPTIONS.get(grading.group, grading.group)


def _mos_plot(scores: Scores, groups: Sequence[Grading]) -> Plot:
    places = np.arange(len(scores.methods))
    series = [Series(_caption(group), places, group.mos[0], "points", group.mos[1:]) for group in groups]
    span = float(scores.levels[0]), float(scores.levels[-1])
    return Plot("Mean opinion scores, with 95 % limits", "", "Score", series, scores.methods, span)


def _vgc_plot(methods: Sequence[str], groups: Sequence[Grading], observers: Sequence[Grading], a: int, b: int) -> Plot:
    series = [DIAGONAL, *(Series("", each.curve(a), each.curve(b)) for each in observers[:MOST_OBSERVER_CURVES])]
    for group in groups:
        if np.isfinite(area := group.areas[0, a, b]):
            series.append(Series(f"{_caption(group)}: {area:.3f}", group.curve(a), group.curve(b)))
    return Plot(f"VGC: {methods[a]} and {methods[b]}", methods[a], methods[b], series, y_range=(0, 1))
