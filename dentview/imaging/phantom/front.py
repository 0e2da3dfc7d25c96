"""Drawn teeth as a camera sees them from the front, in millimetres from the midline and from the bite."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from dentview.domain.marks import Attributes, GumPart, Jaw, Label, Mark
from dentview.domain.teeth import ARCHES, FRONT_TEETH
from dentview.imaging.phantom.mouth import DRAWN

Line = NDArray[Any]
# From the central incisor to the second molar, foreshortened by the curve of the arch.
_WIDTHS = {Jaw.UPPER: (8.5, 6, 5.2, 3.5, 2.8, 2.4, 1.6), Jaw.LOWER: (5.3, 5.4, 5.3, 4.4, 3.6, 3.2, 2.4)}
_NECKS = {Jaw.UPPER: (9.6, 8.4, 9.3, 7.6, 6.6, 5.8, 5), Jaw.LOWER: (7.6, 7.7, 8.3, 6.6, 5.4, 4.4, 3.6)}
_EDGES = {Jaw.UPPER: (-0.7, 0, -0.4, 0.1, 0.3, 0.4, 0.5), Jaw.LOWER: (-1, -1, -1.3, -1.4, -1.5, -1.6, -1.6)}


@dataclass(frozen=True)
class Crown:
    """Its neck and its biting edge are distances from the bite, towards its own jaw."""

    fdi: int
    left: float
    right: float
    neck: float
    edge: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


@dataclass(frozen=True)
class Row:
    """One jaw's crowns from left to right, the tips of the papillae around them, and grades by site."""

    jaw: Jaw
    crowns: tuple[Crown, ...]
    tips: Line
    grades: Mapping[str, int]

    @property
    def outwards(self) -> int:
        return -1 if self.jaw is Jaw.UPPER else 1

    def across(self, x: Line) -> Line:
        """From -1 to 1 over each crown."""
        return np.asarray(np.clip(2 * (x - self._each("centre", x)) / self._each("width", x), -1, 1))

    def neck_line(self, x: Line) -> Line:
        return np.asarray(np.interp(x, [crown.centre for crown in self.crowns], [crown.neck for crown in self.crowns]))

    def gum_line(self, x: Line) -> Line:
        """Scalloped. A swollen papilla is blunter, and covers more of the crowns."""
        across = self.across(x)
        tip = self.tips[self._index(x) + (across > 0)]
        fall = 1 - (1 - np.abs(across) ** (2.6 - 0.2 * self.grade_at(x))) ** (0.6 + 0.09 * self.grade_at(x))
        return np.asarray(self._each("neck", x) * (1 - fall) + tip * fall)

    def edge_line(self, x: Line) -> Line:
        across, pointed = np.abs(self.across(x)), self._each("fdi", x) % 10 >= 3
        return np.asarray(self._each("edge", x) + np.where(pointed, 1.5 * across**1.6, 0.9 * across**8))

    def grade_at(self, x: Line) -> Line:
        places, grades = [], []
        for crown, following in pairwise(self.crowns):
            places += [crown.centre - 0.15 * crown.width, crown.centre + 0.15 * crown.width]
            places += [crown.right - 0.12 * crown.width, crown.right + 0.12 * following.width]
            grades += 2 * [self.grades.get(str(crown.fdi), 0)] + 2 * [self.grades.get(_between(crown, following), 0)]
        return np.asarray(np.interp(x, places, grades))

    def marks(self) -> list[Mark]:
        """A margin's box caps its crown. A papilla's runs from the level of the necks to its tip."""
        front = [(index, crown) for index, crown in enumerate(self.crowns) if crown.fdi in FRONT_TEETH[self.jaw]]
        marks = []
        for _, crown in front:
            edge = crown.edge if self.jaw is Jaw.UPPER else 0.2  # the rest is behind the upper teeth
            marks.append(
                self._box(Label.CROWN, crown.centre, crown.width, edge, crown.neck, Attributes(tooth=crown.fdi))
            )
            near, far = crown.neck - 0.075 * crown.width, crown.neck + 1.2 + 0.2 * crown.width
            marks.append(self._gum(str(crown.fdi), GumPart.MARGIN, crown.centre, 0.68 * crown.width, near, far))
        for (_, first), (index, second) in pairwise(front):
            width, necks = 0.27 * (first.width + second.width), (first.neck + second.neck) / 2
            marks.append(
                self._gum(_between(first, second), GumPart.PAPILLA, first.right, width, self.tips[index], necks)
            )
        return marks

    def _gum(self, site: str, part: GumPart, centre: float, width: float, near: float, far: float) -> Mark:
        attributes = Attributes(site=site, part=part, grade=self.grades.get(site, 0), certainty="sure")
        return self._box(Label.GUM, centre, width, near, far, attributes)

    def _box(self, label: Label, centre: float, width: float, near: float, far: float, attributes: Attributes) -> Mark:
        top, bottom = sorted((self.outwards * near, self.outwards * far))
        return Mark(label, shapely.box(centre - width / 2, top, centre + width / 2, bottom), attributes, source=DRAWN)

    def _index(self, x: Line) -> Line:
        return np.searchsorted([crown.right for crown in self.crowns[:-1]], x)

    def _each(self, name: str, x: Line) -> Line:
        return np.asarray(np.array([getattr(crown, name) for crown in self.crowns])[self._index(x)])


def _between(first: Crown, second: Crown) -> str:
    return f"{first.fdi}-{second.fdi}"


def lay_out(seed: int, grades: Mapping[str, int] | None) -> dict[Jaw, Row]:
    random = np.random.default_rng([seed, 2])
    usual_grade = random.choice([-1, 0, 0.8, 1.8, 2.8])
    rows = {}
    for jaw, arch in ARCHES.items():
        teeth = arch[1:-1]
        places = [fdi % 10 - 1 for fdi in teeth]
        widths = np.take(_WIDTHS[jaw], places) * random.normal(1, 0.035, len(teeth))
        necks = np.take(_NECKS[jaw], places) * random.uniform(0.9, 1.1) + random.normal(0, 0.25, len(teeth))
        edges = np.take(_EDGES[jaw], places) + random.normal(0, 0.12, len(teeth))
        sides = np.cumsum([0, *widths]) - widths[: len(teeth) // 2].sum() + random.normal(0, 0.3)
        crowns = tuple(map(Crown, teeth, sides[:-1], sides[1:], necks, edges))
        depths = random.uniform(0.47, 0.6) * np.convolve(widths, [0.5, 0.5])
        tips = np.convolve(np.pad(necks, 1, "edge"), [0.5, 0.5], "valid") - depths
        names = [name for pair in pairwise(crowns) for name in (str(pair[0].fdi), _between(*pair))]
        drift = np.convolve(random.normal(0, 0.6, len(names)), [0.7, 1, 0.7], "same")
        chosen = dict(zip(names, np.clip(np.rint(usual_grade + drift), 0, 4).astype(int).tolist(), strict=True))
        rows[jaw] = Row(jaw, crowns, tips, chosen if grades is None else grades)
    return rows
