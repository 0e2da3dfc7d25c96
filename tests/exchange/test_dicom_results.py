import io
from collections import defaultdict

import highdicom as hd
import numpy as np
import PIL.Image
import pydicom
import pypdf
import pytest
import shapely

from dentview.domain.geometry import overlap_ratio, union
from dentview.domain.marks import Label, Review, Side, having
from dentview.domain.orientation import Orientation
from dentview.domain.patients import Identity
from dentview.domain.scale import Basis, Scale
from dentview.exchange.dicom import objects
from dentview.exchange.dicom.codes import tooth_code
from dentview.imaging.display import to_display
from dentview.imaging.files import read_image
from dentview.services.document import ORIENTATION, SCALE, SLOT, stored_document
from dentview.services.exchange.results import export_dicom
from dentview.services.exchange.selection import all_images
from dentview.services.importing import file_under
from tests.support.data import FORMATS, needs_data
from tests.support.drawn import saved
from tests.support.exchange import (
    DENTIST,
    drawing,
    edit,
    filed,
    model_reading,
    moving,
    needs_dicom_tools,
    noise,
    reviewed,
    sensor_dataset,
    succeed,
    take_in,
    tool,
    validation_errors,
    write_picture,
)

pytestmark = pytest.mark.usefixtures("qapp")


def export(workspace, folder):
    """The files by modality."""
    succeed(export_dicom(workspace, all_images(workspace), folder))
    found = defaultdict(list)
    for path in sorted(folder.iterdir()):
        found[pydicom.dcmread(path).Modality].append(path)
    return found


def only_document(workspace):
    (record,) = all_images(workspace)
    return stored_document(workspace, record)


def pass_on(source, target, tmp_path):
    folder = tmp_path / f"delivery {len(list(tmp_path.iterdir()))}"
    export(source, folder)
    outcome = take_in(target, folder)
    assert outcome.errors == []
    return outcome


@needs_dicom_tools
def test_every_kind_of_object_is_valid(workspace, document, tmp_path):
    placed = filed(workspace, write_picture(tmp_path / "placed.png"))
    facts = {SLOT: "lower_left_molars", SCALE: Scale(0.1, 1, Basis.KNOWN_LENGTH), ORIENTATION: Orientation(1, True)}
    edit(workspace, placed, lambda _: facts)
    edit(workspace, placed, drawing(Label.ANGLE, shapely.LineString([(9, 1), (1, 1), (1, 9)])))
    unknown = filed(workspace, write_picture(tmp_path / "unknown.jpg", noise(65, 47)))
    photo = filed(workspace, write_picture(tmp_path / "photo.jpg", noise(65, 47, colour=True)))
    for record in (unknown, photo):
        edit(workspace, record, drawing(Label.REGION, shapely.box(-3, 1, 20, 20), "a\\b"))
    files = export(workspace, tmp_path / "out")
    assert {kind: len(paths) for kind, paths in files.items()} == {
        "IO": 3,
        "XC": 1,
        "SR": 4,
        "PR": 4,
        "SEG": 3,
        "DOC": 2,
    }
    for path in (tmp_path / "out").iterdir():
        assert validation_errors(path) == [], path.name
    for path in files["SR"]:
        dump = tool("dsrdump", path)
        assert dump.returncode == 0 and "E:" not in dump.stderr
    _, intraoral, capture, photograph = map(pydicom.dcmread, (*files["IO"], *files["XC"]))
    assert [each.SOPClassUID.name.split()[1] for each in (intraoral, capture, photograph)] == [
        "Intra-Oral",
        "Capture",
        "Photographic",
    ]
    assert (intraoral.ImageLaterality, intraoral.PatientOrientation) == ("L", ["F", "P"])
    assert read_image(files["IO"][1]).scale == Scale(0.1, 1, Basis.CALIBRATED)
    assert read_image(files["IO"][2]).scale == Scale()
    assert np.array_equal(photograph.pixel_array, read_image(photo.path).pixels)


