"""One image's findings as plain data, for findings.json and findings.csv."""

from collections.abc import Iterator, Sequence
from typing import Any

from dentview.clinical.bone_loss import Site, ToothBone
from dentview.clinical.caries import Lesion
from dentview.clinical.findings import Findings
from dentview.clinical.gingiva import GumSite, paper_sites, summarise
from dentview.clinical.positioning.faults import Technique
from dentview.clinical.positioning.verdict import Positioning
from dentview.domain.marks import Attributes, Label, Mark, having

CSV_COLUMNS = [
    "image",
    "view",
    "finding",
    "group_id",
    "tooth",
    "number_assumed",
    "jaw",
    "position",
    "side",
    "surface",
    "bone_level_mm",
    "scale_basis",
    "rbl_percent",
    "estimated_rbl_percent",
    "stage",
    "tooth_stage",
    "confidence",
    "enamel_share",
    "dentine_share",
    "depth",
    "iccms",
    "severity",
    "verdict",
    "faults",
    "note",
    "site",
    "part",
    "grade",
    "state",
    "inflamed_sites",
    "not_inflamed_sites",
    "unsure_sites",
    "inflamed_percent",
    "mean_grade",
]


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def exported_marks(findings: Findings) -> tuple[Mark, ...]:
    """The marks, with the depths and fault tags that follow from them."""
    depths = {lesion.mark.id: lesion.depth for lesion in findings.lesions}
    marks = [mark.with_attributes(depth=depths[mark.id]) if mark.id in depths else mark for mark in findings.marks]
    tagged = {tag.attributes.kind for tag in having(marks, Label.FAULT)}
    faults = findings.positioning.faults if findings.positioning else []
    return (
        *marks,
        *(Mark(Label.FAULT, attributes=Attributes(kind=fault.value)) for fault in faults if fault not in tagged),
    )


def image_data(name: str, findings: Findings) -> dict[str, Any]:
    facts, slot = findings.facts, findings.numbering.slot
    groups = {tooth.id: group for group, tooth in enumerate(having(findings.marks, Label.TOOTH), 1)}
    return {
        "image": name,
        "width": facts.width,
        "height": facts.height,
        "view": findings.view,
        "note": findings.refusal,
        "mm_per_pixel": facts.scale.mm_per_pixel,
        "scale_basis": facts.scale.basis,
        "slot": slot and slot.key,
        "teeth": [_identity(findings, bone.tooth.mark.id, groups) | _tooth(findings, bone) for bone in findings.bone],
        "lesions": [
            _identity(findings, each.mark.tooth_id, groups) | _lesion(findings, each) for each in findings.lesions
        ],
        "positioning": findings.positioning and _positioning(findings.positioning),
        "gums": _gums(findings) if findings.gums else None,
    }


def _gums(findings: Findings) -> dict[str, Any]:
    crowns = [
        {"tooth": crown.attributes.tooth, "confidence": crown.attributes.score, "box": _box(crown.geometry.bounds)}
        for crown in having(findings.marks, Label.CROWN)
    ]
    region = {"box": findings.paper_region and _box(findings.paper_region)} | _gum_summary(paper_sites(findings.gums))
    sites = [_gum_site(site) for site in findings.gums]
    return _gum_summary(findings.gums) | {"paper_region": region, "sites": sites, "crowns": crowns}


def _box(bounds: Sequence[float]) -> list[float]:
    return [round(edge, 2) for edge in bounds]


def _gum_summary(sites: Sequence[GumSite]) -> dict[str, Any]:
    summary = summarise(sites)
    return {
        "inflamed_sites": summary.inflamed,
        "not_inflamed_sites": summary.not_inflamed,
        "unsure_sites": summary.unsure,
        "inflamed_percent": _rounded(summary.inflamed_percent, 1),
        "mean_grade": _rounded(summary.mean_grade, 2),
    }


