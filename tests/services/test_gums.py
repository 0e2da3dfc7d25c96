import csv
import json
from dataclasses import replace
from datetime import date

import numpy as np
import PIL.Image
import pydicom
import pytest
from shapely.affinity import translate

from dentview.cli.main import main
from dentview.clinical.findings import Findings
from dentview.clinical.gingiva import gum_sites, summarise
from dentview.domain.errors import DentviewError
from dentview.domain.marks import BOXES, Label, Review, box_identity, having, standing, upright_turns
from dentview.domain.patients import Role, User
from dentview.domain.readings import ImageFacts, ModelReading
from dentview.domain.revisions import revise
from dentview.exchange.annotations.finding import read_annotations
from dentview.exchange.annotations.labels import Translation
from dentview.exchange.cvat import AnnotatedImage, write_cvat
from dentview.exchange.dicom import objects
from dentview.exchange.dicom.reading import unpack
from dentview.imaging.files import read_image
from dentview.services import demo, review
from dentview.services.exchange.annotations_out import export_annotations
from dentview.services.exchange.merging import apply_marks
from dentview.services.exchange.research import export_for_research
from dentview.services.exchange.results import export_dicom
from dentview.services.gum_review import regraded, renamed
from dentview.services.importing import Import
from dentview.services.session import Session
from dentview.services.visits import VisitReview
from tests.support.drawn import phantom, write_dicom, write_png
from tests.support.photos import MODEL, box, file_photo, only_a_tag, photo, proposed

FACTS = ImageFacts(768, 512)


def names(marks):
    return sorted((mark.label, box_identity(mark) or "") for mark in having(standing(marks), *BOXES))


def stated(marks):
    return sorted(str(mark.attributes) for mark in having(marks, *BOXES))


def shifted(marks, random):
    return [m.with_geometry(translate(m.geometry, *random.normal(0, 3, 2))) if m.geometry else m for m in marks]


def test_a_revision_outlasts_a_new_run_and_hides_no_other_box():
    random, first = np.random.default_rng(0), proposed()
    for mark in having(first, *BOXES):
        others = [name for name in names(first) if name != (mark.label, box_identity(mark))]
        second = shifted(proposed(), random)
        rejection = replace(mark, review=Review.REJECTED)
        assert names(revise(second, [rejection])) == others
        without_it = [each for each in second if each is not box(second, box_identity(mark), mark.label)]
        assert names(revise(without_it, [rejection])) == others
        (moved,) = review.reshaped(mark, translate(mark.geometry, 45, 10), Findings(first, FACTS)).values()
        assert box(revise(second, [moved]), box_identity(mark), mark.label) is moved
        assert names(revise(second, [moved])) == names(first)


def test_a_renamed_box_takes_the_name_and_keeps_it_over_a_new_run():
    first = proposed()
    revisions = list(renamed(box(first, "12"), "13", first).values())
    for run in (first, proposed()):
        marks = revise(run, revisions)
        assert box(marks, "13").geometry == box(first, "12").geometry
        assert box(marks, None).geometry == box(first, "13").geometry
        assert len(marks) == len(first)


def test_a_photo_filed_before_gums_were_read_is_read_anew_and_keeps_its_marks(workspace, tmp_path):
    record, session = file_photo(workspace, tmp_path, marks=only_a_tag()), Session(workspace)
    assert not session.has_reading(record)
    document = session.document(record)
    region = review.added(Label.REGION, box(photo().marks, "11").geometry, document.findings, "someone")
    session.edit("Accept all", {document: review.reviewed(document.marks, Review.ACCEPTED) | {region.id: region}})
    session.take_reading(document, ModelReading(MODEL, tuple(only_a_tag())))
    assert session.has_reading(record)  # a model with no photo network is not asked again and again

    session = Session(workspace)
    document, (view, *boxes) = session.document(record), proposed()
    assert not session.has_reading(record)
    session.take_reading(document, ModelReading(MODEL, (view.with_attributes(turns=2), *boxes)))
    assert (len(document.findings.gums), upright_turns(document.marks), document.orientation.turns) == (22, 2, 2)
    assert len(having(document.marks, Label.VIEW)) == 1
    assert document.mark(region.id) == region
    assert Session(workspace).has_reading(record)


def dentists_session(workspace):
    session = Session(workspace)
    session.switch_user(User("Test dentist", Role.DENTIST))
    return session


def file_radiograph(workspace, folder, day):
    record = Import(workspace).take(write_dicom(folder / f"{day}.dcm", day=day))
    workspace.images.add_reading(record.key, ModelReading(MODEL, phantom().marks))
    return workspace.patients.visit(record.visit)


def test_a_visit_of_photos_is_passed_over_when_bone_is_compared(workspace, tmp_path):
    first, last = (file_radiograph(workspace, tmp_path, date(year, 1, 1)) for year in (2020, 2026))
    file_photo(workspace, tmp_path, date(2023, 1, 1))
    assert VisitReview(Session(workspace), last).previous.visit == first


def test_signing_covers_the_gums(workspace, tmp_path):
    visit, session = file_radiograph(workspace, tmp_path, date(2025, 1, 1)), dentists_session(workspace)
    alone = VisitReview(session, visit).diagnosis
    document = session.document(file_photo(workspace, tmp_path, visit.day))
    VisitReview(session, visit).sign()
    signed = VisitReview(session, visit)
    assert signed.diagnosis == alone
    assert f"{signed.signature.gums}." in signed.signature.reasons
    session.take_reading(document, ModelReading(MODEL, tuple(proposed(photo(**{"12": 2})))))
    assert not VisitReview(session, visit).signature.outdated
    session.edit("Grade", {document: regraded(box(document.marks, "21"), 0)})
    assert VisitReview(session, visit).signature.outdated


