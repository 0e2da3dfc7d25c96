import numpy as np
import pytest
import shapely

from dentview.clinical.caries import Surface
from dentview.detection.caries_blobs import caries_marks
from dentview.domain.geometry import valid_area
from dentview.domain.marks import Depth, Label, Mark, Source
from dentview.domain.readings import ModelReading
from tests.support.teeth import MM, findings, tooth, with_part


def lesion(reach_mm, marks=None, **attributes):
    """From the left surface. Enamel is 1 mm thick, and the pulp lies 2.4 mm behind it."""
    return findings(with_part(marks or tooth(), Label.CARIES, 16, 8, 16 + reach_mm, 9.5, **attributes)).lesions[0]


@pytest.mark.parametrize(
    ("reach", "caption", "severity"),
    [
        (0.45, "E1 (RA1)", "initial"),
        (0.9, "E2 (RA2)", "initial"),
        (1.7, "D1 (RA3)", "initial"),
        (1.9, "D2 (RB4)", "moderate"),
        (2.5, "D2 (RB4)", "moderate"),
        (2.7, "D3 (RC5)", "extensive"),
        (3.8, "D3 (RC6)", "extensive"),
    ],
)
def test_depth_follows_from_the_marks(reach, caption, severity):
    found = lesion(reach)
    assert (found.depth_caption, found.severity, found.surface, found.caveat) == (caption, severity, Surface.LEFT, None)


def test_shares_in_enamel_and_dentine():
    assert (lesion(2.5).enamel_share, lesion(2.5).dentine_share) == pytest.approx((0.4, 0.6))


@pytest.mark.parametrize(("hidden", "words"), [(Label.PULP, "the pulp cannot"), (Label.ENAMEL, "the junction cannot")])
def test_the_depth_says_what_cannot_be_seen(hidden, words):
    assert words in lesion(2, [mark for mark in tooth() if mark.label is not hidden]).caveat


def test_a_stated_depth_wins():
    assert lesion(0.4, depth=Depth.D3).severity == "extensive"


def test_root_and_secondary_caries_get_a_name_instead_of_a_class():
    assert findings(with_part(tooth(), Label.CARIES, 16, 12, 17.5, 14)).lesions[0].depth_caption == "root caries"
    assert lesion(2, with_part(tooth(), Label.METAL_RESTORATION, 16, 3, 19, 8)).depth_caption == "beside a restoration"


def test_a_surface_is_a_lesion_nothing_found_or_unreadable():
    def states(marks):
        found = findings(marks)
        return list(found.surfaces(found.teeth[0]).values())

    carious = with_part(tooth(contacts=("open", "overlap")), Label.CARIES, 16, 8, 17, 9)
    assert states(carious) == ["lesion", "nothing found", "unreadable: overlapped"]
    assert states(with_part(tooth(), Label.METAL_RESTORATION, 16, 3, 24, 11)) == ["unreadable: hidden by metal"] * 3
    assert states(tooth(x=0))[0] == "unreadable: cut off"


def test_blobs_follow_the_threshold_and_must_touch_enamel_or_dentine():
    anatomy = with_part(tooth(), Label.METAL_RESTORATION, 20, 2, 25, 9)
    chance = np.zeros((120, 160), np.uint8)  # four cells a millimetre
    chance[32:40, 65:73], chance[16:24, 85:93], chance[30:40, 10:20] = 170, 250, 250
    reading, facts = ModelReading(Source("model", "1"), (), chance), findings(anatomy).facts
    low, middle, high = (caries_marks(reading, anatomy, facts, threshold) for threshold in (0.2, 0.55, 0.9))
    assert [len(blobs) for blobs in (low, middle, high)] == [1, 1, 0]
    assert low[0].id == middle[0].id
    assert low[0].geometry.area > middle[0].geometry.area
    assert middle[0].tooth_id == anatomy[0].id


@pytest.mark.parametrize("seed", range(40))
def test_any_scribble_is_assessed_without_error(seed):
    random = np.random.default_rng(seed)
    marks = [mark for mark in tooth() if mark.label is Label.TOOTH or random.random() < 0.7]
    for label in (Label.CARIES, Label.METAL_RESTORATION)[: random.integers(1, 3)]:
        corners = random.integers((14, 1), (26, 16), (6, 2)) * MM  # on the grid, so that edges coincide
        if not (area := valid_area(shapely.Polygon(corners))).is_empty:
            marks.append(Mark(label, area, tooth_id=marks[0].id))
    for found in findings(marks).lesions:
        assert 0 <= found.enamel_share + found.dentine_share <= 1.000001
        assert found.depth or found.caveat
