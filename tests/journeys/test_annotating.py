import numpy as np
import pytest
import shapely
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractSlider,
)

from dentview.domain.geometry import xy
from dentview.domain.marks import Label, Review, Side, having
from dentview.domain.scale import Basis
from dentview.imaging.display import PRESETS
from tests.support.drawn import saved, small_dicom, write_dicom
from tests.support.driver import choose, click, rows


@pytest.fixture
def blank(app, tmp_path):
    """An image on which the model finds nothing. Ten pixels are a millimetre."""
    app.sign_in()
    app.drop_files(saved(small_dicom(np.full((400, 600), 900), ImagerPixelSpacing=[0.1, 0.1]), tmp_path / "blank.dcm"))
    return app


@pytest.fixture
def molars(app, tmp_path):
    app.sign_in()
    app.drop_files(write_dicom(tmp_path / "molars.dcm"))
    return app


def captions(app):
    return [shape.caption for shape in app.canvas.shapes if shape.caption]


def own(app, label):
    return having(app.desk.findings.marks, label)


def test_measuring_and_calibrating(blank):
    blank.key("L")
    blank.drag((100, 100), (200, 100), (300, 100))
    blank.key("K")
    blank.click_at((100, 200), (200, 200), (200, 300))
    blank.key("Return")
    blank.key("G")
    blank.click_at((400, 100), (400, 300), (550, 300))
    assert [float(text.split(" ")[0].rstrip("°")) for text in captions(blank)] == pytest.approx([20, 20, 90], abs=0.3)
    assert "(at the detector)" in captions(blank)[0]
    blank.key("C")
    with blank.answering("OK", {"True length": "5"}):
        blank.drag((100, 100), (300, 100))
    assert captions(blank)[0] == "5.00 mm (from a known length)"
    with blank.answering("OK", {"Receptor": "Plate, size 3: 27 x 54 mm"}) as seen:
        blank.key("Shift+C")
    assert "other proportions" in seen[0]
    with blank.answering("OK", {"Receptor": "Sensor, size 1: 20 x 30 mm"}):
        blank.key("Shift+C")
    assert (blank.desk.findings.facts.scale.mm_across, blank.desk.findings.facts.scale.basis) == (
        0.05,
        Basis.RECEPTOR_SIZE,
    )
    for _ in range(5):
        blank.key("Ctrl+Z")
    assert (captions(blank), blank.desk.document.entries) == ([], {})
    blank.key("Ctrl+Y")
    assert len(captions(blank)) == 1


def test_drawing_reshaping_relabelling_and_deleting(blank):
    blank.key("X")
    blank.drag((100, 100), (200, 200))
    blank.key("V")
    blank.drag((150, 150), (200, 150), (250, 150))
    assert own(blank, Label.REGION)[0].geometry.bounds == pytest.approx((200, 100, 300, 200), abs=1.5)
    blank.drag((300, 200), (320, 250), (340, 300))
    blank.drag((250, 100), (250, 80), (250, 50))
    assert own(blank, Label.REGION)[0].geometry.bounds == pytest.approx((200, 50, 340, 300), abs=2)
    blank.click_at((250, 50), keys=Qt.KeyboardModifier.ControlModifier)
    assert len(shapely.get_coordinates(own(blank, Label.REGION)[0].geometry)) == 5
    choose(blank.panel("Marks").label, "Bone")
    assert (len(own(blank, Label.BONE)), own(blank, Label.REGION)) == (1, [])
    blank.key("Del")
    assert own(blank, Label.BONE) == []
    assert [event.author for event in blank.desk.workspace.journal.history(blank.desk.document.subject)] == [
        "Test dentist"
    ] * 7


def test_the_brush_adds_and_the_eraser_cuts_holes(blank):
    blank.key("P")
    blank.click_at((100, 100), (300, 100), (300, 300), (100, 300), (100, 100))
    blank.key("B")
    blank.drag((290, 200), (350, 200), (400, 200))
    blank.key("E")
    blank.drag((180, 200), (220, 200))
    (lesion,) = own(blank, Label.CARIES)
    assert (lesion.geometry.bounds[2] > 400, len(lesion.geometry.interiors)) == (True, 1)
    assert len(blank.desk.session.undo_steps) == 3


