import logging
import socket
import threading
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from pydicom import uid
from pynetdicom import build_context

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label
from dentview.domain.patients import Identity
from dentview.exchange.pacs import searching
from dentview.exchange.pacs.searching import Query
from dentview.exchange.pacs.server import Server
from dentview.services.document import stored_document
from dentview.services.exchange import pacs
from dentview.services.exchange.delivery import Delivery
from dentview.services.exchange.selection import all_images
from dentview.services.importing import Import
from tests.support.drawn import ANNA, DAY, saved
from tests.support.exchange import Outcome, edit, filed, moving, reviewed, sensor_dataset, succeed, write_picture
from tests.support.pacs import (
    LOOPBACK,
    certificate,
    held_port,
    mock_pacs,
    needs_openssl,
    needs_orthanc,
    running_orthanc,
    study_answer,
)

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.fixture(scope="module")
def orthanc(tmp_path_factory):
    with running_orthanc(tmp_path_factory.mktemp("orthanc")) as server:
        yield server


def at(port, **changes):
    return Server(LOOPBACK, port, "MOCK", **changes)


def studies(server, **query):
    succeed(pacs.search(server, Query(**query), found := []))
    return found


def retrieve(workspace, server, *study_uids):
    return Outcome(pacs.retrieve(server, study_uids, Delivery(workspace)))


def readings(workspace):
    documents = (stored_document(workspace, record) for record in all_images(workspace))
    return sorted(((document.marks, document.entries) for document in documents), key=str)


@needs_orthanc
@pytest.mark.parametrize("way", ["get", "move"])
def test_a_reading_goes_from_chair_to_chair_without_duplicates(workspace, other, orthanc, tmp_path, way):
    server = orthanc if way == "move" else replace(orthanc, move_port=0)
    patient = Identity(way, f"Größe {way}", "Åsa", date(1980, 2, 1))
    compressed = sensor_dataset(patient)
    compressed.compress(uid.RLELossless, generate_instance_uid=False)
    path = saved(compressed, tmp_path / "a.dcm") if way == "get" else write_picture(tmp_path / "a.png")
    record = reviewed(workspace, filed(workspace, path, patient)).record
    for _ in range(2):
        assert succeed(pacs.send(workspace, server, [record])).ending == "5 objects stored in ORTHANC"
    (study,) = studies(server, name=f"größe {way}, Å")
    assert (study.identity, study.objects) == (patient, 5)

    assert retrieve(other, server, study.uid).ending == "1 imported, 0 already there; marks for 1 image"
    assert readings(other) == readings(workspace)
    assert other.patients.with_id(way)[0].identity == patient
    assert retrieve(other, server, study.uid).ending == "0 imported, 1 already there"
    succeed(pacs.send(other, server, all_images(other)))
    assert studies(server, patient_id=way)[0].objects == 5

    edit(other, all_images(other)[0], moving(Label.CEJ, (2, 2)))
    succeed(pacs.send(other, server, all_images(other)))
    assert retrieve(workspace, server, study.uid).errors == []
    assert readings(other) == readings(workspace)


@needs_orthanc
def test_empty_answers_and_refusals_are_explained(workspace, orthanc, document, caplog):
    caplog.set_level(logging.DEBUG)
    succeed(pacs.send(workspace, orthanc, [document.record], with_results=False))
    assert [study.objects for study in studies(orthanc, patient_id=ANNA.patient_id, since=DAY, until=DAY)] == [1]
    late = Query(patient_id=ANNA.patient_id, since=DAY + timedelta(1))
    assert succeed(pacs.search(orthanc, late, [])).ending == "No study matches."
    for server in (orthanc, replace(orthanc, move_port=0)):
        (error,) = retrieve(workspace, server, "1.2.3").errors
        assert "ORTHANC at" in error
    with pytest.raises(DentviewError, match=r"refused the connection \(Called AE title"):
        list(pacs.check(replace(orthanc, title="OTHER")))
    assert ANNA.patient_id not in caplog.text and "ller" not in caplog.text


@needs_orthanc
@needs_openssl
def test_orthanc_over_tls(workspace, other, document, tmp_path_factory):
    with running_orthanc(tmp_path_factory.mktemp("orthanc"), tls=True) as server:
        succeed(pacs.send(workspace, server, [document.record], with_results=False))
        (study,) = studies(server)
        assert retrieve(other, server, study.uid).ending == "1 imported, 0 already there"
        assert retrieve(other, replace(server, move_port=0), study.uid).ending == "0 imported, 1 already there"
        with pytest.raises(DentviewError, match="does not need TLS"):
            list(pacs.check(Server(server.host, server.port, server.title)))


def test_a_dead_server_and_a_silent_one():
    with held_port() as port, pytest.raises(DentviewError, match="cannot be reached"):
        list(pacs.check(at(port)))
    with held_port(listening=True) as port, pytest.raises(DentviewError, match="did not answer within 1 s"):
        list(pacs.check(at(port, timeout_s=1)))


@pytest.mark.parametrize("tls", [False, True])
def test_cancelling_hangs_up_on_a_server_that_never_answers(tls):
    with socket.create_server((LOOPBACK, 0)) as listener:
        events = pacs.check(at(listener.getsockname()[1], timeout_s=600, tls=tls))
        next(events)
        with listener.accept()[0] as peer:
            peer.settimeout(60)
            assert peer.recv(1)
            events.close()
            while peer.recv(4096):
                pass


