"""The formats that marks can be written in, and what each cannot hold."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from dentview.exchange.annotations.coco import write_coco
from dentview.exchange.annotations.cvat_labels import label_definitions
from dentview.exchange.annotations.images import AnnotatedImage
from dentview.exchange.annotations.labels import Form
from dentview.exchange.annotations.masks import write_masks
from dentview.exchange.annotations.table import write_marks_table
from dentview.exchange.annotations.yolo import write_yolo
from dentview.exchange.cvat import write_cvat


@dataclass(frozen=True)
class Format:
    caption: str
    write: Callable[[Path, Iterable[AnnotatedImage]], None]  # into a folder
    forms: tuple[Form, ...]
    lacks: str


def _write_cvat_folder(folder: Path, images: Iterable[AnnotatedImage]) -> None:
    write_cvat(folder / "annotations.xml", images)
    (folder / "labels.json").write_text(json.dumps(label_definitions(), indent=1), "ascii")


_ONLY_AREAS = "points, lengths, angles, tags, attributes, which tooth a mark belongs to, who made it, or the scale"
FORMATS = {
    "cvat": Format("CVAT", _write_cvat_folder, tuple(Form), "authors, rejected marks or the scale"),
    "coco": Format(
        "COCO",
        lambda folder, images: write_coco(folder / "annotations.json", images),
        (Form.AREA, Form.POINT, Form.TAG),
        "lengths, angles, authors, rejected marks or the scale",
    ),
    "yolo": Format("YOLO", write_yolo, (Form.AREA,), _ONLY_AREAS),
    "masks": Format("PNG masks", write_masks, (Form.AREA,), f"the borders between marks of one label, {_ONLY_AREAS}"),
    "csv": Format(
        "CSV",
        lambda folder, images: write_marks_table(folder / "marks.csv", images),
        tuple(Form),
        "authors or rejected marks",
    ),
}
