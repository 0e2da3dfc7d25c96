"""dentview upscale"""

from argparse import ArgumentParser, Namespace
from collections import Counter
from pathlib import Path

from tqdm import tqdm

from dentview.cli.options import add_models
from dentview.cli.progress import Problems, files_in, with_progress
from dentview.detection import upscaling
from dentview.domain.errors import DentviewError
from dentview.imaging.files import IMAGE_SUFFIXES, read_image
from dentview.imaging.labelled import check_target, write_labelled
from dentview.services.locations import shipped_models


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="IN", help="a file or a folder")
    parser.add_argument("out", type=Path, metavar="OUT", help="a .png, .tif or .jpg file; for a folder, a folder")
    parser.add_argument("--scale", type=float, default=4, help="from 1 to 16 (default: 4)")
    parser.add_argument(
        "--method",
        choices=upscaling.METHODS,
        default=upscaling.DEFAULT_METHOD,
        help="default: %(default)s; srgan can invent texture",
    )
    add_models(parser)


def run(options: Namespace) -> int:
    files, problems, out = files_in([options.source]), Problems(), options.out
    into_folder = options.source.is_dir() or out.is_dir()
    if options.source.is_dir() and out.resolve() != options.source.resolve():  # not the results of an earlier run
        files = [found for found in files if not found.path.resolve().is_relative_to(out.resolve())] or files
    stems = {found: _stem(found.name) for found in files}
    shared, sources = Counter(stem.casefold() for stem in stems.values()), {found.path.resolve() for found in files}
    for found in with_progress(files):
        name = found.name if shared[stems[found].casefold()] > 1 else stems[found]
        target = out / f"{name}.png" if into_folder else out
        try:
            if target.resolve() in sources:
                raise DentviewError(f"The result would overwrite {target.name}. Choose another OUT.")
            _upscale_file(found.path, target, options)
        except DentviewError as error:
            if found.is_worth_reporting(error):
                problems.report(error)
    return problems.exit_status


def _stem(name: str) -> str:
    suffix = Path(name).suffix
    return name.removesuffix(suffix) if suffix.lower() in IMAGE_SUFFIXES else name


def _upscale_file(source: Path, target: Path, options: Namespace) -> None:
    image = read_image(source)
    check_target(target, image)
    try:
        size = upscaling.output_size(image, options.scale)
    except DentviewError as error:
        raise DentviewError(f"{source.name}: {error}") from error
    result = upscaling.blank_result(image, options.method, size)
    tiles = upscaling.enlarge_into(result.pixels, image, options.method, options.models or shipped_models())
    for _ in tqdm(tiles, total=len(upscaling.regions(image, size)), unit="tile", delay=1, leave=False, disable=None):
        pass
    target.parent.mkdir(parents=True, exist_ok=True)
    write_labelled(target, result)
