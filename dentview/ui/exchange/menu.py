"""The exchange menu. What it runs is imported on first use, which keeps the launch short."""

import importlib
from typing import TYPE_CHECKING, Any

from dentview.ui.commands.command import Command, Entries

if TYPE_CHECKING:
    from dentview.ui.window import Window


def exchange_entries(window: "Window") -> Entries:
    desk = window.desk

    def command(name: str, module: str, function: str, **details: Any) -> Command:
        def run() -> None:
            with desk.reporting():
                getattr(importlib.import_module(f"{__package__}.{module}"), function)(desk, window.intake)

        return Command(name, run, **details)

    return [
        command("Search the PACS…", "pacs_search", "search_pacs", key="Ctrl+Shift+F"),
        command("Send to the PACS…", "pacs_commands", "send_to_pacs", needs=lambda: desk.visit),
        command("PACS settings…", "pacs_commands", "edit_server"),
        None,
        command("Import annotations or results…", "importing", "import_files"),
        command("Import an annotated folder…", "importing", "import_folder"),
        None,
        command("Export annotations…", "exporting", "export_marks"),
        command("Export as DICOM…", "exporting", "export_results"),
        command("Export for research…", "exporting", "export_anonymous"),
    ]
