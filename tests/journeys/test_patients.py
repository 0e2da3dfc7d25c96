import subprocess
import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from dentview.domain.patients import Identity
from dentview.services.launching import Request
from dentview.ui.panels.filmstrip import dragged
from dentview.workspace.store import Workspace
from tests.support.drawn import ANNA, write_dicom, write_png
from tests.support.driver import click, rows, texts


@pytest.fixture
def anna(app, tmp_path):
    app.sign_in()
    write_dicom(tmp_path / "cd" / "Müller 1")
    write_dicom(tmp_path / "cd" / "Müller 2", "left_molar_bitewing")
    app.import_folder(tmp_path / "cd")
    return app


def hung(page):
    return {tile.slot.key: tile.document.record.name for tile in page.tiles if tile.document}


def test_importing_opens_the_patient_and_search_finds_her(anna):
    assert anna.desk.patient.identity == ANNA
    with anna.answering("OK", {"Patient ID": "B-2", "Last name": "Other"}):
        anna.key("Ctrl+N")
    assert "No images here yet" in texts(anna.window)
    QTest.keyClicks(anna.window.patients.search, "mull")
    anna.settle()
    assert rows(anna.window.patients.list) == [["Müller, Anna · A-1"]]
    QTest.keyClick(anna.window.patients.search, Qt.Key.Key_Return)
    assert len(anna.desk.records) == 2


@pytest.mark.parametrize(
    ("answer", "patients", "hers"), [("Same person", 1, 3), ("Another person", 2, 2), ("Leave unfiled", 1, 2)]
)
def test_it_asks_before_filing_under_a_patient_whose_name_differs(anna, tmp_path, answer, patients, hers):
    visit = anna.desk.visit
    anna.desk.open_list(None, None)
    write_dicom(tmp_path / "more" / "a", "upper_incisors", replace(ANNA, last="Schmidt"))
    with anna.answering(answer) as seen:
        anna.import_folder(tmp_path / "more")
    assert "Schmidt" in seen[0]
    assert (len(anna.desk.workspace.patients.search("")), len(anna.desk.workspace.images.of_visit(visit.id))) == (
        patients,
        hers,
    )


def test_moving_deleting_and_bringing_back(anna):
    other = anna.desk.workspace.patients.add(replace(ANNA, patient_id=""))
    key = anna.desk.document.subject
    anna.desk.workspace.patients.correct(anna.desk.patient.id, Identity("Z-9", "Misfiled"))
    with anna.answering("OK", {"Search": "mull"}):
        anna.key("Ctrl+M")
    assert (anna.desk.patient.id, [record.key for record in anna.desk.records]) == (other.id, [key])
    anna.menu("Delete this image")
    assert anna.desk.records == []
    with anna.answering("Bring back"):
        anna.menu("Deleted items…")
    assert anna.desk.document.subject == key


def test_the_mount_fills_from_codes_proposals_and_dragging(anna, tmp_path):
    with anna.answering("This patient"):
        anna.drop_files(write_dicom(tmp_path / "uncoded", "upper_right_canine", PrimaryAnatomicStructureSequence=[]))
    page = anna.page("Mount")
    assert hung(page) == {
        "lower_left_molars": "Müller 1",
        "left_molar_bitewing": "Müller 2",
        "upper_right_canine": "uncoded",
    }
    click(page, "Confirm proposed places")
    anna.settle()
    assert not any(tile.is_proposed for tile in page.tiles)
    tiles = {tile.slot.key: tile for tile in page.tiles}
    anna.drop(tiles["upper_right_canine"], dragged(anna.desk.records[0].key))
    assert hung(page) == {
        "lower_left_molars": "uncoded",
        "left_molar_bitewing": "Müller 2",
        "upper_right_canine": "Müller 1",
    }
    anna.key("Ctrl+Z")
    QTest.mouseClick(tiles["upper_right_canine"], Qt.MouseButton.LeftButton)
    assert (anna.window.shows_picture, anna.desk.document.record.name) == (True, "uncoded")


