"""The File and Patient menus."""

from functools import partial
from typing import TYPE_CHECKING

from dentview.ui import dialogs
from dentview.ui.commands import files, images, records
from dentview.ui.commands.command import Command, Entries

if TYPE_CHECKING:
    from dentview.ui.window import Window


def file_entries(window: "Window") -> Entries:
    desk, intake = window.desk, window.intake
    of_visit = partial(Command, needs=lambda: desk.visit)
    return [
        Command("Open files…", lambda: files.open_paths(intake, dialogs.pick_files("Open")), "Ctrl+O", "open"),
        Command("Open a folder…", lambda: files.open_paths(intake, [dialogs.pick_folder("Open")]), "Ctrl+Shift+O"),
        Command(
            "Import files…", lambda: files.import_paths(desk, intake, dialogs.pick_files("Import")), "Ctrl+I", "import"
        ),
        Command(
            "Import a folder or CD…",
            lambda: files.import_paths(desk, intake, [dialogs.pick_folder("Import")]),
            "Ctrl+Shift+I",
        ),
        Command("Watch a folder…", lambda: files.with_folder("Folder to watch", intake.watch)),
        Command("Stop watching", lambda: intake.watch(None), needs=lambda: intake.watched),
        None,
        Command("Export the picture…", lambda: images.export_picture(desk), "Ctrl+E", needs=lambda: desk.document),
        of_visit("Save the report…", lambda: files.save_report(desk, intake, False), "Ctrl+R"),
        of_visit("Save the patient's page…", lambda: files.save_report(desk, intake, True), "Ctrl+Shift+R"),
        of_visit("Print the report…", lambda: files.print_report(desk, intake, False), "Ctrl+P"),
        of_visit("Print the patient's page…", lambda: files.print_report(desk, intake, True), "Ctrl+Shift+P"),
        None,
        Command("Back up…", lambda: files.back_up(desk, intake)),
        Command("Restore a backup…", lambda: files.restore(intake, window.workspace_wanted.emit)),
        Command(
            "Open another workspace…",
            lambda: files.with_folder("Workspace", window.workspace_wanted.emit),
        ),
        None,
        Command("Quit", window.close, "Ctrl+Q"),
    ]


def patient_entries(window: "Window") -> Entries:
    desk = window.desk
    return [
        Command("Find a patient", window.patients.search.setFocus, "Ctrl+F"),
        Command("New patient…", lambda: records.new_patient(desk), "Ctrl+N"),
        Command("Patient's details…", lambda: records.correct_patient(desk), needs=lambda: desk.patient),
        None,
        Command(
            "File all open images…",
            lambda: records.file_all(desk, window.intake),
            "Ctrl+Shift+M",
            needs=lambda: desk.records and not desk.visit,
        ),
        Command("File or move this image…", lambda: records.file_image(desk), "Ctrl+M", needs=lambda: desk.document),
        Command(
            "Delete this image",
            lambda: records.delete_image(desk),
            needs=lambda: desk.document and (desk.visit or desk.shows_unfiled),
        ),
        Command("Delete this patient…", lambda: records.delete_patient(desk), needs=lambda: desk.patient),
        Command("Deleted items…", lambda: records.show_deleted(desk)),
    ]
