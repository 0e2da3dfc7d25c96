"""The settings, the list of keys, and the model card."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDoubleSpinBox, QTextBrowser

from dentview.domain.teeth import Notation
from dentview.services.locations import shipped_models
from dentview.ui import dialogs
from dentview.ui.commands.command import Command
from dentview.ui.desk import Desk
from dentview.ui.widgets import choice, item, refill, table

_GESTURES = {
    "Zoom at the cursor": "Wheel",
    "Pan": "Drag, middle drag, arrows",
    "Window and level": "Right drag, arrows on the histogram",
    "Nudge the selected mark": "Arrows",
    "Remove a corner": "Ctrl+click",
    "End a polygon or path": "Enter, double click",
    "Crosshair: move, move finely": "Arrows, Shift+arrows",
    "Crosshair: click, remove a corner": "Enter, Shift+Enter",
    "Crosshair: take hold, let go": "D",
    "Menu of a tooth in the chart": "Right click, Shift+F10",
    "Original instead of enhanced": "Hold Space",
    "Cancel, deselect": "Esc",
}


def edit_settings(desk: Desk) -> None:
    notation = choice("Tooth numbers", {each.value: each for each in Notation})
    notation.show_value(desk.look.notation)
    margin = QDoubleSpinBox(
        suffix=" mm", decimals=1, minimum=0, maximum=5, singleStep=0.5, value=desk.session.apex_margin_mm
    )
    if dialogs.ask_form("Settings", {"Tooth numbers": notation, "Bone beyond the apex": margin}):
        desk.restyle(notation=notation.value)
        with desk.reporting():
            desk.workspace.set_setting("notation", notation.value)
            desk.session.set_apex_margin(margin.value())
            desk.preview(None)


def show_models(desk: Desk) -> None:
    from dentview.ui.models.dialog import ModelsDialog  # on first use, which keeps the launch short

    dialog = ModelsDialog(dialogs.owner(), desk)
    dialog.exec()
    dialog.deleteLater()


def show_keys(commands: Sequence[Command]) -> None:
    keys = {command.name.rstrip("…"): " or ".join(command.key.split()) for command in commands if command.key}
    listing = table("Keys", ["Command", "Key"])
    refill(listing, [item(pair) for pair in (_GESTURES | keys).items()])
    listing.setMinimumSize(480, 480)
    dialogs.ask_form("Keys", {"": listing}, answers=(), refusal="Close")


def show_about() -> None:
    card = QTextBrowser(openLinks=False)
    card.setMarkdown("\n".join(path.read_text(encoding="utf-8") for path in sorted(shipped_models().glob("*.md"))))
    card.setMinimumSize(760, 500)
    dialogs.ask_form("About dentview", {"": card}, answers=(), refusal="Close")
