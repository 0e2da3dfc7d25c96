"""The shapes that caries takes, and how it darkens a radiograph."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from dentview.domain.anatomy import Tooth
from dentview.domain.geometry import Vector, polygons, rings, unit, valid_area, xy
from dentview.domain.marks import RESTORATIONS, Depth, Label, Side
from dentview.imaging.masks import fill

_SHARE_OF_ENAMEL = {Depth.E1: (0.38, 0.48), Depth.E2: (0.7, 0.98)}
_SHARE_OF_DENTINE = {Depth.D1: (0.15, 0.3), Depth.D2: (0.4, 0.62), Depth.D3: (0.72, 0.95)}
_DARKENING = {Depth.E1: 0.27, Depth.E2: 0.27, Depth.D1: 0.25, Depth.D2: 0.28, Depth.D3: 0.35}


@dataclass(frozen=True)
class Shadow:
    outline: Any
    darkening: float  # the share of the tooth's brightness that is lost
    softness: float  # pixels


def _neck_width(tooth: Tooth) -> float | None:
    necks = tooth.points(Label.CEJ)
    return float(np.hypot(*(necks[0] - necks[1]))) if len(necks) == 2 else None


def _crossing(area: Any, start: Vector, direction: Vector, reach: float) -> tuple[float, float] | None:
    """How far from `start` a ray first enters and then leaves an area."""
    pieces = shapely.get_parts(shapely.LineString([start, start + direction * reach]).intersection(area))
    spans = [np.sort((shapely.get_coordinates(piece) - start) @ direction) for piece in pieces if piece.length]
    return min(((float(span[0]), float(span[-1])) for span in spans), default=None)


def proximal_lesion(tooth: Tooth, side: Side, depth: Depth, random: np.random.Generator) -> Shadow | None:
    """A cone from just under the contact that spreads along the junction."""
    width, neck = _neck_width(tooth), tooth.point(Label.CEJ, side)
    if not width or neck is None:
        return None
    inward = tooth.across * (1 if side is Side.LEFT else -1)
    crown_height = float(((neck - tooth.true(tooth.mark.geometry)) @ tooth.axis).max())
    outside = neck - tooth.axis * crown_height * random.uniform(0.3, 0.52) - inward * width / 2
    entry = _crossing(tooth.mark.geometry, outside, inward, width)
    if entry is None or entry[0] == 0:
        return None
    direction = unit(inward + tooth.axis * random.uniform(0, 0.35))
    return _lesion_from(tooth, outside + inward * entry[0], direction, depth, min(width, 1.1 * crown_height), random)


def occlusal_lesion(tooth: Tooth, depth: Depth, random: np.random.Generator) -> Shadow | None:
    """Under a fissure. The cusps in front of it hide the part in enamel."""
    width = _neck_width(tooth)
    if not width or depth not in _SHARE_OF_DENTINE:
        return None
    outside = np.mean(tooth.points(Label.CEJ), 0) + width * (tooth.across * random.normal(0, 0.1) - 2 * tooth.axis)
    entry = _crossing(tooth.mark.geometry, outside, tooth.axis, 2 * width)
    if entry is None:
        return None
    return _lesion_from(tooth, outside + tooth.axis * entry[0], tooth.axis, depth, width, random, cone=False)


def _lesion_from(
    tooth: Tooth,
    start: Vector,
    inward: Vector,
    depth: Depth,
    size: float,
    random: np.random.Generator,
    cone: bool = True,
) -> Shadow | None:
    enamel = _crossing(tooth.area(Label.ENAMEL), start, inward, size)
    if enamel is None or enamel[0] > 0.04 * size or enamel[1] > 0.45 * size:
        return None
    junction = enamel[1]
    along = np.array([-inward[1], inward[0]])

    def placed(steps: Any) -> Any:
        return valid_area(shapely.Polygon(start + np.asarray(steps) @ np.stack([inward, along])))

    mouth = size * random.uniform(0.07, 0.13)
    if depth in _SHARE_OF_ENAMEL:
        tip = junction * random.uniform(*_SHARE_OF_ENAMEL[depth])
        outline = placed(
            [
                (-mouth, -1.2 * mouth),
                (0, -mouth),
                (tip, -0.3 * mouth),
                (tip, 0.3 * mouth),
                (0, mouth),
                (-mouth, 1.2 * mouth),
            ]
        )
    else:
        pulp = tooth.area(Label.PULP)
        dentine = 0.3 * size if pulp.is_empty else pulp.distance(shapely.Point(start + inward * junction))
        reach = min(dentine, 0.5 * size) * random.uniform(*_SHARE_OF_DENTINE[depth])
        spread = max(mouth * 1.15, reach * random.uniform(0.7, 1.1))
        body = _blob(random) * [reach, spread]
        body[:, 0] = junction + np.where(body[:, 0] < 0, 0.35, 1) * body[:, 0]
        outline = placed(body)
        if cone:
            waist = mouth * random.uniform(0.5, 0.8) + 0.2 * reach
            outline = outline.union(
                placed([(-mouth, -1.3 * mouth), (junction, -waist), (junction, waist), (-mouth, 1.3 * mouth)])
            )
    if outline.distance(tooth.area(*RESTORATIONS)) < 0.03 * size:
        return None
    return _shadow(outline.intersection(tooth.mark.geometry), _DARKENING[depth], size, random)


def recurrent_lesion(tooth: Tooth, random: np.random.Generator) -> Shadow | None:
    """In the dentine at a restoration's margin nearest to the neck."""
    width, restored = _neck_width(tooth), tooth.area(*RESTORATIONS)
    if not width or restored.is_empty:
        return None
    neck = shapely.Point(tooth.points(Label.CEJ)[random.integers(2)])
    margin = xy(shapely.get_point(shapely.shortest_line(restored, neck), 0))
    radii = width * random.uniform(0.1, 0.24) * np.array([1, random.uniform(0.65, 1)])
    centre = margin + unit(tooth.centre - margin) * radii[1] * 0.6
    blob = valid_area(shapely.Polygon(centre + (_blob(random) * radii) @ np.stack([tooth.across, tooth.axis])))
    return _shadow(blob.intersection(tooth.mark.geometry).difference(restored), 0.32, width, random)


