import pytest
from shapely import Point, box

from dentview.domain.marks import LANDMARKS, Attributes, Jaw, Label, Mark, Side
from dentview.studies.file import StudyFile
from dentview.studies.protocol import Design
from tests.studies.support import Hands, everything_written, make_study, row_of, table_of, write_marks, write_noise
from tests.support.drawn import write_dicom
from tests.support.driver import choose, click, named, texts

SIZE, CEJ_Y, APEX_Y = (500, 400), 120, 320  # a root of 200 pixels, so that 2 pixels are 1 %
BONE = box(20, 180, 480, 380)
MODEL_PERCENT = {1: 13, 2: 25, 3: 45}  # by tooth


def tooth_box(number):
    return box(150 * number - 110, 40, 150 * number - 10, APEX_Y + 10)


def points(number, percent, side=Side.LEFT):
    x = tooth_box(number).bounds[0 if side is Side.LEFT else 2]
    return [(x, CEJ_Y), (x, CEJ_Y + 2 * percent), (x, APEX_Y)]


def model_marks(numbers):
    yield Mark(Label.BONE, BONE)
    for number in numbers:
        yield (tooth := Mark(Label.TOOTH, tooth_box(number), Attributes(jaw=Jaw.LOWER)))
        for label, point in zip(LANDMARKS, points(number, MODEL_PERCENT[number]), strict=True):
            yield Mark(label, Point(point), Attributes(side=Side.LEFT), tooth.id)


def calibrate(hands, overview, examiner, tooth):
    with hands.reading(overview, examiner) as window:
        assert not window.canvas.shapes
        hands.outline("T", tooth)
        hands.keys("Ctrl+Return")
        assert "both the teeth and the bone" in texts(window)
        hands.outline("B", BONE)
        hands.keys("Ctrl+Return")


def test_a_bone_level_study_runs_from_the_wizard_to_its_tables(open_window, tmp_path):
    hands, path = Hands(open_window()), tmp_path / "bone.dvstudy"
    marks = {"secret-patient-0.png": model_marks([1]), "secret-patient-1.png": model_marks([1, 2, 3])}
    shown = {"Folder of images": write_noise(tmp_path / "images", 2, SIZE)}
    shown["Model's marks"] = write_marks(tmp_path / "model.xml", marks, SIZE)
    overview = hands.set_up(path, {"Design": "Bone-level agreement", "Title": "Bone"}, shown, {"Observers": "P1\nP2"})

    calibrate(hands, overview, "P1", tooth_box(1))
    calibrate(hands, overview, "P2", box(40, 40, 90, APEX_Y + 10))
    assert "Dice of only 0.667" in hands.pick(overview, "P1")[-1]
    with hands.app.answering("Calibrate again"):
        click(overview, "Calibrate again…")
    for examiner in ("P1", "P2"):
        calibrate(hands, overview, examiner, tooth_box(1))

    by_eye = {"P1": "123", "P2": "223"}
    percents = {"P1": {1: 16, 2: 24, 3: 44}, "P2": {1: 18, 2: 28, 3: 50}}
    for examiner in ("P1", "P2"):
        with hands.reading(overview, examiner) as window:
            while item := hands.item():
                assert {shape.geometry for shape in window.canvas.shapes} == {tooth_box(item.tooth_number).centroid}
                assert "secret" not in everything_written(window)
                hands.keys(by_eye[examiner][item.tooth_number - 1])
        window = hands.start(overview, examiner)
        hands.keys("Ctrl+Return")
        assert "needs its CEJ, crest and apex" in texts(window)
        while item := hands.item():
            for key, point in zip("123", points(item.tooth_number, percents[examiner][item.tooth_number]), strict=True):
                hands.keys(key)
                hands.click_at(point)
            if (examiner, item.tooth_number) == ("P1", 2):
                overview = hands.kill_and_reopen(path, open_window)
                assert hands.pick(overview, "P1")[2:4] == ["Measuring", "2 of 4"]
                assert "24 %" in [shape.caption for shape in hands.start(overview, "P1").canvas.shapes]
            hands.keys("Ctrl+Return")
        hands.keys("Esc")
        with hands.reading(overview, examiner) as window:
            assert {shape.caption for shape in window.canvas.shapes} == {
                "",
                *(f"{p} %" for p in percents[examiner].values()),
            }
            hands.keys("Ctrl+Return")
            assert "Choose the extent" in texts(window)
            for part, word in {"Extent": "generalized", "Stage": "III or IV", "Grade": "BC"[examiner == "P2"]}.items():
                choose(named(window, part), word)
            hands.keys("Ctrl+Return")

    dialog = hands.results(overview)
    results = dialog.results
    assert "of which 1 were in conflict" in texts(dialog) and "No majority" in texts(dialog)
    assert [row["reference"] for row in table_of(results, "teeth") if row["reader"] == "P1"] == ["II", "II", "III"]
    assert row_of(results, "calibration", first="P1", second="P2", structure="tooth")["dice"] == pytest.approx(1)
    assert row_of(results, "rbl_t", first="P1", second="P2")["difference"] == pytest.approx(4)
    assert row_of(results, "rbl_bland_altman", first="examiners' mean")["bias"] == pytest.approx(-7 / 3)
    assert row_of(results, "stage_kappa", first="P2", second="reference")["kappa"] == 1
    strict, tolerant = (
        row_of(results, "stage_accuracy", reader="the model", stage="II", staged=how)
        for how in ("measured", "measured, ±3")
    )
    assert (strict["sensitivity"], strict["roc_area"], tolerant["sensitivity"]) == (0.5, 0.75, 1)
    assert row_of(results, "diagnosis_accuracy", part="stage", reader="P1")["accuracy"] == 1
    assert row_of(results, "times", observer="P1", phase="measuring")["mean"] > 0
    assert "results are in" in hands.press(dialog, "Export…", tmp_path)


