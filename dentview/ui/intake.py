"""Brings files in, away from the window's thread: loose, imported, watched, or the demo's."""

import tempfile
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from dentview.domain.errors import DentviewError
from dentview.imaging.files import FoundFile, find_images
from dentview.services import demo
from dentview.services.importing import Import
from dentview.services.loading import Loaded, load
from dentview.services.watching import WatchedFolder
from dentview.ui.desk import Desk
from dentview.ui.workers import Job, Worker, once
from dentview.workspace.images import ImageRecord
from dentview.workspace.patients import Patient
from dentview.workspace.store import Workspace

WATCH_INTERVAL_MS = 1000
RELIST_SECONDS = 0.25
Steps = Generator[Any, None, None]


def _attempts(files: Iterable[FoundFile], work: Callable[[Path], Any]) -> Steps:
    """Each file's result or its error, so that a bad file does not end the batch."""
    count = 0
    for found in files:
        try:
            yield work(found.path)
        except DentviewError as error:
            if not found.is_worth_reporting(error):
                continue
            yield error
        count += 1
    if not count:
        raise DentviewError("No images were found there.")


class Intake(QObject):
    changed = Signal()
    asked = Signal(object)  # a Question

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk = desk
        self.worker, self._opener = Worker(self), Worker(self)
        self.activities: dict[Job, str] = {}
        self._opening: Job | None = None
        self.last_imported: set[str] = set()
        self.watched: WatchedFolder | None = None
        self._timer = QTimer(self, interval=WATCH_INTERVAL_MS)
        self._timer.timeout.connect(self._look_for_exposures)
        if setting := desk.workspace.setting("watched"):
            self.watched = WatchedFolder(Path(setting["folder"]), setting["taken"])
            self._timer.start()

    def run(self, caption: str, job: Job, worker: Worker | None = None) -> Job:
        """A job that shows in the status bar and can be cancelled there."""
        each, ended, done = job.each, job.ended, 0

        def count(result: Any) -> None:
            nonlocal done
            done += 1
            self.activities[job] = f"{caption} ({done})"
            self.changed.emit()
            if isinstance(result, DentviewError):
                job.failed(result)
            else:
                each(result)

        def end() -> None:
            del self.activities[job]
            self.changed.emit()
            ended()

        job.each, job.ended, self.activities[job] = count, end, caption
        self.changed.emit()
        return (worker or self.worker).submit(job)

    def cancel(self) -> None:
        for job in self.activities:
            job.cancelled = True

    def report(self, error: DentviewError) -> None:
        self._desk.problem.emit(str(error))

    def open_loose(self, paths: Sequence[Path], loader: Callable[[Path], Loaded] = load) -> None:
        desk, keys = self._desk, set[str]()

        def arrived(loaded: Loaded) -> None:
            if keys and (desk.patient or desk.shows_unfiled):  # the user has moved on
                job.cancelled = True
            elif loaded.record.key not in keys:
                if len(keys) < 2:
                    desk.pixels.put(loaded.record.key, loaded.pyramid)
                if not keys:
                    desk.open_list(None, None)
                    desk.picture_wanted.emit()
                keys.add(loaded.record.key)
                desk.add_loose(loaded.record)

        if self._opening:
            self._opening.cancelled = True
        job = Job(lambda: _attempts(find_images(paths), loader), arrived, self.report)
        self._opening = self.run("Opening", job, self._opener)

    def import_paths(
        self, paths: Sequence[Path], target: Patient | None = None, follow: bool = True, day: date | None = None
    ) -> None:
        self._import("Importing", lambda _: find_images(paths), target, follow, day)

    def open_demo(self) -> None:
        workspace, present = self._desk.workspace, set[str]()
        for patient in workspace.patients.with_id(demo.PATIENT.patient_id):
            visits = workspace.patients.visits(patient.id)
            present |= {record.name for visit in visits for record in workspace.images.of_visit(visit.id)}
            if present >= demo.FILES.keys():
                return self._desk.open_patient(patient)
        self._import(
            "Drawing the sample",
            lambda scratch: (FoundFile(p, p.name, True) for p in demo.write_demo_files(scratch, present)),
        )

    def _import(
        self,
        caption: str,
        files: Callable[[Path], Iterable[FoundFile]],
        target: Patient | None = None,
        follow: bool = True,
        day: date | None = None,
    ) -> None:
        desk, batches, shown_at = self._desk, list[Import](), 0.0

        def steps() -> Steps:
            if refusal := desk.workspace.database.refusal:
                raise DentviewError(refusal)
            with Workspace.open(desk.workspace.folder) as workspace, tempfile.TemporaryDirectory() as scratch:
                batches.append(Import(workspace, target, day))
                yield from _attempts(files(Path(scratch)), batches[0].take)

        def arrived(record: ImageRecord) -> None:
            nonlocal shown_at
            if time.monotonic() - shown_at > RELIST_SECONDS:
                desk.reload()
                if follow and not shown_at and (record.visit or not target):
                    desk.open_stored(record)
                shown_at = time.monotonic()

        def ended() -> None:
            desk.reload()
            for batch in batches:
                self.last_imported = {record.key for record in (*batch.added, *batch.duplicates)}
                unfiled = sum(record.visit is None for record in batch.added)
                advice = f". {unfiled} not filed under a patient yet (Ctrl+Shift+M)." * bool(unfiled)
                skipped = f", {len(batch.duplicates)} already there" if batch.duplicates else ""
                desk.said.emit(f"{len(batch.added)} imported{skipped}{advice}")
                for question in batch.questions:
                    self.asked.emit(question)

        self.run(caption, Job(steps, arrived, self.report, ended))

    def watch(self, folder: Path | None) -> None:
        """Files that are already there are left alone."""
        with self._desk.reporting():
            watched = WatchedFolder(folder) if folder else None
            if watched:
                watched.pass_over_present_files()
            self._remember(watched)
            self.watched = watched
            self._timer.start()
            self.changed.emit()

    def _remember(self, watched: WatchedFolder | None) -> None:
        self._desk.workspace.set_setting("watched", watched and {"folder": str(watched.folder), "taken": watched.taken})

    def _look_for_exposures(self) -> None:
        watched = self.watched

        def found(paths: list[Path]) -> None:
            if paths:
                self.import_paths(paths, follow=self._desk.document is None)
                # Queued behind the import, so that a crash in between offers the files again.
                self.worker.submit(Job(once(lambda: None), lambda _: remember(), self.report))

        def remember() -> None:
            with self._desk.reporting():
                self._remember(self.watched)

        if watched and not self.worker.unfinished:
            self.worker.submit(Job(once(watched.settled_files), found, self.report))

    def stop(self) -> None:
        self._timer.stop()
        self.worker.stop()
        self._opener.stop()
