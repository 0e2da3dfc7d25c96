import pytest
from shapely import box

from dentview.studies.protocol import Design, Phase
from tests.studies.support import Hands, everything_written, lesion, make_study, row_of, write_marks, write_noise
from tests.support.driver import click, texts

SIZE = (400, 300)
SEEN, SUBTLE, FALSE, WRONG = box(40, 40, 90, 90), box(200, 40, 250, 90), box(300, 200, 350, 250), box(40, 200, 90, 250)


def material(tmp_path):
    names = [f"secret-patient-{index}.png" for index in range(2)]
    model = write_marks(tmp_path / "model.xml", dict.fromkeys(names, (lesion(SUBTLE), lesion(FALSE))), SIZE)
    return write_noise(tmp_path / "images", 2, SIZE), model


def test_a_caries_study_runs_from_the_wizard_to_its_tables(open_window, tmp_path):
    hands, path, (images, model) = Hands(open_window()), tmp_path / "caries.dvstudy", material(tmp_path)
    overview = hands.set_up(
        path,
        {"Design": "Caries with and without the model", "Title": "Caries", "Wash-out": 0},
        {"Folder of images": images, "Images for practice": 0, "Model's marks": model},
        {"Observers": "R1\nR2"},
    )
    window = hands.start(overview, "R1")
    assert not window.canvas.shapes and "secret" not in everything_written(window)
    hands.outline("P", SEEN)
    hands.outline("P", WRONG)
    hands.keys("Ctrl+Return")
    hands.item()
    hands.keys("Ctrl+Z")  # cannot reach the locked reading
    hands.outline("P", SEEN)

    overview = hands.kill_and_reopen(path, open_window)
    assert hands.pick(overview, "R1")[2:4] == ["Unaided reading", "1 of 2"]
    with hands.reading(overview, "R1") as window:
        assert [shape.geometry.equals(SEEN) for shape in window.canvas.shapes] == [True]
        hands.keys("Ctrl+Return")
    with hands.reading(overview, "R2") as window:
        while hands.item():
            assert not window.canvas.shapes
            hands.outline("P", SEEN)
            hands.keys("Ctrl+Return")
    assert "Not everybody has finished" in hands.pick(overview, "All together")[-1]

    for reader in ("R1", "R2"):
        with hands.reading(overview, reader) as window:
            while hands.item():
                looks = {shape.geometry.bounds: (shape.colour, shape.confirmed) for shape in window.canvas.shapes}
                own, models = looks[SEEN.bounds], looks[SUBTLE.bounds]
                assert own[0] != models[0] and (own[1], models[1]) == (True, False)
                hands.keys("V")
                hands.click_at(SUBTLE.centroid.coords[0])
                hands.keys("A")
                if WRONG.bounds in looks:
                    hands.click_at(WRONG.centroid.coords[0])
                    hands.keys("Del")
                hands.keys("Ctrl+Return")

    with hands.reading(overview, "All together") as window:
        while hands.item():
            assert [shape.caption for shape in window.canvas.shapes] == ["2 of 2"] * 2
            hands.keys("J", "3", "J", "1")
            hands.outline("P", WRONG)
            hands.keys("Ctrl+Return")
            assert "its severity" in texts(window)
            hands.keys("Del", "Ctrl+Return")

    dialog = hands.results(overview)
    results = dialog.results
    unaided = row_of(results, "detection", reader="R1", reading="unaided")
    assert (unaided["ppv"], unaided["sensitivity"], unaided["false_per_image"]) == pytest.approx((2 / 3, 0.5, 0.5))
    assert row_of(results, "detection", reader="R1", reading="aided")["f1"] == 1
    assert row_of(results, "detection", reader="model")["f1"] == 0.5
    assert row_of(results, "severity", reader="all readers", reading="unaided", severity="initial")["found"] == 0
    assert row_of(results, "severity", reader="all readers", reading="unaided", severity="extensive")["found"] == 4
    assert row_of(results, "f1", reader="R2", first="unaided")["difference"] == pytest.approx(1 / 3)
    assert "results are in" in hands.press(dialog, "Export…", tmp_path)


def test_no_stroke_adopts_the_models_mark_and_two_marks_on_one_lesion_are_one(app, tmp_path):
    hands, (images, model) = Hands(app), material(tmp_path)
    overview = hands.open(make_study(tmp_path / "s.dvstudy", Design.CARIES, images, ["R"], marks=model))
    with hands.reading(overview, "R"):
        while hands.item():
            hands.stroke("B", (210, 60), (240, 60))
            hands.keys("Ctrl+Return")
    with hands.reading(overview, "R") as window:
        first = hands.item().key
        hands.stroke("E", (245, 30), (245, 100))
        hands.stroke("B", (215, 60), (215, 80))
        hands.keys("Ctrl+Return")
        second = hands.item().key
        hands.keys("V")
        hands.click_at((225, 82))
        hands.keys("A", "Ctrl+Return")
        answers, unaided = (window.sitting.study.answers("R", phase) for phase in (Phase.AIDED, Phase.UNAIDED))
    (changed,), (joined,) = answers[first].marks, answers[second].marks
    assert not changed.source.is_model and changed.geometry.bounds == pytest.approx((201, 51, 236, 89), abs=1)
    assert unaided[first].marks[0].geometry.bounds == pytest.approx((201, 51, 249, 69), abs=1)
    assert joined.geometry.equals(SUBTLE)


def test_the_wash_out_is_kept_and_a_truth_can_be_imported(app, tmp_path):
    hands, (images, model) = Hands(app), material(tmp_path)
    overview = hands.open(
        make_study(tmp_path / "s.dvstudy", Design.CARIES, images, ["R"], marks=model, washout_days=14)
    )
    with hands.reading(overview, "R"):
        while hands.item():
            hands.outline("P", box(40, 40, 90, 60))
            hands.keys("Ctrl+Return")
    assert "The wash-out lasts until" in hands.pick(overview, "R")[-1]
    with pytest.raises(AssertionError, match="Read"):
        click(overview, "Read")

    truth = {"Secret-Patient-0.jpg": [lesion(SEEN, depth="D2")]}
    refusal = hands.press(overview, "Import a truth…", write_marks(tmp_path / "truth.xml", truth, SIZE))
    assert "no image named secret-patient-1.png" in refusal and hands.pick(overview, "All together")[3] == "0 of 2"
    truth["secret-patient-1.png"] = [lesion(SEEN, kind="extensive"), lesion(SUBTLE)]
    assert "3 lesions" in hands.press(overview, "Import a truth…", write_marks(tmp_path / "truth.xml", truth, SIZE))

    dialog = hands.results(overview)
    assert "The truth was imported." in texts(dialog) and "only one reader" in texts(dialog)
    assert row_of(dialog.results, "detection", reader="R")["hits"] == 2
    with app.answering("OK", {"Intersection over union": "0.5"}):
        click(dialog, "Overlap…")
    hands.settle()
    assert row_of(dialog.results, "detection", reader="R")["hits"] == 0
    found = {
        grade: row_of(dialog.results, "severity", reader="R", severity=grade)["found"]
        for grade in ("moderate", "extensive", "not stated")
    }
    assert found == {"moderate": 1, "extensive": 1, "not stated": 0}
