import csv
import zipfile

import cv2
import pydicom
import pypdf
from PySide6.QtTest import QTest

from dentview.domain.patients import Role
from dentview.services import coaching
from dentview.ui.panels.filmstrip import badge_text
from tests.support.drawn import write_dicom
from tests.support.driver import choose, click, rows


def canine_with_a_cone_cut(path):
    dataset = pydicom.dcmread(write_dicom(path, "upper_left_canine"))
    pixels = dataset.pixel_array.copy()
    beam = cv2.circle(pixels * 0, (660, 520), 640, 1, -1)
    pixels[beam == 0] = 4050
    dataset.PixelData = pixels.tobytes()
    dataset.save_as(path)
    return path


def test_a_student_judges_first_and_an_instructor_has_the_last_word(open_window, tmp_path):
    student = open_window(tmp_path / "student")
    student.sign_in(Role.STUDENT)
    student.drop_files(canine_with_a_cone_cut(tmp_path / "Müller Anna.dcm"))
    coach = student.panel("Coach")
    assert coach.intent.currentText() == "Upper left canine"
    assert (student.canvas.shapes, coach.result.isVisible(), badge_text(student.desk, student.desk.document)) == (
        (),
        False,
        "",
    )
    click(coach, "Elongated")
    click(coach, "Good")
    student.settle()
    for words in ("You missed: cone cut", "Only you saw: elongated", "The beam missed", "left", "Next time"):
        assert words in coach.result.toPlainText()
    assert "cone cut" in [shape.caption for shape in student.canvas.shapes]
    assert "cone cut" in badge_text(student.desk, student.desk.document)

    history = student.page("Students")
    assert "cone cut (1)" in history.summary.text()
    with student.picking(tmp_path / "submission.zip"):
        click(history, "Save submission…")
    with zipfile.ZipFile(tmp_path / "submission.zip") as archive:
        everything = b"".join(archive.read(name) + name.encode() for name in archive.namelist())
    assert not any(
        text.encode() in everything
        for text in ("Müller", "M\\u00fcller", "Anna", "19750423", student.desk.document.subject)
    )

    teacher = open_window(tmp_path / "teacher")
    teacher.sign_in(Role.INSTRUCTOR)
    queue = teacher.page("Students")
    for _ in range(2):
        with teacher.picking(tmp_path / "submission.zip"):
            click(queue, "Open submissions…")
    assert [row[1] for row in rows(queue.table)] == ["Test student"]
    assert "cone cut" in [shape.caption for shape in queue.canvas.shapes]
    QTest.keyClicks(queue.comment, "=Line up the ring")
    click(queue, "Not diagnostic")
    teacher.settle()
    click(queue, "Undecided only")
    assert rows(queue.table) == []
    with teacher.picking(tmp_path / "audit.pdf"):
        click(queue, "Save audit…")
    with (tmp_path / "audit audit.csv").open() as file:
        assert [row["A/N"] for row in csv.DictReader(file)] == ["N"]
    assert "Whole class" in " ".join(pypdf.PdfReader(tmp_path / "audit.pdf").pages[0].extract_text().split())
    with teacher.picking(tmp_path / "feedback.zip"):
        click(queue, "Save feedback…")

    with student.picking(tmp_path / "feedback.zip"):
        click(history, "Open feedback…")
    (exercise,) = coaching.exercises(student.desk.session)
    assert (exercise.final, exercise.image) == ("not diagnostic", student.desk.document.subject)
    assert "=Line up the ring" in student.panel("Coach").result.toPlainText()


def test_a_dentist_sees_the_verdict_and_a_badge_at_once(app, tmp_path):
    app.sign_in()
    app.drop_files(canine_with_a_cone_cut(tmp_path / "a.dcm"))
    assert "Positioning: cone cut" in " ".join(app.canvas.notices)
    coach = app.panel("Coach")
    choose(coach.intent, "Lower left molars")
    assert "the intended tooth is not in the picture" in coach.result.toPlainText()
    app.panel("Bone")
    assert any(shape.layer == "lines" for shape in app.canvas.shapes)


def test_another_file_is_no_submission(app, tmp_path):
    with app.picking(write_dicom(tmp_path / "a.zip")):
        click(app.page("Students"), "Open submissions…")
    assert "is no submission or feedback file" in app.notices
