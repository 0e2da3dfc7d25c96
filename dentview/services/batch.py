"""Analyses files and writes annotations.xml, findings.csv and findings.json."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dentview.clinical.findings import Findings
from dentview.domain.errors import DentviewError
from dentview.domain.marks import Mark
from dentview.domain.writing import filling
from dentview.exchange.cvat import AnnotatedImage, read_cvat, write_cvat
from dentview.exchange.findings_table import CSV_COLUMNS, csv_records, exported_marks, image_data
from dentview.exchange.spreadsheets import csv_rows
from dentview.imaging.files import FoundFile, read_image
from dentview.imaging.image import Image
from dentview.services.document import findings_for, proposed_marks
from dentview.services.exchange.matching import AnnotatedImages
from dentview.services.loading import facts_of, printable
from dentview.services.models import LoadedModel, Model

MarkSource = Callable[[FoundFile, Image], list[Mark]]


def detected_marks(models: Path) -> tuple[MarkSource, str | None]:
    """With the model's version."""
    loaded = LoadedModel(Model.at(models))
    return lambda _, image: proposed_marks(loaded.read(image), facts_of(image)), loaded.version


def given_marks(annotations: Path) -> MarkSource:
    """An image is matched by as much of its path as it takes, whatever the case or extension."""
    images = AnnotatedImages(annotations, read_cvat(annotations))

    def marks_for(found: FoundFile, image: Image) -> list[Mark]:
        try:
            entry = images.meaning(found.path)
        except ValueError as error:
            raise DentviewError(f"{annotations.name} has several images named {found.path.name}.") from error
        if entry is None:
            raise DentviewError(f"{annotations.name} has no image named {found.path.name}.")
        if (entry.width, entry.height) != (image.width, image.height):
            sizes = f"{entry.width} x {entry.height} pixels, but the image has {image.width} x {image.height}"
            raise DentviewError(f"The marks for {found.path.name} were drawn on {sizes}.")
        return list(entry.marks)

    return marks_for


def with_distinct_names(files: Sequence[FoundFile]) -> list[FoundFile]:
    counts = Counter(found.name for found in files)
    return [replace(found, name=found.path.as_posix()) if counts[found.name] > 1 else found for found in files]


def analyse_files(
    files: Iterable[FoundFile], source: MarkSource, report: Callable[[DentviewError], None]
) -> Iterator[tuple[str, Findings]]:
    for found in files:
        try:
            image = read_image(found.path)
            if image.header.enhanced:
                raise DentviewError(
                    f"{found.path.name} was made by an upscaler, and is not analysed. Give the original."
                )
            yield printable(found.name), findings_for(source(found, image), facts_of(image))
        except DentviewError as error:
            if found.is_worth_reporting(error):
                report(error)


def write_findings(folder: Path, results: Iterable[tuple[str, Findings]], model_version: str | None) -> int:
    """Holds one image at a time. Earlier results are replaced only once the new ones are whole."""
    count = 0
    with filling(folder) as scratch:
        with (
            csv_rows(scratch / "findings.csv", CSV_COLUMNS) as add_row,
            (scratch / "findings.json").open("w") as listing,
        ):

            def annotated() -> Iterator[AnnotatedImage]:
                nonlocal count
                for count, (image, findings) in enumerate(results, 1):
                    data = image_data(image, findings)
                    listing.write(",\n" * (count > 1) + json.dumps(data, indent=1))
                    for row in csv_records(data):
                        add_row(row)
                    yield AnnotatedImage(image, findings.facts.width, findings.facts.height, exported_marks(findings))

            listing.write(f'{{"model_version": {json.dumps(model_version)}, "images": [\n')
            write_cvat(scratch / "annotations.xml", annotated())
            listing.write("\n]}\n")
        for path in () if count else list(scratch.iterdir()):  # no results replace none
            path.unlink()
    return count
