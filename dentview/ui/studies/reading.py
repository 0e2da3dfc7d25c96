"""The full-screen reading. It shows the question, the picture and the keys, and nothing else about an item."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QProgressBar, QPushButton, QSizePolicy, QStackedWidget

from dentview.domain.marks import Mark
from dentview.services.studies.sitting import Sitting
from dentview.studies.protocol import Phase
from dentview.ui.commands.command import Command
from dentview.ui.studies.desk import StudyDesk
from dentview.ui.studies.prompts import PROMPTS
from dentview.ui.studies.supply import Supply
from dentview.ui.studies.tasks import TaskDialog, plain_button
from dentview.ui.widgets import column, label, named, row

if TYPE_CHECKING:
    from dentview.ui.window import Window

ITEMS_AHEAD = 4
WAIT_MS = 250  # a late picture waits for the next tick, so that its decoding time does not show
_STORED = "Every answer is stored at once. You can leave, and go on later."


class ReadingWindow(TaskDialog):
    def __init__(self, main: "Window", sitting: Sitting) -> None:
        super().__init__(main, "Reading")
        self.setWindowFlag(Qt.WindowType.Dialog, False)  # some desktops give a dialog no full screen
        self.setWindowFlag(Qt.WindowType.Window)
        self.setModal(True)
        self.sitting, self.desk = sitting, StudyDesk(self, sitting)
        self.prompt = PROMPTS[sitting.phase](sitting, self.desk, self._give)
        self.canvas, self._supply = self.prompt.canvas, Supply(sitting.study.path, self.worker, self.say)
        self._paused, self._page = True, 0
        self._buttons: dict[QPushButton, Command] = {}
        self._tick = QTimer(self, singleShot=True, interval=WAIT_MS)
        self._tick.timeout.connect(self._present)
        self._lay_out()
        self.desk.problem.connect(self.say)
        self._present()

    def fill_screen(self) -> None:
        self.setGeometry(self.main.screen().geometry())
        self.showFullScreen()
        self.activateWindow()

    def _lay_out(self) -> None:
        phase, sitting = self.sitting.phase, self.sitting
        self._place, self._pause_text = label(wrap=False), label(kind="heading")
        self._pause_text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar = named("Progress", QProgressBar(maximum=sitting.total, textVisible=False))
        self._bar.setFixedSize(140, 8)
        self._stage = QStackedWidget()
        for widget in (self.canvas, self._pause_text):
            self._stage.addWidget(widget)
        commands = self.prompt.commands()
        if phase is Phase.DIAGNOSIS:
            commands += [
                Command("Previous image", partial(self._leaf, -1), "PgUp"),
                Command("Next image", partial(self._leaf, 1), "PgDown"),
            ]
        answers = [self._offer(self._while_shown(command)) for command in commands]
        for name, factor, keys in (("Zoom in", 2, "+ ="), ("Zoom out", 0.5, "-")):
            self._bind(self._while_shown(Command(name, partial(self.canvas.zoom_by, factor), keys)))
        self._bind(self._while_shown(Command("Redo", self.desk.redo, "Ctrl+Shift+Z Ctrl+Y")))
        if self.prompt.has_tools:
            self._bind(self._while_shown(Command("Crosshair", self.canvas.crosshair.toggle, "Z")))
        general = [
            Command("Go back", self._go_back, "Ctrl+Left", needs=lambda: sitting.can_go_back),
            Command("Pause", self._toggle_pause, "Space", needs=lambda: sitting.waiting, checked=lambda: self._paused),
            Command("Leave", self.reject, "Ctrl+W"),
        ]
        question = label(sitting.study.protocol.question, "heading")
        question.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        top = row(question, *map(self._offer, general[not phase.is_revisable :]))
        keys = " Zoom with + and –." * self.prompt.may_magnify + " Z draws with the keys." * self.prompt.has_tools
        advice = label(self.prompt.advice + keys, "muted")
        layout = column(
            top,
            advice,
            self._stage,
            row(None, *self.prompt.fields, *answers, None),
            row(self.message, self._place, self._bar),
            margin=8,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def _while_shown(self, command: Command) -> Command:
        return Command(command.name, command.run, command.key, needs=lambda: self.shows_item, checked=command.checked)

    def _bind(self, command: Command) -> None:
        shortcut = QShortcut(self)
        shortcut.setKeys([QKeySequence(key) for key in command.key.split()])
        shortcut.setAutoRepeat(False)  # a key that is held must not answer items that nobody has seen
        shortcut.activated.connect(partial(self._obey, command))

    def _offer(self, command: Command) -> QPushButton:
        self._bind(command)
        key = command.key.split()[0].replace("Return", "Enter")
        widget = plain_button(f"{command.name[:28]} ({key})", partial(self._obey, command))
        widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        widget.setCheckable(command.checked is not None)
        widget.setMinimumWidth(40)
        self._buttons[widget] = command
        return widget

    def _obey(self, command: Command) -> None:
        if command.needs():
            self.say("")
            with self.reporting():
                command.run()
            self.refresh()

    @property
    def shows_item(self) -> bool:
        return not self._paused and self.desk.document is not None

    def refresh(self) -> None:
        sitting = self.sitting
        done = sitting.total - len(sitting.waiting)
        parts = [f"{sitting.phase.capitalize()}: {min(done + 1, sitting.total)} of {sitting.total}"]
        if sitting.waiting and sitting.phase is Phase.DIAGNOSIS:
            age = sitting.item.stimulus.age
            parts += [
                f"image {self._page + 1} of {len(sitting.item.stimuli)}",
                "age unknown" if age is None else f"age {age}",
            ]
        elif sitting.waiting and sitting.item.stimulus.practice and sitting.phase is not Phase.CALIBRATION:
            parts.insert(0, "Practice")
        self._place.setText(" · ".join(parts))
        self._bar.setValue(done)
        for widget, command in self._buttons.items():
            widget.setEnabled(bool(command.needs()))
            widget.setChecked(bool(command.checked and command.checked()))
            if command.name == "Pause":
                widget.setText(f"{('Go on' if done else 'Start') if self._paused else 'Pause'} (Space)")
        for field in self.prompt.fields:
            field.setEnabled(self.shows_item)
        who = sitting.observer or "All together"
        waiting = f"{who}: press Space to {'go on' if done else 'start'}.\n\n{_STORED}"
        self._pause_text.setText(
            waiting if sitting.waiting else f"You have finished the {sitting.phase}. Thank you.\n\nEsc leaves."
        )
        self._stage.setCurrentIndex(self._paused or not sitting.waiting)

    def _present(self) -> None:
        """Puts the item at hand on the desk, as soon as its pictures are there."""
        sitting = self.sitting
        self._supply.keep_ready(stimulus for item in islice(sitting.waiting, ITEMS_AHEAD) for stimulus in item.stimuli)
        self._page = 0
        if not sitting.waiting:
            self.desk.clear()
        elif all(map(self._supply.get, sitting.item.stimuli)):
            with self.reporting():
                self.desk.clear()
                self.prompt.reset()
                self._show(sitting.begin())
                if not self._paused:
                    sitting.start_clock()
        else:
            self.desk.clear()
            self._tick.start()
        self.refresh()
        self.canvas.setFocus()

    def _show(self, marks: Sequence[Mark]) -> None:
        item = self.sitting.item
        stimulus = item.stimuli[self._page]
        if self.sitting.phase is Phase.DIAGNOSIS:
            marks = self.sitting.own_measurements(stimulus)
        if pyramid := self._supply.get(stimulus):
            self.desk.lay_out(stimulus, pyramid, marks)
        if item.tooth:
            self.canvas.pan_to_show(item.tooth.geometry.bounds)

    def _leaf(self, by: int) -> None:
        self._page = (self._page + by) % len(self.sitting.item.stimuli)
        self._show(())

    def _give(self, choices: Callable[[], dict[str, Any]]) -> None:
        self.canvas.tool.finish()
        if self.desk.document:
            self.sitting.give(choices(), self.desk.document.marks)
            self._present()

    def _go_back(self) -> None:
        self._put_down()
        self.sitting.go_back()
        self._present()

    def _put_down(self) -> None:
        self.sitting.stop_clock()
        if self.desk.document and self.sitting.seconds:
            self.sitting.keep_draft(self.desk.document.marks)

    def _toggle_pause(self) -> None:
        self._paused = not self._paused
        if self._paused:
            self._put_down()
        elif self.desk.document:
            self.sitting.start_clock()
        self.refresh()
        self.canvas.setFocus()

    def done(self, result: int) -> None:
        self._tick.stop()
        with self.main.desk.reporting():
            self._put_down()
        self.desk.clear()
        super().done(result)
        self.desk.workspace.close()
        self.sitting.study.close()
