"""Crowns and gum sites in photographs, and the gingivitis paper's measures of boxes."""

from dataclasses import replace

from dentview.clinical.gingiva import PAPER_SITES
from dentview.domain.geometry import overlap_ratio
from dentview.domain.marks import Label, Mark, View, having, new_id
from dentview.domain.matching import match
from dentview.evaluation.cases import Case, Slip, Tally
from dentview.evaluation.formulas import (
    FALSE,
    MISSED,
    RIGHT,
    balanced_accuracy,
    mean,
    mean_average_precision,
    quadratic_kappa,
)

SAME_BOX_OVERLAP = 0.5
SAME_SITE_OVERLAP = 0.3


def score_crowns(case: Case, tally: Tally) -> Slip | None:
    if case.truth.view not in (View.PHOTO, None) or not case.labels(Label.CROWN):
        return None
    truth, found = having(case.truth.marks, Label.CROWN), having(case.found.marks, Label.CROWN)
    right = [a.attributes.tooth in (b.attributes.tooth, None) for a, b in match(truth, found, SAME_BOX_OVERLAP)]
    tally.add_f1("f1_numbered_crowns", right, len(truth) + len(found))
    caption = f"{sum(right)} of {len(truth)} found with their numbers, {len(found) - len(right)} extra"
    return Slip(len(truth) + len(found) - 2 * sum(right), caption)


def score_gums(case: Case, tally: Tally) -> Slip | None:
    if case.truth.view not in (View.PHOTO, None) or not case.labels(Label.GUM):
        return None
    truth, found = having(case.truth.marks, Label.GUM), having(case.found.marks, Label.GUM)
    pairs, misjudged = match(truth, found, SAME_SITE_OVERLAP), 0
    named = [true.attributes.site in (other.attributes.site, None) for true, other in pairs]
    tally.add_f1("f1_gum_sites", named, len(truth) + len(found))
    for true, other in pairs:
        if true.attributes.grade is None or other.attributes.grade is None:
            continue
        tally.add("gum_grade_kappa", quadratic_kappa, true.attributes.grade, other.attributes.grade)
        verdicts = _is_inflamed(true), _is_inflamed(other)
        tally.add("inflamed_balanced_accuracy", balanced_accuracy, *verdicts)
        if true.attributes.certainty != "doubt":
            tally.add("sure_inflamed_balanced_accuracy", balanced_accuracy, *verdicts)
        misjudged += verdicts[0] != verdicts[1]
    if all(site.attributes.grade is not None for site in truth):
        graded = [site for site in found if site.attributes.grade is not None]
        _score_boxes("gingivitis", truth, graded, tally)
        if all(site.attributes.site for site in truth):
            _score_boxes("six_sites", _paper_sites(truth), _paper_sites(graded), tally)
    missed, extra = len(truth) - len(pairs), len(found) - len(pairs)
    return Slip(misjudged + (missed + extra) / 2, f"{misjudged} misjudged, {missed} missed, {extra} extra")


def _is_inflamed(site: Mark) -> bool:
    return bool(site.attributes.grade)


def _paper_sites(sites: list[Mark]) -> list[Mark]:
    """The middle papilla stands for two of the six, and so comes twice."""
    return [replace(site, id=new_id()) for name in PAPER_SITES for site in sites if site.attributes.site == name]


def _confidence(site: Mark) -> float:
    return 1.0 if site.attributes.score is None else site.attributes.score


def _claim(true: Mark, found: Mark) -> float:
    """Of the boxes with the right place and verdict, the most confident takes a site."""
    overlap = overlap_ratio(true.geometry, found.geometry)
    fits = overlap >= SAME_BOX_OVERLAP and _is_inflamed(true) == _is_inflamed(found)
    return max(_confidence(found), 0) + 1e-6 * overlap if fits else 0


def _score_boxes(prefix: str, truth: list[Mark], found: list[Mark], tally: Tally) -> None:
    for true, other in match(truth, found, SAME_BOX_OVERLAP):
        tally.add(f"{prefix}_accuracy", mean, _is_inflamed(true) == _is_inflamed(other))
    pairs = match(truth, found, 0, _claim)
    hit, hitting = {true.id for true, _ in pairs}, {other.id for _, other in pairs}
    outcomes = [(site, RIGHT if site.id in hitting else FALSE) for site in found]
    for site, fared in outcomes + [(site, MISSED) for site in truth if site.id not in hit]:
        of_class = f"{prefix}_{'inflamed' if _is_inflamed(site) else 'healthy'}"
        for name in (f"{prefix}_map", f"{of_class}_ap"):
            tally.add(name, mean_average_precision, _is_inflamed(site), _confidence(site), fared)
        for name in (prefix, of_class):
            if fared != MISSED:
                tally.add(f"{name}_precision", mean, fared == RIGHT)
            if fared != FALSE:
                tally.add(f"{name}_recall", mean, fared == RIGHT)
