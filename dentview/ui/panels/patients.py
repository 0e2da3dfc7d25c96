"""Search as you type, with the open patient's visits."""

from PySide6.QtWidgets import QLineEdit

from dentview.ui.commands import records
from dentview.ui.desk import Desk
from dentview.ui.widgets import Refreshing, button, column, item, label, on_current, refill, table
from dentview.workspace.patients import SEARCH_LIMIT


class PatientsPanel(Refreshing):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.filed, desk.listed, desk.revised, desk.restyled)
        self._desk = desk
        self.search = QLineEdit(placeholderText="Name, ID or birth date", clearButtonEnabled=True)
        self.search.setAccessibleName("Search patients")
        self.search.textChanged.connect(self.refresh_soon)
        self.search.returnPressed.connect(self._open_first)
        self.list = table("Patients", ["Patient"], headed=False)
        self.list.header().setSectionResizeMode(self.list.header().ResizeMode.Stretch)
        on_current(self.list, self._open)
        self._more = label("Type to narrow the list.", "muted")
        self.setLayout(
            column(
                self.search, self.list, self._more, button("New patient…", lambda: records.new_patient(desk)), margin=6
            )
        )
        self._shown: object = None

    def refresh(self) -> None:
        desk, workspace, hidden = self._desk, self._desk.workspace, self._desk.look.names_hidden
        state = (
            workspace.database.generation(),
            self.search.text(),
            hidden,
            desk.patient,
            desk.visit,
            desk.shows_unfiled,
        )
        if state == self._shown:
            return
        self._shown = state
        self.search.setEchoMode(QLineEdit.EchoMode.Password if hidden else QLineEdit.EchoMode.Normal)
        patients = workspace.patients.search(self.search.text())
        self._more.setVisible(len(patients) == SEARCH_LIMIT)
        if desk.patient and desk.patient not in patients and not self.search.text():
            patients.insert(0, desk.patient)
        unfiled = workspace.images.count_unfiled()
        rows = [item([f"Unfiled images ({unfiled})"], "unfiled:0")] if unfiled and not self.search.text() else []
        for patient in patients:
            identity = patient.identity
            name = f"Patient {patient.id}" if hidden else " · ".join(filter(None, [identity.name, identity.patient_id]))
            rows.append(item([name], f"patient:{patient.id}", desk.caption_of(identity)))
            if desk.patient and patient.id == desk.patient.id:
                rows[-1].addChildren(
                    [item([visit.day], visit.subject) for visit in workspace.patients.visits(patient.id)]
                )
        current = desk.visit.subject if desk.visit else f"patient:{desk.patient.id}" if desk.patient else None
        refill(self.list, rows, "unfiled:0" if desk.shows_unfiled else current)

    def _open(self, key: str) -> None:
        desk, (kind, number) = self._desk, key.split(":")
        if kind == "visit":
            desk.open_visit(desk.workspace.patients.visit(int(number)))
        elif kind == "unfiled":
            desk.open_list(None, None, unfiled=True)
        elif not desk.patient or desk.patient.id != int(number):
            desk.open_patient(desk.workspace.patients.get(int(number)))

    def _open_first(self) -> None:
        for patient in self._desk.workspace.patients.search(self.search.text())[:1]:
            self._desk.open_patient(patient)
            self._desk.picture_wanted.emit()
