"""The chart's figures and signs, worded once for the window and the report."""

from dentview.clinical.periodontitis.chart import SURFACES, ChartTooth, Presence

SIGNS = (
    "≈ estimated, ∠ angular defect, C caries (c not reviewed), F filling or crown, R root filling, "
    "✕ missing, – not assessed."
)
_PRESENCE_SIGNS = {
    Presence.MISSING: "✕",
    Presence.IMPLANT: "impl.",
    Presence.REMNANT: "root",
    Presence.PRIMARY: "prim.",
}


def level_text(tooth: ChartTooth, surface: str) -> str:
    found = tooth.deepest(surface)
    return f"{found.site.level_mm:.1f}" if found and found.site.level_mm is not None else "–"


def percent_text(tooth: ChartTooth, surface: str) -> str:
    found = tooth.worst(surface)
    if found and found.site.percent is not None:
        return f"{found.site.percent:.0f}"
    return f"≈{found.site.estimated_percent:.0f}" if found and found.site.estimated_percent is not None else "–"


def stage_text(tooth: ChartTooth) -> str:
    return _PRESENCE_SIGNS.get(tooth.presence) or ("–" if tooth.stage is None else tooth.stage.caption)


def signs(tooth: ChartTooth) -> str:
    caries = "C" if any(tooth.lesions.values()) else "c" if tooth.lesions else ""
    angular = any(found.site.is_angular for found in tooth.counted())
    return " ".join(filter(None, ["∠" * angular, caries, "F" * tooth.restored, "R" * tooth.root_filled]))


def left_out(tooth: ChartTooth) -> list[str]:
    reasons = (
        f"{name} left out: {found.left_out}"
        for name in SURFACES
        for found in tooth.measurements[name]
        if found.left_out
    )
    return list(dict.fromkeys(reasons))


def description(tooth: ChartTooth) -> list[str]:
    lines = [tooth.presence.value + (f", stage {tooth.stage.caption}" if tooth.stage is not None else "")]
    for surface in SURFACES:
        if found := tooth.worst(surface):
            lines.append(f"{surface}: {'; '.join(filter(None, [found.site.figures, *found.site.remarks]))}")
    lines += [
        f"caries, {surface}" + " (not reviewed)" * (not confirmed) for surface, confirmed in tooth.lesions.items()
    ]
    return [*lines, *left_out(tooth), *["the side of the mouth is assumed"] * tooth.number_assumed]
