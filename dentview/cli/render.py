"""dentview render"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dentview.domain.errors import DentviewError
from dentview.imaging.display import Pyramid, to_display
from dentview.imaging.encoding import encode
from dentview.imaging.files import FoundFile, read_image


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.add_argument("out", type=Path, metavar="OUT.png")
    parser.add_argument("--marks", type=Path, metavar="FILE.xml", help="draw these CVAT marks and their measurements")


def run(options: Namespace) -> int:
    """The result keeps the image's own pixel grid, so that marks' coordinates hold on it."""
    if options.out.suffix.lower() != ".png":
        raise DentviewError(f"{options.out.name} must end in .png.")
    if options.out.exists() and options.file.exists() and options.out.samefile(options.file):
        raise DentviewError("The result would overwrite the image. Give it another name.")
    image = read_image(options.file)
    if options.marks or image.header.drawn or image.header.enhanced:
        from dentview.services.batch import given_marks
        from dentview.services.rendering import render_on_grid

        marks = (
            given_marks(options.marks)(FoundFile(options.file, options.file.name, True), image) if options.marks else []
        )
        shown = render_on_grid(Pyramid(image), marks)
    else:
        shown = to_display(image.pixels, image.window)
    options.out.write_bytes(encode(shown))
    return 0
