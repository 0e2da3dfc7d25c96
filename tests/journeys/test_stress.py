import random
import sys
import threading
from dataclasses import replace

import pytest

from dentview.detection.detector import Detector
from dentview.domain.marks import Label, having
from dentview.imaging.files import read_image
from dentview.services import session
from dentview.ui import pixels
from tests.benchmarks.stress import open_and_close, usage
from tests.support.drawn import ANNA, write_dicom
from tests.support.driver import PATIENCE_MS, click_row, rows
from tests.support.exchange import filed

SLOTS = {"A": ("lower_left_molars", "upper_incisors"), "B": ("left_molar_bitewing", "right_premolar_bitewing")}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_opening_image_after_image_leaves_nothing_behind(app, tmp_path, monkeypatch):
    # Small caches are full sooner.
    monkeypatch.setattr(session, "RECENT_DOCUMENTS", 3)
    monkeypatch.setattr(pixels, "CACHE_BYTES", 1)
    open_and_close(app.window, tmp_path, range(6))
    before = usage(app.window)
    open_and_close(app.window, tmp_path, range(6, 26))
    after = usage(app.window)
    for name in ("threads", "files", "qt_objects", "documents"):
        assert getattr(after, name) <= getattr(before, name), name
    assert after.python_objects - before.python_objects < 1000


def outlines(marks):
    return sorted(tooth.geometry.wkb for tooth in having(marks, Label.TOOTH))


def test_no_result_lands_on_another_image_when_patients_are_switched_during_inference(
    workspace, open_window, detector, tmp_path, monkeypatch
):
    expected = {}
    for name, slots in SLOTS.items():
        identity = replace(ANNA, patient_id=name, last=name)
        for slot in slots:  # the patients' files have the same names
            path = write_dicom(tmp_path / name / f"{slots.index(slot)}.dcm", slot, identity)
            expected[filed(workspace, path, identity).key] = outlines(detector.detect(read_image(path)).marks)
    assert len({tuple(teeth) for teeth in expected.values()}) == 4

    detect, running, may_end = Detector.detect, threading.Event(), threading.Semaphore(0)

    def held(self, image):
        running.set()
        may_end.acquire(timeout=PATIENCE_MS / 1000)
        return detect(self, image)

    def only_its_own_teeth_are_shown():
        if app.desk.document:
            assert outlines(app.desk.findings.marks) in ([], expected[app.desk.document.subject])

    def open_patient(name):
        listed = app.window.patients.list
        click_row(listed, listed.topLevelItem([cells[0][0] for cells in rows(listed)].index(name)))
        app.qtbot.wait(10)
        assert app.desk.patient.identity.last == name

    monkeypatch.setattr(Detector, "detect", held)
    app, dice = open_window(), random.Random(1)
    app.settle()
    app.desk.revised.connect(only_its_own_teeth_are_shown)
    app.desk.switched.connect(only_its_own_teeth_are_shown)
    try:
        open_patient("A")
        for names in ("B", "A", "BA", "B", "AB"):  # with two, back to the same patient before the answer comes
            app.qtbot.waitUntil(running.is_set, timeout=PATIENCE_MS)
            running.clear()
            for name in names:
                open_patient(name)
                app.key(dice.choice(["PgDown", "PgUp"]))
            may_end.release()
    finally:
        may_end.release(100)
    for name in "AB":
        open_patient(name)
        app.settle()
    assert {key: outlines(workspace.images.latest_reading(key).marks) for key in expected} == expected
