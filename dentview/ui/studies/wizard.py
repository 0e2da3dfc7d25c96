"""Sets a study up in three steps, and makes its file."""

from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget

from dentview.detection.upscaling import LEARNT
from dentview.services.studies.freezing import Material, create_study
from dentview.studies.file import SUFFIX
from dentview.studies.protocol import Design, Protocol
from dentview.ui import dialogs
from dentview.ui.analyser import import_torch
from dentview.ui.studies.overview import open_overview
from dentview.ui.studies.tasks import TaskDialog, plain_button
from dentview.ui.studies.wizard_pages import DesignPage, ImagesPage, ObserversPage
from dentview.ui.tabs import focus_first
from dentview.ui.widgets import button, column, label, row

if TYPE_CHECKING:
    from dentview.ui.window import Window


def _freeze(path: Path, protocol: Protocol, material: Material) -> Generator[tuple[int, int], None, None]:
    detects = protocol.design is not Design.QUALITY and material.model_marks is None
    if detects or set(material.versions.computed) & set(LEARNT):
        import_torch()  # in the way that does not stall the window
    yield from create_study(path, protocol, material)


class Wizard(TaskDialog):
    def __init__(self, main: "Window") -> None:
        super().__init__(main, "New study")
        self._pages = self._asked, self._shown, self._readers = DesignPage(), ImagesPage(), ObserversPage()
        self._stack, self._heading = QStackedWidget(), label(kind="heading")
        for page in self._pages:
            self._stack.addWidget(page)
        self._back, self._next = plain_button("Back", lambda: self._turn(-1)), button("Next", self._go_on)
        self._next.setDefault(True)
        buttons = row(None, self._back, self._next, plain_button("Cancel", self.reject))
        layout = column(self._heading, self._stack, self.message, buttons, margin=14)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize(760, 460)
        self._turn(0)

    def refresh(self) -> None:
        index = self._stack.currentIndex()
        self._heading.setText(f"{index + 1} of {len(self._pages)}: {self._pages[index].heading}")
        self._next.setText("Create…" if self._pages[index] is self._readers else "Next")
        self._back.setEnabled(index > 0 and not self.busy)
        for widget in (self._next, self._stack):
            widget.setEnabled(not self.busy)

    def _turn(self, by: int) -> None:
        self._stack.setCurrentIndex(self._stack.currentIndex() + by)
        self._pages[self._stack.currentIndex()].follow(self._asked.design.value)
        self.say("")
        self.refresh()
        focus_first(self._pages[self._stack.currentIndex()])

    def _material(self) -> Material:
        return self._shown.material(self._asked.design.value, self.main.desk.models)

    def _protocol(self, observers: dict[str, str], methods: tuple[str, ...] = ()) -> Protocol:
        asked = self._asked
        texts = asked.title.text().strip(), asked.question.text().strip()
        limits = asked.washout.value(), asked.dice.value()
        return Protocol(
            asked.design.value, *texts, observers, self._readers.seed.value(), methods, asked.scale, *limits
        )

    def _go_on(self) -> None:
        with self.reporting():
            if self._stack.currentWidget() is self._readers:
                return self._create()
            # Each page is checked as it is left.
            self._material() if self._stack.currentIndex() else self._protocol({"anybody": ""})
            self._turn(1)

    def _create(self) -> None:
        material = self._material()
        protocol = self._protocol(self._readers.observers, material.versions.methods)
        if path := dialogs.pick_target("Save the study", f"study{SUFFIX}"):

            def created() -> None:
                self.accept()
                open_overview(self.main, path)

            self.run(
                "Freezing the images…",
                partial(_freeze, path, protocol, material),
                lambda counts: self.say("Freezing the images: {} of {}".format(*counts)),
                created,
            )
