import numpy as np
import pytest

from dentview.clinical.bone_loss import Site, Stage
from dentview.clinical.periodontitis.change import compare
from dentview.clinical.periodontitis.chart import SURFACES, Measurement, Presence, build_chart
from dentview.clinical.periodontitis.diagnosis import Outcome, diagnose
from dentview.clinical.periodontitis.facts import ClinicalFacts
from dentview.clinical.periodontitis.grading import Progression, grade_for
from dentview.domain.marks import Attributes, Label, Mark, Review, Side
from dentview.domain.teeth import PERMANENT, Notation
from tests.support.teeth import findings, tooth

TEETH = [fdi for fdi in PERMANENT if fdi % 10 < 8]


def measured(mm, percent=None, bitewing=False, **more):
    percent = 100 * mm / 14 if percent is None else percent
    figure = {"estimated_percent" if bitewing else "percent": percent}
    return Measurement(Site(Side.LEFT, level_mm=mm, judged_mm=mm, **figure, **more), "image", "tooth", bitewing)


def chart(lost=(), teeth=TEETH):
    """Healthy but for `lost`, which maps teeth to a mesial measurement."""
    result = build_chart({})
    for fdi in teeth:
        result[fdi].presence = Presence.PRESENT
        result[fdi].measurements = {"mesial": [dict(lost).get(fdi, measured(1))], "distal": [measured(1)]}
    return result


def case(percent=24, teeth=(16, 26), age=50, assessed=TEETH, **facts):
    return diagnose(chart(dict.fromkeys(teeth, measured(3.4, percent)), assessed), ClinicalFacts(**facts), age)


@pytest.mark.parametrize(
    ("teeth", "is_case"),
    [((16,), False), ((16, 17), False), ((11, 21), False), ((15, 17), True), ((16, 46), True), ((15, 16, 17), True)],
)
def test_a_case_needs_two_teeth_that_are_not_adjacent(teeth, is_case):
    assert case(teeth=teeth).outcome is (Outcome.PERIODONTITIS if is_case else Outcome.NOT_A_CASE)


@pytest.mark.parametrize(
    ("mm", "outcome", "borderline"),
    [
        (1.5, Outcome.NO_BONE_LOSS, False),
        (2.0, Outcome.NO_BONE_LOSS, True),
        (2.01, Outcome.PERIODONTITIS, True),
        (3.2, Outcome.PERIODONTITIS, False),
    ],
)
def test_only_sites_beyond_two_millimetres_count(mm, outcome, borderline):
    diagnosis = diagnose(chart({16: measured(mm, 24), 26: measured(mm, 24)}), ClinicalFacts(), 50)
    assert (diagnosis.outcome, diagnosis.borderline) == (outcome, borderline)
    assert diagnosis.headline.startswith("Borderline") == borderline


def test_a_healthy_series_with_realistic_error_is_hardly_ever_firmly_periodontitis():
    random, firm = np.random.default_rng(0), 0
    for _ in range(100):
        noisy = chart()
        for fdi, surface in ((fdi, surface) for fdi in TEETH for surface in SURFACES):
            noisy[fdi].measurements[surface] = [measured(max(0, 1.1 + error)) for error in random.laplace(0, 0.35, 2)]
        diagnosis = diagnose(noisy, ClinicalFacts(), 30)
        firm += diagnosis.outcome is Outcome.PERIODONTITIS and not diagnosis.borderline
    assert firm <= 3


@pytest.mark.parametrize(
    ("count", "outcome"), [(20, Outcome.CANNOT_ASSESS), (21, Outcome.NO_BONE_LOSS), (0, Outcome.CANNOT_ASSESS)]
)
def test_health_needs_three_quarters_of_the_teeth(count, outcome):
    assert diagnose(chart(teeth=TEETH[:count]), ClinicalFacts(), 50).outcome is outcome


@pytest.mark.parametrize(
    ("percent", "stage", "borderline"),
    [
        (11, Stage.I, False),
        (14.9, Stage.I, True),
        (15, Stage.II, True),
        (24, Stage.II, False),
        (33, Stage.II, True),
        (33.1, Stage.III, True),
        (40, Stage.III, False),
    ],
)
def test_the_worst_tooth_sets_the_stage(percent, stage, borderline):
    assert (case(percent).stage, case(percent).borderline) == (stage, borderline)


@pytest.mark.parametrize(
    ("fact", "below", "reached"),
    [
        ("deepest_probing_mm", 5.9, 6),
        ("attachment_loss_mm", 4.9, 5),
        ("furcation_class", 1, 2),
        ("teeth_lost_to_periodontitis", 0, 1),
    ],
)
def test_complexity_raises_the_stage_to_three(fact, below, reached):
    assert [case(**{fact: value}).stage for value in (below, reached)] == [Stage.II, Stage.III]


