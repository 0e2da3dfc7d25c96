"""Caries marks from a stored probability map. Needs no torch, so a slider can call it."""

from collections.abc import Sequence

import cv2
import numpy as np

from dentview.domain.anatomy import teeth_in
from dentview.domain.geometry import polygons, rings
from dentview.domain.marks import RESTORATIONS, Attributes, Label, Mark
from dentview.domain.readings import ImageFacts, ModelReading
from dentview.imaging.masks import fill, trace
from dentview.networks.layout import INPUT_SIZE, enlarge

DEFAULT_THRESHOLD = 0.65  # the lowest with the best F1 in a sweep on left-out training images
# Shares of the threshold. The map fades slowly over a diffuse lesion, whose faint part counts, and leaves a thin halo
# around a crisp one, which does not.
FAINT_SHARE, CORE_SHARE = 0.05, 0.77
_HALO = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
_LEAST_PIXELS = 12  # at the network's input size


def caries_marks(reading: ModelReading, anatomy: Sequence[Mark], facts: ImageFacts, threshold: float) -> list[Mark]:
    """One mark per blob and tooth. A blob that touches neither enamel nor dentine is dropped."""
    if reading.caries_map is None or reading.caries_map.max() < 255 * threshold:
        return []
    chance = enlarge(reading.caries_map)
    to_map = INPUT_SIZE / np.array([facts.width, facts.height])
    teeth, marks = teeth_in(anatomy), []
    faint = cv2.erode((chance > 255 * threshold * FAINT_SHARE).astype(np.uint8), _HALO) > 0
    for blob in trace(faint | (chance >= 255 * threshold * CORE_SHARE), facts.width, facts.height, _LEAST_PIXELS):
        for tooth in sorted(teeth, key=lambda tooth: -blob.intersection(tooth.mark.geometry).area):
            part = max(polygons(blob.intersection(tooth.mark.geometry)), key=lambda part: part.area, default=None)
            if part is None or part.area * to_map.prod() < _LEAST_PIXELS or part.area < 0.2 * blob.area:
                continue
            if part.difference(tooth.area(Label.PULP, Label.ROOT_FILLING, *RESTORATIONS)).area < 0.05 * part.area:
                continue
            inside = fill([ring * to_map for ring in rings(part)], INPUT_SIZE, INPUT_SIZE)
            if np.count_nonzero(chance[inside > 0] >= 255 * threshold) < _LEAST_PIXELS:
                continue
            _, peak, _, (x, y) = cv2.minMaxLoc(chance, inside)
            # Named after its peak, a lesion keeps its identity while the threshold moves.
            name = f"caries-{x}-{y}-{tooth.mark.id[:8]}"
            score = Attributes(score=round(peak / 255, 2))
            marks.append(Mark(Label.CARIES, part, score, tooth.mark.id, reading.source, id=name))
            blob = blob.difference(part)
    return marks
