"""A calm, dark reading-room look."""

from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from dentview.services.locations import resource

BACKDROP, SURFACE, RAISED, LINE = "#0c0e11", "#1b1f24", "#272d34", "#3a424c"
TEXT, MUTED, ACCENT, SELECTED, WARNING = "#dfe5ec", "#98a3b0", "#56b4e9", "#27506b", "#f0b44c"
DONE = "#5fd6a8"
_TICK = resource("icons/tick.svg").as_posix()

_STYLE = f"""
QToolBar {{ border: 0; spacing: 1px; padding: 2px; }}
QToolButton {{ border: 0; border-radius: 4px; padding: 4px; }}
QToolButton:hover, QToolButton:focus {{ background: {RAISED}; }}
QToolButton:checked {{ background: {SELECTED}; }}
QTabWidget::pane {{ border: 0; border-top: 1px solid {LINE}; }}
QTabBar::tab {{ padding: 6px 9px; color: {MUTED}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {TEXT}; border-bottom-color: {ACCENT}; }}
QTabBar::tab:focus {{ background: {RAISED}; }}
QTreeView, QListView, QTextBrowser, QScrollArea {{ border: 0; }}
QTreeView::item {{ padding: 2px 5px 2px 0; }}
QHeaderView::section {{ background: {SURFACE}; color: {MUTED}; border: 0; padding: 3px; }}
QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {{
    width: 12px; height: 12px; border: 1px solid {MUTED}; border-radius: 2px;
}}
QCheckBox::indicator:checked, QAbstractItemView::indicator:checked {{
    width: 12px; height: 12px; border: 1px solid {ACCENT}; border-radius: 2px; background: {SELECTED};
    image: url("{_TICK}");
}}
QCheckBox:focus {{ color: {ACCENT}; }}
QPushButton[kind="next"] {{ background: {SELECTED}; }}
QStatusBar::item {{ border: 0; }}
QLabel[kind="muted"] {{ color: {MUTED}; }}
QLabel[kind="warning"] {{ color: {WARNING}; }}
QLabel[kind="done"] {{ color: {DONE}; }}
QLabel[kind="heading"] {{ font-size: 15px; font-weight: 600; }}
QFrame#notice {{ background: #33301f; }}
"""


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(SURFACE))
    colours = {role.Base: "#14171b", role.Highlight: SELECTED, role.Accent: ACCENT, role.PlaceholderText: MUTED}
    colours |= {role.ToolTipBase: RAISED, role.Link: ACCENT}
    texts = (role.Text, role.WindowText, role.ButtonText, role.HighlightedText, role.ToolTipText)
    for name, colour in (colours | dict.fromkeys(texts, TEXT)).items():
        palette.setColor(name, QColor(colour))
    for name in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, name, QColor("#66707b"))
    application.setPalette(palette)
    application.setStyleSheet(_STYLE)
    application.setWindowIcon(icon("dentview"))


def icon(name: str) -> QIcon:
    return QIcon(str(resource(f"icons/{name}.svg")))
