"""The Edit and Tools menus."""

from functools import partial
from typing import TYPE_CHECKING

from dentview.clinical.gingiva import GRADES
from dentview.domain.marks import Depth
from dentview.ui.commands import gums, marks, records, settings
from dentview.ui.commands.command import Command, Entries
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

TOOLS = {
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


def edit_entries(window: "Window") -> Entries:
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
        of_image("Accept all, then the next image", lambda: marks.accept_all_and_go_on(desk), "Ctrl+Return Ctrl+Enter"),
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


def tools_entries(window: "Window") -> Entries:
    picture = window.picture
    of_image = partial(Command, needs=lambda: window.desk.document)

    def in_use(kind: type) -> bool:
        return type(picture.canvas.tool) is kind

    return [
        *(
            of_image(name, partial(window.use_tool, kind), key, name.lower(), checked=partial(in_use, kind))
            for name, (kind, key) in TOOLS.items()
        ),
        None,
        Command(
            "Crosshair for the keys",
            picture.canvas.crosshair.toggle,
            "Z",
            needs=lambda: window.desk.document and window.shows_picture,
        ),
        of_image("Larger brush", lambda: picture.resize_brush(1.3), "]"),
        of_image("Smaller brush", lambda: picture.resize_brush(1 / 1.3), "["),
    ]
