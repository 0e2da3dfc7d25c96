"""A small line chart of one figure over visits or exercises."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from dentview.ui import theme

TICK_WIDTH = 90
MOST_DOTS = 60
DESCRIBED = 10


class Trend(QWidget):
    """The values stand evenly apart, on a scale from 0 to `most`."""

    def __init__(self, title: str, most: float, target: float | None = None) -> None:
        super().__init__()
        self._title, self._most, self._target = title, most, target
        self._names: list[str] = []
        self.values: list[float | None] = []
        self.setAccessibleName(title)
        self.setFixedHeight(120)
        self.setMinimumWidth(3 * TICK_WIDTH)

    def show_values(self, named_values: Sequence[tuple[object, float | None]]) -> None:
        self._names, self.values = [str(name) for name, _ in named_values], [value for _, value in named_values]
        described = [f"{name}: {value:.1f}" for name, value in named_values if value is not None]
        self.setAccessibleDescription(", ".join(described[-DESCRIBED:]))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        plot, count = QRectF(self.rect()).adjusted(38, 26, -10, -24), len(self.values)
        centred = Qt.AlignmentFlag.AlignCenter

        def x(index: int) -> float:
            return plot.left() + plot.width() * (index + 0.5) / count

        def y(value: float) -> float:
            return plot.bottom() - plot.height() * value / self._most

        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.BACKDROP))
            for value in (0, self._most / 2, self._most):
                painter.setPen(QColor(theme.RAISED))
                painter.drawLine(QPointF(plot.left(), y(value)), QPointF(plot.right(), y(value)))
                painter.setPen(QColor(theme.MUTED))
                painter.drawText(QRectF(0, y(value) - 9, plot.left(), 18), centred, f"{value:g}")
            painter.drawText(QRectF(0, 2, self.width(), 20), centred, self._title)
            for index in range(count - 1, -1, -int(count * TICK_WIDTH / plot.width()) - 1):
                left = min(x(index) - TICK_WIDTH / 2, self.width() - TICK_WIDTH * 0.7)
                painter.drawText(QRectF(left, plot.bottom() + 4, TICK_WIDTH, 18), centred, self._names[index])
            if self._target is not None:
                painter.setPen(QPen(QColor(theme.MUTED), 1, Qt.PenStyle.DashLine))
                painter.drawLine(QPointF(plot.left(), y(self._target)), QPointF(plot.right(), y(self._target)))
            points = [QPointF(x(index), y(value)) for index, value in enumerate(self.values) if value is not None]
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.ACCENT))
            painter.setBrush(QColor(theme.ACCENT))
            painter.drawPolyline(QPolygonF(points))
            for point in points if len(points) <= MOST_DOTS else ():
                painter.drawEllipse(point, 2.5, 2.5)
