"""The notices and the scale bar in the canvas's corners, and its frame of focus."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from dentview.domain.scale import Scale
from dentview.ui import theme

_BACKING = QColor(12, 14, 17, 205)


def paint_focus(painter: QPainter, area: QRect) -> None:
    painter.setPen(QColor(theme.ACCENT))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(area.adjusted(0, 0, -1, -1))


def paint_notices(painter: QPainter, area: QRect, states: Sequence[str], notices: Sequence[str]) -> None:
    top, flags = 8, Qt.TextFlag.TextWordWrap
    for text, colour in [(" · ".join(states), theme.WARNING), *((notice, theme.TEXT) for notice in notices)]:
        if text:
            box = painter.boundingRect(QRect(14, top + 3, area.width() - 28, 1), flags, text)
            painter.fillRect(box.adjusted(-6, -3, 6, 3), _BACKING)
            painter.setPen(QColor(colour))
            painter.drawText(box, flags, text)
            top = box.bottom() + 8


def paint_scale_bar(painter: QPainter, area: QRect, scale: Scale, zoom: float) -> None:
    per_point = (scale.mm_across or 1) / zoom
    power = 10 ** math.floor(math.log10(130 * per_point))
    length = max(step * power for step in (1, 2, 5) if step * power <= 130.001 * per_point)
    text = f"{length:g} {'mm' if scale.mm_across else 'px'}, {scale.basis.caption}"
    points, left, bottom = round(length / per_point), 14, area.bottom() - 12
    metrics = painter.fontMetrics()
    width = max(points, metrics.horizontalAdvance(text))
    painter.fillRect(QRect(left - 6, bottom - metrics.height() - 8, width + 12, metrics.height() + 14), _BACKING)
    painter.setPen(QPen(QColor(theme.TEXT), 2, c=Qt.PenCapStyle.FlatCap))
    painter.drawLine(left, bottom, left + points, bottom)
    painter.drawText(left, bottom - 8, text)
