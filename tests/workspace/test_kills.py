import os
import subprocess
import sys

import pytest

from dentview.services.loading import load_pixels
from dentview.workspace.store import Workspace


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_killed_at_fifty_random_moments_it_reopens_whole(tmp_path, pytestconfig):
    command = [sys.executable, "-m", "tests.workspace.worker_to_kill", tmp_path, "50"]
    threads = {"OPENCV_FOR_THREADS_NUM": "1", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run(command, check=True, cwd=pytestconfig.rootpath, env=os.environ | threads, timeout=300)
    finished = [line.split() for line in (tmp_path / "finished").read_text().splitlines()]
    assert len(finished) >= 100
    with Workspace.open(tmp_path / "workspace") as workspace:
        assert workspace.database.rows("PRAGMA integrity_check") == [("ok",)]
        for step, key, name in finished:
            visit = workspace.patients.visit(workspace.images.get(key).visit)
            assert workspace.patients.get(visit.patient).identity.patient_id == name
            assert step == "import" or workspace.journal.entries(key) == {"first": name, "second": name}
        for (key,) in workspace.database.rows("SELECT key FROM images"):
            assert load_pixels(workspace.images.get(key)).image.width == 2
            assert len(workspace.journal.entries(key)) in (0, 2)
