"""A workspace's images and readings as DICOM objects, for a folder or a PACS."""

import tempfile
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from pydicom import Dataset

from dentview.domain.errors import DentviewError
from dentview.domain.marks import LINES, Review, View, having, upright_turns
from dentview.domain.mounts import SLOTS
from dentview.domain.orientation import Orientation
from dentview.domain.teeth import Notation
from dentview.domain.wording import counted
from dentview.exchange.dicom import objects
from dentview.exchange.dicom.codes import origin_code
from dentview.exchange.dicom.pdf import encapsulated_pdf
from dentview.exchange.dicom.presentation import presentation_state
from dentview.exchange.dicom.reading import digest, pack
from dentview.exchange.dicom.report import measurement_report
from dentview.exchange.dicom.segmentation import areas_of, segmentation
from dentview.exchange.dicom.wrapping import Description, wrap
from dentview.services.document import ORIENTATION, Document
from dentview.services.exchange import sharing
from dentview.services.exchange.events import Event, Events, Finished, Progress, Remark, about
from dentview.services.exchange.folders import new_folder
from dentview.services.exchange.selection import visit_of
from dentview.services.loading import load_pixels
from dentview.services.overlays import DEFAULT_LAYERS, measurement, overlay
from dentview.services.reports import visit_report
from dentview.services.session import Session
from dentview.services.visits import VisitReview
from dentview.workspace.encoding import decode_scale
from dentview.workspace.images import ImageRecord
from dentview.workspace.patients import Visit
from dentview.workspace.store import Workspace

Batches = Iterator[list[Dataset] | Event]


def dicom_objects(
    workspace: Workspace, records: Sequence[ImageRecord], doing: str, with_results: bool = True
) -> Batches:
    """Each image with its results, and then the report of each visit whose images are all among them."""
    session, notation = Session(workspace), Notation(workspace.setting("notation", Notation.FDI))
    by_visit: dict[Visit, list[objects.Subject]] = defaultdict(list)
    unread = 0
    for done, record in enumerate(records):
        yield Progress(doing, done, len(records))
        document = session.document(record)
        visit = visit_of(workspace, document.record)
        try:
            image = _image_object(workspace, document, visit)
            yield [image]
            unread += not document.marks
            if with_results and document.marks:
                subject, results = yield from _results(workspace, document, image, done + 1, notation)
                yield results
                if visit:
                    by_visit[visit].append(subject)
        except DentviewError as error:
            yield about(record, error)
        except (ValueError, TypeError, AttributeError):  # the libraries' messages quote the header
            yield about(record, "its header breaks DICOM's rules, so its results cannot be written.")
    if unread and with_results:
        yield Remark(f"No results, and no report of the visit, went with {counted(unread, 'image')} without marks.")
    for visit, subjects in by_visit.items():
        if len(subjects) == len(workspace.images.of_visit(visit.id)):
            yield Progress("Writing the report")
            yield [_report(VisitReview(session, visit), subjects, notation)]


def export_dicom(workspace: Workspace, records: Sequence[ImageRecord], target: Path) -> Events:
    count = 0
    with new_folder(target) as folder:
        for batch in dicom_objects(workspace, records, "Exporting"):
            if not isinstance(batch, list):
                yield batch
                continue
            for dataset in batch:
                count += 1
                kind = "".join(filter(str.isalpha, str(dataset.get("Modality") or "")))[:3]
                dataset.save_as(folder / f"{count:05}{kind}.dcm", enforce_file_format=True)
        if not count:
            raise DentviewError("There is no image to export.")
    yield Finished(f"{counted(count, 'DICOM object')} exported to {target}")


