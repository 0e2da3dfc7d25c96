"""C-ECHO and C-FIND."""

import re
from dataclasses import dataclass
from datetime import date

from pydicom import Dataset
from pydicom.multival import MultiValue
from pydicom.uid import ImplicitVRLittleEndian
from pynetdicom import build_context
from pynetdicom.association import Association
from pynetdicom.sop_class import StudyRootQueryRetrieveInformationModelFind, Verification  # type: ignore[attr-defined]

from dentview.domain.errors import DentviewError
from dentview.domain.patients import Identity
from dentview.exchange.dicom.objects import UTF_8, set_elements, short_text
from dentview.exchange.pacs.connection import Connection, Waiting
from dentview.exchange.pacs.server import Server
from dentview.exchange.pacs.statuses import PENDING, check_status
from dentview.imaging.dicom.header import numbers, read_header

MOST_STUDIES = 500
_ASKED = "StudyInstanceUID PatientBirthDate StudyDescription ModalitiesInStudy NumberOfStudyRelatedInstances"


@dataclass(frozen=True)
class Query:
    name: str = ""  # "Last" or "Last, First"; each may be only the start
    patient_id: str = ""
    since: date | None = None
    until: date | None = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise DentviewError("The first date lies after the last.")


@dataclass(frozen=True)
class Study:
    uid: str
    identity: Identity
    day: date | None
    description: str
    modalities: str
    objects: int | None


def echo(server: Server) -> Waiting[None]:
    status = yield from Connection(server).run([build_context(Verification)], lambda peer: peer.send_c_echo())
    check_status(server, status, "the test")


def find_studies(server: Server, query: Query) -> Waiting[tuple[list[Study], bool]]:
    """The latest first, and whether there are more than were listed."""
    model = StudyRootQueryRetrieveInformationModelFind

    def ask(peer: Association) -> tuple[list[Study], bool]:
        studies: dict[str, Study] = {}
        for status, answer in peer.send_c_find(_identifier(query), model):
            if status.get("Status") not in PENDING:
                check_status(server, status, "the search")
            elif answer and answer.get("StudyInstanceUID"):
                if len(studies) == MOST_STUDIES:
                    peer.abort()
                    return list(studies.values()), True
                studies[answer.StudyInstanceUID] = _study(answer)
        return list(studies.values()), False

    studies, more = yield from Connection(server).run([build_context(model)], ask)
    return sorted(studies, key=lambda study: study.day or date.min, reverse=True), more


def _identifier(query: Query) -> Dataset:
    dataset = Dataset()
    set_elements(dataset, dict.fromkeys(_ASKED.split(), ""))
    dataset.QueryRetrieveLevel = "STUDY"
    if not (query.name + query.patient_id).isascii():  # older servers refuse UTF-8, needed or not
        dataset.SpecificCharacterSet = UTF_8
    starts = [part.strip() for part in re.split("[,^]", short_text(query.name, 56))[:2]]
    dataset.PatientName = "^".join(f"{start}*" for start in starts).removesuffix("^*") if any(starts) else ""
    dataset.PatientID = short_text(query.patient_id)
    days = [day.isoformat().replace("-", "") if day else "" for day in (query.since, query.until)]
    dataset.StudyDate = "-".join(days) if any(days) else ""
    return dataset


def _study(answer: Dataset) -> Study:
    answer.ensure_file_meta()
    answer.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian  # which read_header lists
    header, kinds = read_header(answer), answer.get("ModalitiesInStudy") or ""
    count = next(iter(numbers(answer, "NumberOfStudyRelatedInstances")), None)
    return Study(
        str(answer.StudyInstanceUID),
        header.identity,
        header.taken_on,
        short_text(str(answer.get("StudyDescription") or "")),
        " ".join(kinds) if isinstance(kinds, MultiValue) else str(kinds),
        None if count is None else int(count),
    )
