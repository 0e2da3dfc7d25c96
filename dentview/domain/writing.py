"""Writing files so that they appear whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write to, in a scratch folder. It takes the target's place only if the block ends without error."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        unfinished = Path(scratch, target.name)
        yield unfinished
        unfinished.replace(target)


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """A scratch folder. If the block ends without error, its files move into the folder, over their namesakes."""
    home = folder if folder.exists() else folder.resolve().parent
    home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=home, prefix=".") as scratch:
        yield Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for path in list(Path(scratch).iterdir()):
            path.replace(folder / path.name)
