"""Looks at a workspace without making, migrating or changing it."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from dentview.workspace.database import APPLICATION_ID, MIGRATIONS, storage_errors
from dentview.workspace.images import original_in
from dentview.workspace.store import DATABASE_FILE, ORIGINALS

NEWEST_FORMAT = len(MIGRATIONS)


@dataclass(frozen=True)
class Health:
    version: int
    foreign: bool
    sound: bool = True
    images: int = 0
    missing_originals: int = 0


def health_of(folder: Path) -> Health:
    address = f"{(folder / DATABASE_FILE).resolve().as_uri()}?mode=ro"
    with storage_errors(), closing(sqlite3.connect(address, uri=True, timeout=3)) as connection:
        ask = connection.execute
        version, application = (ask(f"PRAGMA {name}").fetchone()[0] for name in ("user_version", "application_id"))
        foreign = application != APPLICATION_ID and bool(ask("SELECT 1 FROM sqlite_schema").fetchall())
        if foreign or not 0 < version <= NEWEST_FORMAT:
            return Health(version, foreign)
        if ask("PRAGMA integrity_check").fetchall() != [("ok",)] or ask("PRAGMA foreign_key_check").fetchall():
            return Health(version, foreign, sound=False)
        keys = [key for (key,) in ask("SELECT key FROM images")]
    missing = sum(not original_in(folder / ORIGINALS, key).is_file() for key in keys)
    return Health(version, foreign, True, len(keys), missing)
