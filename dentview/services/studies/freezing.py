"""Makes a study's file from images. Only pixels go in; the names go into a key that stays at home."""

import csv
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, Mark, Review, Source, having
from dentview.domain.readings import ImageFacts
from dentview.exchange.spreadsheets import csv_rows
from dentview.imaging.display import to_display
from dentview.imaging.encoding import encode
from dentview.imaging.files import FoundFile, find_images, read_image
from dentview.imaging.image import Image
from dentview.services import batch
from dentview.services.document import findings_for
from dentview.services.loading import facts_of, printable
from dentview.services.studies.versions import Versions
from dentview.studies.file import StudyFile, new_study
from dentview.studies.protocol import Design, Protocol, Stimulus, Withheld
from dentview.studies.scores import MOST_IMAGES

OLDEST_STATED_AGE = 90  # a higher age could single a patient out
Frozen = tuple[Stimulus, NDArray[Any]]
Freezer = Callable[[int, FoundFile], Iterator[Frozen]]


@dataclass(frozen=True)
class Material:
    images: Path | None  # may be absent where every method has its own folder
    models: Path
    practice: int = 0  # the first images
    model_marks: Path | None = None  # a CVAT file, in place of dentview's network
    versions: Versions = field(default_factory=Versions)


def key_path(study: Path) -> Path:
    return study.with_suffix(".key.csv")


def read_key(study: StudyFile) -> dict[int, Path]:
    """Each image's original file."""
    try:
        with key_path(study.path).open(encoding="utf-8-sig", newline="") as file:
            return {int(row["image"]): Path(row["file"]) for row in csv.DictReader(file)}
    except (OSError, ValueError, KeyError, TypeError, csv.Error) as error:
        problem = f"{key_path(study.path).name} must lie unchanged beside the study: it names the images."
        raise DentviewError(problem) from error


def create_study(path: Path, protocol: Protocol, material: Material) -> Generator[tuple[int, int], None, None]:
    """Yields how many images are done, of how many. A bad one stops it, so that none is lacking unnoticed."""
    files = _files(protocol, material)
    with new_study(path, protocol) as study:
        if protocol.design is Design.QUALITY:
            freeze: Freezer = partial(_for_scoring, material)
        else:
            freeze = _Marked(protocol.design, material, files[0]).freeze
        teeth = 0
        for number, found in enumerate(files, 1):
            for stimulus, pixels in freeze(number, found):
                stimulus = replace(stimulus, practice=number <= material.practice)
                teeth += 0 if stimulus.practice else len(having(stimulus.marks, Label.TOOTH))
                study.add_stimulus(stimulus, encode(pixels))
            yield number, len(files)
        if protocol.design is Design.BONE_LEVEL and not teeth:
            raise DentviewError("No tooth was found on these images, so there is nothing to stage.")
        with csv_rows(key_path(path), ("image", "file")) as add_row:
            for number, found in enumerate(files, 1):
                add_row({"image": number, "file": printable(str(found.path.absolute()))})


def _files(protocol: Protocol, material: Material) -> list[FoundFile]:
    folder = material.images or next(iter(material.versions.folders.values()))
    files = list(find_images([folder]))
    if not files:
        raise DentviewError(f"No images were found in {folder}.")
    if len(files) > MOST_IMAGES:
        raise DentviewError(f"There are {len(files):,} images, and the limit is {MOST_IMAGES:,}.")
    if len(files) <= material.practice:
        raise DentviewError(
            f"With {material.practice} of {len(files)} images for practice, none is left for the study."
        )
    if protocol.design is Design.BONE_LEVEL and not material.practice:
        raise DentviewError("The examiners need at least one image to be calibrated on.")
    return files


def _for_scoring(material: Material, number: int, found: FoundFile) -> Iterator[Frozen]:
    versions = material.versions.of(found, material.models)
    drawn = any(image.header.drawn for image in versions.values())  # a notice on only some would tell the method
    for method, image in versions.items():
        yield (
            Stimulus(number, ImageFacts(image.width, image.height), drawn=drawn, withheld=Withheld(method)),
            image.pixels,
        )


class _Marked:
    """Freezes images with the model's marks on them."""

    def __init__(self, design: Design, material: Material, first: FoundFile) -> None:
        self._design, self._timed = design, material.model_marks is None
        self._cases: dict[object, int] = {}
        if material.model_marks:
            self._source, self._version = batch.given_marks(material.model_marks), "imported"
        else:
            self._source, version = batch.detected_marks(material.models)
            self._version = version or ""
            self._source(first, read_image(first.path))  # the first run is slow, and must not count as the model's time

    def freeze(self, number: int, found: FoundFile) -> Iterator[Frozen]:
        image, started = read_image(found.path), time.perf_counter()
        if image.header.enhanced:
            raise DentviewError(f"An upscaler made the pixels of {found.path.name}. Use the original.")
        findings = findings_for(_anonymous(self._source(found, image), self._version), facts_of(image))
        if findings.is_photo:
            raise DentviewError(f"{found.path.name} cannot be used: it is a photograph, and no intraoral radiograph.")
        if findings.refusal:
            raise DentviewError(f"{found.path.name} cannot be used. {findings.refusal}")
        stimulus = Stimulus(number, findings.facts, drawn=image.header.drawn)
        if self._design is Design.CARIES:
            lesions = (replace(mark, tooth_id=None) for mark in having(findings.marks, Label.CARIES))
            stimulus = replace(stimulus, marks=tuple(lesions))
        else:
            teeth = [bone.tooth.mark for bone in findings.bone if not bone.not_staged]
            seconds = time.perf_counter() - started if self._timed else None
            stimulus = replace(
                stimulus,
                case=self._case_of(found, image),
                age=_age_of(image),
                marks=(*having(findings.marks, Label.VIEW), *teeth),
                withheld=Withheld(None, tuple(findings.marks), seconds),
            )
        yield stimulus, to_display(image.pixels, image.window)

    def _case_of(self, found: FoundFile, image: Image) -> int:
        """One patient on one day; failing that a subfolder; failing that the image alone."""
        header = image.header
        by_place = found.name.rpartition("/")[0] or found.path
        case = by_place if header.identity.is_blank else (header.identity, header.taken_on)
        return self._cases.setdefault(case, len(self._cases) + 1)


def _age_of(image: Image) -> int | None:
    age = image.header.identity.age_on(image.header.taken_on) if image.header.taken_on else None
    return None if age is None else min(age, OLDEST_STATED_AGE)


def _anonymous(marks: Sequence[Mark], version: str) -> list[Mark]:
    """As a model's proposals, without the notes and free text that could name somebody."""
    source = Source("model", version)
    return [
        replace(mark, source=source, review=Review.PROPOSED).with_attributes(text=None, id=None)
        for mark in marks
        if mark.label not in (Label.NOTE, Label.SAME_TEETH)
    ]
