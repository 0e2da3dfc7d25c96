"""Areas as a DICOM segmentation, a segment for each mark."""

import highdicom as hd
import numpy as np
from pydicom import Dataset
from pydicom.sr.codedict import codes

from dentview.clinical.findings import Findings
from dentview.domain.geometry import rings
from dentview.domain.marks import RESTORATIONS, Label, Mark, Review, box_identity
from dentview.exchange.annotations.labels import Form, form_of
from dentview.exchange.dicom.codes import label_code, origin_code, sure_tooth_code
from dentview.exchange.dicom.objects import EQUIPMENT, UTF_8, Subject, short_text, stable_uid
from dentview.imaging.masks import fill

_SERIES_NUMBER = 901
_CATEGORIES = {
    Label.CARIES: codes.SCT.MorphologicallyAbnormalStructure,
    **dict.fromkeys((*RESTORATIONS, Label.ROOT_FILLING), codes.SCT.PhysicalObject),
    **dict.fromkeys((Label.CONE_CUT, Label.REGION), codes.SCT.SpatialAndRelationalConcept),
}


def areas_of(findings: Findings) -> list[Mark]:
    return [mark for mark in findings.marks if form_of(mark.label) is Form.AREA]


def segmentation(subject: Subject, findings: Findings) -> Dataset:
    marks, width, height = areas_of(findings), findings.facts.width, findings.facts.height
    masks = np.empty((len(marks), height, width), np.uint8)
    for mask, mark in zip(masks, marks, strict=True):
        mask[:] = fill(rings(mark.geometry), width, height) > 0
    dataset = hd.seg.Segmentation(
        [subject.header],
        np.moveaxis(masks, 0, -1)[None],
        hd.seg.SegmentationTypeValues.BINARY,
        [_description(number, mark, findings) for number, mark in enumerate(marks, 1)],
        content_label="DENTVIEW",
        content_description=origin_code(marks).meaning,
        series_description="dentview segmentations",
        specific_character_set=UTF_8,
        **subject.identifiers(_SERIES_NUMBER),
        **EQUIPMENT,
    )
    dataset.PatientOrientation = ""
    return dataset


def _description(number: int, mark: Mark, findings: Findings) -> hd.seg.SegmentDescription:
    kinds, algorithm, tooth = hd.seg.SegmentAlgorithmTypeValues, None, sure_tooth_code(findings, mark)
    kind = kinds.MANUAL
    if mark.source.is_model:
        kind = kinds.AUTOMATIC if mark.review is Review.PROPOSED else kinds.SEMIAUTOMATIC
        name, version = (short_text(text or "unknown") for text in (mark.source.name, mark.source.model_version))
        algorithm = hd.AlgorithmIdentificationSequence(name, codes.DCM.ArtificialIntelligence, version)
    tooth_name = box_identity(mark) or findings.tooth_name(mark.tooth_id or mark.id).strip("–")
    return hd.seg.SegmentDescription(
        number,
        short_text(f"{mark.label.caption} {tooth_name}"),
        _CATEGORIES.get(mark.label, codes.SCT.AnatomicalStructure),
        label_code(mark.label),
        kind,
        algorithm,
        tracking_uid=stable_uid("mark", mark.id),
        tracking_id=short_text(mark.id),
        anatomic_regions=[tooth] if tooth else None,
    )
