"""An open study: how far everybody is, and all that its coordinator does."""

import re
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dentview.domain.errors import DentviewError
from dentview.domain.wording import counted
from dentview.services.studies.sitting import Sitting
from dentview.services.studies.truth import import_truth
from dentview.studies.calibration import lowest_dice
from dentview.studies.file import SUFFIX, StudyFile
from dentview.studies.progress import Progress, Standing, release, repeat_calibration
from dentview.studies.protocol import PANEL, Design, Phase
from dentview.studies.travel import merge, write_copy
from dentview.ui import dialogs
from dentview.ui.studies.reading import ReadingWindow
from dentview.ui.studies.results import ResultsDialog
from dentview.ui.studies.tasks import TaskDialog, plain_button
from dentview.ui.widgets import KEY, button, column, item, label, refill, row, table
from dentview.ui.workers import Job, once

if TYPE_CHECKING:
    from dentview.ui.window import Window

STUDY_FILES = f"Studies (*{SUFFIX})"
Steps = Generator[Any, None, None]


def open_overview(main: "Window", path: Path) -> None:
    with main.desk.reporting(), StudyFile(path) as study:
        Overview(main, study).show()


class Overview(TaskDialog):
    def __init__(self, main: "Window", study: StudyFile) -> None:
        protocol, is_copy = study.protocol, study.holder is not None
        super().__init__(main, "Study")
        self._path, self._protocol, self._is_copy = study.path, protocol, is_copy
        self._standings: dict[str, Standing] = {}
        self._reader: str | None = None  # who read last
        self._about = label(kind="muted")
        self.table = table("Observers", ["Observer", "Group", "Step", "Done", "State"])
        self.table.itemSelectionChanged.connect(self._enable)
        self.table.itemDoubleClicked.connect(self._read)
        self._read_button = button("Read", self._read)
        self._read_button.setDefault(True)
        actions: dict[str, Callable[[], object]] = {"Write a copy…": self._write_copy, "Merge answers…": self._merge}
        if protocol.design is Design.CARIES:
            actions["Import a truth…"] = self._import_truth
        if protocol.design is Design.BONE_LEVEL:
            actions["Calibrate again…"] = self._calibrate_again
        if protocol.design is not Design.QUALITY:
            actions["Go on anyway…"] = self._release
        actions["Results"] = lambda: ResultsDialog(main, self._path, protocol.design).show()
        self._buttons = {} if is_copy else {name: plain_button(name, action) for name, action in actions.items()}
        buttons = row(self._read_button, *self._buttons.values(), None, plain_button("Close", self.reject))
        self.setLayout(
            column(label(protocol.title, "heading"), self._about, self.table, self.message, buttons, margin=14)
        )
        self.resize(960, 480)
        self.refresh()

    @property
    def _observer(self) -> Any:
        return next((each.data(0, KEY) for each in self.table.selectedItems()), None)

    def refresh(self) -> None:
        self._enable()
        if not self.busy:
            self.worker.submit(Job(once(self._survey), lambda found: self._show(*found), self.say))

    def _survey(self) -> tuple[dict[str, Standing], str]:
        with StudyFile(self._path) as study:
            progress, images = Progress(study), {stimulus.image for stimulus in study.stimuli}
            about = f"{self._protocol.design.capitalize()}, on {counted(len(images), 'image')}."
            if self._is_copy:
                about += " This is your own copy. Every answer is stored in it: send it back when you have finished."
            elif self._protocol.design is Design.BONE_LEVEL and (dice := lowest_dice(study)) is not None:
                about += f" The lowest Dice between two examiners is {dice:.3f}."
            return {name: progress.of(name) for name in progress.readers}, about

    def _show(self, standings: dict[str, Standing], about: str) -> None:
        self._standings, rows = standings, []
        for name, standing in standings.items():
            state = standing.obstacle or ("Ready" if standing.phase else "Finished")
            step = [standing.phase.capitalize(), f"{standing.done} of {standing.total}"] if standing.phase else ["", ""]
            rows.append(
                item([name or "All together", self._protocol.observers.get(name, ""), *step, state], name, state)
            )
        ready = [name for name, standing in standings.items() if standing.phase and not standing.obstacle]
        chosen = self._observer
        if chosen is None or (chosen == self._reader and not standings[chosen].phase):  # the next one's turn
            chosen, self._reader = next(iter(ready), chosen or next(iter(standings))), None
        refill(self.table, rows, chosen)
        self._about.setText(about)
        self._enable()

    def _enable(self) -> None:
        standing = self._standings.get(self._observer, Standing(None))
        shared = [each for each in self._standings.values() if each.phase in (Phase.CONSENSUS, Phase.STAGING)]
        calibrating = (
            each.phase is Phase.CALIBRATION or (each.phase is Phase.STAGING and not each.done)
            for each in self._standings.values()
        )
        needs = {
            "Write a copy…": bool(self._observer),
            "Go on anyway…": any(each.obstacle for each in shared),
            "Calibrate again…": bool(shared) and all(calibrating),
        }
        self._read_button.setEnabled(not self.busy and standing.phase is not None and not standing.obstacle)
        for name, widget in self._buttons.items():
            widget.setEnabled(not self.busy and needs.get(name, True))

    def _on_study(self, caption: str, work: Callable[[StudyFile], Steps]) -> None:
        """`work` yields what to say."""

        def steps() -> Steps:
            with StudyFile(self._path) as study:
                yield from work(study)

        self.run(caption, steps, self.say)

    def _read(self) -> None:
        def show(sitting: Sitting) -> None:
            window = ReadingWindow(self.main, sitting)
            window.finished.connect(self.refresh)
            window.fill_screen()

        if self._read_button.isEnabled():
            self._reader = self._observer
            self.run("Opening…", once(partial(Sitting.open, self._path, self._observer)), show, lambda: self.say(""))

    def _write_copy(self) -> None:
        observer = self._observer

        def work(study: StudyFile) -> Steps:
            assert path
            yield from (f"Writing picture {count}" for count in write_copy(study, observer, path))
            yield f"{path.name} is ready for {observer}. Merge it when it comes back."

        if path := dialogs.pick_target("Save the observer's copy", re.sub(r"\W+", "-", f"study {observer}") + SUFFIX):
            self._on_study("Writing…", work)

    def _merge(self) -> None:
        def work(study: StudyFile) -> Steps:
            lines = []
            for path in paths:
                try:
                    lines.append(f"Answers in {path.name}: {merge(study, path).caption}")
                except DentviewError as error:
                    lines.insert(0, str(error))
                yield "\n".join(lines[:6] + [f"And {len(lines) - 6} more files."] * (len(lines) > 6))

        if paths := dialogs.pick_files("Merge observers' copies", STUDY_FILES):
            self._on_study("Merging…", work)

    def _import_truth(self) -> None:
        def work(study: StudyFile) -> Steps:
            yield f"The truth has {counted(import_truth(study, paths[0]), 'lesion')}."

        panel = self._standings.get(PANEL, Standing(None))
        warning = "The file will replace the truth that this study has. That cannot be undone."
        if (panel.done or not panel.phase) and not dialogs.confirm("Import a truth", warning, "Replace"):
            return
        if paths := dialogs.pick_files("An independent truth", "CVAT (*.xml)"):
            self._on_study("Importing…", work)

    def _change(self, title: str, warning: str, change: Callable[[StudyFile], None]) -> None:
        def work(study: StudyFile) -> Steps:
            change(study)
            yield "Observers who read elsewhere need a new copy."

        if dialogs.confirm(title, warning, title):
            self._on_study("", work)

    def _calibrate_again(self) -> None:
        warning = "Every examiner outlines the practice images afresh, and only the new outlines count."
        self._change("Calibrate again", warning, repeat_calibration)

    def _release(self) -> None:
        warning = "The next step opens though its condition is not met. The results will say so."
        self._change("Go on anyway", warning, release)
