"""The open images as a strip of thumbnails, with quiet badges for positioning faults and finished work."""

from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractListModel, QMimeData, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QListView

from dentview.domain.orientation import Orientation
from dentview.domain.patients import Role
from dentview.imaging.painting import to_qtransform
from dentview.services.coaching import exercise_for, verdict_is_withheld
from dentview.services.document import Document
from dentview.services.review import proposals
from dentview.ui import theme
from dentview.ui.desk import Desk
from dentview.ui.widgets import tooltip
from dentview.workspace.images import ImageRecord

IMAGE_MIME = "application/x-dentview-image"
_SIZE = QSize(84, 62)


class _State(NamedTuple):
    orientation: Orientation = Orientation()
    faults: str = ""  # if they may be shown
    done: str = ""


def thumbnail(record: ImageRecord, orientation: Orientation) -> QPixmap:
    pixmap = QPixmap()
    pixmap.loadFromData(record.thumbnail)
    return pixmap.transformed(to_qtransform(np.column_stack([orientation.matrix, [0, 0]])))


def dragged(key: str) -> QMimeData:
    data = QMimeData()
    data.setData(IMAGE_MIME, key.encode())
    return data


class _Thumbnails(QAbstractListModel):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk = desk
        self.records: list[ImageRecord] = []
        self.states: dict[str, _State] = {}

    def rowCount(self, parent: Any = None) -> int:
        return len(self.records)

    def flags(self, index: Any) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsDragEnabled

    def mimeTypes(self) -> list[str]:
        return [IMAGE_MIME]

    def mimeData(self, indexes: Any) -> QMimeData:
        return dragged(self.records[indexes[0].row()].key)

    def data(self, index: Any, role: int = 0) -> Any:
        record = self.records[index.row()]
        state = self.states.get(record.key, _State())
        lines = self._desk.name_of(record), state.faults and f"Positioning: {state.faults}", state.done
        text = "\n".join(filter(None, lines))
        if role == Qt.ItemDataRole.DecorationRole:
            return _tile(record, state)
        return {Qt.ItemDataRole.ToolTipRole: tooltip(text), Qt.ItemDataRole.AccessibleTextRole: text}.get(role)  # type: ignore[call-overload]


def _tile(record: ImageRecord, state: _State) -> QPixmap:
    tile = QPixmap(_SIZE * 2)
    tile.fill(QColor(0, 0, 0, 0))
    picture = thumbnail(record, state.orientation)
    box = QRect(tile.rect().topLeft(), picture.size().scaled(tile.size(), Qt.AspectRatioMode.KeepAspectRatio))
    box.moveCenter(tile.rect().center())
    with QPainter(tile) as painter:
        painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
        painter.drawPixmap(box, picture)
        font = painter.font()
        font.setPixelSize(22)
        font.setBold(True)
        painter.setFont(font)
        for shown, sign, colour, left, top in (
            (state.faults, "!", theme.WARNING, box.right() - 25, box.top()),
            (state.orientation.flipped, "F", theme.WARNING, box.left(), box.top()),
            (state.done, "✓", theme.DONE, box.right() - 25, box.bottom() - 25),
        ):
            if shown:
                painter.setPen(QColor(colour))
                painter.fillRect(left, top, 26, 26, QColor(theme.BACKDROP))
                painter.drawText(QRect(left, top, 26, 26), Qt.AlignmentFlag.AlignCenter, sign)
    tile.setDevicePixelRatio(2)
    return tile


class Filmstrip(QListView):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self.thumbnails = desk, _Thumbnails(desk)
        self.setAccessibleName("Images")
        self.setModel(self.thumbnails)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setUniformItemSizes(True)
        self.setIconSize(_SIZE)
        self.setSpacing(2)
        self.setDragEnabled(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(_SIZE.height() + 24)
        self.selectionModel().currentChanged.connect(self._picked)
        self._unchecked: list[ImageRecord] = []
        self._stale: set[str] = set()
        self._timer = QTimer(self, singleShot=True, interval=5)
        self._timer.timeout.connect(self._check_one)
        self._coaching = False
        desk.listed.connect(self._relist)
        desk.switched.connect(self._follow_current)
        desk.restyled.connect(self._follow_coaching)
        for signal in (desk.revised, desk.filed):
            signal.connect(self._check_all)
        self.hide()

    def _picked(self, index: Any) -> None:
        if index.isValid() and self.thumbnails.records[index.row()] in self._desk.records:
            self._desk.show(self.thumbnails.records[index.row()])

    def _relist(self) -> None:
        scrolled = self.horizontalScrollBar().value()
        self.thumbnails.beginResetModel()
        self.thumbnails.records = list(self._desk.records)
        self.thumbnails.endResetModel()
        self.horizontalScrollBar().setValue(scrolled)
        self.setVisible(len(self._desk.records) > 1 or self._desk.visit is not None)
        self._follow_current()
        self._check_all()

    def _follow_current(self) -> None:
        if (position := self._desk.position) is not None:
            self.setCurrentIndex(self.thumbnails.index(position))

    def _follow_coaching(self) -> None:
        if self._coaching != self._desk.look.coaching:
            self._coaching = self._desk.look.coaching
            self.thumbnails.states = {key: _State(state.orientation) for key, state in self.thumbnails.states.items()}
            self.viewport().update()
            self._check_all(seen_too=True)

    def _check_all(self, seen_too: bool = False) -> None:
        """A list of loose files may be very long, so only the one on screen is checked as a rule."""
        desk = self._desk
        shown = desk.document and desk.document.subject
        self._unchecked = [each for each in desk.records if desk.visit or each.key == shown]
        if seen_too and not desk.visit:
            self._stale |= self.thumbnails.states.keys()
        self._unchecked += [each for each in desk.records if each.key in self._stale]
        self._timer.start()

    def _check_one(self) -> None:
        """One image at a time, so that opening a patient never stalls."""
        if self._unchecked:
            document = self._desk.session.document(self._unchecked.pop(0))
            self._stale.discard(document.subject)
            state = _State(document.orientation, badge_text(self._desk, document), _done_text(self._desk, document))
            if self.thumbnails.states.get(document.subject, _State()) != state:
                self.thumbnails.states[document.subject] = state
                self.viewport().update()
            self._timer.start()


def _done_text(desk: Desk, document: Document) -> str:
    user = desk.session.user
    if user and user.role is Role.STUDENT:
        return "Judged" if exercise_for(desk.session, document.subject) else ""
    return "Reviewed" if document.entries and document.marks and not proposals(document.marks) else ""


def badge_text(desk: Desk, document: Document) -> str:
    positioning = document.findings.positioning
    if (
        not positioning
        or not positioning.faults
        or verdict_is_withheld(desk.session, document.subject, desk.look.coaching)
    ):
        return ""
    return ", ".join(fault.caption for fault in positioning.faults)
