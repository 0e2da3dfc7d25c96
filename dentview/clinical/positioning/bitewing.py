"""The criteria that only bitewings have."""

from collections.abc import Sequence

import numpy as np
import shapely

from dentview.clinical.positioning.faults import Check, Criterion, Fault
from dentview.clinical.sizes import extreme
from dentview.domain.anatomy import Tooth
from dentview.domain.geometry import union
from dentview.domain.marks import Jaw, Label, Side
from dentview.domain.readings import ImageFacts

LEAST_SHARE_OF_CRESTS = 0.6
MOST_TILT_DEGREES = 10


def check_crests(teeth: Sequence[Tooth], facts: ImageFacts) -> Check:
    for jaw in Jaw:
        row = [tooth for tooth in teeth if tooth.mark.attributes.jaw is jaw]
        if not row:
            return Check(Criterion.CRESTS, f"no {jaw} tooth shows; there may be none", undecided=True)
        sides = [(tooth, side) for tooth in row for side in Side if tooth.landmark(Label.CEJ, side)]
        seen = sum(tooth.landmark(Label.CREST, side) is not None for tooth, side in sides)
        if seen < LEAST_SHARE_OF_CRESTS * max(len(sides), 1):
            edge = union(tooth.mark.geometry.boundary for tooth in row).difference(facts.interior)
            detail = f"the {jaw} crest is out of the picture"
            return Check(Criterion.CRESTS, detail, Fault.CREST_CUT_OFF, spoils=seen == 0, evidence=edge)
    return Check(Criterion.CRESTS, "the upper and the lower crest show")


def check_plane(teeth: Sequence[Tooth]) -> Check:
    right, down = teeth[0].picture_right, teeth[0].picture_down
    rows = [[tooth for tooth in teeth if tooth.mark.attributes.jaw is jaw and tooth.points(Label.CEJ)] for jaw in Jaw]
    tips = [np.array([extreme(tooth, -tooth.axis) for tooth in row]) for row in rows if len(row) > 1]
    if not tips:
        return Check(Criterion.PLANE, "too few teeth show to draw the plane", undecided=True)
    centred = np.vstack([row - row.mean(0) for row in tips])
    across = centred @ right
    slope = float(across @ (centred @ down) / max(across @ across, 1))
    degrees = abs(np.degrees(np.arctan(slope)))
    detail = f"the plane slopes by {degrees:.0f}°"
    if degrees <= MOST_TILT_DEGREES:
        return Check(Criterion.PLANE, detail)
    ends = np.vstack(tips).mean(0) + np.outer([across.min(), across.max()], right + slope * down)
    return Check(Criterion.PLANE, detail, Fault.TILTED, evidence=shapely.LineString(ends / teeth[0].scale.proportions))
