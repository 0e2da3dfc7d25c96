"""Criteria, faults, their causes and their remedies."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Technique(StrEnum):
    PARALLELING = "paralleling"
    BISECTING = "bisecting"


class Criterion(StrEnum):
    TARGET = "Target in the picture"
    LENGTH = "True length"
    CONTACTS = "Open contacts"
    CONE_CUT = "No cone cut"
    CENTRING = "Centred"
    APEX = "Apex and bone beyond it"
    CROWN = "Whole crown"
    CRESTS = "Both crests visible"
    PLANE = "Level occlusal plane"
    RECEPTOR = "Receptor handled well"


class Fault(StrEnum):
    TARGET_MISSING = "target_missing"
    ELONGATED = "elongated"
    FORESHORTENED = "foreshortened"
    OVERLAP = "overlap"
    CONE_CUT = "cone_cut"
    OFF_CENTRE = "off_centre"
    APEX_CUT_OFF = "apex_cut_off"
    CROWN_CUT_OFF = "crown_cut_off"
    CREST_CUT_OFF = "crest_cut_off"
    TILTED = "tilted"
    BENT = "bent"
    REVERSED = "reversed"
    BLURRED = "blurred"

    @property
    def caption(self) -> str:
        return self.value.replace("_", " ")

    @property
    def cause(self) -> str:
        return _ADVICE[self][0]

    def remedy(self, technique: Technique) -> str:
        return _ADVICE[self][-1 if technique is Technique.BISECTING else 1]


INCORRECT = "incorrect"  # the kind of a tag whose score is a classifier's chance that the positioning is wrong
TAGGED_BY_PEOPLE = (Fault.BENT, Fault.REVERSED, Fault.BLURRED)
# The cause, the remedy with a holder (paralleling), and the one for the bisecting technique where it differs.
_ADVICE = {
    Fault.TARGET_MISSING: (
        "The receptor lay behind other teeth, or the tooth is absent.",
        "Check that the tooth is there, and centre the receptor behind it.",
    ),
    Fault.ELONGATED: (
        "The vertical angle was too flat.",
        "Set the receptor parallel to the tooth and steepen the tube until it is square to the ring.",
        "Steepen the tube until the beam meets the bisector at a right angle.",
    ),
    Fault.FORESHORTENED: (
        "The vertical angle was too steep.",
        "Move the receptor away from the teeth so that it stands parallel, and flatten the tube to match.",
        "Flatten the tube until the beam meets the bisector at a right angle.",
    ),
    Fault.OVERLAP: (
        "The horizontal angle did not pass between the teeth.",
        "Turn the holder until its arm points through the contacts.",
        "Swing the tube sideways until it aims through the contacts.",
    ),
    Fault.CONE_CUT: (
        "The beam missed part of the receptor.",
        "Line the tube up with the whole ring, moving it towards the blank side.",
        "Aim at the receptor's middle, moving the tube towards the blank side.",
    ),
    Fault.OFF_CENTRE: ("The receptor lay too far to one side.", "Slide it until the target is at its middle."),
    Fault.APEX_CUT_OFF: (
        "The receptor was not deep enough, or the vertical angle was too flat.",
        "Seat it deeper and further from the teeth, and have the patient close fully on the block.",
        "Seat it deeper; if the tooth also looks long, steepen the tube.",
    ),
    Fault.CROWN_CUT_OFF: (
        "The receptor was too deep, or the vertical angle was too steep.",
        "Have the biting edges rest on the block, with about 3 mm of receptor past them.",
        "Leave about 3 mm of receptor past the biting edge; if the tooth also looks short, flatten the tube.",
    ),
    Fault.CREST_CUT_OFF: (
        "The receptor was not level with the bite, or is too low for this bone level.",
        "Have the patient close fully on a centred tab; with deep bone loss, stand the receptor upright.",
    ),
    Fault.TILTED: (
        "The receptor tipped as the patient closed.",
        "Hold the tab flat on the lower teeth until they bite.",
    ),
    Fault.BENT: ("The receptor bent against the palate or the floor of the mouth.", "Place it further from the teeth."),
    Fault.REVERSED: ("The receptor's back faced the tube.", "Turn its sensitive side to the tube."),
    Fault.BLURRED: ("The patient, tube or receptor moved.", "Let the tube settle and ask the patient to keep still."),
}


@dataclass(frozen=True, eq=False)
class Check:
    """Met, unless it has a fault or is undecided."""

    criterion: Criterion
    detail: str
    fault: Fault | None = None
    undecided: bool = False
    spoils: bool = False  # the fault hides what the image was taken for
    evidence: Any = None  # shapely, in image pixels

    @property
    def outcome(self) -> str:
        return "undecided" if self.undecided else "fault" if self.fault else "met"
