"""A pointer that is worked by keys, so that no tool needs a mouse."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen

from dentview.domain.geometry import xy
from dentview.ui import theme
from dentview.ui.canvas.view import ARROWS
from dentview.ui.tools.base import Tool

if TYPE_CHECKING:
    from dentview.ui.canvas.editor import Editor

STEP, MARGIN, GAP, ARM = 10, 30, 4, 18  # screen points
_IDLE = "Arrows move, finely with Shift. Enter clicks, D drags, Z puts the crosshair away."
_DRAGGING = "Arrows drag. D or Enter lets go, Esc cancels."


class Crosshair:
    def __init__(self, editor: "Editor") -> None:
        self._editor, self.is_on = editor, False
        self._shares = np.full(2, 0.5)  # of the image, so that it has a place on the next one too
        self._is_pressing = False
        self._clicked_with: Tool | None = None  # with the key before, at this place

    @property
    def place(self) -> QPointF:
        facts = self._editor.facts
        return self._editor.to_screen(self._shares * (facts.width, facts.height))

    @property
    def hint(self) -> str:
        return (_DRAGGING if self._editor.tool_has_grip else _IDLE) * self.is_on

    def toggle(self) -> None:
        editor = self._editor
        self.is_on, self._clicked_with = not self.is_on, None
        if editor.tool_has_grip:
            editor.cancel_gesture()
        if self.is_on:
            editor.setFocus()
            if not QRectF(editor.rect()).contains(self.place):
                self._go_to(QRectF(editor.rect()).center())
            self.go_to_selection()
        editor.update()

    def go_to_selection(self) -> None:
        """Unless the crosshair itself selected it."""
        mark = self._editor.desk.selected_mark
        if self.is_on and not self._is_pressing and mark and mark.geometry is not None:
            self._go_to(self._editor.to_screen(xy(mark.geometry.representative_point())))

    def take(self, event: QKeyEvent) -> bool:
        """Whether the key was the crosshair's."""
        key, shift = event.key(), bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if not self.is_on or self._editor.pyramid is None:
            return False
        repeated, self._clicked_with = self._clicked_with is self._editor.tool, None
        if key in ARROWS:
            self._go_to(self.place + ARROWS[key] * (1 if shift else STEP))
        elif key not in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_D):
            return False
        elif not event.isAutoRepeat():
            self._is_pressing = True
            self._press(holding=key == Qt.Key.Key_D, control=shift, repeated=repeated)
            self._is_pressing = False
        return True

    def _go_to(self, place: QPointF) -> None:
        editor = self._editor
        pointer = editor.pointer_at(place)
        self._shares = pointer.point / (editor.facts.width, editor.facts.height)
        view, place = QRectF(editor.rect()), self.place
        if not view.contains(place):
            x = min(max(place.x(), MARGIN), view.right() - MARGIN)
            editor.pan_by(QPointF(x, min(max(place.y(), MARGIN), view.bottom() - MARGIN)) - place)
        editor.tool.move(pointer, editor.tool_has_grip)

    def _press(self, holding: bool, control: bool, repeated: bool) -> None:
        """Two clicks at one place are a double click."""
        editor = self._editor
        pointer = editor.pointer_at(self.place, control)
        if editor.tool_has_grip:
            editor.release_tool(pointer)
        elif repeated and not holding and editor.tool.finish():
            return
        elif not editor.press_tool(pointer):
            editor.click_tool(pointer)
        elif not holding:
            self._clicked_with = editor.tool
            editor.release_tool(pointer)

    def paint(self, painter: QPainter) -> None:
        arms = [QLineF(self.place + way * GAP, self.place + way * ARM) for way in ARROWS.values()]
        for colour, width in ((theme.BACKDROP, 4), (theme.WARNING if self._editor.tool_has_grip else "#ffffff", 2)):
            painter.setPen(QPen(QColor(colour), width))
            painter.drawLines(arms)
