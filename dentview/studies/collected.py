"""Scores or ratings that were collected elsewhere, from a spreadsheet."""

import math
from pathlib import Path

import numpy as np

from dentview.domain.errors import DentviewError
from dentview.studies.scores import MOST_IMAGES, MOST_LEVELS, MOST_METHODS, MOST_OBSERVERS, ONE_GROUP, Ratings, Scores
from dentview.studies.sheets import Sheet, read_sheet
from dentview.studies.statistics.basics import Array
from dentview.studies.statistics.grading import POOLED, WEIGHTED_EQUALLY

SCORE_COLUMNS = ("observer", "group", "image", "method", "score")
RATING_COLUMNS = ("reader", "treatment", "case", "truth", "rating")
MOST_CELLS, MOST_READINGS = 20_000_000, 2000
_TRUTHS = dict.fromkeys(("1", "1.0", "1,0", "1.00", "1,00", "true", "yes", "y", "positive"), True)
_TRUTHS |= dict.fromkeys(("0", "0.0", "0,0", "0.00", "0,00", "false", "no", "n", "negative"), False)


def read_collected(path: Path, encoding: str) -> tuple[Scores | Ratings, list[str]]:
    """With what should be said about the file."""
    sheet = read_sheet(path, (SCORE_COLUMNS, RATING_COLUMNS), "group", encoding)
    return _scores(sheet) if "score" in sheet.columns else _ratings(sheet)


def _within(sheet: Sheet, count: int, most: int, what: str) -> None:
    if count > most:
        raise DentviewError(f"{sheet.name} has {count:,} {what}, and the limit is {most:,}.")


def _filled(sheet: Sheet, column: str, axes: dict[str, Array]) -> tuple[Array, list[str]]:
    shape, numbers = tuple(int(codes.max()) + 1 for codes in axes.values()), sheet.numbers(column)
    _within(sheet, math.prod(shape), MOST_CELLS, f"combinations of {', '.join(axes)}")
    rows = np.flatnonzero(np.isfinite(numbers))
    if not len(rows):
        raise DentviewError(f"{sheet.name} holds no {column}.")
    places, values = np.ravel_multi_index(tuple(axes.values()), shape)[rows], np.full(shape, np.nan)
    _, first, repeated = np.unique(places, return_index=True, return_inverse=True)
    earlier = rows[first][repeated]
    for clash in np.flatnonzero(numbers[rows] != numbers[earlier])[:1]:
        problem = f"line {sheet.lines[earlier[clash]]} gives another {column} for the same {', '.join(axes)}"
        raise sheet.refuse(rows[clash], f"{problem}; keep one of the two")
    values.flat[places] = numbers[rows]
    repeats = len(rows) - len(first)
    return values, [f"Rows that repeat an earlier one were counted once: {repeats:,}."] * bool(repeats)


def _scores(sheet: Sheet) -> tuple[Scores, list[str]]:
    (names, name_codes), (images, image_codes) = sheet.names("observer"), sheet.names("image")
    methods, method_codes = sheet.names("method")
    groups, group_codes = [ONE_GROUP], np.zeros_like(name_codes)
    if any(sheet.columns.get("group", [()])[0]):
        groups, group_codes = sheet.names("group")
    if taken := {POOLED, WEIGHTED_EQUALLY} & set(groups):
        raise DentviewError(f"{sheet.name} has a group named {taken.pop()}, which is the name of a result. Rename it.")
    # Each group may number its observers from 1.
    people, observer_codes = np.unique(group_codes * len(names) + name_codes, return_inverse=True)
    _within(sheet, len(people), MOST_OBSERVERS, "observers")
    _within(sheet, len(images), MOST_IMAGES, "images")
    _within(sheet, len(methods), MOST_METHODS, "methods")
    axes = {"observer": observer_codes, "image": image_codes, "method": method_codes}
    values, remarks = _filled(sheet, "score", axes)
    levels = np.unique(values[np.isfinite(values)])
    _within(sheet, len(levels), MOST_LEVELS, "different scores")
    if len(people) > len(names):
        remarks.append("An observer's name that occurs in several groups stands for a different person in each.")
    observers = [names[person % len(names)] for person in people]
    return Scores(observers, [groups[person // len(names)] for person in people], methods, levels, values), remarks


def _ratings(sheet: Sheet) -> tuple[Ratings, list[str]]:
    (treatments, treatment_codes), (readers, reader_codes) = sheet.names("treatment"), sheet.names("reader")
    (cases, case_codes), (texts, codes) = sheet.names("case"), sheet.columns["truth"]
    _within(sheet, len(treatments), MOST_METHODS, "treatments")
    _within(sheet, len(treatments) * len(readers), MOST_READINGS, "combinations of treatment and reader")
    for index, text in enumerate(texts):
        if text.lower() not in _TRUTHS:
            raise sheet.refuse_text("truth", index, "must be 1 for diseased or 0 for not")
    truths = np.array([_TRUTHS[text.lower()] for text in texts])[codes]
    diseased = truths[np.unique(case_codes, return_index=True)[1]]
    for row in np.flatnonzero(diseased[case_codes] != truths)[:1]:
        raise sheet.refuse(int(row), f"case {cases[case_codes[row]][:40]} has another truth further up")
    axes = {"treatment": treatment_codes, "reader": reader_codes, "case": case_codes}
    values, remarks = _filled(sheet, "rating", axes)
    return Ratings(treatments, readers, diseased, values), remarks
