"""Properties that hold on any data, checked against slow and obvious computations."""

from dataclasses import asdict

import numpy as np
import pytest
from scipy import stats
from shapely import box

from dentview.domain.matching import area_agreement, is_touched, match
from dentview.studies.results import Results, figures
from dentview.studies.statistics import obuchowski_rockette
from dentview.studies.statistics.agreement import ICC_FORMS, cohen_kappa, fleiss_kappa, icc
from dentview.studies.statistics.clustered import compare_f1, compare_shares
from dentview.studies.statistics.grading import POOLED, WEIGHTED_EQUALLY, gradings
from dentview.studies.statistics.paired import bland_altman, holm, paired_t, wilcoxon_greater
from dentview.studies.statistics.roc import roc_areas, roc_curve
from tests.studies.support import lesion

LEVELS = np.arange(1.0, 5)


def outscores(first, second):
    first, second = (np.ravel(values[np.isfinite(values)]) for values in (first, second))
    return (np.sign(second[:, None] - first).mean() + 1) / 2


def overall(scores, groups, name=POOLED):
    return next(each for each in gradings(scores, LEVELS, groups, 1) if each.group == name)


@pytest.mark.parametrize("seed", range(4))
def test_a_vgc_area_is_the_chance_to_outscore_and_lies_under_its_curve(seed):
    random = np.random.default_rng(seed)
    scores = np.where(random.random((5, 8, 3)) < 0.2, np.nan, random.integers(1, 5, (5, 8, 3)))
    pooled = overall(scores, list("aabbb"))
    area, low, high = pooled.areas[:, 0, 2]
    assert area == pytest.approx(outscores(scores[..., 0], scores[..., 2]))
    assert area == pytest.approx(np.trapezoid(pooled.curve(2), pooled.curve(0)))
    assert low < area < high and pooled.mos[0] == pytest.approx(np.nanmean(scores, axis=(0, 1)))


def test_equal_weights_are_as_if_the_groups_were_of_one_size():
    scores = np.random.default_rng(0).integers(1, 5, (4, 6, 2)).astype(float)
    tripled = overall(scores[[0, 0, 0, 1, 2, 3]], list("aaabbb"))
    assert overall(scores, list("abbb"), WEIGHTED_EQUALLY).areas[0] == pytest.approx(tripled.areas[0])


@pytest.mark.parametrize("shape", [(12, 1), (1, 12)])
def test_the_limits_widen_for_observers_who_differ_and_for_images_that_do(shape):
    second = np.broadcast_to(np.resize([1.0, 4.0], shape), (12, 12))
    _, low, high = overall(np.stack([np.full((12, 12), 2.0), second], -1), ["a"] * 12).areas[:, 0, 1]
    assert (low, high) == pytest.approx(stats.binom.interval(0.95, 12, 0.5) / np.float64(12), abs=0.09)


def test_wilcoxon_is_one_sided_and_holm_steps_down():
    first, second = np.zeros(6), np.array([1, 2, 3, 4, 5, np.nan])
    assert wilcoxon_greater(first, second).p == 1 / 32 and wilcoxon_greater(second, first).p == 1
    tied = np.array([1, 1, 2, -1, 2, 3, -2, 1.0])
    by_every_sign = stats.wilcoxon(tied, alternative="greater", method=stats.PermutationMethod()).pvalue
    assert wilcoxon_greater(0 * tied, tied).p == pytest.approx(by_every_sign)
    assert wilcoxon_greater(np.zeros(56), np.tile(tied, 7)).p < 0.001
    assert holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])


def test_the_jackknife_is_that_of_really_leaving_each_case_out():
    diseased = np.arange(15) < 6
    ratings = np.random.default_rng(2).integers(1, 5, (2, 3, 15)) + diseased
    left_out = [
        roc_areas(np.delete(ratings, case, -1), np.delete(diseased, case)).figures.ravel() for case in range(15)
    ]
    merit = roc_areas(ratings, diseased)
    assert merit.covariance.reshape(6, 6) == pytest.approx(14 * np.cov(np.transpose(left_out), bias=True))
    assert merit.figures[1, 2] == pytest.approx(outscores(ratings[1, 2, ~diseased], ratings[1, 2, diseased]))
    assert merit.figures[1, 2] == pytest.approx(np.trapezoid(*roc_curve(ratings[1, 2], diseased)[::-1]))


