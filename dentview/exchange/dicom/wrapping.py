"""A decoded image as a DICOM image: intraoral X-ray, photograph, or secondary capture."""

from dataclasses import dataclass
from datetime import date

import numpy as np
from pydicom import Dataset, uid
from pydicom.sr.codedict import codes
from pydicom.valuerep import DSfloat

from dentview.domain.marks import Jaw, View
from dentview.domain.orientation import Orientation
from dentview.domain.patients import Identity
from dentview.domain.scale import Basis, Scale
from dentview.domain.teeth import is_patients_right, jaw_of
from dentview.exchange.dicom.codes import code_item, tooth_code
from dentview.exchange.dicom.objects import (
    MAKER,
    ORIGINAL_KEY,
    new_dataset,
    person_name,
    set_elements,
    set_private,
    short_text,
    stable_uid,
)
from dentview.imaging.dicom.header import DRAWN_MODEL_NAME
from dentview.imaging.display import to_display
from dentview.imaging.image import Image, Window

_AT_THE_DETECTOR = (Basis.DETECTOR, Basis.RECEPTOR_SIZE)


@dataclass(frozen=True)
class Description:
    """What is known of an image beyond its pixels."""

    view: View | None
    scale: Scale
    teeth: tuple[int, ...]
    upright: Orientation


def wrap(image: Image, key: str, identity: Identity, day: date | None, description: Description) -> Dataset:
    """An intraoral object must state its teeth and its pixels' size. Neither is made up for it."""
    view, grey = description.view, image.pixels.ndim == 2
    is_photo = view is View.PHOTO or (view is None and not grey)
    is_intraoral = not (is_photo or view is View.OTHER or image.header.other_anatomy)
    if is_intraoral and grey and description.teeth and description.scale.basis not in (Basis.NONE, Basis.STATED):
        sop_class = uid.DigitalIntraOralXRayImageStorageForPresentation
    else:
        sop_class = uid.VLPhotographicImageStorage if is_photo else uid.SecondaryCaptureImageStorage
    study = stable_uid("study", identity, day, key if identity.is_blank else "")
    dataset = new_dataset(sop_class, stable_uid("image", study, key))
    dataset.Modality = "XC" if is_photo else "IO" if is_intraoral else "OT"
    dataset.StudyInstanceUID, dataset.SeriesInstanceUID = study, stable_uid("series", study, key)
    _identify(dataset, identity, day)
    _set_pixels(dataset, image, eight_bits=is_photo or not grey)
    _set_scale(dataset, description.scale)
    if sop_class == uid.DigitalIntraOralXRayImageStorageForPresentation:
        _describe_intraoral(dataset, image, description)
    else:
        dataset.ImageType, dataset.Laterality, dataset.PatientOrientation = ["DERIVED", "SECONDARY"], "", ""
        set_elements(dataset, {"AcquisitionContextSequence": []} if is_photo else {"ConversionType": "WSD"})
    if description.teeth and not is_photo:
        dataset.PrimaryAnatomicStructureSequence = [code_item(tooth_code(fdi)) for fdi in description.teeth]
    set_private(dataset, ORIGINAL_KEY, key.encode())
    return dataset


def _identify(dataset: Dataset, identity: Identity, day: date | None) -> None:
    dataset.PatientID = short_text(identity.patient_id)
    dataset.PatientName = person_name(identity.last, identity.first) if identity.name else ""
    dataset.PatientBirthDate, dataset.StudyDate = (
        when.isoformat().replace("-", "") if when else "" for when in (identity.birth_date, day)
    )
    dataset.Manufacturer, dataset.SeriesNumber, dataset.InstanceNumber = MAKER, 1, 1


def _set_pixels(dataset: Dataset, image: Image, eight_bits: bool) -> None:
    pixels = to_display(image.pixels, image.window) if eight_bits else image.pixels
    photometric = "MONOCHROME2" if pixels.ndim == 2 else "RGB"
    dataset.set_pixel_data(pixels, photometric, 8 * pixels.itemsize, generate_instance_uid=False)
    if not eight_bits:
        set_elements(dataset, window_elements(image.window))
    details = {detail.name: detail.value for detail in image.header.details}
    lossy = details.get("Format") in ("JPEG", "MPO", "WEBP", "HEIC") or details.get("Lossy Image Compression") == "01"
    dataset.LossyImageCompression = "01" if lossy else "00"
    if image.header.drawn:
        dataset.ManufacturerModelName = DRAWN_MODEL_NAME


def window_elements(window: Window) -> dict[str, DSfloat]:
    width = window[1] - window[0] + 1
    return {"WindowCenter": _decimal(window[0] + width / 2), "WindowWidth": _decimal(width)}


def _decimal(value: float) -> DSfloat:
    return DSfloat(float(value), auto_format=True)


def _set_scale(dataset: Dataset, scale: Scale) -> None:
    if scale.mm_per_pixel is None:
        if scale.pixel_aspect != 1:
            dataset.PixelAspectRatio = [round(10_000 * scale.pixel_aspect), 10_000]
        return
    spacing = [_decimal(size) for size in reversed(scale.mm_per_pixel)]
    if dataset.SOPClassUID == uid.DigitalIntraOralXRayImageStorageForPresentation:
        dataset.ImagerPixelSpacing = spacing
    elif scale.basis in _AT_THE_DETECTOR:
        set_elements(
            dataset, {"ImagerPixelSpacing" if dataset.Modality == "XC" else "NominalScannedPixelSpacing": spacing}
        )
    if scale.basis not in _AT_THE_DETECTOR:
        dataset.PixelSpacing = spacing
    if scale.basis not in (*_AT_THE_DETECTOR, Basis.STATED):
        dataset.PixelSpacingCalibrationType = "GEOMETRY" if scale.basis is Basis.CORRECTED else "FIDUCIAL"
        dataset.PixelSpacingCalibrationDescription = scale.basis.caption


def _describe_intraoral(dataset: Dataset, image: Image, description: Description) -> None:
    sides = {"R" if is_patients_right(fdi) else "L" for fdi in description.teeth}
    jaws = {codes.SCT.Maxilla if jaw_of(fdi) is Jaw.UPPER else codes.SCT.Mandible for fdi in description.teeth}
    laterality = sides.pop() if len(sides) == 1 else "B"
    set_elements(
        dataset,
        {
            "ImageType": ["ORIGINAL", "PRIMARY", ""],
            "PresentationIntentType": "FOR PRESENTATION",
            "ImageLaterality": laterality,
            "PatientOrientation": list(image.header.orientation or _directions(laterality, description.upright)),
            "AnatomicRegionSequence": [code_item(jaws.pop() if len(jaws) == 1 else codes.SCT.JawRegion)],
            "PositionerType": "NONE",
            "DetectorType": "",
            "AcquisitionContextSequence": [],
            "PixelIntensityRelationship": "LOG",
            "PixelIntensityRelationshipSign": -1,
            "RescaleIntercept": 0,
            "RescaleSlope": 1,
            "RescaleType": "US",
            "PresentationLUTShape": "IDENTITY",
            # It has no value for "unknown", and other programs take NO as leave to share the pixels.
            "BurnedInAnnotation": "NO" if image.header.drawn else "YES",
        },
    )


def _directions(laterality: str, upright: Orientation) -> list[str]:
    """Where the patient's body lies along the rows and down the columns, if the viewer faces the patient."""
    axes = [{"R": "AP", "L": "PA", "B": "LR"}[laterality], "FH"]
    return [axes[int(np.abs(shown).argmax())][int(shown.sum() < 0)] for shown in upright.matrix.T]
