"""COCO instances and keypoints. What COCO lacks goes under "attributes", as CVAT writes it, and "tags"."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from dentview.domain.errors import DentviewError
from dentview.domain.geometry import union, valid_area
from dentview.domain.marks import Label, Mark
from dentview.exchange.annotations import shapes
from dentview.exchange.annotations.images import (
    AnnotatedImage,
    Grouped,
    joined_to_teeth,
    means_model,
    source_word,
    with_groups,
)
from dentview.exchange.annotations.labels import Form, Translation, form_of
from dentview.exchange.annotations.limits import MOST_CORNERS, MOST_PARTS, LimitError, faults_of

Json = dict[str, Any]
_CATEGORY_IDS = {label: number for number, label in enumerate(Label, 1) if form_of(label) in (Form.AREA, Form.POINT)}


def is_coco(data: Any) -> bool:
    return isinstance(data, dict) and {"images", "annotations"} <= data.keys()


def coco_images(path: Path, data: Json, translation: Translation) -> Iterator[AnnotatedImage | DentviewError]:
    with faults_of(path):
        categories = {str(category["id"]): category for category in data["categories"]}
        images = {str(image["id"]): image for image in data["images"]}
        by_image = defaultdict(list)
        for annotation in data["annotations"]:
            by_image[str(annotation["image_id"])].append(annotation)
    if len(images) < len(data["images"]):
        raise DentviewError(f"{path} gives one id to several images, so its marks cannot be placed.")
    if strays := by_image.keys() - images.keys():
        yield DentviewError(f"{path} has annotations for the image id {min(strays)}, which it does not list.")
    for image_id, image in images.items():
        try:
            with faults_of(f"{path}, image {image.get('file_name')}"):
                yield _read_image(image, by_image[image_id], categories, translation)
        except LimitError:
            raise
        except DentviewError as error:
            yield error


def _read_image(image: Json, annotations: list[Json], categories: Json, translation: Translation) -> AnnotatedImage:
    grouped: list[Grouped] = []
    for tag in image.get("tags") or ():
        if isinstance(tag, dict):
            marks = translation.marks(
                tag["label"], None, tag["attributes"], means_model(tag["attributes"].get("source"))
            )
            grouped += [(None, mark) for mark in marks]
    for index, annotation in enumerate(annotations):
        if (category := categories.get(str(annotation["category_id"]))) is None:
            raise ValueError(f"the category {annotation['category_id']} is not defined")
        values = {"score": annotation.get("score")} | (annotation.get("attributes") or {})
        by_model = means_model(values.get("source")) or "score" in annotation
        name, points = str(category["name"]), _keypoints(annotation, category)
        is_point = category.get("keypoints") == [name]
        marks = [] if is_point else translation.marks(name, _area(annotation), values, by_model)
        for point_name, point in points:
            marks += translation.marks(point_name, point, values if is_point else {}, by_model)
        grouped += [(str(values.get("group_id") or f"annotation {index}"), mark) for mark in marks]
    size = int(image.get("width") or 0), int(image.get("height") or 0)
    return AnnotatedImage(str(image["file_name"]), *size, joined_to_teeth(grouped))


def _keypoints(annotation: Json, category: Json) -> list[tuple[str, Any]]:
    triples, names = np.array(annotation.get("keypoints") or [], float).reshape(-1, 3), category.get("keypoints") or []
    return [
        (
            str(names[index]) if index < len(names) else f"{category['name']} point",
            shapely.Point(shapes.corners([x, y])),
        )
        for index, (x, y, visibility) in enumerate(triples)
        if visibility
    ]


def _area(annotation: Json) -> Any:
    segmentation = annotation.get("segmentation")
    if isinstance(segmentation, dict):
        counts = segmentation["counts"]
        runs = _unpacked(counts) if isinstance(counts, str) else counts
        # COCO's runs go down the columns.
        return shapely.transform(shapes.area_of_runs(runs, int(segmentation["size"][0])), np.fliplr)
    if segmentation and any(segmentation):
        if len(segmentation) > MOST_PARTS:
            raise ValueError(f"an area has more than {MOST_PARTS} parts")
        parts = [shapes.area_within(shapes.corners(outline)) for outline in segmentation if outline]
        return parts[0] if len(parts) == 1 else valid_area(union(parts))
    corner, size = shapes.corners(annotation["bbox"])
    return shapes.box_between(np.array([corner, corner + size]))


def _unpacked(text: str) -> list[int]:
    """Five bits a character, lowest first. From the fourth on, a run is told as a change from its like before it."""
    runs: list[int] = []
    value = shift = 0
    for code in (ord(character) - 48 for character in text):
        value, shift = value | (code & 31) << shift, shift + 5
        if shift > 60 or len(runs) > 2 * MOST_CORNERS:
            raise ValueError("a mask's runs are too long or too many")
        if not code & 32:
            runs.append(value - ((1 << shift) if code & 16 else 0) + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def write_coco(path: Path, images: Iterable[AnnotatedImage]) -> None:
    listed, count = [], 0
    with path.open("w", encoding="ascii") as file:
        file.write('{"annotations": [\n')
        for image_id, image in enumerate(images, 1):
            tags = []
            for group, mark in with_groups(image.marks):
                values = (
                    mark.attributes.as_text() | {"source": source_word(mark)} | ({"group_id": group} if group else {})
                )
                if mark.label in _CATEGORY_IDS:
                    count += 1
                    ids = {"id": count, "image_id": image_id, "category_id": _CATEGORY_IDS[mark.label]}
                    file.write(",\n" * (count > 1) + json.dumps(ids | _shape(mark) | {"attributes": values}))
                elif mark.geometry is None:
                    tags.append({"label": mark.label, "attributes": values})
            size = {"width": image.width, "height": image.height}
            listed.append({"id": image_id, "file_name": image.name, **size, "tags": tags})
        rest = {"images": listed, "categories": _categories(), "info": {"description": "dentview"}, "licenses": []}
        file.write(f"\n], {json.dumps(rest).removeprefix('{')}\n")


def _categories() -> list[Json]:
    return [
        {"id": number, "name": label, "supercategory": ""}
        | ({"keypoints": [label], "skeleton": []} if form_of(label) is Form.POINT else {})
        for label, number in _CATEGORY_IDS.items()
    ]


def _shape(mark: Mark) -> Json:
    area, extra = mark.geometry, {}
    if form_of(mark.label) is Form.POINT:  # with a small square, since tools expect every annotation to have a mask
        area = mark.geometry.buffer(1, cap_style="square")
        extra = {"keypoints": [round(mark.geometry.x, 2), round(mark.geometry.y, 2), 2], "num_keypoints": 1}
    left, top, right, bottom = area.bounds
    return {
        "segmentation": [outline.round(2).ravel().tolist() for outline in shapes.outlines(area)],
        "bbox": np.round([left, top, right - left, bottom - top], 2).tolist(),
        "area": round(area.area, 2),
        "iscrowd": 0,
        **extra,
    }
