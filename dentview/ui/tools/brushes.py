"""Painting and erasing areas."""

from typing import Any

import shapely

from dentview.domain.geometry import Vector, valid_area
from dentview.domain.marks import Mark
from dentview.imaging.painting import Shape
from dentview.services import review
from dentview.ui.desk import Desk
from dentview.ui.tools.base import SKETCH, Pointer, Tool
from dentview.ui.tools.drawing import AREA_LABELS, PHOTO_AREA_LABELS


class BrushTool(Tool):
    hint = "Paint. A stroke that touches an area of this kind adds to it. [ and ] set the size."
    labels, photo_labels = AREA_LABELS, PHOTO_AREA_LABELS

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.radius = 9.0  # screen points
        self._stroke: list[Vector] = []
        self._pointer: Pointer | None = None

    def press(self, pointer: Pointer) -> bool:
        self._stroke, self._pointer = [pointer.point, pointer.point], pointer
        return True

    def move(self, pointer: Pointer, pressed: bool) -> None:
        self._pointer = pointer
        if pressed and self._stroke:
            self._stroke.append(pointer.point)

    def release(self, pointer: Pointer) -> None:
        if self._stroke and self.desk.document:
            painted, findings = self._painted([*self._stroke, pointer.point], pointer), self.desk.document.findings
            self._stroke = []
            touched = [m for m in findings.marks if m.label is self.label and m.geometry.intersects(painted)]
            self.apply(painted, sorted(touched, key=lambda mark: mark.id != self.desk.selection))

    def apply(self, painted: Any, touched: list[Mark]) -> None:
        if not touched:
            self.add(painted)
        elif document := self.desk.document:
            changes = review.reshaped(touched[0], touched[0].geometry.union(painted), document.findings)
            self.desk.edit(f"Paint {self.label.caption.lower()}", changes)

    def cancel(self) -> None:
        self._stroke = []

    def _painted(self, points: list[Vector], pointer: Pointer) -> Any:
        swept = shapely.LineString(points).buffer(self.radius * pointer.screen_point, 5)
        return valid_area(swept.simplify(0.3 * pointer.screen_point))

    def shapes(self) -> list[Shape]:
        if self._pointer is None:
            return []
        points = self._stroke or [self._pointer.point] * 2
        return [Shape(self._painted(points, self._pointer), SKETCH, "", fill=0.2 * bool(self._stroke))]


class EraserTool(BrushTool):
    hint = "Rub out parts of the areas of this kind. [ and ] set the size."

    def apply(self, painted: Any, touched: list[Mark]) -> None:
        if document := self.desk.document:
            changes: review.MarkChanges = {}
            for mark in touched:
                changes |= review.reshaped(mark, mark.geometry.difference(painted), document.findings)
            self.desk.edit(f"Erase {self.label.caption.lower()}", changes)
