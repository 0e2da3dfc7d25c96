"""Bone-level agreement: examiners against each other and against the model."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from dentview.clinical.bone_loss import Stage
from dentview.clinical.findings import Findings
from dentview.domain.wording import counted
from dentview.studies.analyses.diagnoses import analyse_diagnoses
from dentview.studies.analyses.rated import compare_treatments
from dentview.studies.analyses.teeth import TOLERANCE_POINTS, Teeth, gather_teeth
from dentview.studies.calibration import examiners_outlines, outline_agreement
from dentview.studies.file import StudyFile
from dentview.studies.items import items_of
from dentview.studies.protocol import Phase
from dentview.studies.results import Plot, Results, Row, Series, figures
from dentview.studies.statistics.agreement import ICC_FORMS, cohen_kappa, fleiss_kappa, icc
from dentview.studies.statistics.basics import Array, Undefined, ratio
from dentview.studies.statistics.paired import bland_altman, paired_t
from dentview.studies.statistics.roc import Merit, roc_areas
from dentview.studies.verdicts import STAGES

MEAN = "examiners' mean"
MOST_BLAND_ALTMAN_PLOTS = 21
Pair = tuple[Row, Array, Array]


def analyse_bone_level(results: Results, study: StudyFile) -> None:
    examiners = list(study.protocol.observers)
    readers = [*examiners, "the model" + " (dentview)" * ("the model" in examiners)]
    model = {stimulus.key: Findings(stimulus.withheld.model_marks, stimulus.facts) for stimulus in study.stimuli}
    items = items_of(study, Phase.STAGING)
    trial, teeth = (
        gather_teeth(study, [item for item in items if item.stimulus.practice == practice], model)
        for practice in (True, False)
    )
    results.statements += _statements(teeth, len(examiners))
    outlines = examiners_outlines(study) | {readers[-1]: {key: findings.marks for key, findings in model.items()}}
    needed = (
        f"Round {study.setting('round', 1)}; examiners need a Dice of {study.protocol.least_dice:.2f} between them."
    )
    results.add("calibration", "Calibration: outlines", outline_agreement(study, outlines), needed)
    if np.isfinite(trial.percent[:, :-1]).any():
        how = "Paired t tests on the practice teeth, in points of RBL: the second less the first."
        results.add("calibration_rbl", "Calibration: RBL", _t_rows(_pairs(examiners, trial.percent)), how)
    if np.isfinite(teeth.percent[:, :-1]).any():
        _add_measurements(results, teeth, readers)
        _add_times(results, teeth, readers)
    if np.isfinite(teeth.by_eye).any():
        _add_stages(results, teeth, readers)
        results.add("teeth", "Every tooth", _tooth_rows(teeth, readers), detail=True)
    analyse_diagnoses(results, study, readers, model)


def _statements(teeth: Teeth, examiners: int) -> Iterator[str]:
    images, cases = (len({getattr(item.stimulus, name) for item in teeth.items}) for name in ("image", "case"))
    sizes = f"{len(teeth.items)} teeth on {counted(images, 'image')} of {counted(cases, 'case')}"
    yield f"{counted(examiners, 'examiner')}; {sizes}."
    if examiners == 1:
        yield "There is only one examiner: nobody to calibrate against, and the reference is that examiner's own."
    if teeth.unanswered:
        yield f"Missing answers on teeth: {teeth.unanswered}. Each figure uses the teeth that have the values it needs."
    if np.isfinite(teeth.by_eye).any():
        settled = np.isfinite(teeth.reference)
        yield (
            f"Teeth with a reference stage: {settled.sum()}, of which {(settled & teeth.in_conflict).sum()} were in "
            "conflict and were settled by the examiners' mean measurement. The examiners made this reference, "
            "which favours them over the model."
        )


def _pairs(names: Sequence[str], values: Array) -> list[Pair]:
    indices = combinations(range(len(names)), 2)
    return [({"first": names[a], "second": names[b]}, values[:, a], values[:, b]) for a, b in indices]


def _t_rows(pairs: Sequence[Pair]) -> list[Row]:
    return [labels | figures(paired_t, first, second) for labels, first, second in pairs]


def _add_measurements(results: Results, teeth: Teeth, readers: Sequence[str]) -> None:
    pairs = _pairs(readers, teeth.percent)
    if len(readers) > 2:
        pairs.insert(0, ({"first": MEAN, "second": readers[-1]}, teeth.mean_percent, teeth.percent[:, -1]))
    unit = "In points of RBL: the second less the first."
    results.add("rbl_t", "RBL: paired t tests", _t_rows(pairs), f"{unit} Teeth are taken as independent.")
    limits = [labels | figures(bland_altman, first, second) for labels, first, second in pairs]
    results.add("rbl_bland_altman", "RBL: Bland-Altman", limits, f"{unit} The limits are 1.96 SD from the bias.")
    panels = {"examiners": teeth.percent[:, :-1], "examiners and the model": teeth.percent}
    rows = [{"raters": name, "form": form} | figures(icc, panels[name], form) for name in panels for form in ICC_FORMS]
    results.add("rbl_icc", "RBL: intraclass correlations", rows, "Form 2,1 is the absolute agreement of single raters.")
    for (labels, first, second), row in list(zip(pairs, limits, strict=True))[:MOST_BLAND_ALTMAN_PLOTS]:
        if "bias" in row:
            means = (first + second) / 2
            ends = np.nanmin(means), np.nanmax(means)
            guides = [Series("", ends, (row[name],) * 2, "guide") for name in ("bias", "lower_limit", "upper_limit")]
            title, points = (
                f"RBL: {labels['second']} less {labels['first']}",
                Series("", means, second - first, "points"),
            )
            results.plots.append(Plot(title, "Mean RBL, %", "Difference, points", [*guides, points]))


def _add_times(results: Results, teeth: Teeth, readers: Sequence[str]) -> None:
    stimuli = {item.stimulus.image: item.stimulus for item in teeth.items}
    images = np.array([item.stimulus.image for item in teeth.items])
    seconds = np.array(
        [[*teeth.seconds[images == image].sum(axis=0), each.withheld.model_seconds] for image, each in stimuli.items()],
        float,
    )
    if np.isnan(seconds[:, -1]).all():
        results.statements.append("The model's marks came from a file, so its time is not known.")
    how = "Seconds to measure an image's teeth: the second less the first. The model was timed at set-up."
    results.add("time_t", "Measuring time: paired t tests", _t_rows(_pairs(readers, seconds)), how)


def _add_stages(results: Results, teeth: Teeth, readers: Sequence[str]) -> None:
    examiners, stages = readers[:-1], np.column_stack([teeth.by_eye, teeth.by_measure[:, -1]])
    against = [
        ({"first": name, "second": "reference"}, stages[:, i], teeth.reference) for i, name in enumerate(readers)
    ]
    rows = [
        labels | figures(cohen_kappa, a, b) | {"linear_kappa": figures(cohen_kappa, a, b, True).get("kappa")}
        for labels, a, b in (*against, *_pairs(readers, stages))
    ]
    results.add("stage_kappa", "Stage: Cohen's kappa", rows, "Examiners by eye, the model by its measurement.")
    results.add("stage_fleiss", "Stage: Fleiss' kappa of the examiners", [figures(fleiss_kappa, teeth.by_eye)])
    judged = [(name, "by eye", teeth.by_eye[:, index]) for index, name in enumerate(examiners)]
    for index, name in enumerate(readers):
        judged.append((name, "measured", teeth.by_measure[:, index]))
        judged.append((name, f"measured, ±{TOLERANCE_POINTS}", teeth.within_tolerance(index)))
    results.add(
        "stage_accuracy",
        "Each stage against the reference",
        (
            {"reader": name, "staged": how} | row
            for name, how, given in judged
            for row in _per_stage(given, teeth.reference)
        ),
        f"With ±{TOLERANCE_POINTS}, a stage counts as right if an RBL within {TOLERANCE_POINTS} points of the measured "
        "one gives it. A stage is one point in ROC space, so its area is the mean of sensitivity and specificity.",
        lacking="every tooth has this stage, or none",
    )
    compare_treatments(
        results,
        "roc_area",
        "ROC area for stage II or worse",
        ("by eye", "measured"),
        examiners,
        lambda: _eye_against_measure(teeth),
        "The ratings are the stage by eye and the measured RBL. Teeth are taken as independent cases.",
    )


def _per_stage(given: Array, reference: Array) -> Iterator[Row]:
    both = np.isfinite(given) & np.isfinite(reference)
    for stage in STAGES:
        said, real = given[both] == stage, reference[both] == stage
        if said.any() or real.any():
            sensitivity, specificity = ratio([(said & real).sum(), (~said & ~real).sum()], [real.sum(), (~real).sum()])
            yield {
                "stage": stage.caption,
                "teeth": real.sum(),
                "roc_area": (sensitivity + specificity) / 2,
                "sensitivity": sensitivity,
                "specificity": specificity,
                "accuracy": (said == real).mean(),
            }


def _eye_against_measure(teeth: Teeth) -> Merit:
    ratings = np.array([teeth.by_eye.T, teeth.percent[:, :-1].T])
    whole = np.isfinite(ratings).all(axis=(0, 1)) & np.isfinite(teeth.reference)
    if not whole.any():
        raise Undefined("no tooth was staged and measured by every examiner")
    return roc_areas(ratings[..., whole], teeth.reference[whole] >= Stage.II)


def _tooth_rows(teeth: Teeth, readers: Sequence[str]) -> Iterator[Row]:
    def stage(value: float) -> str | None:
        return None if np.isnan(value) else Stage(int(value)).caption

    for index, item in enumerate(teeth.items):
        by_eye = [*teeth.by_eye[index], np.nan]
        for reader, name in enumerate(readers):
            percent = teeth.percent[index, reader]
            yield {
                "case": item.stimulus.case,
                "image": item.stimulus.image,
                "tooth": item.tooth_number,
                "reader": name,
                "by_eye": stage(by_eye[reader]),
                "rbl": None if np.isnan(percent) else percent,
                "measured": stage(teeth.by_measure[index, reader]),
                "reference": stage(teeth.reference[index]),
            }
