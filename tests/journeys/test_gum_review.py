import unicodedata
from datetime import date

import numpy as np
import pypdf
import pytest
from PySide6.QtTest import QTest

from dentview.clinical.gingiva import State, state_of
from dentview.domain.geometry import xy
from dentview.domain.marks import Label, Review, is_box
from dentview.domain.readings import ModelReading
from dentview.services.importing import Import
from tests.support.drawn import phantom, write_dicom
from tests.support.driver import LEFT, choose, click, texts
from tests.support.photos import MODEL, box, file_photo, only_a_tag, photo


@pytest.fixture
def front(app, tmp_path):
    app.sign_in()
    app.desk.open_stored(file_photo(app.desk.workspace, tmp_path))
    app.settle()
    return app


def gum(app, site):
    return box(app.desk.findings.marks, site)


def centre(app, site):
    return xy(gum(app, site).geometry.centroid)


def saved_text(app, command, path):
    with app.picking(path):
        app.menu(command)
    text = " ".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
    return " ".join(unicodedata.normalize("NFKC", text).split())


def test_grading_with_keys_and_the_chart(front):
    panel = front.panel("Gums")
    assert panel.headline.text() == "15 % inflamed: 3 of 20 sites, 2 more unsure"
    QTest.mouseClick(panel.chart.viewport(), LEFT, pos=panel.chart.visualItemRect(panel.chart.item(0, 6)).center())
    assert front.desk.selected_mark == gum(front, "21")
    front.key("+")
    front.key("0")
    assert (state_of(gum(front, "21")), panel.chart.item(0, 6).text()) == (State.NOT_INFLAMED, "0")
    assert panel.headline.text() == "14 % inflamed: 3 of 21 sites, 1 more unsure"
    assert front.canvas.framing.zoom > 1
    front.key("Ctrl+Z")
    assert panel.chart.item(0, 6).text() == "1?"
    front.key("A")
    assert (state_of(gum(front, "21")), front.desk.selected_mark) == (State.INFLAMED, gum(front, "21-22"))
    front.key("Esc")
    front.key("0")
    assert front.canvas.framing.zoom == 1

    front.key("U")
    assert panel.headline.text() == "67 % inflamed: 4 of 6 sites"
    assert sum(shape.layer != "crown" for shape in front.canvas.shapes) == 5
    assert front.canvas.framing.zoom > 1


def test_moving_resizing_rejecting_adding_and_renaming(front):
    panel, before = front.panel("Gums"), np.array(gum(front, "21").geometry.bounds)
    front.click_at(centre(front, "21"))
    front.drag(centre(front, "21"), centre(front, "21") + np.array([10, -10]))
    corner = np.array(gum(front, "21").geometry.bounds[:2])
    front.drag(corner, corner - 12)
    side = np.array([gum(front, "21").geometry.bounds[2], centre(front, "21")[1]])
    front.drag(side, side + 8)
    assert is_box(gum(front, "21"))
    assert gum(front, "21").geometry.bounds == pytest.approx(before + np.array([-2, -22, 18, -10]), abs=2)
    assert (gum(front, "21").review, state_of(gum(front, "21"))) == (Review.EDITED, State.UNSURE)
    click(panel, "Accept")
    assert state_of(gum(front, "21")) is State.INFLAMED

    place = np.reshape(gum(front, "42-41").geometry.bounds, (2, 2))
    front.click_at(place.mean(0))
    front.key("Del")
    assert panel.chart.item(3, 3).text() == "–"
    front.key("X")
    front.drag(*place)
    assert panel.chart.item(3, 3).text() == "?"
    front.key("3")
    assert (gum(front, "42-41").attributes.grade, gum(front, "42-41").source.name) == (3, "Test dentist")
    front.drag(*(place + 3))
    assert (len(front.desk.findings.gums), gum(front, "42-41").attributes.grade) == (22, 3)

    choose(panel.name, "43-42")
    front.settle()
    assert gum(front, "43-42").attributes.grade == 3
    assert "1 box with no site" in panel.figures.text()
    while front.desk.session.undo_steps:
        front.key("Ctrl+Z")
    assert front.desk.document.marks == list(front.desk.document.reading.marks)


def test_the_radiographs_panels_and_tools_step_aside(front, tmp_path):
    film = Import(front.desk.workspace).take(write_dicom(tmp_path / "film.dcm"))
    front.desk.workspace.images.add_reading(film.key, ModelReading(MODEL, phantom().marks))
    front.desk.open_stored(film)
    panels = front.window.picture.panels

    def tabs():
        return [panels.tabText(index) for index in range(panels.count()) if panels.isTabVisible(index)]

    coach = front.panel("Coach")
    front.key("X")
    assert "Gums" not in tabs()
    front.key("PgUp")
    assert (tabs()[:2], front.canvas.tool.label, front.desk.look.coaching) == (["Gums", "Marks"], Label.GUM, False)
    front.key("PgDown")
    assert (coach.isVisible(), front.desk.look.coaching, front.canvas.tool.label) == (True, True, Label.REGION)


def test_a_photo_that_cannot_be_assessed_says_why(app, tmp_path):
    app.desk.open_stored(file_photo(app.desk.workspace, tmp_path, marks=only_a_tag("it is blurred")))
    app.settle()
    assert "Cannot assess\nIt is blurred." in texts(app.window)
    assert "Cannot assess the gums: it is blurred" in saved_text(app, "Save the report…", tmp_path / "report.pdf")


def test_a_photo_from_an_older_workspace_is_analysed_when_it_is_opened(app, tmp_path):
    record = file_photo(app.desk.workspace, tmp_path, marks=only_a_tag())
    app.desk.open_stored(record)
    assert record.key in app.desk.analyser.waiting
    app.settle()
    assert app.desk.session.has_reading(record)


def test_three_visits_from_the_trend_to_a_signed_report(front, tmp_path):
    file_photo(front.desk.workspace, tmp_path, date(2025, 4, 1), photo(**{"11": 0, "11-21": 0}))
    file_photo(front.desk.workspace, tmp_path, date(2025, 4, 8), photo(**{"12": 2, "22": 2}))
    page = front.page("Gums")
    assert page.share.values == [5, 25, 15]
    assert [column.chart.item(0, 2).text() for column in page.columns] == ["0", "2", "0"]
    click(page, "The six sites of 11 and 21 only")
    front.settle()
    assert page.share.values == [0, 60, 60]

    assert "No findings have been confirmed" in saved_text(front, "Save the patient's page…", tmp_path / "before.pdf")
    front.window.show_page("Image")
    front.key("Shift+A")
    assert sum(site.mark.review is Review.ACCEPTED for site in front.desk.findings.gums) == 5
    front.key("U")
    front.key("Shift+A")
    chart = front.page("Chart")
    with front.answering("Sign"):
        click(chart, "Sign…")
    assert chart.headline.text() == "Gums: 4 of 22 sites inflamed (18 %), mean grade 0.5"
    report = saved_text(front, "Save the report…", tmp_path / "report.pdf")
    assert "These figures are signed" in report
    assert "2025-04-08 5 of 20 sites inflamed" in report
    assert "bone level" not in report
    plain = saved_text(front, "Save the patient's page…", tmp_path / "plain.pdf")
    assert "red or swollen at 4 of the 22 places" in plain
    assert "X-ray" not in plain
