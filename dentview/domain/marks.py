"""Marks: what a model or a person says about an image."""

import uuid
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from shapely import Geometry, Point


class Label(StrEnum):
    VIEW = "view"
    FAULT = "fault"
    SAME_TEETH = "same_teeth"
    BONE = "bone"
    CONE_CUT = "cone_cut"
    TOOTH = "tooth"
    CEJ = "cej"
    CREST = "crest"
    APEX = "apex"
    ENAMEL = "enamel"
    PULP = "pulp"
    METAL_RESTORATION = "metal_restoration"
    TOOTH_COLOURED_RESTORATION = "tooth_coloured_restoration"
    ROOT_FILLING = "root_filling"
    CARIES = "caries"
    CROWN = "crown"
    GUM = "gum"
    REGION = "region"
    POINT = "point"
    NOTE = "note"
    LENGTH = "length"
    ANGLE = "angle"

    @property
    def caption(self) -> str:
        special = {"cej": "CEJ", "tooth_coloured_restoration": "Tooth-coloured restoration"}
        return special.get(self.value, self.value.replace("_", " ").capitalize())


LANDMARKS = (Label.CEJ, Label.CREST, Label.APEX)
RESTORATIONS = (Label.METAL_RESTORATION, Label.TOOTH_COLOURED_RESTORATION)
STRUCTURES = (Label.ENAMEL, Label.PULP, *RESTORATIONS, Label.ROOT_FILLING)
TOOTH_PARTS = (*LANDMARKS, *STRUCTURES, Label.CARIES)
TAGS = (Label.VIEW, Label.FAULT, Label.SAME_TEETH)
POINTS = (*LANDMARKS, Label.POINT, Label.NOTE)
LINES = (Label.LENGTH, Label.ANGLE)
BOXES = (Label.CROWN, Label.GUM)
UNREAD_PHOTO = "it is a colour photograph"  # a view tag's text where no photo network has looked


class View(StrEnum):
    PERIAPICAL = "periapical"
    BITEWING = "bitewing"
    PHOTO = "photo"
    OTHER = "other"


class Side(StrEnum):
    """Left or right in the picture once it is turned upright."""

    LEFT = "left"
    RIGHT = "right"

    @property
    def opposite(self) -> "Side":
        return Side.RIGHT if self is Side.LEFT else Side.LEFT


class Jaw(StrEnum):
    UPPER = "upper"
    LOWER = "lower"


class Position(StrEnum):
    """A permanent tooth's place from the midline, or what stands there instead."""

    CENTRAL_INCISOR = "1"
    LATERAL_INCISOR = "2"
    CANINE = "3"
    FIRST_PREMOLAR = "4"
    SECOND_PREMOLAR = "5"
    FIRST_MOLAR = "6"
    SECOND_MOLAR = "7"
    THIRD_MOLAR = "8"
    PRIMARY = "primary"
    IMPLANT = "implant"
    UNERUPTED = "unerupted"
    REMNANT = "remnant"

    @property
    def number(self) -> int | None:
        return int(self.value) if self.value.isdigit() else None


class Contact(StrEnum):
    OPEN = "open"
    OVERLAP = "overlap"
    FREE = "free"


class Depth(StrEnum):
    E1 = "E1"
    E2 = "E2"
    D1 = "D1"
    D2 = "D2"
    D3 = "D3"


class GumPart(StrEnum):
    MARGIN = "margin"
    PAPILLA = "papilla"


class Review(StrEnum):
    PROPOSED = "proposed"
    ACCEPTED = "accepted"
    EDITED = "edited"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Source:
    """A person, or a model and its version."""

    name: str
    model_version: str | None = None

    @property
    def is_model(self) -> bool:
        return self.model_version is not None


