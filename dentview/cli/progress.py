"""What the commands that work through many files share."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from tqdm import tqdm

from dentview.domain.errors import DentviewError
from dentview.imaging.files import FoundFile, find_images


def files_in(paths: Sequence[Path]) -> list[FoundFile]:
    files = list(find_images(paths))
    if not files:
        raise DentviewError(f"No images were found in {', '.join(map(str, paths))}.")
    return files


def with_progress(files: Sequence[FoundFile]) -> Iterable[FoundFile]:
    yield from tqdm(files, unit="image", delay=1, leave=False, disable=None)


class Problems:
    """Prints each one as it comes, and lets the batch go on."""

    def __init__(self) -> None:
        self.exit_status = 0

    def report(self, error: DentviewError) -> None:
        tqdm.write(str(error), sys.stderr)
        self.exit_status = 1
