import base64
import csv
import json
import shutil
from collections import Counter

import numpy as np
import PIL.Image
import pytest
import shapely
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from dentview.domain.errors import DentviewError
from dentview.domain.geometry import overlap_ratio, union
from dentview.domain.marks import Label, Review, Side, having
from dentview.exchange.annotations import labels
from dentview.exchange.annotations.finding import read_annotations
from dentview.exchange.annotations.formats import FORMATS
from dentview.services.document import stored_document
from dentview.services.exchange.annotations_out import export_annotations
from dentview.services.exchange.selection import all_images
from tests.support.data import FORMATS as SAMPLES
from tests.support.data import needs_data
from tests.support.exchange import Outcome, drawing, edit, filed, noise, succeed, take_in, write_picture


def export(workspace, kind, folder):
    return succeed(export_annotations(workspace, all_images(workspace), kind, folder))


def marks_by_image(workspace):
    return {record.name: stored_document(workspace, record).findings.marks for record in all_images(workspace)}


def write_coco(folder, annotations, names=("Decay",), size=(40, 30)):
    write_picture(folder / "a.png", noise(*size))
    categories = [{"id": number, "name": name} for number, name in enumerate(names)]
    images = [{"id": 1, "file_name": "a.png", "width": size[0], "height": size[1]}]
    annotations = [{"image_id": 1, "category_id": 0} | each for each in annotations]
    (folder / "a.json").write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}))
    return folder / "a.json"


@pytest.mark.parametrize("kind", ["cvat", "coco", "yolo"])
def test_a_round_trip_keeps_what_the_format_holds_and_says_the_rest(workspace, other, document, tmp_path, kind):
    said = export(workspace, kind, tmp_path / "out").remarks
    assert take_in(other, tmp_path / "out").errors == []
    (read,) = marks_by_image(other).values()
    held = [mark for mark in document.findings.marks if labels.form_of(mark.label) in FORMATS[kind].forms]
    assert ("Left out: " in said) == (len(held) < len(document.findings.marks)) == (kind != "cvat")
    for label in Label:
        ours, theirs = ([mark.geometry for mark in having(marks, label)] for marks in (held, read))
        assert bool(ours) == bool(theirs)
        if ours and ours[0]:
            assert union(ours).hausdorff_distance(union(theirs)) < 0.02

    def facts(marks):
        teeth = {mark.id: round(mark.geometry.area, -1) for mark in having(marks, Label.TOOTH)}
        more = (lambda mark: ()) if kind == "yolo" else (lambda mark: (mark.attributes, mark.review is Review.PROPOSED))
        return {(mark.label, teeth.get(mark.tooth_id), *more(mark)) for mark in marks}

    assert facts(read) == facts(held)


@pytest.mark.parametrize("kind", ["cvat", "coco"])
def test_importing_ones_own_export_changes_nothing(workspace, document, tmp_path, kind):
    export(workspace, kind, tmp_path / "out")
    assert take_in(workspace, tmp_path / "out").errors == []
    assert marks_by_image(workspace) == {"molars.dcm": document.findings.marks}


def test_corrections_made_in_cvat_come_back(workspace, document, tmp_path):
    export(workspace, "cvat", tmp_path / "out")
    path = tmp_path / "out" / "annotations.xml"
    apex = having(document.findings.marks, Label.APEX)[0]
    lines = path.read_text().replace('<polygon label="caries"', '<polygon label="Other"').splitlines()
    index = next(index for index, line in enumerate(lines) if '<points label="apex"' in line)
    lines[index] = lines[index].replace("auto", "manual").replace(f"{apex.geometry.x:.2f},", "5.00,")
    path.write_text(
        "\n".join(lines).replace("</image>", '<box label="caries" xtl="1" ytl="1" xbr="4" ybr="4"/></image>')
    )
    for _ in range(2):
        assert take_in(workspace, path, mapping={"Other": None}).errors == []
    after = stored_document(workspace, document.record)
    assert (after.mark(apex.id).geometry.x, after.mark(apex.id).review) == (5, Review.EDITED)
    assert after.mark(apex.id).proposal == apex.geometry
    assert [mark.review for mark in having(after.marks, Label.CARIES)] == [Review.REJECTED, Review.ACCEPTED]
    assert len(after.marks) == len(document.marks) + 1


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pycocotools_and_the_png_masks_agree(workspace, document, tmp_path):
    export(workspace, "coco", tmp_path / "coco")
    export(workspace, "masks", tmp_path / "png")
    coco = COCO(tmp_path / "coco" / "annotations.json")
    name = coco.imgs[1]["file_name"]
    assert PIL.Image.open(tmp_path / "coco" / "images" / name).convert("L").size == (296, 220)
    assert all(coco.annToMask(each).any() for each in coco.anns.values() if each["area"] > 3)
    for label in (Label.TOOTH, Label.BONE, Label.REGION):
        theirs = np.any([coco.annToMask(a) for a in coco.loadAnns(coco.getAnnIds(catIds=coco.getCatIds([label])))], 0)
        ours = np.asarray(PIL.Image.open(tmp_path / "png" / "masks" / label / name).convert("L")) > 0
        area = union(mark.geometry for mark in having(document.findings.marks, label)).intersection(
            shapely.box(0, 0, 296, 220)
        )
        assert theirs.sum() == pytest.approx(area.area, rel=0.02)
        assert (ours & theirs).sum() / (ours | theirs).sum() > 0.92
    assert not ours[165, 20] and not theirs[165, 20]  # the region's hole


