"""Selects, moves and reshapes marks."""

from typing import Any

import numpy as np
import shapely
from PySide6.QtCore import Qt

from dentview.domain.geometry import Vector, polygons, valid_area
from dentview.domain.marks import Mark, is_box
from dentview.imaging.painting import Shape
from dentview.services import review
from dentview.services.overlays import layer_of, shown_marks
from dentview.ui.desk import Desk
from dentview.ui.tools.base import SKETCH, Pointer, Tool

REACH = 8  # screen points
MOST_HANDLES = 150


def _vertices(geometry: Any) -> Vector:
    return np.asarray(shapely.get_coordinates(geometry))


def _with_ring(geometry: Any, point: Vector, change: Any) -> Any:
    """An area with `change` applied to the vertices of the outline that is nearest to the point."""
    parts = [[_vertices(ring) for ring in shapely.get_rings(part)] for part in polygons(geometry)]
    spot = shapely.Point(point)
    places = [
        (shapely.LineString(ring).distance(spot), p, r) for p, part in enumerate(parts) for r, ring in enumerate(part)
    ]
    _, p, r = min(places)
    parts[p][r] = change(parts[p][r])
    return shapely.MultiPolygon([shapely.Polygon(part[0], part[1:]) for part in parts])


def _with_vertex(geometry: Any, point: Vector) -> Any:
    def insert(ring: Vector) -> Vector:
        edges = shapely.linestrings(np.stack([ring[:-1], ring[1:]], 1))
        return np.insert(ring, int(shapely.distance(edges, shapely.Point(point)).argmin()) + 1, point, 0)

    return _with_ring(geometry, point, insert)


def _without_vertex(geometry: Any, point: Vector) -> Any:
    return _with_ring(geometry, point, lambda ring: ring[(ring != point).any(1)] if len(ring) > 4 else ring)


def _box_sides(box: Any, point: Vector, reach: float) -> Any:
    """For each vertex, whether its x and its y belong to a side of the box that the point is on."""
    corners = np.reshape(box.bounds, (2, 2))
    gaps = np.abs(corners - point)
    on_side = gaps.min(0) <= np.minimum(reach, np.ptp(corners, axis=0) / 4)
    near = box.distance(shapely.Point(point)) <= reach
    return (_vertices(box) == corners[gaps.argmin(0), [0, 1]]) & on_side & near


class SelectTool(Tool):
    hint = "Drag a point. Click an outline to select it, then drag it, a corner or an edge. Right-drag sets the window."
    cursor = Qt.CursorShape.ArrowCursor

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._drag: tuple[Mark, Any, Any, Vector] | None = (
            None  # the mark, its geometry, which vertices move, the start
        )
        self._moved: Any = None

    def _visible(self) -> list[Mark]:
        look, findings = self.desk.look, self.desk.findings
        marks = shown_marks(findings, look.paper_only) if findings and look.overlays and not look.coaching else []
        return [mark for mark in marks if layer_of(mark) in look.layers]

    def _hit(self, pointer: Pointer) -> Mark | None:
        """Points and lines come before areas, and small areas before large ones."""
        spot, reach = shapely.Point(pointer.point), REACH * pointer.screen_point
        near = [(mark, mark.geometry.distance(spot)) for mark in self._visible()]
        hits = [(mark, gap) for mark, gap in near if gap <= (reach / 3 if mark.geometry.area else reach)]

        def rank(hit: tuple[Mark, float]) -> tuple[float, int, bool]:
            return hit[0].geometry.area, round(hit[1] / pointer.screen_point), hit[0].id != self.desk.selection

        return min(hits, key=rank)[0] if hits else None

    def press(self, pointer: Pointer) -> bool:
        hit, reach = self._hit(pointer), REACH * pointer.screen_point
        if hit and not hit.geometry.area:
            self.desk.select(hit.id)
        mark = next((mark for mark in self._visible() if mark.id == self.desk.selection), None)
        if mark is None:
            return False
        geometry, vertices = mark.geometry, _vertices(mark.geometry)
        gaps = np.hypot(*(vertices - pointer.point).T)
        small = geometry.area and geometry.area < (4 * reach) ** 2 and geometry.contains(shapely.Point(pointer.point))
        if is_box(mark):
            moving = _box_sides(geometry, pointer.point, reach * 0.75)
            if not moving.any():
                if hit is not mark:
                    return False
                moving = ~moving
        elif gaps.min() <= (reach / 3 if small else reach):
            corner = vertices[gaps.argmin()]
            if pointer.control and geometry.area:
                self._commit("Reshape", mark, _without_vertex(geometry, corner))
                return True
            moving = (vertices == corner).all(1)
        elif geometry.area and geometry.boundary.distance(shapely.Point(pointer.point)) <= reach / 3:
            geometry = _with_vertex(geometry, pointer.point)
            moving = (_vertices(geometry) == pointer.point).all(1)
        elif hit is mark:
            moving = np.ones(len(vertices), bool)
        else:
            return False
        self._drag, self._moved = (mark, geometry, moving.reshape(len(moving), -1), pointer.point), None
        return True

    def move(self, pointer: Pointer, pressed: bool) -> None:
        if not pressed or self._drag is None or self.desk.document is None:
            return
        mark, geometry, moving, start = self._drag
        if self._moved is not None or np.hypot(*(pointer.point - start)) >= 2 * pointer.screen_point:
            self._moved = shapely.transform(geometry, lambda points: points + moving * (pointer.point - start))
            self.desk.preview(review.reshaped(mark, self._moved, self.desk.document.findings))

    def release(self, pointer: Pointer) -> None:
        self.move(pointer, True)
        drag, moved, self._drag, self._moved = self._drag, self._moved, None, None
        if drag and moved is not None:
            self._commit("Move" if drag[2].all() else "Reshape", drag[0], moved)

    def _commit(self, verb: str, mark: Mark, geometry: Any) -> None:
        if document := self.desk.document:
            self.desk.edit(f"{verb} {mark.label.caption.lower()}", review.reshaped(mark, geometry, document.findings))

    def click(self, pointer: Pointer) -> None:
        hit = self._hit(pointer)
        self.desk.select(hit.id if hit else None)

    def nudge(self, shift: Vector) -> bool:
        mark = next((mark for mark in self._visible() if mark.id == self.desk.selection), None)
        if mark:
            self._commit("Move", mark, shapely.transform(mark.geometry, lambda points: points + shift))
        return mark is not None

    def cancel(self) -> None:
        if self._drag:
            self._drag = self._moved = None
            self.desk.preview(None)

    def shapes(self) -> list[Shape]:
        mark = next((mark for mark in self._visible() if mark.id == self.desk.selection), None)
        if mark is None:
            return []
        if isinstance(mark.geometry, shapely.Point):
            return [Shape(mark.geometry, SKETCH, "", symbol="ring")]
        outline = valid_area(mark.geometry) if mark.geometry.area else mark.geometry
        corners = shapely.points(_vertices(mark.geometry)[:MOST_HANDLES])
        return [Shape(outline, SKETCH, ""), *(Shape(corner, SKETCH, "", symbol="handle") for corner in corners)]
