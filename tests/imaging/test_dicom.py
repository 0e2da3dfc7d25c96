"""Each test rules out a fault that viewers are known to have."""

from datetime import date
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import pydicom
import pytest
import shapely
from pydicom import Dataset, uid
from pydicom.data import get_charset_files
from pydicom.encaps import encapsulate

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, Mark, having
from dentview.domain.scale import Basis
from dentview.imaging.dicom.tooth_codes import FDI_BY_CODE
from dentview.imaging.display import to_display
from dentview.imaging.files import read_image
from dentview.services.overlays import measurement
from tests.support.drawn import phantom, saved, small_dicom


@pytest.fixture
def opened(tmp_path):
    return lambda dataset: read_image(saved(dataset, tmp_path / "image"))


def shown(image):
    return to_display(image.pixels, image.window).ravel().tolist()


def table(descriptor, data):
    item = Dataset()
    item.add_new("LUTDescriptor", "US", descriptor)
    item.add_new("LUTData", "US", data)
    return [item]


def length(image, *points):
    return measurement(Mark(Label.LENGTH, shapely.LineString(points)), image.scale)


def test_a_narrow_ramp_with_no_window_spans_the_display(opened):
    values = shown(opened(small_dicom(np.arange(2200, 4096))))
    assert (min(values), max(values)) == (0, 255)
    assert values[len(values) // 2] == pytest.approx(128, abs=2)


def test_masked_corners_do_not_set_the_window(opened):
    pixels = np.tile(np.arange(2200, 4000, 9), (200, 1))
    pixels[:40, :40] = 0
    assert opened(small_dicom(pixels)).window[0] > 2000


def test_three_equal_samples_open_as_grey(opened):
    assert opened(small_dicom(np.dstack([np.eye(4) * 200] * 3), "RGB", 8, np.uint8)).pixels.shape == (4, 4)


def test_an_icon_does_not_set_the_size(opened):
    icon = Dataset()
    icon.update({"Rows": 2, "Columns": 2})
    image = opened(small_dicom(np.ones((6, 8)), IconImageSequence=[icon]))
    assert (image.width, image.height) == (8, 6)


def test_monochrome1_with_an_inverse_shape_is_inverted_once(opened):
    assert shown(opened(small_dicom([0, 4095], "MONOCHROME1", PresentationLUTShape="INVERSE"))) == [255, 0]


def test_the_window_comes_before_the_inversion(opened):
    first, middle, last = shown(
        opened(small_dicom([0, 1000, 2000], "MONOCHROME1", WindowCenter=1000, WindowWidth=1001))
    )
    assert (first, last) == (255, 0)
    assert middle in (127, 128)


@pytest.mark.parametrize(
    "more", [{}, {"RescaleSlope": 1, "RescaleIntercept": 0}, {"WindowCenter": 10, "WindowWidth": 4}]
)
def test_a_voi_lut_is_used_instead_of_a_window(opened, more):
    image = opened(small_dicom([50, 101, 200], VOILUTSequence=table([4, 100, 12], [0, 1000, 3000, 4095]), **more))
    assert image.pixels.ravel().tolist() == [0, 1000, 4095]
    assert shown(image) == [0, 62, 255]


def test_an_eight_bit_lut_does_not_wrap(opened):
    lut = table([512, 0, 8], [index // 2 for index in range(512)])
    assert shown(opened(small_dicom([0, 300, 511], VOILUTSequence=lut))) == [0, 150, 255]


@pytest.mark.parametrize("seed", range(12))
def test_windows_agree_with_pydicom(opened, seed):
    random = np.random.default_rng(seed)
    function, slope = ["LINEAR", "LINEAR_EXACT", "SIGMOID"][seed % 3], [1, 2.5, -1.5, 0.5][seed % 4]
    elements = {"RescaleSlope": slope, "RescaleIntercept": -100, "WindowCenter": 40, "WindowWidth": 900}
    dataset = small_dicom(random.integers(-900, 900, (9, 9)), dtype=np.int16, VOILUTFunction=function, **elements)
    values = pydicom.pixels.apply_windowing(pydicom.pixels.apply_modality_lut(dataset.pixel_array, dataset), dataset)
    low, high = -2048 * slope - 100, 2047 * slope - 100
    expected = 255 * (values.ravel() - low) / (high - low)
    assert shown(opened(dataset)) == pytest.approx(expected.tolist(), abs=1)


def test_imager_spacing_is_named_as_at_the_detector(opened):
    image = opened(small_dicom([0], ImagerPixelSpacing=[0.02, 0.02]))
    assert length(image, (0, 0), (500, 0)) == "10.00 mm (at the detector)"


def test_row_spacing_comes_first(opened):
    image = opened(small_dicom([0], PixelSpacing=[0.2, 0.1]))
    assert [length(image, (0, 0), end)[:8] for end in ((100, 0), (0, 100))] == ["10.00 mm", "20.00 mm"]


@pytest.mark.parametrize("elements", [{}, {"PixelSpacing": [0, 0]}, {"PixelSpacing": ""}, {"PixelSpacing": [-1, 1]}])
def test_without_a_spacing_lengths_are_pixels(opened, elements):
    assert length(opened(small_dicom([0], **elements)), (0, 0), (30, 40)) == "50 px"


def test_an_unknown_orientation_opens(opened):
    assert opened(small_dicom([0], PatientOrientation="XX")).header.orientation is None


def test_an_unprocessed_sensor_file_is_shown_and_analysed(tmp_path, detector):
    raw = (2200 + cv2.resize(phantom("upper_incisors").grey, (1168, 1562)) * (1895 / 255)).astype(np.uint16)
    code, icon = Dataset(), Dataset()
    code.update({"CodeValue": "T-54282", "CodingSchemeDesignator": "SNM3"})
    icon.update({"Rows": 64, "Columns": 48})
    dataset = small_dicom(raw, ImagerPixelSpacing=[0.019] * 2, PixelSpacing=[0.019] * 2, FieldOfViewRotation=270)
    dataset.update({"PixelIntensityRelationship": "LIN", "PixelIntensityRelationshipSign": -1, "StudyDate": "20240229"})
    dataset.update({"PrimaryAnatomicStructureSequence": [code], "IconImageSequence": [icon]})
    dataset.SOPClassUID, dataset.PresentationIntentType = (
        uid.DigitalIntraOralXRayImageStorageForProcessing,
        "FOR PROCESSING",
    )
    dataset.file_meta.TransferSyntaxUID = uid.JPEGLosslessSV1
    dataset.PixelData = encapsulate([imagecodecs.jpeg8_encode(raw, lossless=True, predictor=1, bitspersample=12)])
    dataset["PixelData"].VR = "OB"
    path = saved(dataset, tmp_path / "exposure.rvg")

    image = read_image(path)
    assert (image.pixels == raw).all()
    assert (image.scale.basis, image.header.teeth, image.header.taken_on) == (Basis.DETECTOR, (11,), date(2024, 2, 29))
    assert np.ptp(shown(image)) == 255
    assert len(having(detector.detect(image).marks, Label.TOOTH)) >= 3

    path.write_bytes(path.read_bytes()[:-50_000])
    with pytest.raises(DentviewError, match="damaged or cut short"):
        read_image(path)


def test_a_raw_exposure_that_rises_with_the_dose_shows_teeth_bright(opened):
    dataset = small_dicom([100, 4000], PresentationIntentType="FOR PROCESSING", PixelIntensityRelationshipSign=1)
    assert shown(opened(dataset)) == [255, 0]


def test_the_current_tooth_codes_are_the_standards():
    from pydicom.sr import Collection

    listed = {code.value for cid in ("CID4018", "CID4019") for code in Collection(cid).concepts.values()}
    assert len({FDI_BY_CODE[code] for code in listed if code in FDI_BY_CODE}) == 52


@pytest.mark.parametrize(
    ("file", "last"),
    [("chrGerm.dcm", "Äneas"), ("chrH31.dcm", "Yamada"), ("chrGreek.dcm", "Διονυσιος"), ("chrX2.dcm", "Wang")],
)
def test_names_in_other_character_sets(file, last):
    assert read_image(Path(get_charset_files(file)[0])).header.identity.last == last


def test_a_file_without_preamble_opens(tmp_path):
    dataset = small_dicom([[1, 2], [3, 4]])
    del dataset.file_meta
    dataset.save_as(tmp_path / "bare", implicit_vr=True, little_endian=True)
    assert read_image(tmp_path / "bare").pixels.tolist() == [[1, 2], [3, 4]]


def test_too_many_pixels_are_refused_from_the_header(opened):
    with pytest.raises(DentviewError, match="limit is 100 megapixels"):
        opened(small_dicom([0], Rows=10_001, Columns=10_000))
