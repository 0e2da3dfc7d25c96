"""Scores a freshly trained model on the images that were held back."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev

from dentview.detection.caries_blobs import DEFAULT_THRESHOLD
from dentview.domain.marks import Label
from dentview.evaluation.cases import Case
from dentview.evaluation.scoreboard import Figure, Scoreboard
from dentview.imaging.files import read_image
from dentview.services.datasets import LabelledImage
from dentview.services.document import findings_for, proposed_marks
from dentview.services.evaluating.sides import MarksSide, ModelSide, case_of
from dentview.services.loading import facts_of
from dentview.services.models import LoadedModel, Model
from dentview.services.training.cards import figures_table
from dentview.training.splits import Part

Tracker = Callable[[Sequence[LabelledImage], str], Iterable[LabelledImage]]  # shows progress under a caption
TASKS_OF = {
    "radiograph": ("outlines", "teeth", "bone loss", "caries", "positioning"),
    "photo": ("crowns", "gums"),
    "paper-bone-loss": ("outlines", "teeth", "bone loss"),
    "paper-caries": ("outlines", "caries"),
    "paper-alexnet": ("positioning",),
    "paper-unet-alexnet": ("positioning",),
    "paper-gingivitis": ("gums",),
}
_THRESHOLDS = (0.2, 0.35, 0.5, DEFAULT_THRESHOLD, 0.8)


def held_out_results(
    recipe: str, folder: Path, held: Mapping[Part, Sequence[LabelledImage]], track: Tracker
) -> tuple[dict[str, Figure], list[str]]:
    """The figures of the recipe's tasks on the test part, and paragraphs for the card."""
    model, tasks, board = Model.at(folder), TASKS_OF[recipe], Scoreboard()
    truth, found = MarksSide(held[Part.TEST]), ModelSide(model)
    for item in track(held[Part.TEST], "Testing"):
        board.add(case_of(item, truth, found))
    figures = {name: figure for name, figure in board.figures().items() if figure.task in tasks}
    if not figures:
        return {}, ["No image that was held back could test it, so **nothing is known of its accuracy**."]
    text = ["## On patients that it did not train on", figures_table(figures)]
    if "caries" in tasks and held[Part.VALIDATION]:
        text += _caries_sweep(model, track(held[Part.VALIDATION], "Validating"))
    return figures, text


def _caries_sweep(model: Model, items: Iterable[LabelledImage]) -> list[str]:
    loaded, boards = LoadedModel(model), {threshold: Scoreboard() for threshold in _THRESHOLDS}
    for item in (item for item in items if Label.CARIES in item.labelled):
        image = read_image(item.path)
        reading, facts = loaded.read(image), facts_of(image)
        truth = findings_for(list(item.marks), facts)
        for threshold, board in boards.items():
            found = findings_for(proposed_marks(reading, facts, threshold), facts)
            board.add(Case(item.name, item.path, item.group, frozenset({Label.CARIES}), truth, found))
    scores = {threshold: board.figures().get("caries_f1") for threshold, board in boards.items()}
    listed = ", ".join(f"{figure.value:.2f} at {threshold}" for threshold, figure in scores.items() if figure)
    return [f"Caries F1 on the validation fold, by the slider's threshold: {listed}."] * bool(listed)


def across_folds(folds: Sequence[Mapping[str, Figure]]) -> str:
    """A Markdown table of each measure's mean and standard deviation."""
    lines = ["| Measure | Mean | SD | Folds | Count |", "| --- | --- | --- | --- | --- |"]
    for name in dict.fromkeys(name for fold in folds for name in fold):
        figures = [fold[name] for fold in folds if name in fold]
        values = [figure.value for figure in figures]
        spread = f"{stdev(values):.3f}" if len(values) > 1 else ""
        lines.append(f"| `{name}` | {fmean(values):.3f} | {spread} | {len(values)} | {sum(f.count for f in figures)} |")
    return "\n".join(lines)
