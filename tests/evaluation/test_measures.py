from pathlib import Path

import pytest
import shapely

from dentview.domain.marks import Attributes, Label, Mark
from dentview.domain.scale import Scale
from dentview.evaluation.cases import Case
from dentview.evaluation.scoreboard import WORST_CASES, Scoreboard
from tests.support.teeth import SCALE, findings, tooth, view, with_part


def board_of(*pairs, labelled=frozenset(Label), scale=SCALE, group=str):
    board = Scoreboard()
    for index, pair in enumerate(pairs):
        board.add(Case(str(index), Path(), group(index), labelled, *(findings(marks, scale) for marks in pair)))
    return board


def values(*pairs, **options):
    return {name: round(figure.value, 3) for name, figure in board_of(*pairs, **options).figures().items()}


def periapical(**options):
    return [view(), *tooth(**options)]


def fault(kind, score=None):
    return Mark(Label.FAULT, attributes=Attributes(kind=kind, score=score))


def gum(left, site, grade, score=None):
    return Mark(Label.GUM, shapely.box(left, 0, left + 10, 10), Attributes(site=site, grade=grade, score=score))


def test_outlines_and_bone_loss_of_known_teeth():
    got = values((periapical(levels=(1, 3.5)), periapical(x=17, levels=(1, 3.5))))
    assert (got["dice_tooth"], got["jaccard_tooth"], got["pixel_accuracy_tooth"]) == (0.875, 0.778, 0.963)
    assert (got["cej_error_mm"], got["rbl_error_points"], got["f1_teeth"], got["stage_right"]) == (1, 0, 1, 1)

    mild, severe = periapical(levels=(1, 3.5)), periapical(levels=(1, 7))
    got = values((mild, mild), (mild, severe), (severe, severe), (severe, [view()]))
    assert (got["stage_ii_sensitivity"], got["stage_iii_specificity"], got["stage_iii_auroc"]) == (0.5, 0.5, 0.75)
    assert (got["teeth_staged"], got["periapical_bone_level_error_mm"]) == (0.75, round(3.5 / 6, 3))
    assert "stage_i_sensitivity" not in got


def test_there_are_no_millimetres_without_a_scale():
    got = values((periapical(), periapical(x=17)), scale=Scale())
    assert "rbl_error_points" in got
    assert not [name for name in got if name.endswith("_mm")]


def test_caries_counts_lesions_and_passes_over_doubtful_ones():
    truth = with_part(with_part(tooth(), Label.CARIES, 16, 4, 18, 6), Label.CARIES, 22, 4, 24, 6)
    truth = with_part(truth, Label.CARIES, 19, 4, 21, 6, certainty="doubt")
    found = with_part(with_part(tooth(), Label.CARIES, 16, 4, 16.4, 6), Label.CARIES, 19, 4, 21, 6)
    got = values((truth, with_part(found, Label.CARIES, 16, 9, 18, 10)))
    assert (got["caries_sensitivity"], got["caries_precision"], got["caries_f1"]) == (0.5, 0.5, 0.5)
    assert (got["caries_recall_at_10"], got["caries_recall_at_30"]) == (0.5, 0)


def test_what_the_truth_does_not_label_is_not_scored():
    found = with_part(tooth(), Label.CARIES, 16, 4, 18, 6)
    got = values((found[-1:], [view(), *found]), labelled=frozenset([Label.CARIES]))
    assert got["caries_f1"] == 1
    assert all("caries" in name for name in got)


def test_a_classifiers_verdict_outranks_the_rules():
    good, bad = periapical(), periapical(contacts=("overlap", "overlap"))
    got = values((good, good), (bad, bad), (bad, good), scale=Scale())
    assert (got["positioning_sensitivity"], got["positioning_specificity"]) == (1, 0.5)
    got = values((good, [*bad, fault("incorrect", 0.2)]), (bad, [*good, fault("incorrect", 0.7)]))
    assert (got["positioning_accuracy"], got["positioning_auroc"]) == (1, 1)
    got = values(([], good), ([fault("incorrect")], good), labelled=frozenset([Label.FAULT]))
    assert (got["positioning_sensitivity"], got["positioning_specificity"]) == (1, 0)


def test_gingivitis_on_the_whole_front_and_on_the_six_sites():
    truth = [view("photo"), gum(0, "11", 2), gum(20, "11-21", 0), gum(40, "31", 0), gum(60, "41", 1)]
    found = [view("photo"), gum(1, "11", 1, 0.9), gum(20, "11-21", 0, 0.8), gum(40, "31", 2, 0.95)]
    figures = board_of((truth, found)).figures()
    got = {name: figure.value for name, figure in figures.items()}
    assert [got[f"gingivitis_{name}"] for name in ("accuracy", "precision", "recall")] == [2 / 3, 2 / 3, 0.5]
    assert got["gingivitis_map"] == pytest.approx((6 * 0.5 / 11 + 6 / 11) / 2)
    assert (got["six_sites_map"], figures["six_sites_recall"].count) == (1, 3)
    assert "dice_tooth" not in got


def test_intervals_are_seeded_and_resample_whole_patients():
    pairs = [([view()], [view("periapical" if index < 20 else "bitewing")]) for index in range(40)]
    board = board_of(*pairs, labelled=frozenset([Label.VIEW]))
    images = board.figures()["view_right"]
    patients = board_of(*pairs, labelled=frozenset([Label.VIEW]), group=lambda index: str(index // 10))
    patients = patients.figures()["view_right"]
    assert images == board.figures()["view_right"]
    assert (images.value, images.count, images.groups, patients.groups) == (0.5, 40, 40, 4)
    assert (images.low, images.high) == pytest.approx((0.35, 0.65), abs=0.03)
    assert (patients.low, patients.high) == (0, 1)
    assert board_of(*pairs[:3], group=lambda _: "one").figures()["view_right"].low is None


def test_only_the_worst_cases_are_kept():
    board = board_of(*((periapical(), periapical(levels=(1, 1 + index / 10))) for index in range(25)))
    assert [case.name for _, case in board.worst["bone loss"]] == [str(24 - rank) for rank in range(WORST_CASES)]
    assert board.worst["teeth"] == []
