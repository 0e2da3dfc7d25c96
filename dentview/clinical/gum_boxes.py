"""Naming the boxes of a photograph: from their place among the crowns, or from what a file says."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from dentview.clinical.gingiva import GRADES, part_of, site_name, teeth_of
from dentview.domain.geometry import Vector, xy
from dentview.domain.marks import Attributes, Jaw, Label, Mark, having, upright_turns
from dentview.domain.orientation import Orientation
from dentview.domain.teeth import FRONT_TEETH, PERMANENT, PRIMARY, is_patients_right, jaw_of

# Where a site's centre lies, in crown widths from the neck towards the root.
_MARGIN_OFFSET, _PAPILLA_OFFSET = 0.16, -0.28
_REACH = 0.8  # crown widths


def _from_patients_right(fdi: int) -> int:
    return -(fdi % 10) if is_patients_right(fdi) else fdi % 10


def towards_root(jaw: Jaw, marks: Sequence[Mark]) -> Vector:
    return np.asarray(Orientation(upright_turns(marks)).matrix[1] * (-1 if jaw is Jaw.UPPER else 1))


def size_along(box: Mark, direction: Vector) -> float:
    return float(np.ptp(np.reshape(box.geometry.bounds, (2, 2)) @ direction))


def _crowns_by_number(marks: Sequence[Mark], jaw: Jaw) -> dict[int, Mark]:
    crowns = {fdi: crown for crown in having(marks, Label.CROWN) if (fdi := crown.attributes.tooth)}
    return {fdi: crowns[fdi] for fdi in sorted(crowns, key=_from_patients_right) if jaw_of(fdi) is jaw}


def site_at(place: Vector, marks: Sequence[Mark]) -> str | None:
    """The margin or papilla that lies nearest, judged by the numbered crowns. None if all are far."""
    distances = {}
    for jaw in Jaw:
        crowns, outwards = _crowns_by_number(marks, jaw), towards_root(jaw, marks)
        widths = {fdi: max(size_along(crown, outwards[::-1]), 1) for fdi, crown in crowns.items()}
        necks = {fdi: xy(c.geometry.centroid) + outwards * size_along(c, outwards) / 2 for fdi, c in crowns.items()}
        for fdi in crowns:
            centre = necks[fdi] + outwards * _MARGIN_OFFSET * widths[fdi]
            distances[site_name(fdi)] = np.hypot(*(place - centre)), widths[fdi]
        for first, second in pairwise(crowns):
            width = (widths[first] + widths[second]) / 2
            contact = (necks[first] * widths[second] + necks[second] * widths[first]) / (2 * width)
            centre = contact + outwards * _PAPILLA_OFFSET * width
            distances[site_name(first, second)] = np.hypot(*(place - centre)), width
    near = {site: distance for site, (distance, width) in distances.items() if distance < _REACH * width}
    return min(near, key=near.__getitem__, default=None)


def tooth_at(place: Vector, marks: Sequence[Mark]) -> int | None:
    """The front tooth beside the nearest numbered crown of about that height in the picture, if its number is free."""
    guesses = []
    for jaw, teeth in FRONT_TEETH.items():
        crowns, outwards = _crowns_by_number(marks, jaw), towards_root(jaw, marks)
        right = Orientation(upright_turns(marks)).matrix[0]
        for fdi in crowns.keys() & teeth:
            offset = place - xy(crowns[fdi].geometry.centroid)
            beside = teeth.index(fdi) + (1 if offset @ right > 0 else -1)
            level = abs(offset @ outwards) < size_along(crowns[fdi], outwards) / 2
            if level and 0 <= beside < len(teeth) and teeth[beside] not in crowns:
                guesses.append((np.hypot(*offset) / max(size_along(crowns[fdi], right), 1), teeth[beside]))
    return min(guesses)[1] if guesses and min(guesses)[0] < 1 + _REACH else None


def checked(attributes: Attributes) -> Attributes:
    """With the site in order and its part stated. Raises ValueError for a grade, tooth or site that cannot be."""
    known = (*PERMANENT, *PRIMARY)
    if attributes.grade not in (None, *range(len(GRADES))):
        raise ValueError(f"{attributes.grade} is no grade from 0 to {len(GRADES) - 1}")
    if attributes.tooth not in (None, *known):
        raise ValueError(f"{attributes.tooth} is no FDI tooth number")
    if attributes.site is None:
        return attributes
    teeth = teeth_of(attributes.site) if re.fullmatch(r"\d\d(-\d\d)?", attributes.site) else (0,)
    if not set(teeth) <= set(known) or len(set(teeth)) < len(teeth) or jaw_of(teeth[0]) is not jaw_of(teeth[-1]):
        raise ValueError(f'"{attributes.site[:20]}" is no gum site, such as 11 or 11-21')
    site = site_name(*sorted(teeth, key=_from_patients_right))
    if attributes.part not in (None, part_of(site)):
        raise ValueError(f"the site {site} is no {attributes.part}")
    return replace(attributes, site=site, part=part_of(site))
