"""Finds the image that an annotation file means. A name is only ever compared, never opened."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from dentview.exchange.annotations.images import AnnotatedImage
from dentview.imaging.files import IMAGE_SUFFIXES


def stem_of(name: str) -> str:
    """Without case, and composed as on every system but macOS."""
    path = PureWindowsPath(unicodedata.normalize("NFC", name).casefold())
    return path.stem if path.suffix in (*IMAGE_SUFFIXES, ".txt") else path.name


class ImageFiles:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in paths:
            self._by_stem[stem_of(path.name)].append(path)

    def meant_by(self, source: Path, image: AnnotatedImage) -> Path | None:
        """Of several with its name, the one whose folders agree best. Raises ValueError if that is open."""
        named = _parts(image.name)
        around = {*_parts(source.absolute().parent), *_parts(image.folder), *named}

        def likeness(path: Path) -> tuple[bool, int, int]:
            parts = _parts(path.absolute())
            whole = parts[-len(named) :] == named
            return whole, len(around.intersection(parts)), -len(set(parts[:-1]) - around - {"images"})

        best = sorted(self._by_stem.get(stem_of(image.name), ()), key=likeness, reverse=True)
        if len(best) > 1 and likeness(best[0]) == likeness(best[1]):
            raise ValueError("several image files have that name")
        return best[0] if best else None


def _parts(path: object) -> tuple[str, ...]:
    return PureWindowsPath(unicodedata.normalize("NFC", str(path)).casefold()).parts
