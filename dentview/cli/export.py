"""dentview export"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dentview.cli.filing import follow
from dentview.cli.options import add_workspace
from dentview.domain.errors import DentviewError
from dentview.exchange.annotations.formats import FORMATS
from dentview.services.exchange.annotations_out import export_annotations
from dentview.services.exchange.selection import all_images, images_of_patient
from dentview.services.importing import patient_with_id
from dentview.services.locations import default_workspace
from dentview.workspace.images import ImageRecord
from dentview.workspace.store import DATABASE_FILE, Workspace

_KINDS = {
    **{
        name: f"pictures and their marks as {each.caption}, with file names and notes" for name, each in FORMATS.items()
    },
    "dicom": "images, segmentations, structured reports, presentation states and the PDF",
    "check": "pictures to look through for burned-in text, the first step of a research export",
    "research": "images and marks without identifiers",
}


def add_arguments(parser: ArgumentParser) -> None:
    kinds = parser.add_subparsers(dest="kind", required=True, metavar="KIND")
    for name, purpose in _KINDS.items():
        kind = kinds.add_parser(name, help=purpose, description=f"Write {purpose}.")
        kind.add_argument("out", type=Path, metavar="DIR", help="a new or empty folder")
        add_selection(kind, "only this patient's images (default: every image)")
        add_workspace(kind)
    research = kinds.choices["research"]
    research.add_argument(
        "--checked",
        type=Path,
        metavar="DIR",
        help="the folder that `dentview export check` wrote; only images whose picture is still there are exported",
    )
    research.add_argument("--format", choices=FORMATS, default="cvat", help="of the marks (default: cvat)")
    research.add_argument("--keep-text", action="store_true", help="keep notes and captions, which may name people")


def add_selection(parser: ArgumentParser, purpose: str, required: bool = False) -> None:
    parser.add_argument("--patient-id", metavar="ID", required=required, help=purpose)
    parser.add_argument("--visit", metavar="YYYY-MM-DD", help="only that patient's visit of this day")


def existing_workspace(options: Namespace) -> Workspace:
    folder = options.workspace or default_workspace()
    if not (folder / DATABASE_FILE).exists():
        raise DentviewError(f"There is no workspace in {folder}.")
    return Workspace.open(folder)


def selected_images(workspace: Workspace, options: Namespace) -> list[ImageRecord]:
    if options.patient_id is None:
        if options.visit:
            raise DentviewError("--visit needs --patient-id.")
        records = all_images(workspace)
    else:
        patient = patient_with_id(workspace, options.patient_id)
        visits = {str(visit.day): visit for visit in workspace.patients.visits(patient.id)}
        if options.visit and options.visit not in visits:
            raise DentviewError(f"That patient has no visit on that day, only on: {', '.join(visits) or 'none'}.")
        whole = images_of_patient(workspace, patient)
        records = [record for record in whole if not options.visit or record.visit == visits[options.visit].id]
    if not records:
        raise DentviewError("There are no images.")
    return records


def run(options: Namespace) -> int:
    with existing_workspace(options) as workspace:
        records = selected_images(workspace, options)
        if options.kind in FORMATS:
            return follow(export_annotations(workspace, records, options.kind, options.out))
        if options.kind == "dicom":
            from dentview.services.exchange.results import export_dicom

            return follow(export_dicom(workspace, records, options.out))
        return _for_research(workspace, records, options)


def _for_research(workspace: Workspace, records: list[ImageRecord], options: Namespace) -> int:
    from dentview.services.exchange import research

    if options.kind == "check":
        return follow(research.write_check_pictures(records, options.out))
    if not options.checked or not (checked := research.still_in(options.checked, records)):
        raise DentviewError(
            "A picture can show a name. Run `dentview export check DIR`, delete the pictures that do, "
            "and pass --checked DIR."
        )
    if options.out.resolve().is_relative_to(options.checked.resolve()):
        raise DentviewError("Export into a folder outside the one that was checked.")
    return follow(research.export_for_research(workspace, checked, options.format, options.out, options.keep_text))
