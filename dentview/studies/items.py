"""The items of each phase, and the order in which one observer meets them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from dentview.clinical.bone_loss import ToothBone
from dentview.clinical.findings import Findings
from dentview.domain.marks import Label, Mark, having
from dentview.studies.file import StudyFile
from dentview.studies.protocol import Phase, Stimulus


@dataclass(frozen=True, eq=False)
class Item:
    key: str
    stimuli: Sequence[Stimulus]  # several only for the diagnosis of a case
    tooth: Mark | None = None
    tooth_number: int | None = None  # among the image's teeth, from 1

    @property
    def stimulus(self) -> Stimulus:
        return self.stimuli[0]

    @property
    def context(self) -> list[Mark]:
        """Never shown: what turns an examiner's points on this tooth into a measurement."""
        return [*having(self.stimulus.marks, Label.VIEW), self.tooth] if self.tooth else []

    def measured(self, points: Sequence[Mark]) -> ToothBone:
        return Findings([*self.context, *points], self.stimulus.facts).bone[0]


def tooth_items(stimulus: Stimulus) -> list[Item]:
    teeth = enumerate(having(stimulus.marks, Label.TOOTH), 1)
    return [Item(f"{stimulus.key}/{number}", [stimulus], tooth, number) for number, tooth in teeth]


def items_of(study: StudyFile, phase: Phase) -> list[Item]:
    """The practice images of a bone-level study are also those of its calibration."""
    stimuli = study.stimuli
    if phase in (Phase.STAGING, Phase.MEASURING):
        return [item for stimulus in stimuli for item in tooth_items(stimulus)]
    if phase in (Phase.CALIBRATION, Phase.CONSENSUS, Phase.DIAGNOSIS):
        stimuli = [stimulus for stimulus in stimuli if stimulus.practice == (phase is Phase.CALIBRATION)]
    if phase is Phase.DIAGNOSIS:
        cases: dict[int, list[Stimulus]] = {}
        for stimulus in stimuli:
            cases.setdefault(stimulus.case, []).append(stimulus)
        return [Item(f"case {case}", members) for case, members in cases.items()]
    return [Item(stimulus.key, [stimulus]) for stimulus in stimuli]


def in_reading_order(study: StudyFile, observer: str, phase: Phase) -> list[Item]:
    """Practice first, and an image's teeth together. A hash shuffles alike on every computer and in every version."""

    def place(item: Item) -> tuple[bool, bytes]:
        drawn_from = json.dumps([study.protocol.seed, observer, phase, item.stimulus.key])
        return not item.stimulus.practice, hashlib.sha256(drawn_from.encode()).digest()

    return sorted(items_of(study, phase), key=place)
