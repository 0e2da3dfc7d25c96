import csv
from datetime import date

import imagecodecs
import numpy as np
import PIL.Image
import PIL.PngImagePlugin
import pydicom
import pytest
import shapely
from pydicom.datadict import DicomDictionary
from pydicom.encaps import encapsulate

from dentview.domain.marks import Attributes, Label, Mark, Review, Source
from dentview.domain.patients import Identity
from dentview.exchange.annotations.formats import FORMATS
from dentview.exchange.cvat import read_cvat
from dentview.imaging.files import read_image
from dentview.services.exchange.research import export_for_research
from dentview.services.exchange.selection import all_images
from tests.support.drawn import saved, small_dicom
from tests.support.exchange import (
    DENTIST,
    edit,
    filed,
    needs_dicom_tools,
    noise,
    reviewed,
    sensor_dataset,
    succeed,
    validation_errors,
    write_picture,
)

NAME = "Quillfeather"
PATIENT = Identity("ZX-90817", NAME, "Özlem", date(1961, 7, 13))
TEXT_KINDS = ("AE", "CS", "LO", "LT", "PN", "SH", "ST", "UC", "UR", "UT")


def planted_dicom():
    """The name in every text element that the standard knows, and in the places where cleaners forget to look."""
    dataset = sensor_dataset(PATIENT, Manufacturer=f"{NAME} Ltd")
    for tag, (kind, *_, keyword) in DicomDictionary.items():
        if 8 <= tag >> 16 < 0x7FE0 and keyword and not dataset.get(keyword):
            value = NAME.upper() if kind in TEXT_KINDS else {"DA": "19610713", "DT": "19610713"}.get(kind)
            if value:
                dataset.add_new(tag, kind, value)
    dataset.PrimaryAnatomicStructureSequence[0].CodeMeaning = dataset.AnatomicRegionSequence[0].CodeMeaning = NAME
    dataset.private_block(0x0011, NAME, create=True).add_new(1, "OB", NAME.encode())
    dataset.add_new(0x60004000, "LT", NAME)
    dataset.IconImageSequence = [small_dicom(np.frombuffer(NAME.encode(), np.uint8), bits=8, dtype=np.uint8)]
    dataset.file_meta.SourceApplicationEntityTitle, dataset.preamble = NAME, NAME.encode().ljust(128)
    return dataset


def jpeg_dicom():
    stream = imagecodecs.jpeg8_encode(noise(32, 24))
    dataset = small_dicom(noise(32, 24), bits=8, dtype=np.uint8)
    dataset.file_meta.TransferSyntaxUID = pydicom.uid.JPEGBaseline8Bit
    dataset.PixelData = encapsulate([stream[:2] + b"\xff\xfe\x00\x0e" + NAME.encode() + stream[2:]])
    return dataset


@pytest.fixture
def planted(workspace, tmp_path):
    exif, text = PIL.Image.Exif(), PIL.PngImagePlugin.PngInfo()
    exif.update({0x013B: NAME, 0x0112: 6, 0x8825: {1: "N", 0x1C: NAME.encode()}})
    text.add_text("Author", NAME)
    frames = np.stack([noise(12, 8), np.tile(np.frombuffer(NAME.encode(), np.uint8), (8, 1))])
    paths = [
        saved(planted_dicom(), tmp_path / f"{NAME}.dcm"),
        saved(jpeg_dicom(), tmp_path / "comment.dcm"),
        saved(small_dicom(frames, bits=8, dtype=np.uint8), tmp_path / "frames.dcm"),
        write_picture(tmp_path / f"{NAME} 1961.jpg", noise(100, 40, colour=True), exif=exif, comment=NAME),
        write_picture(tmp_path / "ZX-90817.png", noise(30, 20).astype(np.uint16) * 200, pnginfo=text),
    ]
    assert all(NAME.encode() in path.read_bytes() for path in paths)
    records = [filed(workspace, path, PATIENT) for path in paths]
    reviewed(workspace, records[0], note=f"Ask {NAME}")
    everywhere = Attributes(kind=NAME.lower(), id=NAME, certainty=NAME.lower(), text=NAME)
    marks = [
        Mark(label, shape, everywhere, source=Source(NAME), review=Review.ACCEPTED)
        for label, shape in ((Label.SAME_TEETH, None), (Label.FAULT, None), (Label.CARIES, shapely.box(1, 1, 9, 9)))
    ]
    edit(workspace, records[3], lambda _: {mark.id: mark for mark in marks})
    return records


@pytest.mark.parametrize("kind", FORMATS)
def test_no_exported_byte_names_anyone(workspace, planted, tmp_path, kind):
    succeed(export_for_research(workspace, planted, kind, tmp_path / "out"))
    original = pydicom.dcmread(planted[0].path)
    secrets = [NAME, "Özlem", "90817", "19610713", "1961-07", "20250520", "2025-05", DENTIST.name]
    secrets += [original.SOPInstanceUID, original.SeriesInstanceUID, original.StudyInstanceUID]
    secrets += [record.key[:12] for record in planted]
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert len(files) > 2 * len(planted)
    for path in files:
        content = (str(path.relative_to(tmp_path)).encode() + path.read_bytes()).lower()
        for secret in secrets:
            secret = f"ZX-{secret}" if secret == "90817" else secret  # the digits alone occur in coordinates
            for encoding in ("utf-8", "latin-1", "utf-16-le"):
                assert secret.encode(encoding).lower() not in content, (path.name, secret)
        if path.suffix == ".png":
            with PIL.Image.open(path) as picture:
                assert picture.info == {}


def test_what_research_needs_is_kept(workspace, planted, tmp_path):
    out = tmp_path / "out"
    succeed(export_for_research(workspace, planted, "cvat", out))
    rows = list(csv.DictReader((out / "images.csv").read_text().splitlines()))
    assert [(row["subject"], row["visit"]) for row in rows] == [("s0001", "1")] + [("s0001", "2")] * 4
    for row, record in zip(rows, planted, strict=True):
        before, after = read_image(record.path), read_image(out / "originals" / row["original"])
        assert np.array_equal(before.pixels, after.pixels)
        assert (before.scale, before.window, before.header.teeth) == (after.scale, after.window, after.header.teeth)
    images = read_cvat(out / "annotations.xml")
    assert (images[3].width, images[3].height) == (40, 100)
    assert {Label.TOOTH, Label.LENGTH} <= {mark.label for mark in images[0].marks}
    succeed(export_for_research(workspace, planted, "cvat", tmp_path / "kept", keep_text=True))
    assert f"Ask {NAME}" in (tmp_path / "kept" / "annotations.xml").read_text("utf-8")


@needs_dicom_tools
def test_the_copy_is_valid_and_says_how_it_was_cleaned(workspace, document, tmp_path):
    succeed(export_for_research(workspace, all_images(workspace), "cvat", tmp_path / "out"))
    (path,) = (tmp_path / "out" / "originals").iterdir()
    dataset = pydicom.dcmread(path)
    assert validation_errors(path) == []
    assert (dataset.PatientIdentityRemoved, dataset.DeidentificationMethodCodeSequence[0].CodeValue) == (
        "YES",
        "113100",
    )
    assert dataset.Manufacturer == "Sensors"
