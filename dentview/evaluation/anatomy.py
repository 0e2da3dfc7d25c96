"""The kind of image, the outlines of its structures, and its teeth."""

from dentview.domain.geometry import union
from dentview.domain.marks import RESTORATIONS, Label, Mark, having
from dentview.domain.teeth import type_at
from dentview.evaluation.cases import Case, Slip, Tally
from dentview.evaluation.formulas import mean, pooled

AREAS = {
    **{label.value: (label,) for label in (Label.TOOTH, Label.BONE, Label.ENAMEL, Label.PULP, Label.ROOT_FILLING)},
    "restoration": RESTORATIONS,
}


def score_view(case: Case, tally: Tally) -> Slip | None:
    if case.truth.view is None or not case.labels(Label.VIEW):
        return None
    right = case.found.view is case.truth.view
    tally.add("view_right", mean, right)
    return Slip(not right, f"a {case.truth.view} image, read as {case.found.view or 'nothing'}")


def score_outlines(case: Case, tally: Tally) -> Slip | None:
    if not case.may_be_radiograph:
        return None
    picture, disputed = case.truth.facts.width * case.truth.facts.height, {}
    for name, labels in AREAS.items():
        if not (known := case.labelled.intersection(labels)):
            continue
        true, found = (union(m.geometry for m in having(each.marks, *known)) for each in (case.truth, case.found))
        shared, total = true.intersection(found).area, true.area + found.area
        disputed[name] = min(1.0, (total - 2 * shared) / picture)
        tally.add(f"pixel_accuracy_{name}", mean, 1 - disputed[name])
        if total:
            tally.add(f"dice_{name}", pooled, 2 * shared, total)
            tally.add(f"jaccard_{name}", pooled, shared, total - shared)
    if not disputed:
        return None
    worst = max(disputed, key=disputed.__getitem__)
    caption = f"{worst.replace('_', ' ')} differs on {disputed[worst]:.1%} of the picture"
    return Slip(round(sum(disputed.values()), 4), caption)


def score_teeth(case: Case, tally: Tally) -> Slip | None:
    if not case.may_be_radiograph or not case.labels(Label.TOOTH):
        return None
    (truth, found), mistyped = case.teeth, 0
    tally.add_f1("f1_teeth", [True] * len(case.partners), len(truth) + len(found))
    for tooth in truth:
        if tooth.id in case.partners and _kind(tooth)[1]:
            right = _kind(tooth) == _kind(case.partners[tooth.id])
            tally.add("tooth_type_right", mean, right)
            mistyped += not right
    missed, extra = len(truth) - len(case.partners), len(found) - len(case.partners)
    return Slip(missed + extra + mistyped / 2, f"{missed} missed, {extra} extra, {mistyped} of the wrong type")


def _kind(tooth: Mark) -> tuple[object, object]:
    place = tooth.attributes.position and tooth.attributes.position.number
    return tooth.attributes.jaw, type_at(place) if place else None
