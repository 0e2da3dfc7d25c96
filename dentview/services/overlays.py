"""A pure function from findings to the shapes that are drawn over an image."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely

from dentview.clinical.bone_loss import ToothBone
from dentview.clinical.findings import Findings
from dentview.clinical.gingiva import PAPER_SITES, GumSite, State, state_of
from dentview.clinical.gum_boxes import size_along, towards_root
from dentview.clinical.positioning.verdict import Positioning
from dentview.domain.geometry import unit, xy
from dentview.domain.marks import BOXES, LANDMARKS, LINES, STRUCTURES, GumPart, Label, Mark, Review, Side
from dentview.domain.scale import Scale
from dentview.domain.teeth import Notation, written
from dentview.imaging.painting import Shape
from dentview.services.gum_text import grade_text


@dataclass(frozen=True)
class Layer:
    caption: str
    colour: str
    fill: float = 0
    width: float = 1
    symbol: str = "circle"


PHOTO_LAYERS = {  # colours that stand out from gums and from teeth
    "inflamed": Layer("Inflamed", "#ffe119", 0, 3),
    "not_inflamed": Layer("Not inflamed", "#19d3c5", 0, 1.5),
    "unsure": Layer("Unsure", "#8468ff", 0, 2),
    "crown": Layer("Crowns", "#56b4e9"),
}
# Okabe and Ito's colours, lightened where a dark picture would swallow them.
LAYERS = {
    "tooth": Layer("Teeth", "#56b4e9", 0.05),
    "bone": Layer("Bone", "#e69f00", 0.07),
    "cej": Layer("CEJ", "#f0e442"),
    "crest": Layer("Crest", "#e69f00", symbol="triangle"),
    "apex": Layer("Apex", "#e0a0c8", symbol="diamond"),
    "lines": Layer("Bone-loss lines", "#ffffff"),
    "caries": Layer("Caries", "#ff7a33", 0.2, 2),
    "enamel": Layer("Enamel", "#2fd6a5", 0.13, 0),
    "dentine": Layer("Dentine", "#f0e442", 0.13, 0),
    "pulp": Layer("Pulp", "#e0609f", 0.22, 0),
    "metal_restoration": Layer("Metal", "#0072b2", 0.25, 0),
    "tooth_coloured_restoration": Layer("Tooth-coloured", "#9b8cff", 0.28, 0),
    "root_filling": Layer("Root filling", "#009e73", 0.35, 0),
    "cone_cut": Layer("Cone cut", "#9aa4b0", 0.15),
    "own": Layer("Measures, notes", "#7ff0e0", 0.08),
    **PHOTO_LAYERS,
}
DEFAULT_LAYERS = frozenset(LAYERS) - {"dentine"}
_EVIDENCE = "#ff7a33"


def layer_of(mark: Mark) -> str:
    if mark.label is Label.GUM:
        return state_of(mark).name.lower()
    return mark.label.value if mark.label in LAYERS else "own"


def measurement(mark: Mark, scale: Scale) -> str:
    points = shapely.get_coordinates(mark.geometry) * scale.proportions
    if mark.label is Label.ANGLE and len(points) >= 3:
        cosine = unit(points[0] - points[1]) @ unit(points[2] - points[1])
        return f"{np.degrees(np.arccos(np.clip(cosine, -1, 1))):.1f}°"
    length = float(np.hypot(*np.diff(points, axis=0).T).sum())
    mm = scale.mm(length)
    return f"{length:.0f} px" if mm is None else f"{mm:.2f} mm ({scale.basis.caption})"


def mark_shape(mark: Mark, scale: Scale) -> Shape:
    name = layer_of(mark)
    layer, confirmed, line = LAYERS[name], mark.review is not Review.PROPOSED, mark.label in LINES
    caption = measurement(mark, scale) if line else (mark.attributes.text or "")[:200]
    width = 2 if line else layer.width or confirmed
    anchor = shapely.get_coordinates(mark.geometry)[1] if mark.label is Label.ANGLE else None
    fill, keep_clear = layer.fill * (not line), mark.label in (Label.CARIES, *LANDMARKS)
    return Shape(mark.geometry, layer.colour, name, confirmed, fill, width, layer.symbol, caption, anchor, keep_clear)


def shown_marks(findings: Findings, paper_only: bool = False) -> list[Mark]:
    """Those with a shape. The paper's view leaves out the boxes away from 11 and 21."""

    def is_papers(box: Mark) -> bool:
        return str(box.attributes.site or box.attributes.tooth) in PAPER_SITES

    marks = [mark for mark in findings.marks if mark.geometry is not None]
    if paper_only and findings.is_photo:
        return [mark for mark in marks if mark.label not in BOXES or is_papers(mark)]
    return marks


