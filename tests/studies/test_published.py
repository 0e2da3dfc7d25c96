"""Each statistic against the values that its source printed."""

import csv
import json
from dataclasses import asdict
from decimal import Decimal

import numpy as np
import pytest

from dentview.studies.analysis import analyse
from dentview.studies.options import Options
from dentview.studies.statistics.agreement import ICC_FORMS, cohen_kappa, fleiss_kappa, icc
from dentview.studies.statistics.clustered import logistic_gee
from tests.studies.support import row_of, table_of
from tests.support.data import DATA, needs_data

pytestmark = needs_data
FOLDER = DATA / "statistics"


def printed(name):
    return json.loads((FOLDER / "expected.json").read_text(), parse_float=Decimal)[name]


def numbers(name):
    return np.loadtxt(FOLDER / name, delimiter=",", skiprows=1)


def assert_as_printed(ours, theirs):
    """Within half a unit of the last printed digit."""
    if isinstance(theirs, dict):
        for key, value in theirs.items():
            assert_as_printed([ours["low"], ours["high"]] if key == "ci95" else ours[key], value)
    elif isinstance(theirs, list):
        for one, other in zip(ours, theirs, strict=True):
            assert_as_printed(one, other)
    else:
        assert ours == pytest.approx(float(theirs), abs=0.5001 * 10 ** Decimal(theirs).as_tuple().exponent, rel=0)


def merit(results, key):
    means, (parts,) = table_of(results, key), table_of(results, f"{key}_components")
    found = {"means": [row["mean"] for row in means], "jackknife": parts, **parts}
    for readers in ("random", "fixed"):
        difference = row_of(results, f"{key}_differences", readers=readers)
        found[f"{readers}_readers_random_cases"] = row_of(results, f"{key}_test", readers=readers) | difference
    for row in means:
        name = f"treatment_{row['treatment']}"
        found[name] = [
            each[key] for each in table_of(results, f"{key}_by_reader") if each["treatment"] == row["treatment"]
        ]
        found["random_readers_random_cases"][f"ci95_{name}"] = [row["low"], row["high"]]
    return found | {"difference_1_minus_2": difference["difference"]}


def test_van_dyke():
    results, expected = analyse(FOLDER / "vandyke.csv", Options(threshold=3)), printed("vandyke.csv")
    sizes = (
        "{readers} readers, {treatments} treatments, {cases} cases: {positive} with the disease, {negative} without."
    )
    assert results.statements == [sizes.format(**expected["design"])]
    assert_as_printed(results.headline | merit(results, "roc_area"), expected["empirical_auc"])
    assert_as_printed(merit(results, "sensitivity"), expected["sensitivity_rating_at_least_3"])


def test_shrout_and_fleiss():
    expected = printed("shrout_fleiss1979.csv")
    for form in ICC_FORMS:
        found = icc(numbers("shrout_fleiss1979.csv")[:, 1:], form)
        assert_as_printed(asdict(found), {"icc": expected["icc"][form], "ci95": expected["ci95"][form]})


def test_fleiss():
    found = fleiss_kappa(numbers("fleiss1971_diagnoses.csv")[:, 1:])
    assert_as_printed({"fleiss_kappa": found.kappa, "z": found.z}, printed("fleiss1971_diagnoses.csv"))


def test_cohen():
    counts = numbers("cohen_kappa_table.csv")[:, 1:].astype(int)
    ratings = [np.repeat(index.ravel(), counts.ravel()) for index in np.indices(counts.shape)]
    found = {"unweighted": cohen_kappa(*ratings), "linear_weights": cohen_kappa(*ratings, linear=True)}
    assert_as_printed({name: asdict(kappa) for name, kappa in found.items()}, printed("cohen_kappa_table.csv"))


@pytest.mark.parametrize("correlation", ["independence", "exchangeable"])
def test_gee(correlation):
    data = numbers("gee_logistic.csv")
    coefficients, errors = logistic_gee(data[:, 1], data[:, 2:], data[:, 0], correlation == "exchangeable")
    assert_as_printed({"coef": coefficients, "robust_se": errors}, printed("gee_logistic.csv")[correlation])


def test_the_papers_45_vgc_areas(tmp_path):
    given = {}
    for row in csv.DictReader((FOLDER / "mos_counts.csv").read_text().splitlines()):
        given.setdefault((row["group"], row["method"]), []).extend([row["score"]] * int(row["count"]))
    lines = [
        f"{index // 5},{group},{index % 5},{method},{score}"
        for (group, method), scores in given.items()
        for index, score in enumerate(scores)
    ]
    (tmp_path / "scores.csv").write_text("\n".join(["observer,group,image,method,score", *lines]))
    areas, expected = (
        analyse(tmp_path / "scores.csv", Options()).headline["vgc_auc"],
        printed("mos_counts.csv")["vgc_auc"],
    )
    assert sum(map(len, expected.values())) == 45
    for group, pairs in expected.items():
        assert areas[group] == pytest.approx({pair: float(area) for pair, area in pairs.items()}, abs=0.001)
    assert areas["all_pooled"]["nearest bilinear"] == pytest.approx(0.601, abs=0.0005)
