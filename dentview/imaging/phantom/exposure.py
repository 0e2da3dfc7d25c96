"""Exposes a drawn mouth: attenuation, bone texture, blur and noise."""

import zlib
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from dentview.domain.anatomy import teeth_in
from dentview.domain.geometry import rings, union, valid_area
from dentview.domain.marks import Attributes, Jaw, Label, Mark, View, having
from dentview.domain.mounts import Slot
from dentview.domain.scale import Basis, Scale
from dentview.domain.teeth import jaw_of
from dentview.imaging.lesions import darken, proximal_lesion
from dentview.imaging.masks import fill
from dentview.imaging.phantom.mouth import DRAWN, Mouth, arch_marks, tooth_centres

RECEPTOR_MM = (37.0, 27.5)
_ATTENUATION = {
    Label.ENAMEL: 0.42,
    Label.PULP: -0.3,
    Label.METAL_RESTORATION: 3.0,
    Label.TOOTH_COLOURED_RESTORATION: 0.8,
    Label.ROOT_FILLING: 0.9,
}


@dataclass(frozen=True)
class Phantom:
    grey: NDArray[Any]  # 8 bits
    marks: tuple[Mark, ...]
    scale: Scale


def expose(mouth: Mouth, slot: Slot, mm_per_pixel: float = 0.04, exposure: int = 0) -> Phantom:
    """Another `exposure` number gives the same anatomy, placed and exposed a little differently."""
    random = np.random.default_rng([mouth.seed, zlib.crc32(slot.key.encode()), exposure])
    size_mm = np.array(RECEPTOR_MM[::-1] if slot.upright else RECEPTOR_MM)
    width, height = np.rint(size_mm / mm_per_pixel).astype(int).tolist()
    jaws = list(Jaw) if slot.view is View.BITEWING else [jaw_of(slot.teeth[0])]
    centres = tooth_centres(mouth, jaws[0])
    across = float(np.mean([centres[fdi] for fdi in slot.teeth if fdi in centres]))
    down = (
        0 if slot.view is View.BITEWING else (size_mm[1] / 2 - 1.3 - slot.upright) * (-1 if jaws[0] is Jaw.UPPER else 1)
    )
    centre = np.array([across, down]) + random.normal(0, [0.7, 0.2])
    tilt = np.radians(random.normal(0, 1.2))
    matrix = np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])

    def to_pixels(points: Any) -> Any:
        return ((points - centre) @ matrix + size_mm / 2) / mm_per_pixel

    anatomy = [mark for jaw in jaws for mark in arch_marks(mouth, jaw, across, size_mm[0] / 2 + 12)]
    marks = [mark.with_geometry(shapely.transform(mark.geometry, to_pixels)) for mark in anatomy]
    grey = _radiograph(marks, width, height, mm_per_pixel, random)
    for tooth in teeth_in(marks):
        if lesion := mouth.lesions.get(tooth.mark.attributes.fdi or 0):
            shadow = proximal_lesion(
                tooth, *lesion, np.random.default_rng([mouth.seed, tooth.mark.attributes.fdi or 0])
            )
            if shadow:
                darken(grey, shadow, tooth, random)
                marks.append(Mark(Label.CARIES, shadow.outline, Attributes(depth=lesion[1]), tooth.mark.id, DRAWN))
    view = Mark(Label.VIEW, attributes=Attributes(kind=slot.view.value), source=DRAWN)
    return Phantom(grey, (view, *_inside(marks, width, height)), Scale(mm_per_pixel, basis=Basis.DETECTOR))


def _inside(marks: list[Mark], width: int, height: int) -> list[Mark]:
    frame = shapely.box(0, 0, width, height)
    clipped = [mark.with_geometry(mark.geometry.intersection(frame)) for mark in marks]
    return [mark for mark in clipped if not mark.geometry.is_empty]


def _radiograph(marks: list[Mark], width: int, height: int, mm: float, random: np.random.Generator) -> NDArray[Any]:
    margin = round(2 / mm)  # so that a tooth cut by the edge keeps its thickness there
    shape = (height + 2 * margin, width + 2 * margin)

    def mask(area: Any) -> NDArray[Any]:
        return fill([ring + margin for ring in rings(valid_area(area))], shape[1], shape[0])

    def area_of(label: Label) -> NDArray[Any]:
        return mask(union(mark.geometry for mark in having(marks, label)))

    def blurred(values: NDArray[Any], sigma_mm: float) -> NDArray[Any]:
        return cv2.GaussianBlur(values.astype(np.float32), (0, 0), sigma_mm / mm)

    def depth_mm(inside: NDArray[Any]) -> NDArray[Any]:
        return cv2.distanceTransform(inside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) * np.float32(mm)

    def texture(size_mm: float, stretch: float = 1) -> NDArray[Any]:
        cells = [
            max(2, round(side * mm / size)) for side, size in zip(shape, (size_mm, size_mm * stretch), strict=True)
        ]
        return cv2.resize(random.standard_normal(cells, np.float32), shape[::-1], interpolation=cv2.INTER_CUBIC)

    teeth = area_of(Label.TOOTH)
    within, beyond, under_crest = depth_mm(teeth), depth_mm(~teeth), depth_mm(area_of(Label.BONE))
    thickness = np.sqrt(1 - (1 - np.minimum(within / 2.6, 1)) ** 2)
    trabeculae = sum(np.exp(-3 * texture(size, 1.25) ** 2) - 0.42 for size in (0.5, 0.85, 1.4))
    bone = np.minimum(under_crest / 0.15, 1) * (0.2 + 0.33 * (1 - np.exp(-under_crest / 3.5)))
    bone *= 1 + 0.1 * texture(5) + random.uniform(0.1, 0.17) * trabeculae * (1 - 0.65 * thickness)
    ligament = np.exp(-(((beyond - 0.1) / 0.11) ** 2)) * (beyond > 0)
    lamina_dura = np.exp(-(((beyond - 0.38) / 0.15) ** 2))
    bone *= (1 - 0.55 * thickness) * (1 - 0.45 * ligament + 0.32 * lamina_dura)

    attenuation = 0.09 + 0.015 * texture(9) + bone + thickness * (0.74 + 0.025 * texture(2))
    for label, strength in _ATTENUATION.items():
        attenuation += strength / 255 * blurred(area_of(label), 0.13 if label in (Label.ENAMEL, Label.PULP) else 0.04)
    brightness = 1.08 * (1 - np.exp(-random.uniform(1.05, 1.3) * blurred(attenuation, 0.05)))
    brightness += random.uniform(0.008, 0.015) * texture(1.3 * mm)
    return np.ascontiguousarray(np.clip(255 * brightness, 0, 255).astype(np.uint8)[margin:-margin, margin:-margin])
