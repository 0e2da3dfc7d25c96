"""Marks as CSV, a row each."""

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

import shapely

from dentview.domain.marks import Attributes
from dentview.exchange.annotations.images import AnnotatedImage, with_groups
from dentview.exchange.spreadsheets import csv_rows

_EDGES = ("left", "top", "right", "bottom")
_COLUMNS = ["image", "label", "group_id", "made_by", "review", *(field.name for field in fields(Attributes))]


def write_marks_table(path: Path, images: Iterable[AnnotatedImage]) -> None:
    with csv_rows(path, [*_COLUMNS, *_EDGES, "area_px", "wkt"]) as add_row:
        for image in images:
            for group, mark in with_groups(image.marks):
                row = {"image": image.name, "label": mark.label, "group_id": group, "review": mark.review}
                row |= vars(mark.attributes) | {"made_by": "model" if mark.source.is_model else "person"}
                if mark.geometry is not None:
                    row |= {name: round(edge, 2) for name, edge in zip(_EDGES, mark.geometry.bounds, strict=True)}
                    row |= {"area_px": round(mark.geometry.area, 1), "wkt": shapely.to_wkt(mark.geometry, 2)}
                add_row(row)
