"""DICOM's grey pipeline: modality transform, then VOI LUT or window, then one inversion."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset

from dentview.imaging.dicom.header import numbers
from dentview.imaging.image import Window, as_unsigned, automatic_window


def grey_pipeline(stored: NDArray[Any], dataset: Dataset) -> tuple[NDArray[Any], Window]:
    """Linear steps move the window instead of the pixels, so no depth is lost."""
    signed = stored.dtype.kind == "i"
    slope, intercept = 1.0, 0.0
    if dataset.get("ModalityLUTSequence"):
        stored, signed = _look_up(stored, dataset, dataset.ModalityLUTSequence[0], signed)[0], False
    else:
        slope = next(iter(numbers(dataset, "RescaleSlope")), 1) or 1
        intercept = next(iter(numbers(dataset, "RescaleIntercept")), 0)
    centres, widths = numbers(dataset, "WindowCenter"), numbers(dataset, "WindowWidth")
    has_window = bool(centres and widths and widths[0] > 0)
    function = dataset.get("VOILUTFunction")
    invert = is_inverted(dataset)

    window: Window
    if dataset.get("VOILUTSequence"):
        values = stored if (slope, intercept) == (1, 0) else np.rint(stored * slope + intercept)
        pixels, top = _look_up(values, dataset, dataset.VOILUTSequence[0], signed or intercept < 0)
        window = (0, top)
    elif has_window and function == "SIGMOID":
        distance = (stored * np.float32(slope) + np.float32(intercept - centres[0])) / np.float32(widths[0])
        pixels, window = np.rint(32767.5 * (1 + np.tanh(2 * distance))).astype(np.uint16), (0, 65535)
    else:
        pixels, gain, offset = as_unsigned(stored)
        invert ^= slope < 0
        if has_window:
            ends = (centres[0] - widths[0] / 2, centres[0] + widths[0] / 2 - (function != "LINEAR_EXACT"))
            low, high = sorted(((end - intercept) / slope - offset) / gain for end in ends)
            window = (low, max(high, low + 1e-3))
        elif pixels.dtype == np.uint8 and dataset.BitsStored < 8:
            window = (0, 2**dataset.BitsStored - 1)
        else:
            window = automatic_window(pixels)
    if not invert:
        return pixels, window
    top = int(pixels.max())
    return top - pixels, (top - window[1], top - window[0])


def is_inverted(dataset: Dataset) -> bool:
    if dataset.PhotometricInterpretation == "MONOCHROME1" or dataset.get("PresentationLUTShape") == "INVERSE":
        return True
    # In a raw exposure whose values rise with the dose, teeth would be dark.
    raw = dataset.get("PresentationIntentType") == "FOR PROCESSING"
    return bool(raw and dataset.get("PixelIntensityRelationshipSign") == 1)


def _look_up(values: NDArray[Any], dataset: Dataset, table: Dataset, signed: bool) -> tuple[NDArray[Any], int]:
    """The mapped values and the table's white. pydicom's own wraps indices in 8-bit tables."""
    count, first, bits = table.LUTDescriptor
    count = count % 2**16 or 2**16
    if signed and first >= 2**15:
        first -= 2**16
    data = table.LUTData
    if isinstance(data, bytes):
        word = ">u2" if dataset.original_encoding[1] is False else "<u2"
        data = np.frombuffer(data, "u1" if len(data) < 2 * count else word)
    entries = np.atleast_1d(data).astype(np.uint16)[:count]
    mapped = entries.take(values.astype(np.int32) - first, mode="clip")
    return mapped, max(2**bits - 1, int(entries.max()))
