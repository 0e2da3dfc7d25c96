"""How far each observer is, and what they may do next."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from dentview.studies.calibration import lowest_dice
from dentview.studies.file import StudyFile
from dentview.studies.items import items_of
from dentview.studies.protocol import PANEL, Design, Phase


@dataclass(frozen=True)
class Standing:
    phase: Phase | None  # the first that is unfinished
    done: int = 0
    total: int = 0
    obstacle: str | None = None  # why it cannot be read now


class Progress:
    """A snapshot: make a new one after an answer."""

    def __init__(self, study: StudyFile) -> None:
        self._study, self._protocol = study, study.protocol
        self._totals = {
            phase: len(items_of(study, phase)) for phase in (*study.protocol.design.phases, Phase.CONSENSUS)
        }

    @property
    def readers(self) -> list[str]:
        has_panel = self._protocol.design is Design.CARIES and self._study.holder is None
        return [*self._protocol.observers, *[PANEL] * has_panel]

    def of(self, observer: str) -> Standing:
        for phase in (Phase.CONSENSUS,) if observer == PANEL else self._protocol.design.phases:
            done, total = self._study.tally(observer, phase)[0], self._totals[phase]
            if done < total:
                return Standing(phase, done, total, self._obstacle(observer, phase))
        return Standing(None)

    def _obstacle(self, observer: str, phase: Phase) -> str | None:
        if phase is Phase.AIDED and (last := self._study.tally(observer, Phase.UNAIDED)[1]):
            end = last + timedelta(days=self._protocol.washout_days)
            if self._protocol.washout_days and datetime.now(UTC) < end:
                return f"The wash-out lasts until {end.astimezone():%Y-%m-%d %H:%M}."
        return self.shared_obstacle if phase in (Phase.CONSENSUS, Phase.STAGING) else None

    @cached_property
    def shared_obstacle(self) -> str | None:
        """What keeps the consensus or the staging shut: they depend on everybody's earlier work."""
        design, study = self._protocol.design, self._study
        if design is Design.QUALITY or study.setting("released"):
            return None
        if study.holder is not None:
            return "Send this file back. The next step comes in a new copy, once all examiners are calibrated."
        phase = Phase.AIDED if design is Design.CARIES else Phase.CALIBRATION
        if any(study.tally(name, phase)[0] < self._totals[phase] for name in self._protocol.observers):
            return f"Not everybody has finished the {phase}."
        dice, least = lowest_dice(study) if design is Design.BONE_LEVEL else None, self._protocol.least_dice
        if dice is not None and dice < least:
            return f"The examiners' outlines reach a Dice of only {dice:.3f}, and {least:.2f} is needed."
        return None


def repeat_calibration(study: StudyFile) -> None:
    """The earlier round's outlines stay in the file."""
    study.set_settings(round=study.setting("round", 1) + 1)


def release(study: StudyFile) -> None:
    """Opens the consensus or the staging though its condition is not met. The results say so."""
    study.set_settings(released=Progress(study).shared_obstacle or study.setting("released"))
