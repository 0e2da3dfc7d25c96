"""One DICOM file as an Image."""

from pathlib import Path

import pydicom
from pydicom import uid
from pydicom.pixels.processing import apply_color_lut
from pydicom.pixels.utils import pixel_array

from dentview.domain.errors import DentviewError
from dentview.imaging.dicom import codecs
from dentview.imaging.dicom.greys import grey_pipeline
from dentview.imaging.dicom.header import read_header, read_scale
from dentview.imaging.image import Image, NotAnImageError, check_size, grey_if_colourless

# Sensors' files often bend the rules, and pydicom's warnings would print names.
pydicom.config.settings.reading_validation_mode = pydicom.config.IGNORE
pydicom.config.logger.disabled = True
_DERIVED_OBJECTS = (uid.SegmentationStorage, uid.RTDoseStorage)


def read_dicom(path: Path) -> Image:
    dataset = pydicom.dcmread(path, force=True, defer_size="1 MB")
    sop_class = uid.UID(dataset.get("SOPClassUID") or dataset.file_meta.get("MediaStorageSOPClassUID") or "")
    says_no_image = sop_class.name != sop_class and "Image" not in sop_class.name and "Storage" in sop_class.name
    if sop_class in _DERIVED_OBJECTS or (says_no_image and "PixelData" not in dataset):
        raise NotAnImageError(f"it is a DICOM {sop_class.name.removesuffix(' Storage')} object, not an image")
    check_size(dataset.Columns, dataset.Rows)
    if "TransferSyntaxUID" not in dataset.file_meta:
        implicit = dataset.original_encoding[0]
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if implicit else uid.ExplicitVRLittleEndian
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax not in (*codecs.SYNTAXES, *uid.UncompressedTransferSyntaxes, uid.RLELossless):
        raise DentviewError(f"its compression, {syntax.name}, is not supported")

    stored = pixel_array(dataset, index=0, decoding_plugin=codecs.PLUGIN if syntax in codecs.SYNTAXES else "")
    bits = dataset.BitsStored
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        stored = apply_color_lut(stored, dataset)[..., :3]
        bits = 8 * stored.itemsize
    stored = grey_if_colourless(stored)
    if stored.ndim == 3 or dataset.PhotometricInterpretation == "PALETTE COLOR":
        pixels, window = stored.astype("u1" if bits <= 8 else "u2", copy=False), (0.0, 2.0 ** min(bits, 16) - 1)
    else:
        pixels, window = grey_pipeline(stored, dataset)
    return Image(pixels, window, read_scale(dataset), read_header(dataset))
