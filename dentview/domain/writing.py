"""Writing a file so that it appears whole or not at all."""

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
