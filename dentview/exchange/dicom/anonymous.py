"""De-identification by the basic profile of PS3.15, annex E.

The copy starts empty and takes only listed technical elements, so an element that nobody thought of stays behind.
"""

import re

from pydicom import Dataset, uid
from pydicom.multival import MultiValue
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.utils import as_pixel_options
from pydicom.sr.codedict import codes

from dentview.domain.patients import folded
from dentview.exchange.dicom.codes import code_item, tooth_code
from dentview.exchange.dicom.objects import IMAGE_CLASSES, decoding_plugin, new_dataset, set_elements
from dentview.imaging.dicom.tooth_codes import FDI_BY_CODE

_KEPT = """
Modality ImageType PresentationIntentType ConversionType Manufacturer ManufacturerModelName BodyPartExamined
Laterality ImageLaterality PatientOrientation ViewPosition PositionerType DetectorType SeriesNumber InstanceNumber
KVP XRayTubeCurrent XRayTubeCurrentInuA ExposureTime ExposureTimeInuS Exposure ExposureInuAs ExposureIndex
DistanceSourceToDetector DistanceSourceToPatient EstimatedRadiographicMagnificationFactor
PixelSpacing ImagerPixelSpacing NominalScannedPixelSpacing PixelAspectRatio PixelSpacingCalibrationType
PixelIntensityRelationship PixelIntensityRelationshipSign RescaleSlope RescaleIntercept RescaleType
WindowCenter WindowWidth VOILUTFunction PresentationLUTShape LossyImageCompression LossyImageCompressionRatio
ModalityLUTSequence VOILUTSequence ModalityLUTType LUTDescriptor LUTData
RedPaletteColorLookupTableDescriptor GreenPaletteColorLookupTableDescriptor BluePaletteColorLookupTableDescriptor
RedPaletteColorLookupTableData GreenPaletteColorLookupTableData BluePaletteColorLookupTableData
""".split()  # noqa: SIM905
_REGIONS = {code.value: code for code in codes.CID4016.concepts.values()}
_REGION_MODIFIERS = {code.value: code for code in codes.CID4017.concepts.values()}


def anonymous_copy(original: Dataset, pseudonym: str, study_uid: str, private_words: set[str]) -> Dataset:
    """Only the first frame goes, decoded: no other was shown, and a compressed stream can hold comments."""
    sop_class = original.get("SOPClassUID")
    copy = new_dataset(sop_class if sop_class in IMAGE_CLASSES else uid.SecondaryCaptureImageStorage, _random_uid())
    set_elements(
        copy, {"Manufacturer": "", "SeriesNumber": "", "InstanceNumber": "", "PatientOrientation": "", "Modality": "OT"}
    )
    _copy_kept(original, copy, private_words | _private_words(original))
    copy.PatientID, copy.PatientName = pseudonym, f"{pseudonym}^"
    copy.StudyInstanceUID, copy.SeriesInstanceUID = study_uid, _random_uid()
    copy.PatientIdentityRemoved, copy.BurnedInAnnotation = "YES", "NO"
    copy.LongitudinalTemporalInformationModified = "REMOVED"
    copy.DeidentificationMethodCodeSequence = [code_item(codes.DCM.BasicApplicationConfidentialityProfile)]
    if copy.SOPClassUID == uid.SecondaryCaptureImageStorage:
        copy.setdefault("ConversionType", "WSD")
        if not {"Laterality", "ImageLaterality", "BodyPartExamined"} & set(copy.dir()):
            copy.Laterality = ""
    if "AcquisitionContextSequence" in original:
        copy.AcquisitionContextSequence = []
    if copy.SOPClassUID.name.startswith("Digital"):  # the X-ray objects, which need it even if empty
        copy.AnatomicRegionSequence = []
    if "PixelSpacingCalibrationType" in copy:
        copy.PixelSpacingCalibrationDescription = "calibrated"
    _copy_anatomy(original, copy)
    decoder = get_decoder(original.file_meta.TransferSyntaxUID)
    options = as_pixel_options(original)
    pixels, layout = decoder.as_array(original, index=0, decoding_plugin=decoding_plugin(original), **options)
    pixels = pixels.astype(pixels.dtype.newbyteorder("<"))
    photometric, bits = str(layout["photometric_interpretation"]), min(int(layout["bits_stored"]), 8 * pixels.itemsize)
    copy.set_pixel_data(pixels, photometric, bits, generate_instance_uid=False)
    return copy


def _random_uid() -> uid.UID:
    return uid.generate_uid(None)


def _private_words(original: Dataset) -> set[str]:
    texts = [str(element.value) for element in original if element.VR == "PN" and element.value]
    return {word for text in (*texts, str(original.get("PatientID") or "")) for word in folded(text).split()}


def _copy_kept(source: Dataset, target: Dataset, private_words: set[str]) -> None:
    for element in (source[keyword] for keyword in _KEPT if keyword in source):
        if element.VR == "SQ":
            items = [Dataset() for _ in element.value]
            for theirs, ours in zip(element.value, items, strict=True):
                _copy_kept(theirs, ours, private_words)
            target.add_new(element.tag, "SQ", items)
        elif element.VR in ("CS", "LO", "DS", "IS"):
            values = list(element.value) if isinstance(element.value, MultiValue) else [element.value]
            if all(_is_harmless(str(value or ""), element.VR, private_words) for value in values):
                target.add_new(element.tag, element.VR, values)
        elif element.VR != "UN":
            target.add(element)


def _is_harmless(text: str, kind: str, private_words: set[str]) -> bool:
    """Software has been known to write a name into a field that is meant for something else."""
    if kind in ("DS", "IS"):
        return bool(re.fullmatch(r"[-+.\deE ]*", text))
    words = folded(text) if kind == "LO" else folded(text).split()  # in free text, also as part of a word
    if any(len(private) > 2 and private in words for private in private_words):
        return False
    return kind == "LO" or bool(re.fullmatch("[A-Z0-9_ ]*", text))


def _copy_anatomy(original: Dataset, copy: Dataset) -> None:
    """Only codes of the standard, with the standard's own wording."""

    def values(dataset: Dataset, keyword: str) -> list[str]:
        return [str(item.get("CodeValue")) for item in dataset.get(keyword) or ()]

    if teeth := [
        FDI_BY_CODE[code] for code in values(original, "PrimaryAnatomicStructureSequence") if code in FDI_BY_CODE
    ]:
        copy.PrimaryAnatomicStructureSequence = [code_item(tooth_code(fdi)) for fdi in teeth]
    for region in (original.get("AnatomicRegionSequence") or ())[:1]:
        item = code_item(_REGIONS.get(region.get("CodeValue"), codes.SCT.JawRegion))
        if known := [code for code in values(region, "AnatomicRegionModifierSequence") if code in _REGION_MODIFIERS]:
            item.AnatomicRegionModifierSequence = [code_item(_REGION_MODIFIERS[code]) for code in known]
        if copy.Modality == "IO" or region.get("CodeValue") in _REGIONS:
            copy.AnatomicRegionSequence = [item]
