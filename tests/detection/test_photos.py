from itertools import combinations

import cv2
import numpy as np
import PIL.Image
import pytest

from dentview.cli.main import main
from dentview.clinical.findings import Findings
from dentview.clinical.gingiva import State
from dentview.detection.photos.boxes import _best_in_order
from dentview.domain.marks import Label, having, upright_turns
from dentview.domain.matching import match
from dentview.exchange.cvat import read_cvat
from dentview.imaging.files import read_image
from dentview.imaging.image import Image, automatic_window
from dentview.imaging.phantom.photo import photograph
from dentview.networks.photo_layout import against_teeth
from dentview.services.loading import facts_of
from tests.support.data import FORMATS, needs_data
from tests.support.drawn import write_png

GRADES = {"11": 3, "11-21": 3, "21": 2}
DRAWN = photograph(5, GRADES)


def read(detector, pixels):
    image = Image(np.ascontiguousarray(pixels), automatic_window(pixels))
    return Findings(detector.detect(image).marks, facts_of(image))


def inflamed(findings):
    return {site.name for site in findings.gums if site.state is State.INFLAMED}


def test_crowns_and_sites_are_found_under_their_names(detector):
    found = read(detector, DRAWN.pixels)
    crowns = match(having(DRAWN.marks, Label.CROWN), having(found.marks, Label.CROWN), 0.5)
    sites = match(having(DRAWN.marks, Label.GUM), having(found.marks, Label.GUM), 0.3)
    assert sum(true.attributes.tooth == ours.attributes.tooth for true, ours in crowns) == 12
    assert sum(true.attributes.site == ours.attributes.site for true, ours in sites) == 22
    assert set(GRADES) <= inflamed(found) <= {*GRADES, "12-11", "21-22"}


@pytest.mark.parametrize("gains", [(1, 0.85, 0.7), (0.75, 0.9, 1), (0.5, 0.5, 0.5)])
def test_white_balance_and_exposure_change_no_verdict(detector, gains):
    tinted = (DRAWN.pixels * np.array(gains)).round().astype(np.uint8)
    assert np.abs(against_teeth(tinted) - against_teeth(DRAWN.pixels)).mean() < 0.01
    assert inflamed(read(detector, tinted)) == inflamed(read(detector, DRAWN.pixels))


def test_pigmented_gums_are_not_taken_for_inflamed(detector):
    found = read(detector, photograph(5, {}, pigmented=True).pixels)
    assert len(found.gums) == 22 and not inflamed(found)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_photograph_is_set_upright_and_its_boxes_follow(detector, turns):
    found = read(detector, np.rot90(DRAWN.pixels, turns))
    assert upright_turns(found.marks) == turns
    assert inflamed(found) >= set(GRADES)
    spot = np.zeros(DRAWN.pixels.shape[:2], bool)
    true = next(mark for mark in DRAWN.marks if mark.attributes.tooth == 13).geometry.centroid
    spot[int(true.y), int(true.x)] = True
    ours = next(mark for mark in found.marks if mark.attributes.tooth == 13).geometry.centroid
    assert np.argwhere(np.rot90(spot, turns))[0] == pytest.approx([ours.y, ours.x], abs=8)


def test_size_depth_and_a_portrait_frame_change_little(detector):
    large = cv2.resize(DRAWN.pixels, None, fx=3.1, fy=3.1).astype(np.uint16) * 257
    framed = cv2.copyMakeBorder(DRAWN.pixels, 600, 600, 200, 200, cv2.BORDER_CONSTANT, value=(200, 150, 125))
    for pixels in (large, framed):
        found = read(detector, pixels)
        assert len(found.gums) == 22 and inflamed(found) >= set(GRADES)


def smiling(pixels):
    top, bottom = (next(m for m in DRAWN.marks if m.attributes.tooth == n).geometry.centroid.y for n in (11, 41))
    opening = cv2.ellipse(np.zeros(pixels.shape[:2]), (384, int(top + bottom) // 2), (330, 72), 0, 0, 360, 1, -1)
    shade = cv2.GaussianBlur(np.abs(cv2.Laplacian(opening, -1)), (0, 0), 3)[..., None]
    return (np.where(opening[..., None] > 0, pixels, (200, 120, 115)) * (1 - shade)).astype(np.uint8)


def from_the_side(pixels):
    across = np.interp(np.arange(768), [0, 400, 620, 720, 768], [40, 150, 290, 384, 560]).astype(np.float32)
    return cv2.remap(pixels, *np.meshgrid(across, np.arange(512, dtype=np.float32)), cv2.INTER_LINEAR)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 6), "blurred"),
        (lambda pixels: cv2.GaussianBlur(pixels, (61, 1), 9), "blurred"),
        (lambda pixels: pixels // 6, "too dark"),
        (lambda pixels: cv2.convertScaleAbs(pixels, alpha=2.1), "overexposed"),
        (smiling, "too little gum"),
        (from_the_side, "from the side"),
    ],
)
def test_a_spoilt_photograph_gets_a_reason_and_no_boxes(detector, spoil, reason):
    found = read(detector, spoil(DRAWN.pixels))
    assert len(found.marks) == 1
    assert found.refusal.startswith("Cannot assess") and reason in found.refusal


@pytest.mark.parametrize("seed", range(20))
def test_numbers_are_given_in_the_best_order(seed):
    random = np.random.default_rng(seed)
    gains = random.random((random.integers(1, 8), 6)) ** 3
    count = min(gains.shape)
    every = (
        gains[rows, columns].sum()
        for size in range(1, count + 1)
        for rows in combinations(range(len(gains)), size)
        for columns in combinations(range(6), size)
    )
    assert gains[*zip(*_best_in_order(gains.tolist()), strict=True)].sum() == pytest.approx(max(every))


def test_analyze_takes_a_folder_of_photographs_and_radiographs(tmp_path):
    write_png(tmp_path / "in" / "molars.png")
    PIL.Image.fromarray(DRAWN.pixels).save(tmp_path / "in" / "front.jpg")
    assert main(["analyze", str(tmp_path / "in"), "--out", str(tmp_path / "out")]) == 0
    front, molars = (image.marks for image in read_cvat(tmp_path / "out" / "annotations.xml"))
    assert len(having(front, Label.GUM)) == 22 and not having(front, Label.TOOTH)
    assert having(molars, Label.TOOTH) and not having(molars, Label.GUM)


@needs_data
def test_a_real_photograph_from_another_camera(detector):
    found = read(detector, read_image(FORMATS / "dicom4ortho" / "sample_NikonD90.JPG").pixels)
    assert len(having(found.marks, Label.CROWN)) == 12 and len(found.gums) == 22
