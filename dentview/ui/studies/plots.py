"""Paints a plot on white, for the window and for paper alike. Needs no widget, so it also runs in a worker."""

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen, QPolygonF

from dentview.studies.results import Plot, Series

WIDTH, HEIGHT = 480, 400
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999933")  # Okabe and Ito
_DASHES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DashDotLine, Qt.PenStyle.DotLine)
_INK, _GRID, _FAINT = QColor("#222222"), QColor("#e6e6e6"), QColor(120, 120, 120, 70)
_MOST_IN_LEGEND, _LINE = 8, 16
_CENTRE = Qt.AlignmentFlag.AlignCenter


def _span(values: Sequence[object], fixed: tuple[float, float] | None) -> tuple[float, float]:
    every = np.concatenate([np.array(each, float).ravel() for each in (*values, fixed or ())])
    low, high = (np.nanmin(every), np.nanmax(every)) if np.isfinite(every).any() else (0, 1)
    margin = 0.04 * (high - low) or 1
    return float(low - margin), float(high + margin)


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    power = 10 ** math.floor(math.log10((high - low) / 6))
    step = next(size * power for size in (1, 2, 5, 10) if (high - low) / (size * power) <= 7)
    return [(index * step, f"{index * step:g}") for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


class _Drawing:
    def __init__(self, painter: QPainter, plot: Plot) -> None:
        self._painter, self._plot = painter, plot
        self._named = [series for series in plot.series if series.name]
        legend_lines = math.ceil(min(len(self._named), _MOST_IN_LEGEND) / 2)
        self._area = QRectF(58, 30, WIDTH - 72, HEIGHT - 76 - _LINE * legend_lines)
        self._x = (-0.5, len(plot.categories) - 0.5) if plot.categories else _span([s.x for s in plot.series], None)
        self._y = _span([series.y for series in plot.series], plot.y_range)

    def _at(self, x: float, y: float) -> QPointF:
        (left, right), (bottom, top), area = self._x, self._y, self._area
        return QPointF(
            area.left() + area.width() * (x - left) / (right - left),
            area.bottom() - area.height() * (y - bottom) / (top - bottom),
        )

    def _text(self, box: QRectF, text: str, flags: Qt.AlignmentFlag = _CENTRE) -> None:
        self._painter.setPen(_INK)
        fitted = self._painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, round(box.width()))
        self._painter.drawText(box, flags, fitted)

    def axes(self) -> None:
        painter, plot, area = self._painter, self._plot, self._area
        across = list(enumerate(plot.categories)) or _ticks(*self._x)
        for x, name in across:
            place, width = self._at(x, 0).x(), area.width() / len(across)
            painter.setPen(_GRID)
            painter.drawLine(QPointF(place, area.top()), QPointF(place, area.bottom()))
            self._text(QRectF(place - width / 2, area.bottom() + 3, width, _LINE), name)
        for y, name in _ticks(*self._y):
            place = self._at(0, y).y()
            painter.setPen(_GRID)
            painter.drawLine(QPointF(area.left(), place), QPointF(area.right(), place))
            self._text(QRectF(18, place - _LINE / 2, 35, _LINE), name, Qt.AlignmentFlag.AlignRight)
        painter.drawRect(area)
        self._text(QRectF(area.left(), 6, area.width(), _LINE), plot.title)
        self._text(QRectF(area.left(), area.bottom() + 20, area.width(), _LINE), plot.x_caption)
        painter.save()
        painter.rotate(-90)
        self._text(QRectF(-area.bottom(), 3, area.height(), _LINE), plot.y_caption)
        painter.restore()

    def series(self) -> None:
        pens = {
            series: QPen(QColor(colour), 1.8, dash)
            for series, colour, dash in zip(self._named, cycle(_COLOURS), cycle(_DASHES), strict=False)
        }
        dotted = [series for series in self._named if series.style == "points"]
        for series in self._plot.series:
            pen = pens.get(series, QPen(QColor(_COLOURS[0]) if series.style == "points" else _FAINT, 1))
            if series.style == "guide":
                pen = pens[series] = QPen(QColor("#666666"), 1, Qt.PenStyle.DashLine)
            shift = 0.5 * ((dotted.index(series) + 0.5) / len(dotted) - 0.5) if series in dotted else 0
            self._draw(series, pen, shift)
        for index, series in enumerate(self._named[:_MOST_IN_LEGEND]):
            left, top = (
                self._area.left() + index % 2 * self._area.width() / 2,
                self._area.bottom() + 40 + index // 2 * _LINE,
            )
            self._painter.setPen(pens[series])
            if series.style == "points":
                self._dot(QPointF(left + 11, top + _LINE / 2), pens[series])
            else:
                self._painter.drawLine(QPointF(left, top + _LINE / 2), QPointF(left + 22, top + _LINE / 2))
            self._text(
                QRectF(left + 28, top, self._area.width() / 2 - 30, _LINE), series.name, Qt.AlignmentFlag.AlignLeft
            )

    def _dot(self, place: QPointF, pen: QPen) -> None:
        self._painter.setPen(QPen(pen.color(), 6, c=Qt.PenCapStyle.RoundCap))
        self._painter.drawPoint(place)

    def _draw(self, series: Series, pen: QPen, shift: float) -> None:
        xs, ys = np.array(series.x, float) + shift, np.array(series.y, float)
        known = np.isfinite(xs) & np.isfinite(ys)
        points = [self._at(x, y) for x, y in zip(xs[known], ys[known], strict=True)]
        if series.style != "points":
            self._painter.setPen(pen)
            return self._painter.drawPolyline(QPolygonF(points))
        if series.limits is not None:
            self._painter.setPen(QPen(pen.color(), 1.3))
            for x, low, high in zip(xs[known], *np.array(series.limits, float)[:, known], strict=True):
                self._painter.drawLine(self._at(x, low), self._at(x, high))
        for point in points:
            self._dot(point, pen)


def paint_plot(plot: Plot, scale: float) -> QImage:
    image = QImage(round(WIDTH * scale), round(HEIGHT * scale), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.white)
    font = QFont()
    font.setPixelSize(12)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(scale, scale)
        painter.setFont(font)
        drawing = _Drawing(painter, plot)
        drawing.axes()
        drawing.series()
    return image
