"""The View and Image menus."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from dentview.clinical.positioning.faults import TAGGED_BY_PEOPLE, Fault
from dentview.detection.upscaling import METHODS
from dentview.domain.mounts import SLOTS
from dentview.imaging.display import PRESETS
from dentview.services.document import NO_SLOT
from dentview.ui.commands import gums, images, marks
from dentview.ui.commands.command import Command, Entries
from dentview.ui.panels.display import use_preset

if TYPE_CHECKING:
    from dentview.ui.window import Window

_PANEL_KEYS = {"Bone": "B", "Caries": "C", "Coach": "O", "Gums": "G", "Marks": "M", "Display": "D", "Details": "L"}


def view_entries(window: "Window") -> Entries:
    desk = window.desk
    of_image = partial(Command, needs=lambda: desk.document)

    def in_use(method: str) -> bool:
        return desk.look.method == method

    def panel(name: str, key: str) -> Command:
        def enter() -> None:
            window.show_page("Image")
            window.picture.panels.enter(name)

        return Command(
            f"{name} panel",
            enter,
            f"Alt+{key}",
            needs=lambda: desk.document and name not in window.picture.unfit_panels,
        )

    def switch(name: str, setting: str, key: str, icon: str) -> Command:
        def is_on() -> bool:
            return bool(getattr(desk.look, setting))

        return of_image(name, lambda: desk.restyle(**{setting: not is_on()}), key, icon, checked=is_on)

    def invert() -> None:
        desk.restyle(tone=replace(desk.look.tone, inverted=not desk.look.tone.inverted))

    return [
        *(
            Command(f"{name} tab", partial(window.show_page, name), f"Ctrl+{key}")
            for key, name in enumerate(window.PAGES, 1)
        ),
        ("Panel", [panel(name, key) for name, key in _PANEL_KEYS.items()]),
        None,
        of_image("Zoom in", lambda: window.canvas_at_hand.zoom_by(1.4), "+ ="),
        of_image("Zoom out", lambda: window.canvas_at_hand.zoom_by(1 / 1.4), "-"),
        of_image("Fit", lambda: window.canvas_at_hand.fit(), "0", "fit"),
        (
            "Preset",
            [
                of_image(name, partial(use_preset, desk, tone), str(key))
                for key, (name, tone) in enumerate(PRESETS.items(), 1)
            ],
        ),
        of_image("Invert", invert, "I", "invert", checked=lambda: desk.look.tone.inverted),
        switch("Overlays", "overlays", "H", "overlays"),
        Command(
            "Gums of 11 and 21 only",
            lambda: gums.show_paper_region(desk, not desk.look.paper_only),
            "U",
            needs=lambda: desk.shows_photo,
            checked=lambda: desk.look.paper_only,
        ),
        None,
        switch("Loupe", "loupe", "M", "loupe"),
        switch("Enhance when zoomed in", "enhancing", "S", "enhance"),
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


def image_entries(window: "Window") -> Entries:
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
