import pytest
import shapely

from dentview.clinical.positioning.faults import Criterion, Fault, Technique
from dentview.clinical.positioning.verdict import Verdict
from dentview.domain.marks import Attributes, Jaw, Label, Mark, Review
from dentview.domain.scale import Scale
from tests.support.teeth import MM, findings, tooth, view


def canine(**more):
    return tooth(**{"position": "3", "jaw": Jaw.UPPER, "root": 16, "top": 2} | more)


def judged(marks, intent="upper_left_canine", **more):
    return findings([*marks, view(stretch=1.0)], intent=intent, slot="upper_left_canine", **more).positioning


def fault(kind, score=None, review=Review.PROPOSED):
    return Mark(Label.FAULT, attributes=Attributes(kind=kind, score=score), review=review)


def cone_cut(*corners_mm):
    return Mark(Label.CONE_CUT, shapely.box(*(MM * mm for mm in corners_mm)))


def test_a_sound_canine_is_good():
    positioning = judged(canine())
    assert (positioning.verdict, positioning.two_class, positioning.faults) == (Verdict.GOOD, "good", [])


@pytest.mark.parametrize(
    ("marks", "expected", "verdict", "words"),
    [
        (canine(x=28), Fault.OFF_CENTRE, Verdict.ACCEPTABLE, "move the receptor distally"),
        (canine(top=5), Fault.APEX_CUT_OFF, Verdict.ACCEPTABLE, "only 1.0 mm"),
        (canine(top=8, apex=False), Fault.APEX_CUT_OFF, Verdict.NOT_DIAGNOSTIC, "runs out"),
        (canine(top=-1), Fault.CROWN_CUT_OFF, Verdict.ACCEPTABLE, "runs out"),
        (canine(contacts=("overlap", "overlap")), Fault.OVERLAP, Verdict.NOT_DIAGNOSTIC, "2 of 2"),
        ([*canine(), cone_cut(0, 0, 6, 30)], Fault.CONE_CUT, Verdict.ACCEPTABLE, "picture's left"),
        ([*canine(), cone_cut(0, 0, 40, 6)], Fault.CONE_CUT, Verdict.NOT_DIAGNOSTIC, "top, reaching the target"),
        (
            [*canine(root=11), fault("foreshortened", 0.9)],
            Fault.FORESHORTENED,
            Verdict.NOT_DIAGNOSTIC,
            "of the typical",
        ),
    ],
)
def test_each_fault_is_named_with_its_evidence(marks, expected, verdict, words):
    positioning = judged(marks)
    (check,) = (check for check in positioning.checks if check.fault)
    assert (check.fault, positioning.verdict) == (expected, verdict)
    assert words in check.detail
    assert not check.evidence.is_empty


def test_one_open_surface_is_enough_for_the_upper_canine_only():
    assert judged(canine(contacts=("open", "overlap"))).verdict is Verdict.GOOD
    assert judged(tooth(contacts=("open", "overlap")), "35").faults == [Fault.OVERLAP]


def test_a_missing_target_is_a_verdict():
    positioning = judged(tooth(position="6"))
    assert (positioning.verdict, positioning.faults) == (Verdict.NOT_DIAGNOSTIC, [Fault.TARGET_MISSING])


def test_typical_length_alone_never_fails_an_image():
    positioning = judged(canine(root=9))
    assert (positioning.verdict, positioning.two_class, positioning.faults) == (Verdict.ASK, "undecided", [])


def test_with_neither_scale_nor_model_length_is_undecided():
    checks = findings(canine(), scale=Scale()).positioning.checks
    assert next(check for check in checks if check.criterion is Criterion.LENGTH).undecided


def test_a_doubtful_model_asks_and_a_person_decides():
    assert judged([*canine(), fault("elongated", 0.3)], scale=Scale()).verdict is Verdict.ASK
    assert judged([*canine(), fault("elongated", 0.3, Review.ACCEPTED)]).faults == [Fault.ELONGATED]
    assert judged([*canine(), fault("reversed")]).verdict is Verdict.NOT_DIAGNOSTIC


def bitewing(slope=0.0, upper_levels=(1, 1)):
    places = [(4 + 8 * index, position) for index, position in enumerate("4567")]
    lower = [tooth(x, 15.5 + slope * (x - 16), position=p, apex=False) for x, p in places]
    upper = [tooth(x, 15.5 - slope * (x - 16), upper_levels, p, apex=False, jaw=Jaw.UPPER) for x, p in places]
    return findings([view("bitewing"), *(mark for marks in lower + upper for mark in marks)]).positioning


def test_bitewings_have_their_own_criteria():
    assert bitewing().verdict is Verdict.GOOD
    assert bitewing(slope=0.25).faults == [Fault.TILTED]
    assert bitewing(upper_levels=(None, None)).faults == [Fault.CREST_CUT_OFF]


def test_every_fault_has_a_cause_and_the_angle_faults_differ_by_technique():
    assert all(each.cause and each.remedy(Technique.BISECTING) for each in Fault)
    assert len({Fault.ELONGATED.remedy(technique) for technique in Technique}) == 2
