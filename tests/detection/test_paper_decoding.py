import numpy as np
import pytest
import shapely

from dentview.detection.papers.caries import on_hard_tissue
from dentview.detection.papers.frame import Frame
from dentview.detection.papers.gingivitis import Crop
from dentview.detection.papers.intersections import marks_from_masks
from dentview.domain.marks import LANDMARKS, Label, Side, having, landmark
from dentview.domain.matching import match
from dentview.networks.papers import bone_loss, caries
from dentview.training.papers.bone_loss import true_mask
from tests.support.drawn import phantom


@pytest.mark.parametrize("slot", ["lower_left_molars", "upper_right_premolars"])
def test_true_masks_give_the_true_landmarks(slot):
    drawn = phantom(slot)
    frame = Frame(drawn.grey.shape, 0, bone_loss.SIZE)
    masks = (true_mask(label, drawn.marks, frame) == 1 for label in (Label.TOOTH, Label.BONE, Label.CEJ))
    found = [mark.with_geometry(frame.outward(mark.geometry)) for mark in marks_from_masks(*masks)]
    height, width = drawn.grey.shape
    interior = shapely.box(0.03 * width, -1, 0.97 * width, height + 1)
    whole = [tooth for tooth in having(drawn.marks, Label.TOOTH) if interior.contains(tooth.geometry)]
    pairs = match(whole, having(found, Label.TOOTH), 0.85)
    assert len(pairs) == len(whole) >= 2
    for true, ours in pairs:
        for label in LANDMARKS:
            for side in Side:
                wanted, got = landmark(true, drawn.marks, label, side), landmark(ours, found, label, side)
                assert bool(got) == bool(wanted), (label, side)
                assert not wanted or drawn.scale.mm(wanted.geometry.distance(got.geometry)) < 0.8, (label, side)


def test_a_root_that_leaves_the_picture_has_no_apex_and_empty_masks_give_nothing():
    tooth, bone, cej = np.zeros((3, 100, 100), bool)
    assert marks_from_masks(tooth, bone, cej) == []
    tooth[20:, 35:65], bone[60:], cej[49:52] = True, True, True
    marks = marks_from_masks(tooth, bone, cej)
    assert [len(having(marks, label)) for label in LANDMARKS] == [2, 2, 0]


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_pictures_and_marks_are_turned_alike(turns, padded):
    pixels, box = np.zeros((60, 120), np.uint8), shapely.box(10, 10, 50, 30)
    pixels[10:30, 10:50] = 255
    frame = Frame(pixels.shape, turns, 120, padded)
    bright, mask = frame.picture(pixels) > 127, frame.mask([box])
    assert (bright & mask).sum() > 0.9 * (bright | mask).sum()
    assert frame.outward(frame.inward(box)).equals_exact(box, 1e-6)
    crop = Crop(np.dstack([pixels] * 3), turns, (5, 5, 70, 40))
    assert crop.outward(crop.inward(box)).bounds == pytest.approx(box.bounds)


def test_caries_that_overlaps_neither_enamel_nor_dentine_is_dropped():
    chance, classes = np.zeros((9, 9)), np.full((9, 9), caries.CLASSES.index(Label.PULP))
    chance[1, 1:4] = chance[6, 1:4] = 0.9
    classes[1, 1] = caries.CLASSES.index(Label.ENAMEL)
    kept = on_hard_tissue(chance, classes)
    assert kept[1, 1:4].all() and not kept[6].any()
