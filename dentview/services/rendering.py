"""An image as it is displayed, with overlays, away from any window."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from PySide6.QtGui import QGuiApplication, QImage, QPainter

from dentview.domain.geometry import Vector
from dentview.domain.marks import Mark
from dentview.domain.orientation import Orientation
from dentview.domain.readings import ImageFacts
from dentview.imaging.display import Pyramid, Tone
from dentview.imaging.image import Header
from dentview.imaging.painting import Shape, paint_shapes, to_qimage
from dentview.services.document import findings_for
from dentview.services.loading import facts_of
from dentview.services.overlays import overlay


def notices_for(header: Header, flipped: bool) -> list[str]:
    """What must be said wherever the image is shown."""
    notices = {"Drawn image, no patient": header.drawn, "Flipped": flipped, header.enhanced or "": header.enhanced}
    return [text for text, applies in notices.items() if applies]


@cache
def ensure_qt() -> object:
    """Fonts need an application, though not a screen."""
    return QGuiApplication.instance() or QGuiApplication(["dentview", "-platform", "offscreen"])


def upright_matrix(facts: ImageFacts, orientation: Orientation) -> tuple[Vector, Vector]:
    """From image pixels to the turned picture in true proportions, and that picture's size."""
    size = np.array([facts.width, facts.height]) * facts.scale.proportions
    matrix = np.column_stack([orientation.matrix * facts.scale.proportions, orientation.offset(*size)])
    return matrix, np.abs(orientation.matrix @ size)


def render(
    pyramid: Pyramid,
    matrix: Vector,
    size: Vector,
    shapes: Sequence[Shape] = (),
    flipped: bool = False,
    tone: Tone = Tone(),
    least_pen_size: float = 1,
) -> QImage:
    width, height = np.maximum(np.rint(size), 1).astype(int).tolist()
    picture = to_qimage(pyramid.view(matrix, width, height, tone))
    notices = notices_for(pyramid.image.header, flipped)
    if shapes or notices:
        ensure_qt()
        painter, pen_size = QPainter(picture), max(least_pen_size, max(width, height) / 700)
        paint_shapes(painter, shapes, matrix, size=pen_size)
        banner = Shape(shapely.Point(width / 2, 12 * pen_size), "#f0e442", "", symbol=None, caption=" · ".join(notices))
        paint_shapes(painter, [banner], np.eye(2, 3), size=pen_size)
        painter.end()
    return picture


def render_on_grid(pyramid: Pyramid, marks: list[Mark]) -> NDArray[Any]:
    """RGB pixels on the image's own grid, with the overlays that the window shows by default."""
    image = pyramid.image
    shapes = overlay(findings_for(marks, facts_of(image)))
    picture = render(pyramid, np.eye(2, 3), np.array([image.width, image.height]), shapes)
    picture.convertTo(QImage.Format.Format_RGBX8888)
    return np.array(picture.constBits()).reshape(image.height, image.width, 4)[..., :3]
