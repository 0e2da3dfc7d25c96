"""Finding and opening image files. A file's content decides its format, never its name."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dentview.domain.errors import DentviewError
from dentview.imaging.image import Image, NotAnImageError

IMAGE_SUFFIXES = (".dcm", ".dicom", ".rvg", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".heic", ".heif")
MAX_FILE_BYTES = 1_000_000_000
_SIGNATURES = {
    "dicom": (128, (b"DICM",)),
    "png": (0, (b"\x89PNG",)),
    "tiff": (0, (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")),
    "heif": (4, (b"ftyphei", b"ftypmif1")),
    "pillow": (0, (b"\xff\xd8\xff", b"BM", b"RIFF")),
    "bare dicom": (0, (b"\x08\0\0\0", b"\x08\0\x05\0", b"\x08\0\x08\0", b"\x08\0\x16\0", b"\x02\0\0\0UL")),
}


def _format_of(path: Path) -> str | None:
    with path.open("rb") as file:
        start = file.read(132)
    return next((name for name, (offset, magic) in _SIGNATURES.items() if start.startswith(magic, offset)), None)


def read_image(path: Path) -> Image:
    """Raises DentviewError with one sentence that names the file."""
    try:
        return _decode(path)
    except DentviewError as error:
        raise type(error)(f"{path.name} cannot be opened: {error}.") from error
    except Exception as error:  # decoders answer damage with errors of every kind
        reason = error.strerror.lower() if isinstance(error, OSError) and error.strerror else None
        raise DentviewError(f"{path.name} cannot be opened: {reason or 'it is damaged or cut short'}.") from error


def _decode(path: Path) -> Image:
    size = path.stat().st_size
    if not 0 < size <= MAX_FILE_BYTES:
        raise DentviewError("it is larger than 1 GB" if size else "it is empty")
    kind = _format_of(path)
    if kind is None:
        raise DentviewError("it is not a DICOM, PNG, JPEG, TIFF, BMP, WebP or HEIC image")
    # Imported on demand: each decoder would add to the time until the first picture shows.
    if kind.endswith("dicom"):
        from dentview.imaging.dicom.reader import read_dicom

        return read_dicom(path)
    from dentview.imaging.pictures import read_picture

    return read_picture(path, kind)


def content_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise DentviewError(f"{path.name} cannot be opened: {str(error.strerror).lower()}.") from error


@dataclass(frozen=True)
class FoundFile:
    path: Path
    name: str  # relative to the folder that was asked for
    named_by_user: bool

    def is_worth_reporting(self, error: DentviewError) -> bool:
        return self.named_by_user or not isinstance(error, NotAnImageError)


def find_images(paths: Iterable[Path]) -> Iterator[FoundFile]:
    """Each file once. Folders are searched to any depth, and a DICOMDIR stands for its folder."""
    seen: set[str] = set()
    for path in paths:
        root = path.parent if path.name.upper() == "DICOMDIR" and path.is_file() else path
        for found in _walk(root) if root.is_dir() else [FoundFile(path, path.name, True)]:
            if (real := os.path.realpath(found.path)) not in seen:
                seen.add(real)
                yield found


def _walk(root: Path) -> Iterator[FoundFile]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for path in (Path(folder, name) for name in sorted(names)):
            if not path.name.upper().startswith((".", "DICOMDIR")) and looks_like_image(path):
                yield FoundFile(path, path.relative_to(root).as_posix(), False)


def looks_like_image(path: Path) -> bool:
    try:
        return path.is_file() and (path.suffix.lower() in IMAGE_SUFFIXES or _format_of(path) is not None)
    except OSError:
        return True  # opening it will say what is wrong
