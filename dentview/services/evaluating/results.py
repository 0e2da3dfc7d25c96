"""An evaluation's results as JSON, CSV and a gallery of the worst cases."""

import html
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from dentview.clinical.findings import Findings
from dentview.domain.errors import DentviewError
from dentview.domain.marks import LANDMARKS, STRUCTURES, Label, having, upright_turns
from dentview.domain.orientation import Orientation
from dentview.domain.writing import replacing
from dentview.evaluation.cases import Case
from dentview.evaluation.scoreboard import Figure, Scoreboard
from dentview.exchange.spreadsheets import csv_rows
from dentview.imaging.display import Pyramid
from dentview.imaging.files import read_image
from dentview.imaging.painting import Shape
from dentview.services.loading import printable
from dentview.services.overlays import overlay, positioning_overlay
from dentview.services.rendering import render, upright_matrix

PICTURE_PIXELS = 700
_SHOWN = {
    "outlines": (Label.TOOTH, Label.BONE, *STRUCTURES),
    "teeth": (Label.TOOTH,),
    "bone loss": (Label.TOOTH, *LANDMARKS),
    "caries": (Label.CARIES,),
    "crowns": (Label.CROWN,),
    "gums": (Label.GUM,),
}
_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>The worst cases</title>
<style>body { font-family: sans-serif; background: #14171b; color: #dfe5ec; margin: 2em } a { color: #56b4e9 }
figure { margin: 0 0 2em } img { max-width: 49%; margin: 0.4em 0.5% 0 0 }</style>
<h1>The worst cases</h1><p>The truth is on the left, and what was found on the right.</p>"""


def write_figures(folder: Path, summary: Mapping[str, Any]) -> None:
    with replacing(folder / "scores.json") as path:
        path.write_text(json.dumps(summary, indent=1) + "\n")
    with (
        replacing(folder / "scores.csv") as path,
        csv_rows(path, ["measure", *(field.name for field in fields(Figure))]) as add_row,
    ):
        for name, figure in summary["measures"].items():
            add_row({"measure": name, **figure})


def figures_as_data(figures: Mapping[str, Figure]) -> dict[str, dict[str, Any]]:
    return {
        name: {key: round(value, 6) if isinstance(value, float) else value for key, value in asdict(figure).items()}
        for name, figure in figures.items()
    }


def write_gallery(folder: Path, board: Scoreboard, report: Callable[[DentviewError], None]) -> Iterator[None]:
    """Yields after each case. Files are named by task and rank, since an image's name may hold a patient's."""
    pictures = folder / "worst"
    pictures.mkdir(exist_ok=True)
    tasks = {task: task.replace(" ", "-") for task in board.worst}
    for earlier in [path for slug in tasks.values() for path in pictures.glob(f"{slug}-[0-9][0-9]-*.jpg")]:
        earlier.unlink()
    lines = [_HEAD, " · ".join(f'<a href="#{slug}">{task}</a>' for task, slug in tasks.items() if board.worst[task])]
    for task, slug in tasks.items():
        lines += [f'<h2 id="{slug}">{task.capitalize()}</h2>'] * bool(board.worst[task])
        for rank, (slip, case) in enumerate(board.worst[task], 1):
            names = {side: f"{slug}-{rank:02}-{side}.jpg" for side in ("truth", "found")}
            try:
                _paint(task, case, [pictures / name for name in names.values()])
            except DentviewError as error:
                report(error)
                continue
            caption = html.escape(printable(f"{rank}. {case.name}: {slip.caption}"))
            shown = "".join(f'<img src="worst/{name}" alt="{side}" loading="lazy">' for side, name in names.items())
            lines.append(f"<figure><figcaption>{caption}</figcaption>{shown}</figure>")
            yield
    with replacing(folder / "index.html") as path:
        path.write_text("\n".join(lines), "utf-8")


def _paint(task: str, case: Case, targets: list[Path]) -> None:
    pyramid = Pyramid(read_image(case.path))
    matrix, size = upright_matrix(case.truth.facts, Orientation(upright_turns(case.truth.marks)))
    zoom = PICTURE_PIXELS / float(np.max(size))
    for reading, target in zip((case.truth, case.found), targets, strict=True):
        if not render(pyramid, matrix * zoom, size * zoom, _shapes(task, reading)).save(str(target), quality=90):
            raise DentviewError(f"{target} cannot be written.")


def _shapes(task: str, reading: Findings) -> list[Shape]:
    if task == "positioning" and reading.positioning:
        return positioning_overlay(reading, reading.positioning)
    if task in _SHOWN:
        reading = Findings(having(reading.marks, Label.VIEW, *_SHOWN[task]), reading.facts)
    return [replace(shape, confirmed=True) for shape in overlay(reading)]
