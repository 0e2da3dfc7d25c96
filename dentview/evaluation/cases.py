"""Two readings of one image, and the tally in which the tasks note what they see in them."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dentview.clinical.findings import Findings
from dentview.domain.marks import Label, Mark, View
from dentview.domain.matching import match
from dentview.evaluation.formulas import Formula, mean, pooled

SAME_TOOTH_OVERLAP = 0.6
LEAST_TOOTH_SHARE = 0.005  # of the long side squared; smaller ones are slivers at the picture's edge


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    path: Path
    group: str  # a patient's images are resampled together
    labelled: frozenset[Label]  # the truth says nothing about any other label
    truth: Findings
    found: Findings

    def labels(self, *labels: Label) -> bool:
        return self.labelled.issuperset(labels)

    @property
    def may_be_radiograph(self) -> bool:
        return self.truth.view in (View.PERIAPICAL, View.BITEWING, None)

    @property
    def view_prefix(self) -> str:
        return f"{self.truth.view}_" if self.truth.view else "unknown_view_"

    @cached_property
    def teeth(self) -> tuple[list[Mark], list[Mark]]:
        least = LEAST_TOOTH_SHARE * max(self.truth.facts.width, self.truth.facts.height) ** 2
        truth, found = (
            [tooth.mark for tooth in reading.teeth if tooth.mark.geometry.area > least]
            for reading in (self.truth, self.found)
        )
        return truth, found

    @cached_property
    def partners(self) -> dict[str, Mark]:
        """The found tooth for the id of a true one."""
        return {true.id: found for true, found in match(*self.teeth, SAME_TOOTH_OVERLAP)}


@dataclass(frozen=True)
class Slip:
    """How badly one image went in one task."""

    size: float
    caption: str


class Tally:
    """One task's observations. Each is kept behind the number of its group."""

    def __init__(self) -> None:
        self.group = 0
        self.observations: dict[tuple[str, Formula, int], array[float]] = defaultdict(lambda: array("d"))

    def add(self, name: str, formula: Formula, *values: float) -> None:
        self.observations[name, formula, len(values)].extend((self.group, *values))

    def add_f1(self, name: str, pairs_right: Sequence[bool], marks: int) -> None:
        """`marks` counts both readings' marks, paired or not."""
        for right in pairs_right:
            self.add(name, pooled, 2 * right, 2)
        for _ in range(marks - 2 * len(pairs_right)):
            self.add(name, pooled, 0, 1)

    def add_verdict(self, prefix: str, truth: bool, found: bool) -> None:
        self.add(f"{prefix}_accuracy", mean, truth == found)
        self.add(f"{prefix}_{'sensitivity' if truth else 'specificity'}", mean, truth == found)
