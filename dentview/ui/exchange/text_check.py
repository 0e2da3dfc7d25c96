"""Shows the images of a research export, so that a person can leave out those with burned-in text."""

from collections.abc import Generator, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QImage, QPixmap, QShowEvent
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget

from dentview.domain.errors import DentviewError
from dentview.domain.wording import counted
from dentview.imaging.painting import to_qimage
from dentview.services.loading import load_pixels
from dentview.ui import dialogs, theme
from dentview.ui.widgets import column, label, named, row
from dentview.ui.workers import Job, Worker, once
from dentview.workspace.images import ImageRecord

_PREVIEW, _ICON = QSize(660, 510), QSize(170, 128)
_TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}
_ADVICE = (
    "Text in the pixels cannot be removed. Untick each picture that shows a name, a date or a face. "
    "Arrow keys step through them, and Space unticks."
)


class TextCheck(QWidget):
    def __init__(self, records: Sequence[ImageRecord]) -> None:
        super().__init__()
        self._records = records
        self.workers = Worker(self), Worker(self)
        self._previewing: Job | None = None
        self.pictures = named("Pictures", QListWidget())
        self.pictures.setIconSize(_ICON)
        self.pictures.setUniformItemSizes(True)
        self.pictures.setStyleSheet(f"QListView::indicator:unchecked {{ border: 1px solid {theme.WARNING}; }}")
        self.pictures.setViewMode(QListView.ViewMode.IconMode)
        self.pictures.setMovement(QListView.Movement.Static)
        self.pictures.setGridSize(_ICON + QSize(36, 32))
        self.pictures.setFixedSize(2 * self.pictures.gridSize().width() + 24, _PREVIEW.height())
        self.preview, self.count = label(), label(kind="muted")
        self.preview.setAccessibleName("The chosen picture, enlarged")
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(_PREVIEW)
        self.setLayout(column(row(self.pictures, self.preview), self.count))
        self.setFocusProxy(self.pictures)
        self.pictures.currentRowChanged.connect(self._enlarge)
        self.pictures.itemChanged.connect(self._recount)
        self.workers[0].submit(Job(self._thumbnails, self._add, lambda error: self.count.setText(str(error))))

    def showEvent(self, event: QShowEvent) -> None:
        """Qt gives a dialog at most two thirds of the screen, which would crop the edges, where text tends to be."""
        self.window().setMinimumSize(self.window().sizeHint())

    def ticked(self) -> list[ImageRecord]:
        """Only pictures that have been listed can be among them."""
        rows = range(self.pictures.count())
        return [self._records[index] for index in rows if self.pictures.item(index).checkState() == _TICKS[True]]

    def check(self) -> None:
        if self.pictures.count() < len(self._records):
            raise DentviewError("Not every picture is listed yet.")
        if not self.ticked():
            raise DentviewError("No picture is ticked.")

    def _thumbnails(self) -> Generator[tuple[QImage, bool], None, None]:
        from dentview.services.exchange.research import declares_text

        for record in self._records:
            yield _fitted(QImage.fromData(record.thumbnail), _ICON), declares_text(record)

    def _add(self, result: tuple[QImage, bool]) -> None:
        picture, doubtful = result
        number, icon = self.pictures.count() + 1, QIcon()
        for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):  # or Qt would tint the chosen one
            icon.addPixmap(QPixmap.fromImage(picture), mode)
        entry = QListWidgetItem(icon, f"{number}: header warns of text" if doubtful else str(number))
        entry.setCheckState(_TICKS[not doubtful])
        entry.setSizeHint(self.pictures.gridSize() - QSize(4, 4))
        self.pictures.addItem(entry)
        if number == 1:
            self.pictures.setCurrentRow(0)
        if number == len(self._records):
            self._recount()

    def _recount(self) -> None:
        self.count.setText(f"{len(self.ticked())} of {counted(len(self._records), 'image')} will be exported.")

    def _enlarge(self, index: int) -> None:
        def decoded() -> QImage:
            return _fitted(to_qimage(load_pixels(record).thumbnail(_PREVIEW.width())), _PREVIEW)

        if self._previewing:
            self._previewing.cancelled = True
        record = self._records[index]
        self.preview.clear()
        job = Job(once(decoded), lambda image: self.preview.setPixmap(QPixmap.fromImage(image)), self._explain)
        self._previewing = self.workers[1].submit(job)

    def _explain(self, error: DentviewError) -> None:
        self.preview.setText(str(error))


def _fitted(picture: QImage, size: QSize) -> QImage:
    return picture.scaled(size, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)


def check_for_text(records: Sequence[ImageRecord]) -> list[ImageRecord]:
    """Those that stay ticked; none if the user cancels."""
    check = TextCheck(records)
    try:
        answer = dialogs.ask_form(
            "Check for burned-in text", {"": check}, _ADVICE, ("Export the ticked…",), check.check
        )
        return check.ticked() if answer else []
    finally:
        for worker in check.workers:
            worker.stop()
