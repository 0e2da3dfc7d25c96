import unicodedata
from dataclasses import replace

import pypdf
import pytest
from PySide6.QtGui import QFont, QFontMetrics

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, Review, Source, having
from dentview.domain.patients import Identity, Role, User
from dentview.domain.readings import ModelReading
from dentview.services import review
from dentview.services.document import SLOT
from dentview.services.importing import Import
from dentview.services.reports import visit_report
from dentview.services.session import Session
from dentview.services.visits import VisitReview
from tests.support.drawn import ANNA, phantom, write_dicom

MODEL = Source("model", "version-1")


@pytest.fixture
def visit(workspace, tmp_path, qapp):
    """Makes a fresh review of a visit whose model reading is the drawing's own marks."""
    session = Session(workspace)
    session.switch_user(User("Test dentist", Role.DENTIST))
    record = Import(workspace).take(write_dicom(tmp_path / "a.dcm"))
    session.take_reading(
        session.document(record), ModelReading(MODEL, tuple(replace(m, source=MODEL) for m in phantom().marks))
    )
    return lambda: VisitReview(session, workspace.patients.visit(record.visit))


def pdf_pages(visit, for_patient, tmp_path):
    visit_report(visit, for_patient).write_pdf(tmp_path / "report.pdf")
    return [" ".join(page.extract_text().split()) for page in pypdf.PdfReader(tmp_path / "report.pdf").pages]


def accept_all(visit):
    document = visit.documents[0]
    visit.session.edit("Accept all", {document: review.reviewed(document.marks, Review.ACCEPTED)})


def test_a_signed_diagnosis_outlasts_a_new_model_and_an_edit_flags_it(visit):
    visit().sign()
    signed, session, document = visit().signature, visit().session, visit().documents[0]
    assert signed.headline == "Periodontitis, generalized, stage III or IV, grade B"
    session.take_reading(document, ModelReading(Source("model", "2"), tuple(having(document.marks, Label.VIEW))))
    assert visit().diagnosis.stage is None
    assert visit().signature == signed
    assert visit().lowers_signed_stage.name == "III"
    session.edit("Enter", {visit().subject: {"diabetes": True}})
    assert visit().signature == replace(signed, outdated=True)
    session.undo()
    assert visit().signature == signed


def test_only_a_dentist_signs(visit):
    visit().session.switch_user(User("Test student", Role.STUDENT))
    with pytest.raises(DentviewError, match="role of dentist"):
        visit().sign()


def test_the_report_says_what_was_found_and_who_reviewed_it(visit, tmp_path):
    accept_all(visit())
    visit().sign()
    pages = pdf_pages(visit(), False, tmp_path)
    for words in (
        "stage III or IV",
        "Signed by Test dentist",
        "35 distal: caries",
        "Test dentist (dentist)",
        "version-1",
        "drawn",
    ):
        assert words in " ".join(pages)
    assert all(ANNA.name in page for page in pages)


def test_the_patients_page_holds_accepted_findings_only(visit, tmp_path):
    (before,) = pdf_pages(visit(), True, tmp_path)
    assert "No findings have been confirmed" in before.replace("ﬁ", "fi")
    assert "stage" not in before
    accept_all(visit())
    visit().sign()
    (after,) = pdf_pages(visit(), True, tmp_path)
    assert "decay in 1 tooth (lower left)" in after
    assert "Stage III means severe" in after


@pytest.mark.parametrize("name", ["<b>O'Neil & Co</b>", "Иванова", "Διονυσίου", "山田"])
def test_names_stay_text_in_any_script(visit, tmp_path, name):
    if not QFontMetrics(QFont()).inFontUcs4(ord(name[0])):
        pytest.skip("no font has this script")
    visit().session.workspace.patients.correct(visit().patient.id, Identity("1", name))
    assert name in unicodedata.normalize("NFKC", pdf_pages(visit(), True, tmp_path)[0])


def test_hanging_an_image_makes_nobody_its_reviewer(visit, tmp_path):
    def reviewers():
        return " ".join(pdf_pages(visit(), False, tmp_path)).split("Reviewed by")[1]

    visit().session.edit("Confirm places", {visit().documents[0]: {SLOT: "lower_left_molars"}})
    assert "Test dentist" not in reviewers()
    accept_all(visit())
    assert "Test dentist" in reviewers()
