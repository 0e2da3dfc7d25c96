"""dentview evaluate"""

import json
import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tqdm import tqdm

from dentview.cli import evaluate_upscalers
from dentview.cli.options import add_mapping, whole
from dentview.cli.progress import Problems, files_in
from dentview.clinical.sizes import RECEPTOR_LENGTHS_MM
from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label
from dentview.domain.wording import counted
from dentview.evaluation.scoreboard import Figure, Scoreboard
from dentview.exchange.annotations.labels import parse_mapping
from dentview.services.batch import with_distinct_names
from dentview.services.datasets import LabelledImage, is_left_out, labelled_images
from dentview.services.evaluating.results import figures_as_data, write_figures, write_gallery
from dentview.services.evaluating.sides import MarksSide, ModelSide, Side, case_of
from dentview.services.models import Model
from dentview.workspace.store import DATABASE_FILE

SHIPPED = "shipped"


def add_arguments(parser: ArgumentParser) -> None:
    kinds = f"X and Y are each annotations (a file or folder), a workspace, a model's folder, or the word {SHIPPED}."
    add = parser.add_argument_group("to score a model or marks", kinds).add_argument
    add("--truth", metavar="X", help="what counts as right")
    add("--found", metavar="Y", help="what is scored")
    add("--images", type=Path, metavar="DIR", help="where the images are (default: with the annotations)")
    add("--out", type=Path, metavar="DIR", help="write scores.json, scores.csv and a gallery of the worst cases")
    add("--left-out", action="store_true", help="score only the images that training leaves out")
    each: dict[str, Any] = {"action": "append", "default": []}
    add("--long-side", type=_long_side, metavar="PATTERN=MM", help="for images without a scale, as 'pa*=30'", **each)
    add_mapping(parser)
    add("--seed", type=whole, default=0, help="for the intervals (default: 0)")
    evaluate_upscalers.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def _long_side(text: str) -> tuple[str, float]:
    pattern, _, number = text.rpartition("=")
    least, most = RECEPTOR_LENGTHS_MM
    if not number.replace(".", "", 1).isdecimal() or not least <= float(number) <= most:
        raise ArgumentTypeError(f"must be PATTERN=MM, with a receptor's long side from {least} to {most} mm")
    return pattern or "*", float(number)


def run(options: Namespace) -> int:
    for_marks = options.truth or options.found or options.images or options.out or options.left_out
    if options.paths and not (for_marks or options.long_side or options.map):
        return evaluate_upscalers.run(options)
    if options.paths or options.models or options.method or options.paper or not (options.truth and options.found):
        raise DentviewError("Give either --truth and --found, or images for the upscalers. Each has its own options.")
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
    problems, board = Problems(), Scoreboard()
    truth = _side(options.truth, options)
    found = _side(options.found, options, truth)
    for item in tqdm(_items(truth, found, options), unit="image", delay=1, leave=False, disable=None):
        try:
            board.add(case_of(item, truth, found, options.long_side))
        except DentviewError as error:
            problems.report(error)
    if isinstance(found, MarksSide) and 0 < board.images == found.lacking:
        raise DentviewError(f"{options.found} has none of the images of {options.truth}.")
    if not (figures := board.figures(options.seed)):
        raise DentviewError("There is nothing to score. If the truth's labels have other names, give --map.")
    sides = {"truth": _describe(options.truth, truth), "found": _describe(options.found, found)}
    summary = {**sides, "images": board.images, "groups": len(board.groups), "seed": options.seed}
    summary["measures"] = figures_as_data(figures)
    print(json.dumps(summary, indent=1) if options.json else _as_text(board, sides, figures))
    if options.out:
        write_figures(options.out, summary)
        for _ in tqdm(write_gallery(options.out, board, problems.report), unit="case", leave=False, disable=None):
            pass
    return problems.exit_status


def _side(text: str, options: Namespace, truth: Side | None = None) -> Side:
    path = Path(text)
    if text == SHIPPED or any(path.glob("*.safetensors")):
        return ModelSide(Model() if text == SHIPPED else Model.at(path))
    mapping = parse_mapping(options.map)
    try:
        return MarksSide(labelled_images(path, options.images, mapping), (path / DATABASE_FILE).is_file())
    except DentviewError:
        if options.images or not isinstance(truth, MarksSide) or not truth.images:
            raise
    # What `analyze` writes has no images beside it, so the truth's serve.
    folder = os.path.commonpath([each.path.absolute().parent for each in truth.images])
    return MarksSide(labelled_images(path, Path(folder), mapping))


def _items(truth: Side, found: Side, options: Namespace) -> list[LabelledImage]:
    """The truth's images. A model has none of its own, and labels everything."""
    if isinstance(truth, MarksSide):
        items = list(truth.images)
    elif isinstance(found, MarksSide):
        items = [LabelledImage(each.name, each.path, (), each.group, frozenset(Label)) for each in found.images]
    elif options.images:
        files = with_distinct_names(files_in([options.images]))
        items = [LabelledImage(each.name, each.path, (), each.name, frozenset(Label)) for each in files]
    else:
        raise DentviewError("Two models need images to read. Give --images.")
    if not (items := [item for item in items if not options.left_out or is_left_out(item.group)]):
        raise DentviewError(f"There is no {'left-out ' * options.left_out}image to score.")
    return items


def _describe(text: str, side: Side) -> dict[str, Any]:
    if isinstance(side, MarksSide):
        return {"source": text, "images_lacking": side.lacking}
    seconds = round(side.seconds_per_image or 0, 4)
    return {"source": text, "seconds_per_image": seconds, "device": side.device, "images_trained_on": side.trained_on}


def _as_text(board: Scoreboard, sides: Mapping[str, Mapping[str, Any]], figures: Mapping[str, Figure]) -> str:
    lines, task = [f"{counted(board.images, 'image')} in {counted(len(board.groups), 'group')}"], None
    for side in sides.values():
        if "device" in side:
            lines.append(f"{side['source']} took {1000 * side['seconds_per_image']:.0f} ms an image ({side['device']})")
        if seen := side.get("images_trained_on"):
            lines.append(f"{side['source']} was trained on {seen:,} of these images, which flatters it")
        if lacking := side.get("images_lacking"):
            lines.append(f"{side['source']} lacks {counted(lacking, 'image')}, where nothing counts as found")
    for name, figure in figures.items():
        if figure.task != task:
            lines.append(f"\n{(task := figure.task).capitalize():40}{'value':>8}{'95 % interval':>19}{'count':>8}")
        interval = "" if figure.low is None else f"{figure.low:.3f} to {figure.high:.3f}"
        lines.append(f"  {name:38}{figure.value:8.3f}{interval:>19}{figure.count:8}")
    return "\n".join(lines)
