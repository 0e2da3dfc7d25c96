"""dentview train"""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path

from dentview.cli.options import positive
from dentview.domain.errors import DentviewError

# Steps and batch size.
_SHIPPED_BUDGETS = {"radiograph": (10000, 8), "faithful": (8000, 16), "srcnn": (1500, 16), "srgan": (800, 16)}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DIR", help="a folder with annotations.xml (CVAT) and its images")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", required=True, help="for the weights; a stopped run resumes from here"
    )
    parser.add_argument("--network", choices=_SHIPPED_BUDGETS, default="radiograph", help="default: %(default)s")
    parser.add_argument(
        "--leave-out",
        action="append",
        default=[],
        metavar="PATTERN",
        help="file names that an upscaler must not learn from",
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
    from dentview.training.radiographs import train_radiograph_network
    from dentview.training.run import Recipe
    from dentview.training.upscalers import train_upscaler

    steps, batch_size = _SHIPPED_BUDGETS[options.network]
    recipe = Recipe(
        options.steps or steps,
        options.batch_size or batch_size,
        options.seed,
        not options.from_scratch,
        options.compile,
    )
    if options.network == "radiograph":
        weights = train_radiograph_network(options.data, options.out, recipe)
    else:
        weights = train_upscaler(options.network, options.data, options.out, recipe, options.leave_out)
    print(f"The weights are in {weights}")
    return 0
