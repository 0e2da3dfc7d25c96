"""Works the real window with real mouse and key events."""

from contextlib import contextmanager
from unittest import mock

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QMimeData, QPoint, QPointF, Qt, QThread, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QWidget

from dentview.domain.patients import Role, User
from dentview.services.launching import Request
from dentview.ui import dialogs
from dentview.ui.app import Launcher
from dentview.ui.theme import apply_theme

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
PATIENCE_MS = 180_000


def named(parent, name):
    return next(child for child in parent.findChildren(QWidget) if child.accessibleName() == name)


def click(parent, text):
    found = next(each for each in parent.findChildren(QAbstractButton) if each.text() == text and each.isVisible())
    assert found.isEnabled(), text
    QTest.mouseClick(found, LEFT, pos=QPoint(8, found.height() // 2))


def choose(box, text):
    assert box.findText(text) >= 0, text
    box.setCurrentIndex(box.findText(text))
    box.activated.emit(box.currentIndex())


def rows(table):
    tops = [table.topLevelItem(index) for index in range(table.topLevelItemCount())]
    return [[top.text(column) for column in range(table.columnCount())] for top in tops]


def click_row(table, item):
    table.scrollToItem(item)
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(item).topLeft() + QPoint(8, 6))


def texts(parent):
    return "\n".join(each.text() for each in parent.findChildren(QLabel) if each.isVisible())


class Driver:
    def __init__(self, qtbot, folder, models):
        if not QApplication.instance().styleSheet():
            apply_theme(QApplication.instance())
        self.qtbot, self._launcher = qtbot, Launcher(models)
        self.window = self._launcher.launch(folder, Request())
        self.window.showNormal()
        self.window.resize(1366, 768)
        self.desk, self.canvas = self.window.desk, self.window.picture.canvas
        self._activate()

    def _activate(self):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)

    def dispose(self):
        for window in self._launcher.open_windows:
            window.close()
            assert not any(thread.isRunning() for thread in window.findChildren(QThread))
            window.desk.workspace.close()
            window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def sign_in(self, role=Role.DENTIST):
        self.desk.session.switch_user(User(f"Test {role}", role))
        self.desk.filed.emit()

    def settle(self):
        """Until every worker is idle and has stayed so."""

        def idle():
            return not (
                self.window.intake.activities
                or self.desk.analyser.worker.unfinished
                or self.desk.pixels.worker.unfinished
            )

        for _ in range(3):
            self.qtbot.waitUntil(idle, timeout=PATIENCE_MS)
            self.qtbot.wait(15)

    def drop(self, target, data):
        for kind, place in ((QDragEnterEvent, QPoint(20, 20)), (QDropEvent, QPointF(20, 20))):
            event = kind(place, Qt.DropAction.CopyAction, data, LEFT, NO_KEYS)
            QApplication.sendEvent(target, event)
        self.settle()

    def drop_files(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        self.drop(self.window, data)

    def import_folder(self, folder):
        with self.picking(folder):
            self.menu("Import a folder or CD…")

    def menu(self, name):
        action = self.window.menus.actions[name]
        assert action.isEnabled(), name
        action.trigger()
        self.settle()

    def key(self, keys):
        self._activate()
        if self.canvas.isVisible():
            self.canvas.setFocus()
        QTest.keySequence(self.window.focusWidget() or self.window, QKeySequence(keys))
        self.qtbot.wait(10)

    def page(self, name):
        page = self.window.pages.open(name)
        self.settle()
        return page

    def panel(self, name):
        self.window.show_page("Image")
        panel = self.window.picture.panels.open(name)
        self.settle()
        return panel

    def at(self, point):
        return self.canvas.to_screen(np.asarray(point, float)).toPoint()

    def click_at(self, *points, keys=NO_KEYS):
        for point in points:
            QTest.mouseClick(self.canvas, LEFT, keys, self.at(point))
        self.qtbot.wait(10)

    def drag(self, *points, button=LEFT, before_release=lambda: None):
        """Through points of the image."""
        places = [self.at(point) for point in points]
        QTest.mousePress(self.canvas, button, NO_KEYS, places[0])
        for place in places[1:]:
            QTest.mouseMove(self.canvas, place)
        self.qtbot.wait(10)
        before_release()
        QTest.mouseRelease(self.canvas, button, NO_KEYS, places[-1])
        self.qtbot.wait(10)

    def wheel(self, canvas, place, notches):
        args = QPoint(), QPoint(0, 120 * notches), Qt.MouseButton.NoButton, NO_KEYS, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(canvas, QWheelEvent(QPointF(place), QPointF(place), *args))

    @contextmanager
    def answering(self, answer, fields=None):
        """Fills in and answers the next dialog. Yields a list that gets the dialog's text."""
        seen, timer = [], QTimer(interval=5)

        def respond():
            if dialog := QApplication.activeModalWidget():
                timer.stop()
                try:
                    for name, value in (fields or {}).items():
                        _fill(named(dialog, name), value)
                    click(dialog, answer)
                    seen.append(texts(dialog) if dialog.isVisible() else _all_text(dialog))
                finally:
                    if dialog.isVisible():
                        dialog.reject()

        timer.timeout.connect(respond)
        timer.start()
        try:
            yield seen
            self.qtbot.waitUntil(lambda: bool(seen), timeout=20_000)
        finally:
            timer.stop()
        self.settle()

    @contextmanager
    def picking(self, path, folder=None):
        """Stands in for the system's file dialogs."""
        answers = {"pick_files": [path], "pick_folder": folder or path, "pick_target": path}
        with mock.patch.multiple(dialogs, **{name: mock.Mock(return_value=value) for name, value in answers.items()}):
            yield
        self.settle()

    @property
    def notices(self):
        return "\n".join(self.window.notices.lines)


def _all_text(dialog):
    return "\n".join(each.text() for each in dialog.findChildren(QLabel))


def _fill(field, value):
    if isinstance(field, QComboBox) and not field.isEditable():
        return choose(field, value)
    field = field.lineEdit() if isinstance(field, QComboBox) else field
    field.selectAll()
    QTest.keyClicks(field, value)
