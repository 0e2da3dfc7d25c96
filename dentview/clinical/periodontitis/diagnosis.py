"""A provisional diagnosis by the 2018 classification. In sentences, #16 stands for tooth 16."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import combinations

from dentview.clinical.bone_loss import Stage, stage_for
from dentview.clinical.periodontitis.change import ERROR_LIMIT_MM, USUAL_ERROR_MM, USUAL_ERROR_POINTS
from dentview.clinical.periodontitis.chart import Chart, ChartTooth, Presence
from dentview.clinical.periodontitis.facts import ClinicalFacts
from dentview.clinical.periodontitis.grading import Progression, grade_for
from dentview.domain.teeth import ARCHES, Notation, ToothType, jaw_of, type_at, written

HEALTHY_UP_TO_MM = 2.0
ASSESSED_SHARE_FOR_HEALTH = 0.75
GENERALIZED_FROM_SHARE = 0.3
VERTICAL_LOSS_FROM_MM = 3.0
DEEP_POCKET_FROM_MM = 6.0
ATTACHMENT_LOSS_FROM_MM = 5.0
FURCATION_FROM_CLASS = 2
STAGE_IV_FROM_TEETH_LOST = 5
STAGE_IV_UNDER_TEETH_LEFT = 20


class Outcome(StrEnum):
    PERIODONTITIS = "Periodontitis"
    NO_BONE_LOSS = "No radiographic bone loss"
    NOT_A_CASE = "Isolated bone loss, not a periodontitis case"
    CANNOT_ASSESS = "Cannot assess"


@dataclass(frozen=True)
class Diagnosis:
    outcome: Outcome
    reasons: tuple[str, ...]
    stage: Stage | None = None
    could_be_iv: bool = False
    extent: str | None = None
    grade: str | None = None
    borderline: bool = False
    sites: int = 0
    unreviewed_sites: int = 0

    @property
    def headline(self) -> str:
        stage = self.stage and f"stage {self.stage.name}{' or IV' * self.could_be_iv}"
        text = ", ".join(
            part for part in (self.outcome, self.extent, stage, self.grade and f"grade {self.grade}") if part
        )
        return f"Borderline: {text[0].lower()}{text[1:]}" if self.borderline else text

    @property
    def review_note(self) -> str:
        if self.unreviewed_sites:
            return f"{self.unreviewed_sites} of {self.sites} measurements rest on marks that nobody has reviewed."
        return f"All {self.sites} measurements rest on reviewed marks." if self.sites else ""

    def sentences(self, notation: Notation = Notation.FDI) -> list[str]:
        return in_notation(self.reasons, notation)


def in_notation(sentences: Sequence[str], notation: Notation) -> list[str]:
    return [re.sub(r"#([1-4][1-8])", lambda match: written(int(match[1]), notation), text) for text in sentences]


def diagnose(chart: Chart, facts: ClinicalFacts, age: int | None, progression: Progression | None = None) -> Diagnosis:
    teeth = [tooth for tooth in chart.values() if tooth.counted()]
    if primary := [tooth for tooth in chart.values() if tooth.presence is Presence.PRIMARY]:
        reason = f"A primary tooth stands at {_listed(primary)}, and a mixed dentition gets no automatic diagnosis."
        diagnosis = Diagnosis(Outcome.CANNOT_ASSESS, (reason,))
    elif _is_case(_affected(teeth)):
        diagnosis = _periodontitis(teeth, facts, age, progression)
    else:
        diagnosis = _no_case(chart, teeth)
    counted = [found for tooth in teeth for found in tooth.counted()]
    return replace(diagnosis, sites=len(counted), unreviewed_sites=sum(not found.site.reviewed for found in counted))


def _affected(teeth: Sequence[ChartTooth], error_mm: float = 0) -> list[ChartTooth]:
    limit = HEALTHY_UP_TO_MM - error_mm
    return [tooth for tooth in teeth if any((found.site.judged_mm or 0) > limit for found in tooth.counted())]


def _is_case(affected: Sequence[ChartTooth]) -> bool:
    def adjacent(first: int, second: int) -> bool:
        arch = ARCHES[jaw_of(first)]
        return second in arch and abs(arch.index(first) - arch.index(second)) == 1

    return any(not adjacent(first.fdi, second.fdi) for first, second in combinations(affected, 2))


def _listed(teeth: Sequence[ChartTooth]) -> str:
    return ", ".join(f"#{tooth.fdi}" for tooth in teeth) if len(teeth) <= 8 else f"{len(teeth)} teeth"


def _no_case(chart: Chart, teeth: Sequence[ChartTooth]) -> Diagnosis:
    # A tooth that no image shows may well be there; third molars often are not.
    unseen = [fdi for fdi, tooth in chart.items() if tooth.presence is Presence.NOT_SEEN and fdi % 10 != 8]
    present = len(unseen) + sum(tooth.presence is Presence.PRESENT for tooth in chart.values())
    affected = _affected(teeth)
    reasons = [f"{len(teeth)} of the {present} teeth that are or may be present were assessed."]
    if affected:
        reasons.append(
            f"The crest lies over 2 mm from the CEJ at {_listed(affected)} only; "
            "a case needs two teeth that are not adjacent."
        )
    if not teeth or len(teeth) < ASSESSED_SHARE_FOR_HEALTH * present:
        return Diagnosis(
            Outcome.CANNOT_ASSESS, (*reasons, "Three quarters must be assessed to rule periodontitis out.")
        )
    if not affected:
        reasons.append("No crest lies more than 2 mm from its CEJ.")
    if borderline := _is_case(_affected(teeth, USUAL_ERROR_MM)):
        reasons.append("Within the measuring error it could be a case.")
    return Diagnosis(Outcome.NOT_A_CASE if affected else Outcome.NO_BONE_LOSS, tuple(reasons), borderline=borderline)


def _stage(tooth: ChartTooth, error_points: float = 0) -> Stage:
    """From the sites that count as loss."""
    sites = [found.site for found in tooth.counted() if (found.site.judged_mm or 0) > HEALTHY_UP_TO_MM]
    stages = [stage_for(site.judged_mm or 0, site.percent + error_points) for site in sites if site.percent is not None]
    return max(stages, default=Stage.NONE)


def _periodontitis(
    teeth: Sequence[ChartTooth], facts: ClinicalFacts, age: int | None, progression: Progression | None
) -> Diagnosis:
    affected = _affected(teeth)
    reasons = [f"The crest lies over 2 mm from the CEJ at {_listed(affected)}, not all adjacent: a periodontitis case."]
    radiographic = max(map(_stage, affected))
    at_worst = [tooth for tooth in affected if _stage(tooth) is radiographic]
    percent, worst = max((found.site.percent or 0, tooth.fdi) for tooth in affected for found in tooth.counted())
    if radiographic:
        reasons.append(f"The worst tooth, #{worst}, has lost {percent:.0f} %: radiographic stage {radiographic.name}.")
    else:
        reasons.append("No image shows an affected tooth's apex, so the radiographs give no stage.")
    complexity = _complexity(teeth, facts)
    stage = Stage.III if complexity else radiographic
    if complexity and radiographic < Stage.III:
        reasons.append(f"It is at least stage III because of {' and '.join(complexity)}.")
    stage, could_be_iv, why = _three_or_four(stage, facts)
    extent, extent_reason = _extent(teeth, affected, at_worst)
    grade, grading = grade_for(percent if radiographic else None, age, facts, progression)
    reasons += [*why, *_contradicting_bitewings(affected, stage), extent_reason, *grading]

    # Taking the worst of many sites picks out their errors, so a case must outlast the larger limit.
    doubts = [] if _is_case(_affected(teeth, -ERROR_LIMIT_MM)) else ["Within the measuring error it could be no case."]
    stages = {max(_stage(tooth, error) for tooth in affected) for error in (-USUAL_ERROR_POINTS, USUAL_ERROR_POINTS)}
    if len(stages) > 1 and not complexity:
        doubts.append(f"Within the measuring error the stage could be {min(stages).name} or {max(stages).name}.")
    if any(tooth.number_assumed for tooth in affected):
        reasons.append("Some tooth numbers are assumed: confirm their places in the mount, or set a number.")
    if any(found.site.level_mm is None for tooth in affected for found in tooth.counted()):
        reasons.append("Some images have no scale, so their millimetres were judged from typical tooth lengths.")
    return Diagnosis(
        Outcome.PERIODONTITIS, (*reasons, *doubts), stage or None, could_be_iv, extent, grade, bool(doubts)
    )


def _complexity(teeth: Sequence[ChartTooth], facts: ClinicalFacts) -> list[str]:
    vertical = [t for t in teeth if any(found.site.vertical_mm >= VERTICAL_LOSS_FROM_MM for found in t.counted())]
    factors = {
        f"vertical loss of 3 mm or more at {_listed(vertical)}": bool(vertical),
        "a class II or III furcation": (facts.furcation_class or 0) >= FURCATION_FROM_CLASS,
        "probing of 6 mm or more": (facts.deepest_probing_mm or 0) >= DEEP_POCKET_FROM_MM,
        "attachment loss of 5 mm or more": (facts.attachment_loss_mm or 0) >= ATTACHMENT_LOSS_FROM_MM,
        "a tooth lost to periodontitis": bool(facts.teeth_lost_to_periodontitis),
    }
    return [name for name, present in factors.items() if present]


def _three_or_four(stage: Stage, facts: ClinicalFacts) -> tuple[Stage, bool, list[str]]:
    if stage < Stage.III:
        return stage, False, []
    lost, left = facts.teeth_lost_to_periodontitis, facts.teeth_remaining
    answers = {
        "five or more teeth were lost to periodontitis": None if lost is None else lost >= STAGE_IV_FROM_TEETH_LOST,
        "fewer than 20 teeth are left": None if left is None else left < STAGE_IV_UNDER_TEETH_LEFT,
        "the bite has collapsed": facts.bite_collapse,
    }
    if signs := [name for name, answer in answers.items() if answer]:
        return Stage.IV, False, [f"It is stage IV because {' and '.join(signs)}."]
    if unanswered := [name for name, answer in answers.items() if answer is None]:
        return stage, True, [f"Radiographs cannot tell III from IV. Enter whether {', or '.join(unanswered)}."]
    return stage, False, ["No sign of stage IV was entered."]


def _contradicting_bitewings(affected: Sequence[ChartTooth], stage: Stage) -> list[str]:
    def contradicts(tooth: ChartTooth) -> bool:
        sites = [found.site for found in tooth.counted() if found.on_bitewing and found.site.estimated_percent]
        return any(stage_for(s.judged_mm or 0, (s.estimated_percent or 0) - USUAL_ERROR_POINTS) > stage for s in sites)

    teeth = [tooth for tooth in affected if contradicts(tooth)]
    return [f"Bitewings suggest more loss than this stage at {_listed(teeth)}: check them."] if teeth and stage else []


def _extent(
    teeth: Sequence[ChartTooth], affected: Sequence[ChartTooth], at_worst: Sequence[ChartTooth]
) -> tuple[str, str]:
    if {type_at(tooth.fdi % 10) for tooth in affected} == {ToothType.MOLAR, ToothType.INCISOR}:
        return "molar-incisor pattern", "Molars and incisors are affected, and no other teeth."
    extent = "generalized" if len(at_worst) / len(teeth) >= GENERALIZED_FROM_SHARE else "localized"
    return extent, f"{len(at_worst)} of {len(teeth)} assessed teeth are at the worst radiographic stage: {extent}."
