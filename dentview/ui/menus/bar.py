"""Turns the entries into actions, and keeps their state current."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from dentview.ui import theme
from dentview.ui.commands import settings
from dentview.ui.commands.command import Command, Entries
from dentview.ui.exchange.menu import exchange_entries
from dentview.ui.menus.editing import TOOLS, edit_entries, tools_entries
from dentview.ui.menus.filing import file_entries, patient_entries
from dentview.ui.menus.viewing import image_entries, view_entries
from dentview.ui.studies.menu import study_entries

if TYPE_CHECKING:
    from dentview.ui.window import Window


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self.actions: dict[str, QAction] = {}
        self.commands: list[Command] = []
        menus = {
            "&File": file_entries,
            "&Edit": edit_entries,
            "&View": view_entries,
            "&Image": image_entries,
            "&Tools": tools_entries,
            "&Patient": patient_entries,
            "E&xchange": exchange_entries,
            "&Study": study_entries,
        }
        for title, entries in menus.items():
            self._fill(window.menuBar().addMenu(title), entries(window))
        helping = [
            Command("Keys", lambda: settings.show_keys(self.commands), "F1"),
            Command("About and model card", settings.show_about),
        ]
        self._fill(window.menuBar().addMenu("&Help"), list(helping))
        self.tools = QActionGroup(window)
        for name in TOOLS:
            self.tools.addAction(self.actions[name])

    def _fill(self, menu: QMenu, entries: Entries) -> None:
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, tuple):
                self._fill(menu.addMenu(entry[0]), list(entry[1]))
            else:
                action = self.actions[entry.name] = QAction(
                    entry.name, self._window, checkable=entry.checked is not None
                )
                action.setShortcuts([QKeySequence(key) for key in entry.key.split()])
                action.setToolTip(f"{entry.name} ({entry.key.split()[0]})" if entry.key else entry.name)
                if entry.icon:
                    action.setIcon(theme.icon(entry.icon))
                action.triggered.connect(lambda _=False, run=entry.run: run())
                menu.addAction(action)
                self._window.addAction(action)  # so that its key works while the menu bar is hidden
                self.commands.append(entry)

    def refresh(self) -> None:
        for command in self.commands:
            self.actions[command.name].setEnabled(bool(command.needs()))
            if command.checked:
                self.actions[command.name].setChecked(command.checked())
        borrowed = {each.key: self.actions[each.name].isEnabled() for each in self.commands if each.borrows_key}
        for command in self.commands:
            if command.key in borrowed and not command.borrows_key:
                self.actions[command.name].setShortcut(QKeySequence("" if borrowed[command.key] else command.key))
