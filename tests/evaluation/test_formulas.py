import numpy as np
import pytest

from dentview.evaluation import formulas
from dentview.evaluation.formulas import FALSE, MISSED, RIGHT
from dentview.studies.statistics.agreement import cohen_kappa, icc
from dentview.studies.statistics.roc import roc_areas


def plain(formula, rows):
    return formula(np.array(rows, float), np.ones((1, len(rows))))[0]


@pytest.mark.parametrize("seed", range(5))
def test_they_agree_with_the_reader_studies_statistics(seed):
    random = np.random.default_rng(seed)
    measured = random.normal(20, 8, (40, 1)) + random.normal([0, 3], 4, (40, 2))
    grades, ill = np.digitize(measured, [12, 20, 28]), measured[:, 0] > 20
    assert plain(formulas.icc, measured) == pytest.approx(icc(measured, "2,1").icc)
    assert plain(formulas.kappa, grades) == pytest.approx(cohen_kappa(*grades.T).kappa)
    area = roc_areas(grades[None, None, :, 1], ill).figures[0, 0]
    assert plain(formulas.auroc, np.column_stack([ill, grades[:, 1]])) == pytest.approx(area)


@pytest.mark.parametrize("seed", range(5))
def test_a_weight_counts_like_repeating_the_row(seed):
    random = np.random.default_rng(seed)
    flags, grades, weights = random.integers(0, 2, (30, 2)), random.integers(0, 4, (30, 2)), random.integers(0, 3, 30)
    samples = {
        formulas.mean: grades,
        formulas.pooled: grades,
        formulas.balanced_accuracy: flags,
        formulas.quadratic_kappa: grades,
        formulas.icc: grades,
        formulas.auroc: np.column_stack([flags[:, 0], grades[:, 0]]),
        formulas.mean_average_precision: np.column_stack([flags[:, 0], grades[:, 0], random.integers(-1, 2, 30)]),
    }
    for formula, rows in samples.items():
        repeated = plain(formula, np.repeat(rows, weights, axis=0))
        assert formula(rows.astype(float), weights[None].astype(float))[0] == pytest.approx(repeated)


def test_average_precision_of_a_worked_example():
    # Recall 1/4 at precision 1, 2/4 at 2/3 and 3/4 at 3/4: three points at 1, five at 3/4 and three at 0.
    first = [(0, 0.9, RIGHT), (0, 0.8, FALSE), (0, 0.7, RIGHT), (0, 0.6, RIGHT), (0, 0.5, FALSE), (0, 1, MISSED)]
    expected = (3 + 5 * 0.75) / 11
    assert plain(formulas.mean_average_precision, first) == pytest.approx(expected)
    assert plain(formulas.mean_average_precision, [*first, (1, 1, MISSED)]) == pytest.approx(expected / 2)
    assert plain(formulas.mean_average_precision, [*first, (1, 1, FALSE)]) == pytest.approx(expected)


def test_boxes_of_equal_confidence_are_taken_together():
    assert plain(formulas.mean_average_precision, [(0, 1, RIGHT), (0, 1, FALSE)]) == pytest.approx(0.5)