def test_the_results_hold_the_findings_and_say_who_made_them(workspace, document, tmp_path):
    files, findings = export(workspace, tmp_path / "out"), document.findings
    report = hd.sr.srread(files["SR"][0]).content
    (distal,) = (
        group
        for group in report.get_planar_roi_measurement_groups(finding_site=tooth_code(36))
        if group.tracking_identifier == "Bone level 36 distal"
    )
    site = next(bone for bone in findings.bone if findings.tooth_name(bone.tooth.mark.id) == "36").sites[Side.RIGHT]
    assert {each.unit.value: each.value for each in distal.get_measurements()} == pytest.approx(
        {"mm": site.level_mm, "%": site.percent}, abs=0.006
    )
    text = pydicom.dcmread(files["SR"][0]).to_json()
    for words in (DENTIST.name, "radiograph test-1", "model, not reviewed", "partly reviewed", "Drawn by a person"):
        assert words in text
    (length,) = report.get_planar_roi_measurement_groups()[-1].get_measurements()
    assert (length.value, length.unit.value) == (10, "mm")
    segmentation = pydicom.dcmread(files["SEG"][0])
    kinds = {each.SegmentLabel: each.SegmentAlgorithmType for each in segmentation.SegmentSequence}
    assert (kinds["Tooth 36"], kinds["Region"]) == ("AUTOMATIC", "MANUAL")
    assert not any(word in str(segmentation) for word in ("Frame of Reference", "Position (Patient)", "Thickness"))
    pdf = pydicom.dcmread(files["DOC"][0])
    assert "partly reviewed by a person" in pdf.DocumentTitle
    assert "Periodontal" in pypdf.PdfReader(io.BytesIO(pdf.EncapsulatedDocument)).pages[0].extract_text()


@needs_dicom_tools
@pytest.mark.parametrize("inverted", [False, True])
def test_another_viewer_shows_the_same_picture_under_the_same_outlines(workspace, tmp_path, inverted):
    dataset, turned = sensor_dataset(), Orientation(1, True) if inverted else Orientation()
    if inverted:
        dataset.update({"PhotometricInterpretation": "MONOCHROME1", "PresentationLUTShape": "INVERSE"})
        dataset.update({"StudyTime": "15:26:10", "PatientSex": "X"})
        del dataset.WindowCenter, dataset.WindowWidth, dataset.AccessionNumber
    record = filed(workspace, saved(dataset, tmp_path / "a.dcm"))
    edit(workspace, record, drawing(Label.REGION, shapely.box(10, 20, 30, 50)))
    edit(workspace, record, lambda _: {ORIENTATION: turned})
    files, image = export(workspace, tmp_path / "out"), read_image(record.path)
    tool("dcmp2pgm", "-p", files["PR"][0], files["IO"][0], tmp_path / "shown.pgm").check_returncode()
    with PIL.Image.open(tmp_path / "shown.pgm") as shown:
        assert np.abs(np.asarray(shown, int) - turned.apply(to_display(image.pixels, image.window))).max() <= 3
    outline, legend = pydicom.dcmread(files["PR"][0]).GraphicAnnotationSequence
    assert shapely.Polygon(np.reshape(outline.GraphicObjectSequence[0].GraphicData, (-1, 2))).bounds == (10, 20, 30, 50)
    assert legend.TextObjectSequence[0].UnformattedTextValue == "Drawn by a person"


def test_a_plain_image_and_its_reading_go_there_and_back(workspace, other, tmp_path):
    ours = reviewed(workspace, filed(workspace, write_picture(tmp_path / "a.png")))
    pass_on(workspace, other, tmp_path)
    theirs = only_document(other)
    assert (theirs.marks, theirs.entries) == (ours.marks, ours.entries)
    assert np.array_equal(theirs.reading.caries_map, ours.reading.caries_map)
    assert {event.author for event in other.journal.history(theirs.subject)} == {DENTIST.name}
    edit(other, theirs.record, moving(Label.CREST, (1, 1)))
    edit(other, theirs.record, lambda document: {having(document.marks, Label.NOTE)[0].id: None})
    pass_on(other, workspace, tmp_path)
    assert only_document(workspace).marks == only_document(other).marks != ours.marks


