import json
import socket
import threading
from contextlib import contextmanager
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from dentview.domain.marks import Label, having
from dentview.exchange.cvat import read_cvat
from dentview.exchange.pacs.server import Server
from dentview.services.exchange import pacs
from dentview.workspace.store import Workspace
from tests.support.drawn import ANNA, saved
from tests.support.driver import PATIENCE_MS, click, named, rows, texts
from tests.support.exchange import filed, moving, noise, reviewed, sensor_dataset, write_picture
from tests.support.pacs import LOOPBACK, held_port, mock_pacs, needs_orthanc, running_orthanc, study_answer


@contextmanager
def conversing(app, *scripts):
    """Each script works one dialog, in turn. It yields the conditions that it waits for."""
    waiting, faults, timer = list(scripts), [], QTimer(interval=5)
    state = {"steps": None, "ready": lambda: True, "dialog": None}

    def advance():
        dialog = QApplication.activeModalWidget()
        if state["steps"] is None and waiting and dialog and dialog is not state["dialog"]:
            assert dialog.frameGeometry().width() <= 1366 and dialog.frameGeometry().height() <= 730
            state.update(steps=waiting.pop(0)(dialog) or iter(()), ready=lambda: True, dialog=dialog)
        if state["steps"] is not None and state["ready"]():
            state["ready"] = next(state["steps"], None)
            state["steps"] = state["ready"] and state["steps"]

    def guarded():
        try:
            assert deadline.isActive(), "a dialog waited in vain"
            advance()
        except Exception as fault:
            faults.append(fault)
            if dialog := QApplication.activeModalWidget():
                dialog.reject()

    deadline = QTimer(singleShot=True)
    deadline.start(PATIENCE_MS // 3)
    timer.timeout.connect(guarded)
    timer.start()
    try:
        yield
        app.qtbot.waitUntil(lambda: bool(faults) or not waiting, timeout=PATIENCE_MS)
    finally:
        timer.stop()
    if faults:
        raise faults[0]
    app.settle()


def type_into(dialog, **fields):
    for name, text in fields.items():
        field = named(dialog, name.replace("_", " "))
        field.selectAll()
        QTest.keyClicks(field, str(text))


@pytest.fixture
def chair(open_window, tmp_path):
    """A window on a patient whose radiograph a dentist has reviewed."""
    with Workspace.open(tmp_path / "first") as workspace:
        reviewed(workspace, filed(workspace, saved(sensor_dataset(), tmp_path / "Müller.dcm")))
    app = open_window(tmp_path / "first")
    app.sign_in()
    app.desk.open_patient(app.desk.workspace.patients.with_id(ANNA.patient_id)[0])
    app.settle()
    return app


def search_and_retrieve(dialog):
    type_into(dialog, Patient_ID=ANNA.patient_id)
    QTest.keyClick(named(dialog, "Patient ID"), Qt.Key.Key_Return)
    yield lambda: "1 study found" in texts(dialog)
    assert rows(named(dialog, "Studies"))[0][:2] == [ANNA.caption, "2025-05-20"]
    click(dialog, "Retrieve")


@needs_orthanc
def test_two_chairs_share_a_reading_through_the_pacs(chair, open_window, tmp_path_factory):
    def set_up(dialog):
        type_into(dialog, Host=LOOPBACK, Port=server.port, Its_AE_title="WRONG")
        click(dialog, "Test the connection")
        yield lambda: "refused the connection" in texts(dialog) and "Stop" not in dialog.focusWidget().text()
        type_into(dialog, Its_AE_title=server.title)
        click(dialog, "Save")

    with running_orthanc(tmp_path_factory.mktemp("orthanc")) as server:
        with conversing(chair, set_up, lambda dialog: click(dialog, "Send")):
            chair.menu("Send to the PACS…")
        assert chair.window.status.currentMessage() == "5 objects stored in ORTHANC"

        second = open_window()
        second.sign_in()
        pacs.save_server(second.desk.workspace, replace(server, move_port=0))
        with conversing(second, search_and_retrieve):
            second.key("Ctrl+Shift+F")
        assert second.desk.patient.identity == ANNA
        assert second.desk.document.marks == (before := chair.desk.document.marks)

        second.desk.edit("Move", moving(Label.CEJ, (4, 0))(second.desk.document))
        with second.answering("Send"):
            second.menu("Send to the PACS…")
        with conversing(chair, search_and_retrieve):
            chair.menu("Search the PACS…")
    assert chair.desk.findings.marks == second.desk.findings.marks
    chair.key("Ctrl+Z")
    assert chair.desk.document.marks == before


def test_nothing_connects_until_a_pacs_is_set_up(chair, monkeypatch):
    monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("a socket was opened"))
    with chair.answering("Save") as seen:
        chair.menu("Search the PACS…")
    assert "Enter the PACS's host name" in seen[0]
    assert pacs.saved_server(chair.desk.workspace) is None


