import pypdf
from PySide6.QtCore import QPoint, Qt
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtTest import QTest

from dentview.clinical.periodontitis.chart import Presence
from dentview.services.launching import Request
from tests.support.drawn import write_dicom
from tests.support.driver import choose, click


def enter(field, text):
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def test_from_the_drawn_series_to_a_signed_report(app, tmp_path):
    app.sign_in()
    app.window.serve(Request(demo=True))
    app.settle()
    assert sum(tile.document is not None for tile in app.page("Mount").tiles[:18]) == 18

    chart = app.page("Chart")
    assert chart.headline.text() == "Periodontitis, localized, stage III or IV, grade C"
    assert app.desk.review().previous.diagnosis.headline == "Periodontitis, generalized, stage II, grade B"
    assert "nobody has reviewed" in chart.status.text()
    assert chart.teeth[14].tooth.presence is Presence.MISSING
    assert "angular defect" in chart.teeth[36].accessibleName()

    compare = app.page("Compare")
    assert compare.changes.text().count("mm lost") == 1
    assert "36 mesial" in compare.changes.text()
    app.wheel(compare.other, QPoint(100, 100), 3)
    assert compare.current.framing == compare.other.framing
    assert compare.current.framing.zoom > 1

    app.page("Chart")
    QTest.mouseClick(chart.teeth[25], Qt.MouseButton.LeftButton)
    assert (app.window.shows_picture, app.desk.findings.tooth_name(app.desk.selection)) == (True, "25")

    app.page("Chart")
    menu = chart.menu_for(chart.teeth[36].tooth, app.desk.review().facts)
    menu.actions()[0].menu().actions()[1].trigger()
    app.settle()
    assert chart.headline.text() == "Periodontitis, generalized, stage II, grade B"
    app.key("Ctrl+Z")
    for name, text in (("teeth_lost_to_periodontitis", "0"), ("teeth_remaining", "27"), ("hba1c_percent", "6,5")):
        enter(chart.form.fields[name], text)
    choose(chart.form.fields["bite_collapse"], "No")
    app.settle()
    assert chart.headline.text() == "Periodontitis, localized, stage III, grade C"

    with app.answering("Sign"):
        click(chart, "Sign…")
    assert chart.status.text().startswith("Signed by Test dentist")
    with app.picking(tmp_path / "report.pdf"):
        click(chart, "Report…")
    assert "Signed by Test dentist" in " ".join(
        pypdf.PdfReader(tmp_path / "report.pdf").pages[0].extract_text().split()
    )

    with app.answering("OK", {"Diagnosis": "Periodontitis, stage II"}):
        click(chart, "Override…")
    assert "Outdated" in chart.status.text()
    with app.answering("Cancel") as seen:
        click(chart, "Sign…")
    assert "This lowers stage III" in seen[0]


def test_correcting_a_number_moves_its_row_in_the_chart(app, tmp_path):
    app.sign_in()
    app.import_folder(write_dicom(tmp_path / "one" / "a").parent)
    app.desk.select(next(key for key, number in app.desk.findings.numbering.numbers.items() if number.fdi == 36))
    choose(app.panel("Bone").number, "37")
    chart = app.page("Chart")
    assert [chart.teeth[fdi].tooth.restored for fdi in (37, 38)] == [False, True]


def test_printing_sends_the_report_to_the_printer(app, tmp_path, monkeypatch):
    def to_a_file(dialog):
        dialog.printer().setOutputFileName(str(tmp_path / "printed.pdf"))
        return True

    monkeypatch.setattr(QPrintDialog, "exec", to_a_file)
    app.import_folder(write_dicom(tmp_path / "one" / "a").parent)
    app.menu("Print the patient's page…")
    assert len(pypdf.PdfReader(tmp_path / "printed.pdf").pages) == 1
