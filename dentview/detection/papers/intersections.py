"""Teeth and their landmarks from the masks of teeth, bone and the CEJ line, in an upright square."""

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from dentview.detection.instances import grow
from dentview.domain.geometry import Vector, unit
from dentview.domain.marks import Attributes, Label, Mark, Side
from dentview.imaging.masks import trace

Mask = NDArray[np.bool_]
# Shares of the square's side
CORE_DEPTH = 0.02
LEAST_CORE = 0.03
LEAST_NECK = 0.025
LEAST_BONE = 0.05
EDGES = {Label.CEJ: 0.008, Label.CREST: 0.008, Label.APEX: 0.025}  # a point this near the edge lies beyond it


def marks_from_masks(teeth: Mask, bone: Mask, cej: Mask) -> list[Mark]:
    size = len(teeth)
    marks = [Mark(Label.BONE, area) for area in trace(bone, size, size, (LEAST_BONE * size) ** 2)]
    for mask in _single_teeth(teeth):
        outline = shapely.Polygon(max(trace(mask, size, size), key=lambda part: part.area).exterior)
        marks.append(tooth := Mark(Label.TOOTH, outline))
        for (label, side), place in _landmarks(mask, bone, cej).items():
            if min(place.min(), size - place.max()) > max(1, EDGES[label] * size):
                marks.append(Mark(label, shapely.Point(place), Attributes(side=side), tooth.id))
    return marks


def _single_teeth(teeth: Mask) -> list[Mask]:
    """Teeth that touch are parted at the waist between them."""
    size = len(teeth)
    cores = cv2.distanceTransform(teeth.astype(np.uint8), cv2.DIST_L2, 3) > CORE_DEPTH * size
    labels = cv2.connectedComponents(cores.astype(np.uint8), connectivity=4)[1].astype(int)
    large = np.bincount(labels.ravel()) >= max(9, (LEAST_CORE * size) ** 2)
    labels = grow((labels * large[labels]).astype(np.uint16), teeth, size)
    return [labels == number for number in np.unique(labels) if number]


def _places(mask: Mask) -> Vector:
    return np.asarray(np.argwhere(mask)[:, ::-1] + 0.5)


def _outline(mask: Mask, closed: bool) -> Mask:
    """A closed one runs along the picture's edge too."""
    inner = cv2.erode(mask.astype(np.uint8), np.ones((3, 3), np.uint8), borderValue=(int(not closed),))
    return np.asarray(mask & (inner == 0))


def _furthest(places: Vector, direction: Vector) -> Vector:
    reach = places @ direction
    return np.asarray(places[reach > reach.max() - 1].mean(0))


def _necks(crossing: Mask) -> dict[Side, Vector]:
    """The ends of the largest piece of the CEJ line on a tooth."""
    if not crossing.any():
        return {}
    _, pieces = cv2.connectedComponents(crossing.astype(np.uint8))
    places = _places(pieces == np.bincount(pieces[crossing]).argmax())
    if np.ptp(places[:, 0]) < LEAST_NECK * len(crossing):
        return {}
    along = unit(np.array([1, np.polyfit(places[:, 0], places[:, 1], 1)[0]]))
    return {Side.LEFT: _furthest(places, -along), Side.RIGHT: _furthest(places, along)}


def _landmarks(tooth: Mask, bone: Mask, cej: Mask) -> dict[tuple[Label, Side], Vector]:
    found = {(Label.CEJ, side): place for side, place in _necks(tooth & cej).items()}
    root, crown = _places(tooth & bone), _places(tooth & ~bone)
    if not len(root) or not len(crown):
        return found
    middle = root.mean(0)
    axis = unit(middle - crown.mean(0))
    right = np.copysign(1, axis[1]) * np.array([axis[1], -axis[0]])
    outline = _outline(tooth, closed=True)
    rim, crossings = _places(outline & bone), _places(outline & _outline(bone, closed=False))
    for side, outwards in ((Side.LEFT, -right), (Side.RIGHT, right)):
        flank, entries = (places[(places - middle) @ outwards > 0] for places in (rim, crossings))
        if len(entries):  # the outermost, since bone also meets a molar between its roots
            found[Label.CREST, side] = _furthest(entries, outwards)
        if len(flank):
            apex = flank[np.argmax(flank @ axis)]
            # A half that ends on the axis has no tip of its own: the tooth has one root.
            found[Label.APEX, side] = apex if (apex - middle) @ outwards > 2 else rim[np.argmax(rim @ axis)]
    return found
