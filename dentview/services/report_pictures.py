"""An image with its overlays, fitted into a cell of a report."""

from dentview.exchange.documents import Markup, Pages
from dentview.imaging.painting import Shape
from dentview.services.document import Document
from dentview.services.loading import load_pixels
from dentview.services.rendering import render, upright_matrix

SHARPNESS = 2.2  # pixels for each point of the page
PEN_SIZE = 1.45  # which prints captions at 6 points


def picture(pages: Pages, document: Document, box: tuple[int, int], shapes: list[Shape], caption: str = "") -> Markup:
    matrix, size = upright_matrix(document.findings.facts, document.orientation)
    fit = float((box / size).min())
    pyramid, flipped, zoom = load_pixels(document.record), document.orientation.flipped, fit * SHARPNESS
    image = render(pyramid, matrix * zoom, size * zoom, shapes, flipped, least_pen_size=PEN_SIZE if shapes else 1)
    return pages.picture(image, size[0] * fit, caption)
