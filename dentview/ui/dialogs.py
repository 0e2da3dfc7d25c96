"""Short modal questions."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from dentview.domain.errors import DentviewError
from dentview.domain.patients import Identity, Role, User
from dentview.services.launching import parse_birth_date
from dentview.ui.widgets import choice, column, label, without_mnemonics


def owner() -> QWidget | None:
    """A parent for a dialog. A closed one stays active for a moment, and its child would be destroyed with it."""
    widget = QApplication.activeModalWidget() or QApplication.activeWindow()
    while widget and not widget.isVisible():
        widget = widget.parentWidget()
    return widget


def ask_form(
    title: str,
    fields: Mapping[str, QWidget],
    text: str = "",
    answers: Sequence[str] = ("OK",),
    check: Callable[[], object] = lambda: None,
    refusal: str | None = "Cancel",
) -> str | None:
    """The answer that was clicked, or None. An error from `check` keeps the dialog open."""
    dialog = QDialog(owner())
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(400)
    form, problem, buttons = QFormLayout(), label(kind="warning"), QDialogButtonBox()
    for name, field in fields.items():
        field.setAccessibleName(name or title)
        form.addRow(name, field) if name else form.addRow(field)
    clicked: list[str] = []

    def answer_with(answer: str) -> None:
        try:
            check()
        except DentviewError as error:
            return problem.setText(str(error))
        clicked.append(answer)
        dialog.accept()

    for answer in answers:
        offered = buttons.addButton(without_mnemonics(answer), QDialogButtonBox.ButtonRole.ActionRole)
        offered.clicked.connect(lambda _=False, answer=answer: answer_with(answer))
    if refusal:
        refuse = buttons.addButton(refusal, QDialogButtonBox.ButtonRole.RejectRole)
        refuse.clicked.connect(dialog.reject)
    dialog.setLayout(column(*([label(text)] if text else []), form, problem, buttons, margin=14))
    for each in dialog.findChildren(QPushButton):
        each.setAutoDefault(each.parent() is buttons)
        # Enter alone must not confirm something weighty.
        each.setDefault(each.text() == (without_mnemonics(answers[0]) if fields and answers else refusal))
    dialog.resize(dialog.sizeHint().boundedTo(dialog.screen().availableSize()))
    dialog.exec()
    dialog.deleteLater()
    return clicked[0] if clicked else None


def confirm(title: str, text: str, answer: str) -> bool:
    return ask_form(title, {}, text, (answer,)) is not None


def ask_text(title: str, name: str, value: str = "", text: str = "") -> str | None:
    field = QLineEdit(value)
    return field.text().strip() if ask_form(title, {name: field}, text) else None


def ask_number(title: str, name: str, unit: str, value: float) -> float | None:
    field = QDoubleSpinBox(suffix=f" {unit}", minimum=0.1, maximum=1000, value=value)
    field.selectAll()
    return field.value() if ask_form(title, {name: field}) else None


def ask_user(known: Sequence[User]) -> User | None:
    name, role = choice("Name", {user.name: user for user in known}), choice("Role", {r.capitalize(): r for r in Role})
    name.setEditable(True)
    if line := name.lineEdit():
        QTimer.singleShot(0, line, line.selectAll)  # so that typing replaces the last user's name
    roles = {user.name: user.role for user in known}
    name.editTextChanged.connect(lambda text: role.show_value(roles.get(text, role.value)))
    role.show_value(roles.get(name.currentText()))

    def check() -> None:
        if not name.currentText().strip():
            raise DentviewError("Enter your name.")

    text = "Each change is stored with its author and time."
    accepted = ask_form("Who is working?", {"Name": name, "Role": role}, text, check=check)
    return User(name.currentText().strip(), role.value) if accepted else None


def ask_identity(title: str, identity: Identity = Identity()) -> Identity | None:
    values = {"Patient ID": identity.patient_id, "Last name": identity.last, "First name": identity.first}
    fields = {name: QLineEdit(value) for name, value in values.items()}
    born = QLineEdit(str(identity.birth_date or ""), placeholderText="YYYY-MM-DD")

    def entered() -> Identity:
        patient_id, last, first = (field.text().strip() for field in fields.values())
        result = Identity(patient_id, last, first, parse_birth_date(born.text()))
        if result.is_blank:
            raise DentviewError("Enter an ID or a name.")
        return result

    return entered() if ask_form(title, {**fields, "Birth date": born}, check=entered) else None


def pick_files(title: str, kinds: str = "") -> list[Path]:
    return [Path(name) for name in QFileDialog.getOpenFileNames(owner(), title, "", kinds)[0]]


def pick_folder(title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(owner(), title)
    return Path(name) if name else None


def pick_target(title: str, suggestion: str) -> Path | None:
    suffix = Path(suggestion).suffix
    dialog = QFileDialog(owner(), title, suggestion, f"*{suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    names = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    return Path(names[0]) if names else None
