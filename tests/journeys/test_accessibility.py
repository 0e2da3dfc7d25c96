"""Walks every page, panel and dialog with the Tab key."""

import re
from unittest import mock

import pytest
import shapely
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QTabBar,
    QToolBar,
    QWidget,
)

from dentview.domain.marks import Label, Mark
from dentview.domain.patients import Role
from dentview.exchange.pacs.server import Server
from dentview.services import demo
from dentview.services.exchange import pacs
from dentview.studies.protocol import Design
from dentview.ui import dialogs
from dentview.ui.canvas.view import Canvas
from dentview.ui.panels.histogram import Histogram
from dentview.ui.studies.wizard import Wizard
from tests.studies.support import Hands, make_study, write_marks, write_noise
from tests.support.drawn import write_dicom
from tests.support.driver import choose, click, named
from tests.support.pacs import LOOPBACK, held_port

SCREEN = 1366, 700  # leaves room for a title bar and a task bar
COMPOUND = QAbstractScrollArea | QAbstractSpinBox | QComboBox | QLineEdit | QTabBar
CONTROL = COMPOUND | QAbstractButton | QAbstractSlider | Canvas | Histogram


def ancestors(widget):
    while widget := widget.parentWidget():
        yield widget


def controls(window):
    return [
        each
        for each in window.findChildren(QWidget)
        if isinstance(each, CONTROL) and each.isVisible() and each.window() is window
        if not any(isinstance(outer, COMPOUND) for outer in ancestors(each))
    ]


def spoken_name(control):
    if isinstance(control, QAbstractButton):
        return QAccessible.queryAccessibleInterface(control).text(QAccessible.Text.Name)
    return (control.parentWidget() if isinstance(control, QTabBar) else control).accessibleName()


def has_its_own_key(control):
    """A toolbar's button repeats a menu's entry, and a reading's button names its key."""
    if isinstance(control.parent(), QToolBar) and isinstance(control, QAbstractButton):
        return not control.defaultAction().shortcut().isEmpty()
    return isinstance(control, QAbstractButton) and bool(re.search(r" \([\w+]+\)$", control.text()))


def faults_of(window, place):
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    found, reached, least = controls(window), set(), window.minimumSizeHint()
    assert found, place
    for _ in range(2 * len(found) + 4):
        QTest.keyClick(window.focusWidget() or window, Qt.Key.Key_Tab)
        reached |= {focused, *ancestors(focused)} if (focused := window.focusWidget()) else set()
    faults = [f"{place}: a {type(each).__name__} has no name" for each in found if not spoken_name(each)]
    faults += [
        f"{place}: Tab misses {spoken_name(each)}"
        for each in found
        if each.isEnabled() and each not in reached and not has_its_own_key(each)
    ]
    size = least.expandedTo(window.size()) if isinstance(window, QDialog) and not window.isFullScreen() else least
    return faults + [f"{place} needs {size}"] * (size.width() > SCREEN[0] or size.height() > SCREEN[1])


@pytest.fixture
def patient(app, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    write_dicom(folder / "a.dcm")
    app.sign_in()
    app.import_folder(folder)
    return app


def test_every_page_and_panel(app, tmp_path):
    faults = faults_of(app.window, "the empty window")
    app.sign_in()
    app.import_folder(write_visits(tmp_path / "in"))
    for record in app.desk.records:
        app.desk.show(record)
        app.settle()
        panels = app.window.picture.panels
        for title in (panels.tabText(index) for index in range(panels.count()) if panels.isTabVisible(index)):
            app.panel(title)
            faults += faults_of(app.window, f"the {title} panel")
    app.desk.show(next(record for record in app.desk.records if "photo" not in record.name))
    app.sign_in(Role.STUDENT)
    coach = app.panel("Coach")
    faults += faults_of(app.window, "the student's form")
    click(coach, "Good")
    app.sign_in(Role.INSTRUCTOR)
    for title in app.window.PAGES:
        app.page(title)
        faults += faults_of(app.window, f"the {title} page")
    assert not faults, "\n".join(faults)


def write_visits(folder):
    """A radiograph and a photograph at each of the sample's visits."""
    folder.mkdir()
    list(demo.write_demo_files(folder, [name for name in demo.FILES if not re.search("lower left mol|photo", name)]))
    return folder


def test_every_dialog_that_a_menu_opens(patient):
    app, faults, seen, timer = patient, [], set(), QTimer(interval=5)

    def inspect():
        if dialog := QApplication.activeModalWidget():
            timer.stop()
            try:
                seen.add(dialog.windowTitle())
                faults.extend(faults_of(dialog, dialog.windowTitle()))
            finally:
                dialog.reject()
                timer.start()

    timer.timeout.connect(inspect)
    timer.start()
    nothing = {"pick_files": [], "pick_folder": None, "pick_target": None}
    pickers = {name: mock.Mock(return_value=value) for name, value in nothing.items()}
    asking = [name for name in app.window.menus.actions if name.endswith("…") and not name.startswith("Print")]
    with mock.patch.multiple(dialogs, **pickers), held_port() as port:
        pacs.save_server(app.desk.workspace, Server(LOOPBACK, port, "NOBODY"))
        for name in (*asking, "Keys", "About and model card"):
            if app.window.menus.actions[name].isEnabled() and name != "New study…":
                app.menu(name)
        for name in ("Override…", "Sign…"):
            click(app.page("Chart"), name)
    timer.stop()
    assert faults == []
    assert len(seen) >= 16, seen


@pytest.mark.parametrize("design", list(Design))
def test_every_window_of_a_study(app, tmp_path, design):
    hands, images = Hands(app), write_noise(tmp_path / "images", 3)
    app.menu("New study…")
    wizard, faults = hands.shown(Wizard), []
    choose(named(wizard, "Design"), design.capitalize())
    for fields in ({"Title": "Trial"}, {"Folder of images": images}, {}):
        assert not isinstance(wizard.focusWidget(), QAbstractButton), "typing can begin at once"
        hands.fill(wizard, fields)
        faults += faults_of(wizard, f"the set-up of {design}")
        click(wizard, "Next" if fields else "Cancel")
    marks = None if design is Design.QUALITY else some_marks(tmp_path / "marks.xml", images)
    overview = hands.open(make_study(tmp_path / "a.dvstudy", design, images, practice=1, marks=marks))
    faults += faults_of(overview, "the overview")
    with hands.reading(overview, "A") as window:
        faults += faults_of(window, "the reading")
        while design is Design.QUALITY and hands.item():
            hands.keys("2")
    faults += faults_of(hands.results(overview), "the results")
    assert faults == []


def some_marks(path, images):
    marks = [Mark(Label.TOOTH, shapely.box(5, 5, 20, 25)), Mark(Label.CARIES, shapely.box(6, 6, 12, 12))]
    return write_marks(path, {image.name: marks for image in images.iterdir()}, (40, 30))