def test_marks_by_hand_are_measured_with_no_model(blank):
    blank.key("P")
    choose(blank.window.draw_as, "Tooth")
    blank.click_at((250, 50), (330, 50), (330, 300), (250, 300))
    blank.key("Return")
    blank.key("O")
    for kind, y, places in (("CEJ", 130, (250, 330)), ("Crest", 180, (250, 330)), ("Apex", 290, (288, 289))):
        choose(blank.window.draw_as, kind)
        blank.click_at(*((x, y) for x in places))
    assert [site.percent for site in blank.desk.findings.bone[0].sites.values()] == pytest.approx([31.25] * 2, abs=1)


def test_a_note_on_a_loose_file_stays_text_and_is_there_next_time(blank, open_window, tmp_path):
    blank.key("N")
    with blank.answering("OK", {"Text": "<b>check</b>"}):
        blank.click_at((100, 100))
    blank.window.close()
    again = open_window()
    again.drop_files(tmp_path / "blank.dcm")
    assert captions(again) == ["<b>check</b>"]
    assert rows(again.window.patients.list) == [["Unfiled images (1)"]]


def test_an_edit_without_an_author_is_not_made(app, tmp_path):
    app.drop_files(write_dicom(tmp_path / "molars.dcm"))
    with app.answering("Cancel"):
        app.key("Shift+A")
    assert app.desk.document.entries == {}


def test_marks_follow_a_turn_and_a_flip(molars):
    crest = molars.desk.findings.teeth[1].landmark(Label.CREST, Side.LEFT)
    molars.key("R")
    molars.key("F")
    assert molars.canvas.orientation.flipped
    place = xy(crest.geometry)
    molars.drag(place, place + np.array([0, 20]), place + np.array([0, 40]))
    assert xy(molars.desk.document.mark(crest.id).geometry) == pytest.approx(place + np.array([0, 40]), abs=2)


def test_revising_caries_by_key(molars):
    molars.key("J")
    panel, lesion = molars.panel("Caries"), molars.desk.selected_mark
    assert rows(panel.lesions)[0][:2] == ["35", "distal"]
    assert "no caries" not in str(rows(panel.surfaces))
    centre = xy(lesion.geometry.centroid)
    molars.key("B")
    molars.drag(centre, centre - np.array([60, 0]))
    assert rows(panel.lesions)[0][3] == "D3 (RC6)"
    assert [shape.confirmed for shape in molars.canvas.shapes if shape.layer == "caries"] == [True, False]
    molars.key("Alt+2")
    assert rows(panel.lesions)[0][3] == "E2 (RA2)"
    molars.key("Del")
    molars.menu("Analyse again")
    panel.threshold.triggerAction(QAbstractSlider.SliderAction.SliderPageStepSub)
    molars.settle()
    assert rows(panel.lesions) == []


def test_the_threshold_slider_needs_no_new_inference(molars):
    panel, reading = molars.panel("Caries"), molars.desk.document.reading
    area = own(molars, Label.CARIES)[0].geometry.area
    QTest.keyClick(panel.threshold, Qt.Key.Key_Home)
    assert max(mark.geometry.area for mark in own(molars, Label.CARIES)) > area
    assert molars.desk.document.reading is reading


def test_accepting_all_then_running_the_model_again_changes_nothing(molars):
    click(molars.panel("Bone"), "Accept all")
    accepted = {mark.id: mark for mark in molars.desk.findings.marks}
    molars.menu("Analyse again")
    assert {mark.id: mark for mark in molars.desk.findings.marks} == accepted
    assert {mark.review for mark in accepted.values()} == {Review.ACCEPTED}


def test_presets_notation_keys_and_full_screen(molars):
    molars.key("3")
    assert molars.canvas.tone == PRESETS["Bone"]
    with molars.answering("OK", {"Tooth numbers": "Universal"}):
        molars.menu("Settings…")
    assert "19" in [row[0] for row in rows(molars.panel("Bone").table)]
    keys = [key for command in molars.window.menus.commands for key in command.key.split() if not command.borrows_key]
    assert len(keys) == len(set(keys))
    for name, answer in (("Keys", "Close"), ("About and model card", "Close")):
        with molars.answering(answer):
            molars.menu(name)
    molars.key("F11")
    assert not molars.window.patients.isVisible()
    molars.key("F11")
    assert molars.window.patients.isVisible()


def test_dragging_the_histogram_sets_the_window(molars):
    histogram = molars.panel("Display").histogram
    middle = histogram.rect().center()
    QTest.mousePress(histogram, Qt.MouseButton.LeftButton, pos=middle * 0.1)
    QTest.mouseMove(histogram, middle)
    QTest.mouseRelease(histogram, Qt.MouseButton.LeftButton, pos=middle)
    assert (molars.canvas.tone.black, molars.canvas.tone.white) == pytest.approx((0.5, 1), abs=0.02)
