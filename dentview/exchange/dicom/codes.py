"""Coded concepts: the standard's where it has one, and dentview's own scheme otherwise."""

from collections.abc import Sequence

from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from dentview.clinical.findings import Findings
from dentview.domain.marks import Label, Mark, Review
from dentview.imaging.dicom.tooth_codes import current_code

OWN_SCHEME = "99DENTVIEW"
_STANDARD = {
    Label.TOOTH: codes.SCT.Tooth,
    Label.BONE: codes.SCT.Bone,
    Label.CARIES: Code("80967001", "SCT", "Dental caries"),
}
_SHORT_VALUES = {Label.METAL_RESTORATION: "metal", Label.TOOTH_COLOURED_RESTORATION: "tooth_coloured"}
_TEETH: dict[str, Code] = {
    code.value: code for group in (codes.CID4018, codes.CID4019) for code in group.concepts.values()
}


def own_code(value: str, meaning: str) -> Code:
    return Code(value, OWN_SCHEME, meaning)


def label_code(label: Label) -> Code:
    return _STANDARD.get(label) or own_code(_SHORT_VALUES.get(label, label.value), label.caption)


def tooth_code(fdi: int) -> Code:
    return _TEETH[current_code(fdi)]


def sure_tooth_code(findings: Findings, mark: Mark) -> Code | None:
    """A code cannot carry a question mark, so a tooth whose side is only assumed gets none."""
    number = findings.numbering.numbers.get(mark.tooth_id or mark.id)
    return tooth_code(number.fdi) if number and not number.assumed else None


def origin_code(marks: Sequence[Mark]) -> Code:
    """Who made these marks, taken together."""
    reviews = {mark.review for mark in marks}
    if not any(mark.source.is_model for mark in marks):
        return own_code("person", "Drawn by a person")
    if reviews == {Review.PROPOSED}:
        return own_code("model", "Proposed by a model, not reviewed")
    if Review.PROPOSED in reviews:
        return own_code("model_partly", "Proposed by a model, partly reviewed by a person")
    if reviews == {Review.ACCEPTED} and all(mark.source.is_model for mark in marks):
        return own_code("model_accepted", "Proposed by a model, accepted by a person")
    return own_code("model_edited", "Proposed by a model, edited by a person")


def code_item(code: Code) -> Dataset:
    item = Dataset()
    item.CodeValue, item.CodingSchemeDesignator, item.CodeMeaning = code.value, code.scheme_designator, code.meaning
    return item
