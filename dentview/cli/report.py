"""dentview report"""

from argparse import ArgumentParser, Namespace
from functools import cache
from pathlib import Path

from tqdm import tqdm

from dentview.cli.options import add_models, add_workspace
from dentview.domain.errors import DentviewError
from dentview.domain.teeth import Notation
from dentview.services.document import Document
from dentview.services.gum_visits import possible_photos
from dentview.services.importing import patient_with_id
from dentview.services.loading import load_pixels
from dentview.services.locations import default_workspace
from dentview.services.models import LoadedModel, is_outdated, model_in_use
from dentview.services.reports import visit_report
from dentview.services.session import Session
from dentview.services.visits import VisitReview
from dentview.workspace.store import DATABASE_FILE, Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT.pdf")
    parser.add_argument("--patient-id", metavar="ID", required=True)
    parser.add_argument("--visit", metavar="YYYY-MM-DD", help="the visit's date (default: the latest)")
    parser.add_argument("--for-patient", action="store_true", help="write the one-page version in plain words")
    add_workspace(parser)
    add_models(parser)


def run(options: Namespace) -> int:
    folder = options.workspace or default_workspace()
    if not (folder / DATABASE_FILE).exists():
        raise DentviewError(f"There is no workspace in {folder}.")
    with Workspace.open(folder) as workspace:
        session = Session(workspace)
        visits = workspace.patients.visits(patient_with_id(workspace, options.patient_id).id)
        visit = next((visit for visit in visits if options.visit in (None, str(visit.day))), None)
        if visit is None:
            raise DentviewError(
                f"There is no such visit. This patient's are: {', '.join(str(v.day) for v in visits) or 'none'}."
            )
        review, model = VisitReview(session, visit), model_in_use(workspace, options.models)
        loaded = cache(lambda: LoadedModel(model))  # torch is slow to load, and often not needed

        def is_due(document: Document) -> bool:
            unread_gums = document.reading is not None and not session.has_reading(document.record)
            return not document.marks or unread_gums or is_outdated(document, model, workspace)

        def analyse(documents: list[Document]) -> None:
            for document in tqdm(list(filter(is_due, documents)), unit="image", delay=1, leave=False, disable=None):
                session.take_reading(document, loaded().read(load_pixels(document.record).image))

        # Earlier photographs give the gums' history, and which visit is the previous one depends on them.
        analyse(review.documents + [each for v in review.earlier_visits for each in possible_photos(session, v)])
        analyse(review.previous.documents if review.previous else [])
        notation = Notation(workspace.setting("notation", Notation.FDI))
        visit_report(review, options.for_patient, notation).write_pdf(options.out)
    return 0