def test_the_csv_holds_geometry_findings_and_no_formula(workspace, document, tmp_path):
    edit(workspace, document.record, drawing(Label.POINT, shapely.Point(3, 4), "=1+1"))
    export(workspace, "csv", tmp_path / "out")
    marks, findings = (
        list(csv.DictReader((tmp_path / "out" / name).read_text("utf-8").splitlines()))
        for name in ("marks.csv", "findings.csv")
    )
    assert [marks[-1][column] for column in ("text", "made_by", "wkt")] == ["'=1+1", "person", "POINT (3 4)"]
    assert Counter(row["finding"] for row in findings)["bone_level"] == 2 * len(document.findings.teeth)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("seed", range(8))
def test_cocos_packed_masks_are_read_to_the_pixel(tmp_path, seed):
    mask = np.kron(noise(8, 6, seed) > 140, np.ones((5, 5), bool)) ^ (noise(40, 30, seed) > 250)
    packed = coco_mask.encode(np.asfortranarray(mask, np.uint8))
    path = write_coco(tmp_path, [{"segmentation": packed | {"counts": packed["counts"].decode()}}])
    ((_, image),) = read_annotations(path, labels.Translation())
    rows, columns = np.indices(mask.shape) + 0.5
    assert np.array_equal(shapely.contains_xy(image.marks[0].geometry, columns, rows), mask)


def test_a_proposal_stays_one_however_its_source_is_spelt(tmp_path):
    path = write_coco(tmp_path, [{"bbox": [4, 2, 10, 8], "attributes": {"source": " Auto"}}])
    ((_, image),) = read_annotations(path, labels.Translation())
    assert image.marks[0].review is Review.PROPOSED


def test_foreign_labels_are_mapped_kept_or_left_out(workspace, tmp_path):
    boxes = [{"category_id": number, "bbox": [4, 2, 10, 8], "attributes": {"colour": "red"}} for number in range(5)]
    path = write_coco(tmp_path / "in", boxes, ("Decay", "Implant", "Arrow", "FDI 36", "neck"))
    mapping = labels.parse_mapping(["decay = Caries", "Arrow=ignore", "FDI 36=tooth", "neck=CEJ"])
    said = take_in(workspace, path, mapping=mapping).remarks
    tooth, caries, region, cej = marks_by_image(workspace)["a.png"]
    assert (tooth.attributes.fdi, caries.label, caries.tooth_id) == (36, Label.CARIES, tooth.id)
    assert (region.label, region.attributes.text) == (Label.REGION, "Implant")
    assert cej.geometry == shapely.Point(9, 6)
    assert '"Implant"' in said and '"colour"' in said and "Arrow" not in said
    with pytest.raises(DentviewError, match="is not THEIRS=OURS"):
        labels.parse_mapping(["Decay=cavity"])


def test_yolo_splits_with_equal_names_boxes_and_a_bad_line(workspace, tmp_path):
    root = tmp_path / "set"
    texts = {
        "train": "\ufeff1 0.5 0.5 0.2 0.4\r\n\r\n",
        "valid": "0\t.1 .1 .9 .1 .9 .9 0.75\n",
        "test": "0 0,5 0,5 0,1 0,1",
    }
    for seed, (split, text) in enumerate(texts.items()):
        write_picture(root / split / "images" / "a.1.jpg", noise(100 + seed * 100, 50, seed))
        (root / split / "labels").mkdir()
        (root / split / "labels" / "a.1.txt").write_text(text, "utf-8")
    (root / "data.yaml").write_text("names: ['bone', 'caries']")
    (root / "README.dataset.txt").write_text("Not a label file")
    (error,) = take_in(workspace, root / "data.yaml").errors
    assert "a.1.txt, line 1" in error and "0,5" in error
    found = {record.facts.width: stored_document(workspace, record).marks[0] for record in all_images(workspace)}
    assert found[100].geometry.bounds == pytest.approx((40, 15, 60, 35))
    assert (found[200].label, found[200].review, found[200].attributes.score) == (Label.BONE, Review.PROPOSED, 0.75)


