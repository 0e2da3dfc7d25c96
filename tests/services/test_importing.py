from dataclasses import replace
from datetime import date
from pathlib import Path

import pydicom.data
import pytest

from dentview.domain.errors import DentviewError
from dentview.domain.patients import Identity
from dentview.imaging.files import find_images
from dentview.services.importing import Import
from dentview.services.launching import Request, linked_patient, parse_birth_date
from dentview.services.watching import WatchedFolder
from tests.support.drawn import ANNA, DAY, saved, small_dicom, write_dicom, write_png


def names(workspace):
    return [patient.identity.caption for patient in workspace.patients.search("")]


def test_files_are_sorted_by_patient_and_date(workspace, tmp_path):
    batch = Import(workspace)
    for index, (identity, day) in enumerate([(ANNA, DAY), (ANNA, date(2020, 1, 2)), (Identity("B-2", "Other"), DAY)]):
        batch.take(write_dicom(tmp_path / f"{index}.dcm", identity=identity, day=day))
    assert [visit.day for visit in workspace.patients.visits(workspace.patients.with_id("a-1")[0].id)] == [
        DAY,
        date(2020, 1, 2),
    ]
    assert (len(names(workspace)), batch.questions) == (2, [])


def test_a_duplicate_is_skipped_but_other_pixels_with_the_same_uid_are_kept(workspace, tmp_path):
    batch = Import(workspace)
    for name, value, more in (("a", 1, {}), ("copy", 1, {}), ("retouched", 1, {"StudyID": "2"}), ("other", 2, {})):
        batch.take(saved(small_dicom([value], SOPInstanceUID="1.2.3", PatientID="7", **more), tmp_path / name))
    assert ([record.name for record in batch.added], len(batch.duplicates)) == (["a", "other"], 2)


@pytest.mark.parametrize(
    ("identity", "patients", "asks"),
    [
        (replace(ANNA, last="MULLER"), 1, False),
        (replace(ANNA, last="Other"), 1, True),
        (replace(ANNA, birth_date=date(1999, 1, 1)), 1, True),
        (replace(ANNA, patient_id="B-2"), 2, False),
        (replace(ANNA, patient_id=""), 1, False),
        (replace(ANNA, patient_id="", birth_date=None), 1, True),
    ],
)
def test_people_are_never_merged_on_a_name_alone(workspace, tmp_path, identity, patients, asks):
    workspace.patients.add(ANNA)
    batch = Import(workspace)
    record = batch.take(write_dicom(tmp_path / "a.dcm", identity=identity))
    assert (len(names(workspace)), bool(batch.questions), record.visit is None) == (patients, asks, asks)


def test_a_chosen_patient_takes_plain_pictures_but_not_anothers_dicom(workspace, tmp_path):
    batch = Import(workspace, workspace.patients.add(Identity("B-2", "Other")))
    assert batch.take(write_png(tmp_path / "a.png")).visit
    assert batch.take(write_dicom(tmp_path / "b.dcm")).visit is None
    assert [question.identity for question in batch.questions] == [ANNA]


def test_a_patient_cd_is_imported_through_its_dicomdir(workspace):
    batch = Import(workspace)
    for found in find_images([Path(pydicom.data.get_testdata_file("DICOMDIR", download=False))]):
        if "TINY_ALPHA" not in found.name:
            batch.take(found.path)
    assert (len(batch.added), [patient.identity.patient_id for patient in workspace.patients.search("")]) == (
        31,
        ["77654033", "98890234"],
    )


def test_a_watched_file_is_offered_once_it_has_stopped_growing(tmp_path):
    write_png(tmp_path / "old.png")
    watched = WatchedFolder(tmp_path)
    watched.pass_over_present_files()
    for size in (10, 20):
        (tmp_path / "new.png").write_bytes(b"x" * size)
        assert watched.settled_files() == []
    assert watched.settled_files() == [tmp_path / "new.png"]
    restarted = WatchedFolder(tmp_path, watched.taken)
    assert watched.settled_files() == restarted.settled_files() == restarted.settled_files() == []


@pytest.mark.parametrize(
    "text", ["1975-04-23", "19750423", "23.04.1975", "4/23/1975", "23/4/1975", "1975/4/23", "4/23/1975 12:00:00 AM"]
)
def test_birth_dates_as_programs_write_them(text):
    assert parse_birth_date(text) == date(1975, 4, 23)


@pytest.mark.parametrize(
    ("text", "words"),
    [("4/5/1975", "day first or month first"), ("1975-02-30", "no birth date"), ("2999-01-01", "no birth date")],
)
def test_a_doubtful_birth_date_is_refused(text, words):
    with pytest.raises(DentviewError, match=words):
        parse_birth_date(text)


def test_a_program_link_needs_a_filled_in_id():
    with pytest.raises(DentviewError, match=r"\[PatNum\] was not filled in"):
        linked_patient("[PatNum]", "[LName]", None, None)
    with pytest.raises(DentviewError, match="--patient-id is needed"):
        linked_patient(None, "Müller", "Anna", None)
    assert linked_patient("7", None, None, "01/01/0001").birth_date is None
    request = Request((Path("/a b.png").absolute(),), ANNA)
    assert Request.from_json(request.to_json()) == request
