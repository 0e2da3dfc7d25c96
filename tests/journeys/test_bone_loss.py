import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from dentview.domain.geometry import xy
from dentview.domain.marks import Label, Review, Side
from dentview.services.launching import Request
from dentview.services.locations import shipped_models
from tests.support.drawn import saved, small_dicom, write_dicom, write_png
from tests.support.driver import click, click_row, rows, texts


def tooth(app, fdi):
    findings = app.desk.findings
    return next(bone for bone in findings.bone if findings.numbering.numbers[bone.tooth.mark.id].fdi == fdi)


def test_the_empty_window_says_what_to_do_and_once_what_it_is_not(open_window):
    app = open_window()
    assert "Drop radiographs or photographs here" in texts(app.window)
    assert "not a cleared medical device" in app.notices
    click(app.window.notices, "OK")
    app.window.close()
    assert open_window().notices == ""


def test_a_dropped_radiograph_gets_its_bone_loss(app, tmp_path):
    app.drop_files(write_dicom(tmp_path / "molars.dcm"))
    table = app.panel("Bone").table
    assert {row[0]: row[3] for row in rows(table)} | {"34": ""} == {"34": "", "35": "II", "36": "III", "37": "III"}
    assert tooth(app, 36).sites[Side.RIGHT].level_mm == pytest.approx(6.0, abs=0.5)
    assert app.window.status.device.text().startswith("Device: ")
    click_row(table, table.topLevelItem(table.topLevelItemCount() - 1))
    assert app.desk.selection == tooth(app, 37).tooth.mark.id


def test_dragging_a_crest_moves_the_figures_and_is_one_undo_step(app, tmp_path):
    app.drop_files(write_dicom(tmp_path / "molars.dcm"))
    before = tooth(app, 36)
    crest, cej = (xy(before.tooth.landmark(label, Side.RIGHT).geometry) for label in (Label.CREST, Label.CEJ))
    during = []
    with app.answering("OK", {"Name": "Test dentist"}):
        path = np.linspace(crest, (crest + cej) / 2, 5)
        app.drag(*path, before_release=lambda: during.append(tooth(app, 36).sites[Side.RIGHT].percent))
    after = tooth(app, 36)
    assert during[0] == pytest.approx(before.sites[Side.RIGHT].percent / 2, abs=1)
    assert after.sites[Side.RIGHT].percent == pytest.approx(during[0])
    assert after.tooth.landmark(Label.CREST, Side.RIGHT).review is Review.EDITED
    assert ["36", "II"] in [[row[0], row[3]] for row in rows(app.panel("Bone").table)]
    app.key("Ctrl+Z")
    assert tooth(app, 36).sites[Side.RIGHT].percent == before.sites[Side.RIGHT].percent
    assert not app.desk.session.undo_steps


def test_zooming_panning_windowing_and_switching_overlays(app, tmp_path):
    app.drop_files(write_png(tmp_path / "molars.png"))
    canvas, place = app.canvas, QPoint(300, 200)
    under_cursor, fitted = canvas.to_image(place.toPointF()), canvas.zoom
    app.wheel(canvas, place, 5)
    assert canvas.zoom > 2 * fitted
    assert canvas.to_image(place.toPointF()) == pytest.approx(under_cursor)
    app.drag(under_cursor, under_cursor + 20, button=Qt.MouseButton.MiddleButton)
    assert canvas.to_image(place.toPointF()) == pytest.approx(under_cursor - 20, abs=1)

    def shade():
        return canvas.grab().toImage().pixelColor(place).red()

    app.key("H")
    plain = shade()
    app.key("I")
    assert shade() == 255 - plain
    app.key("I")
    app.drag(under_cursor, under_cursor + np.array([0, 30]), button=Qt.MouseButton.RightButton)
    assert shade() < plain
    app.key("H")
    assert any(shape.layer == "bone" for shape in canvas.shapes)
    click(app.panel("Display"), "Bone")
    assert {"tooth", "cej", "lines"} <= {shape.layer for shape in canvas.shapes} - {"bone"}
    assert not any(shape.layer == "bone" for shape in canvas.shapes)


def test_a_folder_goes_on_past_bad_files_and_a_blank_gets_no_findings(app, tmp_path):
    folder = tmp_path / "mixed"
    whole = write_png(folder / "b.png")
    (folder / "a.png").write_bytes(whole.read_bytes()[:5000])
    saved(small_dicom(np.full((300, 400), 900)), folder / "c")
    app.drop_files(folder)
    assert "a.png cannot be opened: it is damaged or cut short." in app.notices
    assert [record.name for record in app.desk.records] == ["b.png", "c"]
    app.key("PgDown")
    app.settle()
    assert "no intraoral radiograph (it is blank)" in app.canvas.notices[0]
    assert rows(app.panel("Bone").table) == []


def test_a_result_never_lands_on_another_image(app, tmp_path):
    write_dicom(tmp_path / "two" / "a.dcm", "lower_left_molars")
    write_dicom(tmp_path / "two" / "b.dcm", "upper_incisors")
    app.window.serve(Request((tmp_path / "two",)))
    app.qtbot.waitUntil(lambda: len(app.desk.records) == 2, timeout=20_000)
    for key in ["PgDown", "PgUp"] * 4 + ["PgDown"]:
        app.key(key)
    app.settle()
    assert {each.mark.attributes.jaw for each in app.desk.findings.teeth} == {"upper"}
    app.key("PgUp")
    app.settle()
    assert {each.mark.attributes.jaw for each in app.desk.findings.teeth} == {"lower"}


@pytest.mark.parametrize("damage", ["missing", "damaged"])
def test_bad_weights_give_a_reason_and_no_findings(open_window, tmp_path, damage):
    models = shutil.copytree(shipped_models(), tmp_path / "models")
    weights = models / "radiograph.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4000] + bytes(4000))
    if damage == "missing":
        shutil.rmtree(models)
    app = open_window(models=models)
    app.drop_files(write_png(tmp_path / "molars.png"))
    assert f"is {damage}" in app.canvas.notices[0]
    assert app.canvas.pyramid is not None
    assert app.desk.findings.marks == []


def test_closing_during_inference_ends_every_thread(app, tmp_path):
    app.window.serve(Request((write_png(tmp_path / "molars.png"),)))
    app.qtbot.waitUntil(app.desk.analyser.worker.isRunning, timeout=20_000)
    app.window.close()
    assert app.desk.analyser.worker.isFinished()
