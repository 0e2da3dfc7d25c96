"""C-GET and C-MOVE of one study into a folder."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydicom import Dataset, uid
from pynetdicom import build_context, build_role, evt, sop_class
from pynetdicom.association import Association
from pynetdicom.events import Event

from dentview.exchange.dicom.objects import IMAGE_CLASSES
from dentview.exchange.pacs.connection import Connection, PacsError, Waiting
from dentview.exchange.pacs.sending import UNCOMPRESSED
from dentview.exchange.pacs.server import Server
from dentview.exchange.pacs.statuses import PENDING, check_status
from dentview.imaging.dicom import codecs

_GET, _MOVE = (getattr(sop_class, f"StudyRootQueryRetrieveInformationModel{verb}") for verb in ("Get", "Move"))
_COMPRESSED = (*codecs.SYNTAXES, uid.RLELossless)
_OTHER_CLASSES = (
    uid.SegmentationStorage,
    uid.BasicTextSRStorage,
    uid.EnhancedSRStorage,
    uid.ComprehensiveSRStorage,
    uid.Comprehensive3DSRStorage,
    uid.XRayRadiationDoseSRStorage,
    uid.KeyObjectSelectionDocumentStorage,
    uid.GrayscaleSoftcopyPresentationStateStorage,
    uid.ColorSoftcopyPresentationStateStorage,
    uid.BasicStructuredDisplayStorage,
    uid.EncapsulatedPDFStorage,
    uid.MultiFrameGrayscaleByteSecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleWordSecondaryCaptureImageStorage,
    uid.MultiFrameTrueColorSecondaryCaptureImageStorage,
    uid.CTImageStorage,
)
_STORED, _OUT_OF_ROOM, _NOT_ASKED_FOR = 0x0000, 0xA700, 0x0124


class Retrieval:
    """`files` holds what has arrived whole, also after a failure."""

    def __init__(self, server: Server, study_uid: str, folder: Path) -> None:
        self._server, self._study_uid, self._folder = server, study_uid, folder
        self._connection = Connection(server)
        self.files: list[Path] = []
        self.expected: int | None = None
        self._disk_failed = False

    def run(self) -> Waiting[None]:
        server = self._server
        try:
            if server.move_port:
                status = yield from self._connection.run([build_context(_MOVE)], self._move)
            else:
                contexts = [build_context(kind, UNCOMPRESSED) for kind in (_GET, *IMAGE_CLASSES, *_OTHER_CLASSES)]
                contexts += [build_context(kind, syntax) for kind in IMAGE_CLASSES for syntax in _COMPRESSED]
                roles = [build_role(kind, scp_role=True) for kind in (*IMAGE_CLASSES, *_OTHER_CLASSES)]
                status = yield from self._connection.run(contexts, self._get, [(evt.EVT_C_STORE, self._keep)], roles)
            self._judge(status)
        except PacsError as error:
            if not self.files:
                raise
            share = f"{len(self.files)} of {self.expected}" if self.expected else len(self.files)
            raise PacsError(f"{error} Only {share} objects arrived. Retrieve again for the rest.") from error

    def _judge(self, status: Dataset) -> None:
        caption = self._server.caption
        if self._disk_failed:
            raise PacsError("The disk failed or is full.")
        check_status(self._server, status, "the retrieval")
        if status.get("NumberOfFailedSuboperations") or len(self.files) < (self.expected or 0):
            raise PacsError(f"{caption} could not send {'all' if self.files else 'any'} of the study to this station.")
        if not self.files:
            raise PacsError(f"{caption} sent nothing: it has no such study.")

    def _get(self, peer: Association) -> Dataset:
        if all(context.abstract_syntax != _GET for context in peer.accepted_contexts):
            raise PacsError(f"{self._server.caption} does not offer C-GET. Set it up to retrieve by C-MOVE.")
        return self._last_status(peer.send_c_get(self._identifier(), _GET))

    def _move(self, peer: Association) -> Dataset:
        with self._listening(peer.requestor.address):
            return self._last_status(peer.send_c_move(self._identifier(), self._server.own_title, _MOVE))

    @contextmanager
    def _listening(self, address: str) -> Iterator[None]:
        """Only while retrieving, and only at the address through which the PACS was reached."""
        entity, server = self._connection.entity, self._server
        entity.require_called_aet = True
        for kind in (*IMAGE_CLASSES, *_OTHER_CLASSES):
            entity.add_supported_context(kind, [*UNCOMPRESSED, *_COMPRESSED])
        handlers = [*self._connection.handlers, (evt.EVT_C_STORE, self._keep)]
        try:
            listener: Any = entity.start_server(
                (address, server.move_port), False, server.tls_context(listening=True), handlers
            )
        except OSError as error:
            raise PacsError(f"Port {server.move_port} cannot be listened on: {str(error.strerror).lower()}.") from error
        try:
            yield
        finally:
            listener.shutdown()

    def _identifier(self) -> Dataset:
        dataset = Dataset()
        dataset.QueryRetrieveLevel, dataset.StudyInstanceUID = "STUDY", self._study_uid
        return dataset

    def _last_status(self, responses: Iterator[tuple[Dataset, Any]]) -> Dataset:
        status = Dataset()
        for status, _ in responses:
            kinds = ("Completed", "Failed", "Warning", *["Remaining"] * (status.get("Status") in PENDING))
            total = sum(status.get(f"NumberOf{kind}Suboperations") or 0 for kind in kinds)
            self.expected = max(total, self.expected or 0) or None
        return status

    def _keep(self, event: Event) -> int:
        if event.dataset.get("StudyInstanceUID") != self._study_uid:
            return _NOT_ASKED_FOR
        path = self._folder / f"PACS {uuid.uuid4().hex[:8]}.dcm"
        try:
            path.write_bytes(event.encoded_dataset())
        except OSError:
            self._disk_failed = True
            return _OUT_OF_ROOM
        self.files.append(path)
        return _STORED
