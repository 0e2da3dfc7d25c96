"""Compares a model with the shipped one on a workspace's reviewed images, in plain words."""

from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

from dentview.domain.errors import DentviewError
from dentview.domain.wording import counted
from dentview.evaluation.scoreboard import Figure, Scoreboard
from dentview.imaging.files import content_hash
from dentview.services.datasets import reviewed_images
from dentview.services.evaluating.sides import MarksSide, ModelSide, case_of
from dentview.services.models import Model
from dentview.workspace.store import Workspace

FEW_IMAGES = 30
# Each measure's caption, what it counts, and the factor and unit that it is shown with.
_PLAIN = {
    "f1_teeth": ("Teeth agreed on", ("tooth", "teeth"), 100, "%"),
    "dice_bone": ("Overlap of the bone outlines", ("image", ""), 100, "%"),
    "rbl_error_points": ("Error in bone loss (lower is better)", ("site", ""), 1, "points"),
    "stage_right": ("Teeth given your stage", ("tooth", "teeth"), 100, "%"),
    "caries_sensitivity": ("Your lesions that it found", ("lesion", ""), 100, "%"),
    "caries_precision": ("Its lesions that you marked too", ("lesion", ""), 100, "%"),
    "positioning_accuracy": ("Positioning judged alike", ("image", ""), 100, "%"),
    "gingivitis_accuracy": ("Gum sites judged alike", ("site", ""), 100, "%"),
}


@dataclass(frozen=True)
class Comparison:
    rows: list[tuple[str, str, str]]  # a measure, the model's figure and the shipped model's
    notes: list[str]


def compare_with_shipped(model: Model, folder: Path) -> Generator[tuple[int, int] | Comparison, None, None]:
    """Yields the images done and in all, and then the result."""
    with Workspace.open(folder) as workspace:
        reviewed = reviewed_images(workspace)
    if not reviewed:
        raise DentviewError("No image in this workspace has been reviewed. Accept, correct or reject marks first.")
    learnt, boards = model.trained_on(), {ModelSide(each): Scoreboard() for each in (model, Model())}
    truth, seen, unreadable = MarksSide(reviewed, from_workspace=True), 0, 0
    for done, item in enumerate(reviewed):
        yield done, len(reviewed)
        try:
            if learnt and content_hash(item.path) in learnt:
                seen += 1
                continue
            cases = [case_of(item, truth, side) for side in boards]
        except DentviewError:
            unreadable += 1
            continue
        for board, case in zip(boards.values(), cases, strict=True):
            board.add(case)
    left_out = [f"Left out: {counted(seen, 'image')} that this model was trained on."] * bool(seen)
    left_out += [f"Left out: {counted(unreadable, 'image')} that could not be read."] * bool(unreadable)
    if not (count := len(reviewed) - seen - unreadable):
        raise DentviewError(" ".join(["No reviewed image is left to compare on.", *left_out]))
    notes = [f"Scored against the reviewed marks on {counted(count, 'image')}. Brackets hold the 95 % interval."]
    notes += ["So few images say little."] * (count < FEW_IMAGES) + left_out
    notes += ["This model does not list its training images; any among these flatter it."] * (learnt is None)
    notes += ["Reviewed marks start from a model's proposals, which favours the model that made them."]
    own, shipped = (board.figures() for board in boards.values())
    rows = [
        (caption, _written(name, own.get(name)), _written(name, shipped.get(name)))
        for name, (caption, *_) in _PLAIN.items()
        if name in own or name in shipped
    ]
    own_time, shipped_time = (f"{side.seconds_per_image:.2f} s" for side in boards)
    yield Comparison([*rows, ("Time for one image", own_time, shipped_time)], notes)


def _written(name: str, figure: Figure | None) -> str:
    if figure is None:
        return "nothing to measure"
    _, nouns, factor, unit = _PLAIN[name]
    text = f"{factor * figure.value:.1f} {unit}"
    if figure.low is not None and figure.high is not None:
        text += f" ({factor * figure.low:.1f}–{factor * figure.high:.1f})"
    return f"{text}, {counted(figure.count, *nouns)}"
