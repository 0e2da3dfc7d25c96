import shutil
import threading
from contextlib import contextmanager
from datetime import date
from unittest import mock

import pytest
from PySide6.QtWidgets import QApplication

from dentview.cli.main import main
from dentview.domain.marks import Label, Review, having
from dentview.networks.catalogue import SHIPPED
from dentview.services.models import OWN_MODEL, LoadedModel, Model, choose_model
from dentview.ui.models.dialog import ModelsDialog
from tests.support.drawn import ANNA, write_dicom, write_png
from tests.support.driver import click, click_row, rows, texts
from tests.support.models import write_model

CARD = "# Our school\n\n![seal](seal.png) <img src='seal.png'>"


@pytest.fixture
def own(tmp_path):
    return write_model(tmp_path / "school", CARD)


@contextmanager
def models_dialog(app):
    """Opened from the menu, but without blocking the test."""
    with mock.patch.object(ModelsDialog, "exec", ModelsDialog.open), mock.patch.object(ModelsDialog, "deleteLater"):
        app.menu("Models…")
    yield (dialog := QApplication.activeModalWidget())
    click(dialog, "Close")
    app.settle()


def add(app, dialog, folder):
    with app.picking(folder):
        click(dialog, "Add a folder…")


def press(app, dialog, text, row=None):
    if row is not None:
        click_row(dialog.listing, dialog.listing.topLevelItem(row))
    click(dialog, text)
    app.settle()


def is_own(document):
    return document.reading.source.name == OWN_MODEL


def test_comparing_switching_and_switching_back(open_window, own, tmp_path, capsys):
    app = open_window()
    app.sign_in()
    write_dicom(tmp_path / "visit" / "b", "lower_left_premolars")
    app.import_folder(write_dicom(tmp_path / "visit" / "a").parent)
    with models_dialog(app) as dialog:
        assert "radiograph network" in dialog.card.toPlainText()
        add(app, dialog, own)
        assert "Our school" in dialog.card.toPlainText()
        assert "<img" not in dialog.card.toHtml()
        press(app, dialog, "Compare")
        assert "No image in this workspace has been reviewed" in texts(dialog)

    for record in app.desk.records:
        app.desk.show(record)
        app.menu("Accept all")
    app.desk.select(having(app.desk.document.marks, Label.CEJ)[0].id)
    app.menu("Reject or delete")
    standing = {mark.id for mark in app.desk.findings.marks if mark.review is not Review.PROPOSED}
    (own / "trained_on.txt").write_text(f"{app.desk.records[0].key}\n")
    with models_dialog(app) as dialog:
        press(app, dialog, "Compare", row=1)
        assert rows(dialog.figures)[0][0] == "Teeth agreed on"
        assert rows(dialog.figures)[0][2].startswith("100.0 %")
        for words in ("marks on 1 image", "1 image that this model was trained on", "start from a model's proposals"):
            assert words in texts(dialog)
        press(app, dialog, "Use this model")
        assert [row[:2] for row in rows(dialog.listing)] == [["shipped", ""], ["school", "in use"]]
    assert all(map(is_own, app.desk.review().documents))
    assert {mark.id for mark in app.desk.findings.marks} == standing
    assert "Model: school" in app.window.status.device.text()
    assert dict(rows(app.panel("Details").header))["Model"] == f"user-trained, version {Model.at(own).version}"
    assert main(["evaluate", "--truth", str(app.desk.workspace.folder), "--found", str(own)]) == 0
    printed = capsys.readouterr().out
    assert "2 images in 1 group" in printed and "was trained on 1 of these images" in printed

    visit = app.desk.visit
    app.window.close()
    app = open_window()
    assert app.desk.models == own
    with models_dialog(app) as dialog:
        press(app, dialog, "Use this model", row=0)
        press(app, dialog, "Remove from list", row=1)
        assert [row[:2] for row in rows(dialog.listing)] == [["shipped", "in use"]]
    app.desk.open_visit(visit)
    app.settle()
    assert not any(map(is_own, app.desk.review().documents))


