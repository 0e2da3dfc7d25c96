"""Takes files into the workspace and files them by patient and date."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from dentview.domain.errors import DentviewError
from dentview.domain.patients import Identity
from dentview.services.loading import load
from dentview.workspace.images import ImageRecord
from dentview.workspace.patients import Patient
from dentview.workspace.store import Workspace


@dataclass
class Question:
    """Do these images belong to the candidate? Until someone says, they are filed under nobody."""

    identity: Identity
    candidate: Patient
    records: list[ImageRecord] = field(default_factory=list)


class Import:
    """One batch. With a `target`, its images are meant for that patient; `day` dates those without a date."""

    def __init__(self, workspace: Workspace, target: Patient | None = None, day: date | None = None) -> None:
        self._workspace, self._target, self._day = workspace, target, day
        self._made: dict[tuple[Identity, date | None, Path], Patient] = {}
        self._questions: dict[tuple[Identity, int], Question] = {}
        self.added: list[ImageRecord] = []
        self.duplicates: list[ImageRecord] = []

    @property
    def questions(self) -> list[Question]:
        return list(self._questions.values())

    def take(self, path: Path) -> ImageRecord:
        loaded, images = load(path), self._workspace.images
        identity = loaded.pyramid.image.header.identity
        with self._workspace.database.transaction():
            known = images.same_as(loaded.record)
            if known:
                images.set_deleted(known.key, False)
            if known and known.visit:
                self._workspace.patients.set_deleted(self._workspace.patients.visit(known.visit).patient, False)
                self.duplicates.append(known)
                return known
            record = known or images.add(loaded.record)
            # Files with no ID count as one person only if they are from one day and one folder.
            batch_key = identity, record.taken_on, path.parent
            patient, sure = (self._made[batch_key], True) if batch_key in self._made else self._whose(identity)
            is_new = patient is None and not identity.is_blank
            if is_new:
                patient = self._workspace.patients.add(identity)
            if patient and sure:
                record = file_under(self._workspace, record, patient, record.taken_on or self._day)
                if not self._target:
                    self._workspace.patients.complete(patient, identity)
        if patient and is_new:
            self._made[batch_key] = patient
        if patient and not sure:
            self._questions.setdefault((identity, patient.id), Question(identity, patient)).records.append(record)
        (self.duplicates if known and record.visit is None else self.added).append(record)
        return record

    def _whose(self, identity: Identity) -> tuple[Patient | None, bool]:
        if self._target:
            return self._target, not identity.conflicts_with(self._target.identity)
        return (None, True) if identity.is_blank else match_patient(self._workspace, identity)


def match_patient(workspace: Workspace, identity: Identity) -> tuple[Patient | None, bool]:
    """The likeliest patient, and whether that is certain. A name alone is never certain."""
    same_id = workspace.patients.with_id(identity.patient_id)
    agreeing = [patient for patient in same_id if not identity.conflicts_with(patient.identity)]
    if same_id:
        return (agreeing or same_id)[0], len(agreeing) == 1
    namesakes = workspace.patients.search(identity.name) if identity.name else []
    namesakes = [patient for patient in namesakes if not identity.conflicts_with(patient.identity)]
    if not namesakes:
        return None, True
    born_alike = [p for p in namesakes if identity.birth_date and p.identity.birth_date == identity.birth_date]
    return (born_alike or namesakes)[0], len(born_alike) == 1 and bool(identity.first)


def file_under(workspace: Workspace, record: ImageRecord, patient: Patient, day: date | None = None) -> ImageRecord:
    """In the visit of the day on which it was taken, or of today if the file does not say."""
    with workspace.database.transaction():
        visit = workspace.patients.visit_on(patient.id, day or record.taken_on or date.today())
        workspace.images.move(record.key, visit.id)
    return workspace.images.get(record.key) or record


def own_patient(workspace: Workspace, question: Question) -> Patient:
    """The person that the files name, once someone has said that it is not the candidate."""
    patient, sure = match_patient(workspace, question.identity)
    return (
        patient
        if patient and sure and patient.id != question.candidate.id
        else workspace.patients.add(question.identity)
    )


def patient_with_id(workspace: Workspace, patient_id: str) -> Patient:
    patients = workspace.patients.with_id(patient_id.strip())
    if len(patients) != 1:
        raise DentviewError(f"{'Several patients have' if patients else 'No patient has'} that ID in this workspace.")
    return patients[0]
