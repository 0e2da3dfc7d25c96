"""Patients and their visits."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from dentview.domain.patients import Identity, folded
from dentview.workspace.database import Database, decoding, now

SEARCH_LIMIT = 200
_COLUMNS = "SELECT id, patient_id, last, first, birth_date FROM patients"


@dataclass(frozen=True)
class Patient:
    id: int
    identity: Identity


@dataclass(frozen=True)
class Visit:
    id: int
    patient: int
    day: date

    @property
    def subject(self) -> str:
        return f"visit:{self.id}"


@decoding()
def _patient(row: Any) -> Patient:
    return Patient(row[0], Identity(row[1], row[2], row[3], row[4] and date.fromisoformat(row[4])))


def _fields(identity: Identity) -> tuple[Any, ...]:
    born = identity.birth_date and identity.birth_date.isoformat()
    search = folded(f"{identity.last} {identity.first} {identity.patient_id} {born or ''}")
    return identity.patient_id, identity.last, identity.first, born, search


class Patients:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, identity: Identity) -> Patient:
        statement = "INSERT INTO patients (patient_id, last, first, birth_date, search) VALUES (?, ?, ?, ?, ?)"
        return Patient(self._database.write(statement, *_fields(identity)), identity)

    def correct(self, patient: int, identity: Identity) -> None:
        statement = "UPDATE patients SET patient_id = ?, last = ?, first = ?, birth_date = ?, search = ? WHERE id = ?"
        self._database.write(statement, *_fields(identity), patient)

    def complete(self, patient: Patient, identity: Identity) -> Patient:
        """Fills in what the record lacks, from another source that surely names the same person."""
        known = {name: value for name, value in vars(patient.identity).items() if value}
        if (fuller := replace(identity, **known)) != patient.identity:
            self.correct(patient.id, fuller)
        return Patient(patient.id, fuller)

    def get(self, patient: int) -> Patient:
        return _patient(self._database.rows(f"{_COLUMNS} WHERE id = ?", patient)[0])

    def with_id(self, patient_id: str) -> list[Patient]:
        query = f"{_COLUMNS} WHERE patient_id = ? COLLATE NOCASE AND deleted_at IS NULL"
        return [_patient(row) for row in self._database.rows(query, patient_id)] if patient_id else []

    def search(self, text: str) -> list[Patient]:
        """Every word must occur in the name, ID or birth date."""
        words = folded(text).split()[:20]
        query = f"{_COLUMNS} WHERE deleted_at IS NULL {'AND instr(search, ?) ' * len(words)} ORDER BY search LIMIT ?"
        return [_patient(row) for row in self._database.rows(query, *words, SEARCH_LIMIT)]

    def set_deleted(self, patient: int, deleted: bool) -> None:
        self._database.write("UPDATE patients SET deleted_at = ? WHERE id = ?", now() if deleted else None, patient)

    def deleted(self) -> list[Patient]:
        return [_patient(row) for row in self._database.rows(f"{_COLUMNS} WHERE deleted_at IS NOT NULL")]

    def visit_on(self, patient: int, day: date) -> Visit:
        """Made if there is none."""
        self._database.write("INSERT OR IGNORE INTO visits (patient, day) VALUES (?, ?)", patient, day.isoformat())
        row = self._database.rows("SELECT id FROM visits WHERE patient = ? AND day = ?", patient, day.isoformat())[0]
        return Visit(row[0], patient, day)

    def visit(self, visit: int) -> Visit:
        patient, day = self._database.rows("SELECT patient, day FROM visits WHERE id = ?", visit)[0]
        return Visit(visit, patient, date.fromisoformat(day))

    @decoding()
    def visits(self, patient: int) -> list[Visit]:
        """Those with an image or a signature, the latest first."""
        query = """SELECT id, day FROM visits WHERE patient = ? AND (
            EXISTS (SELECT 1 FROM images WHERE visit = visits.id AND deleted_at IS NULL)
            OR EXISTS (SELECT 1 FROM signatures WHERE visit = visits.id)) ORDER BY day DESC"""
        return [Visit(visit, patient, date.fromisoformat(day)) for visit, day in self._database.rows(query, patient)]
