"""The grade of the 2018 classification: how fast the disease is moving."""

from collections.abc import Sequence
from dataclasses import dataclass

from dentview.clinical.periodontitis.change import Change
from dentview.clinical.periodontitis.facts import ClinicalFacts

GRADE_B_FROM_RATIO, GRADE_C_ABOVE_RATIO = 0.25, 1.0
RAPID_LOSS_MM, RAPID_LOSS_YEARS = 2.0, 5.0
HEAVY_SMOKING_FROM = 10
UNCONTROLLED_HBA1C_FROM = 7.0


@dataclass(frozen=True)
class Progression:
    changes: Sequence[Change]
    years: float


def grade_for(
    percent: float | None, age: int | None, facts: ClinicalFacts, progression: Progression | None
) -> tuple[str | None, list[str]]:
    """The grade, and the sentences that lead to it."""
    if not age:
        return None, ["There is no grade, because the patient's age at the exposure is unknown."]
    grade, reasons = None, []
    if percent is not None:
        ratio = percent / age
        grade = "A" if ratio < GRADE_B_FROM_RATIO else "B" if ratio <= GRADE_C_ABOVE_RATIO else "C"
        reasons.append(f"The worst loss, {percent:.0f} %, over the age of {age} is {ratio:.2f}: grade {grade}.")
    if progression and (worst := max(progression.changes, key=lambda change: change.mm or 0, default=None)):
        lost = worst.mm or 0
        if lost >= RAPID_LOSS_MM * max(1, progression.years / RAPID_LOSS_YEARS):
            grade = "C"
            reasons.append(
                f"#{worst.fdi} {worst.surface} lost {lost:.1f} mm in {progression.years:.1f} years: grade C."
            )
    cigarettes = facts.cigarettes_a_day or 0
    risks = [
        (cigarettes >= HEAVY_SMOKING_FROM, "C", f"Smoking {cigarettes} cigarettes a day"),
        ((facts.hba1c_percent or 0) >= UNCONTROLLED_HBA1C_FROM, "C", f"An HbA1c of {facts.hba1c_percent} %"),
        (cigarettes > 0, "B", "Smoking"),
        (bool(facts.diabetes), "B", "Diabetes"),
    ]
    for present, least, name in risks:
        if present and (grade < least if grade else least == "C"):
            grade = least
            reasons.append(f"{name} raises the grade to {least}.")
    return grade, reasons or ["There is no grade, because no image shows an affected tooth's apex."]
