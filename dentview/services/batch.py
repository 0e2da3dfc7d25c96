"""Analyses files and writes annotations.xml, findings.csv and findings.json."""

import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from dentview.clinical.findings import Findings
from dentview.domain.errors import DentviewError
from dentview.domain.marks import Mark
from dentview.exchange.cvat import AnnotatedImage, read_cvat, write_cvat
from dentview.exchange.findings_table import CSV_COLUMNS, csv_records, exported_marks, image_data
from dentview.exchange.spreadsheets import csv_rows
from dentview.imaging.files import FoundFile, read_image
from dentview.imaging.image import Image
from dentview.services.document import findings_for, proposed_marks
from dentview.services.loading import facts_of, printable

MarkSource = Callable[[FoundFile, Image], list[Mark]]


def detected_marks(models: Path) -> tuple[MarkSource, str | None]:
    """With the model's version."""
    from dentview.detection.detector import Detector

    detector = Detector(models)
    return lambda _, image: proposed_marks(detector.detect(image), facts_of(image)), detector.source.model_version


def given_marks(annotations: Path) -> MarkSource:
    """An image is matched by as much of its path as it takes, whatever the case or extension."""
    by_stem: dict[str, list[AnnotatedImage]] = defaultdict(list)
    for entry in read_cvat(annotations):
        by_stem[PureWindowsPath(entry.name).stem.casefold()].append(entry)

    def marks_for(found: FoundFile, image: Image) -> list[Mark]:
        def likeness(entry: AnnotatedImage) -> list[bool]:
            theirs, ours = (
                PureWindowsPath(entry.name.casefold()).parts,
                Path(str(found.path.absolute()).casefold()).parts,
            )
            return [*(a == b for a, b in zip(theirs[::-1], ours[::-1], strict=False)), False, True]

        best = sorted(by_stem[found.path.stem.casefold()], key=likeness, reverse=True)
        if not best or (len(best) > 1 and likeness(best[0]) == likeness(best[1])):
            raise DentviewError(
                f"{annotations.name} has {'several images' if best else 'no image'} named {found.path.name}."
            )
        if (best[0].width, best[0].height) != (image.width, image.height):
            sizes = f"{best[0].width} x {best[0].height} pixels, but the image has {image.width} x {image.height}"
            raise DentviewError(f"The marks for {found.path.name} were drawn on {sizes}.")
        return list(best[0].marks)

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
    folder.mkdir(parents=True, exist_ok=True)
    count = 0
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as name:
        scratch = Path(name)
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
        for path in scratch.iterdir() if count else ():
            path.replace(folder / path.name)
    return count
