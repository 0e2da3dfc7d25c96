"""dentview train"""

from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path

from dentview.cli.options import positive
from dentview.domain.errors import DentviewError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DIR", help="a folder with annotations.xml (CVAT) and its images")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", required=True, help="for the weights; a stopped run resumes from here"
    )
    parser.add_argument("--steps", type=positive, default=10000, help="default: %(default)s")
    parser.add_argument("--batch-size", type=positive, default=8, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument(
        "--compile", action="store_true", help="use torch.compile, which is faster and needs a C++ compiler"
    )
    parser.add_argument("--from-scratch", action="store_true", help="do not download the encoder's ImageNet weights")


def run(options: Namespace) -> int:
    if not (find_spec("timm") and find_spec("skimage")):
        raise DentviewError('Training needs the train extra. In a clone of dentview, run: pip install ".[train]"')
    from dentview.training.loop import Recipe, train

    recipe = Recipe(options.steps, options.batch_size, options.seed, not options.from_scratch, options.compile)
    print(f"The weights are in {train(options.data, options.out, recipe)}")
    return 0
