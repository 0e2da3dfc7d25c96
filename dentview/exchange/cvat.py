"""CVAT for images 1.1."""

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import defusedxml.ElementTree
import numpy as np
import shapely
from defusedxml import DefusedXmlException

from dentview.domain.errors import DentviewError
from dentview.domain.geometry import polygons, valid_area
from dentview.domain.marks import LINES, POINTS, TAGS, Attributes, Label, Mark, Review, Source

_NOT_XML_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class AnnotatedImage:
    name: str
    width: int
    height: int
    marks: tuple[Mark, ...]


def read_cvat(path: Path) -> list[AnnotatedImage]:
    """Labels that dentview does not know become regions, points or nothing (tags)."""
    try:
        root = defusedxml.ElementTree.parse(path).getroot()
    except OSError as error:
        raise DentviewError(f"{path} cannot be read: {error.strerror}.") from error
    except (ET.ParseError, DefusedXmlException, ValueError, LookupError) as error:
        raise DentviewError(f"{path} is not readable XML: {error}.") from error
    if root is None or root.tag != "annotations":
        raise DentviewError(f"{path} is not a CVAT annotations file.")
    images = []
    for node in root.iter("image"):
        try:
            images.append(_read_image(node))
        except (KeyError, ValueError, shapely.errors.GEOSException) as error:
            problem = f"{error} is missing" if isinstance(error, KeyError) else error
            raise DentviewError(f"{path}, image {node.get('name')}: {problem}.") from error
    return images


def _read_image(image: ET.Element) -> AnnotatedImage:
    grouped = [(node.get("group_id"), mark) for node in image if (mark := _read_mark(node))]
    teeth: dict[str, Mark] = {}
    others = []
    for index, (group, mark) in enumerate(grouped):
        if mark.label is not Label.TOOTH:
            others.append((group, mark))
        elif group in teeth:  # a tooth in several parts
            teeth[group] = mark.with_geometry(teeth[group].geometry.union(mark.geometry))
        else:
            teeth[group if group and group != "0" else f"alone {index}"] = mark
    parts = [replace(mark, tooth_id=teeth[group].id) if group in teeth else mark for group, mark in others]
    size = int(image.attrib["width"]), int(image.attrib["height"])
    return AnnotatedImage(image.attrib["name"], *size, (*teeth.values(), *parts))


def _read_mark(node: ET.Element) -> Mark | None:
    if node.tag not in ("tag", "box", "polygon", "polyline", "points"):
        return None
    geometry = _read_geometry(node)
    name = node.attrib["label"].strip().lower().replace(" ", "_")
    values = {child.attrib["name"].strip().lower(): child.text or "" for child in node.iter("attribute")}
    label = next((label for label in Label if label == name and node.tag in _shapes_for(label)), None)
    if label is None:
        if node.tag in ("tag", "polyline"):
            return None
        label = Label.POINT if node.tag == "points" else Label.REGION
        values = {"text": node.attrib["label"]}
    if geometry is not None and geometry.is_empty:
        return None
    by_model = node.get("source") == "auto"
    source = Source("imported", "" if by_model else None)
    review = Review.PROPOSED if by_model else Review.ACCEPTED
    return Mark(label, geometry, Attributes.from_text(values), source=source, review=review)


def _shapes_for(label: Label) -> tuple[str, ...]:
    if label in TAGS:
        return ("tag",)
    if label in POINTS:
        return ("points",)
    return ("polyline",) if label in LINES else ("polygon", "box")


def _read_geometry(node: ET.Element) -> Any:
    if node.tag == "tag":
        return None
    if node.tag == "box":
        pairs = [[node.attrib["xtl"], node.attrib["ytl"]], [node.attrib["xbr"], node.attrib["ybr"]]]
    else:
        pairs = [pair.split(",") for pair in node.attrib["points"].split(";")]
    if any(len(pair) != 2 for pair in pairs) or not np.isfinite(points := np.array(pairs, float)).all():
        raise ValueError(f"a {node.get('label')} has coordinates that are not pairs of numbers")
    if node.tag == "box":
        return shapely.box(*points.ravel())
    if node.tag == "points":
        return shapely.Point(points[0])
    return shapely.LineString(points) if node.tag == "polyline" else valid_area(shapely.Polygon(points))


def write_cvat(path: Path, images: Iterable[AnnotatedImage]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n<version>1.1</version>\n')
        for index, image in enumerate(images):
            node = _image_node(index, image)
            ET.indent(node, " ")
            file.write(_NOT_XML_CHARACTERS.sub("\ufffd", ET.tostring(node, encoding="unicode")) + "\n")
        file.write("</annotations>\n")


def _image_node(index: int, image: AnnotatedImage) -> ET.Element:
    node = ET.Element("image", id=str(index), name=image.name, width=str(image.width), height=str(image.height))
    teeth = [mark.id for mark in image.marks if mark.label is Label.TOOTH]
    groups = {tooth: str(number) for number, tooth in enumerate(teeth, 1)}
    for mark in image.marks:
        common = {"label": str(mark.label), "source": "auto" if mark.review is Review.PROPOSED else "manual"}
        if group := groups.get(mark.tooth_id or mark.id):
            common["group_id"] = group
        for tag, shape in _shape_nodes(mark):
            child = ET.SubElement(node, tag, common | shape)
            for name, value in mark.attributes.as_text().items():
                ET.SubElement(child, "attribute", name=name).text = value
    return node


def _shape_nodes(mark: Mark) -> list[tuple[str, dict[str, str]]]:
    def listed(points: Any) -> dict[str, str]:
        return {"occluded": "0", "points": ";".join(f"{x:.2f},{y:.2f}" for x, y in points)}

    tag = _shapes_for(mark.label)[0]
    if tag == "tag":
        return [(tag, {})]
    if tag == "polygon":
        return [(tag, listed(_single_outline(part))) for part in polygons(mark.geometry)]
    return [(tag, listed(mark.geometry.coords))]


def _single_outline(polygon: shapely.Polygon) -> Any:
    """CVAT polygons have no holes, so each hole is reached through a slit of no width."""
    polygon = shapely.orient_polygons(polygon)
    outline = shapely.get_coordinates(polygon.exterior)[:-1]
    for ring in polygon.interiors:
        hole = shapely.get_coordinates(ring)[:-1]
        gaps = np.linalg.norm(outline[:, None] - hole[None], axis=2)
        outer, inner = np.unravel_index(gaps.argmin(), gaps.shape)
        outline = np.vstack([outline[: outer + 1], hole[inner:], hole[: inner + 1], outline[outer:]])
    return outline
