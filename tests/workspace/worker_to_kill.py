"""Forks processes that edit and import without end, and kills each at a random moment."""

import itertools
import os
import random
import signal
import sys
import time
from pathlib import Path

from dentview.services.importing import Import
from dentview.services.session import Session
from dentview.workspace.store import Workspace
from tests.support.drawn import saved, small_dicom


def work(folder, attempt, ready):
    """Notes each finished step in a file, as a user would have seen it finish."""
    workspace = Workspace.open(folder / "workspace")
    session, batch = Session(workspace), Import(workspace)
    log = os.open(folder / "finished", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    for step in itertools.count():
        name = f"{attempt}-{step}"
        record = batch.take(saved(small_dicom([[attempt, step]], PatientID=name), folder / "next.dcm"))
        os.write(log, f"import {record.key} {name}\n".encode())
        session.edit("Edit", {session.document(record): {"first": name, "second": name}})
        os.write(log, f"edit {record.key} {name}\n".encode())
        os.write(ready, b".")


def main(folder, kills):
    moments = random.Random(0)
    for attempt in range(kills):
        waiting, ready = os.pipe()
        if (child := os.fork()) == 0:
            work(folder, attempt, ready)
        os.close(ready)
        assert os.read(waiting, 1), "the workspace did not reopen"
        time.sleep(moments.uniform(0, 0.04))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(waiting)


if __name__ == "__main__":
    import dentview.imaging.dicom.reader  # noqa: F401  (once, not in every child)

    main(Path(sys.argv[1]), int(sys.argv[2]))
