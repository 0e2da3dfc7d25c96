from dataclasses import replace

import shapely

from dentview.domain.marks import Label, Review, Side, Source, having, landmark, standing
from dentview.domain.revisions import carry_over, revise
from dentview.services import review
from tests.support.teeth import tooth, with_part


def model_run(shift=0.0, version="1"):
    """Every run makes new ids."""
    marks = with_part(tooth(16 + shift), Label.CARIES, 16 + shift, 6, 18, 8) + tooth(24 + shift)
    return [replace(mark, source=Source("model", version)) for mark in marks]


def rerun(first, revisions, fresh=None):
    return standing(
        revise(carry_over(model_run(0.1, "2") if fresh is None else fresh, revise(first, revisions)), revisions)
    )


def test_a_new_run_never_revives_a_rejected_lesion_or_tooth():
    first = model_run()
    rejected = [*having(first, Label.CARIES), having(first, Label.TOOTH)[1]]
    after = rerun(first, list(review.reviewed(rejected, Review.REJECTED).values()))
    assert having(after, Label.CARIES) == []
    assert len(having(after, Label.TOOTH)) == 1
    assert len(having(after, Label.CEJ)) == 2


def test_a_moved_point_outlasts_a_new_run_and_the_rest_is_renewed():
    first = model_run()
    crest = landmark(first[0], first, Label.CREST, Side.LEFT)
    revisions = list(review.edited(crest, crest.with_geometry(shapely.Point(320, 400))).values())
    after = rerun(first, revisions)
    assert landmark(first[0], after, Label.CREST, Side.LEFT) == revisions[0]
    assert len(after) == len(first)
    assert landmark(first[0], after, Label.CEJ, Side.LEFT).source.model_version == "2"


def test_a_lesion_moved_away_does_not_return_where_the_model_had_it():
    first = model_run()
    lesion = having(first, Label.CARIES)[0]
    revisions = list(review.edited(lesion, lesion.with_geometry(shapely.box(440, 100, 470, 130))).values())
    assert having(rerun(first, revisions), Label.CARIES) == revisions


def test_a_tooth_that_was_worked_on_stays_when_the_new_run_misses_it():
    first = model_run()
    revisions = list(review.reviewed(having(first, Label.CEJ)[:1], Review.ACCEPTED).values())
    assert [mark.id for mark in having(rerun(first, revisions, fresh=[]), Label.TOOTH)] == [first[0].id]
