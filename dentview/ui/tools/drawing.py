"""Tools that place marks and measure by clicks and drags."""

from typing import Any

import numpy as np
import shapely

from dentview.domain.geometry import Vector, valid_area
from dentview.domain.marks import LANDMARKS, LINES, STRUCTURES, Attributes, Label, Mark
from dentview.domain.scale import Basis, Scale
from dentview.imaging.painting import Shape
from dentview.services.document import SCALE
from dentview.services.overlays import measurement
from dentview.ui import dialogs
from dentview.ui.desk import Desk
from dentview.ui.tools.base import SKETCH, Pointer, Tool

AREA_LABELS = (Label.CARIES, Label.REGION, Label.TOOTH, Label.BONE, *STRUCTURES, Label.CONE_CUT)
PHOTO_AREA_LABELS = (Label.REGION, Label.CARIES)


class VertexTool(Tool):
    """Collects a vertex at each click, and at the end of a drag."""

    least, most = 2, 10_000

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._vertices: list[Vector] = []
        self._hover: Vector | None = None

    def press(self, pointer: Pointer) -> bool:
        if not self._vertices:
            self._vertices.append(pointer.point)
        return True

    def move(self, pointer: Pointer, pressed: bool) -> None:
        self._hover = pointer.point

    def release(self, pointer: Pointer) -> None:
        def near(vertex: Vector) -> bool:
            return bool(np.hypot(*(pointer.point - vertex)) < 5 * pointer.screen_point)

        if not self._vertices:
            return
        closes = self.label in AREA_LABELS and len(self._vertices) >= 3 and near(self._vertices[0])
        if not closes and not near(self._vertices[-1]):
            self._vertices.append(pointer.point)
        if closes or len(self._vertices) >= self.most:
            self.finish()

    def finish(self) -> bool:
        if len(self._vertices) >= self.least:
            vertices, self._vertices = self._vertices, []
            self.complete(self.geometry(vertices))
        return True

    def cancel(self) -> None:
        self._vertices = []

    def geometry(self, vertices: list[Vector]) -> Any:
        return shapely.LineString(vertices)

    def complete(self, geometry: Any) -> None:
        self.add(geometry)

    def shapes(self) -> list[Shape]:
        findings = self.desk.findings
        if not self._vertices or self._hover is None or findings is None:
            return []
        vertices = [*self._vertices, self._hover]
        sketch = self.geometry(vertices) if len(vertices) >= self.least else shapely.LineString(vertices)
        measured = self.label in LINES and len(vertices) >= self.least
        caption = measurement(Mark(self.label, sketch), findings.facts.scale) if measured else ""
        return [] if sketch.is_empty else [Shape(sketch, SKETCH, "", caption=caption)]


class LengthTool(VertexTool):
    hint = "Drag, or click both ends."
    labels, most = (Label.LENGTH,), 2


class PathTool(VertexTool):
    hint = "Click along the path. Double-click or Enter ends it."
    labels = (Label.LENGTH,)


class AngleTool(VertexTool):
    hint = "Click one arm's end, the corner, and the other arm's end."
    labels, least, most = (Label.ANGLE,), 3, 3


class PolygonTool(VertexTool):
    hint = "Click each corner. Double-click, Enter or a click on the first corner ends it."
    labels, photo_labels, least = AREA_LABELS, PHOTO_AREA_LABELS, 3

    def geometry(self, vertices: list[Vector]) -> Any:
        return valid_area(shapely.Polygon(vertices))


class BoxTool(VertexTool):
    hint = "Drag from corner to corner."
    labels, most = (Label.REGION, Label.CARIES), 2
    photo_labels = (Label.GUM, Label.CROWN, *PHOTO_AREA_LABELS)

    def geometry(self, vertices: list[Vector]) -> Any:
        return valid_area(shapely.MultiPoint(vertices).envelope)


class CalibrateTool(LengthTool):
    hint = "Drag along something whose length you know, such as a file or an implant."

    def complete(self, geometry: Any) -> None:
        document = self.desk.document
        millimetres = dialogs.ask_number("Calibrate", "True length", "mm", 10)
        if document and millimetres:
            scale = document.record.facts.scale
            pixels = shapely.transform(geometry, lambda points: points * scale.proportions).length
            calibrated = Scale(millimetres / pixels, scale.pixel_aspect, Basis.KNOWN_LENGTH)
            self.desk.edit_many("Calibrate", {document: {SCALE: calibrated}})


class PointTool(Tool):
    hint = "Click to place a point. A CEJ, crest or apex joins the nearest tooth."
    labels, photo_labels = (Label.POINT, *LANDMARKS), (Label.POINT,)

    def click(self, pointer: Pointer) -> None:
        self.add(shapely.Point(pointer.point))


class NoteTool(Tool):
    hint = "Click where the note belongs."
    labels = (Label.NOTE,)

    def click(self, pointer: Pointer) -> None:
        document = self.desk.document
        if (text := dialogs.ask_text("Note", "Text")) and document is self.desk.document:
            self.add(shapely.Point(pointer.point), Attributes(text=text))
