"""The grades of both jaws' gum sites, laid out as they are in the photograph."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from dentview.clinical.gingiva import SITES, GumSite, State, written_site
from dentview.domain.marks import Jaw, Review
from dentview.domain.teeth import Notation
from dentview.services import gum_text
from dentview.services.overlays import LAYERS, layer_of
from dentview.ui import theme
from dentview.ui.widgets import KEY, tooltip

_ROWS = {Jaw.UPPER: (0, 1), Jaw.LOWER: (3, 2)}  # of the sites and of the teeth
_HEIGHTS = (30, 20, 20, 30)


class SiteChart(QTableWidget):
    picked = Signal(str)  # a mark's id

    def __init__(self, name: str) -> None:
        super().__init__(len(_HEIGHTS), len(SITES[Jaw.UPPER]))
        self.setAccessibleName(name)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
            header.setMinimumSectionSize(10)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for index, height in enumerate(_HEIGHTS):
            self.setRowHeight(index, height)
        self.setFrameShape(QTableWidget.Shape.NoFrame)
        self.setFixedHeight(sum(_HEIGHTS))
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.itemSelectionChanged.connect(self._pick)

    def _pick(self) -> None:
        for cell in self.selectedItems():
            self.picked.emit(cell.data(KEY))

    def show_sites(self, sites: Sequence[GumSite], notation: Notation, selection: str | None = None) -> None:
        self.blockSignals(True)
        self.clearSelection()
        for jaw, (site_row, tooth_row) in _ROWS.items():
            places = zip(SITES[jaw], gum_text.charted(sites, jaw), gum_text.tooth_row(jaw, notation), strict=True)
            for column, (name, site, tooth) in enumerate(places):
                unseen = f"{written_site(name, notation)}: not assessed"
                self.setItem(tooth_row, column, _cell(tooth))
                self.setItem(site_row, column, _site_cell(site, notation) if site else _cell("–", unseen))
                if site and site.mark.id == selection:
                    self.setCurrentCell(site_row, column)
        self.blockSignals(False)


def _cell(text: str, description: str = "") -> QTableWidgetItem:
    cell = QTableWidgetItem(text)
    cell.setFlags(Qt.ItemFlag.ItemIsEnabled)
    cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
    cell.setForeground(QColor(theme.MUTED))
    cell.setToolTip(tooltip(description))
    cell.setData(Qt.ItemDataRole.AccessibleTextRole, description or text)
    return cell


def _site_cell(site: GumSite, notation: Notation) -> QTableWidgetItem:
    cell = _cell(gum_text.grade_text(site), gum_text.description(site, notation))
    cell.setFlags(cell.flags() | Qt.ItemFlag.ItemIsSelectable)
    cell.setData(KEY, site.mark.id)
    colour, inflamed = QColor(LAYERS[layer_of(site.mark)].colour), site.state is State.INFLAMED
    cell.setForeground(QColor({State.INFLAMED: theme.BACKDROP, State.UNSURE: theme.TEXT}.get(site.state, colour)))
    cell.setBackground(colour if inflamed else QColor(theme.RAISED))
    font = cell.font()
    font.setBold(site.mark.review is not Review.PROPOSED)
    font.setUnderline(font.bold())
    cell.setFont(font)
    return cell
