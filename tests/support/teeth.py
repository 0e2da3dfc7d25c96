"""Block-shaped teeth whose every measurement is known exactly. Twenty pixels are a millimetre."""

import shapely

from dentview.clinical.findings import Findings
from dentview.domain.marks import Attributes, Contact, Jaw, Label, Mark, Position, Side
from dentview.domain.readings import ImageFacts
from dentview.domain.scale import Basis, Scale

MM = 20
SCALE = Scale(1 / MM, basis=Basis.DETECTOR)
WIDTH, CROWN, ROOT = 8, 8, 14


def tooth(
    x=16, top=3, levels=(1, 1), position="5", root=ROOT, apex=True, jaw=Jaw.LOWER, contacts=("open", "open"), **more
):
    """In millimetres, with the crown at the top; an upper one is mirrored about y = 15."""

    def placed(geometry):
        return shapely.transform(geometry, lambda p: (p * [1, -1] + [0, 30] if jaw is Jaw.UPPER else p) * MM)

    neck, left, right = top + CROWN, x, x + WIDTH
    outline = placed(shapely.box(left, top, right, neck + root))
    marks = [Mark(Label.TOOTH, outline, Attributes(jaw=jaw, position=Position(position), **more))]

    def part(label, geometry, **attributes):
        marks.append(Mark(label, placed(geometry), Attributes(**attributes), marks[0].id))

    for side, edge, level, contact in zip(Side, (left, right), levels, contacts, strict=True):
        part(Label.CEJ, shapely.Point(edge, neck), side=side, contact=Contact(contact))
        if level is not None:
            part(Label.CREST, shapely.Point(edge, neck + level), side=side)
        if apex:
            part(Label.APEX, shapely.Point(x + WIDTH / 2, neck + root), side=side)
    part(Label.ENAMEL, shapely.box(left, top, right, neck) - shapely.box(left + 1, top + 1, right - 1, neck))
    part(Label.PULP, shapely.box(left + 3.4, top + 4, right - 3.4, neck + root - 1))
    return marks


def with_part(marks, label, *corners_mm, **attributes):
    return [*marks, Mark(label, shapely.box(*(MM * mm for mm in corners_mm)), Attributes(**attributes), marks[0].id)]


def view(kind="periapical", **attributes):
    return Mark(Label.VIEW, attributes=Attributes(kind=kind, **attributes))


def findings(marks, scale=SCALE, intent=None, **facts):
    return Findings(marks, ImageFacts(40 * MM, 30 * MM, scale, **facts), intent)
