"""A desk for the viewer's own tools that knows no patient and no network, and stores into the study."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject

from dentview.domain.marks import Mark
from dentview.domain.patients import Role, User
from dentview.imaging.display import Pyramid
from dentview.services.document import Document
from dentview.services.session import Changes, Session
from dentview.services.studies.sitting import Sitting
from dentview.studies.protocol import Stimulus
from dentview.ui.desk import Desk
from dentview.workspace.database import Database
from dentview.workspace.images import ImageRecord
from dentview.workspace.store import Workspace


class _DraftSession(Session):
    def __init__(self, sitting: Sitting) -> None:
        super().__init__(Workspace(Path(), Database(None)))
        self._sitting, self.user = sitting, User(sitting.observer or "consensus", Role.OBSERVER)

    def store(self, action: str, changes: Changes) -> None:
        for subject, values in changes.items():
            self._sitting.keep_draft([mark for mark in (subject.entries | values).values() if mark])
            subject.update(values)


class StudyDesk(Desk):
    def __init__(self, parent: QObject, sitting: Sitting) -> None:
        super().__init__(parent, _DraftSession(sitting), Path(), lambda: None)
        self._pyramid: Pyramid | None = None

    @property
    def pyramid(self) -> Pyramid | None:
        return self._pyramid

    def want_reading(self, record: ImageRecord, first: bool = False) -> None:
        """No model runs during a reading."""

    def lay_out(self, stimulus: Stimulus, pyramid: Pyramid, marks: Sequence[Mark]) -> None:
        self.session.forget()  # undo must not reach into an answer that was given
        record = ImageRecord(stimulus.key, "", Path(), stimulus.facts, b"")
        self._pyramid = pyramid
        self.put_on_screen(Document(record, None, {mark.id: mark for mark in marks}))
        self.restyle(overlays=True)

    def clear(self) -> None:
        self._pyramid = None
        self.put_on_screen(None)
