"""Lesions with their depth, the threshold, and what can be said of each surface."""

from dentview.clinical.caries import Lesion, Surface
from dentview.domain.marks import Depth, Review
from dentview.services.document import THRESHOLD
from dentview.ui.commands import marks as commands
from dentview.ui.desk import Desk
from dentview.ui.widgets import Refreshing, button, choice, column, item, label, on_current, refill, row, slider, table

UNPROVEN = (
    "Unproven: depths, and lesions on bitewings. The model does not find enamel lesions, "
    "so “nothing found” does not make a surface sound."
)


class CariesPanel(Refreshing):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.switched, desk.revised, desk.selected, desk.restyled)
        self._desk = desk
        self.threshold = slider("Caries threshold", 5, 95, self._move_threshold)
        self.threshold.sliderReleased.connect(lambda: self._move_threshold(self.threshold.sliderPosition()))
        self._threshold_value = label(wrap=False)
        self.lesions = table("Lesions", ["Tooth", "Surface", "Conf.", "Depth"])
        self.surfaces = table("Surfaces", ["Tooth", "Left", "Biting", "Right"])
        for widget in (self.lesions, self.surfaces):
            on_current(widget, desk.select)
        self.details = label()
        depths = {"Depth from marks": None} | {depth.value: depth for depth in Depth}
        self.override = choice("Override the depth", depths, lambda depth: commands.set_depth(desk, depth))
        self._verdicts = (
            button("Accept", lambda: commands.accept(desk)),
            button("Reject", lambda: commands.remove(desk)),
        )
        sliding = row(label("Threshold", wrap=False), self.threshold, self._threshold_value)
        parts = sliding, self.lesions, self.details, row(*self._verdicts, self.override), self.surfaces
        self.setLayout(column(*parts, label(UNPROVEN, "muted"), margin=8))
        self._shown: object = None

    def _move_threshold(self, percent: int) -> None:
        document = self._desk.document
        if self.threshold.isSliderDown():
            self._desk.preview({THRESHOLD: percent / 100})
        elif document and percent / 100 != document.threshold:
            self._desk.edit("Change caries threshold", {THRESHOLD: percent / 100})

    def refresh(self) -> None:
        desk, findings, notation = self._desk, self._desk.findings, self._desk.look.notation
        if desk.document is None or findings is None or self._shown == (findings, notation, desk.selection):
            return
        self._shown = findings, notation, desk.selection
        if not self.threshold.isSliderDown():
            self.threshold.setValue(round(100 * desk.document.threshold))
        self._threshold_value.setText(f"{self.threshold.sliderPosition() / 100:.2f}")
        rows = []
        for lesion in findings.lesions:
            mark, score = lesion.mark, lesion.mark.attributes.score
            name = findings.tooth_name(mark.tooth_id, notation) + " ✓" * (mark.review is not Review.PROPOSED)
            surface = findings.side_name(mark.tooth_id, lesion.surface.side) if lesion.surface else "–"
            depth = lesion.depth_caption + " ?" * bool(lesion.caveat and not lesion.named)
            rows.append(
                item([name, surface, "–" if score is None else f"{score:.2f}", depth], mark.id, _explanation(lesion))
            )
        refill(self.lesions, rows, desk.selection)
        selected = next((lesion for lesion in findings.lesions if lesion.mark.id == desk.selection), None)
        hint = (
            "J steps to the next lesion, A accepts, Delete rejects."
            if rows
            else "Nothing found. Paint with B to add a lesion."
        )
        self.details.setText(_explanation(selected) if selected else hint if findings.teeth else "")
        self.override.show_value(selected and selected.mark.attributes.depth)
        for widget in (*self._verdicts, self.override):
            widget.setEnabled(selected is not None)
        rows = []
        for tooth in findings.teeth:
            states = findings.surfaces(tooth)
            tip = "\n".join(f"{findings.side_name(tooth.mark.id, s.side).capitalize()}: {states[s]}" for s in Surface)
            cells = [states[surface].split(":")[0] for surface in Surface]
            rows.append(item([findings.tooth_name(tooth.mark.id, notation), *cells], tooth.mark.id, tip))
        refill(self.surfaces, rows, desk.selection)


def _explanation(lesion: Lesion) -> str:
    parts = [f"{100 * lesion.enamel_share:.0f} % in enamel, {100 * lesion.dentine_share:.0f} % in dentine"]
    if lesion.severity:
        parts.append(f"Severity: {lesion.severity}" + " (depth set by hand)" * lesion.depth_is_stated)
    return ". ".join([*parts, *([f"Depth {lesion.caveat}"] if lesion.caveat else [])]) + "."
