"""An export that names nobody: not in headers, picture metadata, file names or the text of marks."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydicom.uid import generate_uid

from dentview.clinical.findings import Findings
from dentview.clinical.positioning.faults import Fault
from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, Mark, Source, View
from dentview.domain.patients import folded
from dentview.domain.wording import counted
from dentview.exchange.dicom.anonymous import anonymous_copy
from dentview.exchange.dicom.objects import read_dataset
from dentview.exchange.spreadsheets import csv_rows
from dentview.imaging.image import Image
from dentview.services.exchange.annotations_out import DataSet
from dentview.services.exchange.events import Events, Finished, Progress, Remark, about
from dentview.services.exchange.folders import KEY_LETTERS, new_folder, write_png
from dentview.services.exchange.selection import visit_of
from dentview.services.loading import load_pixels
from dentview.services.session import Session
from dentview.workspace.images import ImageRecord
from dentview.workspace.store import Workspace

_COLUMNS = ("image", "original", "subject", "visit", "slot", "mm_per_pixel_x", "mm_per_pixel_y", "scale_basis", "drawn")
_SAFE_WORDS = {*View, *Fault, "sure", "doubt"}


@dataclass(frozen=True)
class _Place:
    record: ImageRecord
    stem: str
    subject: str
    visit: int
    study_uid: str
    private_words: set[str]


def declares_text(record: ImageRecord) -> bool:
    """Whether the file's own header says that its pixels name the patient."""
    dataset = read_dataset(record.path) if record.exposure and record.path.is_file() else None
    return dataset is not None and dataset.get("BurnedInAnnotation") == "YES"


def write_check_pictures(records: Sequence[ImageRecord], target: Path) -> Events:
    """For a person to look through, deleting each one that shows text or a face."""
    with new_folder(target) as folder:
        for done, record in enumerate(records):
            yield Progress("Writing pictures", done, len(records))
            try:
                image = load_pixels(record).image
            except DentviewError as error:
                yield about(record, error)
                continue
            write_png(folder / _check_name(record), image)
            if declares_text(record):
                yield Remark(f"{_check_name(record)}: its header says that the picture may hold text.")
    yield Finished(f"Look through {target} and delete every picture that shows a name, a date or a face.")


def still_in(folder: Path, records: Sequence[ImageRecord]) -> list[ImageRecord]:
    return [record for record in records if (folder / _check_name(record)).is_file()]


def _check_name(record: ImageRecord) -> str:
    return f"{record.key[:KEY_LETTERS]}.png"


def export_for_research(
    workspace: Workspace, checked: Sequence[ImageRecord], kind: str, target: Path, keep_text: bool = False
) -> Events:
    """`checked` are the images in which a person found no burned-in text."""
    session, groups = Session(workspace), dict[str, str]()
    with new_folder(target) as folder:
        data_set = DataSet(folder, kind)
        with csv_rows(folder / "images.csv", _COLUMNS) as add_row:
            for done, place in enumerate(_places(workspace, checked)):
                yield Progress("Exporting", done, len(checked))
                try:
                    image = load_pixels(place.record).image
                    original = _write_original(folder / "originals", place, image)
                except DentviewError as error:
                    yield about(place.record, error)
                    continue
                document = session.document(place.record)
                facts = document.findings.facts
                marks = _anonymous(document.findings.marks, groups, keep_text)
                data_set.add(place.stem, image, Findings(marks, facts, apex_margin_mm=session.apex_margin_mm))
                known = (place.subject, place.visit, facts.slot, *(facts.scale.mm_per_pixel or (None, None)))
                values = (f"{place.stem}.png", original, *known, facts.scale.basis, place.record.drawn)
                add_row(dict(zip(_COLUMNS, values, strict=True)))
        yield from data_set.finish()
    yield Finished(f"{counted(len(data_set.images), 'image')} exported to {target}")


def _places(workspace: Workspace, records: Sequence[ImageRecord]) -> Iterator[_Place]:
    """Subjects are numbered in random order, so that a number says nothing about who came when."""
    people: dict[object, dict[object, list[ImageRecord]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        visit = visit_of(workspace, record)
        people[visit.patient if visit else record.key][visit and visit.day].append(record)
    for number, person in enumerate(random.SystemRandom().sample(list(people), len(people)), 1):
        subject, identity = (
            f"s{number:04}",
            workspace.patients.get(person).identity if isinstance(person, int) else None,
        )
        words = set(folded(f"{identity.name} {identity.patient_id}").split() if identity else ())
        for visit_number, day in enumerate(sorted(people[person], key=str), 1):
            study_uid = generate_uid(None)
            for index, record in enumerate(people[person][day], 1):
                yield _Place(record, f"{subject}-v{visit_number}-{index:02}", subject, visit_number, study_uid, words)


def _write_original(folder: Path, place: _Place, image: Image) -> str:
    """At full depth."""
    dataset = read_dataset(place.record.path)
    if dataset is None:
        write_png(folder / f"{place.stem}.png", image, as_displayed=False)
        return f"{place.stem}.png"
    try:
        copy = anonymous_copy(dataset, place.subject, place.study_uid, place.private_words)
    except (ValueError, TypeError, AttributeError) as error:
        raise DentviewError("its DICOM header cannot be rewritten, so it was left out.") from error
    folder.mkdir(exist_ok=True)
    copy.save_as(folder / f"{place.stem}.dcm", enforce_file_format=True)
    return f"{place.stem}.dcm"


def _anonymous(marks: Sequence[Mark], groups: dict[str, str], keep_text: bool) -> list[Mark]:
    def cleaned(mark: Mark) -> Mark:
        given = mark.attributes
        kind, certainty = (word if word in _SAFE_WORDS else None for word in (given.kind, given.certainty))
        group = given.id and groups.setdefault(given.id, f"group-{len(groups) + 1}")
        attributes = replace(given, kind=kind, certainty=certainty, id=group, text=given.text if keep_text else None)
        return replace(mark, attributes=attributes, source=Source("", "" if mark.source.is_model else None))

    return [cleaned(mark) for mark in marks if keep_text or mark.label is not Label.NOTE]
