"""Drawn radiographs and files for tests."""

from datetime import date
from functools import cache

import numpy as np
import PIL.Image
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset

from dentview.domain.marks import Depth, Side
from dentview.domain.mounts import SLOTS
from dentview.domain.patients import Identity
from dentview.imaging.image import Image
from dentview.imaging.phantom.dicom import as_dicom
from dentview.imaging.phantom.exposure import expose
from dentview.imaging.phantom.mouth import Mouth

ANNA = Identity("A-1", "Müller", "Anna", date(1975, 4, 23))
DAY = date(2025, 5, 20)
MOUTH = Mouth(
    seed=3,
    levels_mm={35: (1.0, 3.2), 36: (3.2, 6.0), 37: (6.0, 3.0)},
    treatments={37: "amalgam"},
    lesions={35: (Side.RIGHT, Depth.D2)},
)


@cache
def phantom(slot="lower_left_molars"):
    return expose(MOUTH, SLOTS[slot])


def phantom_image(slot="lower_left_molars"):
    return Image(phantom(slot).grey, (0, 255), phantom(slot).scale)


def write_dicom(path, slot="lower_left_molars", identity=ANNA, day=DAY, **changes):
    dataset = as_dicom(phantom(slot), SLOTS[slot], identity, day)
    dataset.update(changes)
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
    return path


def write_png(path, slot="lower_left_molars"):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(phantom(slot).grey).save(path, compress_level=1)
    return path


def small_dicom(pixels, photometric="MONOCHROME2", bits=12, dtype=np.uint16, **elements):
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.SOPClassUID = uid.SecondaryCaptureImageStorage
    dataset.set_pixel_data(np.atleast_2d(np.asarray(pixels, dtype)), photometric, bits)
    dataset.update(elements)
    return dataset


def saved(dataset, path):
    dataset.save_as(path, enforce_file_format=True)
    return path