@dataclass(frozen=True)
class Attributes:
    kind: str | None = None
    id: str | None = None
    turns: int | None = None  # clockwise quarter turns that set the picture upright
    stretch: float | None = None  # how many times longer than life the teeth look
    jaw: Jaw | None = None
    position: Position | None = None
    fdi: int | None = None
    side: Side | None = None
    contact: Contact | None = None
    depth: Depth | None = None
    tooth: int | None = None  # the FDI number of a crown in a photograph
    site: str | None = None  # "11" for a margin, "11-21" for a papilla, from the patient's right to left
    part: GumPart | None = None
    grade: int | None = None  # Modified Gingival Index, 0 to 4
    certainty: str | None = None
    score: float | None = None
    text: str | None = None

    def as_text(self) -> dict[str, str]:
        return {name: str(value) for name, value in vars(self).items() if value is not None}

    @classmethod
    def from_text(cls, values: Mapping[str, str]) -> Self:
        """Raises ValueError for a value that its attribute cannot have."""
        known = {name: text for name, text in values.items() if name in _PARSERS and text.strip()}
        return cls(**{name: _PARSERS[name](text) for name, text in known.items()})


def _word(text: str) -> str:
    return text.strip().lower()


_PARSERS: dict[str, Callable[[str], Any]] = {
    "kind": _word,
    "id": str,
    "turns": int,
    "stretch": float,
    "jaw": lambda text: Jaw(_word(text)),
    "position": lambda text: Position(_word(text)),
    "fdi": int,
    "side": lambda text: Side(_word(text)),
    "contact": lambda text: Contact(_word(text)),
    "depth": lambda text: Depth(text.strip().upper()),
    "tooth": int,
    "site": _word,
    "part": lambda text: GumPart(_word(text)),
    "grade": int,
    "certainty": _word,
    "score": float,
    "text": str,
}


def new_id() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True)
class Mark:
    """Geometry is in pixels of the decoded image, from the corner of its first pixel."""

    label: Label
    geometry: Any = None  # shapely; None for a tag
    attributes: Attributes = Attributes()
    tooth_id: str | None = None
    source: Source = Source("unknown")
    review: Review = Review.PROPOSED
    id: str = field(default_factory=new_id)
    proposal: Any = None  # the geometry that a model gave, once a person has changed it

    def with_attributes(self, **changes: Any) -> "Mark":
        return replace(self, attributes=replace(self.attributes, **changes))

    def with_geometry(self, geometry: Geometry) -> "Mark":
        return replace(self, geometry=geometry)


def having(marks: Iterable[Mark], *labels: Label) -> list[Mark]:
    return [mark for mark in marks if mark.label in labels]


def parts_of(tooth: Mark, marks: Iterable[Mark], *labels: Label) -> list[Mark]:
    return [mark for mark in marks if mark.tooth_id == tooth.id and mark.label in labels]


def landmark(tooth: Mark, marks: Iterable[Mark], label: Label, side: Side) -> Mark | None:
    found = [mark for mark in parts_of(tooth, marks, label) if mark.attributes.side is side]
    return found[-1] if found and isinstance(found[-1].geometry, Point) else None


def standing(marks: Iterable[Mark]) -> list[Mark]:
    """The marks that count: neither rejected nor part of a rejected tooth."""
    marks = list(marks)
    rejected = {mark.id for mark in marks if mark.review is Review.REJECTED}
    return [mark for mark in marks if mark.id not in rejected and mark.tooth_id not in rejected]


def view_of(marks: Iterable[Mark]) -> View | None:
    kinds = [mark.attributes.kind for mark in having(marks, Label.VIEW)]
    return next((view for view in View if view in kinds), None)


def upright_turns(marks: Iterable[Mark]) -> int:
    return next((mark.attributes.turns or 0 for mark in having(marks, Label.VIEW)), 0)


def is_box(mark: Mark) -> bool:
    """Other data sets outline crowns, and on radiographs too. Those keep their shape."""
    return mark.label in BOXES and bool(mark.geometry.equals(mark.geometry.envelope))


def box_identity(box: Mark) -> str | None:
    """A gum's site, or a crown's number."""
    attributes = box.attributes
    return attributes.site if box.label is Label.GUM else str(attributes.tooth) if attributes.tooth else None


def says_unread_photo(mark: Mark) -> bool:
    return mark.label is Label.VIEW and mark.attributes.text == UNREAD_PHOTO
