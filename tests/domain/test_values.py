from datetime import date

import numpy as np
import pytest

from dentview.domain.marks import View
from dentview.domain.mounts import FULL_MOUTH, slot_for, slots_of
from dentview.domain.orientation import Orientation
from dentview.domain.patients import Identity
from dentview.domain.teeth import PERMANENT, PRIMARY, Notation, written

ORIENTATIONS = [Orientation(turns, flipped) for turns in range(4) for flipped in (False, True)]


@pytest.mark.parametrize(
    ("fdi", "universal", "palmer"),
    [
        (18, "1", "UR8"),
        (11, "8", "UR1"),
        (21, "9", "UL1"),
        (38, "17", "LL8"),
        (41, "25", "LR1"),
        (48, "32", "LR8"),
        (55, "A", "URE"),
        (61, "F", "ULA"),
        (75, "K", "LLE"),
        (85, "T", "LRE"),
    ],
)
def test_notations(fdi, universal, palmer):
    assert [written(fdi, notation) for notation in Notation] == [str(fdi), universal, palmer]


@pytest.mark.parametrize("notation", Notation)
def test_no_two_teeth_share_a_name(notation):
    assert len({written(fdi, notation) for fdi in PERMANENT + PRIMARY}) == 52


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_points_turn_with_their_pixels(orientation):
    pixels = np.arange(15).reshape(3, 5)
    for y, x in np.ndindex(3, 5):
        column, row = (orientation.matrix @ [x + 0.5, y + 0.5] + orientation.offset(5, 3)).astype(int)
        assert orientation.apply(pixels)[row, column] == pixels[y, x]
    assert (orientation.turned(1).apply(pixels) == np.rot90(orientation.apply(pixels), -1)).all()
    assert (orientation.mirrored().apply(pixels) == orientation.apply(pixels)[:, ::-1]).all()


def test_each_of_the_eighteen_slots_is_found_from_its_teeth():
    slots = slots_of(FULL_MOUTH)
    assert len(slots) == 18
    assert [slot_for(slot.teeth) for slot in slots] == slots


def test_one_coded_tooth_is_enough_for_a_slot():
    assert slot_for([38]).key == "lower_left_molars"
    assert slot_for([16], View.BITEWING).key == "right_molar_bitewing"
    assert slot_for([55]) is None


def test_age_turns_on_the_birthday():
    identity = Identity(birth_date=date(1980, 6, 15))
    assert [identity.age_on(date(2020, 6, day)) for day in (14, 15)] == [39, 40]
    assert identity.age_on(date(1970, 1, 1)) is None


def test_case_and_accents_are_no_conflict_but_another_birthday_is():
    identity = Identity("7", "Müller", "Anna", date(1980, 1, 1))
    assert not identity.conflicts_with(Identity("7", "MULLER", ""))
    assert identity.conflicts_with(Identity("7", "Müller", "Anna", date(1980, 1, 2)))
