"""The criteria for the target teeth of a periapical."""

from collections.abc import Sequence

import numpy as np
import shapely

from dentview.clinical.numbering import Number
from dentview.clinical.positioning.faults import Check, Criterion, Fault
from dentview.clinical.sizes import crown_height, extreme, root_length, typical_mm
from dentview.domain.anatomy import Tooth
from dentview.domain.geometry import Vector, union
from dentview.domain.marks import Label, Mark, Review, Side, having
from dentview.domain.readings import ImageFacts

APEX_MARGIN_MM = 2.0
OFF_CENTRE_SHARE = 0.2  # of the picture's width
USUAL_MAGNIFICATION = 1.05
USUAL_LENGTHS = (0.8, 1.2)  # shares of the typical length
USUAL_SLENDERNESS = (1.5, 7.0)  # length over the width at the neck, from molars to lower incisors
SURE_SCORE = 0.5


def _line(tooth: Tooth, *points: Vector) -> shapely.LineString:
    return shapely.LineString(np.array(points) / tooth.scale.proportions)


def check_length(targets: Sequence[Tooth], marks: Sequence[Mark], facts: ImageFacts) -> Check:
    """Teeth vary too much for their length alone to fail an image."""
    spans = union(_line(tooth, extreme(tooth, -tooth.axis), extreme(tooth, tooth.axis)) for tooth in targets)
    whole = [(tooth, c + r) for tooth in targets if (c := crown_height(tooth, facts)) and (r := root_length(tooth))]
    ratios = [mm / sum(sizes) for t, length in whole if (mm := t.scale.mm(length)) and (sizes := typical_mm(t))]
    ratio = float(np.mean(ratios)) / USUAL_MAGNIFICATION if ratios else None
    measured = f"{ratio:.0%} of the typical length".replace("%", " %") if ratio else None
    tags = [tag for tag in having(marks, Label.FAULT) if tag.attributes.kind in (Fault.FORESHORTENED, Fault.ELONGATED)]

    def undecided(detail: str) -> Check:
        return Check(Criterion.LENGTH, detail, undecided=True, evidence=spans)

    if tags:
        tag = max(tags, key=lambda tag: tag.review is not Review.PROPOSED)
        fault = Fault(str(tag.attributes.kind))
        direction = 1 if fault is Fault.ELONGATED else -1
        sure = (tag.attributes.score or 1) >= SURE_SCORE
        if ratio:
            sure = (ratio - 1) * direction > (0 if sure else 0.12)
        if sure or tag.review is not Review.PROPOSED:
            return Check(Criterion.LENGTH, measured or f"the teeth look {fault}", fault, spoils=True, evidence=spans)
        return undecided(f"the teeth may be {fault}" + (f"; {measured}" if measured else ""))
    if ratio and measured:
        usual = USUAL_LENGTHS[0] <= ratio <= USUAL_LENGTHS[1]
        return Check(Criterion.LENGTH, measured) if usual else undecided(f"{measured}, which may be its true size")
    if not any(view.attributes.stretch for view in having(marks, Label.VIEW)):
        return undecided("there is neither a scale nor a model's estimate")
    for tooth, length in whole:
        necks = tooth.points(Label.CEJ)
        slenderness = length / max(float(np.hypot(*(necks[0] - necks[1]))), 1) if len(necks) == 2 else None
        if slenderness and not USUAL_SLENDERNESS[0] <= slenderness <= USUAL_SLENDERNESS[1]:
            return undecided("the tooth's proportions are unusual")
    return Check(Criterion.LENGTH, "the proportions look natural")


def check_centring(targets: Sequence[Tooth], number: Number | None, facts: ImageFacts) -> Check:
    tooth = targets[0]
    size = np.array([facts.width, facts.height]) * facts.scale.proportions
    centre, right = np.mean([target.centre for target in targets], 0), tooth.picture_right
    offset = float((centre - size / 2) @ right)
    share = abs(offset / float(size @ right))
    if share <= OFF_CENTRE_SHARE:
        return Check(Criterion.CENTRING, "the target is near the middle")
    side = Side.RIGHT if offset > 0 else Side.LEFT
    direction = f"{number.name_of(side)}ly" if number else f"to the picture's {side}"
    detail = f"the target is {100 * share:.0f} % of the width off the middle; move the receptor {direction}"
    return Check(Criterion.CENTRING, detail, Fault.OFF_CENTRE, evidence=_line(tooth, centre - offset * right, centre))


def _cut_edge(tooth: Tooth, facts: ImageFacts, direction: Vector) -> shapely.Geometry | None:
    """Where the picture's edge runs through that end of the tooth."""
    tip = extreme(tooth, direction)
    end = shapely.Point(tip / tooth.scale.proportions).buffer(0.45 * tooth.mark.geometry.area**0.5, 2)
    cut = tooth.mark.geometry.boundary.difference(facts.interior).intersection(end)
    return None if cut.is_empty else cut


def check_apex(targets: Sequence[Tooth], facts: ImageFacts, mm_per_pixel: float | None, margin_mm: float) -> Check:
    size = np.array([facts.width, facts.height]) * facts.scale.proportions
    margins = []
    for tooth in targets:
        apices = tooth.points(Label.APEX)
        if len(apices) < 2 and (cut := _cut_edge(tooth, facts, tooth.axis)):
            return Check(
                Criterion.APEX, "the root runs out of the picture", Fault.APEX_CUT_OFF, spoils=True, evidence=cut
            )
        for apex in apices or [extreme(tooth, tooth.axis)]:
            room = float((np.where(tooth.axis > 0, size - apex, apex) / np.maximum(np.abs(tooth.axis), 1e-9)).min())
            margins.append((room, _line(tooth, apex, apex + tooth.axis * room)))
    room, line = min(margins, key=lambda margin: margin[0])
    if mm_per_pixel is None:
        return Check(Criterion.APEX, "the margin cannot be judged without a scale", undecided=True, evidence=line)
    shown = f"{room * mm_per_pixel:.1f} mm" if facts.scale.mm_across else None
    if room * mm_per_pixel >= margin_mm:
        return Check(Criterion.APEX, f"{shown or 'enough'} shows beyond the apex")
    detail = f"only {shown} shows beyond the apex" if shown else "too little shows beyond the apex, by typical lengths"
    return Check(Criterion.APEX, detail, Fault.APEX_CUT_OFF, evidence=line)


def check_crown(targets: Sequence[Tooth], facts: ImageFacts) -> Check:
    for tooth in targets:
        if cut := _cut_edge(tooth, facts, -tooth.axis):
            detail, spoils = "the crown runs out of the picture", not tooth.points(Label.CEJ)
            return Check(Criterion.CROWN, detail, Fault.CROWN_CUT_OFF, spoils=spoils, evidence=cut)
    return Check(Criterion.CROWN, "the biting edge is in the picture")
