"""One person's work in a workspace: open documents, stored edits, and one undo stack for all."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakValueDictionary

from dentview.clinical.positioning.periapical import APEX_MARGIN_MM
from dentview.domain.patients import Role, User
from dentview.domain.readings import ModelReading
from dentview.domain.revisions import carry_over
from dentview.services.document import Document, Subject, stored_document
from dentview.workspace.images import ImageRecord
from dentview.workspace.patients import Visit
from dentview.workspace.store import Workspace

RECENT_DOCUMENTS = 64
UNDO_STEPS = 500
Changes = Mapping[Subject, dict[str, Any]]


@dataclass(frozen=True)
class Step:
    action: str
    before: Changes
    after: Changes


class Session:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.user: User | None = None
        self.undo_steps: deque[Step] = deque(maxlen=UNDO_STEPS)
        self.redo_steps: deque[Step] = deque()
        self._subjects: WeakValueDictionary[str, Subject] = WeakValueDictionary()
        self._recent: dict[str, Subject] = {}
        self._analysed: set[str] = set()
        self._apex_margin_mm = workspace.setting("apex_margin_mm", APEX_MARGIN_MM)

    def known_users(self) -> list[User]:
        """The most recent first."""
        return [User(name, Role(role)) for name, role in self.workspace.setting("users", [])]

    def switch_user(self, user: User) -> None:
        others = [other for other in self.known_users() if other.name != user.name]
        self.workspace.set_setting("users", [(known.name, known.role) for known in (user, *others)])
        self.user = user

    @property
    def apex_margin_mm(self) -> float:
        return float(self._apex_margin_mm)

    def set_apex_margin(self, mm: float) -> None:
        self.workspace.set_setting("apex_margin_mm", mm)
        self._apex_margin_mm = mm

    def document(self, record: ImageRecord) -> Document:
        """Always the same object for one image. A loose file finds the edits made to it before."""

        def opened() -> Document:
            return stored_document(self.workspace, self.workspace.images.get(record.key) or record)

        document = self._subject(record.key, opened)
        assert isinstance(document, Document)
        if record.path == self.workspace.images.original(record.key):  # a loose file that was imported since
            document.record = record
        document.apex_margin_mm = self._apex_margin_mm
        return document

    def has_reading(self, record: ImageRecord) -> bool:
        """A photograph whose gums were left unread has none, until this session's model has had its try."""
        document, tried, images = self._subjects.get(record.key), record.key in self._analysed, self.workspace.images
        if isinstance(document, Document):
            return document.reading is not None and (tried or not document.reading.leaves_gums_unread)
        return images.has_reading(record.key) if tried else images.has_full_reading(record.key)

    def visit_entries(self, visit: Visit) -> Subject:
        return self._subject(
            visit.subject, lambda: Subject(visit.subject, self.workspace.journal.entries(visit.subject))
        )

    def _subject(self, name: str, opened: Callable[[], Subject]) -> Subject:
        subject = self._subjects.get(name) or opened()
        self._recent.pop(name, None)
        self._subjects[name] = self._recent[name] = subject
        if len(self._recent) > RECENT_DOCUMENTS:
            del self._recent[next(iter(self._recent))]
        return subject

    def forget(self) -> None:
        """After a purge, when what is remembered may no longer exist."""
        for remembered in (self._subjects, self._recent, self.undo_steps, self.redo_steps):
            remembered.clear()

    def take_reading(self, document: Document, reading: ModelReading) -> None:
        """Stored if the image is. The document has it even if storing fails."""
        self._analysed.add(document.subject)
        if reading.leaves_gums_unread and document.reading and document.reading.source == reading.source:
            return  # a model with no photo network has nothing to add
        if document.marks:
            reading = replace(reading, marks=carry_over(reading.marks, document.marks))
        document.reading = reading
        if not self.workspace.database.refusal and self.workspace.images.get(document.subject):
            self.workspace.images.add_reading(document.subject, reading)

    def keep(self, document: Document) -> None:
        """Takes a loose file into the workspace, under no patient."""
        images = self.workspace.images
        with self.workspace.database.transaction():
            record = images.get(document.subject) or images.add(document.record)
            images.set_deleted(record.key, False)  # or a purge would erase the new work
            if document.reading and not images.has_reading(record.key):
                images.add_reading(record.key, document.reading)
        document.record = record

    def edit(self, action: str, changes: Changes) -> None:
        """One undo step. If it cannot be stored it raises, and nothing has changed."""
        changes = {subject: values for subject, values in changes.items() if values}
        if changes:
            before = {subject: {key: subject.entries.get(key) for key in values} for subject, values in changes.items()}
            self.store(action, changes)
            self.undo_steps.append(Step(action, before, changes))
            self.redo_steps.clear()

    def undo(self) -> Step:
        self.store(f"Undo: {self.undo_steps[-1].action}", self.undo_steps[-1].before)
        self.redo_steps.append(self.undo_steps.pop())
        return self.redo_steps[-1]

    def redo(self) -> Step:
        self.store(f"Redo: {self.redo_steps[-1].action}", self.redo_steps[-1].after)
        self.undo_steps.append(self.redo_steps.pop())
        return self.undo_steps[-1]

    def store(self, action: str, changes: Changes) -> None:
        """Where every edit, undo and redo ends. A session that keeps its marks elsewhere overrides this."""
        for subject in changes:
            if isinstance(subject, Document):
                self.keep(subject)
        with self.workspace.database.transaction():
            for subject, values in changes.items():
                self.workspace.journal.record(subject.subject, action, values, self.user)
        for subject, values in changes.items():
            subject.update(values)
