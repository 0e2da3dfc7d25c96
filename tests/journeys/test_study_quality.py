import json

import numpy as np
import PIL.Image
import pypdf
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox

from dentview.studies.file import StudyFile
from dentview.studies.protocol import Design, Phase
from dentview.ui.studies.results import ResultsDialog
from dentview.ui.studies.wizard import Wizard
from tests.studies.support import Hands, everything_written, grey_of, make_study, row_of, write_noise
from tests.support.driver import click, click_row, rows, texts

SCORES = {"nearest": "1", "bicubic": "2", "mine": "4"}


def test_a_quality_study_runs_from_the_wizard_to_its_tables(open_window, tmp_path):
    hands, path = Hands(open_window()), tmp_path / "quality.dvstudy"
    images, mine = write_noise(tmp_path / "images", 3), write_noise(tmp_path / "mine", 3, (160, 120))

    def choose_methods(wizard):
        hands.fill(wizard, {"Folder of images": images})
        for box in wizard.findChildren(QCheckBox):
            if box.isChecked() != (box.text() in SCORES):
                click(wizard, box.text())
        with hands.app.picking(mine):
            click(wizard, "Add…")

    observers = {"Observers": "E1, experts\n\n<b>L1</b>; lay"}
    overview = hands.set_up(path, {"Title": "Upscalers <i>"}, choose_methods, observers)
    with StudyFile(path) as study:
        methods = {stimulus.key: stimulus.withheld.method for stimulus in study.stimuli}

    def score(most=99):
        seen = []
        while len(seen) < most and (item := hands.item()):
            seen.append(item)
            hands.keys(SCORES[methods[item.key]])
        return seen

    window = hands.start(overview, "E1")
    assert window.isFullScreen() and "How good is this radiograph?" in texts(window) and "Practice" in texts(window)
    before = score(5)
    assert [item.stimulus.practice for item in before] == [True] * 3 + [False] * 2
    assert not any(word in everything_written(window) for word in (*SCORES, "secret", "L1", "Upscalers"))
    pending = hands.item().key

    overview = hands.kill_and_reopen(path, open_window)
    assert hands.pick(overview, "E1")[2:] == ["Scoring", "5 of 9", "Ready"]
    with hands.reading(overview, "E1") as window:
        after = score()
        assert "You have finished" in texts(window)
    assert after[0].key == pending and len({item.key for item in before + after}) == 9

    copy = tmp_path / "away.dvstudy"
    hands.pick(overview, "<b>L1</b>")
    assert "is ready" in hands.press(overview, "Write a copy…", copy)
    away = hands.open(copy)
    assert "Results" not in everything_written(away) and len(rows(away.table)) == 1
    with hands.reading(away, "<b>L1</b>"):
        score()
    assert hands.press(overview, "Merge answers…", copy).endswith("9 new.")
    assert hands.press(overview, "Merge answers…", copy).endswith("0 new, 9 already here.")

    dialog = hands.results(overview)
    assert "2 observers, 2 images, 3 methods: 12 scores." in texts(dialog)
    assert rows(dialog.figures)[0][:3] == ["experts", "nearest", "1.000"]
    assert row_of(dialog.results, "vgc", group="lay", first="bicubic", second="mine")["area"] == 1
    hands.press(dialog, "Export…", tmp_path)
    folder = tmp_path / "quality results"
    assert json.loads((folder / "results.json").read_text())["vgc_auc"]["all_pooled"]["nearest bicubic"] == 1
    assert len((folder / "answers.csv").read_text().splitlines()) == 13
    pages = pypdf.PdfReader(folder / "results.pdf").pages
    assert "<b>L1</b>" in "".join(page.extract_text() for page in pages) and len(pages[-1].images) == 4


def opened(app, tmp_path, size=(41, 31)):
    hands = Hands(app)
    path = make_study(tmp_path / "s.dvstudy", Design.QUALITY, write_noise(tmp_path / "images", 2, size))
    return hands, hands.start(hands.open(path), "A")


def test_the_picture_is_shown_pixel_for_pixel_whatever_the_mouse_does(app, tmp_path):
    hands, window = opened(app, tmp_path)
    canvas, stimulus = window.canvas, hands.item().stimulus
    app.wheel(canvas, QPoint(200, 200), 3)
    hands.keys("+")
    for button in (Qt.MouseButton.RightButton, Qt.MouseButton.LeftButton):
        QTest.mousePress(canvas, button, pos=QPoint(200, 200))
        QTest.mouseMove(canvas, QPoint(213, 207))
        QTest.mouseRelease(canvas, button, pos=QPoint(213, 207))
    corner = (canvas.to_screen(np.zeros(2)) * canvas.devicePixelRatioF()).toPoint()
    on_screen = grey_of(canvas)[corner.y() :, corner.x() :][:62, :82]
    assert np.array_equal(on_screen, window.sitting.study.pixels(stimulus))
    nearest = next(each for each in window.sitting.study.stimuli if each.withheld.method == "nearest")
    original = PIL.Image.open(tmp_path / "images" / "secret-patient-0.png")
    assert np.array_equal(window.sitting.study.pixels(nearest)[::2, ::2], original)


