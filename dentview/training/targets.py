"""Marks, seen through a warp, as the maps that the network should produce."""

from collections.abc import Iterable, Sequence
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from dentview.domain.geometry import polygons, rings
from dentview.domain.marks import LANDMARKS, RESTORATIONS, Jaw, Label, Mark, having
from dentview.imaging.masks import fill
from dentview.networks import layout
from dentview.networks.layout import INPUT_SIZE, MAP_SIZE, MAPS, STRIDE
from dentview.training.sensors import smooth_noise
from dentview.training.warp import Warp

CORE_DEPTH = 3.5  # map cells from a tooth's edge to where its core is full
_ROWS, _COLUMNS = (np.mgrid[:MAP_SIZE, :MAP_SIZE] + 0.5).astype(np.float32)


def to_map(mask: NDArray[Any]) -> NDArray[Any]:
    """The share of each map cell that a mask covers."""
    return cv2.resize(mask, (MAP_SIZE, MAP_SIZE), interpolation=cv2.INTER_AREA) * np.float32(1 / 255)


def _mask(marks: Iterable[Mark], warp: Warp) -> NDArray[Any]:
    mask = np.zeros((INPUT_SIZE, INPUT_SIZE), np.uint8)
    for part in (part for mark in marks for part in polygons(mark.geometry)):
        mask |= fill([warp.points(ring) for ring in rings(part)], INPUT_SIZE, INPUT_SIZE)
    return mask


def draw_targets(
    marks: Sequence[Mark], warp: Warp, exposed: NDArray[Any], random: np.random.Generator
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The maps, and where caries is known. `exposed` masks the part that shows anatomy.

    Jaw, position and contact are left at zero where they are unknown.
    """
    maps = np.zeros((layout.MAP_CHANNELS, MAP_SIZE, MAP_SIZE), np.float32)
    labels: list[Label] = [label for label in layout.AREAS if label is not Label.TOOTH]
    masks = {label: _mask(having(marks, label), warp) for label in labels}
    restored = masks[RESTORATIONS[0]] | masks[RESTORATIONS[1]]
    for label in (Label.ENAMEL, Label.PULP):
        masks[label] &= ~restored
    for label, mask in masks.items():
        maps[layout.AREAS.index(label)] = to_map(mask & exposed)
    _draw_teeth(maps, having(marks, Label.TOOTH), warp, exposed)
    _draw_points(maps, having(marks, *LANDMARKS), warp, exposed)

    lesions = having(marks, Label.CARIES)
    sure = _mask([mark for mark in lesions if mark.attributes.certainty != "doubt"], warp)
    doubtful = _mask([mark for mark in lesions if mark.attributes.certainty == "doubt"], warp)
    if sure.any():
        sure = _as_another_reader_would_draw(sure, random)
    covered = to_map(sure & exposed)
    # A lesion thinner than a cell fills none, and would never reach the threshold.
    maps[MAPS["caries"]] = covered / np.maximum(cv2.dilate(covered, np.ones((3, 3))), 0.3)
    return maps, 1 - to_map(cv2.dilate(doubtful, np.ones((7, 7), np.uint8)) & ~sure)


def lesion_weights(caries: NDArray[Any]) -> NDArray[Any]:
    """How much each cell counts. By area alone, one deep lesion would outweigh twenty early ones."""
    nearby = cv2.boxFilter(caries, -1, (9, 9), normalize=False)
    return np.asarray(1 + caries * (1.5 + 50 / (nearby + 3)))


def _as_another_reader_would_draw(mask: NDArray[Any], random: np.random.Generator) -> NDArray[Any]:
    """Mask augmentation: a random dilation and an elastic shift of the outline alone."""
    side = 3 if random.random() < 0.15 else 1
    rows, columns = np.mgrid[:INPUT_SIZE, :INPUT_SIZE].astype(np.float32)
    x, y = (grid + 0.8 * smooth_noise(16, INPUT_SIZE, INPUT_SIZE, random) for grid in (columns, rows))
    return cv2.remap(cv2.dilate(mask, np.ones((side, side), np.uint8)), x, y, cv2.INTER_LINEAR)


def _draw_teeth(maps: NDArray[Any], teeth: Sequence[Mark], warp: Warp, exposed: NDArray[Any]) -> None:
    masks = [_mask([tooth], warp) & exposed for tooth in teeth]
    covered, overlap = np.zeros((2, INPUT_SIZE, INPUT_SIZE), np.uint8)
    for mask in masks:
        overlap |= covered & mask
        covered |= mask
    maps[layout.AREAS.index(Label.TOOTH)] = to_map(covered)
    maps[MAPS["overlap"]] = to_map(overlap)
    for tooth, mask in zip(teeth, masks, strict=True):
        alone = np.ascontiguousarray((mask & ~overlap)[1::2, 1::2])
        depth = cv2.distanceTransform(alone, cv2.DIST_L2, 3) * (2 / STRIDE / CORE_DEPTH)
        core = cv2.resize(np.minimum(depth, 1), (MAP_SIZE, MAP_SIZE), interpolation=cv2.INTER_AREA)
        maps[MAPS["core"]] = np.maximum(maps[MAPS["core"]], core)
        inside = core > 0.15
        if not inside.any():
            continue
        for axis, grid in enumerate((_COLUMNS, _ROWS)):
            maps[MAPS["centre"].start + axis][inside] = (grid[inside].mean() - grid[inside]) / layout.CENTRE_UNIT
        # The jaw is read from the way the crown points, so it holds in upright pictures only.
        if tooth.attributes.jaw and not (warp.upside_down or warp.sideways):
            maps[MAPS["upper"].start][inside] = 1 if tooth.attributes.jaw is Jaw.UPPER else -1
        if tooth.attributes.position in layout.POSITIONS:
            maps[MAPS["position"].start + layout.POSITIONS.index(tooth.attributes.position)][inside] = 1


def _draw_points(maps: NDArray[Any], points: Sequence[Mark], warp: Warp, exposed: NDArray[Any]) -> None:
    places = warp.points(shapely.get_coordinates([mark.geometry for mark in points]))
    steps = _COLUMNS[0]
    for mark, (x, y) in zip(points, places, strict=True):
        side = mark.attributes.side
        if side is None or not (0 <= x < INPUT_SIZE and 0 <= y < INPUT_SIZE and exposed[int(y), int(x)]):
            continue
        across, down = (np.exp(-0.5 * ((steps - at / STRIDE) / layout.POINT_SIGMA) ** 2) for at in (x, y))
        spot = np.outer(down, across)
        spot[spot < 1e-3] = 0  # denormal numbers slow the CPU down
        site = layout.SITES.index((mark.label, side.opposite if warp.mirrored else side))
        channel = maps[MAPS["points"].start + site]
        np.maximum(channel, spot, out=channel)
        if mark.attributes.contact:
            maps[MAPS["contact"].start + layout.CONTACTS.index(mark.attributes.contact)] += spot
