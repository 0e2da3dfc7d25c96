"""What some files and folders hold, found before anything is stored."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from dentview.domain.errors import DentviewError
from dentview.exchange.annotations.finding import may_hold_annotations, read_annotations
from dentview.exchange.annotations.images import AnnotatedImage
from dentview.exchange.annotations.labelme import embedded_image
from dentview.exchange.annotations.labels import Translation
from dentview.exchange.annotations.limits import read_json
from dentview.exchange.archives import unpack
from dentview.imaging.files import FoundFile, find_images
from dentview.services.exchange.events import Events, Progress

Entry = tuple[Path, AnnotatedImage]  # with the file that tells of it


@dataclass
class Contents:
    entries: list[Entry] = field(default_factory=list)
    files: list[FoundFile] = field(default_factory=list)  # asked for
    nearby: list[FoundFile] = field(default_factory=list)  # taken only if an annotation file names them

    def survey(self, paths: Sequence[Path], scratch: Path, translation: Translation) -> Events:
        wanted, beside = [], set()
        for path in paths:
            if path.suffix.lower() == ".zip" and not path.is_dir():
                archive, path = path, Path(tempfile.mkdtemp(dir=scratch), path.name)
                path.mkdir()
                try:
                    yield from (Progress("Unpacking", *counts) for counts in unpack(archive, path))
                except DentviewError as error:
                    yield error
                    continue
            if path.is_dir() or may_hold_annotations(path):
                yield from self._read(path, translation)
            if path.is_dir() or not may_hold_annotations(path):
                wanted.append(path)
            else:  # COCO keeps its files in a folder next to the images' folder
                folder = path.absolute().parent
                beside.add(folder.parent if folder.name.lower() == "annotations" else folder)
        self.files = list(find_images(wanted))
        self.nearby = list(find_images(sorted(beside))) if self.entries else []

    def _read(self, path: Path, translation: Translation) -> Events:
        for found in read_annotations(path, translation):
            if isinstance(found, DentviewError):
                yield found
            else:
                self.entries.append(found)
                yield Progress("Reading annotations")


def place_of(entry: Entry) -> str:
    return f"{entry[0].name}, image {entry[1].name}"


def embedded_file(entry: Entry, scratch: Path) -> Path | None:
    """labelme can keep the image inside its file."""
    source, image = entry
    if not image.is_embedded:
        return None
    name = re.sub(r"[^\w. -]", "_", PureWindowsPath(image.name).name)[-60:].lstrip(".") or "image"
    path = Path(tempfile.mkdtemp(dir=scratch), name)
    path.write_bytes(embedded_image(read_json(source)))
    return path
