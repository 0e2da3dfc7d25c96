"""What lies open in the window. Widgets read it, change it through its methods, and follow its signals."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from dentview.clinical.findings import Findings
from dentview.detection.upscaling import DEFAULT_METHOD
from dentview.domain.errors import DentviewError
from dentview.domain.marks import Mark
from dentview.domain.patients import Identity
from dentview.domain.readings import ModelReading
from dentview.domain.teeth import Notation
from dentview.imaging.display import Pyramid, Tone
from dentview.imaging.painting import Shape
from dentview.services.document import Document
from dentview.services.models import Model, choose_model, is_outdated, model_in_use
from dentview.services.overlays import DEFAULT_LAYERS
from dentview.services.session import Changes, Session, Step
from dentview.services.visits import VisitReview
from dentview.ui.analyser import Analyser
from dentview.ui.enhancer import Enhancer
from dentview.ui.pixels import PixelCache
from dentview.workspace.images import ImageRecord
from dentview.workspace.patients import Patient, Visit


@dataclass(frozen=True)
class Look:
    tone: Tone = Tone()
    layers: frozenset[str] = DEFAULT_LAYERS
    opacity: float = 0.9
    overlays: bool = True
    notation: Notation = Notation.FDI
    names_hidden: bool = False
    method: str = DEFAULT_METHOD
    enhancing: bool = False
    loupe: bool = False
    paper_only: bool = False  # of a photograph, the region and the sites of 11 and 21
    coaching: bool = False
    coach_shapes: tuple[Shape, ...] = ()


class Desk(QObject):
    listed = Signal()  # other images, or another patient or visit
    switched = Signal()  # another image on screen
    revised = Signal()  # findings may have changed, on any image
    selected = Signal()
    restyled = Signal()
    filed = Signal()  # patients, visits or users in the workspace changed
    problem = Signal(str)
    said = Signal(str)
    written = Signal(Path)  # a PDF that the user may want to read
    picture_wanted = Signal()

    def __init__(self, parent: QObject, session: Session, models: Path | None, ask_user: Callable[[], object]) -> None:
        super().__init__(parent)
        self.session, self.workspace, self._ask_user = session, session.workspace, ask_user
        model = model_in_use(self.workspace, models)
        self.pixels, self.analyser = PixelCache(self), Analyser(self, model)
        self.analyser.finished.connect(self._take_reading)
        self.enhancer = Enhancer(self, self.analyser.worker, model.folder)
        self.enhancer.failed.connect(self.problem)
        self.switched.connect(self.enhancer.forget)
        self.spot = (0.5, 0.5)  # the middle of the view, in shares of the picture
        self.look = Look(notation=Notation(self.workspace.setting("notation", Notation.FDI)))
        self.patient: Patient | None = None
        self.visit: Visit | None = None
        self.shows_unfiled = False
        self.records: list[ImageRecord] = []
        self.document: Document | None = None
        self.selection: str | None = None
        self._preview: Findings | None = None

    @property
    def models(self) -> Path:
        return self.analyser.model.folder

    @property
    def findings(self) -> Findings | None:
        return self._preview or (self.document.findings if self.document else None)

    @property
    def shows_photo(self) -> bool:
        return self.document is not None and self.document.findings.is_photo

    @property
    def pyramid(self) -> Pyramid | None:
        return self.pixels.get(self.document.record) if self.document else None

    @property
    def selected_mark(self) -> Mark | None:
        return self.document.mark(self.selection) if self.document else None

    @property
    def position(self) -> int | None:
        key = self.document and self.document.subject
        return next((index for index, record in enumerate(self.records) if record.key == key), None)

    def review(self) -> VisitReview | None:
        return VisitReview(self.session, self.visit) if self.visit else None

    def name_of(self, record: ImageRecord) -> str:
        """File names often hold a patient's name."""
        return f"Image {record.key[:4]}" if self.look.names_hidden else record.name

    def caption_of(self, identity: Identity) -> str:
        return "Name hidden" if self.look.names_hidden else identity.caption

    @contextmanager
    def reporting(self) -> Iterator[None]:
        try:
            yield
        except DentviewError as error:
            self.problem.emit(str(error))

    def restyle(self, **changes: Any) -> None:
        self.look = replace(self.look, **changes)
        self.restyled.emit()

    def open_patient(self, patient: Patient) -> None:
        visits = self.workspace.patients.visits(patient.id)
        self.open_list(patient, visits[0] if visits else None)

    def open_visit(self, visit: Visit, key: str | None = None) -> None:
        self.open_list(self.workspace.patients.get(visit.patient), visit, key=key)

    def open_list(
        self, patient: Patient | None, visit: Visit | None, unfiled: bool = False, key: str | None = None
    ) -> None:
        """With nothing given, an empty list for loose files."""
        self.patient, self.visit, self.shows_unfiled = patient, visit, unfiled
        self.records = self.workspace.images.of_visit(visit.id if visit else None) if visit or unfiled else []
        self.pixels.problems.clear()
        self.analyser.keep_only([record.key for record in self.records])
        self.listed.emit()
        self.show(next((record for record in self.records if record.key == key), next(iter(self.records), None)))
        for record in self.records if visit else ():
            self.want_reading(record)

    def reload(self) -> None:
        """After images were added, moved or deleted."""
        key = self.document.subject if self.document else None
        if self.patient and not self.visit:
            self.open_patient(self.workspace.patients.get(self.patient.id))
        elif self.visit:
            self.open_visit(self.visit, key)
        elif self.shows_unfiled:
            self.open_list(None, None, True, key)
        self.filed.emit()

    def add_loose(self, record: ImageRecord) -> None:
        self.records.append(record)
        self.listed.emit()
        if self.document is None:
            self.show(record)

    def reveal(self, record: ImageRecord, mark_id: str | None = None) -> None:
        """Brings an image on screen from wherever it is filed."""
        if any(other.key == record.key for other in self.records):
            self.show(record)
        else:
            self.open_stored(record)
        self.select(mark_id)
        self.picture_wanted.emit()

    def open_stored(self, record: ImageRecord) -> None:
        """Opens the list in which the workspace has this image."""
        if (stored := self.workspace.images.get(record.key)) and stored.visit:
            self.open_visit(self.workspace.patients.visit(stored.visit), record.key)
        else:
            self.open_list(None, None, True, record.key)

    def show(self, record: ImageRecord | None) -> None:
        document = self.session.document(record) if record else None
        if document is self.document:
            return
        if not self.visit:
            self.analyser.keep_only([record.key] if record else [])
        self.put_on_screen(document)
        if document and document.reading:  # it may be another model's; the canvas asks for a first one
            self.want_reading(document.record, first=True)
        if record and (position := self.position) is not None:
            self.pixels.get(record)
            for neighbour in self.records[max(0, position - 1) : position + 2]:
                self.pixels.get(neighbour, urgent=False)

    def put_on_screen(self, document: Document | None) -> None:
        self.document, self.selection, self._preview = document, None, None
        self.switched.emit()

    def step(self, by: int) -> None:
        if (position := self.position) is not None and 0 <= position + by < len(self.records):
            self.show(self.records[position + by])

    def want_reading(self, record: ImageRecord, first: bool = False) -> None:
        if record.key in self.analyser.problems:
            return
        if not self.session.has_reading(record) or is_outdated(
            self.session.document(record), self.analyser.model, self.workspace
        ):
            self.analyser.request(record, self.pixels.peek(record.key), first)

    def switch_model(self, model: Model) -> None:
        choose_model(self.workspace, model)
        self.analyser.use(model)
        self.enhancer.models = model.folder
        self.enhancer.forget()
        self.restyled.emit()
        if self.document:
            self.want_reading(self.document.record)
        for record in self.records if self.visit else ():
            self.want_reading(record)

    def _take_reading(self, record: ImageRecord, reading: ModelReading) -> None:
        with self.reporting():
            self.session.take_reading(self.session.document(record), reading)
        self.revised.emit()

    def select(self, mark_id: str | None) -> None:
        self.selection = mark_id
        self.selected.emit()

    def preview(self, changes: dict[str, Any] | None) -> None:
        self._preview = self.document.preview(changes) if self.document and changes else None
        self.revised.emit()

    def has_user(self) -> bool:
        if self.session.user is None:
            self._ask_user()
        return self.session.user is not None

    def edit(self, action: str, changes: dict[str, Any], anonymous: bool = False) -> bool:
        """Changes the image on screen. Only a change of view may go without an author."""
        return bool(self.document and self.edit_many(action, {self.document: changes}, anonymous))

    def edit_many(self, action: str, changes: Changes, anonymous: bool = False) -> bool:
        stored = False
        with self.reporting():
            if refusal := self.workspace.database.refusal:
                raise DentviewError(refusal)
            if any(changes.values()) and (anonymous or self.has_user()):
                self.session.edit(action, changes)
                stored = True
        self.preview(None)
        return stored

    def undo(self) -> None:
        with self.reporting():
            if self.session.undo_steps:
                self._show_step("Undone", self.session.undo())

    def redo(self) -> None:
        with self.reporting():
            if self.session.redo_steps:
                self._show_step("Redone", self.session.redo())

    def _show_step(self, word: str, step: Step) -> None:
        subjects = list(step.after)
        if len(subjects) == 1 and isinstance(subjects[0], Document) and subjects[0] is not self.document:
            self.reveal(subjects[0].record)
        self.said.emit(f"{word}: {step.action.lower()}")
        self.preview(None)

    def stop(self) -> None:
        self.pixels.worker.stop()
        self.analyser.worker.stop()
