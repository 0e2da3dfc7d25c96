"""One tooth with its own marks, and the axis that follows from them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from dentview.domain.geometry import Vector, union, unit, xy
from dentview.domain.marks import RESTORATIONS, Jaw, Label, Mark, Side, having, landmark, upright_turns
from dentview.domain.orientation import Orientation
from dentview.domain.scale import Scale


@dataclass(frozen=True)
class Tooth:
    """Points and directions are in true proportions; areas stay in image pixels."""

    mark: Mark
    parts: tuple[Mark, ...]
    scale: Scale = Scale()
    turns: int = 0

    def landmark(self, label: Label, side: Side) -> Mark | None:
        return landmark(self.mark, self.parts, label, side)

    def point(self, label: Label, side: Side) -> Vector | None:
        return self._points.get((label, side))

    def points(self, label: Label) -> list[Vector]:
        return [point for side in Side if (point := self.point(label, side)) is not None]

    def area(self, *labels: Label) -> Any:
        if labels not in self._areas:
            self._areas[labels] = union(mark.geometry for mark in having(self.parts, *labels))
        return self._areas[labels]

    @cached_property
    def _areas(self) -> dict[tuple[Label, ...], Any]:
        return {}

    def true(self, geometry: Any) -> Vector:
        return np.asarray(shapely.get_coordinates(geometry) * self.scale.proportions)

    @cached_property
    def _points(self) -> dict[tuple[Label, Side | None], Vector]:
        points = [mark for mark in self.parts if isinstance(mark.geometry, shapely.Point)]
        return {(mark.label, mark.attributes.side): xy(mark.geometry) * self.scale.proportions for mark in points}

    @cached_property
    def centre(self) -> Vector:
        return np.asarray(self.true(self.mark.geometry.centroid)[0])

    @cached_property
    def picture_right(self) -> Vector:
        return np.asarray(Orientation(self.turns).matrix[0])

    @cached_property
    def picture_down(self) -> Vector:
        return np.asarray(Orientation(self.turns).matrix[1])

    @cached_property
    def axis(self) -> Vector:
        """A unit vector from the crown towards the apex."""
        necks, apices = self.points(Label.CEJ), self.points(Label.APEX)
        if len(necks) == 2 and apices:
            return unit(np.mean(apices, 0) - np.mean(necks, 0))
        for side in Side:
            neck, apex = self.point(Label.CEJ, side), self.point(Label.APEX, side)
            if neck is not None and apex is not None:
                return unit(apex - neck)
        line = self._line_through_tooth(necks)
        return line if line @ self._towards_root(necks) >= 0 else -line

    @cached_property
    def across(self) -> Vector:
        """A unit vector at right angles to the axis, towards the tooth's right side."""
        normal = np.array([-self.axis[1], self.axis[0]])
        return normal if normal @ self.picture_right >= 0 else -normal

    def _line_through_tooth(self, necks: list[Vector]) -> Vector:
        if len(necks) == 2 and np.any(necks[0] != necks[1]):
            neck_line = unit(necks[1] - necks[0])
            normal = np.array([-neck_line[1], neck_line[0]])
            # Restoration margins tilt the line between the two points, so the upright gets a say too.
            return unit(np.copysign(1, normal @ self.picture_down) * normal + 0.5 * self.picture_down)
        corners = self.true(shapely.oriented_envelope(self.mark.geometry))
        if len(corners) == 5:
            short, long = sorted(np.diff(corners[:3], axis=0), key=lambda edge: float(np.hypot(*edge)))
            if np.hypot(*long) > 1.6 * np.hypot(*short):
                return unit(long)
        return self.picture_down

    def _towards_root(self, necks: list[Vector]) -> Vector:
        if apices := self.points(Label.APEX):
            return np.asarray(np.mean(apices, 0) - self.centre)
        enamel = self.area(Label.ENAMEL, *RESTORATIONS)
        if len(necks) == 2 and enamel.area > 0.15 * self.mark.geometry.area:
            return np.asarray(np.mean(necks, 0) - self.true(enamel.centroid)[0])
        if self.mark.attributes.jaw:
            return self.picture_down * (-1 if self.mark.attributes.jaw is Jaw.UPPER else 1)
        crests = self.points(Label.CREST)
        return np.asarray(np.mean(crests, 0) - np.mean(necks, 0)) if crests and necks else self.picture_down


def teeth_in(marks: Sequence[Mark], scale: Scale = Scale()) -> list[Tooth]:
    """The upper row and then the lower, each from left to right in the upright picture."""
    parts: dict[str | None, list[Mark]] = defaultdict(list)
    for mark in marks:
        parts[mark.tooth_id].append(mark)
    turns = upright_turns(marks)
    teeth = [Tooth(mark, tuple(parts[mark.id]), scale, turns) for mark in having(marks, Label.TOOTH)]

    def order(tooth: Tooth) -> tuple[bool, float]:
        return tooth.mark.attributes.jaw is Jaw.LOWER, float(tooth.centre @ tooth.picture_right)

    return sorted(teeth, key=order)
