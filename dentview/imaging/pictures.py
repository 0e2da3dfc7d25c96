"""PNG, TIFF, JPEG and the like, at full depth and turned as their EXIF data says."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL.ExifTags import IFD, Base

from dentview.domain.errors import DentviewError
from dentview.domain.orientation import Orientation
from dentview.imaging.image import (
    Detail,
    Header,
    Image,
    as_unsigned,
    automatic_window,
    check_size,
    grey_if_colourless,
)
from dentview.imaging.labelled import label_in

PIL.Image.MAX_IMAGE_PIXELS = None  # check_size does this job, with a clearer message

_EXIF_ORIENTATIONS = {
    2: Orientation(0, True),
    3: Orientation(2),
    4: Orientation(2, True),
    5: Orientation(1, True),
    6: Orientation(1),
    7: Orientation(3, True),
    8: Orientation(3),
}
_Decoded = tuple[NDArray[Any], int, Header]  # pixels, EXIF orientation, header


def read_picture(path: Path, kind: str) -> Image:
    pixels, orientation, header = {"tiff": _read_tiff, "heif": _read_heif}.get(kind, _read_with_pillow)(path)
    pixels = grey_if_colourless(_without_alpha(as_unsigned(pixels)[0]))
    pixels = _EXIF_ORIENTATIONS.get(orientation, Orientation()).apply(pixels)
    return Image(pixels, automatic_window(pixels), header=header)


def _without_alpha(pixels: NDArray[Any]) -> NDArray[Any]:
    if pixels.ndim == 2 or pixels.shape[2] == 3:
        return pixels
    colours, alpha = pixels[..., :3] if pixels.shape[2] > 3 else pixels[..., 0], pixels[..., -1]
    opaque = np.iinfo(pixels.dtype).max
    if alpha.min() == opaque:
        return colours
    return np.asarray((colours.T * (alpha.T / np.float32(opaque))).T.round(), pixels.dtype)


def _read_with_pillow(path: Path) -> _Decoded:
    with PIL.Image.open(path, formats=["JPEG", "PNG", "BMP", "WEBP"]) as picture:
        check_size(*picture.size)
        if picture.format == "PNG" and ";16" in str(picture.tile[0].args) and not picture.mode.startswith("I"):
            import imagecodecs  # Pillow keeps only 8 bits of 16-bit colour

            pixels = np.asarray(imagecodecs.png_decode(path.read_bytes()))
        elif picture.format in ("JPEG", "MPO") and picture.mode == "RGB":
            pixels = _colour_jpeg(path)
        else:
            pixels = _as_array(picture)
        exif = picture.getexif()
        return (
            pixels,
            exif.get(Base.Orientation, 1),
            replace(_header(str(picture.format), exif), enhanced=label_in(picture.info.get("comment"))),
        )


def _colour_jpeg(path: Path) -> NDArray[Any]:
    """Straight into an array: copying a photograph out of Pillow takes longer than decoding it."""
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        raise DentviewError("it is damaged or cut short")
    return pixels


def _as_array(picture: PIL.Image.Image) -> NDArray[Any]:
    direct = picture.mode in ("L", "LA", "RGB", "RGBA", "F") or picture.mode.startswith("I")
    return np.asarray(picture if direct else picture.convert("RGBA" if picture.has_transparency_data else "RGB"))


def _read_tiff(path: Path) -> _Decoded:
    import tifffile

    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        check_size(page.imagewidth, page.imagelength)
        if page.samplesperpixel > 4 or page.imagedepth > 1:
            raise DentviewError("it is a TIFF with more channels than a picture has")
        pixels = page.asarray()
        if page.axes.startswith("S"):
            pixels = np.moveaxis(pixels, 0, -1)
        if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE:
            pixels = -pixels if pixels.dtype.kind == "f" else ~pixels
        elif page.photometric == tifffile.PHOTOMETRIC.PALETTE and page.colormap is not None:
            pixels = page.colormap.T[pixels]
        elif page.photometric == tifffile.PHOTOMETRIC.SEPARATED:
            pixels = _as_array(PIL.Image.frombytes("CMYK", (page.imagewidth, page.imagelength), pixels.tobytes()))
        frames = sum(not getattr(other, "is_reduced", False) for other in file.pages)
        return (
            pixels,
            page.tags.valueof("Orientation", 1),
            Header(frames=frames, enhanced=label_in(page.description), details=(Detail("Format", "TIFF"),)),
        )


def _read_heif(path: Path) -> _Decoded:
    try:
        import pi_heif
    except ImportError as error:
        raise DentviewError("HEIC photos need dentview's optional heic extra") from error
    picture = pi_heif.open_heif(path, convert_hdr_to_8bit=False)
    check_size(*picture.size)
    exif = PIL.Image.Exif()
    exif.load(picture.info.get("exif") or b"")
    return np.array(picture), 1, _header("HEIC", exif)  # the decoder has already turned it


def _header(kind: str, exif: PIL.Image.Exif) -> Header:
    taken = str(exif.get_ifd(IFD.Exif).get(Base.DateTimeOriginal, ""))
    try:
        taken_on = date.fromisoformat(taken[:10].replace(":", "-"))
    except ValueError:
        taken_on = None
    details = [Detail("Format", kind), Detail("Camera", str(exif.get(Base.Model, "")).strip("\0 "))]
    return Header(taken_on=taken_on, details=tuple(detail for detail in details if detail.value))
