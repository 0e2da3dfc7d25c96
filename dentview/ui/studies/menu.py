"""The studies menu. What it opens is imported on demand, to keep the launch short."""

from typing import TYPE_CHECKING

from dentview.ui import dialogs
from dentview.ui.commands.command import Command, Entries

if TYPE_CHECKING:
    from dentview.ui.window import Window


def study_entries(window: "Window") -> Entries:
    return [
        Command("New study…", lambda: _new(window)),
        Command("Open a study…", lambda: _open(window)),
        None,
        Command("Analyse scores from a spreadsheet…", lambda: _analyse(window)),
    ]


def _new(window: "Window") -> None:
    from dentview.ui.studies.wizard import Wizard

    Wizard(window).show()


def _open(window: "Window") -> None:
    from dentview.ui.studies.overview import STUDY_FILES, open_overview

    for path in dialogs.pick_files("Open a study", STUDY_FILES):
        open_overview(window, path)


def _analyse(window: "Window") -> None:
    from dentview.ui.studies.results import ResultsDialog

    for path in dialogs.pick_files("Analyse scores", "Spreadsheets (*.csv *.tsv *.txt)"):
        ResultsDialog(window, path).show()
