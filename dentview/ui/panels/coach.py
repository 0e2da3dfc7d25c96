"""The positioning coach. A student judges first, and then sees the verdict and its evidence."""

from functools import partial
from html import escape

from PySide6.QtCore import QUrl
from PySide6.QtGui import QHideEvent, QTextDocument
from PySide6.QtWidgets import QCheckBox, QGridLayout, QTextBrowser, QWidget

from dentview.clinical.positioning.faults import Fault, Technique
from dentview.clinical.positioning.verdict import Positioning, Verdict
from dentview.domain.mounts import FULL_MOUTH, slots_of
from dentview.domain.teeth import PERMANENT
from dentview.services import coaching
from dentview.services.coaching import Exercise
from dentview.services.overlays import positioning_overlay
from dentview.ui import theme
from dentview.ui.desk import Desk
from dentview.ui.panels.fault_diagram import HEIGHT, WIDTH, fault_diagram
from dentview.ui.widgets import Refreshing, button, choice, column, label, row

_SIGNS = {"met": "✓", "fault": "✕", "undecided": "?"}


class CoachPanel(Refreshing):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.switched, desk.revised, desk.filed)
        self._desk = desk
        self._chosen_intent: str | None = None
        self.intent = choice("Intended view or tooth", {}, self._choose_intent)
        self.technique = choice("Technique", {each.capitalize(): each for each in Technique}, lambda _: self.refresh())
        verdicts = (verdict for verdict in Verdict if verdict is not Verdict.ASK)
        answers = [button(verdict.capitalize(), partial(self._submit, verdict)) for verdict in verdicts]
        self.own_faults = {fault: QCheckBox(fault.caption.capitalize()) for fault in Fault}
        grid = QGridLayout()
        for index, box in enumerate(self.own_faults.values()):
            grid.addWidget(box, index // 2, index % 2)
        self._form = QWidget()
        question = label("Judge this image yourself first. Which faults do you see?")
        advice = label("Give your final verdict to see the program's.")
        self._form.setLayout(column(question, grid, advice, *answers, None))
        self.next = button("Next image", self._go_on)
        self.result = QTextBrowser(openLinks=False)
        self.result.setAccessibleName("Positioning verdict")
        self.setLayout(column(row(self.intent, self.technique), self._form, self.result, self.next, margin=8))
        desk.switched.connect(self._start_afresh)

    def _start_afresh(self) -> None:
        self._chosen_intent = None
        for box in self.own_faults.values():
            box.setChecked(False)
        self._desk.restyle(coach_shapes=())

    def _choose_intent(self, intent: str | None) -> None:
        self._chosen_intent = intent
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._desk.restyle(coaching=False, coach_shapes=())

    def refresh(self) -> None:
        desk, document = self._desk, self._desk.document
        if document is None:
            return
        withheld = coaching.verdict_is_withheld(desk.session, document.subject, coaching=True)
        exercise = None if withheld else coaching.exercise_for(desk.session, document.subject)
        intents = [*(slot.key for slot in slots_of(FULL_MOUTH)), *map(str, sorted(PERMANENT))]
        options: dict[str, str | None] = {coaching.intent_caption(key, desk.look.notation): key for key in intents}
        if withheld:
            self.intent.offer(options, self._chosen_intent or document.slot)
        else:
            self.intent.offer(
                {"The middle tooth": None} | options, exercise.intent if exercise else self._chosen_intent
            )
        if exercise:
            self.technique.show_value(exercise.technique)
        for widget in (self.intent, self.technique):
            widget.setEnabled(exercise is None)
        positioning = coaching.judge(document, self.intent.value)
        self._form.setVisible(withheld and positioning is not None)
        self.result.setVisible(not self._form.isVisibleTo(self))
        self.next.setVisible(exercise is not None and desk.position != len(desk.records) - 1)
        if positioning is None or withheld:
            self.result.setPlainText("" if positioning else document.findings.refusal or "Waiting for the analysis.")
            return desk.restyle(coaching=True, coach_shapes=())
        self.result.setHtml(self._explanation(positioning, exercise))
        desk.restyle(coaching=True, coach_shapes=tuple(positioning_overlay(document.findings, positioning)))

    def _submit(self, verdict: Verdict) -> None:
        desk, document = self._desk, self._desk.document
        faults = [fault for fault, box in self.own_faults.items() if box.isChecked()]
        answer = self.intent.value, self.technique.value, verdict, faults
        with desk.reporting():
            if document and desk.has_user():
                coaching.submit(desk.session, document, *answer)
                desk.filed.emit()
                self.refresh()
                (self.next if self.next.isVisible() else self.result).setFocus()

    def _go_on(self) -> None:
        self.setFocus()  # or it would jump to the search field when the button hides
        self._desk.step(1)

    def _explanation(self, positioning: Positioning, exercise: Exercise | None) -> str:
        muted = f"style='color: {theme.MUTED}'"
        parts = [f"<h3>{positioning.verdict.capitalize()}</h3>"]
        parts.append(f"<p {muted}>On length, contacts, cone cut and centring alone: {positioning.two_class}.</p>")
        if positioning.opinion:
            parts.append(f"<p {muted}>{escape(positioning.opinion)}</p>")
        if exercise:
            ruling = [f"{exercise.instructor} ruled: {exercise.ruling}. {exercise.comment}"] if exercise.ruling else []
            colour = theme.DONE if exercise.agrees else theme.WARNING
            parts.append(f"<p style='color: {colour}'>{'<br>'.join(map(escape, [*ruling, *exercise.differences]))}</p>")
        lines = (
            f"<td>{_SIGNS[c.outcome]}&nbsp;</td><td>{c.criterion}: <span {muted}>{escape(c.detail)}</span></td>"
            for c in positioning.checks
        )
        parts.append(f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>")
        for fault in positioning.faults:
            self.result.document().addResource(
                QTextDocument.ResourceType.ImageResource, QUrl(f"fault:{fault}"), fault_diagram(fault)
            )
            parts.append(
                f"<p><b>{fault.caption.capitalize()}.</b> {fault.cause} "
                f"Next time: {fault.remedy(self.technique.value)}</p>"
            )
            parts.append(f"<p><img src='fault:{fault}' width={WIDTH} height={HEIGHT}></p>")
        if positioning.faults:
            parts.append(
                f"<p {muted}>Dashed: as taken. Solid: next time. Only a clinician orders another exposure.</p>"
            )
        return "".join(parts)
