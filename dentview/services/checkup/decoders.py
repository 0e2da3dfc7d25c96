"""Writes a small grey ramp in each format, and opens it as any image is opened."""

import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from dentview.domain.errors import DentviewError
from dentview.services.checkup.checks import Check, tried
from dentview.services.locations import resource

_RAMP = np.tile(np.arange(0, 256, 4, dtype=np.uint8), (64, 1))  # what samples/ramp.heic shows too
_LOSSY_GREYS = 8
_PICTURES: dict[str, dict[str, Any]] = {
    "PNG": {"format": "PNG"},
    "JPEG": {"format": "JPEG"},
    "TIFF": {"format": "TIFF", "compression": "tiff_lzw"},
    "BMP": {"format": "BMP"},
    "WebP": {"format": "WEBP", "lossless": True},
}
# The transfer syntax, and the encoder of imagecodecs with its options.
_DICOM: dict[str, tuple[str, str | None, dict[str, Any]]] = {
    "DICOM": ("ExplicitVRLittleEndian", None, {}),
    "DICOM RLE": ("RLELossless", None, {}),
    "DICOM JPEG": ("JPEGBaseline8Bit", "jpeg8_encode", {}),
    "DICOM lossless JPEG": ("JPEGLosslessSV1", "jpeg8_encode", {"lossless": True, "predictor": 1}),
    "DICOM JPEG-LS": ("JPEGLSLossless", "jpegls_encode", {}),
    "DICOM JPEG 2000": ("JPEG2000Lossless", "jpeg2k_encode", {"codecformat": "j2k"}),
}


def check_decoders() -> Iterator[Check]:
    for name in (*_DICOM, *_PICTURES):
        yield tried("decoder", name, partial(_round_trip, name))
    if find_spec("pi_heif"):
        yield tried("decoder", "HEIC", lambda: _decode(resource("samples/ramp.heic")))
    else:
        yield Check("decoder", "HEIC", "not installed; HEIC photos need the optional heic extra")


def _round_trip(name: str) -> str:
    import PIL.Image

    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "sample")
        if name in _DICOM:
            _write_dicom(path, *_DICOM[name])
        else:
            PIL.Image.fromarray(_RAMP).save(path, **_PICTURES[name])
        return _decode(path)


def _write_dicom(path: Path, syntax: str, encoder: str | None, options: dict[str, Any]) -> None:
    from pydicom import Dataset, encaps, uid

    dataset = Dataset()
    dataset.SOPClassUID = uid.SecondaryCaptureImageStorage
    dataset.set_pixel_data(_RAMP, "MONOCHROME2", 8)
    if encoder:
        import imagecodecs

        dataset.file_meta.TransferSyntaxUID = getattr(uid, syntax)
        dataset.PixelData = encaps.encapsulate([getattr(imagecodecs, encoder)(_RAMP, **options)])
    elif getattr(uid, syntax).is_compressed:
        dataset.compress(getattr(uid, syntax))
    dataset.save_as(path, enforce_file_format=True)


def _decode(path: Path) -> str:
    from dentview.imaging.files import read_image

    if abs(np.atleast_3d(read_image(path).pixels) - _RAMP[..., None].astype(int)).max() > _LOSSY_GREYS:
        raise DentviewError("It gave wrong pixels.")
    return "decodes"
