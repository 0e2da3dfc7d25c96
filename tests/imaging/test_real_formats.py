import numpy as np
import pytest

from dentview.domain.marks import Label, having
from dentview.domain.scale import Basis
from dentview.imaging.display import Pyramid, to_display
from dentview.imaging.files import find_images, read_image
from dentview.imaging.image import Image, NotAnImageError
from tests.support.data import FORMATS, needs_data

pytestmark = needs_data
FILES = [found.name for found in find_images([FORMATS])] if FORMATS.is_dir() else []


def shown(pattern):
    image = read_image(next(FORMATS.glob(pattern)))
    return to_display(image.pixels, image.window).astype(int)


@pytest.mark.parametrize("name", FILES)
def test_each_file_opens_and_gets_no_findings_or_is_no_image(name, detector):
    if "liver" in name or (".0." in name[-5:] and "/pr-" in name):
        with pytest.raises(NotAnImageError, match=r"Segmentation|Presentation State"):
            read_image(FORMATS / name)
        return
    image = read_image(FORMATS / name)
    assert Pyramid(image).thumbnail(64).size
    found = {mark.label for mark in detector.detect(image).marks} - {Label.VIEW}
    assert found == ({Label.CROWN, Label.GUM} if name.endswith("NikonD90.JPG") else set())


@pytest.mark.parametrize(
    "pattern", ["*/RG1_J2KI.dcm", "*/RG2_JPLL.dcm", "*/RG3_J2KR.dcm", "*/CR-ModalitySequenceLUT.dcm"]
)
@pytest.mark.parametrize("turns", [0, 1])
def test_chest_hip_leg_and_panoramic_are_told_by_their_pixels_alone(pattern, turns, detector):
    pixels = np.ascontiguousarray(np.rot90(shown(pattern), turns), np.uint8)
    assert having(detector.detect(Image(pixels, (0, 255))).marks, Label.TOOTH) == []


def test_one_image_in_several_encodings_looks_the_same():
    assert (shown("*/RG2_JLSL.dcm") == shown("*/RG2_JPLL.dcm")).all()
    assert np.abs(shown("*/RG2_JPLY.dcm") - shown("*/RG2_JPLL.dcm")).mean() < 2
    assert (shown("*/color-pl.dcm") == shown("*/color-px.dcm")).all()
    for name in ("SC_rgb_dcmtk_+eb+cr.dcm", "SC_rgb_dcmtk_+eb+cy+s2.dcm"):
        assert np.median(np.abs(shown(f"*/{name}") - shown("*/SC_ybr_full_uncompressed.dcm"))) <= 2


@pytest.mark.parametrize(
    "pattern",
    ["*/vlut/*.2.2.1", "*/vlut/*.2.3.1", "*/vlut/*.2.4.1", "*/vlut/*.2.9.1", "*/mlut_18.dcm", "*/pr-plut/*.5.2.1"],
)
def test_every_grey_pipeline_gives_the_same_test_pattern(pattern):
    assert np.median(np.abs(shown(pattern) - shown("*/vlut/*.2.1.1"))) <= 4


@pytest.mark.parametrize(("part", "mm", "basis"), [("103", 50, Basis.CALIBRATED), ("203", 66.67, Basis.CORRECTED)])
def test_the_printed_bar_has_its_printed_length(part, mm, basis):
    scale = read_image(next(FORMATS.glob(f"*/pixel-spacing/*.{part}.*"))).scale
    assert (round(scale.mm(200), 2), scale.basis) == (mm, basis)


def test_portraits_are_upright():
    for path in FORMATS.glob("exif-orientation/*.jpg"):
        assert np.abs(shown(f"*/{path.name}") - shown("*/Portrait_1.jpg")).mean() < 4


def test_deep_files_keep_their_depth():
    for name in ("pngsuite/basn2c16.png", "pngsuite/basn4a16.png", "heif/L_12__29x100.heif"):
        assert read_image(FORMATS / name).pixels.dtype == np.uint16
