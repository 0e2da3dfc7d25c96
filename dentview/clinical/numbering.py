"""FDI numbers from the teeth's types, order and gaps, the mount slot and the file's codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dentview.domain.anatomy import Tooth
from dentview.domain.marks import Jaw, Position, Side, View
from dentview.domain.mounts import FULL_MOUTH, SLOTS, Slot, slots_of
from dentview.domain.readings import ImageFacts
from dentview.domain.teeth import ARCHES, is_patients_right, jaw_of, type_at

_PLACES = np.array([fdi % 10 for fdi in ARCHES[Jaw.UPPER]])
_INDICES = np.arange(16)
_SKIPPED = _INDICES[None] - _INDICES[:, None] - 1
_NEVER = 1e4


@dataclass(frozen=True)
class Number:
    fdi: int
    assumed: bool  # nothing but the way the picture faces says which side of the mouth this is
    mesial: Side

    def name_of(self, side: Side) -> str:
        return "mesial" if side is self.mesial else "distal"


@dataclass(frozen=True)
class Numbering:
    numbers: dict[str, Number]  # by the id of the tooth's mark
    gaps: tuple[int, ...] = ()  # teeth whose place between two others is empty
    slot: Slot | None = None  # the given one, or a proposal


@dataclass(frozen=True)
class _Row:
    jaw: Jaw
    teeth: list[Tooth]
    likeness: NDArray[Any]  # cost of each tooth at each place of the arch
    gaps: list[float]  # between neighbours, in tooth widths
    across: NDArray[Any]  # from -0.5 at the picture's left edge to 0.5


def number_teeth(teeth: Sequence[Tooth], view: View | None, facts: ImageFacts) -> Numbering:
    rows = [row for jaw in Jaw if (row := _row(teeth, jaw, facts))]
    given = SLOTS.get(facts.slot or "")
    if not rows:
        return Numbering({}, slot=given)
    stated = any(tooth.mark.attributes.fdi for tooth in teeth)
    kind = view or (View.BITEWING if len(rows) == 2 else View.PERIAPICAL)
    main_jaw = max(rows, key=lambda row: sum(tooth.mark.geometry.area for tooth in row.teeth)).jaw
    slots = [s for s in slots_of(FULL_MOUTH) if s.view is kind and main_jaw in map(jaw_of, s.teeth)]
    if given and given.teeth:
        slots = [given, *slots] if stated else [given]

    def cost(slot: Slot, mirrored: bool) -> tuple[float, Slot, bool, list[list[int]]]:
        fits = [_fit(row, slot, mirrored, facts.coded_teeth) for row in rows]
        prejudice = 2.0 * (mirrored != facts.flipped) + 0.5 * (given is not None and slot is not given)
        return sum(total for total, _ in fits) + prejudice, slot, mirrored, [places for _, places in fits]

    options = [cost(slot, mirrored) for slot in slots for mirrored in (False, True)]
    if not options:
        return Numbering({}, slot=given)
    _, slot, mirrored, paths = min(options, key=lambda option: option[0])
    # Front teeth look alike in a mirror, so their slot proves no side.
    sided = given is not None and len({is_patients_right(fdi) for fdi in given.teeth}) == 1
    numbers, gaps = {}, list[int]()
    for row, path in zip(rows, paths, strict=True):
        arch = ARCHES[row.jaw]
        for tooth, index in zip(row.teeth, path, strict=True):
            fdi = tooth.mark.attributes.fdi or arch[index] + 40 * _is_primary(tooth, index)
            mesial = Side.RIGHT if is_patients_right(fdi) != mirrored else Side.LEFT
            numbers[tooth.mark.id] = Number(fdi, not (stated or sided), mesial)
        for (first, second), gap in zip(pairwise(path), row.gaps, strict=True):
            gaps += arch[min(first, second) + 1 : max(first, second)] if gap > 0.3 else ()
    return Numbering(numbers, tuple(gaps), given or slot)


def _is_primary(tooth: Tooth, index: int) -> bool:
    return bool(tooth.mark.attributes.position is Position.PRIMARY and _PLACES[index] <= 5)


def _row(teeth: Sequence[Tooth], jaw: Jaw, facts: ImageFacts) -> _Row | None:
    def belongs(tooth: Tooth) -> bool:
        attributes = tooth.mark.attributes
        if attributes.fdi:
            return jaw_of(attributes.fdi) is jaw
        return attributes.jaw is jaw and attributes.position is not Position.UNERUPTED

    members = sorted(filter(belongs, teeth), key=lambda tooth: float(tooth.centre @ tooth.picture_right))[:16]
    if not members:
        return None
    widths = [float(np.ptp(tooth.true(tooth.mark.geometry) @ tooth.across)) for tooth in members]
    gaps = [
        left.mark.geometry.distance(right.mark.geometry) / max(np.median(widths), 1)
        for left, right in pairwise(members)
    ]
    size, right = np.array([facts.width, facts.height]) * facts.scale.proportions, members[0].picture_right
    across = np.array([(tooth.centre / size - 0.5) @ right for tooth in members])
    return _Row(jaw, members, np.array([_likeness(tooth, jaw) for tooth in members]), gaps, across)


def _likeness(tooth: Tooth, jaw: Jaw) -> NDArray[Any]:
    attributes = tooth.mark.attributes
    if attributes.fdi:
        return np.where(np.array(ARCHES[jaw]) == attributes.fdi - 40 * (attributes.fdi > 50), 0, _NEVER)
    if attributes.position is Position.PRIMARY:
        return np.where(_PLACES <= 5, 0, 4.0)
    place = attributes.position.number if attributes.position else None
    if place is None:
        return np.zeros(16)
    other_type = np.array([type_at(other) != type_at(place) for other in _PLACES])
    return np.asarray((0.6 * np.abs(_PLACES - place) + 1.5 * other_type) * (attributes.score or 1) ** 2)


def _fit(row: _Row, slot: Slot, mirrored: bool, coded: Sequence[int]) -> tuple[float, list[int]]:
    """The cheapest ordered placing of a row along its arch (Viterbi)."""
    arch = ARCHES[row.jaw]
    middle = np.mean([ARCHES[jaw_of(fdi)].index(fdi) for fdi in slot.teeth])
    expected = middle + (-4 if mirrored else 4) * row.across
    costs = row.likeness + 0.1 * (_INDICES - expected[:, None]) ** 2 - 1.5 * np.isin(arch, coded)
    skipped = _SKIPPED.T if mirrored else _SKIPPED
    totals, choices = costs[0], []
    for cost, gap in zip(costs[1:], row.gaps, strict=True):
        # Neighbours drift into a gap, so a missing tooth leaves less than its width.
        steps = totals[:, None] + np.where(skipped < 0, _NEVER, 3.5 * np.abs(skipped - 1.3 * gap))
        choices.append(steps.argmin(0))
        totals = steps.min(0) + cost
    path = [int(totals.argmin())]
    for choice in reversed(choices):
        path.append(int(choice[path[-1]]))
    return float(totals.min()), path[::-1]
