"""A magnifier under the cursor."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from dentview.detection.upscaling import caption
from dentview.imaging.painting import to_qimage, to_qtransform
from dentview.ui import theme
from dentview.ui.canvas.view import Canvas

SIDE = 260  # screen points
MAGNIFICATION = 3
LEAST_ZOOM = 2


def paint_loupe(painter: QPainter, canvas: Canvas, centre: QPointF, method: str) -> None:
    if canvas.pyramid is None:
        return
    ratio = canvas.devicePixelRatioF()
    side = round(SIDE * ratio)
    matrix = canvas.matrix * ratio * max(MAGNIFICATION, LEAST_ZOOM / canvas.zoom)
    matrix[:, 2] += side / 2 - matrix @ [*canvas.to_image(centre), 1]
    patches = canvas.patches("loupe", method, matrix, (side, side))
    box = QRectF(centre.x() - SIDE / 2, centre.y() - SIDE / 2, SIDE, SIDE)
    painter.save()
    painter.fillRect(box, QColor(theme.BACKDROP))
    picture = to_qtransform(matrix / ratio).mapRect(QRectF(0, 0, canvas.facts.width, canvas.facts.height))
    painter.setClipRect(picture.translated(box.topLeft()))
    painter.drawImage(box, to_qimage(canvas.pyramid.view(matrix, side, side, canvas.tone, patches)))
    painter.restore()
    text, flags = caption(method) if patches else "Original", Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
    strip = QRectF(box.left(), box.bottom(), SIDE, painter.boundingRect(box, flags, text).height() + 2)
    painter.fillRect(strip, QColor(theme.BACKDROP))
    painter.setPen(QColor(theme.WARNING if patches else theme.MUTED))
    painter.drawText(strip, flags, text)
    painter.drawRect(box.united(strip))
