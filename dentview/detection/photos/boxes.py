"""From the photo network's maps to boxes with their numbers, sites and grades."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product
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
    margins = [(tooth,) for tooth in crowns]
    papillae = [pair for teeth in FRONT_TEETH.values() for pair in pairwise(t for t in teeth if t in crowns)]
    found: dict[str, Box] = {}
    for part, sites in ((GumPart.MARGIN, margins), (GumPart.PAPILLA, papillae)):
        pairs = product(sites, boxes_of(output, part.value, LEAST_SITE_PEAK))
        gains = [(box.peak * (MOST_SITE_DISTANCE - _distance(box, site, crowns)), site, box) for site, box in pairs]
        for gain, site, box in sorted(gains, key=lambda each: -each[0]):
            if gain > 0 and site_name(*site) not in found and box not in found.values():
                found[site_name(*site)] = box
    return found


def photo_marks(output: PhotoOutput) -> list[Mark]:
    crowns = numbered_crowns(output)
    marks = [
        Mark(Label.CROWN, shapely.box(*box.bounds), Attributes(tooth=tooth, score=round(box.peak, 2)))
        for tooth, box in crowns.items()
    ]
    return marks + [_gum(site, box) for site, box in _named_sites(output, crowns).items()]


def _distance(site: Box, teeth: tuple[int, ...], crowns: dict[int, Box]) -> float:
    """A margin lies at its crown's neck, and a papilla a little way down the gap between two."""
    own, is_margin = [crowns[tooth] for tooth in teeth], len(teeth) == 1
    neck = 1 if jaw_of(teeth[0]) is Jaw.UPPER else 3
    x = own[0].centre[0] if is_margin else (own[0].bounds[2] + own[1].bounds[0]) / 2
    y = np.mean([np.interp(0.02 if is_margin else 0.4, [0, 1], [box.bounds[neck], box.centre[1]]) for box in own])
    if not is_margin and own[1].bounds[0] - own[0].bounds[2] > 0.6 * min(box.width for box in own):
        return np.inf  # a gap as wide as that has no papilla
    return float(
        np.hypot(site.centre[0] - x, 0.7 * (site.centre[1] - y)) / np.mean([box.width for box in crowns.values()])
    )


def _gum(site: str, box: Box) -> Mark:
    steps = box.logits[MAPS["grade"]].reshape(2, GRADE_STEPS)[KINDS.index(part_of(site).value) - 1]
    grade = 1 + int((steps[1:] > 0).sum()) if steps[0] > 0 else 0
    score = round(float(sigmoid(abs(steps[0]) / TEMPERATURE)), 2)
    return Mark(
        Label.GUM, shapely.box(*box.bounds), Attributes(site=site, part=part_of(site), grade=grade, score=score)
    )
