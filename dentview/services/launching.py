"""What a launch asks of the window, whether it starts one or finds one running."""

import json
import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Self

from dentview.domain.errors import DentviewError
from dentview.domain.patients import Identity


@dataclass(frozen=True)
class Request:
    paths: tuple[Path, ...] = ()
    patient: Identity | None = None
    demo: bool = False

    def to_json(self) -> str:
        patient = self.patient and vars(self.patient)
        return json.dumps(
            {"paths": [path.absolute() for path in self.paths], "patient": patient, "demo": self.demo}, default=str
        )

    @classmethod
    def from_json(cls, text: str) -> Self:
        data = json.loads(text)
        patient = data["patient"] and linked_patient(**data["patient"])
        return cls(tuple(map(Path, data["paths"])), patient, data["demo"])


def linked_patient(patient_id: str | None, last: str | None, first: str | None, birth_date: str | None) -> Identity:
    """The patient that practice software names on the command line."""
    fields = [(text or "").strip() for text in (patient_id, last, first, birth_date)]
    for text in fields:
        if re.fullmatch(r"\[\w+\]", text):
            raise DentviewError(f"{text} was not filled in. Select a patient in the practice software first.")
    if fields[0] in ("", "0"):
        raise DentviewError("--patient-id is needed, because a name alone does not identify a patient.")
    return Identity(fields[0], fields[1], fields[2], parse_birth_date(fields[3]))


def parse_birth_date(text: str) -> date | None:
    """Any order that has only one reading. Open Dental writes the year 1 for an unknown date."""
    if not text.strip():
        return None
    year_first = re.fullmatch(r"(\d{4})[-/. ]?(\d\d?)[-/. ]?(\d\d?)([T ].*)?", text.strip())
    year_last = re.fullmatch(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})([T ].*)?", text.strip())
    readings: set[tuple[int, ...]] = set()
    if year_first and len(text.strip()) >= 8:
        readings = {tuple(map(int, year_first.groups()[:3]))}
    elif year_last:
        one, other, year = int(year_last[1]), int(year_last[3]), int(year_last[4])
        readings = {(year, other, one)} if year_last[2] == "." else {(year, other, one), (year, one, other)}
    days = [day for reading in readings if (day := _date_or_none(*reading))]
    if len(days) > 1:
        raise DentviewError(f"The birth date {text} could be day first or month first. Write it as YYYY-MM-DD.")
    if days and days[0].year == 1:
        return None
    if not days or not date(1880, 1, 1) <= days[0] <= date.today():
        raise DentviewError(f"{text} is no birth date. Write it as YYYY-MM-DD.")
    return days[0]


def _date_or_none(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
