"""The notice bar for problems, and the status bar."""

from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QProgressBar, QSizePolicy, QStatusBar, QToolButton

from dentview.ui.commands.records import switch_user
from dentview.ui.desk import Desk
from dentview.ui.intake import Intake
from dentview.ui.widgets import button, label, named, row, tooltip, without_mnemonics

SHOWN_LINES = 3
MESSAGE_MS = 6000


class NoticeBar(QFrame):
    """Stays until it is dismissed, and never blocks the work."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.lines: list[str] = []
        self.text, self.dismiss = label(), button("OK", self._clear)
        layout = row(self.text, self.dismiss, margin=6)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def add(self, line: str) -> None:
        if line in self.lines:
            self.lines.remove(line)
        self.lines.append(line)
        more = len(self.lines) - SHOWN_LINES
        self.text.setText("\n".join(self.lines[-SHOWN_LINES:]) + f" (And {more} more: point here.)" * (more > 0))
        self.setToolTip(tooltip("\n".join(self.lines[-40:])))
        self.show()

    def _clear(self) -> None:
        self.lines.clear()
        self.hide()


class StatusBar(QStatusBar):
    def __init__(self, desk: Desk, intake: Intake) -> None:
        super().__init__()
        self._desk, self._intake, self._most_waiting = desk, intake, 0
        self.hint, self.activity, self.device = (label(kind="muted", wrap=False) for _ in range(3))
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._progress = named("Progress", QProgressBar(textVisible=False))
        self._progress.setMaximumSize(110, 10)
        self.cancel, self.user = QToolButton(), QToolButton()
        self.cancel.setText("Cancel")
        self.user.setToolTip("Switch user")
        self.cancel.clicked.connect(intake.cancel)
        self.user.clicked.connect(lambda: switch_user(desk))
        self._pdf = Path()
        self.open_pdf = button("Open the PDF", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(self._pdf)))
        self.open_pdf.setProperty("kind", "next")
        self.open_pdf.hide()
        desk.written.connect(self._offer_pdf)
        desk.listed.connect(self.open_pdf.hide)
        self.addWidget(self.hint, 1)
        for widget in (self.open_pdf, self.activity, self._progress, self.cancel, self.device, self.user):
            self.addPermanentWidget(widget)
        self.setSizeGripEnabled(False)
        desk.said.connect(lambda text: self.showMessage(text, MESSAGE_MS))
        for signal in (desk.analyser.changed, intake.changed, desk.filed):
            signal.connect(self._follow)
        self._follow()

    def _offer_pdf(self, path: Path) -> None:
        self._pdf = path.absolute()
        self.open_pdf.show()

    def _follow(self) -> None:
        analyser, user, waiting = self._desk.analyser, self._desk.session.user, len(self._desk.analyser.waiting)
        self._most_waiting = max(self._most_waiting, waiting) if waiting else 0
        activities = list(self._intake.activities.values())[:1]
        self.cancel.setVisible(bool(activities))
        if waiting:
            activities.append(f"Analysing, {waiting} to go" if analyser.device else "Loading the model")
        self._progress.setVisible(bool(activities))
        self._progress.setRange(0, self._most_waiting if analyser.device else 0)
        self._progress.setValue(self._most_waiting - waiting)
        self.activity.setText(" · ".join(activities) or ("Watching a folder" if self._intake.watched else ""))
        model = [] if analyser.model.is_shipped else [f"Model: {analyser.model.name[:30]}"]
        self.device.setText(" · ".join(model + [f"Device: {analyser.device}"] * bool(analyser.device)))
        self.user.setText(without_mnemonics(f"{user.name[:30]} ({user.role})") if user else "No user yet")
