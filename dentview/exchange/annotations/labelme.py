"""labelme's file for one image."""

import base64
import io
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import shapely
import shapely.affinity

from dentview.exchange.annotations import shapes
from dentview.exchange.annotations.images import AnnotatedImage, Grouped, joined_to_teeth
from dentview.exchange.annotations.labels import BOX_ATTRIBUTES, Translation
from dentview.exchange.annotations.limits import faults_of
from dentview.imaging.image import MAX_PIXELS


def is_labelme(data: Any) -> bool:
    return isinstance(data, dict) and {"shapes", "imagePath"} <= data.keys()


def labelme_image(path: Path, data: dict[str, Any], translation: Translation) -> AnnotatedImage:
    grouped: list[Grouped] = []
    with faults_of(path):
        for shape in data["shapes"]:
            values = {"text": shape.get("description"), "score": shape.get("score")}
            values |= {name: shape.get(name) for name in BOX_ATTRIBUTES}
            group = None if shape.get("group_id") is None else f"group {shape['group_id']}"
            marks = translation.marks(str(shape["label"]), _geometry(shape), values, values["score"] is not None)
            grouped += [(group, mark) for mark in marks]
        for name, is_set in (data.get("flags") or {}).items():
            grouped += [(None, mark) for mark in (translation.marks(name, None, {}) if is_set else ())]
        size = int(data.get("imageWidth") or 0), int(data.get("imageHeight") or 0)
        return AnnotatedImage(
            str(data["imagePath"]), *size, joined_to_teeth(grouped), is_embedded=bool(data.get("imageData"))
        )


def embedded_image(data: dict[str, Any]) -> bytes:
    return base64.b64decode(data.get("imageData") or "")


def _geometry(shape: dict[str, Any]) -> Any:
    points, kind = shapes.corners(shape["points"]), shape.get("shape_type") or "polygon"
    if kind in ("point", "points"):
        return shapely.multipoints(points)
    if kind in ("line", "linestrip"):
        return shapely.linestrings(points)
    if kind == "rectangle":
        return shapes.box_between(points)
    if kind == "circle":
        return shapes.ellipse(points[0], np.hypot(*(points[1] - points[0])))
    if kind == "mask":
        with PIL.Image.open(io.BytesIO(base64.b64decode(shape["mask"])), formats=["PNG"]) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise ValueError("a mask is larger than any image")
            area = shapes.area_of_mask(np.asarray(picture.convert("L")))
        return shapely.affinity.translate(area, *np.floor(points.min(0)))
    return shapes.area_within(points)
