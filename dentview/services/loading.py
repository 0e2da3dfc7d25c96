"""Opens a file as pixels together with its record."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import cv2

from dentview.domain.errors import DentviewError
from dentview.domain.readings import ImageFacts
from dentview.imaging.display import Pyramid
from dentview.imaging.encoding import encode
from dentview.imaging.files import content_hash, read_image
from dentview.imaging.image import Image
from dentview.workspace.images import ImageRecord

THUMBNAIL_PIXELS = 256


@dataclass(frozen=True)
class Loaded:
    record: ImageRecord
    pyramid: Pyramid


def facts_of(image: Image) -> ImageFacts:
    return ImageFacts(image.width, image.height, image.scale, image.header.teeth)


def printable(name: str) -> str:
    """A file name may hold bytes that are no text."""
    return name.encode(errors="replace").decode()


def load(path: Path) -> Loaded:
    image = read_image(path)
    pyramid, header = Pyramid(image), image.header
    thumbnail = encode(pyramid.thumbnail(THUMBNAIL_PIXELS), ".jpg", [cv2.IMWRITE_JPEG_QUALITY, 85])
    exposure = header.instance_uid and f"{header.instance_uid} {hashlib.sha256(image.pixels.data).hexdigest()[:16]}"
    key, name = content_hash(path), printable(path.name)
    record = ImageRecord(key, name, path, facts_of(image), thumbnail, header.taken_on, header.drawn, exposure)
    return Loaded(record, pyramid)


def load_pixels(record: ImageRecord) -> Pyramid:
    """Marks belong to one content, so a file that was changed or damaged since is refused."""
    if not record.path.is_file():
        raise DentviewError("This image's file is no longer there.")
    if content_hash(record.path) != record.key:
        raise DentviewError("This image's file has changed since it was first opened.")
    return Pyramid(read_image(record.path))
