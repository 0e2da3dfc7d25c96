"""Millimetres per pixel for judging thresholds: the real scale, else one from typical teeth."""

from collections.abc import Sequence

import numpy as np
import shapely

from dentview.domain.anatomy import Tooth
from dentview.domain.geometry import Vector
from dentview.domain.marks import Jaw, Label
from dentview.domain.readings import ImageFacts
from dentview.domain.scale import Scale
from dentview.domain.teeth import typical_crown_mm, typical_root_mm

RECEPTOR_LENGTHS_MM = (12, 120)


def believable_scale(facts: ImageFacts) -> Scale:
    """Converters write spacings such as 1 mm. No intraoral image has those, so they count as none."""
    longest = facts.scale.mm(max(facts.width, facts.height * facts.scale.pixel_aspect))
    if longest is None or RECEPTOR_LENGTHS_MM[0] <= longest <= RECEPTOR_LENGTHS_MM[1]:
        return facts.scale
    return Scale(pixel_aspect=facts.scale.pixel_aspect)


def typical_mm(tooth: Tooth) -> tuple[float, float] | None:
    """Crown and root, for a permanent tooth. One of unknown place counts as a premolar."""
    attributes = tooth.mark.attributes
    place = attributes.position.number if attributes.position else 5
    if place is None:
        return None
    jaw = attributes.jaw or Jaw.LOWER
    return typical_crown_mm(jaw, place), typical_root_mm(jaw, place)


def extreme(tooth: Tooth, direction: Vector) -> Vector:
    """The point of the outline that lies furthest that way, in true proportions."""
    outline = tooth.true(tooth.mark.geometry)
    return np.asarray(outline[(outline @ direction).argmax()])


def crown_height(tooth: Tooth, facts: ImageFacts) -> float | None:
    necks, tip = tooth.points(Label.CEJ), extreme(tooth, -tooth.axis)
    if not necks or not shapely.contains_xy(facts.interior, *(tip / tooth.scale.proportions)):
        return None
    height = float((np.mean(necks, 0) - tip) @ tooth.axis)
    return height if height > 1 else None


def root_length(tooth: Tooth) -> float | None:
    necks, apices = tooth.points(Label.CEJ), tooth.points(Label.APEX)
    length = float((np.mean(apices, 0) - np.mean(necks, 0)) @ tooth.axis) if necks and apices else 0
    return length if length > 1 else None


def judging_mm_per_pixel(teeth: Sequence[Tooth], facts: ImageFacts) -> float | None:
    if (real := believable_scale(facts).mm_across) is not None:
        return real
    sized = [(tooth, sizes) for tooth in teeth if (sizes := typical_mm(tooth))]
    ratios = [root / length for tooth, (_, root) in sized if (length := root_length(tooth))]
    ratios = ratios or [crown / height for tooth, (crown, _) in sized if (height := crown_height(tooth, facts))]
    return float(np.median(ratios)) if ratios else None
