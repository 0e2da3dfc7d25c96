"""An observer's copy of a study, and the way back for its answers."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from dentview.domain.errors import DentviewError
from dentview.studies.encoding import check_choices
from dentview.studies.file import StudyFile, decode_answer, new_study
from dentview.studies.progress import Progress
from dentview.studies.protocol import PANEL, Phase, Withheld

_REVISABLE = [phase.value for phase in Phase if phase.is_revisable]


def write_copy(study: StudyFile, observer: str, path: Path) -> Generator[int, None, None]:
    """Without methods, other observers or their answers. Yields the count of pictures written."""
    protocol = study.protocol
    own = replace(protocol, observers={observer: protocol.observers[observer]}, methods=())
    with new_study(path, own) as copy:
        copy.set_settings(
            holder=observer, round=study.setting("round", 1), released=not Progress(study).shared_obstacle
        )
        for row in study.rows("SELECT * FROM answers WHERE observer = ?", observer):
            copy.put_answer(*row)
        for count, stimulus in enumerate(study.stimuli, 1):
            copy.add_stimulus(replace(stimulus, withheld=Withheld()), study.png(stimulus))
            yield count


@dataclass
class Merged:
    added: int = 0
    known: int = 0
    revised: int = 0
    refused: int = 0

    @property
    def caption(self) -> str:
        parts = {
            "already here": self.known,
            "replaced by a later answer": self.revised,
            "not taken, since a locked or later answer is here": self.refused,
        }
        return ", ".join([f"{self.added} new", *(f"{count} {words}" for words, count in parts.items() if count)]) + "."


def merge(study: StudyFile, path: Path) -> Merged:
    """All of a returned file's answers or none. Merging it again changes nothing."""
    if study.holder is not None:
        raise DentviewError(f"{study.path.name} is an observer's copy. Answers are merged into the study itself.")
    with StudyFile(path) as returned, returned.explaining():
        if returned.protocol.id != study.protocol.id:
            raise DentviewError(f"{path.name} belongs to another study.")
        rows = returned.rows("SELECT * FROM answers")
        for observer, phase, _, choices, marks, seconds, given_at in rows:
            if observer not in study.protocol.observers and observer != PANEL:
                raise DentviewError(f"{path.name} holds answers of somebody who is not in this study.")
            # Damage is found before anything is taken.
            check_choices(decode_answer(choices, marks, seconds).choices, phase, study.protocol)
            datetime.fromisoformat(given_at)
    merged = Merged()
    with study.transaction():
        for row in rows:
            ours = study.rows("SELECT * FROM answers WHERE observer = ? AND phase = ? AND item = ?", *row[:3])
            if not ours:
                merged.added += 1
            elif ours[0] == row:
                merged.known += 1
                continue
            elif row[1] in _REVISABLE and row[-1] > ours[0][-1]:
                merged.revised += 1
            else:
                merged.refused += 1
                continue
            study.put_answer(*row)
    return merged
