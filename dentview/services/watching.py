"""Notices new exposures in a folder once they are fully written."""

from collections.abc import Iterable
from pathlib import Path

from dentview.imaging.files import find_images

Stamp = tuple[int, int]  # size and time of last change


class WatchedFolder:
    def __init__(self, folder: Path, taken: Iterable[tuple[str, int, int]] = ()) -> None:
        self.folder = folder
        self._taken: dict[str, Stamp] = {name: (size, time) for name, size, time in taken}
        self._last_seen: dict[str, Stamp] = {}

    @property
    def taken(self) -> list[tuple[str, int, int]]:
        """To be stored, so that a deleted image is not taken in again at the next start."""
        return [(name, *stamp) for name, stamp in self._taken.items()]

    def pass_over_present_files(self) -> None:
        self.settled_files()
        self._taken |= self._last_seen

    def settled_files(self) -> list[Path]:
        """Those unchanged since the last call. One that changes after being offered is offered again."""
        seen = {}
        for found in find_images([self.folder] if self.folder.is_dir() else []):
            try:
                status = found.path.stat()
            except OSError:
                continue
            seen[found.name] = status.st_size, status.st_mtime_ns
        settled = [n for n, stamp in seen.items() if stamp[0] and self._last_seen.get(n) == stamp != self._taken.get(n)]
        self._last_seen = seen
        self._taken |= {name: seen[name] for name in settled}
        return [self.folder / name for name in settled]
