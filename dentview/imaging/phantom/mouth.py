"""A drawn dentition in millimetres: x from the midline, y down from the occlusal plane."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely

from dentview.domain.geometry import Vector, valid_area
from dentview.domain.marks import Attributes, Contact, Depth, Jaw, Label, Mark, Position, Side, Source
from dentview.domain.teeth import ARCHES, PERMANENT, is_patients_right
from dentview.imaging.phantom.shapes import ToothShape, draw_tooth

DRAWN = Source("drawn phantom")
HEALTHY_LEVEL_MM = 1.0


@dataclass(frozen=True)
class Mouth:
    """Keyed by FDI number. Levels are from CEJ to crest, left and right in the picture."""

    seed: int
    levels_mm: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    treatments: Mapping[int, str] = field(default_factory=dict)
    lesions: Mapping[int, tuple[Side, Depth]] = field(default_factory=dict)
    missing: frozenset[int] = frozenset({18, 28, 38, 48})


def random_mouth(seed: int) -> Mouth:
    random = np.random.default_rng(seed)
    usual = random.choice([1.0, 1.2, 2.0, 3.0, 4.5])
    levels, treatments, lesions = {}, {}, {}
    for arch in ARCHES.values():
        septa = usual * np.exp(random.normal(0, 0.28, len(arch) + 1))
        for index, fdi in enumerate(arch):
            left, right = np.clip(septa[index : index + 2] + (random.random(2) < 0.08) * random.uniform(1, 3), 0.6, 8)
            levels[fdi] = (float(left), float(right))
            if random.random() < 0.3:
                treatments[fdi] = str(random.choice(["amalgam", "composite", "crown"] if fdi % 10 > 3 else ["crown"]))
            elif random.random() < 0.12:
                lesions[fdi] = (list(Side)[random.integers(2)], list(Depth)[random.integers(1, 5)])
    missing = frozenset(fdi for fdi in PERMANENT if random.random() < (0.75 if fdi % 10 == 8 else 0.04))
    return Mouth(seed, levels, treatments, lesions, missing)


def arch_marks(mouth: Mouth, jaw: Jaw, near: float, reach: float) -> list[Mark]:
    """The bone of one jaw, and its teeth within `reach` millimetres of x = `near`."""
    marks: list[Mark] = []
    crest_line: list[Vector] = []
    for fdi, (shape, centre) in _layout(mouth, jaw).items():
        if abs(centre - near) > reach:
            continue
        place = _placing(fdi, jaw, shape, centre, mouth.seed)
        levels = dict(zip(Side, mouth.levels_mm.get(fdi, (HEALTHY_LEVEL_MM,) * 2), strict=True))
        if fdi in mouth.missing:
            crest_line.append(place(np.array([[0, shape.crown_height + max(levels.values()) + 2]]))[0])
            continue
        crest_line += [place(shape.surface(side, level)[None])[0] for side, level in levels.items()]
        marks += _tooth_marks(mouth, fdi, jaw, shape, levels, place)
    depth = -60 if jaw is Jaw.UPPER else 60
    ends = [(120, crest_line[-1][1]), (120, depth), (-120, depth), (-120, crest_line[0][1])]
    return [Mark(Label.BONE, valid_area(shapely.Polygon([*crest_line, *ends])), source=DRAWN), *marks]


def tooth_centres(mouth: Mouth, jaw: Jaw) -> dict[int, float]:
    return {fdi: centre for fdi, (_, centre) in _layout(mouth, jaw).items()}


def _layout(mouth: Mouth, jaw: Jaw) -> dict[int, tuple[ToothShape, float]]:
    shapes = [draw_tooth(fdi, np.random.default_rng([mouth.seed, fdi])) for fdi in ARCHES[jaw]]
    edges = np.cumsum([0, *(shape.width for shape in shapes)])
    centres = (edges[:-1] + edges[1:]) / 2 - edges[8]
    return dict(zip(ARCHES[jaw], zip(shapes, centres.tolist(), strict=True), strict=True))


def _placing(fdi: int, jaw: Jaw, shape: ToothShape, centre: float, seed: int) -> Any:
    random = np.random.default_rng([seed, fdi, 1])
    tilt = np.radians(random.normal(0, 1) + (0.6 * (fdi % 10)) * (-1 if is_patients_right(fdi) else 1))
    matrix = np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])
    pivot = np.array([0, 0.35 * shape.crown_height])
    shift = pivot + np.array([centre, 0.7 + random.uniform(0, 0.3)])
    return lambda points: ((points - pivot) @ matrix + shift) * [1, -1 if jaw is Jaw.UPPER else 1]


def _tooth_marks(
    mouth: Mouth, fdi: int, jaw: Jaw, shape: ToothShape, levels: dict[Side, float], place: Any
) -> list[Mark]:
    identity = Attributes(jaw=jaw, position=Position(str(fdi % 10)), fdi=fdi)
    tooth = Mark(Label.TOOTH, shapely.transform(shape.outline, place), identity, source=DRAWN)

    def part(label: Label, geometry: Any, attributes: Attributes = Attributes()) -> Mark:
        return Mark(label, shapely.transform(geometry, place), attributes, tooth.id, DRAWN)

    structures = shape.structures(mouth.treatments.get(fdi, ""), list(Side)[fdi % 2])
    marks = [tooth, *(part(label, valid_area(area.buffer(-0.005, 1))) for label, area in structures.items())]
    arch = ARCHES[jaw]
    for side, step in ((Side.LEFT, -1), (Side.RIGHT, 1)):
        beside = arch.index(fdi) + step
        touching = 0 <= beside < len(arch) and arch[beside] not in mouth.missing
        contact = Contact.OPEN if touching else Contact.FREE
        marks += [
            part(Label.CEJ, shapely.Point(shape.surface(side, 0)), Attributes(side=side, contact=contact)),
            part(Label.CREST, shapely.Point(shape.surface(side, levels[side])), Attributes(side=side)),
            part(Label.APEX, shapely.Point(shape.apices[side]), Attributes(side=side)),
        ]
    return marks
