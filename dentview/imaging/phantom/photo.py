"""A drawn frontal photograph of retracted lips, teeth and gums, with its true marks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from dentview.domain.marks import Attributes, Jaw, Label, Mark, View
from dentview.imaging.phantom.front import Row, lay_out
from dentview.imaging.phantom.mouth import DRAWN

Pixels = NDArray[Any]
_COARSE = 2  # soft tissue is painted at this fraction of the size


@dataclass(frozen=True)
class DrawnPhoto:
    pixels: Pixels  # RGB, 8 bits
    marks: tuple[Mark, ...]


def photograph(
    seed: int,
    grades: Mapping[str, int] | None = None,
    *,
    brackets: bool = False,
    pigmented: bool = False,
    width: int = 768,
    exposure: int = 0,
) -> DrawnPhoto:
    """`grades` is keyed by site: those left out are healthy, and with None the seed chooses.

    Another `exposure` number gives the same mouth, framed and lit a little differently.
    """
    height = round(width * 2 / 3)
    random, camera = np.random.default_rng([seed, 0]), np.random.default_rng([seed, 1, exposure])
    mm = (random.uniform(54, 66) + camera.normal(0, 1)) / width
    origin = np.array([width / 2, height * 0.54]) + camera.normal(0, [0.9, 0.5]) / mm
    rows = lay_out(seed, grades)
    x = ((np.arange(width) + 0.5 - origin[0]) * mm).astype(np.float32)
    y = ((np.arange(height) + 0.5 - origin[1]) * mm).astype(np.float32)[:, None]

    coarse_x, coarse_y = x[::_COARSE] + mm / 2, y[::_COARSE] + mm / 2
    tissue = _lips(_gums(rows, coarse_x, coarse_y, pigmented, random), coarse_x, coarse_y, random)
    picture = cv2.resize(tissue, (width, height))
    enamel = _colour(236, 224, 200) + random.uniform(-1, 1) * _colour(6, 11, 22)
    for jaw in (Jaw.LOWER, Jaw.UPPER):  # the upper teeth bite over the lower
        _paint_teeth(picture, rows[jaw], x, y, enamel)
        if brackets:
            _paint_brackets(picture, rows[jaw], origin, mm)
    light = np.diag(camera.uniform(0.94, 1.04) * camera.uniform(0.98, 1.02, 3))
    picture = cv2.transform(cv2.GaussianBlur(picture, (3, 3), 0.6), light)
    grain = camera.integers(0, 5, (height, width), np.uint8)
    pixels = cv2.add(cv2.convertScaleAbs(picture), cv2.merge([grain] * 3))

    frame = shapely.box(0, 0, width, height)
    boxes = [
        mark.with_geometry(shapely.transform(mark.geometry, lambda points: points / mm + origin).intersection(frame))
        for row in rows.values()
        for mark in row.marks()
    ]
    return DrawnPhoto(pixels, (Mark(Label.VIEW, attributes=Attributes(kind=View.PHOTO.value), source=DRAWN), *boxes))


def _colour(red: float, green: float, blue: float) -> Pixels:
    return np.array([red, green, blue], np.float32)


def _step(values: Pixels, low: float, high: float) -> Pixels:
    return np.asarray(np.clip((values - low) / (high - low), 0, 1), np.float32)


def _mix(planes: Pixels, colour: Pixels, share: Pixels) -> None:
    planes += (colour[:, None, None] - planes) * share


def _texture(x: Pixels, y: Pixels, size_mm: float, random: np.random.Generator) -> Pixels:
    cells = random.standard_normal((round(40 / size_mm), round(60 / size_mm)), np.float32)
    return np.asarray(cv2.resize(cells, (len(x), len(y)), interpolation=cv2.INTER_CUBIC))


def _gums(rows: Mapping[Jaw, Row], x: Pixels, y: Pixels, pigmented: bool, random: np.random.Generator) -> Pixels:
    """Colour planes: coral near the teeth, darker mucosa beyond, and a red glossy rim where a site is inflamed."""
    upper, lower = rows[Jaw.UPPER], rows[Jaw.LOWER]

    def by_jaw(of_row: Any) -> Pixels:
        return np.asarray(np.where(y < 0, of_row(upper).astype(np.float32), of_row(lower).astype(np.float32)))

    beyond = np.abs(y) - by_jaw(lambda row: row.gum_line(x))
    above_necks = np.abs(y) - by_jaw(lambda row: row.neck_line(x))
    grade = by_jaw(lambda row: row.grade_at(x))
    broad, fine = _texture(x, y, 4, random), _texture(x, y, 0.45, random)
    coral = _colour(226, 142, 140) + random.uniform(-1, 1) * _colour(6, 12, 12) + random.normal(0, 4) * _colour(0, 0, 1)
    planes = np.tile(coral[:, None, None], (1, len(y), len(x)))
    _mix(planes, coral * _colour(0.9, 0.7, 0.76), _step(above_necks + 0.4 * broad, 3.5, 7))
    patches = _step(_texture(x, y, 2.6, random), -1.2, 1)
    if pigmented:  # melanin lies in the attached gum and spares the rim
        band = _step(beyond, 0.5, 2) * _step(above_necks, 5.5, 3.5)
        _mix(planes, _colour(112, 76, 74), 0.8 * patches * band)
    _mix(planes, _colour(196, 44, 58), _step(grade, 0, 4.4) ** 0.85 * _step(beyond - 0.3 * grade, 2.6, 0.4))
    roots = by_jaw(lambda row: 1 - row.across(x) ** 2) * _step(above_necks, 7, 1) * _step(above_necks, -1, 1.5)
    planes *= 0.95 + 0.05 * roots + 0.015 * broad + 0.012 * fine * _step(grade, 3, 0) - 0.1 * _step(beyond, 0.4, 0)
    gloss = _step(fine + broad + 0.3 * grade, 2, 3.4) * _step(np.abs(beyond - 1.6), 1.4, 0.3) * _step(np.abs(x), 18, 8)
    _mix(planes, _colour(255, 240, 238), 0.75 * gloss)
    _mix(planes, _colour(38, 12, 14), _step(beyond, -0.2, -0.9))
    return planes


def _lips(planes: Pixels, x: Pixels, y: Pixels, random: np.random.Generator) -> Pixels:
    """Adds the dark corners of the mouth, the lips and the skin. Returns rows of RGB."""
    reach = np.hypot(np.abs(x / 33) ** 1.5, np.abs((y + 1.2) / random.uniform(16.5, 19)) ** 1.3)
    planes *= 1 - 0.62 * _step(np.abs(x), 14, 31) ** 1.5
    planes *= 1 - 0.55 * _step(reach, 0.8, 1) ** 2
    lip = _colour(200, 108, 112) + random.uniform(-1, 1) * _colour(14, 14, 12)
    _mix(planes, lip, _step(reach, 0.99, 1.05))
    _mix(planes, _colour(255, 225, 222), 0.3 * _step(np.abs(reach - 1.1), 0.04, 0) * _step(np.abs(x), 24, 4))
    _mix(planes, random.uniform(0.6, 1) * _colour(226, 176, 150), _step(reach, 1.26, 1.4))
    return np.asarray(cv2.merge(list(planes)))


def _paint_teeth(picture: Pixels, row: Row, x: Pixels, y: Pixels, enamel: Pixels) -> None:
    neck, edge, across = (line(x).astype(np.float32) for line in (row.gum_line, row.edge_line, row.across))
    band = np.flatnonzero((row.outwards * y > edge.min() - 1) & (row.outwards * y < neck.max() + 0.5))
    lines = slice(band[0], band[-1] + 1)
    out = row.outwards * y[lines]
    along = _step((out - edge) / np.maximum(row.neck_line(x).astype(np.float32) - edge, 1), 0, 1)
    planes = np.tile(enamel[:, None, None], (1, *along.shape))
    _mix(planes, enamel * _colour(0.96, 0.87, 0.72), along**2 * (0.55 + 0.45 * _step(np.abs(x), 10, 17)))
    _mix(planes, enamel * _colour(0.8, 0.83, 0.9), 0.6 * _step(along, 0.16, 0))
    rounded = 1 - 0.14 * across**2 - 0.3 * across**16
    planes *= rounded * (1 - 0.68 * _step(np.abs(x), 13, 30) ** 1.3) * (1 - 0.16 * _step(neck - out, 0.5, 0))
    flash = np.exp(-(((across + x / 28) / 0.3) ** 2)) * _step(np.abs(x), 22, 6)
    _mix(planes, _colour(255, 255, 252), 0.8 * flash * _step(np.abs(along - 0.52), 0.25, 0.03) ** 2)
    inside = _step(neck - out, -0.05, 0.08) * _step(out - edge, -0.05, 0.08)
    shadow = 1 - 0.5 * _step(out - edge, -0.7, 0) * (out < edge + 0.1)
    picture[lines] = cv2.blendLinear(cv2.merge(list(planes)), picture[lines] * shadow[..., None], inside, 1 - inside)


def _paint_brackets(picture: Pixels, row: Row, origin: Pixels, mm: float) -> None:
    centres = np.array([(crown.centre, row.outwards * (0.45 * crown.neck + 0.55 * crown.edge)) for crown in row.crowns])
    centres = centres / mm + origin
    shades = [1 - 0.68 * _step(np.abs(np.array(crown.centre)), 13, 30) ** 1.3 for crown in row.crowns]
    for crown, centre, shade in zip(row.crowns, centres, shades, strict=True):
        half = np.array([min(0.24 * crown.width, 1.6), 1.3]) / mm
        for size, grey in ((1, 85), (0.85, 190), (0.4, 120)):
            first, second = (np.rint(centre + sign * half * [size, size**0.3]).astype(int) for sign in (-1, 1))
            cv2.rectangle(picture, first.tolist(), second.tolist(), (float(grey * shade),) * 3, cv2.FILLED)
    for thickness_mm, grey in ((0.45, 80), (0.15, 185)):
        cv2.polylines(
            picture, [np.rint(centres).astype(np.int32)], False, (grey,) * 3, max(1, round(thickness_mm / mm))
        )
