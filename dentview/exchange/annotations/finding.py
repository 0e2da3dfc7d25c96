"""Finds the annotation files in a folder, tells their formats apart and reads them."""

import os
from collections.abc import Iterator
from pathlib import Path

from dentview.domain.errors import DentviewError
from dentview.exchange.annotations.coco import coco_images, is_coco
from dentview.exchange.annotations.images import AnnotatedImage
from dentview.exchange.annotations.labelme import is_labelme, labelme_image
from dentview.exchange.annotations.labels import Translation
from dentview.exchange.annotations.limits import LimitError, read_json
from dentview.exchange.annotations.yolo import NotYoloError, may_name_classes, yolo_images
from dentview.exchange.cvat import NotCvatError, cvat_images

Found = Iterator[tuple[Path, AnnotatedImage] | DentviewError]  # an image with the file that tells of it


class _OtherJsonError(DentviewError):
    pass


def may_hold_annotations(path: Path) -> bool:
    return path.suffix.lower() in (".xml", ".json") or may_name_classes(path)


def read_annotations(path: Path, translation: Translation) -> Found:
    """From one file, or from every file in a folder. Only a LimitError is raised."""
    named = not path.is_dir()
    yolo_roots: list[Path] = []
    for file in [path] if named else sorted(filter(may_hold_annotations, _files_in(path)), key=lambda p: len(p.parts)):
        if may_name_classes(file) and any(file.is_relative_to(root) for root in yolo_roots):
            continue
        try:
            for image in _images_of(file, translation):
                yield image if isinstance(image, DentviewError) else (file, image)
            yolo_roots += [file.parent] * may_name_classes(file)
        except (NotCvatError, NotYoloError, _OtherJsonError) as error:
            if named or file.name.lower() == "annotations.xml":
                yield error
        except LimitError:
            raise
        except DentviewError as error:
            yield error


def _images_of(path: Path, translation: Translation) -> Iterator[AnnotatedImage | DentviewError]:
    if may_name_classes(path):
        texts = [file for file in _files_in(path.parent) if file.suffix.lower() == ".txt"]
        in_labels = [file for file in texts if "labels" in file.relative_to(path.parent).parts]
        yield from yolo_images(path, in_labels or texts, translation)
    elif path.suffix.lower() == ".xml":
        yield from cvat_images(path, translation)
    elif is_coco(data := read_json(path)):
        yield from coco_images(path, data, translation)
    elif is_labelme(data):
        yield labelme_image(path, data, translation)
    else:
        raise _OtherJsonError(f"{path} is neither a COCO nor a labelme file.")


def _files_in(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        paths = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, paths)
