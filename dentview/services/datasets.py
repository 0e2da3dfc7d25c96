"""Labelled images to train on or to score against, from annotation files or from a workspace."""

import atexit
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from dentview.domain.errors import DentviewError
from dentview.domain.marks import TAGS, Label, Mark, Review, having, standing
from dentview.exchange.annotations.labels import IMPORTED_PROPOSAL, Translation
from dentview.exchange.annotations.limits import faults_of
from dentview.imaging.files import find_images, read_image
from dentview.imaging.image import Image
from dentview.services.document import Document, stored_document
from dentview.services.exchange.contents import Contents, Entry, embedded_file, place_of
from dentview.services.exchange.matching import ImageFiles
from dentview.services.exchange.merging import fitted
from dentview.services.exchange.selection import all_images, visit_of
from dentview.services.loading import facts_of
from dentview.training.splits import is_left_out
from dentview.workspace.store import DATABASE_FILE, Workspace

__all__ = ["LabelledImage", "is_left_out", "labelled_images", "reviewed_images"]


@dataclass(frozen=True)
class LabelledImage:
    name: str
    path: Path
    marks: tuple[Mark, ...]
    group: str  # equal for the images of one patient, as far as that is known
    labelled: frozenset[Label]  # any other label is unknown here, not absent


def labelled_images(
    source: Path, images: Path | None = None, mapping: Mapping[str, Label | None] | None = None
) -> list[LabelledImage]:
    """A label that the data set uses anywhere counts as absent from the images that lack it."""
    if not source.exists():
        raise DentviewError(f"{source} does not exist.")
    if (source / DATABASE_FILE).is_file():
        with Workspace.open(source) as workspace:
            return reviewed_images(workspace)
    scratch, contents, translation = Path(tempfile.mkdtemp(prefix="dentview-")), Contents(), Translation(mapping)
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)  # unpacked images are read until the command ends
    for event in contents.survey([source], scratch, translation):
        if isinstance(event, DentviewError):
            raise event
    if not contents.entries:
        raise DentviewError(f"{source} holds no CVAT, COCO, YOLO or labelme annotations, and is no workspace.")
    if translation.foreign and not translation.labels - {Label.REGION, Label.POINT}:
        names = ", ".join(f'"{name[:40]}"' for name in list(translation.foreign)[:8])
        raise DentviewError(f"None of the labels {names} is dentview's. Map them, as with --map Decay=caries.")
    files = find_images([images]) if images else (*contents.nearby, *contents.files)
    index, by_file = ImageFiles({found.path.absolute() for found in files}), defaultdict[Path, list[Entry]](list)
    for entry in contents.entries:
        with faults_of(place_of(entry)):
            if not (path := index.meant_by(*entry) or embedded_file(entry, scratch)):
                raise ValueError("its image file was not found. Put the images beside the annotations, or use --images")
            by_file[path].append(entry)
    return [_with_marks(path, entries, frozenset(translation.labels)) for path, entries in by_file.items()]


def _with_marks(path: Path, entries: list[Entry], labelled: frozenset[Label]) -> LabelledImage:
    image, name = read_image(path), entries[0][1].name
    marks: list[Mark] = []
    for entry in entries:
        with faults_of(place_of(entry)):
            marks += fitted(entry[1], facts_of(image))
    return LabelledImage(name, path, tuple(marks), _group(name, image, marks), labelled)


def _group(name: str, image: Image, marks: list[Mark]) -> str:
    if patient := image.header.identity.patient_id:
        return f"patient {patient}"
    tags = [mark.attributes.id for mark in having(marks, Label.SAME_TEETH)]
    if not tags and (subject := re.search(r"\b(s\d{4})-v\d+-\d+\.png$", name)):  # dentview's own research export
        return subject[1]
    return (tags and tags[0]) or name.partition(".rf.")[0]  # Roboflow names its altered copies so


def grouped_by_name(items: list[LabelledImage], pattern: re.Pattern[str]) -> list[LabelledImage]:
    """The part of each name that the pattern finds tells the patient."""

    def patient(name: str) -> str:
        if not (found := pattern.search(PureWindowsPath(name).as_posix())):
            raise DentviewError(f"The patient pattern finds nothing in the name {name}.")
        return f"patient {found[1] if pattern.groups else found[0]}"

    return [replace(item, group=patient(item.name)) for item in items]


def reviewed_images(workspace: Workspace) -> list[LabelledImage]:
    """Each with the labels whose review is complete on it."""
    items = []
    for record in all_images(workspace):
        if not any(isinstance(value, Mark) for value in workspace.journal.entries(record.key).values()):
            continue
        document, visit = stored_document(workspace, record), visit_of(workspace, record)
        if (labelled := _reviewed_labels(document)) - set(TAGS):
            marks = tuple(having(standing(document.marks), Label.VIEW, *labelled))
            group = f"patient {visit.patient}" if visit else record.key
            items.append(LabelledImage(record.key[:12], record.path, marks, group, labelled))
    return items


def _reviewed_labels(document: Document) -> frozenset[Label]:
    waiting = {mark.label for mark in standing(document.marks) if mark.review is Review.PROPOSED}
    reading = document.reading
    found_things = reading and reading.source != IMPORTED_PROPOSAL and any(mark.geometry for mark in reading.marks)
    if found_things and not waiting - set(TAGS):  # with every proposal judged, what is not marked is not there
        return frozenset(Label) - waiting
    return frozenset(mark.label for mark in document.revisions) - waiting
