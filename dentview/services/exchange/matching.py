"""Pairs image files with the images that an annotation file names. A name is only ever compared, never opened."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from dentview.exchange.annotations.images import AnnotatedImage
from dentview.imaging.files import IMAGE_SUFFIXES

Candidate = TypeVar("Candidate")
# Not just any ending: the last part of a name such as 1.2.840.7 tells it from its neighbours.
_SUFFIXES = (*IMAGE_SUFFIXES, ".txt", ".dic", ".ima", ".img", ".jpe", ".jfif", ".gif")


def stem_of(name: str) -> str:
    """Without case, and composed as on every system but macOS."""
    path = PureWindowsPath(unicodedata.normalize("NFC", name).casefold())
    return path.stem if path.suffix in _SUFFIXES else path.name


class ImageFiles:
    def __init__(self, paths: Iterable[Path]) -> None:
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in paths:
            self._by_stem[stem_of(path.name)].append(path)

    def meant_by(self, source: Path, image: AnnotatedImage) -> Path | None:
        """Of several with its name, the one whose folders agree best. Raises ValueError if that is open."""
        return _best(self._by_stem.get(stem_of(image.name), ()), lambda path: _likeness(path, source, image))


class AnnotatedImages:
    """The same, the other way round."""

    def __init__(self, source: Path, images: Iterable[AnnotatedImage]) -> None:
        self._source, self._by_stem = source, defaultdict[str, list[AnnotatedImage]](list)
        for image in images:
            self._by_stem[stem_of(image.name)].append(image)

    def meaning(self, path: Path) -> AnnotatedImage | None:
        return _best(self._by_stem.get(stem_of(path.name), ()), lambda image: _likeness(path, self._source, image))


def _best(candidates: Iterable[Candidate], likeness: Callable[[Candidate], tuple[int, ...]]) -> Candidate | None:
    best = sorted(candidates, key=likeness, reverse=True)
    if len(best) > 1 and likeness(best[0]) == likeness(best[1]):
        raise ValueError("several image files have that name")
    return best[0] if best else None


def _likeness(path: Path, source: Path, image: AnnotatedImage) -> tuple[int, ...]:
    """The folders in the name count most, and then those around the annotation file."""
    (*folders, name), (*named_folders, named) = _parts(path.absolute()), _parts(image.name) or ("",)
    pairs = zip(folders[::-1], named_folders[::-1], strict=False)
    agreeing = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    all_agree = agreeing == len(named_folders)
    around = {*_parts(source.absolute().parent), *_parts(image.folder), *named_folders, named}
    strays = set(folders) - around - {"images"}
    return agreeing, all_agree, all_agree and name == named, len(around & {*folders, name}), -len(strays)


def _parts(path: object) -> tuple[str, ...]:
    return PureWindowsPath(unicodedata.normalize("NFC", str(path)).casefold()).parts
