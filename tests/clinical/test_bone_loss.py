import numpy as np
import pytest
import shapely

from dentview.clinical.bone_loss import Stage
from dentview.domain.marks import Jaw, Label, Side
from dentview.domain.scale import Basis, Scale
from tests.support.teeth import MM, findings, tooth, with_part


def site(marks, side=Side.LEFT, **more):
    return findings(marks, **more).bone[0].sites[side]


@pytest.mark.parametrize(
    ("level", "root", "stage"),
    [
        (1.49, 4, Stage.NONE),
        (1.5, 14, Stage.I),
        (2.09, 14, Stage.I),
        (2.1, 14, Stage.II),
        (4.62, 14, Stage.II),
        (4.63, 14, Stage.III),
    ],
)
def test_stage_boundaries(level, root, stage):
    assert site(tooth(levels=(level, 0), root=root)).stage is stage


def test_a_tooth_takes_its_worse_side():
    bone = findings(tooth(levels=(1, 7))).bone[0]
    assert (bone.stage, bone.percent) == (Stage.III, 50)


def test_a_crest_on_the_crowns_side_is_zero():
    assert site(tooth(levels=(-1, 1))).percent == 0


@pytest.mark.parametrize("seed", range(20))
def test_turning_mirroring_and_unequal_pixels_change_nothing(seed):
    random = np.random.default_rng(seed)
    level, angle, aspect = random.uniform(0, 10), random.uniform(0, 7), random.uniform(0.5, 2)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) * [
        random.choice([1, -1]),
        1 / aspect,
    ]
    marks = [
        mark.with_geometry(shapely.transform(mark.geometry, lambda p: p @ turn)) for mark in tooth(levels=(level, 2))
    ]
    measured = site(marks, scale=Scale(1 / MM, aspect, Basis.DETECTOR))
    assert (measured.level_mm, measured.percent) == pytest.approx((level, 100 * level / 14), abs=1e-4)


@pytest.mark.parametrize("jaw", Jaw)
def test_without_an_apex_the_percentage_is_an_estimate_and_sets_no_stage(jaw):
    measured = site(tooth(levels=(7, 1), apex=False, jaw=jaw, position="4"))
    assert (measured.level_mm, measured.percent, measured.stage) == (7, None, None)
    assert measured.figures == "7.0 mm · ≈50 %"
    assert measured.reason == "no apex in the picture"


@pytest.mark.parametrize("scale", [Scale(), Scale(1.0, basis=Basis.STATED)])
def test_without_a_believable_scale_typical_lengths_judge_and_no_millimetres_show(scale):
    healthy, lost = (site(tooth(levels=(level, 1), position="4", root=7), scale=scale) for level in (0.74, 0.76))
    assert (healthy.stage, lost.stage) == (Stage.NONE, Stage.I)
    assert "mm" not in lost.figures


@pytest.mark.parametrize("position", ["implant", "primary", "unerupted", "remnant"])
def test_what_is_not_staged_says_so(position):
    bone = findings(tooth(levels=(7, 7), position=position)).bone[0]
    assert bone.stage is None
    assert "not staged" in bone.not_staged


def test_a_side_that_cannot_be_measured_says_why():
    assert site(tooth(levels=(None, 1))).reason == "no crest found"
    assert site(tooth(x=-2, levels=(None, 1))).reason == "no crest in the picture"


def test_a_crowns_margin_stands_in_and_says_so():
    marks = [mark for mark in tooth() if mark.label is not Label.ENAMEL]
    assert site(with_part(marks, Label.METAL_RESTORATION, 16, 3, 24, 11)).from_margin
    assert not site(tooth()).from_margin


def test_an_angular_defect_is_deeper_than_its_neighbours_crest():
    left, right = findings(tooth(8, levels=(2, 2)) + tooth(16, levels=(5.5, 5.5))).bone
    assert right.sites[Side.LEFT].vertical_mm == 3.5
    assert [each.is_angular for bone in (left, right) for each in bone.sites.values()] == [False, False, True, False]
    assert not findings(tooth(8, levels=(6, 6)) + tooth(16, levels=(6, 6))).bone[1].sites[Side.LEFT].is_angular
