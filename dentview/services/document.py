"""One image as people have left it: the model's reading with their entries laid over it."""

from dataclasses import dataclass, replace
from typing import Any

from dentview.clinical.findings import Findings
from dentview.clinical.positioning.periapical import APEX_MARGIN_MM
from dentview.detection.caries_blobs import DEFAULT_THRESHOLD, caries_marks
from dentview.domain.marks import Mark, upright_turns, view_of
from dentview.domain.mounts import slot_for
from dentview.domain.orientation import Orientation
from dentview.domain.readings import ImageFacts, ModelReading
from dentview.domain.revisions import revise
from dentview.workspace.images import ImageRecord
from dentview.workspace.store import Workspace

# The keys of an image's entries. Every other key is the id of a mark.
ORIENTATION, SCALE, SLOT, THRESHOLD = "orientation", "scale", "slot", "threshold"
NO_SLOT = ""


def proposed_marks(reading: ModelReading, facts: ImageFacts, threshold: float = DEFAULT_THRESHOLD) -> list[Mark]:
    return [*reading.marks, *caries_marks(reading, reading.marks, facts, threshold)]


@dataclass(eq=False)
class Subject:
    """Anything that has entries in the journal."""

    subject: str
    entries: dict[str, Any]

    def update(self, changes: dict[str, Any]) -> None:
        self.entries = {key: value for key, value in (self.entries | changes).items() if value is not None}


class Document(Subject):
    def __init__(self, record: ImageRecord, reading: ModelReading | None, entries: dict[str, Any]) -> None:
        super().__init__(record.key, entries)
        self.record, self.reading = record, reading
        self.apex_margin_mm = APEX_MARGIN_MM
        self._proposed: tuple[Any, list[Mark]] = None, []
        self._findings: tuple[Any, list[Mark], Findings] | None = None

    @property
    def orientation(self) -> Orientation:
        """A photograph is shown upright until a person turns it."""
        turns = upright_turns(self.findings.marks) % 4 if self.findings.is_photo else 0
        orientation: Orientation = self.entries.get(ORIENTATION, Orientation(turns))
        return orientation

    @property
    def threshold(self) -> float:
        return float(self.entries.get(THRESHOLD, DEFAULT_THRESHOLD))

    @property
    def revisions(self) -> list[Mark]:
        return [value for value in self.entries.values() if isinstance(value, Mark)]

    @property
    def marks(self) -> list[Mark]:
        """Rejected ones too."""
        return self._current()[0]

    @property
    def findings(self) -> Findings:
        return self._current()[1]

    def mark(self, mark_id: str | None) -> Mark | None:
        return next((mark for mark in self.marks if mark.id == mark_id), None)

    @property
    def slot(self) -> str | None:
        """Where it hangs: as placed or coded, else as its teeth suggest."""
        if self.entries.get(SLOT) == NO_SLOT:
            return None
        proposal = self.findings.numbering.slot
        return self.findings.facts.slot or (proposal.key if proposal else None)

    def preview(self, changes: dict[str, Any]) -> Findings:
        """The findings as they would be after a change that is still being made."""
        return self._derive({key: value for key, value in (self.entries | changes).items() if value is not None})[1]

    def _current(self) -> tuple[list[Mark], Findings]:
        state = (self.reading, self.entries, self.apex_margin_mm)
        if self._findings is None or any(now is not then for now, then in zip(state, self._findings[0], strict=True)):
            self._findings = state, *self._derive(self.entries)
        return self._findings[1:]

    def _derive(self, entries: dict[str, Any]) -> tuple[list[Mark], Findings]:
        facts, wanted = self.record.facts, (self.reading, entries.get(THRESHOLD, DEFAULT_THRESHOLD))
        if self._proposed[0] != wanted:
            self._proposed = wanted, proposed_marks(self.reading, facts, wanted[1]) if self.reading else []
        marks = revise(self._proposed[1], [value for value in entries.values() if isinstance(value, Mark)])
        flipped = entries.get(ORIENTATION, Orientation()).flipped
        facts = replace(facts, scale=entries.get(SCALE, facts.scale), slot=entries.get(SLOT) or None, flipped=flipped)
        return marks, findings_for(marks, facts, self.apex_margin_mm)


def findings_for(marks: list[Mark], facts: ImageFacts, apex_margin_mm: float = APEX_MARGIN_MM) -> Findings:
    """An image that nobody has placed hangs where its file's tooth codes say."""
    if facts.slot is None and facts.coded_teeth and (slot := slot_for(facts.coded_teeth, view_of(marks))):
        facts = replace(facts, slot=slot.key)
    return Findings(marks, facts, apex_margin_mm=apex_margin_mm)


def stored_document(workspace: Workspace, record: ImageRecord) -> Document:
    """As it is now. A session would answer from what it remembers."""
    return Document(record, workspace.images.latest_reading(record.key), workspace.journal.entries(record.key))