@pytest.mark.parametrize(("vertical", "stage"), [(2.9, Stage.II), (3, Stage.III)])
def test_vertical_loss_raises_the_stage_to_three(vertical, stage):
    lost = {16: measured(4, 28, vertical_mm=vertical), 26: measured(4, 28)}
    assert diagnose(chart(lost), ClinicalFacts(), 50).stage is stage


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({}, "stage III or IV,"),
        ({"teeth_lost_to_periodontitis": 4, "teeth_remaining": 20}, "stage III or IV,"),
        ({"teeth_lost_to_periodontitis": 4, "teeth_remaining": 20, "bite_collapse": False}, "stage III,"),
        ({"teeth_lost_to_periodontitis": 5}, "stage IV,"),
        ({"teeth_remaining": 19}, "stage IV,"),
        ({"bite_collapse": True}, "stage IV,"),
    ],
)
def test_only_the_dentist_tells_three_from_four(facts, words):
    assert words in case(45, **facts).headline


def test_extent():
    ten = (17, 16, 15, 14, 13, 23, 24, 25, 26, 27)
    assert [case(teeth=teeth, assessed=ten).extent for teeth in ((15, 25), (15, 25, 27))] == [
        "localized",
        "generalized",
    ]
    assert [case(teeth=teeth).extent for teeth in ((16, 21), (16, 21, 44), (16, 26))] == [
        "molar-incisor pattern",
        "localized",
        "localized",
    ]


@pytest.mark.parametrize(
    ("percent", "facts", "grade"),
    [
        (9.9, {}, "A"),
        (10, {}, "B"),
        (40, {}, "B"),
        (40.1, {}, "C"),
        (5, {"cigarettes_a_day": 0, "diabetes": False}, "A"),
        (5, {"cigarettes_a_day": 9}, "B"),
        (5, {"cigarettes_a_day": 10}, "C"),
        (5, {"diabetes": True, "hba1c_percent": 6.9}, "B"),
        (5, {"diabetes": True, "hba1c_percent": 7.0}, "C"),
        (50, {"cigarettes_a_day": 1}, "C"),
    ],
)
def test_grade_at_forty(percent, facts, grade):
    assert grade_for(percent, 40, ClinicalFacts(**facts), None)[0] == grade


def test_no_age_no_grade():
    diagnosis = case(age=None, cigarettes_a_day=20)
    assert diagnosis.grade is None
    assert "age at the exposure is unknown" in " ".join(diagnosis.reasons)


@pytest.mark.parametrize(("mm", "years", "grade"), [(3.0, 5, "C"), (2.9, 5, "A"), (3.0, 10, "A"), (5.0, 10, "C")])
def test_observed_loss_outranks_the_ratio(mm, years, grade):
    progression = Progression(compare(chart(), chart({16: measured(mm)})), years)
    assert grade_for(5, 60, ClinicalFacts(), progression)[0] == grade


def test_change_shows_only_beyond_the_measuring_error():
    changes = compare(chart(), chart({16: measured(2.3), 26: measured(2.6)}))
    assert [(change.fdi, change.caption) for change in changes if change.is_real] == [(26, "1.6 mm lost")]


def test_bitewings_make_a_case_but_no_stage_and_can_contradict_one():
    alone = diagnose(chart(dict.fromkeys((16, 26), measured(4, bitewing=True))), ClinicalFacts(), 50)
    assert (alone.outcome, alone.stage, alone.grade) == (Outcome.PERIODONTITIS, None, None)
    lost = {16: measured(3.4), 26: measured(7, bitewing=True)}
    assert "more loss than this stage at UL6" in " ".join(
        diagnose(chart(lost), ClinicalFacts(), 50).sentences(Notation.PALMER)
    )


def test_a_mixed_dentition_gets_no_diagnosis():
    mixed = chart({16: measured(5), 26: measured(5)})
    mixed[15].presence = Presence.PRIMARY
    assert diagnose(mixed, ClinicalFacts(), 9).outcome is Outcome.CANNOT_ASSESS


def image(level, *more):
    return findings([*tooth(8), *tooth(16, levels=(level, 1), position="6"), *more], slot="lower_left_molars")


def test_the_chart_takes_the_worst_image_and_leaves_out_spoilt_and_excluded_sites():
    foreshortened = Mark(Label.FAULT, attributes=Attributes(kind="foreshortened"), review=Review.ACCEPTED)
    images = {"a": image(3), "b": image(4), "c": image(8, foreshortened)}
    molar = build_chart(images)[36]
    assert (molar.worst("mesial").image, molar.stage) == ("b", Stage.II)
    assert molar.measurements["mesial"][2].left_out == "the image is foreshortened"
    assert build_chart(images, {"36 mesial": "trauma"})[36].stage is Stage.NONE
    assert [build_chart(images, missing=[37])[fdi].presence for fdi in (35, 37, 38)] == [
        Presence.PRESENT,
        Presence.MISSING,
        Presence.NOT_SEEN,
    ]
    assert diagnose(build_chart(images), ClinicalFacts(), 50).review_note.startswith(
        "8 of 8 measurements rest on marks that nobody"
    )
