"""Tabs that are built on demand, and the order in which the Tab key walks them."""

from collections.abc import Callable, Mapping
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from dentview.ui.widgets import column


def tab_stops(parent: QWidget) -> list[QWidget]:
    controls = (each for each in parent.findChildren(QWidget) if each.window() is parent.window())
    return [each for each in controls if each.focusPolicy() & Qt.FocusPolicy.TabFocus and not each.focusProxy()]


def focus_first(parent: QWidget) -> None:
    usable = (each for each in tab_stops(parent) if each.isVisibleTo(parent) and each.isEnabled())
    next(usable, parent).setFocus(Qt.FocusReason.TabFocusReason)


class LazyTabs(QTabWidget):
    """Builds each tab when it is first opened, which keeps the launch short."""

    def __init__(self, name: str, makers: Mapping[str, Callable[[], QWidget]]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        # As a second stop for its own bar, it would send Tab in a circle once the order changes.
        self.setFocusProxy(None)  # type: ignore[arg-type]
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._makers = dict(makers)
        self._made: dict[str, QWidget] = {}
        for title in makers:
            holder = QWidget()
            holder.setLayout(column())
            self.addTab(holder, title)
        self.currentChanged.connect(self._make)
        self._make(0)

    def _make(self, index: int) -> None:
        title, holder = list(self._makers)[index], self.widget(index)
        if title not in self._made and holder and (layout := holder.layout()):
            self._made[title] = self._makers[title]()
            layout.addWidget(self._made[title])
            self._made[title].show()
            for before, after in pairwise([self.tabBar(), *tab_stops(self._made[title])]):
                self.setTabOrder(before, after)  # or a late tab's controls would come last in the window

    def open(self, title: str) -> QWidget:
        self.setCurrentIndex(list(self._makers).index(title))
        return self._made[title]

    def enter(self, title: str) -> None:
        """Opens a tab, and gives its first control the focus."""
        focus_first(self.open(title))