def test_a_stalled_retrieval_can_be_cancelled_and_leaves_nothing(workspace):
    dataset, released = sensor_dataset(), threading.Event()

    def stall(event):
        yield 2
        yield 0xFF00, dataset
        released.wait(60)

    with mock_pacs(get=stall) as port:
        with closing(pacs.retrieve(at(port, timeout_s=600), [dataset.StudyInstanceUID], Delivery(workspace))) as events:
            assert next(event for event in events if event.total).caption == "Retrieving (1 of 2)"
        released.set()
    assert all_images(workspace) == []


def test_a_broken_retrieval_keeps_what_came_and_can_be_repeated(workspace):
    datasets, attempts = [sensor_dataset() for _ in range(3)], []

    def get(event):
        attempts.append(event)
        yield 3
        for dataset in datasets:
            if len(attempts) == 1 and dataset is datasets[2]:
                return event.assoc.abort()
            yield 0xFF00, dataset

    with mock_pacs(get=get) as port:
        (error,) = retrieve(workspace, at(port), datasets[0].StudyInstanceUID).errors
        assert "broke during the retrieval. Only 2 of 3 objects arrived" in error
        assert retrieve(workspace, at(port), datasets[0].StudyInstanceUID).ending == "1 imported, 2 already there"
        assert "could not send" in retrieve(workspace, at(port), "1.2.3").errors[0]  # it sends another study


def test_a_broken_sending_says_how_far_it_came(workspace, tmp_path):
    records, stored = [filed(workspace, saved(sensor_dataset(), tmp_path / f"{n}.dcm")) for n in range(3)], []

    def store(event):
        stored.append(event.request.AffectedSOPInstanceUID)
        if len(stored) == 3:
            event.assoc.abort()
        return 0xA700 if len(stored) == 1 else 0

    with mock_pacs(store=store) as port:
        errors = []
        with pytest.raises(DentviewError, match=r"broke during sending\. 1 object had been stored"):
            errors.extend(event for event in pacs.send(workspace, at(port), records) if isinstance(event, Exception))
        assert "out of space" in str(errors[0])
        succeed(pacs.send(workspace, at(port), records))
    assert stored[:3] == stored[3:]


def test_a_plain_server_gets_plain_pixels_and_names_what_it_refuses(workspace, tmp_path):
    dataset, received = sensor_dataset(), []
    pixels = dataset.pixel_array
    dataset.compress(uid.RLELossless, generate_instance_uid=False)
    record = reviewed(workspace, filed(workspace, saved(dataset, tmp_path / "a.dcm"))).record

    def store(event):
        received.append(np.frombuffer(event.dataset.PixelData, "<u2"))
        return 0

    contexts = [build_context(dataset.SOPClassUID, uid.ImplicitVRLittleEndian), build_context("1.2.840.10008.1.1")]
    with mock_pacs(contexts=contexts, store=store) as port:
        outcome = Outcome(pacs.send(workspace, at(port), [record]))
        with pytest.raises(DentviewError, match="does not offer this service"):
            studies(at(port))
    assert np.array_equal(received[0], pixels.ravel())
    assert len(outcome.errors) == 4 and "Segmentation object: it does not accept this kind" in outcome.errors[2]


def test_an_endless_answer_is_cut_short(monkeypatch):
    monkeypatch.setattr(searching, "MOST_STUDIES", 5)
    with mock_pacs(find=lambda _: (study_answer(n, StudyDate="2020.01.02") for n in range(10**6))) as port:
        assert "Narrow the search" in succeed(pacs.search(at(port), Query(), found := [])).ending
    assert [study.day for study in found] == [date(2020, 1, 2)] * 5


def test_images_of_nobody_are_not_sent(workspace, tmp_path):
    record = Import(workspace).take(write_picture(tmp_path / "a.png"))
    with held_port() as port, pytest.raises(DentviewError, match="tells patients apart by ID"):
        list(pacs.send(workspace, at(port), [record]))


@needs_openssl
def test_tls_checks_both_sides(tmp_path):
    theirs, ours, misnamed = (certificate(tmp_path, *each) for each in (["pacs"], ["chair"], ["far", "pacs.invalid"]))

    def serving(files):
        return mock_pacs(at(1, tls=True, authority=ours[0], certificate=files[0], key=files[1]).tls_context(True))

    def check(port, **files):
        return succeed(pacs.check(at(port, tls=True, **files))).ending

    own = {"certificate": ours[0], "key": ours[1]}
    with serving(theirs) as port:
        assert check(port, authority=theirs[0], **own).endswith("answers.")
        with pytest.raises(DentviewError, match=r"is not trusted: self.signed"):
            check(port, **own)
        with pytest.raises(DentviewError, match="accepts this station's certificate"):
            check(port, authority=theirs[0])
    with serving(misnamed) as port, pytest.raises(DentviewError, match="is not trusted: IP address mismatch"):
        check(port, authority=misnamed[0], **own)
    with pytest.raises(DentviewError, match="TLS files cannot be used"):
        at(1, tls=True, certificate=ours[0], key=theirs[1]).tls_context()


@pytest.mark.parametrize(
    "changes",
    [
        {"host": "http://pacs"},
        {"host": "pacs:104"},
        {"port": 70000},
        {"title": "A" * 17},
        {"own_title": "Ä"},
        {"key": "k"},
    ],
)
def test_bad_settings_are_refused(changes):
    with pytest.raises(DentviewError):
        replace(at(104), **changes)
