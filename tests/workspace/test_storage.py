import errno
import os
import shutil
import sqlite3
import stat
import zipfile
from contextlib import closing
from datetime import date
from pathlib import Path
from unittest import mock

import pytest

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Side, Source
from dentview.domain.orientation import Orientation
from dentview.domain.patients import Identity
from dentview.domain.readings import ModelReading
from dentview.domain.scale import Basis, Scale
from dentview.services import coaching
from dentview.services.importing import Import
from dentview.services.session import Session
from dentview.services.visits import VisitReview
from dentview.workspace import database
from dentview.workspace.backup import back_up, restore
from dentview.workspace.store import DATABASE_FILE, Workspace
from tests.support.drawn import ANNA, phantom, write_dicom


@pytest.fixture
def record(workspace, tmp_path):
    return Import(workspace).take(write_dicom(tmp_path / "a.dcm"))


def contents(folder):
    with closing(sqlite3.connect(folder / DATABASE_FILE)) as connection:
        return list(connection.iterdump())


def test_only_its_owner_can_read_it_and_originals_are_unchanged(workspace, record, tmp_path):
    assert stat.S_IMODE(workspace.folder.stat().st_mode) == 0o700
    assert record.path.read_bytes() == (tmp_path / "a.dcm").read_bytes()


def test_every_kind_of_value_comes_back_equal(workspace, record):
    marks = phantom().marks
    values = {mark.id: mark for mark in marks} | {
        "a": Orientation(3, True),
        "b": Scale(0.02, 2, Basis.KNOWN_LENGTH),
        "c": "'; --",
    }
    workspace.journal.record(record.key, "Edit", values, None)
    workspace.images.add_reading(record.key, ModelReading(Source("model", "1"), marks, phantom().grey))
    with Workspace.open(workspace.folder) as again:
        assert again.journal.entries(record.key) == values
        assert again.images.get(record.key) == record
        assert again.images.latest_reading(record.key).marks == marks
        assert (again.images.latest_reading(record.key).caries_map == phantom().grey).all()


@pytest.mark.parametrize("typed", ["muller", "MÜLL an", "a-1", "1975-04", ""])
def test_search_ignores_case_accents_and_word_order(workspace, typed):
    patient = workspace.patients.add(ANNA)
    assert workspace.patients.search(typed) == [patient]
    assert workspace.patients.search("x' OR '1'='1") == []


def test_a_full_disk_gets_a_message_and_changes_nothing(workspace, record, tmp_path):
    session = Session(workspace)
    document, before = session.document(record), contents(workspace.folder)
    workspace.database.rows("PRAGMA max_page_count = 1")
    with pytest.raises(DentviewError, match="disk is full"):
        session.edit("Edit", {document: {"note": "x" * 100_000}})
    with (
        mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "full")),
        pytest.raises(DentviewError, match="disk is full"),
    ):
        Import(workspace).take(write_dicom(tmp_path / "b.dcm", "upper_incisors"))
    assert (document.entries, list(session.undo_steps), contents(workspace.folder)) == ({}, [], before)
    assert [path for path in workspace.folder.rglob("*") if path.is_file() and path.name != DATABASE_FILE] == [
        record.path
    ]


def test_a_read_only_workspace_can_be_read(workspace, record):
    with mock.patch.object(os, "access", return_value=False), Workspace.open(workspace.folder) as locked:
        assert locked.images.get(record.key) == record
        with pytest.raises(DentviewError, match="read-only"):
            locked.patients.add(Identity("2"))


@pytest.mark.parametrize("problem", ["newer", "damaged"])
def test_a_newer_or_damaged_workspace_is_left_untouched(workspace, record, problem):
    path = workspace.folder / DATABASE_FILE
    workspace.database.rows("PRAGMA user_version = 99") if problem == "newer" else path.write_bytes(b"x" * 5000)
    before = path.read_bytes()
    with pytest.raises(DentviewError, match=problem):
        Workspace.open(workspace.folder)
    assert path.read_bytes() == before


def test_a_migration_runs_once_and_a_failed_one_changes_nothing(workspace, record, monkeypatch):
    before = contents(workspace.folder)
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, "DELETE FROM images; SELECT nonsense"])
    with pytest.raises(sqlite3.OperationalError):
        Workspace.open(workspace.folder)
    assert contents(workspace.folder) == before
    database.MIGRATIONS[-1] = "ALTER TABLE patients ADD COLUMN phone TEXT"
    for _ in range(2):
        with Workspace.open(workspace.folder) as migrated:
            assert migrated.images.get(record.key) == record
            assert migrated.database.rows("PRAGMA user_version") == [(len(database.MIGRATIONS),)]


def test_a_workspace_of_format_one_opens_whole(tmp_path):
    folder = tmp_path / "old"
    folder.mkdir()
    with closing(sqlite3.connect(folder / DATABASE_FILE)) as connection:
        connection.executescript((Path(__file__).parent / "format_1.sql").read_text(encoding="utf-8"))
    with Workspace.open(folder) as workspace:
        session, (patient,) = Session(workspace), workspace.patients.search("")
        review = VisitReview(session, *workspace.patients.visits(patient.id))
        (document,) = review.documents
        assert (patient.identity, review.visit.day, review.facts.diabetes) == (ANNA, date(2025, 5, 20), True)
        assert (document.orientation, document.slot) == (Orientation(2, True), "lower_left_premolars")
        assert document.findings.bone[0].sites[Side.LEFT].figures == "7.0 mm · 50 %"
        assert (review.signature.signer, review.signature.outdated) == ("Test dentist", False)
        assert [event.author for event in workspace.journal.history(document.subject)] == ["Test dentist"]
        assert [each.own_verdict for each in coaching.exercises(session)] == ["good"]


def test_a_backup_restores_everything_and_never_over_anything(workspace, record, tmp_path):
    workspace.journal.record(record.key, "Edit", {"slot": "upper_incisors"}, None)
    list(back_up(workspace, tmp_path / "backup.zip"))
    list(restore(tmp_path / "backup.zip", tmp_path / "restored"))
    assert contents(tmp_path / "restored") == contents(workspace.folder)
    with Workspace.open(tmp_path / "restored") as restored:
        assert restored.images.get(record.key).path.read_bytes() == record.path.read_bytes()
    with pytest.raises(DentviewError, match="not empty"):
        list(restore(tmp_path / "backup.zip", workspace.folder))


def test_an_incomplete_backup_leaves_nothing(workspace, record, tmp_path):
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as archive:
        archive.write(shutil.copy(workspace.folder / DATABASE_FILE, tmp_path), DATABASE_FILE)
    with pytest.raises(DentviewError, match="damaged"):
        list(restore(tmp_path / "backup.zip", tmp_path / "restored"))
    assert not (tmp_path / "restored").exists()


def test_only_a_purge_erases_and_then_nothing_is_left(workspace, record):
    (patient,) = workspace.patients.search("")
    workspace.journal.record(record.key, "Edit", {"note": "planted"}, None)
    workspace.patients.set_deleted(patient.id, True)
    assert (workspace.patients.search(""), workspace.patients.deleted(), record.path.exists()) == ([], [patient], True)
    workspace.purge()
    left = b"".join(path.read_bytes() for path in workspace.folder.rglob("*") if path.is_file())
    assert b"planted" not in left
    assert ANNA.last.encode() not in left
