"""A labelled picture, as trainers take it."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from dentview.domain.marks import Label, Mark


@dataclass(frozen=True)
class Example:
    name: str
    grey: NDArray[Any]  # 8 bits
    marks: tuple[Mark, ...] = ()
    colour: NDArray[Any] | None = None  # RGB, for a photograph
    labelled: frozenset[Label] = frozenset(Label)  # marks of any other label are a model's
    group: str = ""  # equal for the images of one patient
