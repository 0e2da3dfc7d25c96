"""Studies with known answers, too long to click through."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from shapely import box

from dentview.domain.marks import LANDMARKS, Label, Review, having, parts_of
from dentview.domain.readings import ImageFacts
from dentview.studies.analysis import analyse
from dentview.studies.file import Answer, StudyFile, new_study
from dentview.studies.items import items_of
from dentview.studies.options import Options
from dentview.studies.protocol import PANEL, Design, Phase, Protocol, Stimulus, Withheld
from tests.studies.support import lesion, row_of
from tests.support.drawn import phantom

LESIONS = [lesion(box(20 * index, 0, 20 * index + 10, 10), kind="initial") for index in range(4)]
FALSE = lesion(box(0, 50, 10, 60))


def planned(design):
    return Protocol(design, "Trial", "Well?", dict.fromkeys("ABC", "all"), 1)


def test_help_from_the_model_shows_in_every_test(tmp_path):
    random, path = np.random.default_rng(0), tmp_path / "s.dvstudy"
    found = {Phase.UNAIDED: random.random((40, 3, 4)) < 0.5, Phase.AIDED: random.random((40, 3, 4)) < 0.85}
    with new_study(path, planned(Design.CARIES)) as study:
        for image in range(40):
            stimulus = Stimulus(image + 1, ImageFacts(100, 100), marks=(*LESIONS[: 2 + image % 3], FALSE))
            study.add_stimulus(stimulus, b"")
            study.give(PANEL, Phase.CONSENSUS, stimulus.key, Answer(marks=tuple(LESIONS)))
            for phase, hits in found.items():
                for name, own in zip("ABC", hits[image], strict=True):
                    marks = (*(mark for mark, hit in zip(LESIONS, own, strict=True) if hit), *[FALSE] * (image % 2))
                    study.give(name, phase, stimulus.key, Answer(marks=marks))
    before, after = (hits.mean() for hits in found.values())
    for exchangeable in (False, True):
        results = analyse(path, Options(exchangeable=exchangeable))
        gee = row_of(results, "gee", reader="all readers", first="unaided", measure="sensitivity")
        assert gee["odds_ratio"] == pytest.approx(after / (1 - after) * (1 - before) / before) and gee["p"] < 0.001
    assert row_of(results, "detection", reader="all readers", reading="aided")["false_per_image"] == 0.5
    assert row_of(results, "gee", reader="A", first="model", second="unaided", measure="sensitivity")["high"] < 1
    assert row_of(results, "f1", reader="B", first="unaided")["low"] > 0
    assert row_of(results, "sensitivity_differences", readers="random")["difference"] == pytest.approx(before - after)
    assert row_of(results, "sensitivity_test", readers="random")["p"] < 0.05


def test_examiners_who_place_the_models_points_agree_with_it_but_take_longer(tmp_path):
    path, drawn, seconds = tmp_path / "s.dvstudy", phantom("lower_left_premolars"), np.array([20.0, 26, 23, 31])
    teeth, facts = having(drawn.marks, Label.TOOTH), ImageFacts(*drawn.grey.shape[::-1], drawn.scale)
    with new_study(path, planned(Design.BONE_LEVEL)) as study:
        for image in range(4):
            withheld = Withheld(None, drawn.marks, 0.5)
            study.add_stimulus(Stimulus(image, facts, case=image, marks=tuple(teeth), withheld=withheld), b"")
    with StudyFile(path) as study, study.transaction():
        for name, extent in zip("ABC", ("localized", "localized", "generalized"), strict=True):
            for item in items_of(study, Phase.MEASURING):
                points = tuple(
                    replace(m, review=Review.ACCEPTED) for m in parts_of(item.tooth, drawn.marks, *LANDMARKS)
                )
                study.give(name, Phase.STAGING, item.key, Answer({"stage": item.measured(points).stage}))
                study.give(name, Phase.MEASURING, item.key, Answer({}, points, seconds[item.stimulus.image]))
            for item in items_of(study, Phase.DIAGNOSIS):
                study.give(
                    name, Phase.DIAGNOSIS, item.key, Answer({"extent": extent, "stage": "III or IV", "grade": "B"})
                )
    results = analyse(path, Options())
    timing, totals = row_of(results, "time_t", first="A", second="the model"), len(teeth) * seconds
    assert (timing["difference"], timing["p"]) == pytest.approx(
        (0.5 - totals.mean(), stats.ttest_1samp(totals, 0.5).pvalue)
    )
    assert row_of(results, "rbl_icc", raters="examiners and the model", form="2,1")["icc"] == pytest.approx(1)
    assert row_of(results, "stage_kappa", first="the model", second="reference")["kappa"] == pytest.approx(1)
    assert (
        row_of(results, "roc_area", treatment="measured")["mean"]
        <= row_of(results, "roc_area", treatment="by eye")["mean"]
        == 1
    )
    accuracy = {name: row_of(results, "diagnosis_accuracy", part="extent", reader=name)["accuracy"] for name in "AC"}
    assert accuracy == {"A": 1, "C": 0}
