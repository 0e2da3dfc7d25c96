"""Marks from a DICOM segmentation, whichever program wrote it."""

from collections import defaultdict

from pydicom import Dataset
from pydicom.pixels.utils import pixel_array

from dentview.domain.marks import Label
from dentview.exchange.annotations.images import AnnotatedImage, Grouped, joined_to_teeth
from dentview.exchange.annotations.labels import Translation
from dentview.exchange.annotations.shapes import area_of_mask
from dentview.exchange.dicom.codes import label_code
from dentview.exchange.dicom.objects import MOST_VOXELS, decoding_plugin
from dentview.imaging.dicom.tooth_codes import FDI_BY_CODE

_LABELS = {label_code(label)[:2]: label for label in Label}


def source_uids(dataset: Dataset) -> list[str]:
    """Of the image that each frame lies on."""
    shared = dataset.get("SharedFunctionalGroupsSequence") or [Dataset()]
    frames = dataset.PerFrameFunctionalGroupsSequence
    derivations = [frame.get("DerivationImageSequence") or shared[0].DerivationImageSequence for frame in frames]
    return [str(each[0].SourceImageSequence[0].ReferencedSOPInstanceUID) for each in derivations]


def segmented_images(dataset: Dataset, translation: Translation) -> list[AnnotatedImage]:
    """Each is named by its instance UID. Outlines follow the pixels' edges."""
    height, width, uids = dataset.Rows, dataset.Columns, source_uids(dataset)
    if height * width * int(dataset.get("NumberOfFrames", 1)) > MOST_VOXELS:
        raise ValueError(f"its frames hold more than {MOST_VOXELS // 10**6} megapixels")
    frames = pixel_array(dataset, decoding_plugin=decoding_plugin(dataset)).reshape(-1, height, width)
    segments = {segment.SegmentNumber: segment for segment in dataset.SegmentSequence}
    half = dataset.get("MaximumFractionalValue", 1) / 2
    found: dict[str, list[Grouped]] = defaultdict(list)
    for image_uid, frame, groups in zip(uids, frames, dataset.PerFrameFunctionalGroupsSequence, strict=True):
        if dataset.SegmentationType == "LABELMAP":
            masks = ((number, frame == number) for number in segments if number != dataset.get("PixelPaddingValue", 0))
        else:
            groups = groups if "SegmentIdentificationSequence" in groups else dataset.SharedFunctionalGroupsSequence[0]
            masks = ((each.ReferencedSegmentNumber, frame > half) for each in groups.SegmentIdentificationSequence)
        for number, mask in masks:
            found[image_uid] += _marks(segments[number], area_of_mask(mask), translation) if mask.any() else []
    return [AnnotatedImage(image_uid, width, height, joined_to_teeth(marks)) for image_uid, marks in found.items()]


def _marks(segment: Dataset, area: object, translation: Translation) -> list[Grouped]:
    kind = segment.SegmentedPropertyTypeCodeSequence[0]
    coded = (FDI_BY_CODE.get(item.get("CodeValue")) for item in (kind, *segment.get("AnatomicRegionSequence", ())))
    fdi = next(filter(None, coded), None)
    label = _LABELS.get((kind.get("CodeValue"), kind.get("CodingSchemeDesignator")))
    label = Label.TOOTH if kind.get("CodeValue") in FDI_BY_CODE else label
    values = {"fdi": fdi} if label is Label.TOOTH else {}
    by_model = segment.get("SegmentAlgorithmType") == "AUTOMATIC"
    marks = translation.marks(label or str(segment.SegmentLabel), area, values, by_model)
    return [(str(fdi) if fdi else None, mark) for mark in marks]
