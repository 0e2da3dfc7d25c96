"""Who an image shows, and who is working on it."""

import unicodedata
from dataclasses import dataclass
from datetime import date
from enum import StrEnum


class Role(StrEnum):
    DENTIST = "dentist"
    STUDENT = "student"
    INSTRUCTOR = "instructor"
    OBSERVER = "observer"


@dataclass(frozen=True)
class User:
    name: str
    role: Role


def folded(text: str) -> str:
    """Without case, accents or punctuation, for searching and for comparing names."""
    letters = (letter for letter in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(letter))
    return " ".join("".join(letter if letter.isalnum() else " " for letter in letters).split())


@dataclass(frozen=True)
class Identity:
    patient_id: str = ""
    last: str = ""
    first: str = ""
    birth_date: date | None = None

    @property
    def name(self) -> str:
        return ", ".join(part for part in (self.last, self.first) if part)

    @property
    def is_blank(self) -> bool:
        return not (self.patient_id or self.name)

    @property
    def caption(self) -> str:
        details = [self.patient_id and f"ID {self.patient_id}", self.birth_date and f"born {self.birth_date}"]
        return " · ".join(part for part in (self.name or "No name", *details) if part)

    def conflicts_with(self, other: "Identity") -> bool:
        """Whether anything that both state differs."""
        pairs = [
            (self.patient_id.casefold(), other.patient_id.casefold()),
            (folded(self.last), folded(other.last)),
            (folded(self.first), folded(other.first)),
            (self.birth_date, other.birth_date),
        ]
        return any(ours and theirs and ours != theirs for ours, theirs in pairs)

    def age_on(self, day: date) -> int | None:
        if self.birth_date is None or self.birth_date > day:
            return None
        before_birthday = (day.month, day.day) < (self.birth_date.month, self.birth_date.day)
        return day.year - self.birth_date.year - before_birthday