def _gum_site(site: GumSite) -> dict[str, Any]:
    attributes = site.mark.attributes
    return {
        "site": site.name,
        "jaw": site.jaw,
        "part": attributes.part,
        "grade": site.grade,
        "state": site.state,
        "confidence": attributes.score,
        "box": _box(site.mark.geometry.bounds),
    }


def _identity(findings: Findings, tooth_id: str | None, groups: dict[str, int]) -> dict[str, Any]:
    number = findings.numbering.numbers.get(tooth_id or "")
    return {
        "group_id": groups.get(tooth_id or ""),
        "tooth": number and number.fdi,
        "number_assumed": number and number.assumed,
    }


def _tooth(findings: Findings, bone: ToothBone) -> dict[str, Any]:
    mark = bone.tooth.mark
    surfaces = findings.surfaces(bone.tooth)
    return {
        "jaw": mark.attributes.jaw,
        "position": mark.attributes.position,
        "rbl_percent": _rounded(bone.percent, 1),
        "stage": None if bone.stage is None else bone.stage.caption,
        "note": bone.not_staged,
        "sites": [
            _site(bone, site) | {"surface": findings.side_name(mark.id, side)} for side, site in bone.sites.items()
        ],
        "surfaces": {findings.side_name(mark.id, surface.side): state for surface, state in surfaces.items()},
    }


def _site(bone: ToothBone, site: Site) -> dict[str, Any]:
    remarks = [*site.remarks, *filter(None, [bone.not_staged])]
    staged = site.stage is not None and not bone.not_staged
    if staged and site.level_mm is None:
        remarks.append("no scale: 1.5 mm judged from typical lengths")
    return {
        "side": site.side,
        "bone_level_mm": _rounded(site.level_mm, 2),
        "rbl_percent": _rounded(site.percent, 1),
        "estimated_rbl_percent": _rounded(site.estimated_percent, 1),
        "stage": site.stage.caption if staged and site.stage is not None else None,
        "note": "; ".join(remarks) or None,
    }


def _lesion(findings: Findings, lesion: Lesion) -> dict[str, Any]:
    return {
        "surface": lesion.surface and findings.side_name(lesion.mark.tooth_id, lesion.surface.side),
        "confidence": lesion.mark.attributes.score,
        "enamel_share": round(lesion.enamel_share, 2),
        "dentine_share": round(lesion.dentine_share, 2),
        "depth": lesion.depth if lesion.depth_is_stated or not lesion.named else lesion.named,
        "iccms": lesion.iccms,
        "severity": lesion.severity,
        "note": lesion.caveat,
    }


def _positioning(positioning: Positioning) -> dict[str, Any]:
    checks = [
        {"criterion": check.criterion, "outcome": check.outcome, "detail": check.detail, "fault": check.fault}
        | ({"cause": check.fault.cause, "next_time": check.fault.remedy(Technique.PARALLELING)} if check.fault else {})
        for check in positioning.checks
    ]
    return {
        "verdict": positioning.verdict,
        "good_or_bad": positioning.two_class,
        "faults": positioning.faults,
        "checks": checks,
    } | ({"opinion": positioning.opinion} if positioning.opinion else {})


def csv_records(data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A row for the image, then one for each side of each tooth, each lesion and each gum site."""
    common = {name: data[name] for name in ("image", "view", "scale_basis")}
    positioning = data["positioning"] or {"verdict": None, "faults": []}
    verdict = {"verdict": positioning["verdict"], "faults": " ".join(positioning["faults"])}
    gums = data["gums"] or {"sites": []}
    yield common | verdict | gums | {"finding": "image", "note": data["note"]}
    for tooth in data["teeth"]:
        for site in tooth["sites"]:
            yield common | tooth | site | {"finding": "bone_level", "tooth_stage": tooth["stage"]}
    for lesion in data["lesions"]:
        yield common | lesion | {"finding": "caries"}
    for site in gums["sites"]:
        yield common | site | {"finding": "gum"}
