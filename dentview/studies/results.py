"""What an analysis gives: statements, tables and plots. A figure is a finite number or is absent."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from dentview.studies.statistics.basics import Array, Undefined

FORMAT_VERSION = 1
REMARK = "remark"
Row = dict[str, Any]


def figures(compute: Callable[..., Any], *arguments: Any) -> Row:
    """The fields of a statistic, or the reason why there are none."""
    try:
        return asdict(compute(*arguments))
    except Undefined as reason:
        return cannot_assess(reason)


def cannot_assess(reason: object) -> Row:
    return {REMARK: f"Cannot assess: {reason}."}


def plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _plain_row(row: Row, reason: str) -> Row:
    cells = {name: plain(value) for name, value in row.items()}
    lacks_a_figure = any(cells[name] is None and row[name] is not None for name in row)
    return (cannot_assess(reason) if lacks_a_figure else {}) | cells


def _written(column: str, value: Any) -> str:
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if column == "p" or column.startswith("p_"):
        return "< 1e-300" if value < 1e-300 else f"{value:.1e}" if value < 0.0001 else f"{value:.4f}"
    return f"{value:.2e}" if 1e-12 < abs(value) < 0.001 else f"{round(value, 3) + 0:.{3 if abs(value) < 10 else 2}f}"


_CAPTIONS = {"low": "95 % low", "high": "95 % high", "p_holm": "p, Holm", "chi2": "χ²"}
_CAPTIONS |= {name: name for name in ("p", "t", "z", "df", "df1", "df2")}
_ABBREVIATIONS = {"mos", "ppv", "icc", "sd", "se", "rbl", "roc", "ms", "t", "r", "tr", "f1"}


def _caption(column: str) -> str:
    words = " ".join(word.upper() if word in _ABBREVIATIONS else word for word in column.split("_"))
    return _CAPTIONS.get(column, words[0].upper() + words[1:])


@dataclass(frozen=True)
class Table:
    key: str
    title: str
    columns: list[str]
    rows: list[Row]
    note: str = ""
    detail: bool = False  # for CSV and JSON, not for paper

    @property
    def header(self) -> list[str]:
        return [_caption(name) for name in self.columns]

    def cells(self, most_rows: int) -> list[list[str]]:
        columns = self.columns
        return [[_written(name, row.get(name)) for name in columns] for row in self.rows[:most_rows]]

    def footnote(self, most_rows: int) -> str:
        cut = f" The first {most_rows} of {len(self.rows):,} rows; CSV and JSON have them all."
        return (self.note + cut * (len(self.rows) > most_rows)).strip()


@dataclass(frozen=True, eq=False)
class Series:
    """One without a name is drawn faintly and stays out of the legend."""

    name: str
    x: Any
    y: Any
    style: Literal["line", "points", "guide"] = "line"
    limits: Any = None  # 2 x points


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    x_caption: str
    y_caption: str
    series: Sequence[Series]
    categories: Sequence[str] = ()  # the names of x = 0, 1, …
    y_range: tuple[float, float] | None = None


DIAGONAL = Series("", (0, 1), (0, 1), "guide")


@dataclass
class Results:
    title: str
    statements: list[str] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    headline: dict[str, Any] = field(default_factory=dict)  # at the top level of the JSON

    def add(
        self,
        key: str,
        title: str,
        rows: Iterable[Row],
        note: str = "",
        detail: bool = False,
        lacking: str = "there are too few answers",
    ) -> None:
        """`lacking` explains a figure that came out as no number."""
        if kept := [_plain_row(row, lacking) for row in rows]:
            columns = sorted({name: None for row in kept for name in row}, key=lambda name: name == REMARK)
            self.tables.append(Table(key, title, columns, kept, note, detail))

    def as_json(self) -> str:
        data = {"format_version": FORMAT_VERSION, "title": self.title, "statements": self.statements, **self.headline}
        return json.dumps(
            data | {"tables": {table.key: table.rows for table in self.tables}}, indent=1, allow_nan=False
        )


def least_complete(names: Sequence[str], missing: Array) -> str:
    """A misspelt name shows up here, as somebody with hardly any answers."""
    worst = [index for index in np.argsort(-missing, kind="stable")[:5] if missing[index]]
    return f"Most are those of {', '.join(f'{names[index]} ({missing[index]:,})' for index in worst)}."
