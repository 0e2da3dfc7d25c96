"""What each phase asks for: its instructions, its keys, and what it draws over the picture."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QWidget

from dentview.clinical.findings import Findings
from dentview.domain.errors import DentviewError
from dentview.domain.marks import LANDMARKS, Label, Mark, Review, having
from dentview.imaging.painting import Shape
from dentview.services import review
from dentview.services.overlays import LAYERS, mark_shape, overlay
from dentview.services.studies.sitting import Sitting
from dentview.studies.protocol import SEVERITIES, Phase
from dentview.studies.verdicts import NO_CASE, PARTS, STAGES, UNSURE, verdict_of_all_parts
from dentview.ui import theme
from dentview.ui.commands import marks
from dentview.ui.commands.command import Command
from dentview.ui.studies.canvas import StudyCanvas
from dentview.ui.studies.desk import StudyDesk
from dentview.ui.tools.base import Tool
from dentview.ui.tools.brushes import BrushTool, EraserTool
from dentview.ui.tools.drawing import PointTool, PolygonTool
from dentview.ui.tools.selecting import SelectTool
from dentview.ui.widgets import choice

Give = Callable[[Callable[[], dict[str, Any]]], None]
_MEASURING_LAYERS = frozenset({*LANDMARKS, "lines"})


class _OwnBrush(BrushTool):
    """Passes over proposals: a stroke that changed one would adopt it unasked."""

    def apply(self, painted: Any, touched: list[Mark]) -> None:
        super().apply(painted, [mark for mark in touched if mark.review is not Review.PROPOSED])


class _OwnEraser(_OwnBrush, EraserTool):
    pass


class Prompt:
    advice = ""
    layers: frozenset[str] = frozenset()  # the marks that are drawn, and that can be selected
    may_magnify = True

    def __init__(self, sitting: Sitting, desk: StudyDesk, give: Give) -> None:
        self.sitting, self.desk, self.give = sitting, desk, give
        desk.restyle(layers=self.layers)
        self.canvas = StudyCanvas(desk, self.shapes, self.may_magnify)
        self.canvas.use(Tool(desk))
        self.fields: Sequence[QWidget] = ()

    @property
    def has_tools(self) -> bool:
        return type(self.canvas.tool) is not Tool

    def commands(self) -> list[Command]:
        raise NotImplementedError

    def shapes(self, findings: Findings) -> Sequence[Shape]:
        return overlay(findings, self.layers) if self.layers else ()

    def reset(self) -> None:
        """Before each item."""

    def answer(self, name: str, key: str, **choices: Any) -> Command:
        return Command(name, lambda: self.give(lambda: choices), key)

    def tool(self, name: str, key: str, kind: type[Tool], label: Label | None = None) -> Command:
        tool = kind(self.desk)
        tool.label = label or tool.label
        if not self.has_tools:  # the first is in hand at the start
            self.canvas.use(tool)
        return Command(name, partial(self.canvas.use, tool), key, checked=lambda: self.canvas.tool is tool)

    def editing(self) -> list[Command]:
        desk = self.desk
        return [
            self.tool("Select", "V", SelectTool),
            Command("Delete", partial(marks.remove, desk), "Del Backspace"),
            Command("Undo", desk.undo, "Ctrl+Z"),
            Command("Hide", lambda: desk.restyle(overlays=not desk.look.overlays), "H"),
        ]

    def confirm(self) -> Command:
        return self.answer("Confirm", "Ctrl+Return Ctrl+Enter")

    def pointer(self) -> list[Shape]:
        """Which tooth is meant, without the model's outline of it."""
        tooth = self.sitting.item.tooth
        places = [tooth.geometry.representative_point()] if tooth else []
        return [Shape(place, theme.ACCENT, "", symbol=symbol) for place in places for symbol in ("ring", "circle")]


class Scoring(Prompt):
    advice, may_magnify = (
        "Press the number of your score. These pictures may be processed, and are not for diagnosis.",
        False,
    )

    def commands(self) -> list[Command]:
        grades = enumerate(self.sitting.study.protocol.scale, 1)
        return [self.answer(name, str(score), score=score) for score, name in grades]


class Unaided(Prompt):
    advice = "Outline every lesion, and confirm also where there is none. A confirmed reading is locked."
    layers = frozenset({"caries"})

    def commands(self) -> list[Command]:
        drawing = (("Brush", "B", _OwnBrush), ("Polygon", "P", PolygonTool), ("Eraser", "E", _OwnEraser))
        return [*(self.tool(*each) for each in drawing), *self.editing(), *self.judging(), self.confirm()]

    def judging(self) -> list[Command]:
        return []

    def shapes(self, findings: Findings) -> Sequence[Shape]:
        def shape(mark: Mark) -> Shape:
            colour = LAYERS["caries"].colour if mark.source.is_model else theme.ACCENT
            caption = (
                mark.attributes.kind or mark.attributes.text or "" if self.sitting.phase is Phase.CONSENSUS else ""
            )
            below = mark.geometry.centroid.x, mark.geometry.bounds[3] + 12
            return replace(
                mark_shape(mark, findings.facts.scale),
                colour=colour,
                fill=0,
                width=4 if mark.id == self.desk.selection else 2,
                caption=caption,
                anchor=np.array(below),
            )

        return [shape(mark) for mark in having(findings.marks, Label.CARIES)]


