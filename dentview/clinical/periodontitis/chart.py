"""One chart of 32 teeth from all the images of a visit."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from dentview.clinical.bone_loss import Site, Stage
from dentview.clinical.findings import Findings
from dentview.clinical.positioning.faults import Fault
from dentview.domain.anatomy import Tooth
from dentview.domain.marks import RESTORATIONS, Contact, Label, Position, Review, Side, View, having
from dentview.domain.teeth import PERMANENT

SURFACES = ("mesial", "distal")


class Presence(StrEnum):
    PRESENT = "present"
    MISSING = "missing"
    IMPLANT = "implant"
    REMNANT = "root remnant"
    PRIMARY = "primary tooth"
    NOT_SEEN = "not assessed"


@dataclass(frozen=True, eq=False)
class Measurement:
    site: Site
    image: str
    tooth_id: str
    on_bitewing: bool = False
    left_out: str | None = None  # why it does not count


@dataclass(eq=False)
class ChartTooth:
    fdi: int
    presence: Presence = Presence.NOT_SEEN
    measurements: dict[str, list[Measurement]] = field(default_factory=lambda: {name: [] for name in SURFACES})
    seen_in: list[tuple[str, str]] = field(default_factory=list)  # image and tooth id
    lesions: dict[str, bool] = field(default_factory=dict)  # surface: whether a person confirmed it
    restored: bool = False
    root_filled: bool = False
    number_assumed: bool = False

    def counted(self, surface: str | None = None) -> list[Measurement]:
        surfaces = [surface] if surface else SURFACES
        return [found for name in surfaces for found in self.measurements[name] if not found.left_out]

    def worst(self, surface: str | None = None) -> Measurement | None:
        """By stage and percentage where an image shows the apex, else by bone level."""

        def badness(found: Measurement) -> tuple[int, float, float]:
            return (
                -1 if found.site.stage is None else found.site.stage,
                found.site.percent or 0,
                found.site.judged_mm or 0,
            )

        return max(self.counted(surface), key=badness, default=None)

    def deepest(self, surface: str | None = None) -> Measurement | None:
        return max(self.counted(surface), key=lambda found: found.site.judged_mm or 0, default=None)

    @property
    def stage(self) -> Stage | None:
        worst = self.worst()
        return worst.site.stage if worst else None


Chart = dict[int, ChartTooth]
_PRESENCE = {Position.IMPLANT: Presence.IMPLANT, Position.REMNANT: Presence.REMNANT, Position.PRIMARY: Presence.PRIMARY}


def site_key(fdi: int, surface: str) -> str:
    return f"{fdi} {surface}"


def build_chart(
    images: Mapping[str, Findings], excluded: Mapping[str, str] = {}, missing: Collection[int] = ()
) -> Chart:
    """`excluded` gives a dentist's reason for each site key; `missing` lists teeth known to be gone."""
    chart = {fdi: ChartTooth(fdi) for fdi in PERMANENT}
    for image, findings in images.items():
        for bone in findings.bone:
            number = findings.numbering.numbers.get(bone.tooth.mark.id)
            if number is None or bone.tooth.mark.attributes.position is Position.UNERUPTED:
                continue
            entry = chart[number.fdi - 40 * (number.fdi > 50)]
            entry.number_assumed = number.assumed and (entry.number_assumed or not entry.seen_in)
            _note_tooth(entry, image, findings, bone.tooth, primary=number.fdi > 50)
            for side, site in bone.sites.items():
                if site.judged_mm is not None and not bone.not_staged:
                    surface = number.name_of(side)
                    reason = excluded.get(site_key(entry.fdi, surface)) or _spoilt(findings, bone.tooth, side)
                    found = Measurement(site, image, bone.tooth.mark.id, findings.view is View.BITEWING, reason)
                    entry.measurements[surface].append(found)
    gaps = {fdi for findings in images.values() for fdi in findings.numbering.gaps}
    for fdi, entry in chart.items():
        if fdi in missing or (fdi in gaps and not entry.seen_in):
            chart[fdi] = ChartTooth(fdi, Presence.MISSING)
    return chart


def _note_tooth(entry: ChartTooth, image: str, findings: Findings, tooth: Tooth, primary: bool) -> None:
    # A sliver at the picture's edge is too easily mistaken to overrule a better view.
    if len(tooth.points(Label.CEJ)) == 2 or not entry.seen_in:
        position = Position.PRIMARY if primary else tooth.mark.attributes.position
        entry.presence = _PRESENCE.get(position, Presence.PRESENT) if position else Presence.PRESENT
    entry.seen_in.append((image, tooth.mark.id))
    least = 0.01 * tooth.mark.geometry.area
    entry.restored |= tooth.area(*RESTORATIONS).area > least
    entry.root_filled |= tooth.area(Label.ROOT_FILLING).area > least
    for lesion in findings.lesions:
        if lesion.mark.tooth_id == tooth.mark.id and lesion.surface:
            surface = findings.side_name(tooth.mark.id, lesion.surface.side)
            entry.lesions[surface] = entry.lesions.get(surface, False) or lesion.mark.review is not Review.PROPOSED


def _spoilt(findings: Findings, tooth: Tooth, side: Side) -> str | None:
    distortions = (Fault.FORESHORTENED, Fault.ELONGATED, Fault.BENT, Fault.REVERSED, Fault.BLURRED)
    for fault in findings.positioning.faults if findings.positioning else ():
        if fault in distortions:
            return f"the image is {fault}"
    points = [mark for label in (Label.CEJ, Label.CREST) if (mark := tooth.landmark(label, side))]
    if any(
        cut.geometry.intersects(point.geometry) for cut in having(findings.marks, Label.CONE_CUT) for point in points
    ):
        return "it lies in the cone cut"
    neck = points[0]
    if neck.attributes.contact is Contact.OVERLAP and neck.review is Review.PROPOSED:
        others = (other.mark.geometry for other in findings.teeth if other is not tooth)
        if any(other.contains(neck.geometry) for other in others):
            return "the neighbouring tooth overlaps the CEJ"
    return None
