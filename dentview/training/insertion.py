"""Puts drawn lesions into sound real teeth, because real early lesions are rare."""

from dataclasses import replace

import numpy as np

from dentview.domain.anatomy import Tooth, teeth_in
from dentview.domain.marks import Attributes, Contact, Depth, Label, Mark, Side, having
from dentview.imaging.lesions import (
    Shadow,
    cervical_burnout,
    darken,
    occlusal_lesion,
    proximal_lesion,
    recurrent_lesion,
)
from dentview.training.examples import Example

INSERTED = "inserted"
_DEPTH_SHARES = (0.12, 0.23, 0.3, 0.22, 0.13)


def with_inserted_lesions(example: Example, random: np.random.Generator) -> Example:
    """Up to two lesions, and cervical burnout on another tooth as a negative."""
    grey, marks = example.grey.copy(), list(example.marks)
    sound = [tooth for tooth in teeth_in(example.marks) if _is_sound(tooth)]
    wanted = int(random.integers(1, 3))
    for tooth in (sound[index] for index in random.permutation(len(sound))):
        side = list(Side)[random.integers(2)]
        if wanted == 0:
            if burnout := cervical_burnout(tooth, side, random):
                darken(grey, burnout, tooth, random)
            break
        shadow, depth = _random_lesion(tooth, side, random)
        if shadow:
            darken(grey, shadow, tooth, random)
            marks.append(Mark(Label.CARIES, shadow.outline, Attributes(depth=depth, kind=INSERTED), tooth.mark.id))
            wanted -= 1
    return replace(example, grey=grey, marks=tuple(marks))


def _is_sound(tooth: Tooth) -> bool:
    position = tooth.mark.attributes.position
    return bool(position and position.number) and not having(tooth.parts, Label.CARIES)


def _random_lesion(tooth: Tooth, side: Side, random: np.random.Generator) -> tuple[Shadow | None, Depth | None]:
    depth = list(Depth)[random.choice(len(Depth), p=_DEPTH_SHARES)]
    draw, position = random.random(), tooth.mark.attributes.position
    if draw < 0.12:
        return recurrent_lesion(tooth, random), None
    if draw < 0.27 and position and (position.number or 0) > 3:
        return occlusal_lesion(tooth, depth, random), depth
    neck = tooth.landmark(Label.CEJ, side)
    if neck is None or neck.attributes.contact is Contact.OVERLAP:
        return None, None
    return proximal_lesion(tooth, side, depth, random), depth
