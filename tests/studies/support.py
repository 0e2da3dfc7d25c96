"""Small studies, and the hands that work their windows."""

from contextlib import contextmanager

import numpy as np
import PIL.Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit, QSpinBox, QWidget

from dentview.domain.marks import Attributes, Label, Mark, Review, Source
from dentview.exchange.cvat import AnnotatedImage, write_cvat
from dentview.services.locations import shipped_models
from dentview.services.studies.freezing import Material, create_study
from dentview.services.studies.versions import Versions
from dentview.studies.protocol import Design, Protocol
from dentview.ui.studies.overview import Overview
from dentview.ui.studies.reading import ReadingWindow
from dentview.ui.studies.results import ResultsDialog
from dentview.ui.studies.tasks import TaskDialog
from dentview.ui.studies.wizard import Wizard
from tests.support.driver import LEFT, NO_KEYS, PATIENCE_MS, choose, click, click_row, named, rows


def write_noise(folder, count, size=(40, 30), name="secret-patient-{}.png"):
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(count):
        pixels = np.random.default_rng(index).integers(0, 256, size[::-1], np.uint8)
        PIL.Image.fromarray(pixels).save(folder / name.format(index))
    return folder


def lesion(geometry, **attributes):
    return Mark(Label.CARIES, geometry, Attributes(**attributes), source=Source("reader"), review=Review.ACCEPTED)


def write_marks(path, by_name, size):
    write_cvat(path, [AnnotatedImage(name, *size, tuple(marks)) for name, marks in by_name.items()])
    return path


def make_study(path, design, images, observers=("A", "B"), practice=0, marks=None, versions=None, **protocol):
    versions = versions or Versions(("nearest", "lanczos") if design is Design.QUALITY else (), factor=2)
    groups = dict.fromkeys(observers, "all")
    plan = Protocol(design, "Trial", "Well?", groups, protocol.pop("seed", 5), versions.methods, **protocol)
    list(create_study(path, plan, Material(images, shipped_models(), practice, marks, versions)))
    return path


def table_of(results, key):
    return next(table.rows for table in results.tables if table.key == key)


def row_of(results, key, **labels):
    (found,) = (row for row in table_of(results, key) if labels.items() <= row.items())
    return found


def everything_written(window):
    parts = [window, *window.findChildren(QWidget)]
    getters = ("windowTitle", "toolTip", "accessibleName", "accessibleDescription", "text")
    return " ".join(str(getattr(part, name)()) for part in parts for name in getters if hasattr(part, name))


def grey_of(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., 0]


class Hands:
    """Works the study windows of one running program."""

    def __init__(self, app):
        self.app, self.qtbot = app, app.qtbot

    def shown(self, kind):
        def found():
            return [each for each in self.app.window.findChildren(kind) if each.isVisible()]

        self.qtbot.waitUntil(lambda: bool(found()), timeout=PATIENCE_MS)
        self.settle()
        return found()[-1]

    def settle(self):
        dialogs = self.app.window.findChildren
        self.qtbot.waitUntil(
            lambda: not any(each.worker.unfinished for each in dialogs(TaskDialog) if each.isVisible()),
            timeout=PATIENCE_MS,
        )

    def fill(self, dialog, fields):
        for name, value in fields.items():
            field = named(dialog, name)
            if name == "Design":
                choose(field, value)
            elif isinstance(field, QPlainTextEdit):
                field.setPlainText(value)
            else:
                field.selectAll()
                QTest.keyClicks(field, str(value) + "\t" * isinstance(field, QSpinBox))

    def set_up(self, path, *pages):
        self.app.menu("New study…")
        wizard = self.shown(Wizard)
        for fields, button in zip(pages, ("Next", "Next", "Create…"), strict=True):
            fields(wizard) if callable(fields) else self.fill(wizard, fields)
            with self.app.picking(path):
                click(wizard, button)
        return self.shown(Overview)

    def open(self, path):
        with self.app.picking(path):
            self.app.menu("Open a study…")
        return self.shown(Overview)

    def press(self, overview, button, path=None):
        with self.app.picking(path):
            click(overview, button)
        self.settle()
        return overview.message.text()

    def pick(self, overview, observer):
        self.settle()
        index = [cells[0] for cells in rows(overview.table)].index(observer)
        click_row(overview.table, overview.table.topLevelItem(index))
        return rows(overview.table)[index]

    @contextmanager
    def reading(self, overview, observer):
        window = self.start(overview, observer)
        yield window
        self.keys("Ctrl+W")
        self.settle()

    def start(self, overview, observer):
        self.pick(overview, observer)
        click(overview, "Read")
        self.window = window = self.shown(ReadingWindow)
        window.activateWindow()
        self.qtbot.waitUntil(window.isActiveWindow)
        self.keys("Space")
        self.item()
        return window

    def item(self):
        """Once it is on screen; None at the end."""
        self.settle()
        self.qtbot.waitUntil(lambda: self.window.shows_item or not self.window.sitting.waiting, timeout=PATIENCE_MS)
        return self.window.sitting.item if self.window.sitting.waiting else None

    def keys(self, *keys):
        for key in keys:
            QTest.keySequence(self.window.focusWidget() or self.window, QKeySequence(key))

    def click_at(self, *points):
        canvas = self.window.canvas
        for point in points:
            place = canvas.to_screen(np.asarray(point, float))
            QTest.mouseClick(canvas, LEFT, NO_KEYS, QPoint(round(place.x()), round(place.y())))

    def outline(self, key, geometry):
        self.keys(key)
        self.click_at(*geometry.exterior.coords[:-1])
        QTest.keyClick(self.window.canvas, Qt.Key.Key_Return)

    def stroke(self, key, start, end):
        self.keys(key)
        canvas = self.window.canvas
        start, end = (canvas.to_screen(np.asarray(point, float)).toPoint() for point in (start, end))
        QTest.mousePress(canvas, LEFT, NO_KEYS, start)
        QTest.mouseRelease(canvas, LEFT, NO_KEYS, end)

    def results(self, overview):
        click(overview, "Results")
        return self.shown(ResultsDialog)

    def kill_and_reopen(self, path, open_window):
        """The file goes back to what was on disk at this instant, so nothing that closing stores survives."""
        on_disk = path.read_bytes()
        self.app.window.close()
        path.write_bytes(on_disk)
        self.app = open_window()
        return self.open(path)
