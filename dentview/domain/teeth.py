"""Tooth numbers, their notations and typical sizes."""

from enum import StrEnum

from dentview.domain.marks import Jaw, Mark, Position

# As the viewer faces the patient, from left to right.
ARCHES = {
    Jaw.UPPER: (*range(18, 10, -1), *range(21, 29)),
    Jaw.LOWER: (*range(48, 40, -1), *range(31, 39)),
}
FRONT_TEETH = {jaw: arch[5:11] for jaw, arch in ARCHES.items()}  # canine to canine
PERMANENT = (*ARCHES[Jaw.UPPER], *ARCHES[Jaw.LOWER])
PRIMARY = tuple(10 * quadrant + place for quadrant in range(5, 9) for place in range(1, 6))

# Millimetres after Wheeler, from the central incisor to the third molar.
_CROWN_MM = {Jaw.UPPER: (10.5, 9, 10, 8.5, 8.5, 7.5, 7, 6.5), Jaw.LOWER: (9, 9.5, 11, 8.5, 8, 7.5, 7, 7)}
_ROOT_MM = {Jaw.UPPER: (13, 13, 17, 14, 14, 12.5, 11.5, 11), Jaw.LOWER: (12.5, 14, 16, 14, 14.5, 14, 13, 11)}


class Notation(StrEnum):
    FDI = "FDI"
    UNIVERSAL = "Universal"
    PALMER = "Palmer"


class ToothType(StrEnum):
    INCISOR = "incisor"
    CANINE = "canine"
    PREMOLAR = "premolar"
    MOLAR = "molar"


def type_at(place: int) -> ToothType:
    return list(ToothType)[sum(place >= first for first in (3, 4, 6))]


def jaw_of(fdi: int) -> Jaw:
    return Jaw.UPPER if fdi // 10 in (1, 2, 5, 6) else Jaw.LOWER


def is_patients_right(fdi: int) -> bool:
    return fdi // 10 in (1, 4, 5, 8)


def typical_crown_mm(jaw: Jaw, place: int) -> float:
    return _CROWN_MM[jaw][place - 1]


def typical_root_mm(jaw: Jaw, place: int) -> float:
    return _ROOT_MM[jaw][place - 1]


def written(fdi: int, notation: Notation) -> str:
    quadrant, place = divmod(fdi, 10)
    primary = quadrant > 4
    if notation is Notation.FDI:
        return str(fdi)
    if notation is Notation.PALMER:
        return ("UR", "UL", "LL", "LR")[(quadrant - 1) % 4] + ("ABCDE"[place - 1] if primary else str(place))
    per_quadrant, clockwise = (5 if primary else 8), (quadrant - 1) % 4
    index = clockwise * per_quadrant + (place - 1 if clockwise % 2 else per_quadrant - place)
    return chr(ord("A") + index) if primary else str(index + 1)


def describe(tooth: Mark) -> str:
    """What kind of tooth it is, such as "upper molar"."""
    position = tooth.attributes.position
    kinds = {
        None: "tooth",
        Position.PRIMARY: "primary tooth",
        Position.IMPLANT: "implant",
        Position.UNERUPTED: "unerupted tooth",
        Position.REMNANT: "root remnant",
    }
    kind = type_at(position.number) if position and position.number else kinds[position]
    return f"{tooth.attributes.jaw or ''} {kind}".strip()
