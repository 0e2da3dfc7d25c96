"""What a dentist adds to the radiographs of a visit. None means not entered."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class ClinicalFacts:
    deepest_probing_mm: float | None = None
    attachment_loss_mm: float | None = None
    furcation_class: int | None = None
    teeth_lost_to_periodontitis: int | None = None
    teeth_remaining: int | None = None
    bite_collapse: bool | None = None
    cigarettes_a_day: int | None = None
    diabetes: bool | None = None
    hba1c_percent: float | None = None
    excluded_sites: dict[str, str] = field(default_factory=dict)  # site key: why its loss is not periodontal
    missing_teeth: list[int] = field(default_factory=list)
    override: str | None = None  # the dentist's own diagnosis
