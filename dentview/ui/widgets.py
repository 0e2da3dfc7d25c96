"""Small builders, so that every widget has an accessible name and shows text as text."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import Qt, QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QPushButton,
    QSlider,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

KEY = Qt.ItemDataRole.UserRole
Widget = TypeVar("Widget", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)
Part = QWidget | QLayout | None  # None stretches


def named(name: str, widget: Widget) -> Widget:
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", kind: str = "", wrap: bool = True) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("kind", kind)
    return widget


def tooltip(text: str) -> str:
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def without_mnemonics(text: str) -> str:
    return text.replace("&", "&&")


def button(text: str, action: Callable[[], object]) -> QPushButton:
    widget = QPushButton(without_mnemonics(text))
    widget.clicked.connect(lambda: action())
    return widget


def choice(name: str, options: Mapping[str, Any], chosen: Callable[[Any], object] | None = None) -> "Choice":
    widget = Choice()
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    widget.offer(options)
    if chosen:
        widget.activated.connect(lambda: chosen(widget.value))
    return widget


class Choice(QComboBox):
    """Keeps its values in Python, since Qt would turn enums into plain strings."""

    def offer(self, options: Mapping[str, Any], value: Any = None) -> None:
        self._values = list(options.values())
        self.clear()
        self.addItems(list(options))
        self.show_value(value)

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else 0)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None


def slider(name: str, low: int, high: int, moved: Callable[[int], object]) -> QSlider:
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setAccessibleName(name)
    widget.setRange(low, high)
    widget.actionTriggered.connect(lambda: moved(widget.sliderPosition()))
    return widget


def table(name: str, columns: Sequence[str], headed: bool = True) -> QTreeWidget:
    widget = QTreeWidget()
    widget.setAccessibleName(name)
    widget.setHeaderLabels(list(columns))
    widget.setHeaderHidden(not headed)
    widget.setRootIsDecorated(False)
    widget.setUniformRowHeights(True)
    widget.setIndentation(12)
    widget.header().setMinimumSectionSize(20)
    widget.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    return widget


def item(cells: Iterable[object], key: object = None, tip: str = "") -> QTreeWidgetItem:
    row = QTreeWidgetItem([str(cell) for cell in cells])
    row.setData(0, KEY, key)
    for index in range(row.columnCount()):
        row.setToolTip(index, tooltip(tip))
    return row


def refill(widget: QTreeWidget, items: Sequence[QTreeWidgetItem], current: object = None) -> None:
    """Without signals, and without losing the scroll position."""
    position = widget.verticalScrollBar().value()
    widget.blockSignals(True)
    widget.clear()
    widget.addTopLevelItems(list(items))
    widget.expandAll()
    widget.verticalScrollBar().setValue(position)
    for parent in items if current is not None else ():
        for each in (parent, *(parent.child(index) for index in range(parent.childCount()))):
            if each and each.data(0, KEY) == current:
                widget.setCurrentItem(each)
    widget.blockSignals(False)


def on_current(widget: QTreeWidget, picked: Callable[[Any], object]) -> None:
    widget.itemSelectionChanged.connect(lambda: [picked(each.data(0, KEY)) for each in widget.selectedItems()[:1]])


def _filled(layout: Box, parts: Iterable[Part], margin: int) -> Box:
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def row(*parts: Part, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, margin)


def column(*parts: Part, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, margin)


class Refreshing(QWidget):
    """Redraws from the state once per burst of signals, and only while it can be seen."""

    def __init__(self, *signals: SignalInstance) -> None:
        super().__init__()
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._refresh_if_seen)
        for signal in signals:
            signal.connect(self.refresh_soon)

    def refresh_soon(self) -> None:
        self._timer.start()

    def _refresh_if_seen(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError
