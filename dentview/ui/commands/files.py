"""Opening, importing, backing up, reporting and handing over."""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from dentview.services import coaching
from dentview.services.coaching import Exercise
from dentview.services.session import Session
from dentview.services.visits import VisitReview
from dentview.ui import dialogs
from dentview.ui.desk import Desk
from dentview.ui.intake import Intake
from dentview.ui.workers import Job
from dentview.workspace.store import Workspace


def with_folder(title: str, action: Callable[[Path], object]) -> None:
    if folder := dialogs.pick_folder(title):
        action(folder)


def open_paths(intake: Intake, paths: Sequence[Path | None]) -> None:
    if chosen := [path for path in paths if path]:
        intake.open_loose(chosen)


def import_paths(desk: Desk, intake: Intake, paths: Sequence[Path | None]) -> None:
    """With a patient open, the user says whether the files are theirs."""
    chosen, patient = [path for path in paths if path], desk.patient
    if chosen and patient:
        answers = ("This patient", "Sort by the files' headers", "Only look")
        answer = dialogs.ask_form(
            "Whose images are these?", {}, f"Open now: {desk.caption_of(patient.identity)}", answers
        )
        if answer == answers[2]:
            intake.open_loose(chosen)
        elif answer:
            intake.import_paths(chosen, patient if answer == answers[0] else None)
    elif chosen:
        intake.import_paths(chosen)


def in_background(
    desk: Desk, intake: Intake, caption: str, work: Callable[[Workspace], Any], done: str, pdf: Path | None = None
) -> None:
    """`work` gets a workspace of its own, and may be a generator."""

    def steps() -> Generator[Any, None, None]:
        with Workspace.open(desk.workspace.folder) as workspace:
            yield from work(workspace) or ()
        yield done

    def each(result: Any) -> None:
        if result is done:
            desk.said.emit(done)
            desk.filed.emit()
            if pdf:
                desk.written.emit(pdf)

    intake.run(caption, Job(steps, each, intake.report))


def back_up(desk: Desk, intake: Intake) -> None:
    from dentview.workspace import backup

    if path := dialogs.pick_target("Back up the workspace", "dentview backup.zip"):
        in_background(
            desk, intake, "Backing up", lambda workspace: backup.back_up(workspace, path), f"Saved {path.name}"
        )


def restore(intake: Intake, reopen: Callable[[Path], object]) -> None:
    from dentview.workspace import backup

    archives = dialogs.pick_files("Choose a backup", "*.zip")
    if archives and (folder := dialogs.pick_folder("Choose an empty folder to restore into")):

        def steps() -> Generator[Any, None, None]:
            yield from backup.restore(archives[0], folder)
            yield folder

        intake.run("Restoring", Job(steps, lambda result: result is folder and reopen(folder), intake.report))


def save_report(desk: Desk, intake: Intake, for_patient: bool) -> None:
    from dentview.services.reports import visit_report

    visit, notation = desk.visit, desk.look.notation
    if visit and (
        path := dialogs.pick_target("Save the report", f"{'patient page' if for_patient else 'report'} {visit.day}.pdf")
    ):

        def write(workspace: Workspace) -> None:
            visit_report(VisitReview(Session(workspace), visit), for_patient, notation).write_pdf(path)

        in_background(desk, intake, "Writing the report", write, f"Saved {path.name}", path)


def print_report(desk: Desk, intake: Intake, for_patient: bool) -> None:
    from PySide6.QtPrintSupport import QPrintDialog, QPrinter

    from dentview.exchange.documents import A4
    from dentview.services.reports import visit_report

    visit, notation, printer = desk.visit, desk.look.notation, QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setPageMargins(A4.margins(), A4.units())
    if visit and QPrintDialog(printer, dialogs.owner()).exec():

        def send(workspace: Workspace) -> None:
            visit_report(VisitReview(Session(workspace), visit), for_patient, notation).print_on(printer)

        in_background(desk, intake, "Printing", send, "Sent to the printer")


def hand_over(desk: Desk, intake: Intake, done: Sequence[Exercise], with_images: bool) -> None:
    from dentview.services.handover import write_handover

    name = "submission" if with_images else "feedback"
    if not done:
        desk.said.emit(f"There is nothing to put in a {name} file yet.")
    elif path := dialogs.pick_target(f"Save a {name} file", f"{name}.zip"):
        in_background(
            desk, intake, "Saving", lambda store: write_handover(store, done, path, with_images), f"Saved {path.name}"
        )


def take_over(desk: Desk, intake: Intake) -> None:
    from dentview.services.handover import read_handover

    for path in dialogs.pick_files("Open submissions or feedback", "*.zip"):
        in_background(desk, intake, "Reading", partial(read_handover, path=path), f"Read {path.name}")


def save_class_report(desk: Desk, intake: Intake) -> None:
    from dentview.services.class_reports import write_class_report

    done = coaching.exercises(desk.session)
    if not done:
        desk.said.emit("No image has been judged yet.")
    elif path := dialogs.pick_target("Save the audit", "audit.pdf"):
        in_background(
            desk,
            intake,
            "Saving",
            lambda _: write_class_report(done, path),
            f"Saved {path.name} and two CSV files",
            path,
        )