def cervical_burnout(tooth: Tooth, side: Side, random: np.random.Generator) -> Shadow | None:
    """The harmless dark wedge between enamel and crest that is mistaken for caries."""
    width, neck, crest = _neck_width(tooth), tooth.point(Label.CEJ, side), tooth.point(Label.CREST, side)
    if not width or neck is None or crest is None:
        return None
    inward = tooth.across * (1 if side is Side.LEFT else -1) * width
    tip = (neck + crest) / 2 + inward * random.uniform(0.1, 0.22)
    wedge = shapely.MultiPoint(
        [neck - 0.1 * inward, neck - 0.08 * width * tooth.axis, tip, crest, crest - 0.1 * inward]
    )
    outline = wedge.convex_hull.intersection(tooth.mark.geometry).difference(tooth.area(Label.ENAMEL, *RESTORATIONS))
    return _shadow(outline, 0.15, 2 * width, random)


def _blob(random: np.random.Generator) -> Vector:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    radius = 1 + sum(0.07 * random.normal() * np.cos(lobes * angles + random.uniform(0, 7)) for lobes in (2, 3, 4))
    return np.stack([radius * np.cos(angles), radius * np.sin(angles)], 1)


def _shadow(outline: Any, darkening: float, size: float, random: np.random.Generator) -> Shadow | None:
    largest = max(polygons(outline), key=lambda part: part.area, default=None)
    if largest is None or largest.area < 0.004 * size**2:
        return None
    softness = min(size * random.uniform(0.015, 0.035), 0.16 * largest.area**0.5)
    return Shadow(largest, darkening * random.uniform(0.7, 1.35), softness)


def darken(grey: NDArray[Any], shadow: Shadow, tooth: Tooth, random: np.random.Generator) -> None:
    """Takes attenuation out of an 8-bit picture in place, and keeps its grain."""
    left, top, right, bottom = np.rint(shadow.outline.buffer(4 * shadow.softness + 2).bounds).astype(int).clip(0)
    patch = grey[top:bottom, left:right]
    if not patch.size:
        return
    height, width = patch.shape

    def soft(area: Any, sigma: float) -> NDArray[Any]:
        mask = fill([ring - (left, top) for ring in rings(area)], width, height)
        return cv2.GaussianBlur(mask.astype(np.float32) / 255, (0, 0), max(sigma, 0.5))

    mottle = cv2.resize(random.normal(1, 0.13, (7, 7)), (width, height), interpolation=cv2.INTER_CUBIC)
    lost = (0.65 * soft(shadow.outline, shadow.softness) + 0.45 * soft(shadow.outline, 2 * shadow.softness)) * mottle
    lost *= soft(tooth.mark.geometry, 1) * (1 - soft(tooth.area(*RESTORATIONS), 1))
    above_air = np.maximum(cv2.GaussianBlur(patch.astype(np.float32), (0, 0), 2) - np.percentile(grey[::8, ::8], 3), 0)
    patch[:] = np.clip(patch - shadow.darkening * lost * above_air, 0, 255).round()
