"""A drawn image as the DICOM file that a sensor or a camera would write."""

from datetime import date

import numpy as np
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset

from dentview.domain.mounts import FRONTAL_PHOTO, SLOTS, Slot
from dentview.domain.patients import Identity
from dentview.imaging.dicom.header import DRAWN_MODEL_NAME
from dentview.imaging.dicom.tooth_codes import current_code
from dentview.imaging.phantom.exposure import Phantom
from dentview.imaging.phantom.photo import DrawnPhoto


def _header(slot: Slot, identity: Identity, day: date) -> Dataset:
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.SpecificCharacterSet = "ISO_IR 192"
    dataset.SOPInstanceUID = uid.generate_uid(entropy_srcs=[identity.caption, str(day), slot.key])
    dataset.ManufacturerModelName = DRAWN_MODEL_NAME
    dataset.PatientID, dataset.PatientName = identity.patient_id, f"{identity.last}^{identity.first}"
    dataset.PatientBirthDate = f"{identity.birth_date:%Y%m%d}" if identity.birth_date else ""
    dataset.StudyDate = f"{day:%Y%m%d}"
    return dataset


def photo_as_dicom(photo: DrawnPhoto, identity: Identity, day: date) -> Dataset:
    dataset = _header(SLOTS[FRONTAL_PHOTO], identity, day)
    dataset.SOPClassUID, dataset.Modality = uid.VLPhotographicImageStorage, "XC"
    dataset.set_pixel_data(photo.pixels, "RGB", 8, generate_instance_uid=False)
    return dataset


def as_dicom(phantom: Phantom, slot: Slot, identity: Identity, day: date) -> Dataset:
    dataset = _header(slot, identity, day)
    dataset.SOPClassUID, dataset.Modality = uid.DigitalIntraOralXRayImageStorageForPresentation, "IO"
    dataset.ImagerPixelSpacing = [phantom.scale.mm_across] * 2
    dataset.PrimaryAnatomicStructureSequence = [_tooth_code(fdi) for fdi in slot.teeth]
    dataset.WindowCenter, dataset.WindowWidth = 2048, 4096
    dataset.set_pixel_data(
        phantom.grey.astype(np.uint16) * np.uint16(16), "MONOCHROME2", 12, generate_instance_uid=False
    )
    return dataset


def _tooth_code(fdi: int) -> Dataset:
    code = Dataset()
    code.CodeValue, code.CodingSchemeDesignator, code.CodeMeaning = current_code(fdi), "SCT", f"Tooth {fdi}"
    return code
