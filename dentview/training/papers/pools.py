"""The examples that one network can learn from, and draws from them."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from dentview.detection.papers.frame import Frame
from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, View, having, upright_turns, view_of
from dentview.training.examples import Example

UNKNOWN = 255  # in a map of classes
T = TypeVar("T")


def radiographs(examples: Iterable[Example], *labels: Label) -> list[Example]:
    """Those in which all these labels are known. Some must show the first."""
    usable = [
        example
        for example in examples
        if example.colour is None
        and view_of(example.marks) not in (View.PHOTO, View.OTHER)
        and example.labelled >= set(labels)
    ]
    if not any(having(example.marks, labels[0]) for example in usable):
        raise DentviewError(f"This recipe needs radiographs that are labelled for {', '.join(labels)}, and has none.")
    return usable


def frame_of(example: Example, size: int, padded: bool = False) -> Frame:
    return Frame(example.grey.shape, upright_turns(example.marks), size, padded)


def pick(pool: Sequence[T], random: np.random.Generator) -> T:
    return pool[int(random.integers(len(pool)))]


def maybe_mirrored(random: np.random.Generator, *planes: NDArray[Any]) -> list[NDArray[Any]]:
    step = random.choice([1, -1])
    return [plane[..., ::step].copy() for plane in planes]
