"""The SQLite file: its schema, its migrations, and what its failures mean to a user."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from shapely.errors import GEOSException

from dentview.domain.errors import DentviewError

APPLICATION_ID = 0x44565753
# A workspace's format version is the number of these that it has been through. Only ever append.
MIGRATIONS = [
    """
    CREATE TABLE patients (
        id INTEGER PRIMARY KEY AUTOINCREMENT, patient_id TEXT NOT NULL, last TEXT NOT NULL, first TEXT NOT NULL,
        birth_date TEXT, search TEXT NOT NULL, deleted_at TEXT);
    CREATE INDEX patients_by_id ON patients (patient_id COLLATE NOCASE);
    CREATE INDEX patients_by_name ON patients (search);
    CREATE TABLE visits (
        id INTEGER PRIMARY KEY AUTOINCREMENT, patient INTEGER NOT NULL REFERENCES patients ON DELETE CASCADE,
        day TEXT NOT NULL, UNIQUE (patient, day));
    CREATE TABLE images (
        key TEXT PRIMARY KEY, visit INTEGER REFERENCES visits ON DELETE CASCADE, name TEXT NOT NULL,
        exposure TEXT, facts TEXT NOT NULL, added_at TEXT NOT NULL, deleted_at TEXT, thumbnail BLOB NOT NULL);
    CREATE INDEX images_by_visit ON images (visit, deleted_at);
    CREATE INDEX images_by_exposure ON images (exposure);
    CREATE INDEX deleted_images ON images (deleted_at) WHERE deleted_at IS NOT NULL;
    CREATE TABLE readings (
        id INTEGER PRIMARY KEY, image TEXT NOT NULL REFERENCES images ON DELETE CASCADE, model TEXT NOT NULL,
        version TEXT NOT NULL, marks TEXT NOT NULL, caries_map BLOB, made_at TEXT NOT NULL);
    CREATE INDEX readings_by_image ON readings (image);
    CREATE TABLE entries (subject TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (subject, key));
    CREATE TABLE history (
        id INTEGER PRIMARY KEY, subject TEXT NOT NULL, action TEXT NOT NULL, changes TEXT NOT NULL,
        author TEXT NOT NULL, role TEXT NOT NULL, at TEXT NOT NULL);
    CREATE INDEX history_by_subject ON history (subject);
    CREATE TABLE signatures (
        id INTEGER PRIMARY KEY, visit INTEGER NOT NULL REFERENCES visits ON DELETE CASCADE, snapshot TEXT NOT NULL);
    CREATE INDEX signatures_by_visit ON signatures (visit);
    CREATE TABLE exercises (id TEXT PRIMARY KEY, image TEXT NOT NULL, record TEXT NOT NULL);
    CREATE INDEX exercises_by_image ON exercises (image);
    CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    """,
]
_FULL = "The disk is full, so this change was not stored. Free some space and repeat it."
_READ_ONLY = "The workspace is read-only, so this change was not stored."
_DAMAGED = "The workspace file is damaged and was left untouched. Restore a backup."
_MESSAGES = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_BUSY: "Another program is writing to the workspace. Repeat the change in a moment.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_IOERR: "The disk failed or is full, so this change was not stored.",
    sqlite3.SQLITE_CANTOPEN: "The workspace cannot be opened: check the folder's permissions.",
}
# What decoding raises when stored text is not what was written.
DECODING_ERRORS = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError, GEOSException)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@contextmanager
def storage_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if message := _MESSAGES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise DentviewError(message) from error
        if isinstance(error, sqlite3.OperationalError) and not hasattr(error, "sqlite_errorcode"):
            raise DentviewError(_DAMAGED) from error  # Python's own complaint, about text that is no UTF-8
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise DentviewError(_FULL) from error
        raise DentviewError(f"Nothing was stored: {str(error.strerror).lower()}.") from error


@contextmanager
def decoding() -> Iterator[None]:
    try:
        yield
    except DECODING_ERRORS as error:
        raise DentviewError(_DAMAGED) from error


class Database:
    """One connection, for one thread. With no path it is empty and takes no changes."""

    def __init__(self, path: Path | None, read_only: bool = False) -> None:
        self.refusal = _READ_ONLY if read_only else None
        with storage_errors():
            address = f"{path.resolve().as_uri()}?mode={'ro' if read_only else 'rwc'}" if path else ":memory:"
            self.connection = sqlite3.connect(address, uri=True, isolation_level=None, timeout=3)
            try:
                self._prepare()
            except BaseException:
                self.connection.close()
                raise

    def _prepare(self) -> None:
        version, application = (self.rows(f"PRAGMA {name}")[0][0] for name in ("user_version", "application_id"))
        if application != APPLICATION_ID and self.rows("SELECT 1 FROM sqlite_schema"):
            raise DentviewError("That folder holds a database that is no dentview workspace.")
        if version > len(MIGRATIONS):
            raise DentviewError(
                "This workspace was written by a newer dentview, and was left untouched. Update dentview."
            )
        # A rollback journal leaves one whole file at rest, which also opens on a read-only disk.
        self.connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
        if version < len(MIGRATIONS):
            with self.transaction():
                for script in MIGRATIONS[self.rows("PRAGMA user_version")[0][0] :]:
                    for statement in script.split(";"):
                        self.connection.execute(statement)
                self.connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
                self.connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")

    def rows(self, query: str, *values: Any) -> list[Any]:
        with storage_errors():
            return self.connection.execute(query, values).fetchall()

    def generation(self) -> tuple[int, int]:
        """Changes whenever this or any other connection has written."""
        return self.connection.total_changes, self.rows("PRAGMA data_version")[0][0]

    def write(self, statement: str, *values: Any) -> int:
        """Returns the id of an inserted row."""
        with self.transaction():
            return self.connection.execute(statement, values).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. An inner one joins the outer."""
        if self.refusal:
            raise DentviewError(self.refusal)
        if self.connection.in_transaction:
            yield
            return
        with storage_errors():
            self.connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                self.connection.commit()
            finally:
                self.connection.rollback()
