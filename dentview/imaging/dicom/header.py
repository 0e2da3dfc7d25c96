"""What a DICOM header says about patient, teeth and scale."""

import re
from datetime import date

from pydicom import Dataset
from pydicom.multival import MultiValue
from pydicom.valuerep import PersonName

from dentview.domain.patients import Identity
from dentview.domain.scale import Basis, Scale
from dentview.imaging.dicom.tooth_codes import FDI_BY_CODE
from dentview.imaging.image import Detail, Header

DRAWN_MODEL_NAME = "dentview drawn phantom"
_OTHER_MODALITIES = {"PX": "a panoramic radiograph", "CT": "a CT slice", "MR": "an MR image", "US": "an ultrasound"}
_OTHER_MODALITIES |= {"MG": "a mammogram", "NM": "a scintigram", "PT": "a PET image", "XA": "an angiogram"}
_IDENTIFYING = "PatientName PatientID PatientBirthDate PatientSex InstitutionName OperatorsName StudyDescription"
_TECHNICAL = (
    "Modality StudyDate BodyPartExamined Manufacturer ManufacturerModelName PresentationIntentType KVP "
    "XRayTubeCurrent ExposureTime BitsStored PhotometricInterpretation PixelSpacing ImagerPixelSpacing "
    "LossyImageCompression"
)


def numbers(dataset: Dataset, keyword: str) -> list[float]:
    """Empty where the element is absent or holds something else, such as a number that no image could have."""
    try:
        value = dataset.get(keyword)
        values = [float(part) for part in (value if isinstance(value, MultiValue | list) else [value])]
    except (TypeError, ValueError):
        return []
    return values if all(value == 0 or 1e-12 < abs(value) < 1e12 for value in values) else []


def _pair(dataset: Dataset, keyword: str) -> list[float]:
    values = numbers(dataset, keyword)
    return values if len(values) == 2 and min(values) > 0 and max(values) < 20 * min(values) else []


def read_scale(dataset: Dataset) -> Scale:
    """DICOM gives the spacing between rows first (PS3.3, 10.7)."""
    stated = _pair(dataset, "PixelSpacing")
    detector = _pair(dataset, "ImagerPixelSpacing") or _pair(dataset, "NominalScannedPixelSpacing")
    magnification = next(iter(numbers(dataset, "EstimatedRadiographicMagnificationFactor")), 1)
    calibration = dataset.get("PixelSpacingCalibrationType")
    if stated and (calibration or (detector and stated != detector)):
        spacing, basis = stated, Basis.CORRECTED if calibration == "GEOMETRY" else Basis.CALIBRATED
    elif detector and magnification > 1:
        spacing, basis = [size / magnification for size in detector], Basis.CORRECTED
    elif detector or stated:
        spacing, basis = detector or stated, Basis.DETECTOR if detector else Basis.STATED
    else:
        down, across = _pair(dataset, "PixelAspectRatio") or (1, 1)
        return Scale(pixel_aspect=down / across)
    return Scale(spacing[1], spacing[0] / spacing[1], basis)


def read_header(dataset: Dataset) -> Header:
    days = (_day(dataset, keyword) for keyword in ("AcquisitionDate", "ContentDate", "StudyDate"))
    orientation = _orientation(dataset)
    details = [Detail("Format", f"DICOM, {dataset.file_meta.TransferSyntaxUID.name.split(':')[0]}")]
    for keywords, identifies in ((_IDENTIFYING, True), (_TECHNICAL, False)):
        present = (dataset[keyword] for keyword in keywords.split() if dataset.get(keyword))
        details += [Detail(element.name, str(element.value), identifies) for element in present]
    details.append(Detail("Orientation", "\\".join(orientation) if orientation else "unknown"))
    return Header(
        identity=_identity(dataset),
        taken_on=next(filter(None, days), None),
        instance_uid=str(dataset.get("SOPInstanceUID") or "") or None,
        teeth=_teeth(dataset),
        orientation=orientation,
        other_anatomy=_OTHER_MODALITIES.get(str(dataset.get("Modality"))),
        frames=int(next(iter(numbers(dataset, "NumberOfFrames")), 1)) or 1,
        drawn=dataset.get("ManufacturerModelName") == DRAWN_MODEL_NAME,
        details=tuple(details),
    )


def _identity(dataset: Dataset) -> Identity:
    spellings = str(dataset.get("PatientName") or "").split("=")  # alphabetic, ideographic, phonetic
    name = PersonName(next((spelling for spelling in spellings if spelling.strip("^ ")), ""))
    patient_id = str(dataset.get("PatientID") or "").strip()
    return Identity(patient_id, name.family_name.strip(), name.given_name.strip(), _day(dataset, "PatientBirthDate"))


def _day(dataset: Dataset, keyword: str) -> date | None:
    try:
        return date.fromisoformat(re.sub(r"[./-]", "", str(dataset.get(keyword) or "").strip()))
    except ValueError:
        return None


def _orientation(dataset: Dataset) -> tuple[str, str] | None:
    value = dataset.get("PatientOrientation")
    if isinstance(value, MultiValue) and len(value) == 2 and all(re.fullmatch("[APRLHF]{1,3}", v) for v in value):
        return value[0], value[1]
    return None


def _teeth(dataset: Dataset) -> tuple[int, ...]:
    codes = [str(item.get("CodeValue")).strip() for item in dataset.get("PrimaryAnatomicStructureSequence") or ()]
    return tuple(dict.fromkeys(FDI_BY_CODE[code] for code in codes if code in FDI_BY_CODE))
