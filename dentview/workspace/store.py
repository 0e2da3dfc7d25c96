"""A workspace: one folder that only its owner can read."""

import json
import os
from pathlib import Path
from typing import Any, Self

from dentview.workspace.database import Database, decoding, storage_errors
from dentview.workspace.images import Images
from dentview.workspace.journal import Journal
from dentview.workspace.patients import Patients

DATABASE_FILE = "workspace.sqlite"
ORIGINALS = "originals"


class Workspace:
    """Each thread opens its own."""

    def __init__(self, folder: Path, database: Database) -> None:
        self.folder, self.database = folder, database
        self.patients = Patients(database)
        self.images = Images(database, folder / ORIGINALS)
        self.journal = Journal(database)

    @classmethod
    def open(cls, folder: Path) -> Self:
        path = folder / DATABASE_FILE
        with storage_errors():
            if not path.exists():
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                if not any(folder.iterdir()):  # a folder that has other uses keeps its permissions
                    folder.chmod(0o700)
                (folder / ORIGINALS).mkdir(mode=0o700, exist_ok=True)
                path.touch(mode=0o600)
        return cls(folder, Database(path, read_only=not (os.access(path, os.W_OK) and os.access(folder, os.W_OK))))

    @classmethod
    def stand_in(cls, folder: Path, reason: str) -> Self:
        """Empty, for looking at loose files while the real one cannot be opened."""
        database = Database(None)
        database.refusal = f"Nothing can be stored. {reason}"
        return cls(folder, database)

    def close(self) -> None:
        self.database.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @decoding()
    def setting(self, key: str, default: Any = None) -> Any:
        rows = self.database.rows("SELECT value FROM settings WHERE key = ?", key)
        return json.loads(rows[0][0]) if rows else default

    def set_setting(self, key: str, value: Any) -> None:
        self.database.write("REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    @decoding()
    def exercises(self, image: str | None = None) -> list[dict[str, Any]]:
        condition, values = ("", ()) if image is None else ("WHERE image = ?", (image,))
        return [
            json.loads(text) for (text,) in self.database.rows(f"SELECT record FROM exercises {condition}", *values)
        ]

    def put_exercise(self, record: dict[str, Any]) -> None:
        statement = "INSERT INTO exercises VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record"
        self.database.write(statement, record["id"], record["image"], json.dumps(record))

    def purge(self) -> None:
        """Erases every deleted patient and image for good, with their history."""
        gone = "SELECT visits.id FROM visits JOIN patients ON patient = patients.id WHERE deleted_at IS NOT NULL"
        with self.database.transaction():
            keys = [
                key
                for (key,) in self.database.rows(
                    f"SELECT key FROM images WHERE deleted_at NOTNULL OR visit IN ({gone})"
                )
            ]
            for subject in (*keys, *(f"visit:{visit}" for (visit,) in self.database.rows(gone))):
                for table in ("entries", "history"):
                    self.database.write(f"DELETE FROM {table} WHERE subject = ?", subject)
                self.database.write("DELETE FROM settings WHERE key = ?", f"shared:{subject}")
            for table in ("images", "patients"):
                self.database.write(f"DELETE FROM {table} WHERE deleted_at IS NOT NULL")
        with storage_errors():
            for key in keys:
                self.images.original(key).unlink(missing_ok=True)
