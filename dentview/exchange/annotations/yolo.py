"""YOLO boxes and polygons: a text file for each image, and one file that names the classes."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import shapely
import yaml

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, Mark
from dentview.exchange.annotations import shapes
from dentview.exchange.annotations.images import AnnotatedImage
from dentview.exchange.annotations.labels import Form, Translation, form_of
from dentview.exchange.annotations.limits import LimitError, check_file_size, faults_of

CLASSES = [label for label in Label if form_of(label) is Form.AREA]
_MOST_BYTES = 5_000_000
_MOST_NAMES_BYTES = 1_000_000
_NO_LABELS = ("classes", "train", "val", "valid", "validation", "test", "readme", "license", "notes", "requirements")


class NotYoloError(DentviewError):
    """YAML of another kind. Inside a folder it is passed over."""


def may_name_classes(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml", ".names") or path.name.lower() == "classes.txt"


def yolo_images(
    names_file: Path, texts: Iterable[Path], translation: Translation
) -> Iterator[AnnotatedImage | DentviewError]:
    names, has_keypoints = _class_names(names_file)
    for path in texts:
        if path.name.lower().split(".")[0] in _NO_LABELS and "labels" not in path.parent.parts[-2:]:
            continue
        if may_name_classes(path):
            continue
        try:
            marks = _read_marks(path, names, has_keypoints, translation)
        except LimitError:
            raise
        except DentviewError as error:
            yield error
        else:
            folder = path.parent.relative_to(names_file.parent).as_posix()
            yield AnnotatedImage(path.name, 0, 0, marks, folder, in_shares=True)


def _class_names(path: Path) -> tuple[dict[int, str], bool]:
    with faults_of(path):
        check_file_size(path, _MOST_NAMES_BYTES)
        if path.suffix.lower() not in (".yaml", ".yml"):
            return dict(enumerate(line.strip() for line in path.read_text("utf-8-sig").splitlines())), False
        try:
            data = yaml.load(path.read_bytes(), yaml.BaseLoader)  # builds nothing but text, lists and mappings
        except yaml.YAMLError as error:
            raise DentviewError(f"{path} is not readable YAML: {' '.join(str(error).split())[:200]}") from error
        if not isinstance(data, dict) or "names" not in data:
            raise NotYoloError(f"{path} names no YOLO classes.")
        if isinstance(data["names"], str):
            raise ValueError("its names must be a list")
        pairs = data["names"].items() if isinstance(data["names"], dict) else enumerate(data["names"])
        return {int(number): name.strip() for number, name in pairs}, "kpt_shape" in data


def _read_marks(path: Path, names: dict[int, str], has_keypoints: bool, translation: Translation) -> tuple[Mark, ...]:
    with faults_of(path):
        check_file_size(path, _MOST_BYTES)
        lines = path.read_text("utf-8-sig").splitlines()
    marks = []
    for number, line in enumerate(lines, 1):
        if not (words := line.split()) or words[0].startswith("#"):
            continue
        with faults_of(f"{path}, line {number}"):
            if len(words) < 5:
                raise ValueError("it is not a class and at least four numbers, with spaces between them")
            if (name := names.get(float(words[0]))) is None:  # type: ignore[call-overload]
                raise ValueError(f"the class {words[0]} has no name")
            if has_keypoints:
                translation.left_out["sets of YOLO keypoints"] += 1
                del words[5:]
            score = words.pop() if len(words) % 2 == 0 else None  # a prediction ends with its confidence
            marks += translation.marks(name, _area(words[1:]), {"score": score}, score is not None)
    return tuple(marks)


def _area(numbers: list[str]) -> object:
    points = shapes.corners(numbers)
    if abs(points - 0.5).max() > 1:
        raise ValueError("its coordinates are not shares of the image's size, from 0 to 1")
    if len(points) == 2:
        return shapes.box_between(points[0] + np.outer([-0.5, 0.5], points[1]))
    return shapes.area_within(points)


def write_yolo(folder: Path, images: Iterable[AnnotatedImage]) -> None:
    (folder / "labels").mkdir()
    for image in images:
        lines, size = [], (image.width, image.height)
        for mark in (mark for mark in image.marks if mark.label in CLASSES):
            for outline in shapes.outlines(mark.geometry.intersection(shapely.box(0, 0, *size))):
                shares = " ".join(f"{share:.6f}" for share in (outline / size).ravel())
                lines.append(f"{CLASSES.index(mark.label)} {shares}\n")
        (folder / "labels" / f"{Path(image.name).stem}.txt").write_text("".join(lines), "ascii")
    names = {number: label.value for number, label in enumerate(CLASSES)}
    (folder / "data.yaml").write_text(yaml.safe_dump({"train": "images", "val": "images", "names": names}), "ascii")
