import json
import shutil
import sqlite3
from contextlib import closing
from importlib.metadata import version

import pytest

from dentview.cli.main import main
from dentview.networks.catalogue import SHIPPED, weights_in
from dentview.services.checkup.workspace import check_workspace
from dentview.workspace.store import DATABASE_FILE
from tests.support.drawn import ANNA, write_dicom
from tests.support.exchange import filed


def doctor(capsys, *arguments):
    status = main(["doctor", "--json", *map(str, arguments)])
    said = json.loads(capsys.readouterr().out)
    assert status == (not said["ok"])
    return {check["name"]: check for check in said["checks"]}


def broken(checks):
    return {name for name, check in checks.items() if not check["ok"]}


def test_a_sound_installation_passes_and_no_workspace_is_made(capsys, private_home, detector):
    checks = doctor(capsys)
    assert broken(checks) == set()
    assert {name for name, check in checks.items() if check["part"] == "network"} == set(weights_in(SHIPPED))
    assert checks["radiograph"]["finding"] == f"loads, version {detector.source.model_version}"
    assert checks["DICOM JPEG 2000"]["finding"] == checks["HEIC"]["finding"] == "decodes"
    assert not any(private_home.iterdir())


def test_a_missing_original_is_counted_without_a_name_or_a_change(workspace, tmp_path, capsys):
    filed(workspace, write_dicom(tmp_path / "Müller.dcm")).path.unlink()
    before = {path: path.stat().st_mtime_ns for path in (workspace.folder, *workspace.folder.rglob("*"))}
    assert main(["doctor", "--workspace", str(workspace.folder)]) == 1
    said = capsys.readouterr().out
    assert "1 image, 1 missing" in said and "backup" in said and "1 check failed" in said
    assert not any(text in said for text in (ANNA.last, ANNA.first, ANNA.patient_id))
    assert before == {path: path.stat().st_mtime_ns for path in (workspace.folder, *workspace.folder.rglob("*"))}


def test_each_broken_part_is_named_and_the_others_are_still_tried(tmp_path, capsys, monkeypatch):
    (tmp_path / "srcnn.safetensors").write_bytes((SHIPPED / "srcnn.safetensors").read_bytes()[:-9])
    shutil.copy(SHIPPED / "srcnn.safetensors", tmp_path / "faithful.safetensors")
    monkeypatch.setattr("imagecodecs.jpegls_decode", None)
    monkeypatch.setattr("dentview.ui.platforms._PLUGINS", dict.fromkeys(("screen", "reports", "icons"), "absent"))
    checks = doctor(capsys, "--models", tmp_path)
    assert broken(checks) == {"srcnn", "faithful", "DICOM JPEG-LS", "screen", "reports", "icons"}
    assert "another network" in checks["faithful"]["finding"]


@pytest.mark.parametrize(
    ("damage", "remedy"),
    [
        ("PRAGMA user_version = 99", "Update dentview"),
        ("PRAGMA application_id = 1", "another folder"),
        ("INSERT INTO visits VALUES (1, 77, '2020-01-01')", "restore a backup"),
        ("DROP TABLE images", "restore a backup"),
        (None, "restore a backup"),
    ],
)
def test_an_unusable_workspace_gets_its_remedy(workspace, damage, remedy):
    path = workspace.folder / DATABASE_FILE
    if damage:
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.execute(damage)
    else:
        path.write_bytes(path.read_bytes()[:5000])
    (fault,) = (check for check in check_workspace(workspace.folder) if not check.ok)
    assert remedy in fault.remedy


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"dentview {version('dentview')}\n"
