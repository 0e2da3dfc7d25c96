"""One drawn tooth in millimetres: x across it, y from the biting edge towards the apex."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from dentview.domain.geometry import Vector, union, valid_area
from dentview.domain.marks import Jaw, Label, Side
from dentview.domain.teeth import ToothType, jaw_of, type_at, typical_crown_mm, typical_root_mm

_WIDTH_MM = {Jaw.UPPER: (8.5, 6.5, 7.5, 7, 6.8, 10.2, 9.4, 8.5), Jaw.LOWER: (5.2, 5.7, 7, 7, 7.2, 11.2, 10.5, 10)}
# Half of each biting edge, from its middle outwards, in shares of half-width and crown height.
_BITING_EDGES = {
    ToothType.INCISOR: [(0, 0), (0.6, 0), (0.97, 0.01)],
    ToothType.CANINE: [(0, -0.02), (0.3, 0.06), (0.85, 0.2)],
    ToothType.PREMOLAR: [(0, -0.02), (0.35, 0.06), (0.8, 0.16)],
    ToothType.MOLAR: [(0, 0.14), (0.15, 0.09), (0.45, -0.04), (0.85, 0.1)],
}


@dataclass(frozen=True)
class ToothShape:
    outline: Any
    enamel: Any
    pulp: Any
    canals: Any
    width: float
    crown_height: float
    apices: dict[Side, Vector]

    def surface(self, side: Side, below_cej: float) -> Vector:
        """The point of the outline that lies this far apical of the CEJ."""
        level = self.crown_height + below_cej
        cut = shapely.get_coordinates(self.outline.intersection(shapely.LineString([(-20, level), (20, level)])))
        return np.asarray(cut[cut[:, 0].argmin() if side is Side.LEFT else cut[:, 0].argmax()])

    def structures(self, treatment: str, side: Side) -> dict[Label, Any]:
        """Treatments are "", "amalgam", "composite" and "crown", which has a root filling."""
        if treatment == "crown":
            crown = self.outline.intersection(shapely.box(-20, -5, 20, self.crown_height))
            return {Label.METAL_RESTORATION: crown, Label.ROOT_FILLING: self.canals.difference(crown)}
        structures = {Label.ENAMEL: self.enamel, Label.PULP: self.pulp}
        if treatment:
            sign, half, height = (-1 if side is Side.LEFT else 1), self.width / 2, self.crown_height
            cavity = shapely.box(-0.45 * half, -1, 0.45 * half, 0.38 * height)
            if treatment == "composite":
                cavity = cavity.union(shapely.box(sign * 0.4 * half, -1, sign * 2 * half, 0.62 * height))
            filling = valid_area(cavity.buffer(-0.6).buffer(0.7).intersection(self.outline))
            label = Label.METAL_RESTORATION if treatment == "amalgam" else Label.TOOTH_COLOURED_RESTORATION
            structures = {name: valid_area(area.difference(filling)) for name, area in structures.items()}
            structures[label] = filling
        return structures


def _rounded(corners: Any) -> Any:
    """Chaikin's corner cutting."""
    points = np.asarray(corners, float)
    for _ in range(2):
        following = np.roll(points, -1, 0)
        points = np.stack([0.75 * points + 0.25 * following, 0.25 * points + 0.75 * following], 1).reshape(-1, 2)
    return valid_area(shapely.Polygon(points))


def _mirrored(half: list[tuple[float, float]]) -> list[tuple[float, float]]:
    return half + [(-x, y) for x, y in reversed(half) if x]


def draw_tooth(fdi: int, random: np.random.Generator) -> ToothShape:
    jaw, place = jaw_of(fdi), fdi % 10
    kind, molar = type_at(place), place >= 6
    half = _WIDTH_MM[jaw][place - 1] / 2 * random.uniform(0.95, 1.05)
    crown = typical_crown_mm(jaw, place) * random.uniform(0.88, 0.98)
    root = typical_root_mm(jaw, place) * random.uniform(0.96, 1.04)
    neck = half * (0.8 if molar else 0.7) * random.uniform(0.95, 1.04)
    bend = random.normal(0, 0.5) + (-0.8 if fdi // 10 in (1, 4) else 0.8)  # roots lean distally

    edge = [(x * half, y * crown) for x, y in _BITING_EDGES[kind]]
    contact = 0.22 if kind is ToothType.INCISOR else 0.38
    flank = [(1.025 * half, contact * crown), (0.6 * half + 0.4 * neck, 0.72 * crown), (neck, crown)]
    if molar:
        tip = neck * random.uniform(0.5, 0.8) * (1 if place == 6 else 0.75)
        roots = [(neck, 0.15), (max(neck * 0.97, tip + 1.4), 0.5), (tip + 1.1, 0.86), (tip + 0.3, 1.01)]
        roots += [(tip - 0.8, 1), (max(tip - 1.4, 0.4), 0.68), (0.7, 0.36), (0, 0.27)]
    else:
        tip = 0.0
        roots = [(0.96 * neck, 0.15), (0.8 * neck, 0.5), (0.48 * neck, 0.85), (0.22 * neck, 1), (0, 1.005)]

    def bent(area: Any) -> Any:
        def lean(points: Vector) -> Vector:
            return points + np.outer((np.maximum(points[:, 1] - crown, 0) / root) ** 2.5, [bend, 0])

        return valid_area(shapely.transform(area.segmentize(1), lean))

    outline = _rounded(_mirrored(edge + flank + [(x, crown + y * root) for x, y in roots]))
    cap = 1.7 if place > 2 else 2.2
    dentine = [(x * 0.68, y + cap) for x, y in edge] + [(half - 1.15, max(0.5 * crown, edge[-1][1] + cap + 1))]
    dentine = _rounded(
        _mirrored([*dentine, (neck - 0.3, 0.88 * crown), (neck + 0.25, crown + 0.2), (neck + 1, crown + 3)])
    )
    enamel = outline.intersection(shapely.box(-20, -5, 20, crown)).difference(dentine)

    if molar:
        chamber = [(0, 0.8 * crown), (0.3 * neck, 0.78 * crown), (0.46 * neck, 0.6 * crown), (0.54 * neck, crown)]
        chamber += [(0.45 * neck, crown + 1.3), (0, crown + 0.9)]
        path = [(0.4 * neck, crown), (0.5 * tip + 0.3 * neck, crown + 0.45 * root), (tip - 0.1, crown + 0.94 * root)]
        paths = [[(sign * x, y) for x, y in path] for sign in (-1, 1)]
    else:
        chamber = [(0, 0.55 * crown), (0.22 * neck, 0.7 * crown), (0.3 * neck, crown), (0.1, crown + 0.7 * root)]
        paths = [[(0, crown), (0, crown + 0.95 * root)]]
    radius = random.uniform(0.2, 0.32)
    pulp = bent(union([_rounded(_mirrored(chamber)), *(shapely.LineString(p).buffer(radius, 2) for p in paths)]))
    outline = bent(outline)
    vertices = shapely.get_coordinates(outline)
    halves = {Side.LEFT: vertices[:, 0] < bend, Side.RIGHT: vertices[:, 0] > bend}
    candidates = {side: vertices[chosen] if molar else vertices for side, chosen in halves.items()}
    apices = {side: points[points[:, 1].argmax()] for side, points in candidates.items()}
    return ToothShape(outline, valid_area(enamel), pulp, pulp.buffer(0.15, 2), 2 * half, crown, apices)
