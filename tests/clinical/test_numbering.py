from dataclasses import replace

import pytest

from dentview.clinical.findings import Findings
from dentview.domain.marks import Label, Side
from dentview.domain.mounts import FULL_MOUTH, slots_of
from dentview.domain.readings import ImageFacts
from dentview.services import review
from tests.support.drawn import phantom
from tests.support.teeth import findings, tooth


def row(*positions, **more):
    return [
        mark for index, each in enumerate(positions) if each for mark in tooth(4 + 8 * index, position=each, **more)
    ]


def names(found):
    return [found.tooth_name(each.mark.id) for each in found.teeth]


def test_order_gives_the_side_but_only_as_an_assumption():
    found = findings(row("4", "5", "6", "7"))
    assert names(found) == ["34?", "35?", "36?", "37?"]
    assert found.side_name(found.teeth[0].mark.id, Side.LEFT) == "mesial"
    assert names(findings(row("7", "6", "5"))) == ["47?", "46?", "45?"]
    assert names(findings(row("7", "6", "5"), flipped=True)) == ["37?", "36?", "35?"]


def test_a_slot_proves_the_side_even_of_a_mirrored_picture():
    found = findings(row("7", "6", "5"), slot="lower_left_molars")
    assert names(found) == ["37", "36", "35"]
    assert found.side_name(found.teeth[0].mark.id, Side.RIGHT) == "mesial"


def test_a_gap_is_a_missing_tooth():
    found = findings(row("4", "5", None, "7"), slot="lower_left_premolars")
    assert (names(found), found.numbering.gaps) == (["34", "35", "37"], (36,))


def test_neighbours_outvote_a_doubled_guess():
    assert names(findings(row("3", "5", "5", "6"))) == ["33?", "34?", "35?", "36?"]


def test_implants_and_primary_teeth_get_numbers():
    assert names(findings(row("5", "implant", "7"))) == ["35?", "36?", "37?"]
    assert names(findings(row("primary", "primary", "6"))) == ["74?", "75?", "36?"]


@pytest.mark.parametrize(("fdi", "expected"), [(37, ["36", "37", "38"]), (46, ["45", "46", "47"])])
def test_correcting_one_tooth_renumbers_its_neighbours(fdi, expected):
    found = findings(row("5", "6", "7"))
    changes = review.renumbered(found.teeth[1].mark, fdi, found)
    assert names(findings([changes.get(mark.id, mark) for mark in found.marks])) == expected


@pytest.mark.parametrize("slot", slots_of(FULL_MOUTH), ids=lambda slot: slot.key)
def test_every_drawn_view_is_numbered_and_placed_from_types_alone(slot):
    drawn = phantom(slot.key)
    marks = [replace(mark, attributes=replace(mark.attributes, fdi=None)) for mark in drawn.marks]
    numbering = Findings(marks, ImageFacts(*drawn.grey.shape[::-1], drawn.scale)).numbering
    truth = {mark.id: mark.attributes.fdi for mark in drawn.marks if mark.label is Label.TOOTH}
    assert {key: number.fdi for key, number in numbering.numbers.items()} == truth
    assert numbering.slot == slot
