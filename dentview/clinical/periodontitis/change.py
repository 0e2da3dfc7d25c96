"""How each site changed between two visits, and the errors that a change must exceed."""

from dataclasses import dataclass

from dentview.clinical.periodontitis.chart import SURFACES, Chart, ChartTooth

# One measurement's usual error, and the limit that nine in ten stay within.
USUAL_ERROR_MM, USUAL_ERROR_POINTS = 0.35, 3.0
ERROR_LIMIT_MM, ERROR_LIMIT_POINTS = 1.0, 8.0
CHANGE_LIMIT_MM, CHANGE_LIMIT_POINTS = (round(limit * 2**0.5, 1) for limit in (ERROR_LIMIT_MM, ERROR_LIMIT_POINTS))


@dataclass(frozen=True)
class Change:
    """Positive is loss. Millimetres where both visits have a scale, else points of RBL."""

    fdi: int
    surface: str
    mm: float | None
    points: float | None

    @property
    def is_real(self) -> bool:
        return abs(self.points or 0) > CHANGE_LIMIT_POINTS if self.mm is None else abs(self.mm) > CHANGE_LIMIT_MM

    @property
    def caption(self) -> str:
        if not self.is_real:
            return "no change beyond the measuring error"
        amount, unit = (self.points or 0, "points") if self.mm is None else (self.mm, "mm")
        return f"{abs(amount):.1f} {unit} {'lost' if amount > 0 else 'gained'}"


def compare(earlier: Chart, later: Chart) -> list[Change]:
    """Only sites that both visits measured, on teeth whose side of the mouth is known."""
    changes = []
    for fdi, now in later.items():
        if now.number_assumed or earlier[fdi].number_assumed:
            continue
        for surface in SURFACES:
            mm, points = (_difference(earlier[fdi], now, surface, figure) for figure in ("level_mm", "percent"))
            if mm is not None or points is not None:
                changes.append(Change(fdi, surface, mm, points))
    return changes


def _difference(before: ChartTooth, now: ChartTooth, surface: str, figure: str) -> float | None:
    """Of the means over each visit's images: the worst of several would add their noise."""
    means = []
    for tooth in (before, now):
        values = [value for found in tooth.counted(surface) if (value := getattr(found.site, figure)) is not None]
        if not values:
            return None
        means.append(sum(values) / len(values))
    return float(round(means[1] - means[0], 6))
