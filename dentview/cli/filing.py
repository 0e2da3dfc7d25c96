"""dentview import"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from dentview.cli.options import add_mapping, add_workspace
from dentview.cli.progress import Problems
from dentview.domain.errors import DentviewError
from dentview.exchange.annotations.labels import parse_mapping
from dentview.services.exchange.delivery import Delivery
from dentview.services.exchange.events import Events, Finished, Progress, Remark
from dentview.services.importing import Import, patient_with_id
from dentview.services.locations import default_workspace
from dentview.workspace.store import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    kinds = "images, folders, a DICOMDIR, DICOM results, CVAT, COCO, YOLO or labelme annotations, or ZIP files of them"
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help=kinds)
    parser.add_argument("--patient-id", metavar="ID", help="the patient whom they show, for files without a header")
    add_mapping(parser)
    add_workspace(parser)


def run(options: Namespace) -> int:
    mapping = parse_mapping(options.map)
    with Workspace.open(options.workspace or default_workspace()) as workspace:
        patient = patient_with_id(workspace, options.patient_id) if options.patient_id else None
        delivery = Delivery(workspace, patient, mapping)
        return follow(delivery.take(options.paths), delivery.batch)


def follow(events: Events, batch: Import | None = None) -> int:
    """Runs an exchange to its end, and returns the exit status."""
    problems, endings = Problems(), []
    with closing(events), tqdm(delay=1, leave=False, disable=None) as bar:
        for event in events:
            if isinstance(event, Progress):
                bar.desc, bar.total = event.doing, event.total
                bar.update(event.done - bar.n)
            elif isinstance(event, DentviewError):
                problems.report(event)
            elif isinstance(event, Remark):
                tqdm.write(event.text, sys.stderr)
            elif isinstance(event, Finished):
                endings.append(event.text)
    if doubtful := sum(len(question.records) for question in (batch.questions if batch else ())):
        advice = "Look under Unfiled images in the window."
        problems.report(
            DentviewError(f"{doubtful} left unfiled: their name or ID does not surely match a patient's. {advice}")
        )
    for ending in endings:
        print(ending)
    return problems.exit_status