def test_the_reader_test_keeps_its_level_where_treatments_are_alike():
    random, diseased, rejected = np.random.default_rng(0), np.arange(60) < 30, 0
    for _ in range(300):
        ratings = diseased + sum(random.normal(0, 0.6, shape) for shape in ((60,), (2, 1, 60), (2, 5, 60)))
        rejected += obuchowski_rockette.random_readers(roc_areas(ratings, diseased)).p < 0.05
    assert 3 <= rejected <= 27


def test_gee_is_not_fooled_by_repeating_each_images_lesions():
    before, after = np.random.default_rng(1).integers(0, 4, (2, 20, 2))
    once, thrice = compare_shares(before, after), compare_shares(3 * before, 3 * after)
    assert once.odds_ratio == pytest.approx(np.divide(*after.sum(0)) / np.divide(*before.sum(0)))
    assert asdict(thrice) == pytest.approx(asdict(once))


def test_f1_is_compared_on_the_same_resampled_images():
    counts = np.random.default_rng(1).integers(1, 4, (20, 3))
    assert asdict(compare_f1(counts, counts, 1)) == {"difference": 0, "low": 0, "high": 0, "p": 1}
    better = compare_f1(counts, counts + np.array([1, 0, -1]), 1)
    assert 0 < better.low < better.difference < better.high and better.p < 0.01


def test_agreement_by_hand():
    first, second = np.array([1.0, 2, 3, 4]), np.array([2.0, 4, 4, 8])
    limits = bland_altman(first, second)
    assert (limits.bias, limits.upper_limit) == pytest.approx((2, 2 + 1.96 * 2**0.5), abs=0.001)
    assert paired_t(first, second).p == pytest.approx(stats.ttest_rel(first, second).pvalue)
    shifted = np.column_stack([first, first + 1])
    assert (icc(shifted, "3,1").icc, icc(shifted, "2,1").icc) == pytest.approx((1, 10 / 13))
    assert cohen_kappa(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1])).kappa == pytest.approx(0.5)
    assert fleiss_kappa(np.array([[0, 0], [0, 1], [1, 1], [1, 1]])).kappa == pytest.approx(7 / 15)


def test_tiny_and_degenerate_data_give_figures_or_a_reason():
    random = np.random.default_rng(0)
    for _ in range(150):
        values = random.choice([0, 1, 1, 1, 2, np.nan], (random.integers(0, 5), 2))
        counts = random.integers(0, 3, (2, random.integers(1, 4), 3))
        rows = [figures(test, *values.T) for test in (cohen_kappa, paired_t, bland_altman, wilcoxon_greater)]
        rows += [figures(fleiss_kappa, values), *(figures(icc, values, form) for form in ICC_FORMS)]
        rows += [figures(compare_shares, *counts[..., :2], exchangeable) for exchangeable in (False, True)]
        rows.append(figures(compare_f1, *counts, 1))
        (results := Results("")).add("all", "", rows)
        assert all("remark" in row or None not in row.values() for row in results.tables[0].rows)
        assert "NaN" not in results.as_json()


def test_one_wide_mark_hits_one_lesion_but_touches_both():
    lesions, wide = [lesion(box(0, 0, 10, 10)), lesion(box(20, 0, 25, 10))], [lesion(box(0, 0, 25, 10))]
    assert match(lesions, wide, 0.1) == [(lesions[0], wide[0])] and not match(lesions, wide, 0.41)
    assert all(is_touched(each, wide) for each in lesions) and not is_touched(lesion(box(25, 0, 30, 10)), wide)
    assert asdict(area_agreement(lesions, wide, 1000)) == pytest.approx(
        {"dice": 0.75, "jaccard": 0.6, "pixel_accuracy": 0.9}
    )
    assert area_agreement([], [], 1000) is None and area_agreement([], wide, 1000).dice == 0
