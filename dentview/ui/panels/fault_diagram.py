"""A small sketch of a positioning fault: the wrong set-up dashed, the right one solid."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen

from dentview.clinical.positioning.faults import Fault
from dentview.ui import theme

WIDTH, HEIGHT = 150, 76
_WRONG, _RIGHT = QPen(QColor("#ff7a33"), 1.5, Qt.PenStyle.DashLine), QPen(QColor(theme.ACCENT), 2)
_RECEPTOR = QRectF(50, 8, 50, 60)
_MISPLACED = {
    Fault.TARGET_MISSING: (42, 0),
    Fault.OFF_CENTRE: (18, 2),
    Fault.APEX_CUT_OFF: (3, 20),
    Fault.CREST_CUT_OFF: (3, 36),
    Fault.CROWN_CUT_OFF: (3, -18),
}


def fault_diagram(fault: Fault) -> QImage:
    image = QImage(2 * WIDTH, 2 * HEIGHT, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(QColor(theme.BACKDROP))
    with QPainter(image) as painter:
        painter.scale(2, 2)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if fault in (Fault.ELONGATED, Fault.FORESHORTENED):  # from the side
            _tooth(painter, 100)
            painter.setPen(QPen(QColor(theme.TEXT), 3))
            painter.drawLine(126, 10, 118, 68)
            _beams(painter, QPointF(84, 38), wrong=(14, 50 if fault is Fault.ELONGATED else 4), right=(10, 28))
        elif fault is Fault.OVERLAP:  # from above
            for top in (10, 39):
                painter.fillPath(_ellipse(QRectF(88, top, 30, 27)), QColor(theme.MUTED))
            painter.setPen(QPen(QColor(theme.TEXT), 3))
            painter.drawLine(130, 8, 130, 68)
            _beams(painter, QPointF(86, 38), wrong=(16, 8), right=(10, 38))
        else:  # from the tube
            _tooth(painter, 75)
            _frames(painter, fault)
    return image


def _ellipse(box: QRectF) -> QPainterPath:
    path = QPainterPath()
    path.addEllipse(box)
    return path


def _tooth(painter: QPainter, x: float) -> None:
    path = QPainterPath(QPointF(x, 16))
    path.cubicTo(x + 7, 18, x + 6, 36, x + 9, 46)
    path.cubicTo(x + 13, 66, x - 13, 66, x - 9, 46)
    path.cubicTo(x - 6, 36, x - 7, 18, x, 16)
    painter.fillPath(path, QColor(theme.MUTED))


def _beams(painter: QPainter, aim: QPointF, wrong: tuple[float, float], right: tuple[float, float]) -> None:
    for pen, start in ((_WRONG, QPointF(*wrong)), (_RIGHT, QPointF(*right))):
        painter.setPen(pen)
        painter.drawLine(start, aim)
    back = (QPointF(*right) - aim) / 9
    for sign in (-1, 1):
        painter.drawLine(aim, aim + back + QPointF(-back.y(), back.x()) * (sign / 2))


def _frames(painter: QPainter, fault: Fault) -> None:
    painter.setPen(_RIGHT)
    painter.drawRoundedRect(_RECEPTOR, 4, 4)
    if fault is Fault.CONE_CUT:
        painter.drawEllipse(_RECEPTOR.center(), 39, 37)
    painter.setPen(_WRONG)
    if fault is Fault.CONE_CUT:
        painter.drawEllipse(_RECEPTOR.center() + QPointF(26, 0), 39, 37)
    elif fault in _MISPLACED:
        painter.drawRoundedRect(_RECEPTOR.translated(*_MISPLACED[fault]), 4, 4)
    else:
        painter.translate(_RECEPTOR.center())
        painter.rotate(18)
        painter.drawRoundedRect(_RECEPTOR.translated(-_RECEPTOR.center()), 4, 4)
