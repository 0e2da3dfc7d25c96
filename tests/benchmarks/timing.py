"""What the benchmarks share."""

import os
import statistics
import time
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
from pydicom import uid
from pydicom.encaps import encapsulate

from dentview.domain.mounts import FULL_MOUTH, slots_of
from dentview.imaging.phantom.dicom import as_dicom
from dentview.imaging.phantom.exposure import expose
from dentview.imaging.phantom.mouth import random_mouth
from tests.support.drawn import ANNA, DAY


def milliseconds(*works, runs=15):
    """The median of each. They take turns, so that a change of load strikes all alike."""
    times = [[] for _ in works]
    for _ in range(runs + 2):
        for work, measured in zip(works, times, strict=True):
            start = time.perf_counter()
            work()
            measured.append(1000 * (time.perf_counter() - start))
    medians = [statistics.median(measured[2:]) for measured in times]
    return medians if len(works) > 1 else medians[0]


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def report(what, figure, target=""):
    print(f"| {what} | {figure} | {target} |", flush=True)


def write_sensor_series(folder, seed=21):
    """Eighteen drawn files of 1562 x 1168 pixels and 12 bits, in lossless JPEG as sensors write them."""
    folder.mkdir(parents=True)
    random = np.random.default_rng(seed)
    for slot in slots_of(FULL_MOUTH):
        phantom = expose(random_mouth(seed), slot)
        dataset = as_dicom(phantom, slot, ANNA, DAY)
        pixels = cv2.resize(dataset.pixel_array, (1168, 1562) if slot.upright else (1562, 1168))
        pixels += random.integers(0, 15, pixels.shape, np.uint16)
        dataset.Rows, dataset.Columns, dataset.ImagerPixelSpacing = *pixels.shape, [0.0237] * 2
        dataset.file_meta.TransferSyntaxUID = uid.JPEGLosslessSV1
        dataset.PixelData = encapsulate(
            [imagecodecs.jpeg8_encode(pixels, lossless=True, predictor=1, bitspersample=12)]
        )
        dataset["PixelData"].VR = "OB"
        dataset.save_as(folder / f"{slot.key}.dcm", enforce_file_format=True)
    return folder
