"""Each student's history and trend, and the instructor's queue."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit

from dentview.clinical.positioning.faults import Check
from dentview.clinical.positioning.verdict import Verdict
from dentview.domain.patients import Role
from dentview.services import coaching
from dentview.services.coaching import Exercise
from dentview.services.overlays import positioning_overlay
from dentview.ui.canvas.view import Canvas
from dentview.ui.commands import files
from dentview.ui.desk import Desk
from dentview.ui.intake import Intake
from dentview.ui.trend import Trend
from dentview.ui.widgets import Refreshing, button, choice, column, item, label, named, on_current, refill, row, table

_COLUMNS = ("Date", "Student", "View", "Own verdict", "Program", "Ruling")
LISTED = 500


def _finding(check: Check) -> str:
    name = check.fault.caption.capitalize() if check.fault and not check.undecided else f"{check.criterion}, undecided"
    return f"{name}: {check.detail}."


class StudentsPage(Refreshing):
    def __init__(self, desk: Desk, intake: Intake) -> None:
        super().__init__(desk.filed)
        self._desk = desk
        self._done: list[Exercise] = []
        self._selected: Exercise | None = None
        self.student = choice("Student", {}, lambda _: self.refresh())
        self.queue_only = QCheckBox("Undecided only")
        self.queue_only.clicked.connect(self.refresh)
        self.table = table("Judged images", _COLUMNS)
        on_current(self.table, self._select)
        self.summary, self.details, self.canvas = label(), label(), Canvas("Judged image")
        self.comment = named("Comment", QLineEdit(placeholderText="Comment for the student"))
        verdicts = (verdict for verdict in Verdict if verdict is not Verdict.ASK)
        self.rulings = {verdict: button(verdict.capitalize(), partial(self._rule, verdict)) for verdict in verdicts}
        self._submit = button("Save submission…", lambda: files.hand_over(desk, intake, self._done, with_images=True))
        self._open = button("", lambda: files.take_over(desk, intake))
        self._for_instructors = (
            button("Save feedback…", lambda: files.hand_over(desk, intake, self._ruled, with_images=False)),
            button("Save audit…", lambda: files.save_class_report(desk, intake)),
        )
        exchange = row(self._submit, self._open, *self._for_instructors)
        title = "Acceptable among the last ten images, %"
        self.trend = Trend(title, 100, target=100 * coaching.AUDIT_TARGET)
        history = column(row(self.student, self.queue_only, None), self.summary, self.trend, self.table, exchange)
        judging = column(self.canvas, self.details, self.comment, row(*self.rulings.values()))
        judging.setStretch(0, 1)
        self.canvas.setMinimumWidth(440)
        sheet = row(history, judging, margin=8)
        sheet.setStretch(0, 3)
        sheet.setStretch(1, 2)
        self.setLayout(sheet)
        desk.pixels.arrived.connect(self._show_selected)

    @property
    def _ruled(self) -> list[Exercise]:
        return [each for each in self._done if each.ruling]

    def refresh(self) -> None:
        user, everyone = self._desk.session.user, coaching.exercises(self._desk.session)
        names: dict[str, str | None] = {name: name for name in sorted({each.student for each in everyone})}
        own_only = user is not None and user.role is Role.STUDENT
        self.student.offer(
            {user.name: user.name} if user and own_only else {"Whole class": None} | names, self.student.value
        )
        self._done = [each for each in everyone if self.student.value in (None, each.student)]
        empty = "Nothing has been judged yet. Open a radiograph and use its Coach panel."
        self.summary.setText(coaching.summary_in_words(self._done) if self._done else empty)
        self._open.setText("Open feedback…" if own_only else "Open submissions…")
        for shown in (self.student, self.queue_only, *self._for_instructors):
            shown.setVisible(not own_only)
        listed = [
            each for each in reversed(self._done) if each.final is Verdict.ASK or not self.queue_only.isChecked()
        ][:LISTED]
        self._selected = next(
            (each for each in listed if self._selected and each.id == self._selected.id), next(iter(listed), None)
        )
        rows = [item([coaching.audit_row(each)[name] or "" for name in _COLUMNS], each.id) for each in listed]
        refill(self.table, rows, self._selected and self._selected.id)
        for widget in (self.comment, *self.rulings.values()):
            widget.setVisible(not own_only)
            widget.setEnabled(self._selected is not None)
        self.trend.show_values([(count, 100 * share) for count, share in enumerate(coaching.trend(self._done), 1)])
        self._show_selected()

    def _select(self, key: str) -> None:
        self._selected = next(each for each in self._done if each.id == key)
        self._show_selected()

    def _show_selected(self) -> None:
        desk, exercise = self._desk, self._selected
        if not self.isVisible():
            return
        record = exercise and desk.workspace.images.get(exercise.image)
        self.canvas.pyramid, lines = None, []
        if exercise and record:
            document = desk.session.document(record)
            positioning = coaching.judge(document, exercise.intent)
            self.canvas.shapes = positioning_overlay(document.findings, positioning) if positioning else ()
            self.canvas.show_picture(desk.pixels.get(record), document.findings.facts, document.orientation)
            lines = [_finding(check) for check in (positioning.checks if positioning else ()) if check.outcome != "met"]
        if exercise and exercise.ruling:
            lines.append(f"{exercise.instructor} ruled: {exercise.ruling}. {exercise.comment}")
        self.details.setText("\n".join(lines))
        self.canvas.update()

    def _rule(self, verdict: Verdict) -> None:
        desk, exercise = self._desk, self._selected
        with desk.reporting():
            if exercise and desk.has_user():
                coaching.rule(desk.session, exercise, verdict, self.comment.text().strip())
                self.comment.clear()
                desk.filed.emit()
