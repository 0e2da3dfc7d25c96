"""Turning, calibrating, hanging, analysing and exporting the image on screen."""

import numpy as np

from dentview.domain.errors import DentviewError
from dentview.domain.mounts import SLOTS
from dentview.domain.scale import Basis, Scale
from dentview.services.document import NO_SLOT, ORIENTATION, SCALE, SLOT, Document, Subject
from dentview.services.overlays import overlay
from dentview.services.rendering import render, upright_matrix
from dentview.services.visits import hang
from dentview.ui import dialogs
from dentview.ui.desk import Desk
from dentview.ui.widgets import choice

# Films and plates by ISO 3665, and the usual active areas of digital sensors.
RECEPTORS_MM = {
    "Plate, size 0": (22, 35),
    "Plate, size 1": (24, 40),
    "Plate, size 2": (30.5, 40.5),
    "Plate, size 3": (27, 54),
    "Plate, size 4": (57, 76),
    "Sensor, size 1": (20, 30),
    "Sensor, size 2": (26, 36),
}


def turn(desk: Desk, turns: int) -> None:
    if desk.document:
        _orient(desk, "Rotate", desk.document, desk.document.orientation.turned(turns))


def flip(desk: Desk) -> None:
    if desk.document:
        _orient(desk, "Flip", desk.document, desk.document.orientation.mirrored())


def _orient(desk: Desk, action: str, document: Document, orientation: object) -> None:
    if desk.workspace.database.refusal:  # looking still works where nothing can be stored
        document.update({ORIENTATION: orientation})
        desk.preview(None)
    else:
        desk.edit(action, {ORIENTATION: orientation}, anonymous=True)


def calibrate_by_receptor(desk: Desk) -> None:
    document = desk.document
    sizes = choice(
        "Receptor", {f"{name}: {short} x {long} mm": (short, long) for name, (short, long) in RECEPTORS_MM.items()}
    )
    if document is None:
        return
    facts = document.record.facts
    sides = sorted(np.array([facts.width, facts.height]) * facts.scale.proportions)

    def check() -> None:
        if abs(sides[1] / sides[0] / (sizes.value[1] / sizes.value[0]) - 1) > 0.08:
            raise DentviewError(
                "The image has other proportions than this receptor. If it was cropped, calibrate from a known length."
            )

    if dialogs.ask_form("Calibrate", {"Receptor": sizes}, "The image must show the whole receptor.", check=check):
        scale = Scale(float(sizes.value[1] / sides[1]), facts.scale.pixel_aspect, Basis.RECEPTOR_SIZE)
        desk.edit_many("Calibrate", {document: {SCALE: scale}})


def reset_scale(desk: Desk) -> None:
    if desk.document and SCALE in desk.document.entries:
        desk.edit("Use the file's scale", {SCALE: None})


def hang_in(desk: Desk, document: Document, slot: str) -> None:
    """The image that hung there takes this one's old place."""
    occupant = hang([desk.session.document(record) for record in desk.records]).get(slot)
    changes: dict[Subject, dict[str, object]] = {document: {SLOT: slot}}
    if occupant and occupant is not document:
        changes[occupant] = {SLOT: document.slot if document.slot not in (None, slot) else NO_SLOT}
    desk.edit_many(f"Hang as {SLOTS[slot].caption.lower()}" if slot else "Take out of the mount", changes)


def analyse_again(desk: Desk) -> None:
    if desk.document:
        desk.analyser.request(desk.document.record, desk.pyramid, first=True)


def export_picture(desk: Desk) -> None:
    document, pyramid, look = desk.document, desk.pyramid, desk.look
    if document and pyramid and (path := dialogs.pick_target("Export the picture", "picture.png")):
        shapes = overlay(document.findings, look.layers, look.notation, look.paper_only) if look.overlays else []
        matrix, size = upright_matrix(document.findings.facts, document.orientation)
        if render(pyramid, matrix, size, shapes, document.orientation.flipped, look.tone).save(str(path), quality=80):
            desk.said.emit(f"Saved {path.name}")
        else:
            desk.problem.emit(f"{path} cannot be written.")
