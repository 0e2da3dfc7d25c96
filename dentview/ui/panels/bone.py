"""The table of teeth with their bone loss, linked to the picture."""

from dentview.clinical.bone_loss import ToothBone
from dentview.clinical.findings import Findings
from dentview.domain.marks import Position, Review, Side
from dentview.domain.teeth import PERMANENT, PRIMARY, describe, written
from dentview.services import review
from dentview.ui.commands import marks as commands
from dentview.ui.desk import Desk
from dentview.ui.widgets import Refreshing, button, choice, column, item, label, on_current, refill, row, table

_KINDS = {"Permanent": None, "Primary": Position.PRIMARY, "Implant": Position.IMPLANT}
_KINDS |= {"Root remnant": Position.REMNANT, "Unerupted": Position.UNERUPTED}


class BonePanel(Refreshing):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.switched, desk.revised, desk.selected, desk.restyled)
        self._desk = desk
        self.table = table("Teeth", ["Tooth", "Left", "Right", "Stage"])
        on_current(self.table, desk.select)
        self.details, self.basis = label(), label(kind="muted")
        self.number = choice("Tooth number", {}, self._renumber)
        self.kind = choice("Kind of tooth", _KINDS, self._change_kind)
        self._accept_tooth = button("Accept tooth", lambda: commands.accept(desk))
        self._accept_all = button("Accept all", lambda: commands.accept_all(desk))
        go_on = button("Accept all, next", lambda: commands.accept_all_and_go_on(desk))
        go_on.setToolTip("Accepts all, then shows the next image (Ctrl+Enter)")
        controls = row(self.number, self.kind), row(self._accept_tooth, self._accept_all, go_on)
        self.setLayout(column(self.table, self.details, *controls, self.basis, margin=8))
        self._shown: object = None

    def _selected(self) -> ToothBone | None:
        mark, findings = self._desk.selected_mark, self._desk.findings
        tooth_id = mark and (mark.tooth_id or mark.id)
        return next((bone for bone in findings.bone if bone.tooth.mark.id == tooth_id), None) if findings else None

    def refresh(self) -> None:
        findings, notation, selected = self._desk.findings, self._desk.look.notation, self._selected()
        if self._shown == (findings, notation, self._desk.selection):
            return
        self._shown = findings, notation, self._desk.selection
        rows = []
        for bone in findings.bone if findings else ():
            assert findings
            mark = bone.tooth.mark
            reviewed = mark.review is not Review.PROPOSED
            name = findings.tooth_name(mark.id, notation) + " ✓" * reviewed
            figures = [(site.figures or "–") + " ∠" * site.is_angular for site in bone.sites.values()]
            stage = "–" if bone.stage is None else bone.stage.caption
            rows.append(item([name, *figures, stage], mark.id, _explanation(findings, bone)))
        refill(self.table, rows, selected and selected.tooth.mark.id)
        self.details.setText(_explanation(findings, selected) if findings and selected else "")
        self.basis.setText(_basis(findings) if findings and findings.teeth else "")
        attributes = selected.tooth.mark.attributes if selected else None
        numbers = {"Set number…": None} | {written(fdi, notation): fdi for fdi in sorted(PERMANENT + PRIMARY)}
        self.number.offer(numbers, attributes and attributes.fdi)
        self.kind.show_value(attributes and attributes.position)
        for widget in (self.number, self.kind, self._accept_tooth):
            widget.setEnabled(selected is not None)
        self._accept_all.setEnabled(bool(findings and review.proposals(findings.marks)))

    def _renumber(self, fdi: int | None) -> None:
        if (bone := self._selected()) and (findings := self._desk.findings):
            self._desk.edit("Number tooth", review.renumbered(bone.tooth.mark, fdi, findings))

    def _change_kind(self, position: Position | None) -> None:
        if (bone := self._selected()) and (findings := self._desk.findings):
            mark, number = bone.tooth.mark, findings.numbering.numbers.get(bone.tooth.mark.id)
            position = position or (Position(str(number.fdi % 10)) if number else None)
            self._desk.edit("Change kind of tooth", review.edited(mark, mark.with_attributes(position=position)))


def _explanation(findings: Findings, bone: ToothBone) -> str:
    tooth_id = bone.tooth.mark.id
    lines = [describe(bone.tooth.mark).capitalize() + (f": {bone.not_staged}" if bone.not_staged else "")]
    for side in Side:
        site, surface = bone.sites[side], findings.side_name(tooth_id, side)
        name = side.capitalize() + (f" ({surface})" if surface != side else "")
        lines.append(f"{name}: {'; '.join(filter(None, [site.figures, *site.remarks]))}")
    return "\n".join(lines)


def _basis(findings: Findings) -> str:
    scale = findings.facts.scale
    notes = [
        f"Millimetres are {scale.basis.caption}."
        if scale.mm_across
        else "No scale: 1.5 mm is judged from typical lengths."
    ]
    if any(site.estimated_percent is not None for bone in findings.bone for site in bone.sites.values()):
        notes.append("≈ is estimated from a typical root and sets no stage.")
    if any(number.assumed for number in findings.numbering.numbers.values()):
        notes.append("? means that the side of the mouth is assumed.")
    return " ".join(notes)
