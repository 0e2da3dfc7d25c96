"""Unchanged copies of image files, named by their hash, and the models' readings of them."""

import hashlib
import io
import json
import os
import tempfile
from dataclasses import asdict, dataclass, field, replace
from datetime import date
from operator import index
from pathlib import Path
from typing import Any

import numpy as np

from dentview.domain.errors import DentviewError
from dentview.domain.marks import UNREAD_PHOTO, Source
from dentview.domain.readings import ImageFacts, ModelReading
from dentview.workspace.database import Database, decoding, now
from dentview.workspace.encoding import decode_mark, decode_scale, encode_mark

_COLUMNS = "SELECT key, visit, name, exposure, facts, thumbnail FROM images"


@dataclass(frozen=True)
class ImageRecord:
    """All that is known of an image without decoding it. A loose file has one too."""

    key: str  # SHA-256 of the file
    name: str
    path: Path
    facts: ImageFacts
    thumbnail: bytes = field(repr=False)
    taken_on: date | None = None
    drawn: bool = False
    exposure: str | None = None  # equal for two DICOM files with one instance UID and the same pixels
    visit: int | None = None


def original_in(originals: Path, key: str) -> Path:
    return originals / key[:2] / key


class Images:
    def __init__(self, database: Database, originals: Path) -> None:
        self._database, self._originals = database, originals

    def original(self, key: str) -> Path:
        return original_in(self._originals, key)

    def add(self, record: ImageRecord, visit: int | None = None) -> ImageRecord:
        """The copy is on disk before the row that names it."""
        facts = {"width": record.facts.width, "height": record.facts.height, "scale": asdict(record.facts.scale)}
        facts |= {"teeth": record.facts.coded_teeth, "taken_on": record.taken_on, "drawn": record.drawn}
        with self._database.transaction():
            self._copy(record)
            values = record.key, visit, record.name, record.exposure, json.dumps(facts, default=str), now()
            self._database.write("INSERT INTO images VALUES (?, ?, ?, ?, ?, ?, NULL, ?)", *values, record.thumbnail)
        return replace(record, path=self.original(record.key), visit=visit)

    def _copy(self, record: ImageRecord) -> None:
        content, target = record.path.read_bytes(), self.original(record.key)
        if hashlib.sha256(content).hexdigest() != record.key:
            raise DentviewError(f"{record.name} has changed since it was opened. Open it again.")
        target.parent.mkdir(parents=True, exist_ok=True)
        handle, unfinished = tempfile.mkstemp(suffix=".unfinished", dir=self._originals)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(handle)
            os.replace(unfinished, target)
        finally:
            Path(unfinished).unlink(missing_ok=True)

    def get(self, key: str) -> ImageRecord | None:
        return next(iter(self._select("key = ?", key)), None)

    def same_as(self, record: ImageRecord) -> ImageRecord | None:
        return self.get(record.key) or next(iter(self._select("exposure = ?", record.exposure)), None)

    def of_visit(self, visit: int | None) -> list[ImageRecord]:
        """With None, those that are filed under no patient."""
        return self._select("visit IS ? AND deleted_at IS NULL", visit)

    def count_unfiled(self) -> int:
        return int(self._database.rows("SELECT count(*) FROM images WHERE visit IS NULL AND deleted_at IS NULL")[0][0])

    def deleted(self) -> list[ImageRecord]:
        return self._select("deleted_at IS NOT NULL")

    def move(self, key: str, visit: int | None) -> None:
        self._database.write("UPDATE images SET visit = ? WHERE key = ?", visit, key)

    def set_deleted(self, key: str, deleted: bool) -> None:
        statement = "UPDATE images SET deleted_at = ?1 WHERE key = ?2 AND deleted_at IS NOT ?1"
        self._database.write(statement, now() if deleted else None, key)

    def _select(self, condition: str, *values: Any) -> list[ImageRecord]:
        return [
            self._record(*row) for row in self._database.rows(f"{_COLUMNS} WHERE {condition} ORDER BY +rowid", *values)
        ]

    @decoding()
    def _record(
        self, key: str, visit: int | None, name: str, exposure: str | None, text: str, thumbnail: bytes
    ) -> ImageRecord:
        data = json.loads(text)
        facts = ImageFacts(
            index(data["width"]), index(data["height"]), decode_scale(data["scale"]), tuple(data["teeth"])
        )
        taken_on = data["taken_on"] and date.fromisoformat(data["taken_on"])
        return ImageRecord(key, name, self.original(key), facts, thumbnail, taken_on, data["drawn"], exposure, visit)

    def add_reading(self, key: str, reading: ModelReading) -> None:
        caries_map = io.BytesIO()
        if reading.caries_map is not None:
            np.save(caries_map, reading.caries_map)
        marks = json.dumps([encode_mark(mark) for mark in reading.marks])
        values = key, reading.source.name, reading.source.model_version, marks, caries_map.getvalue() or None, now()
        self._database.write("INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?, ?)", *values)

    def has_reading(self, key: str) -> bool:
        return bool(self._database.rows("SELECT 1 FROM readings WHERE image = ? LIMIT 1", key))

    def has_full_reading(self, key: str) -> bool:
        """Not only one that leaves a photograph's gums unread."""
        query = "SELECT instr(marks, ?) FROM readings WHERE image = ? ORDER BY id DESC LIMIT 1"
        return any(not row[0] for row in self._database.rows(query, UNREAD_PHOTO, key))

    def has_caries_map(self, key: str) -> bool:
        query = "SELECT length(caries_map) FROM readings WHERE image = ? ORDER BY id DESC LIMIT 1"
        return any(row[0] for row in self._database.rows(query, key))

    @decoding()
    def latest_reading(self, key: str) -> ModelReading | None:
        query = "SELECT model, version, marks, caries_map FROM readings WHERE image = ? ORDER BY id DESC LIMIT 1"
        for model, version, marks, caries_map in self._database.rows(query, key):
            decoded = tuple(map(decode_mark, json.loads(marks)))
            return ModelReading(Source(model, version), decoded, caries_map and np.load(io.BytesIO(caries_map)))
        return None
