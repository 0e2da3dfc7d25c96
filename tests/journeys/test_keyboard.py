"""Whole tasks with no mouse event."""

import numpy as np
import pypdf
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from dentview.domain.geometry import xy
from dentview.domain.marks import Label, Review, having
from dentview.domain.patients import Role
from dentview.services import coaching
from dentview.studies.protocol import Design
from dentview.ui.canvas.crosshair import STEP
from dentview.ui.studies.reading import ReadingWindow
from tests.studies.support import Hands, make_study, write_marks, write_noise
from tests.support.drawn import write_dicom, write_png

TRIANGLE = ("Return", *["Right"] * 5, "Return", *["Down"] * 5, "Return")


def press(*keys):
    """To whatever has the focus."""
    for key in keys:
        QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))
        QTest.qWait(1)


def tab_to(text):
    for _ in range(80):
        if isinstance(focused := QApplication.focusWidget(), QAbstractButton) and focused.text() == text:
            return
        press("Tab")
    pytest.fail(f"Tab does not reach {text}")


def in_dialog(app, opening_key, steps):
    """Presses a key that opens a dialog, and takes the steps in it."""
    before, done, timer = QApplication.activeWindow(), [], QTimer(interval=5)

    def answer():
        if (dialog := QApplication.activeModalWidget()) and dialog is not before and dialog.isActiveWindow():
            timer.stop()
            try:
                steps()
                done.append(not dialog.isVisible())
            finally:
                if dialog.isVisible():
                    dialog.reject()

    timer.timeout.connect(answer)
    timer.start()
    press(opening_key)
    assert done == [True]
    before.activateWindow()
    app.qtbot.waitUntil(before.isActiveWindow)


def typing(*fields):
    def steps():
        for index, text in enumerate(fields):
            press(*["Tab"] * bool(index))
            QTest.keyClicks(QApplication.focusWidget(), text)
        press("Return")

    return steps


def folder_of_two(folder):
    folder.mkdir()
    write_png(folder / "a.png")
    write_png(folder / "b.png", "upper_incisors")
    return folder


@pytest.fixture
def molars(app, tmp_path):
    app.sign_in()
    app.drop_files(write_dicom(tmp_path / "a.dcm"))
    app.key("Z")
    return app


def test_a_dentist_goes_from_import_to_a_signed_report(app, tmp_path):
    app.import_folder(write_noise(tmp_path / "somebody else", 1))
    with app.picking(folder_of_two(tmp_path / "new")):
        app.key("Ctrl+Shift+I")

    def file_them():
        tab_to("New patient…")
        in_dialog(app, "Space", typing("77", "Example", "Ann", "1970-02-03"))
        press("Return")

    in_dialog(app, "Ctrl+Shift+M", file_them)
    app.settle()
    assert (len(app.desk.records), app.desk.workspace.images.count_unfiled()) == (2, 1)
    press("Ctrl+1")
    in_dialog(app, "Ctrl+Return", typing("Dr Keys"))
    press("Ctrl+Return")
    app.qtbot.waitUntil(
        lambda: [state.done for state in app.window.filmstrip.thumbnails.states.values()].count("Reviewed") == 2
    )
    press("Ctrl+4")
    tab_to("Sign…")
    in_dialog(app, "Space", lambda: (tab_to("Sign"), press("Space")))
    with app.picking(tmp_path / "report.pdf"):
        press("Ctrl+R")
    text = " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "report.pdf").pages).split())
    assert ("Signed by Dr Keys" in text, "not reviewed" in text.split("Reviewed by")[1]) == (True, False)
    tab_to("Open the PDF")


def test_the_keys_work_on_the_first_image_without_a_click(app, tmp_path):
    app.window.patients.search.setFocus()
    app.import_folder(write_noise(tmp_path / "a", 1))
    press("I")
    assert (app.desk.look.tone.inverted, app.window.patients.search.text()) == (True, "")


def test_a_student_judges_one_image_after_another(app, tmp_path):
    app.sign_in(Role.STUDENT)
    app.drop_files(folder_of_two(tmp_path / "mine"))
    app.key("Alt+O")
    for verdict in ("Good", "Not diagnostic"):
        app.settle()
        tab_to(verdict)
        press("Space", "Space")
    assert sorted(each.own_verdict for each in coaching.exercises(app.desk.session)) == ["good", "not diagnostic"]


