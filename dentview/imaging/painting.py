"""The one painter of overlays, for the canvas, rendered files and reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from dentview.domain.geometry import Vector, rings

_SYMBOLS = {  # told apart by form as well as by colour
    "circle": [(np.cos(angle), np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 14, endpoint=False)],
    "triangle": [(0, -1.25), (1.15, 0.85), (-1.15, 0.85)],
    "handle": [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)],
    "diamond": [(0, -1.25), (1.25, 0), (0, 1.25), (-1.25, 0)],
}
_INK = QColor(12, 14, 17, 215)
# Where a caption may go instead, in lines of text. The nearest come first.
_ASIDE = sorted(product(np.linspace(-3, 3, 13).tolist(), repeat=2), key=lambda step: np.hypot(1.3 * step[0], step[1]))


@dataclass(frozen=True, eq=False)
class Shape:
    """In image pixels. What a model proposes is dashed or hollow, what a person confirmed is solid."""

    geometry: Any
    colour: str
    layer: str
    confirmed: bool = True
    fill: float = 0
    width: float = 1
    symbol: str | None = "circle"
    caption: str = ""
    anchor: Vector | None = None  # of the caption
    keep_clear: bool = False  # of captions

    @cached_property
    def path(self) -> QPainterPath:
        path = QPainterPath()
        parts = shapely.get_parts(self.geometry)
        lines = [shapely.get_coordinates(part) for part in parts if isinstance(part, shapely.LineString)]
        for points in (*rings(self.geometry), *lines):
            path.addPolygon(QPolygonF([QPointF(x, y) for x, y in points.tolist()]))
        return path


def to_qimage(pixels: NDArray[Any]) -> QImage:
    """A copy of 8-bit grey or RGB pixels in the format that Qt paints fastest."""
    pixels = np.ascontiguousarray(pixels)
    kind = QImage.Format.Format_Grayscale8 if pixels.ndim == 2 else QImage.Format.Format_RGB888
    view = QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], kind)
    return view.convertToFormat(QImage.Format.Format_RGB32)


def to_qtransform(matrix: Vector) -> QTransform:
    return QTransform(*matrix.T.ravel().tolist())


def paint_shapes(
    painter: QPainter, shapes: Iterable[Shape], matrix: Vector, opacity: float = 1, size: float = 1
) -> None:
    """`matrix` takes image pixels to the painter's. `size` scales pens, symbols and text."""
    transform, shapes = to_qtransform(matrix), list(shapes)
    painter.save()
    painter.setOpacity(opacity)
    for shape in shapes:
        if isinstance(shape.geometry, shapely.Point):
            continue
        path, colour = transform.map(shape.path), QColor(shape.colour)
        if shape.fill:
            tint = QColor(colour)
            tint.setAlphaF(shape.fill)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.fillPath(path, tint)
        if shape.width:
            pen = QPen(colour, shape.width * size, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
            if not shape.confirmed:
                pen.setDashPattern([6 / shape.width, 3 / shape.width])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.strokePath(path, pen)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for shape in shapes:
        if isinstance(shape.geometry, shapely.Point) and shape.symbol:
            paint_symbol(painter, shape, transform.map(QPointF(*shape.geometry.coords[0])), size)
    font = QFont(painter.font())
    font.setPixelSize(max(1, round(12 * size)))
    painter.setFont(font)
    taken = [_extent(shape, transform, size) for shape in shapes if shape.keep_clear]
    for shape in shapes:
        if shape.caption:
            anchor = shape.geometry.centroid.coords[0] if shape.anchor is None else shape.anchor
            _paint_caption(painter, shape, transform.map(QPointF(*anchor)), taken, size)
    painter.restore()


def paint_symbol(painter: QPainter, shape: Shape, place: QPointF, size: float = 1) -> None:
    if shape.symbol == "ring":
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(shape.colour), 1.5 * size))
        return painter.drawEllipse(place, 9 * size, 9 * size)
    corners = [place + QPointF(x, y) * 4 * size for x, y in _SYMBOLS[shape.symbol or "circle"]]
    painter.setBrush(QColor(shape.colour) if shape.confirmed else _INK)
    painter.setPen(QPen(_INK if shape.confirmed else QColor(shape.colour), (1 if shape.confirmed else 1.5) * size))
    painter.drawPolygon(QPolygonF(corners))


def _extent(shape: Shape, transform: QTransform, size: float) -> QRectF:
    left, top, right, bottom = shape.geometry.bounds
    margin = size * (2 if shape.geometry.area else 4)
    return transform.mapRect(QRectF(left, top, right - left, bottom - top)).adjusted(-margin, -margin, margin, margin)


def _free_place(box: QRectF, taken: list[QRectF], view: QRectF, line: float) -> QRectF:
    """The nearest place in view that covers nothing, or else the one that covers least."""
    if not view.intersects(box):
        return box
    around = box.adjusted(-3 * line - box.width(), -4 * line, 3 * line + box.width(), 4 * line)
    near, best, least = [other for other in taken if other.intersects(around)], box, np.inf
    for across, down in _ASIDE:
        moved = box.translated(across * line, down * line)
        moved.moveLeft(max(view.left(), min(moved.left(), view.right() - box.width())))
        moved.moveTop(max(view.top(), min(moved.top(), view.bottom() - box.height())))
        covered = sum((part := moved & other).width() * part.height() for other in near if other.intersects(moved))
        if covered < least:
            best, least = moved, covered
        if not covered:
            break
    return best


def _paint_caption(painter: QPainter, shape: Shape, place: QPointF, taken: list[QRectF], size: float) -> None:
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
    box = painter.boundingRect(QRectF(0, 0, 240 * size, 1), flags, shape.caption).adjusted(-3 * size, 0, 3 * size, 0)
    box.moveCenter(place)
    if isinstance(shape.geometry, shapely.Point) and shape.symbol:
        box.moveLeft(place.x() + 8 * size)
    device = painter.device()
    whole = device.deviceIndependentSize() if isinstance(device, QImage) else QSizeF(device.width(), device.height())
    box = _free_place(box, taken, QRectF(QPointF(), whole), 18 * size)
    taken.append(box)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(_INK)
    painter.drawRoundedRect(box, 3 * size, 3 * size)
    painter.setPen(QColor(shape.colour).lighter(125))
    painter.drawText(box, flags, shape.caption)
