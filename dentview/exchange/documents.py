"""Pages of text, tables and pictures, as a PDF or on a printer. All text is escaped here."""

import html
from collections.abc import Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import QMarginsF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFont,
    QImage,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)

from dentview.domain.errors import DentviewError
from dentview.domain.writing import replacing

_FOOTER = 22
_ROWS_WITH_A_HEADING = 3
_STYLE = """
h1 { font-size: x-large; margin-bottom: 2px } h2 { font-size: large; margin-top: 12px; margin-bottom: 3px }
p, li { margin-top: 2px; margin-bottom: 2px } .note { color: #555555; font-size: small }
table { border-collapse: collapse } th { background-color: #e8edf2 }
.ruled td, .ruled th { border: 1px solid #b8c0c8; padding: 2px; font-size: small }
"""


class Markup(str):
    """Text that is already escaped."""


def _escaped(value: object) -> str:
    return (
        value if isinstance(value, Markup) else html.escape("" if value is None else str(value)).replace("\n", "<br>")
    )


class Pages:
    def __init__(self, title: str, point_size: int = 9, footer: str = "") -> None:
        self._title, self._point_size, self._footer = title, point_size, footer or title
        self._parts = [f"<h1>{_escaped(title)}</h1>"]
        self._pictures: list[QImage] = []

    def heading(self, text: str, new_page: bool = False) -> None:
        self._parts.append(f"<h2{' style=page-break-before:always' * new_page}>{_escaped(text)}</h2>")

    def paragraph(self, text: str, bold: bool = False) -> None:
        self._parts.append(f"<p><b>{_escaped(text)}</b></p>" if bold else f"<p>{_escaped(text)}</p>")

    def note(self, text: str) -> None:
        self._parts.append(f"<p class=note>{_escaped(text)}</p>")

    def bullets(self, lines: Iterable[str]) -> None:
        self._parts.append(
            f"<ul style='-qt-list-indent: 1'>{''.join(f'<li>{_escaped(line)}</li>' for line in lines if line)}</ul>"
        )

    def picture(self, image: QImage, width: float, caption: str = "") -> Markup:
        """For a table's cell. The width is in points of 1/96 inch."""
        self._pictures.append(image)
        size = f"width={width:.0f} height={width * image.height() / image.width():.0f}"
        return Markup(
            f"<img src='picture:{len(self._pictures) - 1}' {size}><br><span class=note>{_escaped(caption)}</span>"
        )

    def table(
        self, rows: Iterable[Sequence[object]], header: Sequence[str] = (), ruled: bool = True, centred: bool = False
    ) -> None:
        def line(cells: Sequence[object], tag: str) -> str:
            align = "center" if centred else "left"
            return f"<tr>{''.join(f'<{tag} align={align}>{_escaped(cell)}</{tag}>' for cell in cells)}</tr>"

        head = f"<thead>{line(header, 'th')}</thead>" if header else ""
        body = "".join(line(cells, "td") for cells in rows)
        self._parts.append(f"<table width=100% style='margin-top: 4px' {'class=ruled' * ruled}>{head}{body}</table>")

    def print_on(self, device: QPagedPaintDevice) -> None:
        document = QTextDocument()
        font = QFont()
        font.setPixelSize(round(self._point_size * 96 / 72))
        document.setDefaultFont(font)
        document.setDefaultStyleSheet(_STYLE)
        for index, image in enumerate(self._pictures):
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"picture:{index}"), image)
        document.setHtml("".join(self._parts))
        # Laid out at a fixed resolution, so that the pages break alike on every screen and printer.
        document.setDocumentMargin(0)
        document.setPageSize(device.pageLayout().paintRectPixels(96).size().toSizeF() - QSizeF(2, _FOOTER))
        _keep_headings_with_their_text(document)
        _paint_pages(document, device, self._footer)

    def write_pdf(self, path: Path) -> None:
        try:
            with replacing(path) as unfinished:
                writer = QPdfWriter(str(unfinished))
                writer.setPageLayout(A4)
                writer.setTitle(self._title)
                writer.setCreator("dentview")
                self.print_on(writer)
                del writer
                if not unfinished.read_bytes().rstrip().endswith(b"%%EOF"):
                    raise DentviewError(f"{path} cannot be written: the disk is full.")
        except OSError as error:
            raise DentviewError(f"{path} cannot be written: {str(error.strerror).lower()}.") from error


A4 = QPageLayout(QPageSize(QPageSize.PageSizeId.A4), QPageLayout.Orientation.Portrait, QMarginsF(42, 40, 42, 40))


def _keep_headings_with_their_text(document: QTextDocument) -> None:
    """Qt has no style for it. A heading needs its first line, or its table's first rows, on the same page."""

    def pages_down(block: QTextBlock) -> float:
        top = document.documentLayout().blockBoundingRect(block).top()
        line = block.layout().lineAt(0)
        return (top + (line.rect().center().y() if line.isValid() else 0)) / document.pageSize().height()

    block = document.begin()
    while (after := block.next()).isValid():
        if block.blockFormat().headingLevel() == 2:
            kept = [after]
            if table := QTextCursor(after).currentTable():
                row = min(table.rows(), _ROWS_WITH_A_HEADING) - 1
                kept = [table.cellAt(row, index).lastCursorPosition().block() for index in range(table.columns())]
            page, share = divmod(pages_down(block), 1)
            if share > 0.5 and max(map(pages_down, kept)) >= page + 1:
                style = block.blockFormat()
                style.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(style)
        block = after


def _paint_pages(document: QTextDocument, device: QPagedPaintDevice, footer: str) -> None:
    size = document.pageSize()
    with QPainter(device) as painter:
        painter.scale(device.logicalDpiX() / 96, device.logicalDpiY() / 96)
        for page in range(document.pageCount()):
            if page:
                device.newPage()
                painter.translate(0, -size.height())
            context = QAbstractTextDocumentLayout.PaintContext()
            sheet = QRectF(0, page * size.height(), size.width(), size.height())
            context.clip = sheet.adjusted(0, 1, 0, -1)  # or the next page's first line is written here too, unseen
            context.palette = QPalette(Qt.GlobalColor.white)  # the window's own text is light
            painter.setClipRect(sheet)
            document.documentLayout().draw(painter, context)
            painter.setClipping(False)
            font = document.defaultFont()
            font.setPixelSize(10)
            painter.setFont(font)
            painter.setPen(Qt.GlobalColor.darkGray)
            foot = QRectF(0, sheet.bottom() + 6, size.width(), _FOOTER)
            painter.drawText(foot, Qt.AlignmentFlag.AlignRight, f"{footer} · page {page + 1} of {document.pageCount()}")
