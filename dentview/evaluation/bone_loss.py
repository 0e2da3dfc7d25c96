"""Landmarks and bone loss: site by site from the bare points, and tooth by tooth as the window stages them."""

import math
from bisect import bisect_right

from dentview.clinical.bone_loss import (
    BONE_LOSS_FROM_MM,
    STAGE_II_FROM_PERCENT,
    STAGE_III_ABOVE_PERCENT,
    Stage,
    ToothBone,
)
from dentview.domain.anatomy import Tooth
from dentview.domain.geometry import Vector
from dentview.domain.marks import LANDMARKS, Contact, Label, Side
from dentview.evaluation.cases import Case, Slip, Tally
from dentview.evaluation.formulas import balanced_accuracy, icc, kappa, mean, quadratic_kappa

ASSUMED_ROOT_MM = 14
STAGE_EDGES = (100 * BONE_LOSS_FROM_MM / ASSUMED_ROOT_MM, STAGE_II_FROM_PERCENT, STAGE_III_ABOVE_PERCENT)
PAPER_LEEWAY_POINTS = 3
Points = dict[Label, Vector]


def score_bone_loss(case: Case, tally: Tally) -> Slip | None:
    if not case.may_be_radiograph or not case.labels(Label.TOOTH):
        return None
    bones = {bone.tooth.mark.id: bone for bone in case.found.bone}
    scored, errors = {tooth.id for tooth in case.teeth[0]}, []
    for true in case.truth.bone:
        if true.tooth.mark.id in scored:
            partner = case.partners.get(true.tooth.mark.id)
            found = bones[partner.id] if partner else None
            errors += [_score_site(case, tally, true.tooth, found.tooth if found else None, side) for side in Side]
            _score_stage(tally, true, found)
    worst = max((error for error in errors if error is not None), default=None)
    return None if worst is None else Slip(worst, f"bone loss differs by up to {worst:.1f} percentage points")


def _points(tooth: Tooth | None, side: Side) -> Points:
    return {label: point for label in LANDMARKS if tooth and (point := tooth.point(label, side)) is not None}


def _score_site(case: Case, tally: Tally, tooth: Tooth, partner: Tooth | None, side: Side) -> float | None:
    """Returns the error of the percentage, where both have one."""
    true, found, mm = _points(tooth, side), _points(partner, side), case.truth.facts.scale.mm_across
    for label in LANDMARKS:
        if mm and label in true and label in found:
            tally.add(f"{label}_error_mm", mean, mm * math.dist(true[label], found[label]))
    necks = [neck for each in (tooth, partner) if each and (neck := each.landmark(Label.CEJ, side))]
    if len(necks) == 2 and necks[0].attributes.contact in (Contact.OPEN, Contact.OVERLAP):
        overlapped = (neck.attributes.contact is Contact.OVERLAP for neck in necks)
        tally.add("contact_balanced_accuracy", balanced_accuracy, *overlapped)
    if (level := _level(true)) is not None:
        found_level = _level(found)
        tally.add(f"{case.view_prefix}sites_measured", mean, found_level is not None)
        if mm and found_level is not None:
            tally.add(f"{case.view_prefix}bone_level_error_mm", mean, mm * abs(level - found_level))
    percent, found_percent = _percent(true), _percent(found)
    if found_percent is not None and Label.CEJ in true and case.labels(Label.APEX):
        tally.add("rbl_without_visible_apex", mean, Label.APEX not in true)
    if percent is not None:
        tally.add("rbl_sites_measured", mean, found_percent is not None)
    if percent is None or found_percent is None:
        return None
    tally.add("rbl_error_points", mean, abs(percent - found_percent))
    tally.add("rbl_stage_kappa", quadratic_kappa, *(bisect_right(STAGE_EDGES, p) for p in (percent, found_percent)))
    tally.add("rbl_icc", icc, percent, found_percent)
    return abs(percent - found_percent)


def _level(points: Points) -> float | None:
    return math.dist(points[Label.CEJ], points[Label.CREST]) if {Label.CEJ, Label.CREST} <= points.keys() else None


def _percent(points: Points) -> float | None:
    """Along this side's own root, so that an error on the other side is not counted twice."""
    if len(points) < len(LANDMARKS):
        return None
    lost, root = (points[label] - points[Label.CEJ] for label in (Label.CREST, Label.APEX))
    return max(0.0, 100 * float(lost @ root) / float(root @ root)) if root.any() else 0.0


def _score_stage(tally: Tally, true: ToothBone, found: ToothBone | None) -> None:
    if true.stage is None or true.percent is None:
        return
    tally.add("teeth_staged", mean, found is not None and found.stage is not None)
    if found is None or found.stage is None or found.percent is None:
        return
    right = true.stage is found.stage
    tally.add("stage_right", mean, right)
    tally.add("stage_right_with_leeway", mean, right or abs(true.percent - found.percent) <= PAPER_LEEWAY_POINTS)
    tally.add("stage_kappa", kappa, true.stage, found.stage)
    for stage in (Stage.NONE, Stage.I, Stage.II, Stage.III):
        name, verdicts = f"stage_{stage.name.lower()}", (true.stage is stage, found.stage is stage)
        tally.add_verdict(name, *verdicts)
        tally.add(f"{name}_auroc", balanced_accuracy, *verdicts)  # a verdict's ROC curve has one corner
