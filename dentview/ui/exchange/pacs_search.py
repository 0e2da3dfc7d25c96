"""Searching the PACS and choosing studies to retrieve."""

from collections.abc import Callable
from datetime import date, timedelta

from PySide6.QtWidgets import QAbstractItemView, QDialog, QDialogButtonBox, QLineEdit, QPushButton

from dentview.exchange.pacs.searching import Query, Study
from dentview.exchange.pacs.server import Server
from dentview.services.exchange import pacs
from dentview.services.exchange.events import Events
from dentview.ui.desk import Desk
from dentview.ui.dialogs import owner
from dentview.ui.exchange.asking import Enquiry
from dentview.ui.exchange.importing import receive
from dentview.ui.exchange.pacs_commands import server_for
from dentview.ui.intake import Intake
from dentview.ui.widgets import KEY, choice, column, item, label, named, refill, row, table

_DAYS_BACK = {"Any date": None, "Today": 0, "Last 7 days": 7, "Last 30 days": 30, "Last 12 months": 365}


class PacsSearch(QDialog):
    def __init__(self, desk: Desk, server: Server) -> None:
        super().__init__(owner())
        self.setWindowTitle("Search the PACS")
        self._desk, self._server, self._found = desk, server, list[Study]()
        known = desk.patient.identity.patient_id if desk.patient and not desk.look.names_hidden else ""
        self._name = named("Name", QLineEdit(placeholderText="Last name, first name"))
        self._patient_id = named("Patient ID", QLineEdit(known, placeholderText="Patient ID"))
        self._period = choice("Date", _DAYS_BACK)
        self.enquiry = Enquiry("Search", self._prepare)
        self.studies = table("Studies", ["Patient", "Date", "Kinds", "Objects", "Description"])
        self.studies.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        buttons = QDialogButtonBox()
        buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
        self._retrieve = buttons.addButton("Retrieve", QDialogButtonBox.ButtonRole.AcceptRole)
        for each in buttons.findChildren(QPushButton):
            each.setAutoDefault(False)
        self.enquiry.button.setDefault(True)
        fields = row(self._name, self._patient_id, self._period)
        self.setLayout(column(label(server.caption, "muted"), fields, self.enquiry, self.studies, buttons, margin=14))
        self.resize(820, 520)

        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.enquiry.answered.connect(self._list)
        self.studies.itemActivated.connect(self.accept)
        self.studies.itemSelectionChanged.connect(self._follow_selection)
        self._follow_selection()

    @property
    def chosen(self) -> list[str]:
        return [each.data(0, KEY) for each in self.studies.selectedItems()]

    def _prepare(self) -> Callable[[], Events]:
        days = self._period.value
        query = Query(
            self._name.text(), self._patient_id.text(), None if days is None else date.today() - timedelta(days)
        )
        found = self._found = []
        self._list()
        return lambda: pacs.search(self._server, query, found)

    def _list(self) -> None:
        def cells(study: Study) -> list[object]:
            description = "" if self._desk.look.names_hidden else study.description
            return [
                self._desk.caption_of(study.identity),
                study.day or "",
                study.modalities,
                study.objects or "",
                description,
            ]

        first = self._found[0].uid if self._found else None
        refill(self.studies, [item(cells(study), study.uid) for study in self._found], first)
        self._follow_selection()
        if first:
            self.studies.setFocus()

    def _follow_selection(self) -> None:
        self._retrieve.setEnabled(bool(self.chosen))


def search_pacs(desk: Desk, intake: Intake) -> None:
    if not (server := server_for(desk)):
        return
    dialog = PacsSearch(desk, server)
    chosen = dialog.chosen if dialog.exec() else []
    dialog.enquiry.worker.stop()
    dialog.deleteLater()
    if chosen:
        receive(desk, intake, "Retrieving", lambda delivery: pacs.retrieve(server, chosen, delivery))
