"""The main canvas: follows the desk, and passes the left button and the crosshair to the chosen tool."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from dentview.domain.geometry import Vector, xy
from dentview.imaging.painting import Shape, paint_shapes
from dentview.services.overlays import overlay
from dentview.ui import theme
from dentview.ui.canvas.crosshair import Crosshair
from dentview.ui.canvas.loupe import paint_loupe
from dentview.ui.canvas.view import ARROWS, Canvas, Framing
from dentview.ui.desk import Desk
from dentview.ui.panels.filmstrip import badge_text
from dentview.ui.tools.base import Pointer, Tool
from dentview.ui.tools.selecting import SelectTool


class Editor(Canvas):
    def __init__(self, desk: Desk) -> None:
        super().__init__("Image")
        self.desk = desk
        self.tool: Tool = SelectTool(desk)
        self.tool_has_grip, self._pressed_at = False, QPointF()
        self._drawn_from: object = None
        self._frames_region = False
        self.setMouseTracking(True)
        self.enhance_with(desk.enhancer)
        self.loupe_at: QPointF | None = None
        self.crosshair = Crosshair(self)
        self.reframed.connect(lambda framing: setattr(desk, "spot", framing.centre))
        desk.switched.connect(self._start_afresh)
        desk.selected.connect(self._follow_selection)
        for signal in (desk.revised, desk.restyled, desk.filed, desk.pixels.arrived, desk.analyser.changed):
            signal.connect(self.follow_desk)
        self.retoned.connect(lambda tone: desk.restyle(tone=tone))
        # Only once the picture is on screen, since loading torch would hold it up.
        self.painted.connect(self._ask_for_reading, Qt.ConnectionType.QueuedConnection)

    def use(self, tool: Tool) -> None:
        self.cancel_gesture()
        self.tool = tool
        self.setCursor(tool.cursor)
        self.update()

    def _ask_for_reading(self) -> None:
        document = self.desk.document
        if document and (document.reading is None or document.reading.leaves_gums_unread):
            self.desk.want_reading(document.record, first=True)

    def _start_afresh(self) -> None:
        self.cancel_gesture()
        self.framing, self._frames_region = Framing(), False
        self.follow_desk()

    def _follow_selection(self) -> None:
        mark = self.desk.selected_mark
        if mark and mark.geometry is not None and not self.underMouse():
            self.bring_into_view(xy(mark.geometry.centroid))
        self.crosshair.go_to_selection()
        self.update()

    def follow_desk(self) -> None:
        """Takes the picture, its shapes and its notices from the desk."""
        desk, look = self.desk, self.desk.look
        document, findings = desk.document, desk.findings
        if document is None or findings is None:
            self.pyramid = None
            return self.update()
        self.tone, self.opacity, self.method = look.tone, look.opacity, look.method if look.enhancing else None
        self.placeholder = desk.pixels.problems.get(document.subject, "")
        state = (findings, look.layers, look.notation, look.overlays, look.coaching, look.coach_shapes, look.paper_only)
        if state != self._drawn_from:
            shapes = (
                look.coach_shapes if look.coaching else overlay(findings, look.layers, look.notation, look.paper_only)
            )
            self._drawn_from, self.shapes = state, shapes if look.overlays else ()
        problem = desk.analyser.problems.get(document.subject)
        waiting = document.subject in desk.analyser.waiting
        notice = f"Not analysed. {problem}" if problem else "Analysing…" if waiting else findings.refusal
        faults = "" if look.coaching else badge_text(desk, document)
        self.notices = [
            notice or "",
            faults and f"Positioning: {faults}",
            "" if look.overlays else "Overlays hidden (H)",
        ]
        self.show_picture(desk.pyramid, findings.facts, document.orientation)
        region = findings.paper_region if look.paper_only else None
        if region and not self._frames_region:
            self.frame_area(region)
        elif self._frames_region and not region:
            self.frame(Framing())
        self._frames_region = region is not None

    def paint_on_top(self, painter: QPainter, matrix: Vector) -> None:
        sketch = self.tool.shapes()
        # A white line alone would vanish on enamel and metal.
        rims = [Shape(each.geometry, theme.BACKDROP, "", width=3) for each in sketch if each.geometry.length]
        paint_shapes(painter, rims, matrix, opacity=0.6)
        paint_shapes(painter, sketch, matrix)
        place = self.crosshair.place if self.crosshair.is_on else self.loupe_at
        if self.desk.look.loupe and place is not None:
            paint_loupe(painter, self, place, self.desk.look.method)
        if self.crosshair.is_on:
            self.crosshair.paint(painter)

    def hint(self) -> str:
        return self.crosshair.hint

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        super().zoom_by(factor, self.crosshair.place if about is None and self.crosshair.is_on else about)

    def may_enhance(self) -> bool:
        """Marks are placed and moved on the image's own pixels only."""
        return super().may_enhance() and type(self.tool) is SelectTool and not self.tool_has_grip

    def leaveEvent(self, event: QEvent) -> None:
        self.loupe_at = None
        self.update()

    def pointer_at(self, place: QPointF, control: bool = False) -> Pointer:
        return Pointer(self.to_image(place).clip(0, (self.facts.width, self.facts.height)), 1 / self.zoom, control)

    def _pointer(self, event: QMouseEvent) -> Pointer:
        return self.pointer_at(event.position(), bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier))

    def _may_use_tool(self) -> bool:
        return self.pyramid is not None and (type(self.tool) is SelectTool or not self.pyramid.image.header.enhanced)

    def press_tool(self, pointer: Pointer) -> bool:
        """Whether the tool takes the drag."""
        if self.pyramid and not self._may_use_tool():
            self.desk.problem.emit("An upscaler made this image's pixels. Measure and mark the original.")
        self.tool_has_grip = self._may_use_tool() and self.tool.press(pointer)
        return self.tool_has_grip

    def release_tool(self, pointer: Pointer) -> None:
        self.tool_has_grip = False
        self.tool.release(pointer)

    def click_tool(self, pointer: Pointer) -> None:
        if self._may_use_tool():
            self.tool.click(pointer)

    def cancel_gesture(self) -> None:
        self.tool_has_grip = False
        self.tool.cancel()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        if left and self.crosshair.is_on:
            self.crosshair.toggle()
        if not (left and self.press_tool(self._pointer(event))):
            super().mousePressEvent(event)
        self._pressed_at = event.position()
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self.loupe_at = event.position()
        if self.pyramid and not self.is_gripped and not self.crosshair.is_on:
            self.tool.move(self._pointer(event), self.tool_has_grip)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        panned = self.is_gripped
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and self.pyramid:
            if self.tool_has_grip:
                self.release_tool(self._pointer(event))
            elif panned and (event.position() - self._pressed_at).manhattanLength() < 4:
                self.click_tool(self._pointer(event))
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not self.tool.finish():
            self.mousePressEvent(event)
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        self.update()
        if self.crosshair.take(event):
            return
        if key == Qt.Key.Key_Escape:
            self.cancel_gesture()
            self.desk.select(None)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.tool.finish()
        elif key not in ARROWS or not self.tool.nudge(self.to_image(ARROWS[key]) - self.to_image(QPointF())):
            super().keyPressEvent(event)
