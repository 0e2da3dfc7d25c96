"""Shows a stimulus pixel for pixel, with no way to change its window."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QResizeEvent

from dentview.clinical.findings import Findings
from dentview.domain.geometry import Vector
from dentview.domain.orientation import Orientation
from dentview.imaging.painting import Shape
from dentview.ui.canvas.editor import Editor
from dentview.ui.desk import Desk

MAGNIFICATIONS = (0.25, 0.5, 1, 2, 4)


class StudyCanvas(Editor):
    """`framing.zoom` is the number of the screen's own pixels for one of the image's."""

    may_window = False

    def __init__(self, desk: Desk, shapes_of: Callable[[Findings], Sequence[Shape]], may_magnify: bool) -> None:
        super().__init__(desk)
        self._shapes_of, self._may_magnify = shapes_of, may_magnify
        desk.selected.connect(self.follow_desk)
        self.reframed.connect(self._give_notice)

    def placement(self) -> tuple[Vector, Vector, float]:
        size = np.array([self.facts.width, self.facts.height], float)
        return np.eye(2, 3), size, self.framing.zoom / self.devicePixelRatioF()

    @property
    def matrix(self) -> Vector:
        matrix, ratio = super().matrix, self.devicePixelRatioF()
        matrix[:, 2] = np.rint(matrix[:, 2] * ratio) / ratio  # half a pixel off would blur every pixel
        return matrix

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        index = MAGNIFICATIONS.index(self.framing.zoom) + int(np.sign(factor - 1))
        if self._may_magnify and 0 <= index < len(MAGNIFICATIONS):
            super().zoom_by(MAGNIFICATIONS[index] / self.framing.zoom, about)

    def pan_to_show(self, bounds: Sequence[float]) -> None:
        """Only if some of that box is out of sight."""
        box = QRectF(self.to_screen(np.array(bounds[:2])), self.to_screen(np.array(bounds[2:])))
        if not QRectF(self.rect()).contains(box):
            self.pan_by(QRectF(self.rect()).center() - box.center())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._give_notice()

    def follow_desk(self) -> None:
        desk = self.desk
        if findings := desk.findings:
            self.shapes = self._shapes_of(findings) if desk.look.overlays else ()
        self.show_picture(desk.pyramid, findings.facts if findings else self.facts, Orientation())
        self._give_notice()

    def _give_notice(self) -> None:
        zoom = self.framing.zoom
        corners = self.to_screen(np.zeros(2)), self.to_screen(np.array([self.facts.width, self.facts.height]))
        self.notices = [
            f"Shown at {zoom:.0%} of its size" * (zoom != 1),
            "Right-drag to see the rest" * (not QRectF(self.rect()).contains(QRectF(*corners))),
            "Marks hidden (H)" * (not self.desk.look.overlays),
        ]
        self.update()
