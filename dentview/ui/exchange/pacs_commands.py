"""Setting up the PACS, and sending to it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from dentview.exchange.pacs.server import Server
from dentview.services.exchange import pacs
from dentview.services.exchange.events import Events
from dentview.services.exchange.pacs import save_server, saved_server
from dentview.ui import dialogs
from dentview.ui.desk import Desk
from dentview.ui.exchange.asking import Enquiry
from dentview.ui.exchange.running import Exchange
from dentview.ui.exchange.scopes import scope_choice
from dentview.ui.intake import Intake
from dentview.ui.widgets import button, named, row

_PRIVACY = "dentview connects to nothing else, and to this PACS only when you test, search, retrieve or send."


class _PemFile(QWidget):
    def __init__(self, name: str, path: str, hint: str) -> None:
        super().__init__()
        self.path = named(f"{name} file", QLineEdit(path, placeholderText=hint))
        browse = button("Choose…", lambda: self._browse(name))
        browse.setAccessibleName(f"Choose the {name.lower()} file")
        browse.setAutoDefault(False)
        self.setLayout(row(self.path, browse))

    def _browse(self, name: str) -> None:
        for path in dialogs.pick_files(name, "PEM files (*.pem *.crt *.cer *.key);;All files (*)")[:1]:
            self.path.setText(str(path))

    @property
    def value(self) -> str:
        text = self.path.text().strip().strip('"')
        return str(Path(text).expanduser().absolute()) if text and self.isEnabled() else ""


def edit_server(desk: Desk, intake: Intake | None = None) -> Server | None:
    """Returns what is set up afterwards."""
    saved = saved_server(desk.workspace)
    shown = saved or Server("none", 104, "none")
    host, title = (QLineEdit(text if saved else "") for text in (shown.host, shown.title))
    host.setMinimumWidth(340)
    own_title, port = QLineEdit(shown.own_title), QSpinBox(minimum=1, maximum=65535, value=shown.port)
    move_port = QSpinBox(maximum=65535, value=shown.move_port)
    move_port.setSpecialValueText("None: retrieve by C-GET")
    timeout = QSpinBox(minimum=1, maximum=600, value=round(shown.timeout_s), suffix=" s")
    tls = QCheckBox("Encrypt, and check the PACS's certificate")
    tls.setChecked(shown.tls)
    files = {
        "Trusted certificate": _PemFile("Trusted certificate", shown.authority, "The system's authorities"),
        "Own certificate": _PemFile("Own certificate", shown.certificate, "If the PACS asks for one"),
        "Own key": _PemFile("Own key", shown.key, "If it is a separate file"),
    }
    for file in files.values():
        file.setEnabled(shown.tls)
        tls.toggled.connect(file.setEnabled)

    def entered() -> Server:
        address = host.text().strip(), port.value(), title.text().strip(), own_title.text().strip()
        server = Server(
            *address, move_port.value(), timeout.value(), tls.isChecked(), *(f.value for f in files.values())
        )
        server.tls_context()
        return server

    def test() -> Callable[[], Events]:
        server = entered()
        return lambda: pacs.check(server)

    enquiry = Enquiry("Test the connection", test)
    fields: dict[str, QWidget] = {"Host": host, "Port": port, "Its AE title": title, "Own AE title": own_title}
    fields |= {"Port for C-MOVE": move_port, "Time limit": timeout, "TLS": tls, **files, "": enquiry}
    try:
        answer = dialogs.ask_form(
            "PACS settings", fields, _PRIVACY, ("Save", *["Forget this PACS"] * bool(saved)), entered
        )
    finally:
        enquiry.worker.stop()
    if answer:
        save_server(desk.workspace, entered() if answer == "Save" else None)
    return saved_server(desk.workspace)


def server_for(desk: Desk) -> Server | None:
    """Asks for the settings if there are none."""
    server = saved_server(desk.workspace) or edit_server(desk)
    return server


def send_to_pacs(desk: Desk, intake: Intake) -> None:
    patient = desk.patient
    if not patient or not (server := server_for(desk)):
        return
    scope, results = scope_choice(desk, False), QCheckBox("Marks, measurements, overlays and the report")
    results.setChecked(True)
    text = f"{desk.caption_of(patient.identity)}\nTo {server.caption}. Nothing is stored twice."
    if dialogs.ask_form("Send to the PACS", {"Images": scope, "Results": results}, text, ("Send",)):
        records, with_results = scope.value(), results.isChecked()
        Exchange(desk, intake, "Sending", lambda store: pacs.send(store, server, records, with_results))