def test_work_at_two_chairs_is_merged_and_none_is_lost(workspace, other, document, tmp_path):
    pass_on(workspace, other, tmp_path)
    record = only_document(other).record
    for store, index, by in ((workspace, 0, 1), (other, 0, 2), (workspace, 1, 3), (other, 2, 4)):
        edit(store, record, moving(Label.CEJ, (by, 0), index))
    assert "1 mark or setting was changed both here and elsewhere" in pass_on(other, workspace, tmp_path).remarks
    before, after = (having(each.marks, Label.CEJ) for each in (document, only_document(workspace)))
    assert [new.geometry.x - old.geometry.x for old, new in zip(before, after, strict=True)][:4] == pytest.approx(
        [1, 3, 4, 0]
    )


def test_an_undone_edit_travels_and_an_old_version_does_not_return(workspace, other, document, tmp_path):
    export(workspace, tmp_path / "first")
    edit(workspace, document.record, moving(Label.CEJ, (5, 0)))
    export(workspace, tmp_path / "second")
    take_in(other, tmp_path / "second")
    take_in(other, tmp_path / "first")
    assert only_document(other).marks == only_document(workspace).marks != document.marks
    edit(workspace, document.record, lambda now: {having(now.marks, Label.CEJ)[0].id: None})
    pass_on(workspace, other, tmp_path)
    take_in(other, tmp_path / "second")
    assert only_document(other).marks == document.marks


def test_an_erased_image_gets_its_reading_again(workspace, other, document, tmp_path):
    pass_on(workspace, other, tmp_path)
    other.images.set_deleted(only_document(other).subject, True)
    other.purge()
    pass_on(workspace, other, tmp_path)
    assert only_document(other).marks == document.marks


def test_a_tooth_that_both_chairs_found_stays_one_tooth(workspace, other, document, tmp_path):
    record = filed(other, document.record.path)
    other.images.add_reading(record.key, model_reading("b"))
    edit(other, record, moving(Label.APEX, (2, 0)))
    edit(workspace, record, moving(Label.TOOTH, (1, 0)))
    pass_on(workspace, other, tmp_path)
    marks = only_document(other).findings.marks
    assert len(marks) == len(document.findings.marks)
    assert {mark.label for mark in marks if mark.review is Review.EDITED} == {Label.APEX, Label.CREST, Label.TOOTH}
    assert {mark.tooth_id for mark in marks} <= {None, *(tooth.id for tooth in having(marks, Label.TOOTH))}


def test_a_segmentation_alone_gives_its_areas_back(workspace, other, document, tmp_path):
    files = export(workspace, tmp_path / "out")
    assert "not in the workspace" in take_in(other, files["SEG"][0]).errors[0]
    assert take_in(other, files["SEG"][0], files["IO"][0]).errors == []
    findings = only_document(other).findings
    for label in (Label.TOOTH, Label.BONE, Label.REGION):
        areas = (union(mark.geometry for mark in having(each.marks, label)) for each in (findings, document.findings))
        assert overlap_ratio(*(area.intersection(shapely.box(0, 0, 296, 220)) for area in areas)) > 0.92
    assert 36 in [tooth.attributes.fdi for tooth in having(findings.marks, Label.TOOTH)]


def test_a_refiled_image_goes_out_under_its_true_patient(workspace, document, tmp_path):
    file_under(workspace, document.record, workspace.patients.add(Identity("B-2", "山田", "花子")))
    export(workspace, tmp_path / "out")
    for dataset in map(pydicom.dcmread, (tmp_path / "out").iterdir()):
        assert (dataset.PatientID, dataset.PatientName) == ("B-2", "山田^花子")


def test_a_damaged_reading_is_refused_whole(workspace, other, document, tmp_path):
    files = export(workspace, tmp_path / "out")
    report = pydicom.dcmread(files["SR"][0])
    objects.set_private(report, objects.READING, objects.get_private(report, objects.READING)[:-100])
    (error,) = take_in(other, files["IO"][0], saved(report, tmp_path / "cut.dcm")).errors
    assert "cut short" in error and only_document(other).marks == []


@needs_data
@needs_dicom_tools
def test_real_files_get_valid_results(workspace, tmp_path):
    assert take_in(workspace, min((FORMATS / "weasis-demo" / "vlut").iterdir())).errors == []
    for record in all_images(workspace):
        edit(workspace, record, drawing(Label.REGION, shapely.box(1, 1, 9, 9)))
    files = export(workspace, tmp_path / "out")
    assert [validation_errors(files[kind][0]) for kind in ("SR", "PR", "SEG")] == [[], [], []]
