"""What can be told about an image before any network sees it."""

import numpy as np

from dentview.domain.marks import Attributes, View
from dentview.domain.scale import Basis
from dentview.imaging.display import windowed
from dentview.imaging.image import Image, sparse_sample

LEAST_SIDE_PIXELS = 128
MOST_ELONGATION = 2.5  # the longest plate is twice as long as it is wide
LONGEST_RECEPTOR_MM = 120  # an occlusal plate measures 76
UNLIKE_A_RADIOGRAPH = "it does not look like one"


def other(what: str) -> Attributes:
    return Attributes(kind=View.OTHER.value, text=what)


def ruled_out(image: Image) -> Attributes | None:
    """The view tag's attributes for an image that cannot be an intraoral radiograph."""
    if image.header.enhanced:
        return other("an upscaler made its pixels; open the original")
    if image.header.other_anatomy:
        return other(f"its header says that it is {image.header.other_anatomy}")
    if min(image.width, image.height) < LEAST_SIDE_PIXELS:
        return other(f"it is under {LEAST_SIDE_PIXELS} pixels on a side")
    shown = windowed(sparse_sample(image.pixels), image.window)
    if shown.ndim == 3 and _has_colours(shown[::3, ::3].reshape(-1, 3)):
        return Attributes(kind=View.PHOTO.value, text="it is a colour photograph")
    if shown.std() < 1:
        return other("it is blank")
    short, long = sorted((image.width, image.height * image.scale.pixel_aspect))
    if long > MOST_ELONGATION * short:
        return other("it is narrower than any intraoral receptor")
    longest = image.scale.mm(long) or 0
    if longest > LONGEST_RECEPTOR_MM and image.scale.basis is not Basis.STATED:
        return other(f"it measures {longest:.0f} mm, more than any intraoral receptor")
    return None


def is_reddish(image: Image) -> bool:
    red, green, _ = sparse_sample(image.pixels).mean((0, 1))
    return bool(red > 1.04 * green)


def _has_colours(colours: np.ndarray) -> bool:
    """A scanned film may be tinted, but its tint follows from its brightness."""
    brightness = colours.mean(1, keepdims=True) / 255
    tint = colours - 255 * brightness
    powers = brightness ** np.arange(3)
    unexplained = tint - powers @ np.linalg.lstsq(powers, tint)[0]
    return bool(np.median(np.abs(unexplained).max(1)) > 3)
