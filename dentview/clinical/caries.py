"""Each lesion's surface and depth, and what can be said of each surface, from the marks alone."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
import shapely

from dentview.domain.anatomy import Tooth
from dentview.domain.geometry import polygons, union, valid_area
from dentview.domain.marks import RESTORATIONS, Contact, Depth, Label, Mark, Position, Side, having
from dentview.domain.readings import ImageFacts

INNER_ENAMEL_FROM = 1 / 2
MIDDLE_DENTINE_FROM = 1 / 3
INNER_DENTINE_FROM = 2 / 3
USUAL_ENAMEL, USUAL_DENTINE = 0.1, 0.39  # shares of the tooth's width, for what cannot be seen
_ICCMS = {Depth.E1: "RA1", Depth.E2: "RA2", Depth.D1: "RA3", Depth.D2: "RB4", Depth.D3: "RC5"}
_SEVERITY = {Depth.D2: "moderate", Depth.D3: "extensive"}


class Surface(StrEnum):
    LEFT = "left"
    OCCLUSAL = "occlusal"
    RIGHT = "right"

    @property
    def side(self) -> Side | None:
        return None if self is Surface.OCCLUSAL else Side(self.value)


class Named(StrEnum):
    ROOT = "root caries"
    SECONDARY = "beside a restoration"


@dataclass(frozen=True, eq=False)
class Lesion:
    mark: Mark
    tooth: Tooth | None = None
    surface: Surface | None = None
    enamel_share: float = 0
    dentine_share: float = 0
    depth: Depth | None = None
    named: Named | None = None  # shown instead of the class
    into_pulp: bool = False
    caveat: str | None = None  # what could not be seen

    @property
    def depth_is_stated(self) -> bool:
        return self.mark.attributes.depth is not None

    @property
    def iccms(self) -> str | None:
        return self.depth and ("RC6" if self.into_pulp and self.depth is Depth.D3 else _ICCMS[self.depth])

    @property
    def severity(self) -> str | None:
        return self.depth and _SEVERITY.get(self.depth, "initial")

    @property
    def depth_caption(self) -> str:
        if self.depth and (self.depth_is_stated or not self.named):
            return f"{self.depth} ({self.iccms})"
        return self.named or "cannot assess"


def assess_lesion(mark: Mark, tooth: Tooth | None) -> Lesion:
    area = None if tooth is None else valid_area(mark.geometry.intersection(tooth.mark.geometry))
    if tooth is None or area is None or area.area == 0:
        return Lesion(mark, depth=mark.attributes.depth, caveat="it lies on no marked tooth")
    restored, pulp = tooth.area(*RESTORATIONS), tooth.area(Label.PULP, Label.ROOT_FILLING)
    enamel = _enamel_before_the_lesion(tooth, area)
    in_enamel = area.difference(restored).intersection(enamel)
    in_dentine = area.difference(union([enamel, restored, pulp]))
    depth, caveat = _depth(tooth, area, enamel, in_dentine)
    return Lesion(
        mark,
        tooth,
        _surface(tooth, area),
        in_enamel.area / area.area,
        in_dentine.area / area.area,
        mark.attributes.depth or depth,
        _name(tooth, area, restored),
        area.intersects(tooth.area(Label.PULP)),
        None if mark.attributes.depth else caveat,
    )


def _size(tooth: Tooth) -> float:
    """About the tooth's width, also where the picture cuts it off."""
    necks = tooth.points(Label.CEJ)
    across = float(np.ptp(tooth.true(tooth.mark.geometry) @ tooth.across))
    return 1.25 * float(np.hypot(*(necks[0] - necks[1]))) if len(necks) == 2 else across


def _enamel_before_the_lesion(tooth: Tooth, area: Any) -> Any:
    """A lesion darkens enamel until it is no longer outlined, so the gap is bridged."""
    enamel = tooth.area(Label.ENAMEL)
    if enamel.is_empty:
        return enamel
    thickness = 2 * enamel.area / enamel.length
    rim = tooth.mark.geometry.difference(tooth.mark.geometry.buffer(-thickness, 2))
    # Part by part: GEOS needs far longer to widen many small parts at once.
    around = union(part.buffer(area.area**0.5, 2) for part in polygons(enamel))
    beside = valid_area(around.intersection(enamel.convex_hull.buffer(thickness, 2)))
    gap = valid_area(valid_area(area.intersection(rim)).intersection(beside))
    return enamel.union(gap) if area.intersection(enamel).area < 0.5 * gap.area else enamel


def _vertices(geometry: Any, step: float) -> Any:
    return shapely.points(shapely.get_coordinates(shapely.segmentize(shapely.get_rings(polygons(geometry)), step)))


