"""An image with its overlays, fitted into a cell of a report."""

from dentview.exchange.documents import Markup, Pages
from dentview.imaging.painting import Shape
from dentview.services.document import Document
from dentview.services.loading import load_pixels
from dentview.services.rendering import render, upright_matrix


def picture(pages: Pages, document: Document, box: tuple[int, int], shapes: list[Shape], caption: str = "") -> Markup:
    matrix, size = upright_matrix(document.findings.facts, document.orientation)
    fit = float((box / size).min())
    image = render(
        load_pixels(document.record), matrix * fit * 2.2, size * fit * 2.2, shapes, document.orientation.flipped
    )
    return pages.picture(image, size[0] * fit, caption)
