"""Shows one image with shapes over it, and zooms, pans and windows it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from dentview.detection.upscaling import caption
from dentview.domain.geometry import Vector
from dentview.domain.orientation import Orientation
from dentview.domain.readings import ImageFacts
from dentview.imaging.display import Patch, Pyramid, Tone
from dentview.imaging.painting import Shape, paint_shapes, to_qimage, to_qtransform
from dentview.services.rendering import notices_for, upright_matrix
from dentview.ui import theme
from dentview.ui.canvas.captions import paint_focus, paint_notices, paint_scale_bar
from dentview.ui.enhancer import Enhancer

ZOOM_RANGE = (0.25, 64)
PAN_STEP = 40
ARROWS: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


@dataclass(frozen=True)
class Framing:
    """Relative to the fitted picture, so that two images can share it."""

    zoom: float = 1
    centre: tuple[float, float] = (0.5, 0.5)


class Canvas(QWidget):
    reframed = Signal(object)
    retoned = Signal(object)
    painted = Signal()
    may_window = True  # if not, the right button pans

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(200, 110)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.pyramid: Pyramid | None = None
        self.facts, self.orientation = ImageFacts(1, 1), Orientation()
        self.framing, self.tone = Framing(), Tone()
        self.shapes: Sequence[Shape] = ()
        self.opacity, self.shows_scale = 1.0, True
        self.notices: list[str] = []
        self.placeholder = ""
        self.method: str | None = None  # of enhancing the whole view
        self.shows_enhanced = False
        self._enhancer: Enhancer | None = None
        self._original_held = self._tabbed_to = False
        self._grip: tuple[Qt.MouseButton, QPointF] | None = None
        self._picture: tuple[object, QImage] = None, QImage()
        self._overlay: tuple[object, QImage] = None, QImage()

    def enhance_with(self, enhancer: Enhancer) -> None:
        self._enhancer = enhancer
        enhancer.arrived.connect(self.update)

    def may_enhance(self) -> bool:
        return not self._original_held

    def patches(self, viewer: object, method: str | None, matrix: Vector, size: tuple[int, int]) -> list[Patch]:
        if self._enhancer is None or self.pyramid is None:
            return []
        return self._enhancer.patches(viewer, self.pyramid, method if self.may_enhance() else None, matrix, size)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            self.pan_by(ARROWS[event.key()] * -PAN_STEP)
        else:
            self._hold_original(event, True)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        self._hold_original(event, False)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._tabbed_to = event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._original_held = self._tabbed_to = False
        super().focusOutEvent(event)

    def _hold_original(self, event: QKeyEvent, held: bool) -> None:
        if event.key() != Qt.Key.Key_Space:
            event.ignore()
        elif not event.isAutoRepeat():
            self._original_held = held
            self.update()

    def show_picture(self, pyramid: Pyramid | None, facts: ImageFacts, orientation: Orientation) -> None:
        self.pyramid, self.facts, self.orientation = pyramid, facts, orientation
        self.update()

    def frame(self, framing: Framing) -> None:
        self.framing = framing
        self.update()

    def fit(self) -> None:
        self.frame(Framing())
        self.reframed.emit(self.framing)

    def frame_area(self, bounds: Sequence[float]) -> None:
        """Fills the view with this part of the image, and a little around it."""
        upright, size, zoom = self.placement()
        corners = np.column_stack([np.reshape(bounds, (2, 2)), [1, 1]]) @ upright.T
        wanted = 0.8 * float((np.array([self.width(), self.height()]) / np.maximum(np.ptp(corners, axis=0), 1)).min())
        x, y = (corners.mean(0) / size).tolist()
        self.frame(Framing(float(np.clip(wanted * self.framing.zoom / zoom, *ZOOM_RANGE)), (x, y)))

    def placement(self) -> tuple[Vector, Vector, float]:
        """The matrix that turns the image upright, its size then, and the screen points for one pixel's width."""
        upright, size = upright_matrix(self.facts, self.orientation)
        return (
            upright,
            size,
            self.framing.zoom * float(min((self.width() - 8) / size[0], (self.height() - 8) / size[1])),
        )

    @property
    def zoom(self) -> float:
        return self.placement()[2]

    @property
    def matrix(self) -> Vector:
        upright, size, zoom = self.placement()
        matrix = upright * zoom
        matrix[:, 2] += np.array([self.width(), self.height()]) / 2 - zoom * size * self.framing.centre
        return matrix

    def to_image(self, place: QPointF) -> Vector:
        matrix = self.matrix
        return np.asarray(np.linalg.solve(matrix[:, :2], np.array([place.x(), place.y()]) - matrix[:, 2]), float)

    def to_screen(self, point: Vector) -> QPointF:
        return QPointF(*(self.matrix @ [*point, 1]))

    def pan_by(self, shift: QPointF) -> None:
        _, size, zoom = self.placement()
        x, y = np.clip(self.framing.centre - np.array([shift.x(), shift.y()]) / (zoom * size), 0, 1).tolist()
        self.frame(replace(self.framing, centre=(x, y)))
        self.reframed.emit(self.framing)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        about = QRectF(self.rect()).center() if about is None else about
        point = self.to_image(about)
        self.framing = replace(self.framing, zoom=float(np.clip(self.framing.zoom * factor, *ZOOM_RANGE)))
        self.pan_by(about - self.to_screen(point))

    def bring_into_view(self, point: Vector) -> None:
        if not QRectF(self.rect()).adjusted(30, 30, -30, -30).contains(self.to_screen(point)) and self.framing.zoom > 1:
            self.pan_by(QRectF(self.rect()).center() - self.to_screen(point))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.2 ** (event.angleDelta().y() / 120), event.position())

    @property
    def is_gripped(self) -> bool:
        """Whether a button is down that pans or windows."""
        return self._grip is not None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.button(), event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is None:
            return
        button, shift = self._grip[0], event.position() - self._grip[1]
        self._grip = button, event.position()
        if button != Qt.MouseButton.RightButton or not self.may_window:
            return self.pan_by(shift)
        width = float(np.clip((self.tone.white - self.tone.black) * 1.004 ** shift.x(), 0.01, 4))
        level = float(np.clip((self.tone.white + self.tone.black) / 2 + width * shift.y() / 500, -0.5, 1.5))
        self.tone = replace(self.tone, black=level - width / 2, white=level + width / 2)
        self.update()
        self.retoned.emit(self.tone)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.BACKDROP))
            if self._tabbed_to:
                paint_focus(painter, self.rect())
            if self.pyramid is None:
                painter.setPen(QColor(theme.MUTED))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.placeholder)
                return
            matrix = self.matrix
            self._paint_picture(painter, self.pyramid, matrix)
            if self.shapes:
                painter.setOpacity(self.opacity)
                painter.drawImage(0, 0, self._overlay_image(matrix))
                painter.setOpacity(1)
            self.paint_on_top(painter, matrix)
            states = notices_for(self.pyramid.image.header, self.orientation.flipped)
            states += [caption(self.method)] if self.method and self.shows_enhanced else []
            frames = self.pyramid.image.header.frames
            states += ["Inverted"] * self.tone.inverted + [f"Only the first of {frames} frames"] * (frames > 1)
            paint_notices(painter, self.rect(), states, [*self.notices, self.hint()])
            if self.shows_scale:
                paint_scale_bar(painter, self.rect(), self.facts.scale, self.zoom)
        self.painted.emit()

    def paint_on_top(self, painter: QPainter, matrix: Vector) -> None:
        """For what changes with every move of the mouse."""

    def hint(self) -> str:
        """On the keys that work just now."""
        return ""

    def _paint_picture(self, painter: QPainter, pyramid: Pyramid, matrix: Vector) -> None:
        ratio = self.devicePixelRatioF()
        whole = to_qtransform(matrix * ratio).mapRect(QRectF(0, 0, self.facts.width, self.facts.height))
        seen = whole.intersected(QRectF(0, 0, self.width() * ratio, self.height() * ratio)).toRect()
        if seen.isEmpty():
            return
        shifted, size = matrix * ratio - [[0, 0, seen.x()], [0, 0, seen.y()]], (seen.width(), seen.height())
        patches = self.patches(self, self.method, shifted, size)
        self.shows_enhanced = bool(patches)
        state = (pyramid, matrix.tobytes(), seen, self.tone, patches)
        if self._picture[0] != state:
            self._picture = state, to_qimage(pyramid.view(shifted, *size, self.tone, patches))
            self._picture[1].setDevicePixelRatio(ratio)
        painter.drawImage(QPointF(seen.topLeft()) / ratio, self._picture[1])

    def _overlay_image(self, matrix: Vector) -> QImage:
        ratio = self.devicePixelRatioF()
        state = (self.shapes, matrix.tobytes(), self.size(), ratio)
        if self._overlay[0] != state:
            image = QImage(self.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
            image.setDevicePixelRatio(ratio)
            image.fill(0)
            with QPainter(image) as painter:
                painter.setFont(self.font())
                paint_shapes(painter, self.shapes, matrix)
            self._overlay = state, image
        return self._overlay[1]
