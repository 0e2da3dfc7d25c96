from dataclasses import replace
from unittest import mock

import cv2
import numpy as np
import pytest
import torch

from dentview.clinical.findings import Findings
from dentview.detection.radiographs import RadiographDetector
from dentview.domain.marks import Label, Side, View, having, upright_turns, view_of
from dentview.domain.orientation import Orientation
from dentview.imaging.image import Image, automatic_window
from dentview.networks.devices import Device
from dentview.services.document import proposed_marks
from dentview.services.loading import facts_of
from dentview.services.locations import shipped_models
from tests.support.drawn import phantom, phantom_image


def read(detector, image):
    return Findings(proposed_marks(detector.detect(image), facts_of(image)), facts_of(image))


def percents(findings):
    return [bone.sites[side].percent for bone in findings.bone for side in Side if bone.sites[side].percent is not None]


@pytest.mark.parametrize("slot", ["lower_left_molars", "upper_right_canine", "left_molar_bitewing"])
def test_the_network_reads_a_drawn_radiograph(detector, slot):
    image = phantom_image(slot)
    found, truth = read(detector, image), Findings(phantom(slot).marks, facts_of(image))
    assert found.view is truth.view
    levels = {
        (found.numbering.numbers[bone.tooth.mark.id].fdi, side): site.level_mm
        for bone in found.bone
        for side, site in bone.sites.items()
    }
    whole = [bone for bone in truth.bone if all(site.level_mm for site in bone.sites.values())]
    errors = [
        abs(levels[bone.tooth.mark.attributes.fdi, side] - bone.sites[side].level_mm) for bone in whole for side in Side
    ]
    assert len(errors) >= 4
    assert np.mean(errors) < 0.3


def test_it_finds_the_drawn_lesion_and_restoration(detector):
    found = read(detector, phantom_image())
    assert [(found.tooth_name(each.mark.tooth_id), each.surface) for each in found.lesions] == [("35?", "right")]
    assert {found.tooth_name(mark.tooth_id) for mark in having(found.marks, Label.METAL_RESTORATION)} == {"37?"}


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_radiograph_gives_the_same_figures(detector, turns):
    image = phantom_image()
    turned = read(detector, replace(image, pixels=Orientation(turns).apply(image.pixels)))
    assert upright_turns(turned.marks) % 2 == turns % 2  # drawn jaws differ too little to tell up from down
    assert sorted(percents(turned)) == pytest.approx(sorted(percents(read(detector, image))), abs=2)


def test_mirroring_depth_size_and_tint_change_little(detector):
    image = phantom_image()
    expected = percents(read(detector, image))
    deep = cv2.resize(image.pixels.astype(np.uint16) * 7 + 2200, None, fx=2, fy=2)
    tinted = (image.pixels[..., None] * np.array([0.85, 0.92, 1])).astype(np.uint8)
    assert percents(read(detector, Image(deep, automatic_window(deep)))) == pytest.approx(expected, abs=2)
    assert percents(read(detector, Image(tinted, (0, 255)))) == pytest.approx(expected, abs=2)
    assert percents(read(detector, Image(image.pixels[:, ::-1].copy(), (0, 255))))[::-1] == pytest.approx(
        expected, abs=0.5
    )


def test_float32_agrees_with_the_default_precision(detector):
    exact = RadiographDetector(shipped_models(), Device(torch.device("cpu"), torch.float32))
    assert percents(read(exact, phantom_image())) == pytest.approx(percents(read(detector, phantom_image())), abs=0.5)


@pytest.mark.parametrize("kind", ["noise", "ramp", "colours", "tiny", "strip"])
def test_other_pictures_get_no_findings_and_a_reason(detector, kind):
    random = np.random.default_rng(0)
    pixels = {
        "noise": random.integers(0, 255, (500, 400), np.uint8),
        "ramp": np.tile(np.arange(256, dtype=np.uint8), (300, 2)),
        "colours": cv2.resize(random.integers(0, 255, (6, 6, 3), np.uint8), (400, 300)),
        "strip": cv2.resize(phantom_image().pixels, (1500, 300)),
        "tiny": phantom_image().pixels[::10, ::10].copy(),
    }[kind]
    found = read(detector, Image(pixels, (0, 255)))
    assert view_of(found.marks) is (View.PHOTO if kind == "colours" else View.OTHER)
    assert len(found.marks) == 1
    assert found.refusal.startswith("Cannot assess" if kind == "colours" else "No findings")


def test_running_out_of_memory_falls_back_to_the_cpu():
    detector = RadiographDetector(shipped_models())
    with mock.patch.object(detector._runner, "_network", side_effect=torch.OutOfMemoryError):
        assert len(read(detector, phantom_image()).teeth) >= 3
        assert detector.device_caption == "CPU"
