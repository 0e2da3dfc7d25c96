"""Labelled pictures for training, and the part of them that is left out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, Mark, View, having, view_of
from dentview.exchange.cvat import read_cvat
from dentview.training.splits import is_left_out


@dataclass(frozen=True)
class Example:
    name: str
    grey: NDArray[Any]  # 8 bits
    marks: tuple[Mark, ...] = ()
    colour: NDArray[Any] | None = None  # RGB, for a photograph
    labelled: frozenset[Label] = frozenset(Label)  # any other label is unknown here, not absent

    @property
    def is_left_out(self) -> bool:
        """Pictures of the same teeth fall on the same side."""
        groups = [mark.attributes.id for mark in having(self.marks, Label.SAME_TEETH)]
        return is_left_out((groups and groups[0]) or self.name)


def load_examples(folder: Path) -> list[Example]:
    examples = []
    for image in read_cvat(folder / "annotations.xml"):
        try:
            picture = PIL.Image.open(folder / image.name)
            grey = np.asarray(picture.convert("L"))
        except OSError as error:
            raise DentviewError(f"{folder / image.name} cannot be read.") from error
        colour = np.asarray(picture.convert("RGB")) if view_of(image.marks) is View.PHOTO else None
        examples.append(Example(image.name, grey, image.marks, colour))
    return examples
