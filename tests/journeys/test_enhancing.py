import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from dentview.cli.main import main
from tests.support.drawn import write_png
from tests.support.driver import choose


def middle(canvas):
    image = canvas.grab().toImage()
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[120:-120, 120:-120, 1].astype(int)


def test_zooming_in_sharpens_in_place_and_space_shows_the_original(app, tmp_path):
    app.drop_files(write_png(tmp_path / "a.png"))
    app.key("H")
    app.wheel(app.canvas, app.at((300, 200)), 9)
    original = middle(app.canvas)
    app.key("S")
    app.settle()
    enhanced = middle(app.canvas)
    assert app.canvas.shows_enhanced
    assert 0 < np.abs(enhanced - original).mean() < 3
    QTest.keyPress(app.canvas, Qt.Key.Key_Space)
    assert (middle(app.canvas) == original).all()
    QTest.keyRelease(app.canvas, Qt.Key.Key_Space)
    assert (middle(app.canvas) == enhanced).all()
    app.key("L")
    assert (middle(app.canvas) == original).all()


def test_the_loupe_follows_the_cursor(app, tmp_path):
    app.drop_files(write_png(tmp_path / "a.png"))
    plain = middle(app.canvas)
    app.key("M")
    QTest.mouseMove(app.canvas, app.canvas.rect().center())
    interpolated = middle(app.canvas)
    app.settle()
    assert (interpolated != plain).mean() > 0.1
    assert (middle(app.canvas) != interpolated).any()


def test_methods_are_compared_at_the_same_spot(app, tmp_path):
    app.drop_files(write_png(tmp_path / "a.png"))
    page = app.page("Enlarge")
    assert [canvas.method for canvas in page.canvases if canvas.isVisible()] == ["bicubic", "faithful"]
    choose(page.arrangement, "Grid")
    app.wheel(page.canvases[3], QPoint(50, 50), 4)
    app.settle()
    assert len({canvas.framing for canvas in page.canvases}) == 1
    assert [canvas.shows_enhanced for canvas in page.canvases] == [False] + [True] * 7


def test_a_saved_enlargement_is_neither_analysed_nor_measured(app, tmp_path):
    main(
        [
            "upscale",
            str(write_png(tmp_path / "a.png")),
            str(tmp_path / "large.png"),
            "--scale",
            "2",
            "--method",
            "lanczos",
        ]
    )
    app.sign_in()
    app.drop_files(tmp_path / "large.png")
    app.key("L")
    app.drag((100, 100), (400, 400))
    assert "Measure and mark the original" in app.notices
    assert (app.desk.findings.teeth, app.desk.document.entries) == ([], {})
