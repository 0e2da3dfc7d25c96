"""Whether the workspace can be used. It tells counts, and nothing about a patient."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from dentview.domain.errors import DentviewError
from dentview.domain.wording import counted
from dentview.services.checkup.checks import Check
from dentview.workspace.health import NEWEST_FORMAT, health_of
from dentview.workspace.store import DATABASE_FILE

LEAST_FREE_BYTES = 200_000_000  # a few full-mouth series
_RESTORE = "Keep this folder as it is, and restore a backup into a new one."
_ELSEWHERE = "or choose another folder with --workspace."


def _check(name: str, finding: str, remedy: str | None = None) -> Check:
    return Check("workspace", name, finding, remedy)


def check_workspace(folder: Path) -> Iterator[Check]:
    folder = folder.absolute()
    database = folder / DATABASE_FILE
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    if not nearest.is_dir():
        yield _check("folder", f"{nearest} is a file", f"Move that file, {_ELSEWHERE}")
        return
    made = os.path.exists(database)
    yield _check("folder", f"{folder}" + " (not made yet; the first use makes it)" * (not made))
    if os.access(nearest, os.W_OK | os.X_OK) and (not made or os.access(database, os.W_OK)):
        yield _check("writable", "yes")
    else:
        yield _check("writable", "no, so nothing can be stored", f"Get the right to write there, {_ELSEWHERE}")
    free = shutil.disk_usage(nearest).free
    yield _check("free space", f"{free / 1e9:.1f} GB", "Free some space." if free < LEAST_FREE_BYTES else None)
    if made:
        yield from _check_contents(folder)


def _check_contents(folder: Path) -> Iterator[Check]:
    try:
        health = health_of(folder)
    except (DentviewError, sqlite3.Error) as error:
        yield _check("integrity", *_unreadable(error))
        return
    if health.foreign:
        yield _check("format", "that of another program", "Choose another folder with --workspace.")
    elif health.version > NEWEST_FORMAT:
        yield _check("format", f"version {health.version}, from a newer dentview", "Update dentview.")
    elif not health.sound:
        yield _check("integrity", "the database is damaged", _RESTORE)
    else:
        yield _check("format", f"version {health.version}" + "; opening updates it" * (health.version < NEWEST_FORMAT))
        yield _check("integrity", "the database is sound")
        remedy = "Copy the folder named originals back from a backup, or restore that backup."
        finding = f"{counted(health.images, 'image')}, {health.missing_originals:,} missing"
        yield _check("originals", finding, remedy if health.missing_originals else None)


def _unreadable(error: Exception) -> tuple[str, str]:
    known = {
        # Only a connection that may write can roll back a change that a crash cut short.
        sqlite3.SQLITE_READONLY: ("a change was cut short", "Open dentview once, which takes that change back."),
        sqlite3.SQLITE_BUSY: ("another program is writing to it", "Check again in a moment."),
        sqlite3.SQLITE_CANTOPEN: ("the database cannot be opened", "Check the folder's permissions."),
    }
    code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF
    return known.get(code, ("the database is damaged", _RESTORE))