def _box_shape(box: Mark, findings: Findings, notation: Notation) -> Shape:
    """A healthy site has no caption. The others' stand at the box's edge, clear of the gum that is judged."""
    shape = mark_shape(box, findings.facts.scale)
    if box.label is Label.CROWN:
        return replace(shape, caption=written(box.attributes.tooth, notation) if box.attributes.tooth else "?")
    site, anchor = GumSite(box), xy(box.geometry.centroid)
    if site.jaw:
        away = towards_root(site.jaw, findings.marks) * (-1 if box.attributes.part is GumPart.PAPILLA else 1)
        anchor = anchor + away * 0.58 * size_along(box, away)
    return replace(shape, caption="" if site.state is State.NOT_INFLAMED else grade_text(site), anchor=anchor)


def overlay(
    findings: Findings,
    layers: frozenset[str] = DEFAULT_LAYERS,
    notation: Notation = Notation.FDI,
    paper_only: bool = False,
) -> list[Shape]:
    order = {name: index for index, name in enumerate(["bone", "tooth", "crown", *STRUCTURES])}
    marks = sorted(shown_marks(findings, paper_only), key=lambda m: order.get(m.label, len(order)))
    scale, boxes = findings.facts.scale, BOXES if findings.is_photo else ()
    shapes = [
        _box_shape(mark, findings, notation) if mark.label in boxes else mark_shape(mark, scale) for mark in marks
    ]
    if paper_only and findings.paper_region:
        shapes.append(Shape(shapely.box(*findings.paper_region), "#14171b", "crown", width=2))
    for mark in marks:
        if mark.label is Label.CARIES and mark.proposal is not None:  # the model's outline beside the person's
            shapes.append(Shape(mark.proposal, "#ffd0b5", "caries", confirmed=False))
    for bone in findings.bone:
        shapes += _tooth_shapes(bone, findings.tooth_name(bone.tooth.mark.id, notation))
        if "dentine" in layers:
            dentine, layer = bone.tooth.mark.geometry.difference(bone.tooth.area(*STRUCTURES)), LAYERS["dentine"]
            shapes.append(Shape(dentine, layer.colour, "dentine", fill=layer.fill, width=0))
    return [shape for shape in shapes if shape.layer in layers and not shape.geometry.is_empty]


def _tooth_shapes(bone: ToothBone, name: str) -> Iterator[Shape]:
    tooth, white = bone.tooth, LAYERS["lines"].colour
    necks = [mark for side in Side if (mark := tooth.landmark(Label.CEJ, side))]
    if len(necks) == 2:
        confirmed = all(neck.review is not Review.PROPOSED for neck in necks)
        yield Shape(shapely.LineString([neck.geometry for neck in necks]), LAYERS["cej"].colour, "cej", confirmed)
    width = float(np.ptp(tooth.true(tooth.mark.geometry) @ tooth.across))
    for side, site in bone.sites.items():
        if site.root_line:
            yield Shape(shapely.LineString(site.root_line), "#aab4c0", "lines", site.reviewed)
        if site.level_line:
            inward = tooth.across * (1 if side is Side.LEFT else -1)
            anchor = site.level_line[1] + width * (0.17 * inward + 0.14 * tooth.axis) / tooth.scale.proportions
            caption = site.figures.replace(" · ", "\n")
            yield Shape(shapely.LineString(site.level_line), white, "lines", width=3, caption=caption, anchor=anchor)
    if necks:
        place = (
            (np.mean(tooth.points(Label.CEJ), 0) + tooth.centre) / 2
            if len(necks) == 1
            else np.mean(tooth.points(Label.CEJ), 0)
        )
        crown = float(((place - tooth.true(tooth.mark.geometry)) @ tooth.axis).max())
        caption = " · ".join(filter(None, [name.strip("–"), f"stage {bone.stage.name}" if bone.stage else ""]))
        point = shapely.Point((place - crown * tooth.axis) / tooth.scale.proportions)
        yield Shape(point, LAYERS["tooth"].colour, "tooth", symbol=None, caption=caption)


def positioning_overlay(findings: Findings, positioning: Positioning) -> list[Shape]:
    """The target filled, its neighbours outlined, and the evidence for each fault."""
    targets = {tooth.mark.id for tooth in positioning.targets}
    shapes = [
        Shape(tooth.mark.geometry, "#f0e442", "tooth", fill=0.16)
        if tooth.mark.id in targets
        else Shape(tooth.mark.geometry, "#e0a0c8", "tooth", confirmed=False)
        for tooth in findings.teeth
    ]
    for check in positioning.checks:
        if check.evidence is not None and not check.evidence.is_empty:
            caption = check.fault.caption if check.fault else f"{check.criterion.lower()}?"
            anchor = shapely.get_coordinates(check.evidence.representative_point())[0]
            anchor = 0.93 * anchor + 0.07 * np.array([findings.facts.width, findings.facts.height]) / 2
            fill = 0.25 if check.evidence.area else 0
            shapes.append(
                Shape(check.evidence, _EVIDENCE, "evidence", not check.undecided, fill, 4, None, caption, anchor)
            )
    return shapes
