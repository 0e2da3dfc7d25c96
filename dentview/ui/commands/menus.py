"""Every command with its menu, key and icon."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from dentview.clinical.gingiva import GRADES
from dentview.clinical.positioning.faults import TAGGED_BY_PEOPLE, Fault
from dentview.detection.upscaling import METHODS
from dentview.domain.marks import Depth
from dentview.domain.mounts import SLOTS
from dentview.imaging.display import PRESETS
from dentview.services.document import NO_SLOT
from dentview.ui import dialogs, theme
from dentview.ui.canvas.view import Framing
from dentview.ui.commands import files, gums, images, marks, records, settings
from dentview.ui.commands.command import Command, Entries
from dentview.ui.exchange.menu import exchange_entries
from dentview.ui.panels.display import use_preset
from dentview.ui.studies.menu import study_entries
from dentview.ui.tools.brushes import BrushTool, EraserTool
from dentview.ui.tools.drawing import (
    AngleTool,
    BoxTool,
    CalibrateTool,
    LengthTool,
    NoteTool,
    PathTool,
    PointTool,
    PolygonTool,
)
from dentview.ui.tools.selecting import SelectTool

if TYPE_CHECKING:
    from dentview.ui.window import Window

_TOOLS = {
    "Select": (SelectTool, "V"),
    "Length": (LengthTool, "L"),
    "Path": (PathTool, "K"),
    "Angle": (AngleTool, "G"),
    "Calibrate": (CalibrateTool, "C"),
    "Polygon": (PolygonTool, "P"),
    "Brush": (BrushTool, "B"),
    "Eraser": (EraserTool, "E"),
    "Box": (BoxTool, "X"),
    "Point": (PointTool, "O"),
    "Note": (NoteTool, "N"),
}


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        self.actions: dict[str, QAction] = {}
        self.commands: list[Command] = []
        menus = {
            "&File": _file,
            "&Edit": _edit,
            "&View": _view,
            "&Image": _image,
            "&Tools": _tools,
            "&Patient": _patient,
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
        for name in _TOOLS:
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


def _file(window: "Window") -> Entries:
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


def _edit(window: "Window") -> Entries:
    desk = window.desk
    of_image = partial(Command, needs=lambda: desk.document and window.shows_picture)
    of_mark = partial(Command, needs=lambda: desk.selection and window.shows_picture)
    of_lesion = partial(Command, needs=lambda: desk.selection and window.shows_picture and not desk.shows_photo)
    of_gum = partial(Command, needs=lambda: gums.selected_gum(desk) and window.shows_picture, borrows_key=True)
    grades = [
        of_gum(f"Grade {grade}: {words}", partial(gums.set_grade, desk, grade), str(grade))
        for grade, words in enumerate(GRADES)
    ]
    depths = [
        of_lesion(f"Depth {depth}", partial(marks.set_depth, desk, depth), f"Alt+{key}")
        for key, depth in enumerate(Depth, 1)
    ]
    return [
        Command("Undo", desk.undo, "Ctrl+Z", "undo", lambda: desk.session.undo_steps),
        Command("Redo", desk.redo, "Ctrl+Shift+Z Ctrl+Y", "redo", lambda: desk.session.redo_steps),
        None,
        of_mark("Accept", lambda: marks.accept(desk), "A"),
        of_mark("Reject or delete", lambda: marks.remove(desk), "Del Backspace"),
        of_image("Accept all", lambda: marks.accept_all(desk), "Shift+A"),
        of_image("Reject all", lambda: marks.reject_all(desk), "Shift+Del"),
        None,
        of_image("Next lesion or site", lambda: window.picture.step_lesion(1), "J"),
        of_image("Previous lesion or site", lambda: window.picture.step_lesion(-1), "Shift+J"),
        ("Lesion's depth", [*depths, of_lesion("Depth from the marks", lambda: marks.set_depth(desk, None), "Alt+0")]),
        ("Gum's grade", grades),
        None,
        Command("Switch user…", lambda: records.switch_user(desk), "Ctrl+U"),
        Command("Settings…", lambda: settings.edit_settings(desk), "Ctrl+,"),
        Command("Models…", lambda: settings.show_models(desk)),
    ]


def _view(window: "Window") -> Entries:
    desk, canvas = window.desk, window.picture.canvas
    of_image = partial(Command, needs=lambda: desk.document)

    def in_use(method: str) -> bool:
        return desk.look.method == method

    def invert() -> None:
        desk.restyle(tone=replace(desk.look.tone, inverted=not desk.look.tone.inverted))

    return [
        *(
            Command(f"{name} tab", partial(window.show_page, name), f"Ctrl+{key}")
            for key, name in enumerate(window.PAGES, 1)
        ),
        None,
        of_image("Zoom in", lambda: canvas.zoom_by(1.4), "+ ="),
        of_image("Zoom out", lambda: canvas.zoom_by(1 / 1.4), "-"),
        of_image("Fit", lambda: canvas.frame(Framing()), "0", "fit"),
        (
            "Preset",
            [
                of_image(name, partial(use_preset, desk, tone), str(key))
                for key, (name, tone) in enumerate(PRESETS.items(), 1)
            ],
        ),
        of_image("Invert", invert, "I", "invert", checked=lambda: desk.look.tone.inverted),
        of_image(
            "Overlays",
            lambda: desk.restyle(overlays=not desk.look.overlays),
            "H",
            "overlays",
            checked=lambda: desk.look.overlays,
        ),
        Command(
            "Gums of 11 and 21 only",
            lambda: gums.show_paper_region(desk, not desk.look.paper_only),
            "U",
            needs=lambda: desk.shows_photo,
            checked=lambda: desk.look.paper_only,
        ),
        None,
        of_image(
            "Loupe", lambda: desk.restyle(loupe=not desk.look.loupe), "M", "loupe", checked=lambda: desk.look.loupe
        ),
        of_image(
            "Enhance when zoomed in",
            lambda: desk.restyle(enhancing=not desk.look.enhancing),
            "S",
            "enhance",
            checked=lambda: desk.look.enhancing,
        ),
        (
            "Enhance with",
            [Command(name, partial(desk.restyle, method=name), checked=partial(in_use, name)) for name in METHODS],
        ),
        None,
        Command(
            "Hide names",
            lambda: desk.restyle(names_hidden=not desk.look.names_hidden),
            "Ctrl+Shift+H",
            checked=lambda: desk.look.names_hidden,
        ),
        Command("Full screen", window.toggle_full_screen, "F11"),
    ]


def _image(window: "Window") -> Entries:
    desk = window.desk
    of_image = partial(Command, needs=lambda: desk.document)
    of_radiograph = partial(Command, needs=lambda: desk.document and not desk.shows_photo)
    places = {slot.caption: key for key, slot in SLOTS.items()} | {"Nowhere": NO_SLOT}

    def hang(key: str) -> None:
        if desk.document:
            images.hang_in(desk, desk.document, key)

    faults = (*TAGGED_BY_PEOPLE, Fault.ELONGATED, Fault.FORESHORTENED)
    return [
        of_image("Next image", lambda: desk.step(1), "PgDown ."),
        of_image("Previous image", lambda: desk.step(-1), "PgUp ,"),
        None,
        of_image("Rotate right", lambda: images.turn(desk, 1), "R", "rotate"),
        of_image("Rotate left", lambda: images.turn(desk, -1), "Shift+R"),
        of_image("Flip", lambda: images.flip(desk), "F", "flip"),
        ("Hang in the mount as", [of_image(name, partial(hang, key)) for name, key in places.items()]),
        None,
        of_radiograph("Calibrate from the receptor's size…", lambda: images.calibrate_by_receptor(desk), "Shift+C"),
        of_image("Use the file's scale", lambda: images.reset_scale(desk)),
        (
            "Tag or untag as",
            [of_radiograph(fault.capitalize(), partial(marks.toggle_fault, desk, fault)) for fault in faults],
        ),
        of_image("Analyse again", lambda: images.analyse_again(desk), "F5"),
    ]


def _tools(window: "Window") -> Entries:
    picture = window.picture
    of_image = partial(Command, needs=lambda: window.desk.document)

    def in_use(kind: type) -> bool:
        return type(picture.canvas.tool) is kind

    return [
        *(
            of_image(name, partial(window.use_tool, kind), key, name.lower(), checked=partial(in_use, kind))
            for name, (kind, key) in _TOOLS.items()
        ),
        None,
        of_image("Larger brush", lambda: picture.resize_brush(1.3), "]"),
        of_image("Smaller brush", lambda: picture.resize_brush(1 / 1.3), "["),
    ]


def _patient(window: "Window") -> Entries:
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