def test_a_slow_search_is_stopped_and_repeated(chair):
    asked, released = [], threading.Event()

    def find(event):
        asked.append(event)
        if len(asked) == 1:
            released.wait(60)
        yield from [study_answer(1, PatientName="<b>Bold")] * (len(asked) == 3)

    def script(dialog):
        for answer in (None, "No study matches.", "1 study found."):
            yield lambda: dialog.enquiry.button.text() == "Search"
            click(dialog, "Search")
            if answer is None:
                yield lambda: bool(asked)
                click(dialog, "Stop")
            yield lambda answer=answer: (answer or "Stopped.") in texts(dialog)
        assert rows(named(dialog, "Studies"))[0][0] == "<b>Bold"
        click(dialog, "Close")

    with mock_pacs(find=find) as port:
        pacs.save_server(chair.desk.workspace, Server(LOOPBACK, port, "MOCK"))
        with conversing(chair, script):
            chair.menu("Search the PACS…")
        released.set()


def test_sending_to_a_silent_server_is_cancelled_and_a_dead_one_is_named(chair):
    with held_port(listening=True) as port:
        pacs.save_server(chair.desk.workspace, Server(LOOPBACK, port, "MOCK", timeout_s=600))

        def send_and_cancel(dialog):
            click(dialog, "Send")
            yield lambda: chair.window.status.activity.text() == "Sending (0 of 1)"
            click(chair.window.status, "Cancel")

        with conversing(chair, send_and_cancel):
            chair.menu("Send to the PACS…")
        assert chair.window.status.currentMessage() == "Cancelled"
    with chair.answering("Send"):
        chair.menu("Send to the PACS…")
    assert "cannot be reached" in chair.notices


def test_foreign_labels_are_mapped_and_the_marks_go_out_again(app, tmp_path):
    write_picture(tmp_path / "set" / "a.png", noise(60, 40))
    shapes = [{"label": name, "points": [[2, 2], [9, 9]], "shape_type": "rectangle"} for name in ("Decay", "<i>x")]
    (tmp_path / "set" / "a.json").write_text(json.dumps({"imagePath": "a.png", "shapes": shapes}))
    app.desk.want_reading = lambda *_, **__: None  # no model is needed here
    mapping = {"Label for Decay": "Caries", "Label for <i>x": "Leave out"}
    with app.answering("Import", mapping) as seen, app.picking(tmp_path / "set"):
        app.menu("Import an annotated folder…")
    assert "<i>x (area)" in seen[0]
    assert [mark.label for mark in app.desk.document.marks] == [Label.CARIES]

    with app.answering("Export…", {"Format": "YOLO"}) as seen, app.picking(tmp_path):
        app.menu("Export annotations…")
    assert "YOLO cannot hold points" in seen[0]
    assert len(list((tmp_path / "dentview yolo" / "labels").iterdir())) == 1


def test_results_are_exported_as_dicom_and_imported_elsewhere(chair, open_window, tmp_path):
    with chair.answering("Export…"), chair.picking(tmp_path):
        chair.menu("Export as DICOM…")
    second = open_window()
    with second.picking(tmp_path / "dentview dicom"):
        second.menu("Import an annotated folder…")
    assert second.desk.document.marks == chair.desk.document.marks


def test_a_research_export_holds_only_the_pictures_that_stay_ticked(chair, tmp_path):
    workspace = chair.desk.workspace
    for name, burned_in in (("b.dcm", "NO"), ("c.dcm", "YES")):
        record = filed(workspace, saved(sensor_dataset(BurnedInAnnotation=burned_in), tmp_path / name))
        workspace.images.add_reading(record.key, chair.desk.document.reading)
    chair.desk.reload()

    def check(dialog):
        yield lambda: "2 of 3 images" in texts(dialog)
        pictures = named(dialog, "Pictures")
        assert dialog.width() >= dialog.sizeHint().width()
        assert pictures.item(2).text() == "3: header warns of text"
        for key in (Qt.Key.Key_Right, Qt.Key.Key_Space):
            QTest.keyClick(dialog.focusWidget(), key)
        yield lambda: not named(dialog, "The chosen picture, enlarged").pixmap().isNull()
        click(dialog, "Export the ticked…")

    with conversing(chair, lambda dialog: click(dialog, "Check the pictures…"), check), chair.picking(tmp_path):
        chair.menu("Export for research…")
    (image,) = read_cvat(tmp_path / "dentview research" / "annotations.xml")
    assert image.name == "s0001-v1-01.png"
    assert having(image.marks, Label.LENGTH) and not having(image.marks, Label.NOTE)