def test_hiding_names_hides_them_everywhere(anna):
    details = anna.panel("Details")

    def everything():
        strip = anna.window.filmstrip.model()
        tips = [strip.data(strip.index(row), Qt.ItemDataRole.ToolTipRole) for row in range(2)]
        return str(
            [texts(anna.window), rows(anna.window.patients.list), rows(details.header), tips, anna.window.windowTitle()]
        )

    assert "Müller" in everything()
    anna.key("Ctrl+Shift+H")
    anna.settle()
    assert not any(word in everything() for word in ("Müller", "A-1", "1975"))


def test_practice_software_opens_its_patient_in_the_running_window(anna):
    anna.desk.open_list(None, None)
    command = [sys.executable, "-m", "dentview", "--workspace", anna.desk.workspace.folder, "--patient-id", "A-1"]
    with subprocess.Popen(
        [*command, "--last", "MULLER", "--birth-date", "4/23/1975"], stderr=subprocess.PIPE
    ) as second:
        try:
            anna.qtbot.waitUntil(lambda: second.poll() is not None and anna.desk.patient is not None, timeout=60_000)
        finally:
            second.kill()
        assert (second.returncode, b"already open" in second.stderr.read()) == (0, True)
    assert anna.desk.patient.identity == ANNA
    anna.window.serve(Request(patient=Identity("C-3", "New")))
    assert (anna.desk.patient.identity.last, anna.desk.document) == ("New", None)


def test_a_watched_folder_takes_in_an_exposure_once_it_is_whole(app, tmp_path):
    (tmp_path / "sensor").mkdir()
    with app.picking(tmp_path / "sensor"):
        app.menu("Watch a folder…")
    whole = write_dicom(tmp_path / "whole").read_bytes()
    with (tmp_path / "sensor" / "new.dcm").open("wb") as file:
        file.write(whole[:50_000])
        file.flush()
        app.qtbot.wait(2500)
        assert app.desk.patient is None
        file.write(whole[50_000:])
    app.qtbot.waitUntil(lambda: len(app.desk.records) == 1, timeout=30_000)
    assert app.desk.document.record.path.read_bytes() == whole


def test_backing_up_and_restoring_through_the_menu(anna, tmp_path):
    with anna.picking(tmp_path / "backup.zip", folder=tmp_path / "restored"):
        anna.menu("Back up…")
        anna.menu("Restore a backup…")
    with Workspace.open(tmp_path / "restored") as restored:
        assert [patient.identity for patient in restored.patients.search("")] == [ANNA]


def test_with_a_newer_workspace_loose_files_still_open_and_edits_are_refused(workspace, open_window, tmp_path):
    workspace.database.rows("PRAGMA user_version = 99")
    app = open_window()
    app.drop_files(write_png(tmp_path / "a.png"))
    app.key("Shift+A")
    assert "written by a newer dentview" in app.notices
    assert (len(app.desk.findings.teeth) >= 3, app.desk.document.entries) == (True, {})


def test_dropped_files_become_a_visit_in_one_step(app, tmp_path):
    app.drop_files(write_dicom(tmp_path / "a"), write_dicom(tmp_path / "b", "upper_incisors"))
    click(app.window, "File these under a patient…")
    app.settle()
    assert (app.desk.patient.identity, len(app.desk.review().documents)) == (ANNA, 2)


def test_dropped_pictures_without_names_are_filed_under_the_chosen_patient(app, tmp_path):
    app.desk.workspace.patients.add(ANNA)
    app.drop_files(write_png(tmp_path / "a.png"), write_png(tmp_path / "b.png", "upper_incisors"))
    with app.answering("OK", {"Search": "anna"}):
        click(app.window, "File these under a patient…")
    assert (app.desk.patient.identity, len(app.desk.review().documents)) == (ANNA, 2)


def test_erasing_for_good_asks_twice(anna):
    path = anna.desk.document.record.path
    anna.menu("Delete this image")
    answers = ["Erase all for good…", "Erase"]
    timer = QTimer(interval=20)
    timer.timeout.connect(lambda: (dialog := QApplication.activeModalWidget()) and click(dialog, answers.pop(0)))
    timer.start()
    anna.menu("Deleted items…")
    timer.stop()
    assert (answers, path.exists()) == ([], False)
