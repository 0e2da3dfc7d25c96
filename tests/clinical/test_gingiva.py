from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapely.affinity import rotate

from dentview.clinical.findings import Findings
from dentview.clinical.gingiva import SITES, State, gum_sites, paper_region, paper_sites, state_of, summarise
from dentview.clinical.gum_boxes import site_at, tooth_at
from dentview.domain.geometry import xy
from dentview.domain.marks import Jaw, Label, Mark, Review, having
from dentview.domain.readings import ImageFacts
from dentview.exchange.cvat import read_cvat
from dentview.imaging.phantom.photo import photograph
from tests.support.data import DATA, needs_data
from tests.support.photos import box, only_a_tag, photo, proposed

FACTS = ImageFacts(768, 512)


def test_the_summary_states_unsure_sites_apart():
    sites = gum_sites(proposed())
    assert [site.name for site in sites] == [*SITES[Jaw.UPPER], *SITES[Jaw.LOWER]]
    assert str(summarise(sites)) == "3 of 20 sites inflamed (15 %), 2 more unsure, mean grade 0.5"
    assert str(summarise(paper_sites(sites))) == "3 of 5 sites inflamed (60 %), 1 more unsure, mean grade 1.3"
    assert str(summarise([site for site in sites if site.name == "21"])) == "1 site unsure, mean grade 1.0"


def test_what_makes_a_site_unsure():
    sure, unsure = box(proposed(), "11"), box(proposed(), "21")
    assert (state_of(sure), state_of(unsure)) == (State.INFLAMED, State.UNSURE)
    assert state_of(replace(unsure, review=Review.ACCEPTED)) is State.INFLAMED
    assert state_of(sure.with_attributes(certainty="doubt")) is State.UNSURE
    assert state_of(sure.with_attributes(grade=None)) is State.UNSURE


def test_the_papers_crop():
    crowns = [(100, 200, 300, 300), (300, 300, 500, 380)]
    assert paper_region(crowns, 600, 600) == (200, 110, 400, 350)
    assert paper_region(crowns, 600, 600, turns=2) == (200, 230, 400, 470)
    assert paper_region([(0, 10, 400, 290)], 400, 300) == (100, 0, 300, 200)
    assert paper_region([], 600, 600) is None


@pytest.mark.parametrize("turns", range(4))
def test_a_new_box_is_named_from_the_crowns_however_the_photo_is_turned(turns):
    view, *boxes = photograph(turns).marks
    marks = [view.with_attributes(turns=turns)]
    marks += [mark.with_geometry(rotate(mark.geometry, -90 * turns, (0, 0))) for mark in boxes]
    for gum in having(marks, Label.GUM):
        assert site_at(xy(gum.geometry.centroid), marks) == gum.attributes.site
    for crown in having(marks, Label.CROWN):
        assert tooth_at(xy(crown.geometry.centroid), [m for m in marks if m is not crown]) == crown.attributes.tooth
    assert site_at(np.zeros(2), marks) is None


@needs_data
def test_real_boxes_are_named_from_their_crowns():
    images = read_cvat(DATA / "train" / "annotations.xml")
    right = [
        site_at(xy(gum.geometry.centroid), image.marks) == gum.attributes.site
        for image in images
        for gum in having(image.marks, Label.GUM)[::4]
    ]
    assert np.mean(right) > 0.97


def test_a_photo_with_no_sites_says_why():
    assert Findings(only_a_tag("it is blurred"), FACTS).refusal == "Cannot assess the gums: it is blurred."
    assert Findings(only_a_tag(None), FACTS).refusal == "Cannot assess the gums: no gum site is marked."
    assert Findings(proposed(), FACTS).refusal is None


def test_a_tooth_outlined_on_a_photo_stays_out_of_the_bone_chart():
    findings = Findings([*proposed(), Mark(Label.TOOTH, shapely.box(0, 0, 50, 90))], FACTS)
    assert (findings.is_photo, findings.bone, findings.positioning) == (True, [], None)


def test_the_drawn_photo_repeats_and_is_redder_where_it_is_inflamed():
    def green(drawn):
        x, y = xy(box(drawn.marks, "11").geometry.centroid).astype(int)
        return np.median(drawn.pixels[y : y + 10, x - 10 : x + 10, 1])

    assert np.array_equal(photograph(1).pixels, photograph(1).pixels)
    assert green(photo(**{"11": 4})) < green(photo(**{"11": 2})) < green(photo(**{"11": 0}))
