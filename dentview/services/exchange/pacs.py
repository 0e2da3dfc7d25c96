"""The workspace's PACS: setting it up, searching it, retrieving from it and sending to it."""

import re
import tempfile
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TypeVar

from dentview.domain.declared import as_declared
from dentview.domain.errors import DentviewError
from dentview.domain.wording import counted
from dentview.exchange.pacs import searching
from dentview.exchange.pacs.connection import PacsError, Waiting
from dentview.exchange.pacs.retrieving import Retrieval
from dentview.exchange.pacs.searching import MOST_STUDIES, Query, Study
from dentview.exchange.pacs.sending import store
from dentview.exchange.pacs.server import Server
from dentview.services.exchange.delivery import Delivery
from dentview.services.exchange.events import Events, Finished, Progress
from dentview.services.exchange.selection import visit_of
from dentview.workspace.database import DECODING_ERRORS
from dentview.workspace.images import ImageRecord
from dentview.workspace.store import Workspace

Result = TypeVar("Result")
_SETTING = "pacs"


def saved_server(workspace: Workspace) -> Server | None:
    """None for damaged settings too, so that they can be entered again."""
    setting = workspace.setting(_SETTING)
    try:
        return as_declared(Server(**setting)) if setting else None
    except (DentviewError, *DECODING_ERRORS):
        return None


def save_server(workspace: Workspace, server: Server | None) -> None:
    if server:
        server.tls_context()
    workspace.set_setting(_SETTING, server and asdict(server))


def _told(waiting: Waiting[Result], progress: Callable[[], Progress]) -> Generator[Progress, None, Result]:
    with closing(waiting):
        while True:
            try:
                next(waiting)
            except StopIteration as end:
                return end.value  # type: ignore[no-any-return]
            yield progress()


def check(server: Server) -> Events:
    yield from _told(searching.echo(server), lambda: Progress("Calling the PACS"))
    yield Finished(f"{server.caption} answers.")


def search(server: Server, query: Query, found: list[Study]) -> Events:
    """Fills `found` before it finishes."""
    found[:], more = yield from _told(searching.find_studies(server, query), lambda: Progress("Searching"))
    if more:
        yield Finished(f"Only {MOST_STUDIES} of the matching studies are listed. Narrow the search.")
    else:
        yield Finished(f"{counted(len(found), 'study', 'studies')} found." if found else "No study matches.")


def retrieve(server: Server, study_uids: Sequence[str], delivery: Delivery) -> Events:
    """What arrived whole is kept, even if the rest did not come."""
    if not all(re.fullmatch(r"[\w.-]{1,64}", uid) for uid in study_uids):
        raise DentviewError("A study is named by its UID, such as 1.2.840.1.5, as the search lists it.")
    with tempfile.TemporaryDirectory() as scratch:
        files: list[Path] = []
        for study_uid in study_uids:
            retrieval = Retrieval(server, study_uid, Path(scratch))
            try:
                yield from _told(retrieval.run(), partial(_progress_of, retrieval))
            except PacsError as error:
                yield error
            files += retrieval.files
        for number, path in enumerate(files, 1):
            path.rename(path.with_name(f"PACS {number:03}.dcm"))
        if files:
            yield from delivery.take([Path(scratch)])


def _progress_of(retrieval: Retrieval) -> Progress:
    return Progress("Retrieving", len(retrieval.files), retrieval.expected)


def send(workspace: Workspace, server: Server, records: Sequence[ImageRecord], with_results: bool = True) -> Events:
    from dentview.services.exchange.results import dicom_objects  # highdicom takes a second to load

    for record in records:
        visit = visit_of(workspace, workspace.images.get(record.key) or record)
        if not visit or not workspace.patients.get(visit.patient).identity.patient_id:
            raise DentviewError("A PACS tells patients apart by ID. File the images under a patient who has one.")
    stored, progress = 0, Progress("Sending")
    for batch in dicom_objects(workspace, records, "Sending", with_results):
        if not isinstance(batch, list):
            progress = batch if isinstance(batch, Progress) else progress
            yield batch
            continue
        try:
            refusals = yield from _told(store(server, batch), lambda: progress)  # noqa: B023
        except PacsError as error:
            again = f" {counted(stored, 'object')} had been stored. Sending again adds only the rest."
            raise PacsError(f"{error}{again * bool(stored)}") from error
        stored += len(batch) - len(refusals)
        yield from refusals
    yield Finished(f"{counted(stored, 'object')} stored in {server.title}")
