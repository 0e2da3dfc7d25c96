"""Unpacks a ZIP file from outside into one folder, and nowhere else."""

import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from dentview.domain.errors import DentviewError
from dentview.workspace.backup import ZIP_ERRORS

MOST_MEMBERS = 200_000
MOST_EXPANSION = 100
_ALWAYS_ALLOWED_BYTES = 100_000_000
_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # Python inflates the others with no cap on memory


def unpack(path: Path, folder: Path) -> Iterator[tuple[int, int]]:
    """Yields how many files are done, of how many. A link comes out as a plain file."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            _check(path, members, shutil.disk_usage(folder).free)
            for done, member in enumerate(members, 1):
                target = folder.joinpath(*PureWindowsPath(member.filename).parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as packed, target.open("wb") as file:
                    shutil.copyfileobj(packed, file)
                yield done, len(members)
    except OSError as error:
        raise DentviewError(f"{path.name} cannot be unpacked: {str(error.strerror).lower()}.") from error
    except ZIP_ERRORS as error:
        raise DentviewError(f"{path.name} is damaged, or is no ZIP file.") from error


def _check(path: Path, members: list[zipfile.ZipInfo], free_bytes: int) -> None:
    size = sum(member.file_size for member in members)
    names = (PureWindowsPath(member.filename) for member in members)  # which takes both kinds of slash
    refusals = {
        f"it holds more than {MOST_MEMBERS:,} files": len(members) > MOST_MEMBERS,
        "it names a file outside its own folder": any(
            name.anchor or ".." in name.parts or any(PureWindowsPath(part).drive for part in name.parts)
            for name in names
        ),
        f"it would grow to more than {MOST_EXPANSION} times its size": size
        > max(MOST_EXPANSION * path.stat().st_size, _ALWAYS_ALLOWED_BYTES),
        "the disk has too little room": size > free_bytes / 2,
        "it is protected by a password": any(member.flag_bits & 1 for member in members),
        "it is not compressed in the usual way (deflate)": any(
            m.compress_type not in _BOUNDED_METHODS for m in members
        ),
    }
    for reason, applies in refusals.items():
        if applies:
            raise DentviewError(f"{path.name} was not unpacked: {reason}.")
