"""A visit's images in their mount. They are hung by dragging."""

from functools import partial

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QDrag, QDragEnterEvent, QDropEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap
from PySide6.QtWidgets import QAbstractButton, QApplication, QGridLayout, QSizePolicy, QStackedWidget, QWidget

from dentview.domain.mounts import FOUR_BITEWINGS, FULL_MOUTH, PHOTO_GRID, Slot
from dentview.domain.teeth import written
from dentview.imaging.painting import to_qimage
from dentview.services.document import SLOT, Document
from dentview.services.visits import hang
from dentview.ui import theme
from dentview.ui.commands.images import hang_in
from dentview.ui.desk import Desk
from dentview.ui.panels.filmstrip import IMAGE_MIME, badge_text, dragged, thumbnail
from dentview.ui.widgets import Refreshing, button, choice, column, label, row, tooltip

_MOUNTS = {"Full mouth": FULL_MOUTH, "Four bitewings": FOUR_BITEWINGS, "Photos": PHOTO_GRID}


class Tile(QAbstractButton):
    def __init__(self, desk: Desk, slot: Slot) -> None:
        super().__init__()
        self._desk, self.slot = desk, slot
        self.document: Document | None = None
        self._picture, self._badge, self._pressed_at = QPixmap(), "", QPoint()
        self.setAccessibleName(slot.caption)
        self.setAcceptDrops(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.clicked.connect(lambda: self.document and desk.reveal(self.document.record))

    def hold(self, document: Document | None) -> None:
        self.document = document
        self._picture = thumbnail(document.record, document.orientation) if document else QPixmap()
        self._badge = badge_text(self._desk, document) if document else ""
        self.setToolTip(tooltip(self.slot.caption + (f"\nPositioning: {self._badge}" if self._badge else "")))
        self.update()

    @property
    def is_proposed(self) -> bool:
        return self.document is not None and self.document.findings.facts.slot is None

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.rect().adjusted(1, 1, -2, -20)
        shape = (
            self._picture.size() if self.document else QRect(0, 0, *((3, 4) if self.slot.upright else (4, 3))).size()
        )
        box = QRect(QPoint(), shape.scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(area.center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(box, QColor(theme.BACKDROP))
            painter.drawPixmap(box, self._sharpest(box))
            colour = theme.ACCENT if self.hasFocus() else theme.WARNING if self.is_proposed else theme.LINE
            painter.setPen(QPen(QColor(colour), 1, Qt.PenStyle.DashLine if self.is_proposed else Qt.PenStyle.SolidLine))
            painter.drawRect(box)
            teeth = " ".join(written(fdi, self._desk.look.notation) for fdi in self.slot.teeth) or self.slot.caption
            flipped = self.document is not None and self.document.orientation.flipped
            painter.setPen(QColor(theme.WARNING if flipped else theme.MUTED))
            caption = teeth + " ?" * self.is_proposed + " · flipped" * flipped + " · !" * bool(self._badge)
            painter.drawText(QRect(0, box.bottom() + 2, self.width(), 18), Qt.AlignmentFlag.AlignCenter, caption)

    def _sharpest(self, box: QRect) -> QPixmap:
        """Large tiles need more than the stored thumbnail."""
        longest = round(max(box.width(), box.height()) * self.devicePixelRatioF())
        coarse = longest > 1.3 * max(self._picture.width(), self._picture.height())
        if coarse and self.document and (pyramid := self._desk.pixels.get(self.document.record, urgent=False)):
            self._picture = QPixmap.fromImage(to_qimage(self.document.orientation.apply(pyramid.thumbnail(longest))))
        return self._picture

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (
            self.document
            and (event.position().toPoint() - self._pressed_at).manhattanLength() > QApplication.startDragDistance()
        ):
            self.setDown(False)
            drag = QDrag(self)
            drag.setMimeData(dragged(self.document.subject))
            drag.setPixmap(self._picture.scaledToWidth(96))
            drag.exec()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasFormat(IMAGE_MIME):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        key, desk = event.mimeData().data(IMAGE_MIME).toStdString(), self._desk
        for record in (record for record in desk.records if record.key == key):
            # After the drag has ended, since a dialog may open.
            QTimer.singleShot(0, self, partial(hang_in, desk, desk.session.document(record), self.slot.key))


class MountPage(Refreshing):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.listed, desk.revised, desk.restyled)
        self._desk = desk
        self.tiles: list[Tile] = []
        grids = QStackedWidget()
        for mount in _MOUNTS.values():
            sheet = QWidget()
            grid = QGridLayout(sheet)
            for top, slots in enumerate(mount):
                for left, slot in enumerate(slots):
                    if slot:
                        self.tiles.append(Tile(desk, slot))
                        grid.addWidget(self.tiles[-1], top, left)
                        grid.setColumnStretch(left, 3 if slot.upright else 4)
            grids.addWidget(sheet)
        self.kind = choice("Mount", {name: index for index, name in enumerate(_MOUNTS)}, grids.setCurrentIndex)
        self._advice = label(kind="muted")
        self.confirm = button("Confirm proposed places", self._confirm)
        bar = row(self.kind, self._advice, self.confirm)
        bar.setStretch(1, 1)
        self.setLayout(column(bar, grids, margin=8))
        desk.pixels.arrived.connect(self.update)

    def refresh(self) -> None:
        documents = [self._desk.session.document(record) for record in self._desk.records] if self._desk.visit else []
        hung = hang(documents)
        for tile in self.tiles:
            tile.hold(hung.get(tile.slot.key))
        unhung = f" {len(documents) - len(hung)} not hung." * (len(documents) > len(hung))
        advice = f"The patient's right is on your left. Drag an image to its place; click it to open it.{unhung}"
        self._advice.setText(
            advice if self._desk.visit else "Open a patient's visit, or file the open images, for a mount."
        )
        self.confirm.setVisible(any(tile.is_proposed for tile in self.tiles))

    def _confirm(self) -> None:
        proposed = [tile for tile in self.tiles if tile.is_proposed]
        self._desk.edit_many(
            "Confirm places", {tile.document: {SLOT: tile.slot.key} for tile in proposed if tile.document}
        )
