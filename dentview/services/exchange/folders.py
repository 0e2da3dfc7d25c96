"""An export's folder, which appears whole or not at all, and the names of its files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from dentview.domain.errors import DentviewError
from dentview.domain.writing import filling
from dentview.imaging.display import to_display
from dentview.imaging.encoding import encode
from dentview.imaging.image import Header, Image
from dentview.imaging.labelled import write_labelled
from dentview.workspace.database import storage_errors
from dentview.workspace.images import ImageRecord

KEY_LETTERS = 12


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Only an empty folder is filled, so that an export never overwrites or mixes with anything."""
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise DentviewError(f"{target} is not an empty folder. Export into a new one.")
    with storage_errors(), filling(target.resolve()) as scratch:
        yield scratch


def unused_name(parent: Path, name: str) -> Path:
    candidates = (parent / (f"{name} {number}" if number > 1 else name) for number in range(1, 10_000))
    return next(path for path in candidates if not path.exists())


def exported_stem(record: ImageRecord) -> str:
    """Safe on every system. The start of the key makes it unique, and lets an import find the image again."""
    words = re.sub(r"[^\w-]+", "_", PurePath(record.name).stem).strip("_-")[:50]
    return f"{words or 'image'}-{record.key[:KEY_LETTERS]}"


def key_in_name(stem: str) -> str | None:
    found = re.search(f"-([0-9a-f]{{{KEY_LETTERS}}})$", stem)
    return found[1] if found else None


def write_png(path: Path, image: Image, as_displayed: bool = True) -> None:
    """The pixels and nothing else, but that an upscaler's work stays labelled."""
    pixels = to_display(image.pixels, image.window) if as_displayed else image.pixels
    path.parent.mkdir(exist_ok=True)
    if image.header.enhanced:
        return write_labelled(path, Image(pixels, image.window, header=Header(enhanced="enhanced")))
    path.write_bytes(encode(pixels))
