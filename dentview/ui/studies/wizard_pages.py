"""The three pages that set a study up."""

import re
import secrets
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from dentview.detection.upscaling import METHODS
from dentview.domain.errors import DentviewError
from dentview.services.loading import printable
from dentview.services.studies.freezing import Material
from dentview.services.studies.versions import Versions
from dentview.studies.protocol import PAPER_DICE, PAPER_SCALE, Design
from dentview.studies.scores import ONE_GROUP
from dentview.ui import dialogs
from dentview.ui.studies.tasks import plain_button
from dentview.ui.widgets import choice, column, item, label, named, row, table

_ABOUT = {
    Design.QUALITY: "Observers score each method's version of each image, without knowing which is which.",
    Design.CARIES: "Readers outline caries unaided. After a wash-out they revise their marks beside the model's. "
    "The truth comes from a consensus session or from a file.",
    Design.BONE_LEVEL: "Examiners are calibrated on the practice images. Then each stages every tooth by eye, "
    "measures it, and diagnoses each case. A case is one patient's DICOM images of one day, or a subfolder.",
}
_QUESTIONS = {
    Design.QUALITY: "How good is this radiograph? Weigh how well anatomy and its edges show, and blur or jagged lines.",
    Design.CARIES: "Where is caries on this radiograph?",
    Design.BONE_LEVEL: "How much bone has been lost?",
}


class Page(QWidget):
    heading = ""

    def __init__(self) -> None:
        super().__init__()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._only: list[tuple[int, tuple[Design, ...]]] = []

    def add(self, name: str, field: QWidget | QLayout, *only: Design) -> None:
        if isinstance(field, QWidget):
            field.setAccessibleName(name)
        self._only.append((self._form.rowCount(), only or tuple(Design)))
        self._form.addRow(name, field)

    def follow(self, design: Design) -> None:
        for index, designs in self._only:
            self._form.setRowVisible(index, design in designs)


class DesignPage(Page):
    heading = "What is asked"

    def __init__(self) -> None:
        super().__init__()
        self.design = choice("Design", {design.capitalize(): design for design in Design}, self.follow)
        self.title, self.question, self._about = QLineEdit(maxLength=120), QLineEdit(maxLength=300), label(kind="muted")
        self._scale = QPlainTextEdit("\n".join(PAPER_SCALE), tabChangesFocus=True)
        self.washout = QSpinBox(minimum=0, maximum=365, value=21, suffix=" days")
        self.dice = QDoubleSpinBox(minimum=0, maximum=1, singleStep=0.01, value=PAPER_DICE)
        self.add("Design", self.design)
        self.add("", self._about)
        self.add("Title", self.title)
        self.add("Question", self.question)
        self.add("Scale, worst first", self._scale, Design.QUALITY)
        self.add("Wash-out", self.washout, Design.CARIES)
        self.add("Dice needed", self.dice, Design.BONE_LEVEL)

    def follow(self, design: Design) -> None:
        super().follow(design)
        self._about.setText(_ABOUT[design])
        if self.question.text() in ("", *_QUESTIONS.values()):
            self.question.setText(_QUESTIONS[design])
            self.question.setCursorPosition(0)

    @property
    def scale(self) -> tuple[str, ...]:
        grades = tuple(filter(None, map(str.strip, self._scale.toPlainText().splitlines())))
        return grades if self.design.value is Design.QUALITY else PAPER_SCALE