@pytest.mark.parametrize(
    ("keys", "label", "length", "area"),
    [
        (("P", "Return", "L", "Return", "Right", "Right", "Shift+Right", "Return"), Label.LENGTH, 2.1, 0),
        (("K", *TRIANGLE, "Return"), Label.LENGTH, 10, 0),
        (("G", *TRIANGLE), Label.ANGLE, 10, 0),
        (("P", *TRIANGLE, "Return"), Label.CARIES, 10 + 50**0.5, 12.5),
        (("X", "D", "Right", "Right", "Up", "D"), Label.REGION, 6, 2),
        (("O", "Return"), Label.POINT, 0, 0),
    ],
)
def test_the_crosshair_draws(app, tmp_path, keys, label, length, area):
    app.sign_in()
    app.drop_files(write_noise(tmp_path / "a", 1, (400, 300)))
    app.key("Z")
    press(*keys)
    mark, step = app.desk.selected_mark, STEP / app.canvas.zoom
    assert (mark.label, len(app.desk.session.undo_steps)) == (label, 1)
    assert (mark.geometry.length / step, mark.geometry.area / step**2) == pytest.approx((length, area), abs=0.05)


def test_the_crosshair_paints_erases_and_drags(molars):
    desk = molars.desk
    press("B", "D", *["Right"] * 4, "D")
    painted = desk.selected_mark
    press("E", "Return")
    assert 0 < desk.document.mark(painted.id).geometry.area < painted.geometry.area

    crest = having(desk.findings.marks, Label.CREST)[0]
    press("V")
    desk.select(crest.id)
    press("D", "Down", "Esc")
    assert desk.document.mark(crest.id) == crest
    desk.select(crest.id)
    press("D", "Down", "Down", "Return")
    moved = desk.document.mark(crest.id)
    assert xy(moved.geometry) - xy(crest.geometry) == pytest.approx([0, 2 * STEP / molars.canvas.zoom], abs=0.1)
    assert moved.review is Review.EDITED


def test_the_view_follows_the_crosshair_to_the_edge_and_keys_set_the_window(molars):
    canvas = molars.canvas
    press("+", "+", "+", *["Left"] * 130)
    assert canvas.rect().contains(canvas.crosshair.place.toPoint())
    assert canvas.to_image(canvas.crosshair.place)[0] == pytest.approx(0, abs=1e-6)
    press("Alt+D", "Right", "Down", "Down")
    assert (canvas.tone.black, canvas.tone.white) == pytest.approx((0.03, 0.99))


def test_an_observer_outlines_a_lesion(app, tmp_path):
    hands, images = Hands(app), write_noise(tmp_path / "images", 1, (400, 300))
    marks = write_marks(tmp_path / "marks.xml", {image.name: [] for image in images.iterdir()}, (400, 300))
    overview = hands.open(make_study(tmp_path / "a.dvstudy", Design.CARIES, images, marks=marks))
    with hands.reading(overview, "A") as window:
        hands.keys("Z", "P", *TRIANGLE, "Return")
        (outline,) = window.desk.document.marks
        assert np.allclose(outline.geometry.bounds, (200, 150, 250, 200), atol=1)
        hands.keys("Ctrl+Return")
        assert not window.sitting.waiting


def test_observers_take_turns_with_enter(app, tmp_path):
    hands, readers = Hands(app), []
    overview = hands.open(make_study(tmp_path / "a.dvstudy", Design.QUALITY, write_noise(tmp_path / "images", 1)))
    for _ in range(2):
        QTest.keyClick(overview, Qt.Key.Key_Return)
        hands.window = hands.shown(ReadingWindow)
        hands.window.activateWindow()
        app.qtbot.waitUntil(hands.window.isActiveWindow)
        readers.append(hands.window.sitting.observer)
        hands.keys("Space")
        while hands.item():
            hands.keys("2")
        hands.keys("Ctrl+W")
        hands.settle()
    assert readers == ["A", "B"]
