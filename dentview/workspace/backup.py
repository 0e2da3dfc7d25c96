"""A whole workspace as one ZIP file, and back."""

import hashlib
import lzma
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from dentview.domain.errors import DentviewError
from dentview.domain.writing import replacing
from dentview.workspace.database import storage_errors
from dentview.workspace.store import DATABASE_FILE, ORIGINALS, Workspace

# RuntimeError is for a password or an unknown compression, which one changed bit can seem to ask for.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, RuntimeError)
_COLUMNS = "SELECT tables.name, columns.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns"
Progress = Iterator[tuple[int, int]]  # done and total; stopping early leaves nothing behind


def back_up(workspace: Workspace, target: Path) -> Progress:
    with storage_errors(), replacing(target) as unfinished:
        snapshot = unfinished.with_name(f"{target.name}.sqlite")
        with closing(sqlite3.connect(snapshot)) as copy:
            workspace.database.connection.backup(copy)
            keys = [key for (key,) in copy.execute("SELECT key FROM images")]
        with zipfile.ZipFile(unfinished, "w", strict_timestamps=False) as archive:
            archive.write(snapshot, DATABASE_FILE, zipfile.ZIP_DEFLATED)
            for done, key in enumerate(keys, 1):
                archive.write(workspace.images.original(key), f"{ORIGINALS}/{key}")
                yield done, len(keys)
        unfinished.chmod(0o600)


def restore(backup: Path, folder: Path) -> Progress:
    """Only into an empty folder, so that restoring never overwrites anything."""
    if folder.exists() and any(folder.iterdir()):
        raise DentviewError(f"{folder} is not empty. Restore into an empty folder.")
    try:
        with (
            storage_errors(),
            zipfile.ZipFile(backup) as archive,
            tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
        ):
            if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(scratch).free:
                raise DentviewError("The disk has too little room for this backup.")
            staged = Path(scratch, "workspace")
            staged.mkdir(mode=0o700)
            archive.extract(DATABASE_FILE, staged)
            yield from _restore_originals(archive, staged)
            if folder.exists():
                folder.rmdir()
            staged.rename(folder)
    except (*ZIP_ERRORS, KeyError, sqlite3.DatabaseError) as error:
        raise DentviewError(f"{backup.name} is damaged, or is no dentview backup.") from error


def _restore_originals(archive: zipfile.ZipFile, folder: Path) -> Progress:
    with Workspace.open(folder) as workspace, Workspace.stand_in(folder, "") as blank:
        if not set(blank.database.rows(_COLUMNS)) <= set(workspace.database.rows(_COLUMNS)):
            raise ValueError("a column is missing")
        keys = [key for (key,) in workspace.database.rows("SELECT key FROM images")]
        for done, key in enumerate(keys, 1):
            content = archive.read(f"{ORIGINALS}/{key}")
            if hashlib.sha256(content).hexdigest() != key:  # which also makes the key safe as a file name
                raise ValueError(key)
            workspace.images.original(key).parent.mkdir(parents=True, exist_ok=True)
            workspace.images.original(key).write_bytes(content)
            yield done, len(keys)
