"""dentview info"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from dentview.imaging.files import read_image


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(options: Namespace) -> int:
    image = read_image(options.file)
    facts = {
        "width": image.width,
        "height": image.height,
        "mm_per_pixel": image.scale.mm_per_pixel,
        "scale_basis": image.scale.basis,
        "teeth": image.header.teeth,
    }
    print(
        json.dumps(facts)
        if options.json
        else "\n".join(f"{name}: {json.dumps(value)}" for name, value in facts.items())
    )
    return 0
