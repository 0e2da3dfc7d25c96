"""dentview train"""

from argparse import ArgumentParser, Namespace
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

from dentview.cli.options import positive
from dentview.domain.errors import DentviewError
from dentview.networks.catalogue import RECIPES


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DIR", help="a folder with annotations.xml (CVAT) and its images")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", required=True, help="for the weights; a stopped run resumes from here"
    )
    parser.add_argument("--network", choices=RECIPES, default="radiograph", help="default: %(default)s")
    parser.add_argument(
        "--leave-out",
        action="append",
        default=[],
        metavar="PATTERN",
        help="file names not to learn from",
    )
    parser.add_argument("--steps", type=positive, help="default: as the shipped weights")
    parser.add_argument("--batch-size", type=positive, help="default: as the shipped weights")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument(
        "--compile", action="store_true", help="use torch.compile, which is faster and needs a C++ compiler"
    )
    parser.add_argument("--from-scratch", action="store_true", help="download no ImageNet weights")


def run(options: Namespace) -> int:
    if not (find_spec("timm") and find_spec("skimage")):
        raise DentviewError('Training needs the train extra. In a clone of dentview, run: pip install ".[train]"')
    from dentview.training.examples import load_examples
    from dentview.training.run import Plan

    recipe = RECIPES[options.network]
    steps, batch_size = options.steps or recipe.steps, options.batch_size or recipe.batch_size
    plan = Plan(steps, batch_size, options.seed, not options.from_scratch, options.compile)
    examples = [
        example
        for example in load_examples(options.data)
        if not example.is_left_out and not any(fnmatch(Path(example.name).name, each) for each in options.leave_out)
    ]
    resolve_name(recipe.trainer)(examples, options.out, plan)
    print(f"The model is in {options.out}")
    return 0
