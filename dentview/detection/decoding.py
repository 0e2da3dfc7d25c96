"""The network's maps of an upright radiograph as marks, in pixels of the network's input."""

from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from dentview.detection.instances import grow, separate_teeth
from dentview.detection.landmarks import Peak, contact_at, find_landmarks
from dentview.domain.marks import RESTORATIONS, STRUCTURES, Attributes, Jaw, Label, Mark, Position, Side
from dentview.domain.teeth import type_at
from dentview.imaging.masks import trace
from dentview.networks import layout
from dentview.networks.layout import INPUT_SIZE, STRIDE, Output, enlarge

STRUCTURE_THRESHOLD = 0.45
LEAST_FAULT_SCORE = 0.2
STRETCH_LIMIT = 0.14  # of the logarithm; a quarter more is 0.22
LEAST_CONE_CUT_SHARE = 0.004


def _outlines(mask: NDArray[Any], least_pixels: float) -> list[shapely.Polygon]:
    return trace(mask, INPUT_SIZE, INPUT_SIZE, least_pixels)


def decode(output: Output) -> list[Mark]:
    labels = separate_teeth(output)
    nearest = grow(labels, True, 2)
    in_tooth, overlap = output.area(Label.TOOTH), output.probability("overlap") > 0.4
    structures = _structure_masks(output)
    marks = [Mark(Label.BONE, area) for area in _outlines(enlarge(output.area(Label.BONE)) > 0.5, 300)]
    unclaimed = np.ones((INPUT_SIZE, INPUT_SIZE), bool)
    for number, peaks in find_landmarks(output, labels).items():
        own = (nearest == number).astype(np.uint8)
        with_overlap = cv2.GaussianBlur(grow(own, overlap, 4).astype(np.float32), (0, 0), 0.8)
        mask = enlarge(np.minimum(with_overlap, in_tooth)) > 0.5
        outline = max(_outlines(mask, 100), key=lambda part: part.area, default=None)
        if outline is None:
            continue
        tooth = Mark(Label.TOOTH, shapely.Polygon(outline.exterior), _identity(output, labels == number))
        marks += [tooth, *_landmark_marks(output, tooth, peaks)]
        territory = (enlarge(cv2.GaussianBlur(own.astype(np.float32), (0, 0), 0.8)) > 0.45) & unclaimed
        unclaimed &= ~territory
        for label, structure in structures.items():
            marks += [Mark(label, area, tooth_id=tooth.id) for area in _outlines(structure & territory, 14)]
    for label in RESTORATIONS:  # pontics belong to no tooth
        marks += [Mark(label, area) for area in _outlines(structures[label] & unclaimed, 150)]
    return marks + _faults(output)


def _structure_masks(output: Output) -> dict[Label, NDArray[Any]]:
    chances = {label: enlarge(output.area(label)) for label in STRUCTURES}
    masks = {label: chance > STRUCTURE_THRESHOLD for label, chance in chances.items()}
    # Doubt about a restoration's material must not make it vanish.
    metal, tooth_coloured = (chances[label] for label in RESTORATIONS)
    restored = metal + tooth_coloured > 0.5
    masks = {label: mask & ~restored for label, mask in masks.items()}
    is_metal = cv2.blur(metal - tooth_coloured, (5, 5)) > 0
    return masks | dict(zip(RESTORATIONS, (restored & is_metal, restored & ~is_metal), strict=True))


def _identity(output: Output, cells: NDArray[Any]) -> Attributes:
    chances = dict(zip(layout.POSITIONS, layout.softmax(output.maps("position")[:, cells]).mean(1), strict=True))

    def kind(position: Position) -> str:
        return type_at(position.number) if position.number else position

    def chance_of_kind(position: Position) -> float:
        return float(sum(chance for other, chance in chances.items() if kind(other) == kind(position)))

    position = max(chances, key=lambda position: (chance_of_kind(position), chances[position]))
    jaw = Jaw.UPPER if output.maps("upper")[0, cells].mean() > 0 else Jaw.LOWER
    return Attributes(jaw=jaw, position=position, score=round(chance_of_kind(position), 2))


def _landmark_marks(output: Output, tooth: Mark, peaks: dict[tuple[Label, Side], Peak]) -> list[Mark]:
    marks = []
    for (label, side), peak in peaks.items():
        contact = contact_at(output, peak.place) if label is Label.CEJ else None
        attributes = Attributes(side=side, contact=contact, score=round(peak.heat, 2))
        marks.append(Mark(label, shapely.Point(peak.place * STRIDE), attributes, tooth.id))
    return marks


def _faults(output: Output) -> list[Mark]:
    cone_cut = float(layout.sigmoid(output.summary("cone_cut")))
    missed = _outlines(enlarge(output.area(Label.CONE_CUT)) > 0.5, LEAST_CONE_CUT_SHARE * INPUT_SIZE**2)
    marks = [Mark(Label.CONE_CUT, area, Attributes(score=round(cone_cut, 2))) for area in missed if cone_cut > 0.2]
    stretch = output.summary("stretch")
    beyond_limit = float(layout.sigmoid(40 * (abs(stretch) - STRETCH_LIMIT)))
    foreshortened = float(layout.sigmoid(output.summary("foreshortened")))
    scores = {"elongated": beyond_limit} if stretch > 0.05 else {"foreshortened": max(foreshortened, beyond_limit)}
    for kind, score in scores.items():
        if score > LEAST_FAULT_SCORE:
            marks.append(Mark(Label.FAULT, attributes=Attributes(kind=kind, score=round(score, 2))))
    return marks
