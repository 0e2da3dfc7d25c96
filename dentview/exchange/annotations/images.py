"""An image's marks as an annotation file holds them, where a shared group number ties them to a tooth."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from dentview.domain.marks import Label, Mark, Review, having

Grouped = tuple[str | None, Mark]


@dataclass(frozen=True)
class AnnotatedImage:
    name: str
    width: int  # 0 where the file does not say
    height: int
    marks: tuple[Mark, ...]
    folder: str = ""  # tells apart images of one name
    in_shares: bool = False  # coordinates run from 0 to 1
    is_embedded: bool = False  # the annotation file holds the image file too


def joined_to_teeth(grouped: Iterable[Grouped]) -> tuple[Mark, ...]:
    teeth: dict[str, Mark] = {}
    others = []
    for index, (group, mark) in enumerate(grouped):
        if mark.label is not Label.TOOTH:
            others.append((group, mark))
        elif group in teeth:  # a tooth in several parts
            teeth[group] = mark.with_geometry(teeth[group].geometry.union(mark.geometry))
        else:
            teeth[group if group and group != "0" else f"alone {index}"] = mark
    parts = [replace(mark, tooth_id=teeth[group].id) if group in teeth else mark for group, mark in others]
    return (*teeth.values(), *parts)


def with_groups(marks: Sequence[Mark]) -> list[tuple[int | None, Mark]]:
    groups = {tooth.id: number for number, tooth in enumerate(having(marks, Label.TOOTH), 1)}
    return [(groups.get(mark.tooth_id or mark.id), mark) for mark in marks]


def source_word(mark: Mark) -> str:
    """CVAT's words for a model's proposal and for what a person drew or confirmed."""
    return "auto" if mark.review is Review.PROPOSED else "manual"


def means_model(word: object) -> bool:
    """However it is spelt, so that a proposal does not pass for a person's work."""
    return unicodedata.normalize("NFKC", str(word)).casefold().strip(" .") == "auto"
