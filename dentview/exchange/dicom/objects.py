"""What all the DICOM objects that dentview writes have in common."""

import hashlib
import json
import re
import struct
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from pydicom import Dataset, dcmread, uid
from pydicom.dataset import FileMetaDataset
from pydicom.errors import BytesLengthException, InvalidDicomError
from pydicom.valuerep import DA, TM

from dentview.imaging.dicom import codecs

MAKER = "dentview"
UTF_8 = "ISO_IR 192"
MOST_VOXELS = 500_000_000  # of a segmentation
EQUIPMENT: dict[str, Any] = {
    "manufacturer": MAKER,
    "manufacturer_model_name": MAKER,
    "software_versions": metadata.version("dentview"),
    "device_serial_number": "0",
}
# The single-frame projections and photographs that a dental clinic makes.
IMAGE_CLASSES = (
    uid.DigitalIntraOralXRayImageStorageForPresentation,
    uid.DigitalIntraOralXRayImageStorageForProcessing,
    uid.DigitalXRayImageStorageForPresentation,
    uid.DigitalXRayImageStorageForProcessing,
    uid.ComputedRadiographyImageStorage,
    uid.SecondaryCaptureImageStorage,
    uid.VLPhotographicImageStorage,
    uid.VLEndoscopicImageStorage,
)
# Present in every object, even if empty.
PATIENT_AND_STUDY = (
    "PatientName",
    "PatientID",
    "PatientBirthDate",
    "PatientSex",
    "StudyDate",
    "StudyTime",
    "StudyID",
    "AccessionNumber",
    "ReferringPhysicianName",
)
# pydicom parses an element only when it is used. RuntimeError is for an unknown type or compression.
LATE_ERRORS = (BytesLengthException, RuntimeError, EOFError, struct.error, OSError)
_PRIVATE_GROUP, _PRIVATE_CREATOR = 0x0071, "DENTVIEW 1"
ORIGINAL_KEY, READING = 0x01, 0x02  # private elements


def stable_uid(*parts: object) -> uid.UID:
    """The same parts give the same UID, which is why sending twice stores once."""
    digest = hashlib.sha256(json.dumps([str(part) for part in parts]).encode()).digest()
    return uid.UID(f"2.25.{uuid.UUID(bytes=digest[:16], version=5).int}")


def set_elements(dataset: Dataset, values: Mapping[str, object]) -> None:
    for keyword, value in values.items():
        setattr(dataset, keyword, value)


def new_dataset(sop_class: str, instance_uid: str) -> Dataset:
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    set_elements(dataset, dict.fromkeys(PATIENT_AND_STUDY, ""))
    dataset.SpecificCharacterSet, dataset.SOPClassUID, dataset.SOPInstanceUID = UTF_8, sop_class, instance_uid
    return dataset


def header_of(image: Dataset) -> Dataset:
    """As much of an image's header as results copy: complete, in UTF-8, and without any geometry."""
    header = new_dataset(image.SOPClassUID, image.SOPInstanceUID)
    for keyword in (*PATIENT_AND_STUDY, "IssuerOfPatientID", "StudyDescription"):
        setattr(header, keyword, _tidied(keyword, str(image.get(keyword) or "")))
    copied = "StudyInstanceUID SeriesInstanceUID Modality Rows Columns PhotometricInterpretation SamplesPerPixel"
    for keyword in f"{copied} BitsAllocated BitsStored PixelRepresentation LossyImageCompression".split():
        if image.get(keyword) not in (None, ""):
            header.add(image[keyword])
    return header


def _tidied(keyword: str, text: str) -> str:
    """Devices write dates as 2020.01.02 and times as 15:26. What fits no rule is left empty."""
    if keyword == "PatientSex":
        return text if text in ("M", "F", "O") else ""
    if keyword.endswith(("Date", "Time")):
        kind, digits = (DA, re.sub("[./-]", "", text)) if keyword.endswith("Date") else (TM, text.replace(":", ""))
        try:
            return str(kind(digits) or "")
        except ValueError:
            return ""
    return text


@dataclass(frozen=True)
class Subject:
    """The image that a result is about, and the version of its reading."""

    header: Dataset
    version: str
    number: int

    def identifiers(self, series_number: int) -> dict[str, Any]:
        return {
            "series_instance_uid": stable_uid("series", self.header.StudyInstanceUID, series_number),
            "series_number": series_number,
            "sop_instance_uid": stable_uid(self.header.SOPInstanceUID, self.version, series_number),
            "instance_number": self.number,
        }


def short_text(text: str, length: int = 64) -> str:
    """One line without backslashes, which separate values. Readers count bytes, not characters."""
    line = " ".join("".join(letter if letter.isprintable() else " " for letter in text).replace("\\", "/").split())
    return line.encode()[:length].decode(errors="ignore")


def person_name(*parts: str) -> str:
    return short_text("^".join(re.sub("[=^]", " ", part) for part in (*parts, "")[:2]))


def set_private(dataset: Dataset, element: int, content: bytes) -> None:
    block = dataset.private_block(_PRIVATE_GROUP, _PRIVATE_CREATOR, create=True)
    block.add_new(element, "OB", content + b"\0" * (len(content) % 2))


def get_private(dataset: Dataset, element: int) -> bytes:
    try:
        value = dataset.get_private_item(_PRIVATE_GROUP, element, _PRIVATE_CREATOR).value
    except (KeyError, ValueError, TypeError, *LATE_ERRORS):
        return b""
    return value if isinstance(value, bytes) else b""


def decoding_plugin(dataset: Dataset) -> str:
    return codecs.PLUGIN if dataset.file_meta.TransferSyntaxUID in codecs.SYNTAXES else ""


def read_dataset(path: Path) -> Dataset | None:
    """None for a file of another format, or DICOM without a file header."""
    try:
        return dcmread(path, defer_size="1 MB")
    except InvalidDicomError:
        return None