def test_a_folder_that_does_not_fit_is_refused_with_the_reason(app, own, tmp_path):
    weights, whole = own / "radiograph.safetensors", (own / "radiograph.safetensors").read_bytes()
    contents = {
        "is damaged": whole[:-4000] + bytes(4000),
        "belongs to another network": (SHIPPED / "srcnn.safetensors").read_bytes(),
    }
    with models_dialog(app) as dialog:
        add(app, dialog, tmp_path)
        assert "is not a model" in texts(dialog)
        add(app, dialog, own)
        for reason, content in contents.items():
            weights.write_bytes(content)
            press(app, dialog, "Use this model")
            assert reason in texts(dialog)
        weights.write_bytes(whole)
        for name in ("photo", "faithful"):
            misfit = shutil.copy(SHIPPED / "srcnn.safetensors", own / f"{name}.safetensors")
            press(app, dialog, "Use this model")
            assert f"{name}.safetensors belongs to another network" in texts(dialog)
            misfit.unlink()
        click(dialog, "Use this model")
        press(app, dialog, "Cancel")
    assert app.desk.models == SHIPPED
    assert app.desk.workspace.setting("model") is None


def test_a_missing_model_is_never_silently_replaced(open_window, workspace, own, tmp_path, capsys):
    choose_model(workspace, Model.at(own))
    shutil.move(own, moved := tmp_path / "moved")
    app = open_window()
    assert "school is missing" in app.notices
    app.import_folder(write_dicom(tmp_path / "visit" / "a").parent)
    assert "school is missing" in app.canvas.notices[0]
    assert app.desk.findings.marks == []

    report = ["report", str(tmp_path / "a.pdf"), "--patient-id", ANNA.patient_id, "--workspace", str(workspace.folder)]
    assert main(report) == 1
    assert "school is missing" in capsys.readouterr().err
    assert main([*report, "--models", str(SHIPPED)]) == 0
    assert workspace.images.latest_reading(app.desk.document.subject).source.name != OWN_MODEL
    shutil.move(moved, own)
    assert main(report) == 0
    assert workspace.images.latest_reading(app.desk.document.subject).source.name == OWN_MODEL


def test_what_is_signed_keeps_its_readings(app, own, tmp_path):
    app.sign_in()
    for year, slot in ((2024, "lower_left_premolars"), (2025, "lower_left_molars")):
        write_dicom(tmp_path / "visits" / str(year), slot, day=date(year, 5, 1))
    app.import_folder(tmp_path / "visits")
    app.desk.open_patient(app.desk.patient)
    with app.answering("Sign"):
        click(app.page("Chart"), "Sign…")
    app.desk.switch_model(Model.at(own))
    for visit in app.desk.workspace.patients.visits(app.desk.patient.id)[::-1]:
        app.desk.open_visit(visit)
        app.settle()
        assert not is_own(app.desk.document)
    signed = app.desk.review().signature
    app.page("Image")
    app.menu("Analyse again")
    assert is_own(app.desk.document)
    assert app.desk.review().signature == signed
    assert not signed.outdated


def test_no_reading_of_the_old_model_lands_after_a_switch(app, own, tmp_path, monkeypatch):
    reading, switched, read, landed = threading.Event(), threading.Event(), LoadedModel.read, []

    def slow(model, image):
        reading.set()
        switched.wait(60)
        return read(model, image)

    monkeypatch.setattr(LoadedModel, "read", slow)
    app.desk.analyser.finished.connect(lambda _, result: landed.append(result.source.name))
    app.window.intake.open_loose([write_png(tmp_path / "molars.png")])
    app.qtbot.waitUntil(reading.is_set, timeout=60_000)
    app.desk.switch_model(Model.at(own))
    switched.set()
    app.settle()
    assert landed == [OWN_MODEL]
