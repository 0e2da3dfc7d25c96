"""The table and the curves that compare upscalers by what a classifier makes of their patches."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dentview.exchange.spreadsheets import csv_rows
from dentview.studies.statistics.roc import roc_curve

Array = NDArray[Any]
Curve = tuple[Array, Array]
_COLOURS = ("#999999", "#0072b2", "#56b4e9", "#009e73", "#e69f00", "#d55e00", "#cc79a7")
_SIDE, _BORDER = 300, 50


def precision_recall(chances: Array, has_loss: Array) -> Curve:
    """Recall and precision at each threshold, from the highest down."""
    false, true = (share[1:] for share in roc_curve(chances, has_loss))
    hits = true * has_loss.sum()
    return true, hits / (hits + false * (~has_loss).sum())


def measures(chances: Array, has_loss: Array) -> dict[str, float | None]:
    called = chances > 0.5

    def share(cases: Array) -> float | None:
        return float(cases.mean()) if len(cases) else None

    (false, true), (recall, precision) = roc_curve(chances, has_loss), precision_recall(chances, has_loss)
    return {
        "accuracy": share(called == has_loss),
        "precision": share(has_loss[called]),
        "sensitivity": share(called[has_loss]),
        "specificity": share(~called[~has_loss]),
        "npv": share(~has_loss[~called]),
        "roc_area": float(np.trapezoid(true, false)),
        "average_precision": float(np.diff(recall, prepend=0) @ precision),
    }


def write_study(out: Path, chances: Mapping[tuple[str, str], Array], has_loss: Array) -> None:
    """`chances` is keyed by classifier and upscaler."""
    rows = [
        {"classifier": name, "upscaler": method, "patches": str(len(has_loss))}
        | {key: "" if value is None else f"{value:.3f}" for key, value in measures(values, has_loss).items()}
        for (name, method), values in chances.items()
    ]
    with csv_rows(out / "paper-patches.table.csv", list(rows[0])) as write:
        for row in rows:
            write(row)
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    note = f"{has_loss.sum()} patches with bone loss and {(~has_loss).sum()} without, of patients left out of training."
    (out / "paper-patches.table.md").write_text(f"{note}\n\n{table}", encoding="utf-8")
    for name in dict.fromkeys(name for name, _ in chances):
        own = {method: values for (other, method), values in chances.items() if other == name}
        for kind, curve_of, axes in (
            ("roc", roc_curve, ("1 - specificity", "Sensitivity")),
            ("precision-recall", precision_recall, ("Recall", "Precision")),
        ):
            chart = _chart(name, axes, {method: curve_of(values, has_loss) for method, values in own.items()})
            (out / f"paper-patches.{name.lower()}-{kind}.svg").write_text(chart, encoding="utf-8")


def _chart(title: str, axes: tuple[str, str], curves: Mapping[str, Curve]) -> str:
    middle = _SIDE / 2
    parts = [
        f'<rect x="-{_BORDER}" y="-{_BORDER}" width="100%" height="100%" fill="white"/>',
        f'<rect width="{_SIDE}" height="{_SIDE}" fill="none" stroke="black"/>',
        f'<text x="{middle}" y="-15">{title}</text><text x="{middle}" y="{_SIDE + 38}">{axes[0]}</text>',
        f'<text transform="rotate(-90)" x="-{middle}" y="-35">{axes[1]}</text>',
    ]
    for tick in (0, 0.5, 1):
        parts.append(f'<text x="{_SIDE * tick}" y="{_SIDE + 18}">{tick}</text>')
        parts.append(f'<text x="-15" y="{_SIDE * (1 - tick) + 4}">{tick}</text>')
    for row, (method, curve) in enumerate(curves.items()):
        colour = _COLOURS[row % len(_COLOURS)]
        points = " ".join(f"{_SIDE * x:.1f},{_SIDE * (1 - y):.1f}" for x, y in zip(*curve, strict=True))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.5"/>')
        parts.append(f'<text x="{_SIDE + _BORDER}" y="{15 + 20 * row}" fill="{colour}">{method}</text>')
    box = f"-{_BORDER} -{_BORDER} {_SIDE + 3 * _BORDER} {_SIDE + 2 * _BORDER}"
    style = 'font-family="sans-serif" font-size="13" text-anchor="middle"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}" {style}>{"".join(parts)}</svg>\n'
