"""dentview import"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dentview.cli.options import add_workspace
from dentview.cli.progress import Problems, files_in, with_progress
from dentview.domain.errors import DentviewError
from dentview.services.importing import Import, patient_with_id
from dentview.services.locations import default_workspace
from dentview.workspace.store import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="files, folders or a DICOMDIR")
    parser.add_argument("--patient-id", metavar="ID", help="the patient whom they show, for files without a header")
    add_workspace(parser)


def run(options: Namespace) -> int:
    files, problems = files_in(options.paths), Problems()
    with Workspace.open(options.workspace or default_workspace()) as workspace:
        batch = Import(workspace, patient_with_id(workspace, options.patient_id) if options.patient_id else None)
        for found in with_progress(files):
            try:
                batch.take(found.path)
            except DentviewError as error:
                if found.is_worth_reporting(error):
                    problems.report(error)
    if doubtful := sum(len(question.records) for question in batch.questions):
        advice = "Look under Unfiled images in the window."
        problems.report(
            DentviewError(f"{doubtful} left unfiled: their name or ID does not surely match a patient's. {advice}")
        )
    print(f"{len(batch.added)} imported, {len(batch.duplicates)} already there")
    return problems.exit_status
