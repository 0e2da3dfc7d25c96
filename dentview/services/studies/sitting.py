"""One observer's way through one phase: the item at hand, its time, and what counts as an answer."""

import time
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Mark, Review, having
from dentview.domain.matching import without_doubles
from dentview.services.studies.truth import candidates
from dentview.studies.calibration import OUTLINED
from dentview.studies.file import Answer, StudyFile
from dentview.studies.items import Item, in_reading_order, tooth_items
from dentview.studies.progress import Progress
from dentview.studies.protocol import Phase, Stimulus


class Sitting:
    @classmethod
    def open(cls, path: Path, observer: str) -> Self:
        """Whoever takes it closes its study."""
        with ExitStack() as unless_it_works:
            sitting = cls(unless_it_works.enter_context(StudyFile(path)), observer)
            unless_it_works.pop_all()
        return sitting

    def __init__(self, study: StudyFile, observer: str) -> None:
        standing = Progress(study).of(observer)
        if standing.phase is None or standing.obstacle:
            raise DentviewError(standing.obstacle or "There is nothing left to read.")
        self.study, self.observer, self.phase, self.total = study, observer, standing.phase, standing.total
        answered = study.answers(observer, self.phase)
        self.waiting = deque(item for item in in_reading_order(study, observer, self.phase) if item.key not in answered)
        self._previous: Item | None = None
        self._seconds, self._since = 0.0, float("inf")

    @property
    def item(self) -> Item:
        return self.waiting[0]

    @property
    def _place(self) -> tuple[str, Phase, str]:
        return self.observer, self.phase, self.item.key

    @property
    def seconds(self) -> float:
        return round(self._seconds + max(0, time.monotonic() - self._since), 3)

    def start_clock(self) -> None:
        self._since = min(self._since, time.monotonic())

    def stop_clock(self) -> None:
        self._seconds, self._since = self.seconds, float("inf")

    def begin(self) -> Sequence[Mark]:
        """The marks of the item at hand, as they were left or as they start. The clock stands until it is seen."""
        begun = self.study.draft(*self._place) or self.study.answer(*self._place)
        self._seconds, self._since = begun.seconds if begun else 0, float("inf")
        if begun:
            return [*self.item.context, *begun.marks]
        if self.phase is Phase.AIDED:
            return [*self._marks(self.observer, Phase.UNAIDED, self.item), *self.item.stimulus.marks]
        if self.phase is Phase.CONSENSUS:
            latest = (
                self.study.answer(name, Phase.AIDED, self.item.key)
                or self.study.answer(name, Phase.UNAIDED, self.item.key)
                for name in self.study.protocol.observers
            )
            return candidates([answer.marks for answer in latest if answer])
        return self.item.context

    def _marks(self, observer: str, phase: Phase, item: Item) -> Sequence[Mark]:
        return (self.study.answer(observer, phase, item.key) or Answer()).marks

    def own_measurements(self, stimulus: Stimulus) -> list[Mark]:
        points = (mark for item in tooth_items(stimulus) for mark in self._marks(self.observer, Phase.MEASURING, item))
        return [*stimulus.marks, *points]

    def _own(self, marks: Sequence[Mark]) -> list[Mark]:
        context = {mark.id for mark in self.item.context}
        return [] if self.phase is Phase.DIAGNOSIS else [mark for mark in marks if mark.id not in context]

    def keep_draft(self, marks: Sequence[Mark]) -> None:
        self.study.keep_draft(*self._place, self._own(marks), self.seconds)

    def give(self, choices: dict[str, Any], marks: Sequence[Mark] = ()) -> None:
        """Stores the answer and moves on. A proposal that nobody took is no part of it."""
        taken = tuple(mark for mark in self._own(marks) if mark.review in (Review.ACCEPTED, Review.EDITED))
        if self.phase in (Phase.UNAIDED, Phase.AIDED):  # accepting the model's mark over one's own is no false mark
            taken = tuple(without_doubles(taken))
        if self.phase is Phase.CONSENSUS and not all(mark.attributes.kind for mark in taken):
            raise DentviewError("Give each lesion its severity: select it, and press 1, 2 or 3.")
        if self.phase is Phase.CALIBRATION and not all(having(taken, label) for label in OUTLINED):
            raise DentviewError("Outline both the teeth and the bone.")
        if self.phase is Phase.MEASURING and choices:
            taken = ()  # it cannot be measured, whatever was tried
        elif self.phase is Phase.MEASURING and self.item.measured(taken).percent is None:
            raise DentviewError("One side needs its CEJ, crest and apex. Press N if this tooth cannot be measured.")
        self.study.give(*self._place, Answer(choices, taken, self.seconds))
        self._previous = self.waiting.popleft()

    @property
    def can_go_back(self) -> bool:
        return self.phase.is_revisable and self._previous is not None

    def go_back(self) -> None:
        """By one item, to mend a slip. Its answer stands until another is given."""
        if self._previous and self.can_go_back:
            self.waiting.appendleft(self._previous)
            self._previous = None
