"""A study as one SQLite file: its protocol, its frozen pictures and every answer."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Mark
from dentview.domain.writing import replacing
from dentview.studies.encoding import (
    check_choices,
    decode_marks,
    decode_protocol,
    decode_stimulus,
    encode_marks,
    encode_stimulus,
)
from dentview.studies.protocol import Phase, Protocol, Stimulus
from dentview.workspace.database import DECODING_ERRORS, now

SUFFIX = ".dvstudy"
APPLICATION_ID, FORMAT_VERSION = 0x44565354, 1
_SCHEMA = f"""
    PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE stimuli (
        key TEXT PRIMARY KEY, about TEXT NOT NULL, marks TEXT NOT NULL, withheld TEXT NOT NULL,
        model_marks TEXT NOT NULL);
    CREATE TABLE pictures (key TEXT PRIMARY KEY, png BLOB NOT NULL);
    CREATE TABLE answers (
        observer TEXT, phase TEXT, item TEXT, choices TEXT NOT NULL, marks TEXT NOT NULL, seconds REAL NOT NULL,
        given_at TEXT NOT NULL, PRIMARY KEY (observer, phase, item)) WITHOUT ROWID;
    CREATE TABLE drafts (
        observer TEXT, phase TEXT, item TEXT, marks TEXT NOT NULL, seconds REAL NOT NULL,
        PRIMARY KEY (observer, phase, item));
