"""Marks and other values as the JSON that the workspace stores."""

from dataclasses import asdict
from typing import Any

import shapely

from dentview.domain.declared import as_declared
from dentview.domain.marks import Attributes, Label, Mark, Review, Source
from dentview.domain.orientation import Orientation
from dentview.domain.scale import Basis, Scale


def encode_mark(mark: Mark) -> dict[str, Any]:
    return {
        "id": mark.id,
        "label": mark.label,
        "geometry": shapely.to_wkb(mark.geometry, hex=True),
        "proposal": shapely.to_wkb(mark.proposal, hex=True),
        "attributes": mark.attributes.as_text(),
        "tooth": mark.tooth_id,
        "source": [mark.source.name, mark.source.model_version],
        "review": mark.review,
    }


def decode_mark(data: dict[str, Any]) -> Mark:
    return Mark(
        Label(data["label"]),
        shapely.from_wkb(data["geometry"]),
        Attributes.from_text(data["attributes"]),
        data["tooth"],
        Source(*data["source"]),
        Review(data["review"]),
        data["id"],
        shapely.from_wkb(data["proposal"]),
    )


def decode_scale(data: dict[str, Any]) -> Scale:
    return as_declared(Scale(data["mm_across"], data["pixel_aspect"], Basis(data["basis"])))


def encode_entry(value: Any) -> dict[str, Any] | None:
    if value is None:
        return None
    if isinstance(value, Mark):
        return {"mark": encode_mark(value)}
    if isinstance(value, Scale | Orientation):
        return {type(value).__name__.lower(): asdict(value)}
    return {"plain": value}


def decode_entry(data: dict[str, Any]) -> Any:
    ((kind, value),) = data.items()
    if kind == "mark":
        return decode_mark(value)
    if kind == "scale":
        return decode_scale(value)
    return as_declared(Orientation(**value)) if kind == "orientation" else value
