"""Writes images, as they are displayed, with their marks in an annotation format."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from dentview.clinical.findings import Findings
from dentview.domain.errors import DentviewError
from dentview.domain.wording import counted
from dentview.exchange.annotations.formats import FORMATS
from dentview.exchange.annotations.images import AnnotatedImage
from dentview.exchange.annotations.labels import form_of
from dentview.exchange.findings_table import CSV_COLUMNS, csv_records, image_data
from dentview.exchange.spreadsheets import csv_rows
from dentview.imaging.image import Image
from dentview.services.exchange.events import Events, Finished, Progress, Remark, about
from dentview.services.exchange.folders import exported_stem, new_folder, write_png
from dentview.services.loading import load_pixels
from dentview.services.session import Session
from dentview.workspace.images import ImageRecord
from dentview.workspace.store import Workspace


class DataSet:
    """Pictures are written as they come, and the marks at the end."""

    def __init__(self, folder: Path, kind: str) -> None:
        self._folder, self._kind = folder, kind
        self.images: list[AnnotatedImage] = []
        self._rows: list[dict[str, object]] = []

    def add(self, stem: str, image: Image, findings: Findings) -> None:
        name = f"{stem}.png"
        write_png(self._folder / "images" / name, image)
        self.images.append(AnnotatedImage(name, image.width, image.height, tuple(findings.marks)))
        if self._kind == "csv":
            self._rows += csv_records(image_data(name, findings))

    def finish(self) -> Events:
        if not self.images:
            raise DentviewError("There is no image to export.")
        chosen = FORMATS[self._kind]
        yield Progress("Writing the marks")
        chosen.write(self._folder, self.images)
        if self._rows:
            with csv_rows(self._folder / "findings.csv", CSV_COLUMNS) as add_row:
                for row in self._rows:
                    add_row(row)
        forms = Counter(form_of(mark.label) for image in self.images for mark in image.marks)
        lost = ", ".join(counted(count, form) for form, count in forms.items() if form not in chosen.forms)
        yield Remark(f"{chosen.caption} cannot hold {chosen.lacks}." + f" Left out: {lost}." * bool(lost))
        if bare := sum(not image.marks for image in self.images):
            yield Remark(f"{counted(bare, 'image has', 'images have')} no marks, and will count as empty in training.")


def export_annotations(workspace: Workspace, records: Sequence[ImageRecord], kind: str, target: Path) -> Events:
    session = Session(workspace)
    with new_folder(target) as folder:
        data_set = DataSet(folder, kind)
        for done, record in enumerate(records):
            yield Progress("Exporting", done, len(records))
            try:
                image = load_pixels(record).image
            except DentviewError as error:
                yield about(record, error)
            else:
                data_set.add(exported_stem(record), image, session.document(record).findings)
        yield from data_set.finish()
    yield Finished(f"{counted(len(data_set.images), 'image')} exported to {target}")
