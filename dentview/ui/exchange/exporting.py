"""Exporting annotations, DICOM results, and data sets for research."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from dentview.domain.errors import DentviewError
from dentview.exchange.annotations.formats import FORMATS
from dentview.services.exchange.annotations_out import export_annotations
from dentview.services.exchange.events import Events
from dentview.services.exchange.folders import unused_name
from dentview.ui import dialogs
from dentview.ui.desk import Desk
from dentview.ui.exchange.running import Exchange
from dentview.ui.exchange.scopes import scope_choice
from dentview.ui.exchange.text_check import check_for_text
from dentview.ui.intake import Intake
from dentview.ui.widgets import Choice, choice, label
from dentview.workspace.images import ImageRecord
from dentview.workspace.store import Workspace

_FOR_OUTSIDERS = "For anyone outside the clinic, use Export for research."


def export_marks(desk: Desk, intake: Intake) -> None:
    kind, fields = _format_fields()
    text = f"Pictures and marks, with their file names and notes. {_FOR_OUTSIDERS}"
    records = _ask_images(desk, "Export annotations", text, fields, "Export…")
    name = kind.value
    if records and (target := _ask_target(f"dentview {name}")):
        Exchange(desk, intake, "Exporting", lambda workspace: export_annotations(workspace, records, name, target))


def export_results(desk: Desk, intake: Intake) -> None:
    text = (
        "Images with their segmentations, measurements, overlays and each whole visit's report. "
        f"All of them name the patient. {_FOR_OUTSIDERS}"
    )
    records = _ask_images(desk, "Export as DICOM", text, {}, "Export…")
    if records and (target := _ask_target("dentview dicom")):

        def export(workspace: Workspace) -> Events:
            from dentview.services.exchange.results import export_dicom  # slow to load, so not on the window's thread

            return export_dicom(workspace, records, target)

        Exchange(desk, intake, "Exporting", export)


def export_anonymous(desk: Desk, intake: Intake) -> None:
    (kind, fields), keep = _format_fields(), QCheckBox("Keep notes and captions, which may name people")
    text = "Names, IDs, dates, EXIF and GPS data, file names and free text are removed. Next you check the pictures."
    records = _ask_images(desk, "Export for research", text, fields | {"Text": keep}, "Check the pictures…")
    name, keep_text = kind.value, keep.isChecked()
    if records and (checked := check_for_text(records)) and (target := _ask_target("dentview research")):

        def export(workspace: Workspace) -> Events:
            from dentview.services.exchange.research import export_for_research

            return export_for_research(workspace, checked, name, target, keep_text)

        Exchange(desk, intake, "Exporting", export)


def _format_fields() -> tuple[Choice, dict[str, QWidget]]:
    kind, lacks = choice("Format", {each.caption: name for name, each in FORMATS.items()}), label(kind="muted")
    lacks.setMinimumSize(420, 3 * lacks.fontMetrics().lineSpacing())

    def explain() -> None:
        lacks.setText(f"{FORMATS[kind.value].caption} cannot hold {FORMATS[kind.value].lacks}.")

    kind.currentIndexChanged.connect(explain)
    explain()
    return kind, {"Format": kind, "": lacks}


def _ask_images(desk: Desk, title: str, text: str, fields: dict[str, QWidget], answer: str) -> list[ImageRecord]:
    scope, records = scope_choice(desk), list[ImageRecord]()

    def check() -> None:
        records[:] = scope.value()
        if not records:
            raise DentviewError("There are no images yet.")

    if not dialogs.ask_form(title, {"Images": scope, **fields}, text, (answer,), check):
        return []
    for record in () if desk.visit or desk.shows_unfiled else desk.records:
        # The reading of a loose file is only in memory, where the background work cannot see it.
        if record in records and desk.session.has_reading(record):
            desk.session.keep(desk.session.document(record))
    return records


def _ask_target(name: str) -> Path | None:
    parent = dialogs.pick_folder("Choose where to put the export's folder")
    return parent and unused_name(parent, name)
