"""dentview train"""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Sequence
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path, PureWindowsPath

from tqdm import tqdm

from dentview.cli.options import add_mapping, positive, whole
from dentview.domain.errors import DentviewError
from dentview.exchange.annotations.labels import parse_mapping
from dentview.networks.catalogue import RECIPES, SHIPPED
from dentview.services.datasets import LabelledImage, grouped_by_name, labelled_images
from dentview.training.splits import fold_split, single_split


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a workspace, or CVAT, COCO, YOLO or labelme annotations with images")
    add("--out", type=Path, metavar="DIR", required=True, help="the model's folder; a stopped run resumes from here")
    add("--network", choices=RECIPES, default="radiograph", metavar="RECIPE", help=f"one of {', '.join(RECIPES)}")
    start = parser.add_mutually_exclusive_group().add_argument
    start("--from", dest="start", metavar="MODEL", help="fine-tune this model: a folder, or the word shipped")
    start("--from-scratch", action="store_true", help="download no ImageNet weights")

    add = parser.add_argument_group("the data").add_argument
    add("--images", type=Path, metavar="DIR", help="where the images are (default: with the annotations)")
    add_mapping(parser)
    add("--leave-out", action="append", default=[], metavar="PATTERN", help="file names not to use")
    add("--patient-in-name", type=_pattern, metavar="REGEX", help="the part of a file's name that tells the patient")
    add("--folds", type=positive, metavar="K", help="cross-validate; 6 gives the caries paper's 4:1:1")
    add("--fold", type=positive, metavar="N", help="run only this one of the folds")

    add = parser.add_argument_group("the run").add_argument
    add("--steps", type=positive, help="default: the recipe's, and a tenth of that to fine-tune")
    add("--minutes", type=positive, help="fit the whole schedule into this time")
    add("--batch-size", type=positive, help="for each process (default: the recipe's)")
    add("--seed", type=whole, default=0, help="default: %(default)s")
    add("--compile", action="store_true", help="use torch.compile, which is faster and needs a C++ compiler")


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise ArgumentTypeError(f"is no regular expression: {error}") from error


def run(options: Namespace) -> int:
    if not all(map(find_spec, ("timm", "skimage", "matplotlib"))):
        raise DentviewError('Training needs the train extra. In a clone of dentview, run: pip install ".[train]"')
    if options.fold and options.fold > (options.folds or 0):
        raise DentviewError("--fold must be one of --folds, counted from 1.")
    items = _items(options)
    from dentview.services.training.cards import figures_table
    from dentview.services.training.jobs import Job
    from dentview.services.training.testing import across_folds
    from dentview.training.run import Plan

    recipe, groups = RECIPES[options.network], [item.group for item in items]
    usual_steps = 10**7 if options.minutes else recipe.steps // (10 if options.start else 1)
    steps, batch_size = options.steps or usual_steps, options.batch_size or recipe.batch_size
    plan = Plan(steps, batch_size, options.seed, not options.from_scratch, options.compile, options.minutes)
    start = options.start and (SHIPPED if options.start == "shipped" else Path(options.start))
    splits = {options.out: single_split(groups)}
    if options.folds:
        numbers = [options.fold] if options.fold else range(1, options.folds + 1)
        splits = {options.out / f"fold-{n}": fold_split(groups, options.folds, n, options.seed) for n in numbers}
    results = [Job(options.network, plan, out, start).run(items, parts, _tracked) for out, parts in splits.items()]
    if os.environ.get("RANK", "0") == "0":
        if len(results) > 1:
            print(table := across_folds(results))
            (options.out / f"{options.network}.folds.txt").write_text(table + "\n")
        elif results[0]:
            print(figures_table(results[0]))
        print(f"The model is in {next(iter(splits))}" if len(splits) == 1 else f"The models are in {options.out}")
    return 0


def _items(options: Namespace) -> list[LabelledImage]:
    items = [
        item
        for item in labelled_images(options.data, options.images, parse_mapping(options.map))
        if not any(fnmatch(PureWindowsPath(item.name).name, pattern) for pattern in options.leave_out)
    ]
    if not items:
        raise DentviewError(f"{options.data} has no image with reviewed or imported marks to train on.")
    return grouped_by_name(items, options.patient_in_name) if options.patient_in_name else items


def _tracked(items: Sequence[LabelledImage], caption: str) -> Iterable[LabelledImage]:
    shown: Iterable[LabelledImage] = tqdm(items, caption, unit="image", delay=1, leave=False, disable=None)
    return shown