def test_labelme_with_its_image_inside(workspace, tmp_path):
    def encoded(pixels):
        return base64.b64encode(write_picture(tmp_path / "scratch" / "a.png", pixels).read_bytes()).decode()

    shapes = [
        {"label": "tooth", "points": [[10, 5], [30, 5], [30, 50], [10, 50]], "group_id": 0},
        {"label": "cej", "points": [[29, 20]], "shape_type": "point", "group_id": 0},
        {"label": "caries", "points": [[20, 10], [23, 14]], "shape_type": "circle", "group_id": 0},
        {"label": "bone", "points": [[60, 40], [50, 30]], "shape_type": "rectangle", "description": "thin"},
        {"label": "pulp", "points": [[15, 20], [17, 21]], "shape_type": "mask", "mask": encoded(np.ones((2, 3), bool))},
        {"label": "length", "points": [[0, 0], [3, 4]], "shape_type": "line"},
    ]
    data = {"shapes": shapes, "imagePath": "..\\..\\x.png", "imageData": encoded(noise(80, 60)), "imageWidth": 80}
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "x.json").write_text(json.dumps(data | {"imageHeight": 60}), "utf-16")
    assert take_in(workspace, tmp_path / "in").errors == []
    tooth, cej, caries, bone, pulp, length = marks_by_image(workspace)["x.png"]
    assert (cej.tooth_id, cej.attributes.side) == (tooth.id, Side.RIGHT)
    assert overlap_ratio(caries.geometry, shapely.Point(20, 10).buffer(5)) > 0.98
    assert (bone.geometry.bounds, bone.attributes.text) == ((50, 30, 60, 40), "thin")
    assert (pulp.geometry.bounds, length.geometry.length) == ((15, 20, 18, 22), 5)


def test_marks_for_another_size_are_refused(workspace, tmp_path):
    path = write_coco(tmp_path / "in", [{"bbox": [1, 1, 5, 5]}])
    write_picture(tmp_path / "in" / "a.png", noise(30, 40))
    (error,) = take_in(workspace, path).errors
    assert "drawn on 40 x 30 pixels, but it has 30 x 40" in error
    assert marks_by_image(workspace) == {"a.png": []}


def test_marks_find_an_image_that_was_imported_earlier(workspace, tmp_path):
    path = write_coco(tmp_path / "in", [{"bbox": [1, 1, 5, 5]}], ["bone"])
    shutil.move(tmp_path / "in" / "a.png", tmp_path)
    assert "its image file was not found" in take_in(workspace, path).errors[0]
    filed(workspace, tmp_path / "a.png")
    assert take_in(workspace, path).errors == []
    assert [mark.label for mark in marks_by_image(workspace)["a.png"]] == [Label.BONE]


def test_an_export_is_whole_or_absent_and_overwrites_nothing(workspace, document, tmp_path):
    events = export_annotations(workspace, [document.record], "cvat", tmp_path / "new" / "out")
    next(events), next(events)
    events.close()
    assert list((tmp_path / "new").iterdir()) == []
    with pytest.raises(DentviewError, match="not an empty folder"):
        export(workspace, "cvat", tmp_path)
    second = filed(workspace, write_picture(tmp_path / "b.png"))
    document.record.path.unlink()
    outcome = Outcome(export_annotations(workspace, [document.record, second], "cvat", tmp_path / "out"))
    assert "no longer there" in outcome.errors[0] and outcome.ending.startswith("1 image exported")


@needs_data
def test_real_coco_files(workspace, tmp_path):
    write_picture(tmp_path / "images" / "val" / "b.jpg", noise(5, 10))
    (tmp_path / "annotations").mkdir()
    for name in ("instances_val.json", "person_keypoints_val.json"):
        path = shutil.copy(SAMPLES / "datumaro" / name, tmp_path / "annotations")
        assert take_in(workspace, tmp_path / path).errors == []
    marks = marks_by_image(workspace)["b.jpg"]
    assert [mark.geometry.bounds for mark in having(marks, Label.REGION)] == [(0, 0, 1, 2), (0, 0, 2, 10)]
    assert len(having(marks, Label.POINT)) == 6
