"""Writes enhanced pixels at full depth, with a label that dentview reads back."""

import io
import struct
import zlib
from pathlib import Path

import numpy as np
import PIL.Image

from dentview.domain.errors import DentviewError
from dentview.domain.writing import replacing
from dentview.imaging.encoding import encode
from dentview.imaging.image import Image

SUFFIXES = (".png", ".tif", ".tiff", ".jpg", ".jpeg")
_PREFIX = "dentview: "
_PNG_HEADER_BYTES = 33  # the signature and the IHDR chunk


def label_in(comment: str | bytes | None) -> str | None:
    text = comment.decode("latin-1") if isinstance(comment, bytes) else str(comment or "")
    return text.removeprefix(_PREFIX)[:100] if text.startswith(_PREFIX) else None


def check_target(path: Path, image: Image) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise DentviewError(f"{path.name} must end in .png, .tif or .jpg.")
    if path.suffix.lower().startswith(".j") and image.pixels.dtype != np.uint8:
        raise DentviewError(f"A JPEG cannot hold 16 bits. Write {path.stem}.png instead.")


def write_labelled(path: Path, image: Image) -> None:
    check_target(path, image)
    pixels, label, file = image.pixels, f"{_PREFIX}{image.header.enhanced}", io.BytesIO()
    if path.suffix.lower() == ".png":  # Pillow cannot write 16-bit colour, nor OpenCV text
        png = memoryview(encode(pixels))
        chunk = b"tEXtcomment\0" + label.encode()
        text = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        file.writelines([png[:_PNG_HEADER_BYTES], text, png[_PNG_HEADER_BYTES:]])
    elif path.suffix.lower().startswith(".j"):
        PIL.Image.fromarray(pixels).save(file, "JPEG", quality=95, comment=label)
    else:
        import tifffile

        tifffile.imwrite(
            file, pixels, description=label, metadata=None, photometric="rgb" if pixels.ndim == 3 else "minisblack"
        )
    with replacing(path) as unfinished:
        unfinished.write_bytes(file.getbuffer())
