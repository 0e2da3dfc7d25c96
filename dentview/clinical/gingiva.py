"""The gums of the twelve front teeth in a photograph: sites, their states and a summary."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from statistics import fmean

import numpy as np

from dentview.domain.marks import GumPart, Jaw, Label, Mark, Review, having
from dentview.domain.orientation import Orientation
from dentview.domain.teeth import FRONT_TEETH, Notation, jaw_of, written
from dentview.domain.wording import counted

LEAST_SURE_SCORE = 0.65
GRADES = ("normal", "mild, in part", "mild, throughout", "moderate", "severe")  # Modified Gingival Index
# Distal, middle and mesial of 11, then the reverse of 21. Each half of the papilla between them is a site.
PAPER_SITES = ("12-11", "11", "11-21", "11-21", "21", "21-22")

Bounds = tuple[float, float, float, float]  # left, top, right, bottom


def site_name(*teeth: int) -> str:
    """One tooth names its margin. Two, from the patient's right to left, name the papilla between them."""
    return "-".join(map(str, teeth))


def teeth_of(site: str) -> tuple[int, ...]:
    return tuple(map(int, site.split("-")))


def part_of(site: str) -> GumPart:
    return GumPart.PAPILLA if "-" in site else GumPart.MARGIN


def written_site(site: str, notation: Notation) -> str:
    return "-".join(written(tooth, notation) for tooth in teeth_of(site))


def sites_along(teeth: Sequence[int]) -> tuple[str, ...]:
    """Margins and papillae in turn."""
    rest = (site for first, second in pairwise(teeth) for site in (site_name(first, second), site_name(second)))
    return (site_name(teeth[0]), *rest)


SITES = {jaw: sites_along(teeth) for jaw, teeth in FRONT_TEETH.items()}


class State(StrEnum):
    INFLAMED = "inflamed"
    NOT_INFLAMED = "not inflamed"
    UNSURE = "unsure"


def state_of(gum: Mark) -> State:
    if gum.attributes.grade is None or is_doubtful(gum):
        return State.UNSURE
    return State.INFLAMED if gum.attributes.grade > 0 else State.NOT_INFLAMED


def is_doubtful(gum: Mark) -> bool:
    score = gum.attributes.score
    unproven = gum.review is Review.PROPOSED and score is not None and score < LEAST_SURE_SCORE
    return unproven or gum.attributes.certainty == "doubt"


@dataclass(frozen=True)
class GumSite:
    mark: Mark

    @property
    def name(self) -> str | None:
        return self.mark.attributes.site

    @property
    def jaw(self) -> Jaw | None:
        return jaw_of(teeth_of(self.name)[0]) if self.name else None

    @property
    def grade(self) -> int | None:
        return self.mark.attributes.grade

    @property
    def state(self) -> State:
        return state_of(self.mark)


def gum_sites(marks: Iterable[Mark]) -> list[GumSite]:
    """The upper jaw and then the lower, each from the patient's right to left. Boxes with no name come last."""
    places = {tooth: place for place, tooth in enumerate((*FRONT_TEETH[Jaw.UPPER], *FRONT_TEETH[Jaw.LOWER]))}

    def order(site: GumSite) -> float:
        return fmean(places.get(tooth, len(places)) for tooth in teeth_of(site.name)) if site.name else 99

    return sorted(map(GumSite, having(marks, Label.GUM)), key=order)


def paper_sites(sites: Sequence[GumSite]) -> list[GumSite]:
    """Those of the paper's six that were found. The papilla 11-21 comes twice, once for each half."""
    return [site for name in PAPER_SITES for site in sites if site.name == name]


@dataclass(frozen=True)
class GumSummary:
    """Unsure sites stay out of the share. Their grades do count in the mean, which would else lose most mild ones."""

    inflamed: int
    not_inflamed: int
    unsure: int
    mean_grade: float | None

    @property
    def decided(self) -> int:
        return self.inflamed + self.not_inflamed

    @property
    def inflamed_percent(self) -> float | None:
        return 100 * self.inflamed / self.decided if self.decided else None

    def __str__(self) -> str:
        parts = []
        if self.inflamed_percent is not None:
            parts.append(f"{self.inflamed} of {counted(self.decided, 'site')} inflamed ({self.inflamed_percent:.0f} %)")
        if self.unsure:
            parts.append(f"{self.unsure} more unsure" if self.decided else f"{counted(self.unsure, 'site')} unsure")
        if self.mean_grade is not None:
            parts.append(f"mean grade {self.mean_grade:.1f}")
        return ", ".join(parts) or "no sites"


def summarise(sites: Sequence[GumSite]) -> GumSummary:
    states = [site.state for site in sites]
    grades = [site.grade for site in sites if site.grade is not None]
    inflamed, not_inflamed, unsure = map(states.count, State)
    return GumSummary(inflamed, not_inflamed, unsure, fmean(grades) if grades else None)


def paper_region(crowns: Sequence[Bounds], width: float, height: float, turns: int = 0) -> Bounds | None:
    """The crop of the paper's section 2.4, in a picture that `turns` clockwise quarter turns set upright.

    The box around all crowns grows by half its height upwards and downwards, within the picture.
    Of that, the middle half of the width and the upper two thirds are kept.
    """
    if not len(crowns):
        return None
    upright = Orientation(turns)
    offset = upright.offset(width, height)
    corners = np.reshape(crowns, (-1, 2)) @ upright.matrix.T + offset
    (left, top), (right, bottom) = corners.min(0), corners.max(0)
    growth, quarter = (bottom - top) / 2, (right - left) / 4
    top, bottom = max(top - growth, 0), min(bottom + growth, width if turns % 2 else height)
    kept = (
        np.array([[left + quarter, top], [right - quarter, top + (bottom - top) * 2 / 3]]) - offset
    ) @ upright.matrix
    (left, top), (right, bottom) = kept.min(0).tolist(), kept.max(0).tolist()
    return left, top, right, bottom
