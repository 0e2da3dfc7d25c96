"""Patients and filing: adding, moving, deleting and bringing back."""

from datetime import date

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QDateEdit, QLineEdit

from dentview.domain.errors import DentviewError
from dentview.domain.patients import Identity
from dentview.services.importing import Question, file_under, match_patient, own_patient
from dentview.ui import dialogs
from dentview.ui.desk import Desk
from dentview.ui.intake import Intake
from dentview.ui.widgets import KEY, Choice, button, choice, item, refill, table
from dentview.workspace.patients import Patient


def switch_user(desk: Desk) -> None:
    with desk.reporting():
        if user := dialogs.ask_user(desk.session.known_users()):
            desk.session.switch_user(user)
            desk.filed.emit()


def new_patient(desk: Desk) -> None:
    if identity := dialogs.ask_identity("New patient"):
        open_or_add(desk, identity)


def open_or_add(desk: Desk, identity: Identity) -> None:
    """Opens the patient with this identity. A doubtful match is put to the user."""
    patients = desk.workspace.patients
    with desk.reporting():
        patient, sure = match_patient(desk.workspace, identity)
        if patient and not sure:
            text = f"Asked for: {identity.caption}\nIn the workspace: {patient.identity.caption}"
            answer = dialogs.ask_form("Is this the same person?", {}, text, ("Same person", "Another person"))
            if answer is None:
                return
            patient = patient if answer == "Same person" else None
        if patient and not desk.workspace.database.refusal:
            patient = patients.complete(patient, identity)
        desk.open_patient(patient or patients.add(identity))
        desk.filed.emit()


def correct_patient(desk: Desk) -> None:
    patient = desk.patient
    if patient and (identity := dialogs.ask_identity("Patient's details", patient.identity)):
        with desk.reporting():
            desk.workspace.patients.correct(patient.id, identity)
            desk.reload()


def settle(desk: Desk, question: Question) -> None:
    count, candidate = len(question.records), question.candidate
    text = (
        f"{count} {'images name' if count > 1 else 'image names'}: {question.identity.caption}\n"
        f"The workspace has: {candidate.identity.caption}"
    )
    answer = dialogs.ask_form(
        "Is this the same person?", {}, text, ("Same person", "Another person"), refusal="Leave unfiled"
    )
    with desk.reporting():
        if answer:
            patient = candidate if answer == "Same person" else own_patient(desk.workspace, question)
            filed = [file_under(desk.workspace, record, patient) for record in question.records]
            desk.reload()
            desk.open_stored(filed[0])


def _ask_visit(desk: Desk, title: str, day: date, scope: Choice | None = None) -> tuple[Patient, date] | None:
    search, found = QLineEdit(placeholderText="Name, ID or birth date"), table("Patients", ["Patient"], headed=False)
    patients, when = desk.workspace.patients, QDateEdit(QDate(day.year, day.month, day.day))
    when.setDisplayFormat("yyyy-MM-dd")
    when.setCalendarPopup(True)

    def narrow() -> None:
        rows = [item([patient.identity.caption], patient.id) for patient in patients.search(search.text())]
        refill(found, rows, rows[0].data(0, KEY) if len(rows) == 1 and search.text() else None)

    def add() -> None:
        with desk.reporting():
            if identity := dialogs.ask_identity("New patient"):
                match, sure = match_patient(desk.workspace, identity)
                patient = match if match and sure else patients.add(identity)
                refill(found, [item([patient.identity.caption], patient.id)], patient.id)

    def chosen() -> Patient:
        if not found.selectedItems():
            raise DentviewError("Choose a patient, or add a new one.")
        return patients.get(found.selectedItems()[0].data(0, KEY))

    search.textChanged.connect(narrow)
    narrow()
    fields = {"Search": search, "Patient": found, "": button("New patient…", add), "Visit": when}
    fields |= {"Images": scope} if scope else {}
    if not dialogs.ask_form(title, fields, check=chosen):
        return None
    return chosen(), date(when.date().year(), when.date().month(), when.date().day())


def _named(desk: Desk) -> Identity:
    return desk.pyramid.image.header.identity if desk.pyramid else Identity()


def file_image(desk: Desk) -> None:
    """Moves the image on screen, or takes a loose one in."""
    document, named = desk.document, _named(desk)
    usual_day = (document and document.record.taken_on) or (desk.visit.day if desk.visit else date.today())
    if document is None or not (answer := _ask_visit(desk, "File this image", usual_day)):
        return
    patient, day = answer
    text = f"The image names: {named.caption}\nYou chose: {patient.identity.caption}"
    if named.conflicts_with(patient.identity) and not dialogs.confirm("The names differ", text, "File it there"):
        return
    with desk.reporting():
        desk.session.keep(document)
        record = file_under(desk.workspace, document.record, patient, day)
        desk.said.emit(f"Filed under {desk.caption_of(patient.identity)}")
        if desk.shows_unfiled:
            desk.reload()
        else:
            desk.open_visit(desk.workspace.patients.visit(record.visit or 0), record.key)
            desk.filed.emit()


def file_all(desk: Desk, intake: Intake) -> None:
    """Loose images that name their patient are sorted by that; for others the user is asked."""
    paths = [record.path for record in desk.records]
    if not desk.shows_unfiled and not _named(desk).is_blank:
        intake.import_paths(paths)
        return
    # The unfiled images may be several people's, so the last import is offered on its own.
    new = [record.path for record in desk.records if desk.shows_unfiled and record.key in intake.last_imported]
    scopes = {f"The {len(new)} of the last import": new} if 0 < len(new) < len(paths) else {}
    scope = choice("Images", scopes | {f"All {len(paths)} that are open": paths})
    if answer := _ask_visit(desk, "File under a patient", date.today(), scope):
        intake.import_paths(scope.value, answer[0], day=answer[1])


def delete_image(desk: Desk) -> None:
    if desk.document and (desk.visit or desk.shows_unfiled):
        with desk.reporting():
            desk.workspace.images.set_deleted(desk.document.subject, True)
            desk.reload()
            desk.said.emit("Image deleted. Patient > Deleted items brings it back.")


def delete_patient(desk: Desk) -> None:
    patient = desk.patient
    text = patient and f"{desk.caption_of(patient.identity)}\nPatient > Deleted items brings them back."
    if patient and text and dialogs.confirm("Delete this patient?", text, "Delete"):
        with desk.reporting():
            desk.workspace.patients.set_deleted(patient.id, True)
            desk.open_list(None, None)


def show_deleted(desk: Desk) -> None:
    workspace = desk.workspace
    entries: dict[str, int | str] = {
        f"Patient {p.id}: {desk.caption_of(p.identity)}": p.id for p in workspace.patients.deleted()
    }
    entries |= {f"Image {record.key[:6]}: {desk.name_of(record)}": record.key for record in workspace.images.deleted()}
    if not entries:
        return desk.said.emit("Nothing has been deleted.")
    listed = choice("Deleted item", entries)
    answer = dialogs.ask_form(
        "Deleted items", {"Item": listed}, answers=("Bring back", "Erase all for good…"), refusal="Close"
    )
    with desk.reporting():
        if answer == "Bring back" and isinstance(listed.value, int):
            workspace.patients.set_deleted(listed.value, False)
        elif answer == "Bring back":
            workspace.images.set_deleted(listed.value, False)
        elif answer and dialogs.confirm(
            "Erase for good?", f"{len(entries)} deleted items will be erased with their marks and history.", "Erase"
        ):
            workspace.purge()
            desk.open_list(None, None)
            desk.session.forget()
        desk.reload()