def test_examiners_elsewhere_stage_only_from_a_copy_written_after_calibration(app, tmp_path):
    images, hands = tmp_path / "images", Hands(app)
    write_noise(images / "a", 1, SIZE, "trial.png")
    write_noise(images / "b", 2, SIZE, "{}.png")
    marks = {"trial.png": model_marks([1]), "0.png": model_marks([2]), "1.png": model_marks([3])}
    marks = write_marks(tmp_path / "model.xml", marks, SIZE)
    home = hands.open(make_study(tmp_path / "s.dvstudy", Design.BONE_LEVEL, images, ["P"], 1, marks))
    hands.press(home, "Write a copy…", first := tmp_path / "first.dvstudy")
    calibrate(hands, away := hands.open(first), "P", tooth_box(1))
    assert "Send this file back" in hands.pick(away, "P")[-1]
    hands.press(home, "Merge answers…", first)
    hands.press(home, "Write a copy…", second := tmp_path / "second.dvstudy")
    away = hands.open(second)
    for _ in ("staging", "measuring"):
        with hands.reading(away, "P"):
            while hands.item():
                hands.keys("N")
    with hands.reading(away, "P") as window:
        hands.keys("PgDown")
        assert "image 2 of 2 · age unknown" in texts(window)
        hands.keys("Ctrl+N")
    assert hands.press(home, "Merge answers…", second).endswith("7 new, 1 already here.")
    dialog = hands.results(home)
    assert "only one examiner" in texts(dialog) and "before its condition" not in texts(dialog)
    assert row_of(dialog.results, "diagnoses", reader="majority")["diagnosis"] == "no periodontitis"


def test_the_network_is_frozen_into_cases_without_the_patient(tmp_path):
    for index, slot in enumerate(("lower_left_molars", "lower_left_molars", "lower_left_premolars")):
        write_dicom(tmp_path / "images" / f"Anna {index}.dcm", slot, **{"PatientID": "B-2"} if index == 0 else {})
    path = make_study(tmp_path / "s.dvstudy", Design.BONE_LEVEL, tmp_path / "images", practice=1)
    with StudyFile(path) as study:
        assert [(each.case, each.age) for each in study.stimuli] == [(1, 50), (2, 50), (2, 50)]
        assert all(len(each.marks) > 2 and each.withheld.model_seconds > 0 for each in study.stimuli)
        stored = str([study.rows(f"SELECT * FROM {table}") for table in ("settings", "stimuli")])
    assert not any(word in stored for word in ("Anna", "ller", "1975-", "2025-", "A-1"))