def _image_object(workspace: Workspace, document: Document, visit: Visit | None) -> Dataset:
    """The original, if it is complete DICOM that names the patient under whom it is filed."""
    record, image = document.record, load_pixels(document.record).image
    if image.header.enhanced:
        raise DentviewError("an upscaler made its pixels, so it is not passed on as a clinical image.")
    named = image.header.identity
    identity = workspace.patients.get(visit.patient).identity if visit else named
    original = objects.read_dataset(record.path)
    agrees = not named.conflicts_with(identity) and bool(named.patient_id) == bool(identity.patient_id)
    if original and agrees and image.header.frames == 1 and _can_be_referred_to(original):
        return original
    day = visit.day if visit else record.taken_on
    return wrap(image, record.key, identity, day, _description(workspace, document))


def _can_be_referred_to(image: Dataset) -> bool:
    has_uids = all(image.get(f"{level}InstanceUID") for level in ("SOP", "Series", "Study"))
    return (
        has_uids
        and image.get("SOPClassUID") in objects.IMAGE_CLASSES
        and "PALETTE" not in image.PhotometricInterpretation
    )


def _description(workspace: Workspace, document: Document) -> Description:
    """Fixed when it is first needed: an object may not change while its UID stays."""
    if known := sharing.recall(workspace, document.subject).get("description"):
        view, scale = known["view"] and View(known["view"]), decode_scale(known["scale"])
        return Description(view, scale, tuple(known["teeth"]), Orientation(**known["upright"]))
    findings = document.findings
    slot = SLOTS.get(findings.facts.slot or "")
    upright = document.entries.get(ORIENTATION, Orientation(upright_turns(findings.marks) % 4))
    teeth = findings.facts.coded_teeth or (slot.teeth if slot else ())
    description = Description(findings.view or (slot.view if slot else None), findings.facts.scale, teeth, upright)
    sharing.remember(workspace, document.subject, description=asdict(description))
    return description


def _results(
    workspace: Workspace, document: Document, image: Dataset, number: int, notation: Notation
) -> Generator[Event, None, tuple[objects.Subject, list[Dataset]]]:
    findings, reading = document.findings, sharing.outgoing(workspace, document, str(image.SOPInstanceUID))
    subject = objects.Subject(objects.header_of(image), reading.version, number)
    people = sorted({trail.author.name for trail in reading.trails.values() if trail.author})
    if not people and any(mark.review is not Review.PROPOSED for mark in findings.marks):
        people = ["Unknown"]
    figures = {mark.id: _figure(measurement(mark, findings.facts.scale)) for mark in having(findings.marks, *LINES)}
    report = measurement_report(subject, findings, people, figures)
    objects.set_private(report, objects.READING, pack(reading))
    shapes = overlay(findings, DEFAULT_LAYERS, notation)
    results = [report, presentation_state(subject, image, findings, shapes, document.orientation)]
    voxels = len(areas_of(findings)) * findings.facts.width * findings.facts.height
    if voxels > objects.MOST_VOXELS:
        yield Remark(f"Image {document.subject[:6]} has too many areas for its size, and got no segmentation.")
    elif voxels:
        results.append(segmentation(subject, findings))
    return subject, results


def _figure(caption: str) -> tuple[float, str]:
    """The value and unit exactly as the window shows them."""
    value, unit = caption.replace("°", " °").split()[:2]
    return float(value), unit


def _report(review: VisitReview, subjects: list[objects.Subject], notation: Notation) -> Dataset:
    signature = review.signature
    with tempfile.TemporaryDirectory() as scratch:
        visit_report(review, False, notation).write_pdf(Path(scratch, "report.pdf"))
        content = Path(scratch, "report.pdf").read_bytes()
    marks = [mark for document in review.documents for mark in document.findings.marks]
    title = f"Periodontal report. {origin_code(marks).meaning}. {signature.caption if signature else 'Not signed'}."
    inputs = [sorted(each.version for each in subjects), review.subject.entries, title, notation]
    first = min(subjects, key=lambda each: str(each.header.SOPInstanceUID))
    version = digest([*inputs, review.provisional_headline, review.patient.identity.caption])
    return encapsulated_pdf(objects.Subject(first.header, version, 1), title, content)
