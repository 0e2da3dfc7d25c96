"""Caries, lesion by lesion. A doubtful lesion is neither missed nor falsely found."""

import math
from dataclasses import dataclass

from dentview.domain.marks import Depth, Label, Mark, having
from dentview.evaluation.cases import Case, Slip, Tally
from dentview.evaluation.formulas import mean, quadratic_kappa

DEPTH_GRADES = {Depth.E1: 0, Depth.E2: 0, Depth.D1: 0, Depth.D2: 1, Depth.D3: 2}


@dataclass(frozen=True)
class _Rule:
    names: tuple[str, str, str]  # of recall, precision and F1
    least_cover: float  # the share of a lesion that an outline must cover
    most_size: float = math.inf  # in lesions

    def hits(self, outline: Mark, lesion: Mark) -> bool:
        area, covered = lesion.geometry.area, outline.geometry.intersection(lesion.geometry).area
        return bool(covered >= self.least_cover * area and outline.geometry.area <= self.most_size * area)


_OWN_RULE = _Rule(("caries_sensitivity", "caries_precision", "caries_f1"), 0.1, most_size=5)
_PAPER_RULES = [
    _Rule((f"caries_recall_at_{cover}", f"caries_precision_at_{cover}", f"caries_f1_at_{cover}"), cover / 100)
    for cover in (10, 30, 50)
]


def score_caries(case: Case, tally: Tally) -> Slip | None:
    if not case.may_be_radiograph or not case.labels(Label.CARIES):
        return None
    lesions, outlines = having(case.truth.marks, Label.CARIES), having(case.found.marks, Label.CARIES)
    pairs, false = _score_by(_OWN_RULE, lesions, outlines, tally)
    tally.add(f"{case.view_prefix}caries_false_per_image", mean, false)
    for lesion, outline in pairs:
        tally.add(f"{case.view_prefix}caries_sensitivity", mean, outline is not None)
        if outline and lesion.attributes.depth and outline.attributes.depth:
            grades = DEPTH_GRADES[lesion.attributes.depth], DEPTH_GRADES[outline.attributes.depth]
            tally.add("caries_depth_kappa", quadratic_kappa, *grades)
    for rule in _PAPER_RULES:
        _score_by(rule, lesions, outlines, tally)
    missed = sum(outline is None for _, outline in pairs)
    return Slip(missed + false, f"{missed} missed, {false} false")


def _score_by(
    rule: _Rule, lesions: list[Mark], outlines: list[Mark], tally: Tally
) -> tuple[list[tuple[Mark, Mark | None]], int]:
    """Returns each sure lesion with an outline that hits it, and the number of false outlines."""
    sure = [lesion for lesion in lesions if lesion.attributes.certainty != "doubt"]
    pairs = [(lesion, next((each for each in outlines if rule.hits(each, lesion)), None)) for lesion in sure]
    hits = [True for _, outline in pairs if outline]
    false = [False for outline in outlines if not any(rule.hits(outline, lesion) for lesion in lesions)]
    recall, precision, f1 = rule.names
    for _, outline in pairs:
        tally.add(recall, mean, outline is not None)
    for right in hits + false:
        tally.add(precision, mean, right)
    tally.add_f1(f1, hits, len(sure) + len(hits) + len(false))
    return pairs, len(false)
