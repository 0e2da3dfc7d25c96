"""A pydicom decoder plug-in on imagecodecs, since the usual JPEG plug-in is under the GPL."""

from typing import Any

import numpy as np
from pydicom import uid
from pydicom.pixels.decoders.base import get_decoder

PLUGIN = "dentview"
_JPEG = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1)
_JPEG_LS = (uid.JPEGLSLossless, uid.JPEGLSNearLossless)
_JPEG_2000 = (uid.JPEG2000Lossless, uid.JPEG2000, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL, uid.HTJ2K)
SYNTAXES = (*_JPEG, *_JPEG_LS, *_JPEG_2000)
_END_OF_IMAGE = b"\xff\xd9"


def is_available(syntax: str) -> bool:
    return syntax in SYNTAXES


def decode_frame(source: bytes, runner: Any) -> bytes:
    import imagecodecs

    if _END_OF_IMAGE not in source[-16:]:  # libjpeg would fill what is missing with grey
        raise ValueError("the compressed frame is cut short")
    syntax, colour = runner.transfer_syntax, runner.samples_per_pixel == 3
    if syntax in _JPEG_2000:
        pixels = imagecodecs.jpeg2k_decode(source)
        if runner.photometric_interpretation in ("YBR_ICT", "YBR_RCT"):
            runner.set_option("photometric_interpretation", "RGB")
    elif syntax in _JPEG_LS:
        pixels = imagecodecs.jpegls_decode(source)
    else:  # without a colour transform: pydicom converts as the header says
        spaces = {"colorspace": "RGB", "outcolorspace": "RGB"} if colour else {}
        pixels = imagecodecs.jpeg8_decode(source, **spaces)
    if colour:
        runner.set_option("planar_configuration", 0)
    return np.asarray(pixels).astype(runner.pixel_dtype, copy=False).tobytes()


for _syntax in SYNTAXES:
    get_decoder(_syntax).add_plugin(PLUGIN, (__name__, decode_frame.__name__))