def test_a_pause_hides_the_picture_stops_the_clock_and_takes_no_answer(app, tmp_path):
    hands, window = opened(app, tmp_path)
    app.qtbot.wait(30)
    hands.keys("Space", "3")
    stopped = window.sitting.seconds
    app.qtbot.wait(30)
    assert not window.canvas.isVisible() and len(window.sitting.waiting) == 4
    assert window.sitting.seconds == stopped > 0.02
    hands.keys("Space", "3")
    (answer,) = window.sitting.study.answers("A", Phase.SCORING).values()
    assert answer.choices == {"score": 3} and answer.seconds >= stopped


def test_a_slip_can_be_mended_and_a_held_key_answers_once(app, tmp_path):
    hands, window = opened(app, tmp_path)
    first = hands.item().key
    hands.keys("1")
    hands.item()
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_1, Qt.KeyboardModifier.NoModifier, "1", True)
    QApplication.sendEvent(window.canvas, held)
    hands.keys("Ctrl+Left")
    assert hands.item().key == first
    hands.keys("4")
    answers = window.sitting.study.answers("A", Phase.SCORING)
    assert {key: answer.choices for key, answer in answers.items()} == {first: {"score": 4}}


def test_the_wizard_names_what_is_wrong_and_keeps_what_was_typed(app, tmp_path):
    hands, images = Hands(app), write_noise(tmp_path / "images", 2)
    (images / "torn.png").write_bytes(b"\x89PNG torn")
    app.menu("New study…")
    wizard = hands.shown(Wizard)
    assert "title" in hands.press(wizard, "Next")
    hands.fill(wizard, {"Title": "Trial"})
    hands.press(wizard, "Next")
    assert "Choose the folder" in hands.press(wizard, "Next")
    hands.fill(wizard, {"Folder of images": images})
    for box in wizard.findChildren(QCheckBox)[2:]:
        box.setChecked(False)
    hands.press(wizard, "Next")
    hands.fill(wizard, {"Observers": "E1\ne1"})
    assert "listed twice" in hands.press(wizard, "Create…")
    hands.fill(wizard, {"Observers": "E1"})
    assert "torn.png cannot be opened" in hands.press(wizard, "Create…", tmp_path / "out.dvstudy")
    assert wizard.isVisible() and not list(tmp_path.glob("out*"))
    with app.picking(images / "torn.png"):
        app.menu("Open a study…")
    assert "is no dentview study" in app.notices


def test_ratings_from_a_spreadsheet_are_analysed_in_the_window(app, tmp_path):
    hands, path, random = Hands(app), tmp_path / "ratings.csv", np.random.default_rng(0)
    lines = [f"{r};{t};{c};{c % 2};{random.integers(1, 4) + c % 2}" for r, t, c in np.ndindex(3, 2, 20)]
    path.write_text("\n".join(["Reader;Treatment;Case;Truth;Rating", *lines]))
    with app.picking(path):
        app.menu("Analyse scores from a spreadsheet…")
    dialog = hands.shown(ResultsDialog)
    with app.answering("OK", {"Rating": "3"}):
        click(dialog, "Threshold…")
    hands.settle()
    assert ["Sensitivity at a rating of 3 or more: by reader"] in rows(dialog.contents)
    click_row(dialog.contents, dialog.contents.topLevelItem(len(rows(dialog.contents)) - 1))
    assert not dialog.figures.isVisible() and "ROC curves, treatment 1" in everything_written(dialog)


def test_a_spreadsheet_in_another_encoding_is_analysed_once_that_is_named(app, tmp_path):
    hands, path = Hands(app), tmp_path / "scores.csv"
    lines = [f"{o},{i},{'Größer' if m else 'Klein'},{1 + (o + i) % 3 + m}" for o, i, m in np.ndindex(2, 4, 2)]
    path.write_text("\n".join(["observer,image,method,score", *lines]), "cp1252")
    with app.picking(path):
        app.menu("Analyse scores from a spreadsheet…")
    dialog = hands.shown(ResultsDialog)
    assert dialog.results is None and "Encoding…" in dialog.message.text()
    with app.answering("OK", {"Encoding": "Western European (Windows)"}):
        click(dialog, "Encoding…")
    hands.settle()
    assert any("Größer" in cells for cells in rows(dialog.figures))
