"""The image's histogram, with the window as a band whose edges can be dragged."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from dentview.imaging.display import Pyramid, Tone, histogram
from dentview.ui import theme

MARGIN = 8
NARROWEST = 0.01


class Histogram(QWidget):
    def __init__(self, windowed: Callable[[float, float], object]) -> None:
        super().__init__()
        self.setAccessibleName("Histogram")
        self.setFixedHeight(84)
        self.setCursor(Qt.CursorShape.SizeHorCursor)
        self._windowed, self._tone, self._moves_white = windowed, Tone(), False
        self._pyramid: Pyramid | None = None
        self._heights = np.zeros(2)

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