"""
_OF_ITEM = "WHERE observer = ? AND phase = ? AND item = ?"
_DAMAGED = "it is damaged, or is no dentview study"
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full, so the last change was not stored",
    sqlite3.SQLITE_IOERR: "the disk failed or is full, so the last change was not stored",
    sqlite3.SQLITE_READONLY: "it is read-only, so nothing was stored. Copy it to a folder of your own",
    sqlite3.SQLITE_BUSY: "another program is writing to it. Try again in a moment",
    sqlite3.SQLITE_CANTOPEN: "it is not there, or you may not use its folder",
}


@dataclass(frozen=True)
class Answer:
    choices: dict[str, Any] = field(default_factory=dict)
    marks: tuple[Mark, ...] = ()
    seconds: float = 0


def is_study(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(72)[68:] == APPLICATION_ID.to_bytes(4)


class StudyFile:
    """For one thread at a time. An observer's copy names its `holder`."""

    def __init__(self, path: Path, blank: bool = False) -> None:
        self.path = path
        with self.explaining():
            address = f"{path.resolve().as_uri()}?mode=rw"
            self._connection = sqlite3.connect(address, uri=True, timeout=3, check_same_thread=False)
        try:
            self._prepare(blank)
        except BaseException:
            self.close()
            raise

    def _prepare(self, blank: bool) -> None:
        with self.explaining():
            self._connection.executescript("PRAGMA synchronous = FULL; PRAGMA trusted_schema = OFF;" + _SCHEMA * blank)
        if self.rows("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise DentviewError(f"{self.path.name} cannot be used: {_DAMAGED}.")
        if self.rows("PRAGMA user_version")[0][0] > FORMAT_VERSION:
            raise DentviewError(f"{self.path.name} was written by a newer dentview, and was left untouched.")

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns a failure to read, decode or write into a sentence."""
        try:
            yield
        except (sqlite3.Error, cv2.error, *DECODING_ERRORS) as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, _DAMAGED)
            raise DentviewError(f"{self.path.name} cannot be used: {cause}.") from error

    def rows(self, query: str, *values: Any) -> list[Any]:
        with self.explaining():
            return self._connection.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. An inner one joins the outer."""
        if self._connection.in_transaction:
            yield
            return
        self.rows("BEGIN IMMEDIATE")
        try:
            yield
            self.rows("COMMIT")
        finally:
            self._connection.rollback()

    def setting(self, key: str, default: Any = None) -> Any:
        with self.explaining():
            rows = self.rows("SELECT value FROM settings WHERE key = ?", key)
            return json.loads(rows[0][0]) if rows else default

    def set_settings(self, **values: Any) -> None:
        with self.transaction():
            for key, value in values.items():
                self.rows("REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    @cached_property
    def protocol(self) -> Protocol:
        with self.explaining():
            return decode_protocol(self.setting("protocol"))

    @cached_property
    def holder(self) -> str | None:
        holder: str | None = self.setting("holder")
        return holder

    @cached_property
    def stimuli(self) -> list[Stimulus]:
        with self.explaining():
            stimuli = [decode_stimulus(*row) for row in self.rows("SELECT * FROM stimuli ORDER BY key")]
        return sorted(stimuli, key=lambda stimulus: stimulus.image)

    def add_stimulus(self, stimulus: Stimulus, png: bytes) -> None:
        with self.transaction():
            self.rows("INSERT INTO stimuli VALUES (?, ?, ?, ?, ?)", *encode_stimulus(stimulus))
            self.rows("INSERT INTO pictures VALUES (?, ?)", stimulus.key, png)

    def png(self, stimulus: Stimulus) -> bytes:
        with self.explaining():
            return bytes(self.rows("SELECT png FROM pictures WHERE key = ?", stimulus.key)[0][0])

    def pixels(self, stimulus: Stimulus) -> NDArray[Any]:
        with self.explaining():
            pixels = cv2.imdecode(np.frombuffer(self.png(stimulus), np.uint8), cv2.IMREAD_ANYCOLOR)
            if pixels is None or pixels.shape[:2] != (stimulus.facts.height, stimulus.facts.width):
                raise ValueError
        return np.ascontiguousarray(pixels[..., ::-1]) if pixels.ndim == 3 else pixels

    def stored_name(self, phase: Phase) -> str:
        """Each round of calibration has its own answers."""
        return f"{phase} {self.setting('round', 1)}" if phase is Phase.CALIBRATION else phase.value

    def answers(self, observer: str, phase: Phase) -> dict[str, Answer]:
        """By item."""
        query = "SELECT item, choices, marks, seconds FROM answers WHERE observer = ? AND phase = ?"
        with self.explaining():
            rows = self.rows(query, observer, self.stored_name(phase))
            answers = {item: decode_answer(*values) for item, *values in rows}
            for answer in answers.values():
                check_choices(answer.choices, phase, self.protocol)
        return answers

    def answer(self, observer: str, phase: Phase, item: str) -> Answer | None:
        rows = self.rows(
            f"SELECT choices, marks, seconds FROM answers {_OF_ITEM}", observer, self.stored_name(phase), item
        )
        with self.explaining():
            return decode_answer(*rows[0]) if rows else None

    def tally(self, observer: str, phase: Phase) -> tuple[int, datetime | None]:
        """How many answers there are, and when the last was given."""
        query = "SELECT count(*), max(given_at) FROM answers WHERE observer = ? AND phase = ?"
        count, last = self.rows(query, observer, self.stored_name(phase))[0]
        with self.explaining():
            return count, datetime.fromisoformat(last) if last else None

    def give(self, observer: str, phase: Phase, item: str, answer: Answer) -> None:
        place = observer, self.stored_name(phase), item
        with self.transaction():
            if not phase.is_revisable and self.rows(f"SELECT 1 FROM answers {_OF_ITEM}", *place):
                raise DentviewError("This item has been answered already, and that answer is locked.")
            self.put_answer(*place, json.dumps(answer.choices), encode_marks(answer.marks), answer.seconds, now())

    def put_answer(self, *row: Any) -> None:
        """Within a transaction."""
        self.rows("REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
        self.rows(f"DELETE FROM drafts {_OF_ITEM}", *row[:3])

    def draft(self, observer: str, phase: Phase, item: str) -> Answer | None:
        """The marks and the time of an item that was begun."""
        rows = self.rows(f"SELECT marks, seconds FROM drafts {_OF_ITEM}", observer, self.stored_name(phase), item)
        with self.explaining():
            return decode_answer("{}", *rows[0]) if rows else None

    def keep_draft(self, observer: str, phase: Phase, item: str, marks: Sequence[Mark], seconds: float) -> None:
        values = observer, self.stored_name(phase), item, encode_marks(marks), seconds
        with self.transaction():
            self.rows("REPLACE INTO drafts VALUES (?, ?, ?, ?, ?)", *values)


def decode_answer(choices: str, marks: str, seconds: float) -> Answer:
    if not 0 <= float(seconds) < 1e9:
        raise ValueError("an answer's time is none")
    return Answer(dict(json.loads(choices)), decode_marks(marks), float(seconds))


@contextmanager
def new_study(path: Path, protocol: Protocol) -> Iterator[StudyFile]:
    """The file appears only once it is whole, and never in place of one that holds answers."""
    try:
        if path.is_file() and is_study(path):
            with StudyFile(path) as old:
                if old.holder is None or old.rows("SELECT 1 FROM answers UNION ALL SELECT 1 FROM drafts LIMIT 1"):
                    raise DentviewError(f"{path.name} is a study, or holds answers, and stays. Choose another name.")
        with replacing(path) as unfinished:
            unfinished.touch()
            with StudyFile(unfinished, blank=True) as study, study.transaction():
                study.set_settings(protocol=asdict(protocol))
                yield study
    except OSError as error:
        raise DentviewError(f"{path} cannot be written: {str(error.strerror).lower()}.") from error
