"""Everything that follows from one image's marks. Each part is worked out when first asked for."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from dentview.clinical.bone_loss import ToothBone, measure_bone_loss
from dentview.clinical.caries import Lesion, Surface, assess_lesion, surface_states
from dentview.clinical.gingiva import Bounds, GumSite, gum_sites, paper_region
from dentview.clinical.numbering import Numbering, number_teeth
from dentview.clinical.positioning.periapical import APEX_MARGIN_MM
from dentview.clinical.positioning.verdict import Positioning, judge_positioning
from dentview.clinical.sizes import believable_scale
from dentview.domain.anatomy import Tooth, teeth_in
from dentview.domain.geometry import union
from dentview.domain.marks import UNREAD_PHOTO, Label, Mark, Side, View, having, standing, upright_turns, view_of
from dentview.domain.mounts import FRONTAL_PHOTO, SLOTS
from dentview.domain.readings import ImageFacts
from dentview.domain.teeth import Notation, written


class Findings:
    def __init__(
        self,
        marks: Iterable[Mark],
        facts: ImageFacts,
        intent: str | None = None,
        apex_margin_mm: float = APEX_MARGIN_MM,
    ) -> None:
        self.marks = standing(marks)
        self.view = view_of(self.marks)
        gums = having(self.marks, Label.GUM)
        # Teeth drawn by hand overrule the view, since a tinted film can be taken for a photograph.
        has_teeth = bool(having(self.marks, Label.TOOTH)) and not any(gum.attributes.site for gum in gums)
        self.is_intraoral = self.view in (View.PERIAPICAL, View.BITEWING) or has_teeth
        self.is_photo = not self.is_intraoral and (self.view is View.PHOTO or bool(gums))
        self.facts = replace(facts, scale=believable_scale(facts)) if self.is_intraoral else facts
        self._intent, self._apex_margin_mm = intent, apex_margin_mm

    @property
    def refusal(self) -> str | None:
        """Why an analysed image has no findings."""
        if self.is_intraoral or self.gums or (self.view is None and not self.is_photo):
            return None
        reason = next((tag.attributes.text for tag in having(self.marks, Label.VIEW)), None)
        if reason == UNREAD_PHOTO:
            return "No findings: the gums in this photograph have not been analysed."
        if self.is_photo:
            return f"Cannot assess the gums: {reason or 'no gum site is marked'}."
        return f"No findings: this is no intraoral radiograph{f' ({reason})' if reason else ''}."

    @cached_property
    def teeth(self) -> list[Tooth]:
        return [] if self.is_photo else teeth_in(self.marks, self.facts.scale)

    @cached_property
    def gums(self) -> list[GumSite]:
        return gum_sites(self.marks) if self.is_photo else []

    @cached_property
    def paper_region(self) -> Bounds | None:
        crowns = [crown.geometry.bounds for crown in having(self.marks, Label.CROWN)]
        return paper_region(crowns, self.facts.width, self.facts.height, upright_turns(self.marks))

    @cached_property
    def bone(self) -> list[ToothBone]:
        return measure_bone_loss(self.teeth, self.facts)

    @cached_property
    def numbering(self) -> Numbering:
        if self.gums and not self.facts.slot:
            return Numbering({}, slot=SLOTS[FRONTAL_PHOTO])
        return number_teeth(
            self.teeth, self.view if self.view in (View.PERIAPICAL, View.BITEWING) else None, self.facts
        )

    @cached_property
    def lesions(self) -> list[Lesion]:
        """In the order of the teeth."""
        order = {tooth.mark.id: index for index, tooth in enumerate(self.teeth)}
        marks = sorted(
            having(self.marks, Label.CARIES), key=lambda m: (order.get(m.tooth_id or "", 99), m.geometry.bounds)
        )
        return [assess_lesion(mark, self.tooth(mark.tooth_id)) for mark in marks]

    @cached_property
    def positioning(self) -> Positioning | None:
        if not self.is_intraoral:
            return None
        return judge_positioning(self.teeth, self.marks, self.numbering, self.facts, self._intent, self._apex_margin_mm)

    def surfaces(self, tooth: Tooth) -> dict[Surface, str]:
        cone_cut = union(mark.geometry for mark in having(self.marks, Label.CONE_CUT))
        return surface_states(tooth, self.lesions, self.facts, cone_cut)

    def tooth(self, tooth_id: str | None) -> Tooth | None:
        return next((tooth for tooth in self.teeth if tooth.mark.id == tooth_id), None)

    def tooth_name(self, tooth_id: str | None, notation: Notation = Notation.FDI) -> str:
        """Its number, with a question mark if the side is assumed."""
        number = self.numbering.numbers.get(tooth_id or "")
        return written(number.fdi, notation) + "?" * number.assumed if number else "–"

    def side_name(self, tooth_id: str | None, side: Side | None) -> str:
        """Mesial or distal where the tooth has a number. No side means the biting surface."""
        number = self.numbering.numbers.get(tooth_id or "")
        if side is None:
            return "incisal" if number and number.fdi % 10 <= 3 else "occlusal"
        return number.name_of(side) if number else side.value
