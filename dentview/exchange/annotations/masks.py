"""Areas as PNG masks: a folder for each label, and in it a picture for each image that has the label."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import PIL.Image

from dentview.domain.geometry import rings
from dentview.domain.marks import Label, having
from dentview.exchange.annotations.images import AnnotatedImage
from dentview.exchange.annotations.labels import Form, form_of
from dentview.imaging.masks import fill


def write_masks(folder: Path, images: Iterable[AnnotatedImage]) -> None:
    """Labels overlap, so one picture of class numbers could not hold them."""
    for image in images:
        for label in (label for label in Label if form_of(label) is Form.AREA):
            if marks := having(image.marks, label):
                mask = np.zeros((image.height, image.width), np.uint8)
                for mark in marks:
                    mask |= fill(rings(mark.geometry), image.width, image.height)
                (folder / "masks" / label).mkdir(parents=True, exist_ok=True)
                PIL.Image.fromarray(mask).save(folder / "masks" / label / f"{Path(image.name).stem}.png")