def test_a_signature_from_before_gums_outlasts_a_new_photo(workspace, tmp_path):
    visit, session = file_radiograph(workspace, tmp_path, date(2025, 1, 1)), dentists_session(workspace)
    VisitReview(session, visit).sign()
    (snapshot,) = workspace.journal.signatures(visit.id)
    del snapshot["gums"]
    workspace.journal.sign(visit.id, snapshot)
    file_photo(workspace, tmp_path, visit.day)
    assert not VisitReview(session, visit).signature.outdated


def test_an_earlier_demo_gets_only_its_photos(tmp_path):
    written = list(demo.write_demo_files(tmp_path, [name for name in demo.FILES if "photo" not in name]))
    assert len(written) == len(demo.VISITS)
    assert all((image := read_image(path)).header.drawn and image.pixels.ndim == 3 for path in written)


def test_analyze_and_render_take_given_marks_on_a_mixed_folder(tmp_path):
    height, width = read_image(write_png(tmp_path / "in" / "film.png")).pixels.shape
    PIL.Image.fromarray(photo().pixels).save(tmp_path / "in" / "front.png")
    images = (
        AnnotatedImage("film.png", width, height, phantom().marks),
        AnnotatedImage("front.png", 768, 512, proposed()),
    )
    write_cvat(tmp_path / "marks.xml", images)
    marks = ["--marks", str(tmp_path / "marks.xml")]
    assert main(["analyze", str(tmp_path / "in"), "--out", str(tmp_path), *marks]) == 0
    film, front = json.loads((tmp_path / "findings.json").read_text())["images"]
    assert (film["gums"], front["teeth"], front["note"], front["slot"]) == (None, [], None, "frontal_photo")
    assert (front["gums"]["inflamed_percent"], front["gums"]["paper_region"]["inflamed_percent"]) == (15, 60)
    rows = [
        row for row in csv.DictReader((tmp_path / "findings.csv").read_text().splitlines()) if row["view"] == "photo"
    ]
    assert (len(rows), rows[0]["unsure_sites"]) == (23, "2")
    assert [rows[5][name] for name in ("site", "part", "grade", "state")] == ["11", "margin", "3", "inflamed"]

    assert main(["render", str(tmp_path / "in" / "front.png"), str(tmp_path / "out.png"), *marks]) == 0
    left, top, _, bottom = map(round, box(photo().marks, "11").geometry.bounds)
    assert [255, 225, 25] in read_image(tmp_path / "out.png").pixels[top:bottom, left].tolist()


@pytest.mark.parametrize("export", [export_annotations, export_for_research])
@pytest.mark.parametrize("kind", ["cvat", "coco"])
def test_boxes_come_back_from_an_export_unchanged(workspace, tmp_path, export, kind):
    record = file_photo(workspace, tmp_path)
    list(export(workspace, [record], kind, tmp_path / "out"))
    ((_, image),) = read_annotations(tmp_path / "out", Translation())
    assert stated(image.marks) == stated(proposed())
    assert summarise(gum_sites(image.marks)) == summarise(gum_sites(proposed()))
    assert apply_marks(workspace, record, image.marks, BOXES) == {}


def test_dicom_results_hold_the_gums(workspace, tmp_path):
    list(export_dicom(workspace, [file_photo(workspace, tmp_path)], tmp_path / "out"))
    results = {each.Modality: each for each in map(pydicom.dcmread, (tmp_path / "out").iterdir())}
    assert results.keys() == {"XC", "SR", "PR", "SEG", "DOC"}
    assert str(results["SR"]).count("'Modified Gingival Index'") == 22
    assert "Gum 11-21" in [segment.SegmentLabel for segment in results["SEG"].SegmentSequence]
    assert stated(unpack(objects.get_private(results["SR"], objects.READING)).model.marks) == stated(proposed())


def labelme_marks(folder, label, **values):
    shape = {"label": label, "shape_type": "rectangle", "points": [[0, 0], [9, 9]]} | values
    (folder / "a.json").write_text(json.dumps({"imagePath": "a.png", "shapes": [shape]}))
    (found,) = read_annotations(folder / "a.json", Translation())
    return found if isinstance(found, DentviewError) else found[1].marks


@pytest.mark.parametrize(
    ("label", "values", "reason"),
    [
        ("gum", {"grade": 5}, "no grade"),
        ("gum", {"grade": -1}, "no grade"),
        ("gum", {"site": "11-41"}, "no gum site"),
        ("gum", {"site": "11-11"}, "no gum site"),
        ("gum", {"site": "front"}, "no gum site"),
        ("gum", {"site": "11", "part": "papilla"}, "no papilla"),
        ("crown", {"tooth": 19}, "no FDI"),
    ],
)
def test_what_cannot_be_is_refused(tmp_path, label, values, reason):
    assert reason in str(labelme_marks(tmp_path, label, **values))


def test_a_site_is_put_in_order_and_another_labels_grade_is_left_out(tmp_path):
    assert labelme_marks(tmp_path, "gum", site="21-11")[0].attributes.as_text() == {"site": "11-21", "part": "papilla"}
    assert labelme_marks(tmp_path, "caries", grade="deep")[0].attributes.grade is None