class ImagesPage(Page):
    heading = "What is shown"

    def __init__(self) -> None:
        super().__init__()
        self._images = named("Folder of images", QLineEdit())
        self._marks = named("Model's marks", QLineEdit(placeholderText="dentview's network, or a CVAT file"))
        self._practice = QSpinBox(minimum=0, maximum=100, value=1)
        self._factor = choice("Enlargement", {f"{factor} times": factor for factor in (4, 2)})
        self._side = QSpinBox(
            minimum=0, maximum=4000, singleStep=40, value=600, prefix="the central square of ", suffix=" pixels"
        )
        self._side.setSpecialValueText("the whole picture")
        self._methods, methods = {name: QCheckBox(name) for name in METHODS}, QGridLayout()
        for index, box in enumerate(self._methods.values()):
            box.setChecked(True)
            methods.addWidget(box, *divmod(index, 4))
        self._folders: list[Path] = []
        self._listing = table("Folders of ready-made images", ["Method", "Folder"])
        buttons = column(plain_button("Add…", self._add_folder), plain_button("Remove", self._remove_folder), None)
        self.add("Folder of images", row(self._images, plain_button("Choose…", self._choose_images)))
        self.add("Images for practice", self._practice)
        self.add("Methods", methods, Design.QUALITY)
        self.add("Enlargement", self._factor, Design.QUALITY)
        self.add("Ready-made methods", row(self._listing, buttons), Design.QUALITY)
        self.add("Show", self._side, Design.QUALITY)
        self.add(
            "Model's marks",
            row(self._marks, plain_button("Choose a file…", self._choose_marks)),
            Design.CARIES,
            Design.BONE_LEVEL,
        )
        advice = "The first images by name are for practice, and are not analysed. Only pixels enter the study: "
        self.add("", label(advice + "check that no name is burnt into them.", "muted"))

    def _choose_images(self) -> None:
        if folder := dialogs.pick_folder("Folder of images"):
            self._images.setText(str(folder))

    def _choose_marks(self) -> None:
        for path in dialogs.pick_files("A model's marks", "CVAT (*.xml)")[:1]:
            self._marks.setText(str(path))

    def _add_folder(self) -> None:
        if folder := dialogs.pick_folder("One method's images"):
            self._folders.append(folder)
            self._listing.addTopLevelItem(item([printable(folder.name), printable(str(folder))]))

    def _remove_folder(self) -> None:
        if self._folders:
            index = self._listing.currentIndex().row()  # the last, where none is chosen
            self._listing.takeTopLevelItem(index % len(self._folders))
            del self._folders[index]

    def material(self, design: Design, models: Path) -> Material:
        images, marks = (
            Path(text).expanduser() if (text := each.text().strip()) else None for each in (self._images, self._marks)
        )
        versions = Versions()
        if design is Design.QUALITY:
            computed = tuple(name for name, box in self._methods.items() if box.isChecked())
            folders = {printable(folder.name): folder for folder in self._folders}
            versions = Versions(computed, folders, self._factor.value, self._side.value())
            if len({name.casefold() for name in versions.methods}) < len(computed) + len(self._folders):
                raise DentviewError("Two methods have the same name. Rename a folder, or untick a method.")
            if len(versions.methods) < 2:
                raise DentviewError("Choose at least two methods.")
        if (versions.computed or not versions.folders) and not (images and images.is_dir()):
            raise DentviewError("Choose the folder of images.")
        return Material(images, models, self._practice.value(), marks, versions)


class ObserversPage(Page):
    heading = "Who reads"

    def __init__(self) -> None:
        super().__init__()
        self._lines = QPlainTextEdit(
            tabChangesFocus=True, placeholderText="For example:\nE1, experts\nE2, experts\nL1, lay"
        )
        self.seed = QSpinBox(minimum=1, maximum=999_999_999, value=1 + secrets.randbelow(999_999))
        self.add("Observers", self._lines)
        self.add("", label("One on each line: a name or a code and, if you wish, a comma and a group.", "muted"))
        self.add("Seed", self.seed)
        self.add("", label("It sets each observer's order and the resamples, and is kept in the study.", "muted"))

    @property
    def observers(self) -> dict[str, str]:
        observers: dict[str, str] = {}
        groups: dict[str, str] = {}
        for line in filter(str.strip, self._lines.toPlainText().splitlines()):
            name, group, *rest = map(str.strip, [*re.split("[,;\t]", line.strip()), ""])
            if any(rest):
                raise DentviewError(f'"{line[:60]}" has more than a name and a group.')
            if name.casefold() in map(str.casefold, observers):
                raise DentviewError(f"{name} is listed twice.")
            observers[name] = groups.setdefault((group or ONE_GROUP).casefold(), group or ONE_GROUP)
        return observers
