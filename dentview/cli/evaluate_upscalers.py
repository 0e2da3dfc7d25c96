"""dentview evaluate PATH..."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from dentview.cli.options import add_models
from dentview.cli.progress import Problems, files_in, with_progress
from dentview.detection.upscaling import METHODS
from dentview.domain.errors import DentviewError
from dentview.imaging.files import read_image
from dentview.services.batch import with_distinct_names
from dentview.services.locations import shipped_models
from dentview.services.restoration import restore_and_score, summarise


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("to score the upscalers")
    group.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="files or folders to shrink and restore")
    shrinking = group.add_mutually_exclusive_group()
    shrinking.add_argument(
        "--scale", type=int, choices=range(2, 9), default=4, metavar="N", help="from 2 to 8 (default: 4)"
    )
    shrinking.add_argument("--paper", action="store_true", help="from 720 pixels square to 128 and back")
    group.add_argument("--method", action="append", choices=METHODS, help="may be repeated (default: all)")
    add_models(parser)


def run(options: Namespace) -> int:
    problems, scores = Problems(), {}
    settings = options.method or METHODS, None if options.paper else options.scale, options.models or shipped_models()
    for found in with_progress(with_distinct_names(files_in(options.paths))):
        try:
            scores[found.name] = restore_and_score(read_image(found.path), *settings)
        except DentviewError as error:
            if found.is_worth_reporting(error):
                named = found.path.name in str(error)
                problems.report(error if named else DentviewError(f"{found.path.name} was not scored: {error}"))
    means = summarise(list(scores.values())) if scores else {}
    if options.json:
        print(json.dumps({"images": len(scores), "mean": means, "per_image": scores}, indent=1))
    else:
        print(f"Means over {len(scores)} images\n{'method':10}{'MSE':>9}{'PSNR':>8}{'SSIM':>8}{'ms':>8}")
        for method, mean in means.items():
            print(f"{method:10}{mean['mse']:9.2f}{mean['psnr']:8.2f}{mean['ssim']:8.4f}{1000 * mean['seconds']:8.0f}")
    return problems.exit_status
