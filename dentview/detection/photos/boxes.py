"""From the photo network's maps to boxes with their numbers, sites and grades."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from statistics import fmean
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from dentview.clinical.gingiva import part_of, site_name
from dentview.domain.geometry import Vector
from dentview.domain.marks import Attributes, GumPart, Jaw, Label, Mark
from dentview.domain.teeth import FRONT_TEETH, jaw_of
from dentview.networks.layout import sigmoid, softmax
from dentview.networks.photo_layout import (
    BOX_UNIT,
    CELL_X,
    CELL_Y,
    GRADE_STEPS,
    KINDS,
    MAPS,
    TEETH,
    PhotoOutput,
    closeness,
)

LEAST_CROWN_PEAK, LEAST_SITE_PEAK = 0.25, 0.22
MOST_SITE_DISTANCE = 0.75  # from where its crowns put it, in crown widths
WIDEST_GAP = 0.6  # of a crown's width; a wider one has no papilla
TEMPERATURE = 1.6  # the network is that much too sure of itself on left-out photographs
_MOST_BOXES = 24  # of one kind


@dataclass(frozen=True, eq=False)
class Box:
    bounds: Vector
    peak: float
    logits: NDArray[Any]  # every map's mean around the centre

    @property
    def centre(self) -> Vector:
        return np.asarray((self.bounds[:2] + self.bounds[2:]) / 2)

    @property
    def width(self) -> float:
        return float(self.bounds[2] - self.bounds[0])


def boxes_of(output: PhotoOutput, kind: str, least_peak: float) -> list[Box]:
    index = KINDS.index(kind)
    heat = sigmoid(output.maps[index])
    left, top, right, bottom = BOX_UNIT * output.maps[MAPS["edges"]][4 * index : 4 * index + 4]
    bounds = np.stack([CELL_X - left, CELL_Y - top, CELL_X + right, CELL_Y + bottom])
    peaks = np.argwhere(
        (heat >= cv2.dilate(heat, np.ones((3, 3)))) & (heat > least_peak) & (left + right > 2) & (top + bottom > 2)
    )
    boxes: list[Box] = []
    for row, column in sorted(peaks, key=lambda cell: -heat[*cell])[:_MOST_BOXES]:
        weights = closeness(bounds[:, row, column]) ** 2 * heat
        weights[row, column] += 1e-6
        weights /= weights.sum()
        box = Box((bounds * weights).sum((1, 2)), float(heat[row, column]), (output.maps * weights).sum((1, 2)))
        if not any((abs(box.centre - kept.centre) < 0.3 * (kept.bounds[2:] - kept.bounds[:2])).all() for kept in boxes):
            boxes.append(box)
    return boxes


def numbered_crowns(output: PhotoOutput) -> dict[int, Box]:
    crowns = sorted(boxes_of(output, "crown", LEAST_CROWN_PEAK), key=lambda box: box.centre[0])
    numbered: dict[int, Box] = {}
    chances = [dict(zip(TEETH, softmax(box.logits[MAPS["tooth"]]), strict=True)) for box in crowns]
    for teeth in FRONT_TEETH.values():
        own = [
            (box, each) for box, each in zip(crowns, chances, strict=True) if sum(map(each.__getitem__, teeth)) > 0.5
        ]
        gains = [[box.peak * (each[tooth] + 0.15) for tooth in teeth] for box, each in own]
        numbered |= {teeth[place]: own[index][0] for index, place in _best_in_order(gains)}
    return numbered


def _best_in_order(gains: list[list[float]]) -> tuple[tuple[int, int], ...]:
    """Pairs of row and column, both rising, with the greatest sum. So no number comes twice or out of turn."""

    @cache
    def best(row: int, column: int) -> tuple[float, tuple[tuple[int, int], ...]]:
        if row == len(gains) or column == len(gains[0]):
            return 0, ()
        gain, pairs = best(row + 1, column + 1)
        return max((gain + gains[row][column], ((row, column), *pairs)), best(row + 1, column), best(row, column + 1))

    return best(0, 0)[1]


def _named_sites(output: PhotoOutput, crowns: dict[int, Box]) -> dict[str, Box]:
    margins = {site_name(tooth): _neck(tooth, box, 0.02) for tooth, box in crowns.items()}
    papillae = {
        site_name(first, second): (
            (a.bounds[2] + b.bounds[0]) / 2,
            (_neck(first, a, 0.4)[1] + _neck(second, b, 0.4)[1]) / 2,
        )
        for teeth in FRONT_TEETH.values()
        for (first, a), (second, b) in pairwise((tooth, crowns[tooth]) for tooth in teeth if tooth in crowns)
        if b.bounds[0] - a.bounds[2] < WIDEST_GAP * min(a.width, b.width)
    }
    found: dict[str, Box] = {}
    width = fmean(box.width for box in crowns.values()) if crowns else 1
    for part, places in ((GumPart.MARGIN, margins), (GumPart.PAPILLA, papillae)):
        gains = []
        for box in boxes_of(output, part.value, LEAST_SITE_PEAK):
            across, down = box.centre.tolist()
            distances = {site: math.hypot(across - x, 0.7 * (down - y)) / width for site, (x, y) in places.items()}
            gains += [(box.peak * (MOST_SITE_DISTANCE - distance), site, box) for site, distance in distances.items()]
        for gain, site, box in sorted(gains, key=lambda each: -each[0]):
            if gain > 0 and site not in found and box not in found.values():
                found[site] = box
    return found


def _neck(tooth: int, crown: Box, inwards: float) -> tuple[float, float]:
    """The middle of the crown's edge at the gum, moved by a share of the way to its centre."""
    (x, y), edge = crown.centre.tolist(), float(crown.bounds[1 if jaw_of(tooth) is Jaw.UPPER else 3])
    return x, edge + inwards * (y - edge)


def photo_marks(output: PhotoOutput) -> list[Mark]:
    crowns = numbered_crowns(output)
    marks = [
        Mark(Label.CROWN, shapely.box(*box.bounds), Attributes(tooth=tooth, score=round(box.peak, 2)))
        for tooth, box in crowns.items()
    ]
    return marks + [_gum(site, box) for site, box in _named_sites(output, crowns).items()]


def _gum(site: str, box: Box) -> Mark:
    steps = box.logits[MAPS["grade"]].reshape(2, GRADE_STEPS)[KINDS.index(part_of(site).value) - 1]
    grade = 1 + int((steps[1:] > 0).sum()) if steps[0] > 0 else 0
    score = round(float(sigmoid(abs(steps[0]) / TEMPERATURE)), 2)
    return Mark(
        Label.GUM, shapely.box(*box.bounds), Attributes(site=site, part=part_of(site), grade=grade, score=score)
    )