class Aided(Unaided):
    advice = (
        "Your marks are solid and blue: change, delete or add to them. The model's are dashed and orange, "
        "and count only once you accept or change them."
    )

    def judging(self) -> list[Command]:
        return [
            Command("Next mark", partial(marks.step_lesion, self.desk, 1), "J"),
            Command("Accept", partial(marks.accept, self.desk), "A"),
        ]


class Consensus(Unaided):
    advice = (
        "Dashed outlines say how many readers marked them. Select each lesion that you agree on, and give its severity."
    )

    def judging(self) -> list[Command]:
        grades = [
            Command(name.capitalize(), partial(self._grade, name), str(key)) for key, name in enumerate(SEVERITIES, 1)
        ]
        return [Command("Next", partial(marks.step_lesion, self.desk, 1), "J"), *grades]

    def _grade(self, severity: str) -> None:
        if (mark := self.desk.selected_mark) and mark.review is not Review.REJECTED:
            self.desk.edit("Set severity", review.edited(mark, mark.with_attributes(kind=severity)))


class Calibration(Prompt):
    advice = "Calibration: outline each tooth, and the bone. Click each corner; Enter closes an outline."
    layers = frozenset({"tooth", "bone"})

    def commands(self) -> list[Command]:
        outlines = self.tool("Tooth", "T", PolygonTool, Label.TOOTH), self.tool("Bone", "B", PolygonTool, Label.BONE)
        return [*outlines, *self.editing(), self.confirm()]

    def shapes(self, findings: Findings) -> Sequence[Shape]:
        return [mark_shape(mark, findings.facts.scale) for mark in findings.marks]


class Staging(Prompt):
    advice = "Stage the tooth with the blue dot by eye, from its worse side. Your answer is locked; you measure later."

    def commands(self) -> list[Command]:
        names = "No loss: under 1.5 mm", "I: under 15 %", "II: 15 to 33 %", "III: over 33 %"
        stages = [
            self.answer(name, str(stage.value), stage=stage.value) for stage, name in zip(STAGES, names, strict=True)
        ]
        return [*stages, self.answer("Cannot assess", "N", stage=None)]

    def shapes(self, findings: Findings) -> Sequence[Shape]:
        return self.pointer()


class Measuring(Prompt):
    advice = "On each side of the tooth with the blue dot, place CEJ, crest and apex. A single root takes two apices."
    layers = _MEASURING_LAYERS

    def commands(self) -> list[Command]:
        points = [self.tool(label.caption, str(key), PointTool, label) for key, label in enumerate(LANDMARKS, 1)]
        return [*points, *self.editing(), self.answer("Cannot measure", "N", measurable=False), self.confirm()]

    def shapes(self, findings: Findings) -> Sequence[Shape]:
        return [*super().shapes(findings), *self.pointer()]


class Diagnosing(Prompt):
    layers = _MEASURING_LAYERS
    advice = "Look through this patient's images, which show your own measurements, and give your diagnosis."

    def __init__(self, sitting: Sitting, desk: StudyDesk, give: Give) -> None:
        super().__init__(sitting, desk, give)
        self._parts = {
            part: choice(part.capitalize(), {f"{part.capitalize()}?": None} | {word: word for word in (*words, UNSURE)})
            for part, words in PARTS.items()
        }
        self.fields = list(self._parts.values())

    def commands(self) -> list[Command]:
        return [
            Command("Periodontitis, as chosen", lambda: self.give(self._verdict), "Ctrl+Return Ctrl+Enter"),
            self.answer("No periodontitis", "Ctrl+N", **verdict_of_all_parts(NO_CASE)),
        ]

    def reset(self) -> None:
        for field in self._parts.values():
            field.show_value(None)

    def _verdict(self) -> dict[str, Any]:
        if not all(field.value for field in self._parts.values()):
            raise DentviewError("Choose the extent, the stage and the grade.")
        return {part: field.value for part, field in self._parts.items()}


PROMPTS: dict[Phase, type[Prompt]] = {
    Phase.SCORING: Scoring,
    Phase.UNAIDED: Unaided,
    Phase.AIDED: Aided,
    Phase.CONSENSUS: Consensus,
    Phase.CALIBRATION: Calibration,
    Phase.STAGING: Staging,
    Phase.MEASURING: Measuring,
    Phase.DIAGNOSIS: Diagnosing,
}
