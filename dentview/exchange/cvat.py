"""CVAT for images 1.1."""

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import defusedxml.ElementTree
import shapely
import shapely.affinity
from defusedxml import DefusedXmlException

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, Mark
from dentview.exchange.annotations import shapes
from dentview.exchange.annotations.cvat_labels import meta_node
from dentview.exchange.annotations.images import (
    AnnotatedImage,
    Grouped,
    joined_to_teeth,
    means_model,
    source_word,
    with_groups,
)
from dentview.exchange.annotations.labels import Form, Translation, form_of
from dentview.exchange.annotations.limits import MOST_CORNERS, LimitError, check_file_size, faults_of

__all__ = ["AnnotatedImage", "NotCvatError", "cvat_images", "read_cvat", "write_cvat"]

_NOT_XML_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SHAPES = ("tag", "box", "ellipse", "mask", "polygon", "polyline", "points")
_BOXED = (Label.CROWN, Label.GUM, Label.REGION)
_MOST_ELEMENTS = 200_000  # in one image
_MOST_CHILDREN = 200_000  # of the root


class NotCvatError(DentviewError):
    """XML of another kind. Inside a folder it is passed over."""


def read_cvat(path: Path) -> list[AnnotatedImage]:
    """Labels that dentview does not know become regions, points or nothing (tags and lines)."""
    images = []
    for image in cvat_images(path, Translation()):
        if isinstance(image, DentviewError):
            raise image
        images.append(image)
    return images


def cvat_images(path: Path, translation: Translation) -> Iterator[AnnotatedImage | DentviewError]:
    """A faulty image is yielded as its error; a faulty file raises."""
    for node in _children(path):
        if node.tag == "track":
            raise DentviewError(f"{path} holds video tracks. Export it as CVAT for images.")
        if node.tag == "image":
            try:
                with faults_of(f"{path}, image {node.get('name')}"):
                    yield _read_image(node, translation)
            except LimitError:
                raise
            except DentviewError as error:
                yield error


def _children(path: Path) -> Iterator[ET.Element]:
    """Those of the root, each dropped from memory once it has been used."""
    root: Any = None
    depth = held = children = 0
    try:
        with path.open("rb") as file:
            check_file_size(path)
            for event, node in defusedxml.ElementTree.iterparse(file, ("start", "end")):
                depth, held = (depth + 1, held + 1) if event == "start" else (depth - 1, held)
                if root is None and (root := node).tag != "annotations":
                    raise NotCvatError(f"{path} is not a CVAT annotations file.")
                if held > _MOST_ELEMENTS or children > _MOST_CHILDREN:
                    raise LimitError(f"{path} has more than {_MOST_ELEMENTS:,} images, or elements in one image.")
                if event == "end" and depth == 1:
                    yield node
                    root.clear()
                    held, children = 0, children + 1
    except OSError as error:
        raise DentviewError(f"{path} cannot be read: {error.strerror}.") from error
    except (ET.ParseError, DefusedXmlException, ValueError, LookupError) as error:
        kind = NotCvatError if root is None else DentviewError
        raise kind(f"{path} is not readable XML: {error}.") from error


def _read_image(image: ET.Element, translation: Translation) -> AnnotatedImage:
    grouped: list[Grouped] = []
    for node in image:
        if node.tag not in _SHAPES:
            translation.left_out[f"{node.tag[:40]} shapes"] += 1
            continue
        values = {child.attrib["name"]: child.text for child in node.iter("attribute")}
        by_model = means_model(node.get("source"))
        marks = translation.marks(node.attrib["label"], _read_geometry(node), values, by_model)
        grouped += [(node.get("group_id"), mark) for mark in marks]
    size = int(image.attrib["width"]), int(image.attrib["height"])
    return AnnotatedImage(image.attrib["name"], *size, joined_to_teeth(grouped), image.get("subset", ""))


def _read_geometry(node: ET.Element) -> Any:
    def pairs(*names: str) -> Any:
        return shapes.corners([node.attrib[name] for name in names])

    if node.tag == "tag":
        return None
    if node.tag == "mask":
        area = shapes.area_of_runs(node.attrib["rle"].split(",", 2 * MOST_CORNERS), int(node.attrib["width"]))
        return shapely.affinity.translate(area, *pairs("left", "top")[0])
    if node.tag in ("box", "ellipse"):
        if node.tag == "box":
            area = shapes.box_between(pairs("xtl", "ytl", "xbr", "ybr"))
        else:
            area = shapes.ellipse(*pairs("cx", "cy", "rx", "ry"))
        degrees = shapes.corners([node.get("rotation", 0), 0])[0, 0]
        return shapely.affinity.rotate(area, degrees) if degrees else area
    text = node.attrib["points"].strip().rstrip(";")
    if text.count(",") != text.count(";") + 1:
        raise ValueError(f"a {node.get('label')} has coordinates that are not pairs of numbers")
    points = shapes.corners(text.replace(";", ",").split(",", 2 * MOST_CORNERS))
    if node.tag == "points":
        return shapely.points(points[0]) if len(points) == 1 else shapely.multipoints(points)
    return shapely.linestrings(points) if node.tag == "polyline" else shapes.area_within(points)


def write_cvat(path: Path, images: Iterable[AnnotatedImage]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n<version>1.1</version>\n')
        file.write(_as_text(meta_node()))
        for index, image in enumerate(images):
            file.write(_as_text(_image_node(index, image)))
        file.write("</annotations>\n")


def _as_text(node: ET.Element) -> str:
    ET.indent(node, " ")
    return _NOT_XML_CHARACTERS.sub("\ufffd", ET.tostring(node, encoding="unicode")) + "\n"


def _image_node(index: int, image: AnnotatedImage) -> ET.Element:
    node = ET.Element("image", id=str(index), name=image.name, width=str(image.width), height=str(image.height))
    for group, mark in with_groups(image.marks):
        common = {"label": str(mark.label), "source": source_word(mark)} | ({"group_id": str(group)} if group else {})
        for tag, shape in _shape_nodes(mark):
            child = ET.SubElement(node, tag, common | shape)
            for name, value in mark.attributes.as_text().items():
                ET.SubElement(child, "attribute", name=name).text = value
    return node


def _shape_nodes(mark: Mark) -> list[tuple[str, dict[str, str]]]:
    def listed(points: Any) -> dict[str, str]:
        return {"occluded": "0", "points": ";".join(f"{x:.2f},{y:.2f}" for x, y in points)}

    form = form_of(mark.label)
    if form is Form.TAG:
        return [("tag", {})]
    if mark.label in _BOXED and mark.geometry.equals(mark.geometry.envelope):
        edges = zip(("xtl", "ytl", "xbr", "ybr"), mark.geometry.bounds, strict=True)
        return [("box", {"occluded": "0"} | {name: f"{edge:.2f}" for name, edge in edges})]
    if form is Form.AREA:
        return [("polygon", listed(outline)) for outline in shapes.outlines(mark.geometry)]
    return [("points" if form is Form.POINT else "polyline", listed(mark.geometry.coords))]
