"""The exchange menu."""

from typing import TYPE_CHECKING

from dentview.ui.commands.command import Entries

if TYPE_CHECKING:
    from dentview.ui.window import Window


def exchange_entries(window: "Window") -> Entries:
    return []
