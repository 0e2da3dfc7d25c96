"""The image's histogram, with the window as a band whose edges can be dragged."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from dentview.imaging.display import Pyramid, Tone, histogram
from dentview.ui import theme
from dentview.ui.canvas.captions import paint_focus
from dentview.ui.canvas.view import ARROWS

MARGIN = 8
NARROWEST = 0.01
KEY_STEP = 0.01


class Histogram(QWidget):
    def __init__(self, windowed: Callable[[float, float], object]) -> None:
        super().__init__()
        self.setAccessibleName("Histogram")
        self.setToolTip("Drag an edge. Left and Right set the level, Up and Down the width.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(48)
        self.setMaximumHeight(84)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self._windowed, self._tone, self._moves_white = windowed, Tone(), False
        self._pyramid: Pyramid | None = None
        self._heights = np.zeros(2)

    def sizeHint(self) -> QSize:
        return QSize(200, self.maximumHeight())

    def follow(self, pyramid: Pyramid | None, tone: Tone) -> None:
        if pyramid is not self._pyramid:
            counts = np.sqrt(histogram(pyramid.image)) if pyramid else np.zeros(2)
            self._pyramid, self._heights = pyramid, counts / max(counts.max(), 1)
        self._tone = tone
        self.update()

    def _x(self, share: float) -> float:
        return MARGIN + share * (self.width() - 2 * MARGIN)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._moves_white = event.position().x() > self._x((self._tone.black + self._tone.white) / 2)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        share = min(max((event.position().x() - MARGIN) / (self.width() - 2 * MARGIN), 0), 1)
        if self._moves_white:
            self._windowed(self._tone.black, max(share, self._tone.black + NARROWEST))
        else:
            self._windowed(min(share, self._tone.white - NARROWEST), self._tone.white)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ARROWS:
            return event.ignore()
        step = ARROWS[event.key()] * KEY_STEP
        black, white = self._tone.black + step.x() + step.y(), self._tone.white + step.x() - step.y()
        if white - black >= NARROWEST and black < 1 and white > 0:
            self._tone = replace(self._tone, black=black, white=white)
            self._windowed(black, white)

    def paintEvent(self, event: QPaintEvent) -> None:
        bottom, last = self.height(), len(self._heights) - 1
        tops = [QPointF(self._x(index / last), bottom * (1 - 0.92 * top)) for index, top in enumerate(self._heights)]
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.BACKDROP))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.MUTED))
            painter.setBrush(QColor(theme.LINE))
            painter.drawPolygon(QPolygonF([QPointF(self._x(0), bottom), *tops, QPointF(self._x(1), bottom)]))
            painter.setPen(QColor(theme.ACCENT))
            painter.setBrush(QColor(86, 180, 233, 32))
            painter.drawRect(
                QRectF(QPointF(self._x(self._tone.black), -1), QPointF(self._x(self._tone.white), bottom + 1))
            )
            if self.hasFocus():
                paint_focus(painter, self.rect())
