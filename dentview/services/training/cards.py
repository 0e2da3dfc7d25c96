"""What a trained model's folder says about itself. It names no patient and no file."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

from dentview.domain.marks import TAGS
from dentview.domain.wording import counted
from dentview.domain.writing import replacing
from dentview.evaluation.scoreboard import Figure
from dentview.networks.catalogue import RECIPES
from dentview.services.datasets import LabelledImage

_WARNING = (
    "**For teaching and research. dentview is not a cleared medical device, and a dentist must check every finding.**"
)


def logged_losses(out: Path, recipe: str) -> list[dict[str, float]]:
    log = out / f"{recipe}.losses.jsonl"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def write_card(out: Path, recipe: str, method: str, trained: Sequence[LabelledImage], results: Sequence[str]) -> None:
    marks = Counter(mark.label for item in trained for mark in item.marks if mark.label not in TAGS)
    labels = ", ".join(f"{label} ({count})" for label, count in marks.most_common())
    images = counted(len(trained), "image")
    groups = counted(len({item.group for item in trained}), "patient or group", "patients or groups")
    paragraphs = [
        f"# Model card: {RECIPES[recipe].caption}",
        _WARNING,
        f"Trained on {date.today()} with the recipe `{recipe}`, on {images} of {groups}. {method}",
        f"Their marks: {labels or 'none'}. Who drew them, and how well, is not recorded.",
        *results,
    ]
    with replacing(out / f"{recipe}.md") as path:
        path.write_text("\n\n".join(paragraphs) + "\n", "utf-8")


def figures_table(figures: Mapping[str, Figure]) -> str:
    def row(name: str, figure: Figure) -> str:
        interval = "" if figure.low is None else f"{figure.low:.3f} to {figure.high:.3f}"
        return f"| `{name}` | {figure.value:.3f} | {interval} | {figure.count} |"

    head = ["| Measure | Value | 95 % interval | Count |", "| --- | --- | --- | --- |"]
    return "\n".join([*head, *(row(*each) for each in figures.items())])
