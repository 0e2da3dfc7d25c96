"""Annotation files, DICOM images and DICOM results, on their whole way into a workspace."""

import base64
import json
import shutil
import zlib

import numpy as np
import pydicom
import pytest

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, having
from dentview.exchange.annotations.formats import FORMATS
from dentview.exchange.annotations.images import AnnotatedImage
from dentview.exchange.dicom import objects
from dentview.imaging.encoding import encode
from dentview.services.exchange.results import export_dicom
from tests.support import mutations
from tests.support.exchange import sensor_dataset, succeed, take_in, write_picture
from tests.support.mutations import as_bytes, fuzz, written

CVAT_SHAPES = b"""<mask label="caries" rle="1, 5, 2, 8" left="90" top="80" width="4" height="4"/>
<box label="region" xtl="3" ytl="4" xbr="30" ybr="40" rotation="15"/>
<ellipse label="pulp" cx="50" cy="60" rx="5" ry="9"/>
<polyline label="angle" points="1,1;20,1;20,30"/><tag label="fault"><attribute name="kind">tilted</attribute></tag>
</image>"""
COCO_MASKS = [
    {"segmentation": {"size": [20, 30], "counts": runs}, "score": 0.5} for runs in ([45, 5, 15, 5, 530], "]15?0`0")
]


@pytest.fixture
def importer(receiving):
    def reader_of(path, *asked):
        def read(content):
            written(path, content)
            with receiving() as workspace:
                if errors := take_in(workspace, *asked or [path]).errors:
                    raise DentviewError(errors[0])

        return read

    return reader_of


@pytest.fixture
def exported(marked, tmp_path):
    def folder_in(kind):
        findings = marked[1].findings
        tooth = having(findings.marks, Label.TOOTH)[1]
        marks = [mark for mark in findings.marks if mark.label is not Label.TOOTH and mark.tooth_id in (None, tooth.id)]
        (tmp_path / "set").mkdir()
        size = findings.facts.width, findings.facts.height
        FORMATS[kind].write(tmp_path / "set", [AnnotatedImage("a.png", *size, (tooth, *marks))])
        return tmp_path / "set"

    return folder_in


def test_cvat(exported, importer):
    path = exported("cvat") / "annotations.xml"
    images = path.read_bytes().partition(b"</meta>")[2].replace(b"</image>", CVAT_SHAPES)
    fuzz(60, b"<annotations>" + images, mutations.in_words, importer(path))


def test_coco(exported, importer):
    path = exported("coco") / "annotations.json"
    data = json.loads(path.read_bytes())
    data["annotations"] += [data["annotations"][0] | mask for mask in COCO_MASKS]
    fuzz(60, json.dumps(data).encode(), mutations.in_json, importer(path))


@pytest.mark.parametrize("name", ["data.yaml", "labels/a.txt"])
def test_yolo(exported, importer, name):
    path = (folder := exported("yolo")) / name
    write_picture(folder / "images/a.png")
    (folder / "labels/a.txt").write_text("0 0.5 0.5 0.2 0.6\n1 0.1 0.6 0.9 0.61 0.8 0.95 0.3 0.97 0.88\n")
    fuzz(30, path.read_bytes(), mutations.in_words, importer(path, folder))


def test_labelme_with_a_mask_and_its_own_image(importer, tmp_path):
    png = base64.b64encode(encode(np.tri(40, dtype=np.uint8) * 255)).decode()
    kinds = {
        "polygon": "tooth",
        "rectangle": "bone",
        "circle": "pulp",
        "mask": "caries",
        "point": "cej",
        "line": "length",
    }
    shapes = [
        {"label": label, "shape_type": kind, "points": [[2, 3], [20, 5], [12, 30]], "group_id": 1, "description": "x"}
        | ({"mask": png} if kind == "mask" else {})
        for kind, label in kinds.items()
    ]
    image = {"imagePath": "b.png", "imageData": png, "imageWidth": 40, "imageHeight": 40}
    sample = json.dumps(image | {"shapes": shapes, "flags": {"view": True}}).encode()
    fuzz(80, sample, mutations.in_json, importer(tmp_path / "b.json"))


def test_zipped_data_set(exported, importer, tmp_path):
    write_picture((folder := exported("yolo")) / "images" / "a.png", np.tri(40, dtype=np.uint8))
    shutil.make_archive(tmp_path / "set", "zip", folder)
    path = tmp_path / "set.zip"
    fuzz(40, path.read_bytes(), lambda sample, dice: mutations.in_bytes(sample[::-1], dice)[::-1], importer(path))


def test_dicom_header(importer, tmp_path):
    sensor_dataset().save_as(path := tmp_path / "b.dcm", enforce_file_format=True)
    fuzz(100, path.read_bytes(), mutations.in_dicom, importer(path))


@pytest.fixture
def results(marked, tmp_path):
    """By modality, with the wrapped image that they refer to."""
    succeed(export_dicom(marked[0], [marked[1].record], tmp_path / "results"))
    return {pydicom.dcmread(path).Modality: path for path in (tmp_path / "results").iterdir()}


@pytest.mark.parametrize("modality", ["SR", "SEG"])
def test_dicom_results(results, importer, modality):
    path = results[modality]
    fuzz(15, path.read_bytes(), mutations.in_dicom, importer(path, min(results.values()), path))


def test_the_reading_in_a_structured_report(results, importer):
    dataset = pydicom.dcmread(results["SR"])
    del dataset.ContentSequence
    read = importer(results["SR"])

    def read_packed(content):
        objects.set_private(dataset, objects.READING, zlib.compress(content, 1))
        read(as_bytes(dataset))

    fuzz(60, zlib.decompress(objects.get_private(dataset, objects.READING)), mutations.in_json, read_packed)