def _depth(tooth: Tooth, area: Any, enamel: Any, in_dentine: Any) -> tuple[Depth | None, str | None]:
    size, outline, pulp = _size(tooth), tooth.mark.geometry.boundary, tooth.area(Label.PULP)
    unseen = [name for name, part in (("junction", enamel), ("pulp", pulp)) if part.is_empty]
    caveat = f"estimated: the {' and the '.join(unseen)} cannot be seen" if unseen else None
    if enamel.is_empty and tooth.area(*RESTORATIONS).is_empty:
        enamel = tooth.mark.geometry.difference(tooth.mark.geometry.buffer(-USUAL_ENAMEL * size, 2))
        in_dentine = in_dentine.difference(enamel)
    if area.intersection(pulp).area > 0.02 * area.area:
        return Depth.D3, caveat
    if in_dentine.area < 0.1 * area.area and area.intersects(enamel):
        points, dentine = _vertices(area, size / 30), tooth.mark.geometry.difference(enamel).buffer(-0.01 * size, 1)
        behind, ahead = shapely.distance(points, outline), shapely.distance(points, dentine) - 0.01 * size
        inner = dentine.is_empty or (behind / np.maximum(behind + ahead, 1e-9)).max() > INNER_ENAMEL_FROM
        return Depth.E2 if inner else Depth.E1, caveat if "junction" in unseen else None
    if in_dentine.area == 0:
        return None, "cannot be assessed: the lesion touches neither enamel nor dentine"
    if pulp.is_empty:  # a lesion is about as deep as it is wide
        share = area.area**0.5 / (USUAL_DENTINE * size)
    else:
        points = _vertices(in_dentine, size / 30)
        entrance = outline.intersection(area.buffer(0.1 * size, 2))
        behind = np.fmin(
            *(shapely.distance(points, start) for start in (enamel, outline if enamel.is_empty else entrance))
        )
        share = (behind / np.maximum(behind + shapely.distance(points, pulp), 1e-9)).max()
    return Depth.D3 if share > INNER_DENTINE_FROM else Depth.D2 if share > MIDDLE_DENTINE_FROM else Depth.D1, caveat


def _surface(tooth: Tooth, area: Any) -> Surface:
    necks = tooth.points(Label.CEJ)
    middle = np.mean(necks, 0) if len(necks) == 2 else tooth.centre
    offset = float((tooth.true(area.centroid)[0] - middle) @ tooth.across) / _size(tooth)
    return Surface.OCCLUSAL if abs(offset) < 0.16 else Surface.LEFT if offset < 0 else Surface.RIGHT


def _name(tooth: Tooth, area: Any, restored: Any) -> Named | None:
    if not restored.is_empty and area.distance(restored) < 0.02 * _size(tooth):
        return Named.SECONDARY
    necks, centre = tooth.points(Label.CEJ), tooth.true(area.centroid)[0]
    nearest = min(necks, key=lambda neck: float(np.hypot(*(neck - centre))), default=None)
    return Named.ROOT if nearest is not None and (centre - nearest) @ tooth.axis > 0.03 * _size(tooth) else None


def surface_states(tooth: Tooth, lesions: list[Lesion], facts: ImageFacts, cone_cut: Any) -> dict[Surface, str]:
    """ "lesion", "nothing found" or "unreadable: why". A radiograph never proves a surface sound."""
    carious = {lesion.surface for lesion in lesions if lesion.mark.tooth_id == tooth.mark.id}

    def state(surface: Surface) -> str:
        if surface in carious:
            return "lesion"
        reason = _unreadable(tooth, surface, facts, cone_cut)
        return f"unreadable: {reason}" if reason else "nothing found"

    return {surface: state(surface) for surface in Surface}


def _unreadable(tooth: Tooth, surface: Surface, facts: ImageFacts, cone_cut: Any) -> str | None:
    if tooth.mark.attributes.position in (Position.IMPLANT, Position.REMNANT):
        return "no natural crown"
    necks = tooth.points(Label.CEJ)
    neck = tooth.point(Label.CEJ, surface.side) if surface.side else np.mean(necks, 0) if necks else None
    if neck is None:
        return "cut off" if not facts.interior.contains(tooth.mark.geometry) else "its neck was not found"
    height = float(((neck - tooth.true(tooth.mark.geometry)) @ tooth.axis).max())
    spot = shapely.Point((neck - tooth.axis * height * (0.5 if surface.side else 0.95)) / tooth.scale.proportions)
    around = spot.buffer(0.06 * _size(tooth), 2)
    if not facts.interior.contains(around) or height < 0.25 * _size(tooth):
        return "cut off"
    if around.intersects(cone_cut):
        return "in the cone cut"
    if (
        surface.side
        and (mark := tooth.landmark(Label.CEJ, surface.side))
        and mark.attributes.contact is Contact.OVERLAP
    ):
        return "overlapped"
    if any(part.geometry.intersects(around) for part in having(tooth.parts, Label.METAL_RESTORATION)):
        return "hidden by metal"
    return None
