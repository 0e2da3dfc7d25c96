"""Makes the manual's pictures from the drawn sample patient: `python docs/screenshots.py [FOLDER]`."""

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from PIL.ImageQt import fromqpixmap
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from dentview.domain.mounts import FRONTAL_PHOTO, SLOTS
from dentview.domain.patients import Role, User
from dentview.imaging.phantom.dicom import as_dicom
from dentview.imaging.phantom.exposure import expose
from dentview.services import demo
from dentview.services.launching import Request
from dentview.services.locations import shipped_models
from dentview.services.studies.freezing import Material, create_study
from dentview.services.studies.sitting import Sitting
from dentview.services.studies.versions import Versions
from dentview.studies.protocol import Design, Protocol
from dentview.ui.app import Launcher
from dentview.ui.models.dialog import ModelsDialog
from dentview.ui.studies.reading import ReadingWindow
from dentview.ui.theme import apply_theme
from dentview.ui.window import Window

SIZE = 1366, 768
MOST_BYTES = 150_000


def save_small(picture: PIL.Image.Image, path: Path) -> None:
    """With as many colours as fit. Rare colours weigh more in the palette, or thin lines would turn grey."""
    picture = picture.convert("RGB")
    colours, counts = np.unique(np.asarray(picture).reshape(-1, 3), axis=0, return_counts=True)
    weighed = PIL.Image.fromarray(np.repeat(colours, np.ceil(counts**0.6).astype(int), axis=0)[None])
    for count in (256, 192, 128, 96, 80, 64, 56, 48, 40, 32):
        palette = weighed.quantize(count, PIL.Image.Quantize.MAXCOVERAGE, kmeans=200)
        picture.quantize(palette=palette, dither=PIL.Image.Dither.NONE).save(path, optimize=True)
        if path.stat().st_size <= MOST_BYTES:
            break
    print(f"{path.name}: {count} colours, {path.stat().st_size // 1000} kB")


def wait_while(busy: Callable[[], object]) -> None:
    calm_since = time.monotonic()
    while time.monotonic() - calm_since < 0.5:
        QApplication.processEvents()
        time.sleep(0.01)
        calm_since = time.monotonic() if busy() else calm_since


def click(parent: QWidget, text: str) -> None:
    next(each for each in parent.findChildren(QAbstractButton) if each.text().startswith(text)).click()


class Tour:
    def __init__(self, window: Window, scratch: Path, out: Path) -> None:
        self.window, self.desk, self.scratch, self.out = window, window.desk, scratch, out

    def settle(self) -> None:
        workers = self.desk.analyser.worker, self.desk.pixels.worker
        wait_while(lambda: self.window.intake.activities or any(worker.unfinished for worker in workers))

    def take(self, name: str, widget: QWidget | None = None) -> None:
        self.settle()
        self.window.status.clearMessage()
        save_small(fromqpixmap((widget or self.window).grab()), self.out / f"{name}.png")

    def show(self, slot: str, panel: str) -> Any:
        self.desk.reveal(next(record for record in self.desk.records if demo.FILES[record.name][1].key == slot))
        self.settle()
        return self.window.picture.panels.open(panel)

    def sign_in(self, role: Role) -> None:
        self.desk.session.switch_user(User("Sample", role))
        self.desk.filed.emit()

    def dentist(self) -> None:
        self.sign_in(Role.DENTIST)
        self.show("lower_left_molars", "Bone")
        self.take("window")
        self.show("upper_incisors", "Display")
        self.take("viewing")
        self.show("lower_left_premolars", "Caries")
        self.window.picture.step_lesion(1)
        self.take("caries")
        self.desk.spot = (0.5, 0.3)
        for page in ("Enlarge", "Mount", "Chart"):
            self.window.show_page(page)
            self.take(page.lower())
        self.show(FRONTAL_PHOTO, "Gums")
        self.take("gums")
        models = ModelsDialog(self.window, self.desk)
        models.show()
        self.take("models", models)
        models.reject()

    def student(self) -> None:
        """On a canine whose corner the beam missed."""
        (day, mouth), slot = next(iter(demo.VISITS.items())), SLOTS["upper_left_canine"]
        phantom = expose(mouth, slot)
        down, across = np.indices(phantom.grey.shape) / phantom.grey.shape[0]
        cut = replace(phantom, grey=np.where(np.hypot(across - 0.62, down - 0.72) > 0.76, 252, phantom.grey))
        as_dicom(cut, slot, demo.PATIENT, day).save_as(path := self.scratch / "canine.dcm", enforce_file_format=True)
        self.sign_in(Role.STUDENT)
        self.window.intake.open_loose([path])
        self.settle()
        click(self.window.picture.panels.open("Coach"), "Good")
        self.take("coach")

    def researcher(self) -> None:
        images, versions = self.scratch / "study", Versions(("bicubic", "faithful"), factor=2, side=600)
        images.mkdir()
        list(demo.write_demo_files(images, list(demo.FILES)[1:]))
        question, observers = "How good is this radiograph?", {"Observer 1": "all"}
        plan = Protocol(Design.QUALITY, "Sample", question, observers, 1, versions.methods)
        list(
            create_study(
                path := self.scratch / "a.dvstudy", plan, Material(images, shipped_models(), versions=versions)
            )
        )
        reading = ReadingWindow(self.window, Sitting.open(path, "Observer 1"))
        reading.resize(*SIZE)
        reading.show()
        click(reading, "Start")
        wait_while(lambda: not reading.shows_item)
        self.take("reading", reading)
        reading.reject()


def main(out: Path) -> None:
    application = QApplication(["dentview", "-platform", "offscreen"])
    apply_theme(application)
    with tempfile.TemporaryDirectory() as scratch:
        launcher = Launcher(None)
        window = launcher.launch(Path(scratch, "workspace"), Request(demo=True))
        assert window
        window.showNormal()
        window.resize(*SIZE)
        window.notices.dismiss.click()
        tour = Tour(window, Path(scratch), out)
        try:
            tour.settle()
            tour.dentist()
            tour.student()
            tour.researcher()
        finally:
            window.close()
            window.desk.workspace.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "images")
