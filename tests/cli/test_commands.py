import csv
import json
import subprocess
import sys

import numpy as np
import PIL.Image
import pypdf
import pytest

from dentview.cli.main import main
from dentview.domain.marks import Label, having
from dentview.exchange.cvat import AnnotatedImage, read_cvat, write_cvat
from dentview.imaging.files import read_image
from dentview.services.session import Session
from tests.support.drawn import phantom, saved, small_dicom, write_dicom, write_png


def run(*arguments):
    return main([str(argument) for argument in arguments])


def findings_in(folder):
    return json.loads((folder / "findings.json").read_text())["images"]


@pytest.fixture
def marks(tmp_path):
    write_cvat(tmp_path / "marks.xml", [AnnotatedImage("images/A.png", *phantom().grey.shape[::-1], phantom().marks)])
    return tmp_path / "marks.xml"


@pytest.mark.parametrize(
    "command", ["", "info", "render", "analyze", "upscale", "evaluate", "import", "report", "train"]
)
def test_each_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        run(*command.split(), "--help")
    assert f"usage: dentview {command}" in capsys.readouterr().out


def test_info_needs_neither_torch_nor_qt(tmp_path):
    script = (
        "import sys; from dentview.cli.main import main; main(); assert not {'torch', 'PySide6'} & set(sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, "info", write_dicom(tmp_path / "a"), "--json"])
    expected = {"width": 925, "height": 688, "mm_per_pixel": [0.04, 0.04], "scale_basis": "detector", "teeth": [36, 37]}
    assert json.loads(printed) == expected


def test_render_writes_the_displayed_pixels_and_draws_marks(tmp_path, marks):
    assert run("render", saved(small_dicom([0, 4095], "MONOCHROME1"), tmp_path / "two"), tmp_path / "two.png") == 0
    assert read_image(tmp_path / "two.png").pixels.tolist() == [[255, 0]]
    assert run("render", write_png(tmp_path / "a.png"), tmp_path / "out.png", "--marks", marks) == 0
    drawn = read_image(tmp_path / "out.png").pixels
    x, y = map(int, having(phantom().marks, Label.CARIES)[0].geometry.centroid.coords[0])
    assert drawn.shape[:2] == phantom().grey.shape
    assert drawn[y, x, 0] > drawn[y, x, 2]


def test_analyze_goes_on_past_a_bad_file_and_writes_three_outputs(tmp_path, capsys):
    write_dicom(tmp_path / "in" / "=a.dcm")
    (tmp_path / "in" / "!empty.png").touch()
    assert run("analyze", tmp_path / "in", "--out", tmp_path / "out") == 1
    assert capsys.readouterr().err == "!empty.png cannot be opened: it is empty.\n"
    (image,) = findings_in(tmp_path / "out")
    assert {tooth["tooth"]: tooth["stage"] for tooth in image["teeth"]}[36] == "III"
    assert [(lesion["tooth"], lesion["surface"]) for lesion in image["lesions"]] == [(35, "distal")]
    assert image["positioning"]["verdict"]
    with (tmp_path / "out" / "findings.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert {(row["image"], row["finding"]) for row in rows} == {
        ("'=a.dcm", kind) for kind in ("image", "bone_level", "caries")
    }
    (annotated,) = read_cvat(tmp_path / "out" / "annotations.xml")
    assert having(annotated.marks, Label.CARIES)[0].attributes.depth == image["lesions"][0]["depth"]

    assert (
        run(
            "analyze",
            tmp_path / "in" / "=a.dcm",
            "--marks",
            tmp_path / "out" / "annotations.xml",
            "--out",
            tmp_path / "again",
        )
        == 0
    )
    percents = [[tooth["rbl_percent"] for tooth in each["teeth"]] for each in (image, *findings_in(tmp_path / "again"))]
    assert percents[1] == pytest.approx(percents[0], abs=0.11)


def test_analyze_writes_the_marks_that_the_window_shows(app, tmp_path):
    app.drop_files(write_png(tmp_path / "a.png"))
    run("analyze", tmp_path / "a.png", "--out", tmp_path)
    both = app.desk.findings.marks, read_cvat(tmp_path / "annotations.xml")[0].marks
    shown, written = (sorted((m.label, m.geometry.centroid.x) for m in marks if m.geometry) for marks in both)
    assert [label for label, _ in written] == [label for label, _ in shown]
    assert [x for _, x in written] == pytest.approx([x for _, x in shown], abs=0.05)


def test_given_marks_are_measured_exactly_and_must_fit_the_image(tmp_path, marks, capsys):
    assert run("analyze", write_dicom(tmp_path / "a.dcm"), "--marks", marks, "--out", tmp_path) == 0
    molar = next(tooth for tooth in findings_in(tmp_path)[0]["teeth"] if tooth["tooth"] == 36)
    assert [site["bone_level_mm"] for site in molar["sites"]] == pytest.approx([3.2, 6.0], abs=0.05)
    others = write_png(tmp_path / "a.png", "upper_incisors"), write_png(tmp_path / "b.png")
    assert run("analyze", *others, "--marks", marks, "--out", tmp_path) == 1
    errors = capsys.readouterr().err
    assert "were drawn on 925 x 688" in errors
    assert "no image named b.png" in errors
    assert len(findings_in(tmp_path)) == 1


def test_missing_weights_are_an_error_and_no_result(tmp_path, capsys):
    assert run("analyze", write_png(tmp_path / "a.png"), "--out", tmp_path / "out", "--models", tmp_path) == 1
    assert "is missing" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_import_then_report(tmp_path, workspace, capsys):
    place = "--workspace", workspace.folder
    assert run("import", write_dicom(tmp_path / "a.dcm"), *place) == 0
    assert run("report", tmp_path / "r.pdf", "--patient-id", "A-1", *place) == 0
    assert "Periodontitis" in pypdf.PdfReader(tmp_path / "r.pdf").pages[0].extract_text()
    assert Session(workspace).has_reading(workspace.images.of_visit(1)[0])
    assert run("report", tmp_path / "r.pdf", "--patient-id", "A-1", "--visit", "2001-01-01", *place) == 1
    assert "2025-05-20" in capsys.readouterr().err


def test_upscale_takes_files_and_folders_and_overwrites_no_original(tmp_path, capsys):
    (tmp_path / "in").mkdir()
    for name in ("a.png", "a.jpg", "b.png"):
        PIL.Image.fromarray(phantom().grey[:50, 400:460]).save(tmp_path / "in" / name)
    assert run("upscale", tmp_path / "in", tmp_path / "out", "--scale", "3") == 0
    results = {path.name: read_image(path) for path in (tmp_path / "out").iterdir()}
    assert {name: image.pixels.shape for name, image in results.items()} == dict.fromkeys(
        ["a.png.png", "a.jpg.png", "b.png"], (150, 180)
    )
    assert run("upscale", tmp_path / "in" / "b.png", tmp_path / "b.jpg", "--method", "srgan") == 0
    assert "invent texture" in read_image(tmp_path / "b.jpg").header.enhanced
    assert run("upscale", tmp_path / "in" / "b.png", tmp_path / "in" / "b.png") == 1
    assert run("analyze", tmp_path / "b.jpg", "--out", tmp_path) == 1
    assert "was made by an upscaler" in capsys.readouterr().err


def test_evaluate_scores_and_times_each_method(tmp_path, capsys):
    PIL.Image.fromarray(phantom().grey[:128, 400:528]).save(tmp_path / "a.png")
    assert run("evaluate", tmp_path, "--json") == 0
    means = json.loads(capsys.readouterr().out)["mean"]
    assert len(means) == 7
    assert means["nearest"]["psnr"] < means["bicubic"]["psnr"] < means["faithful"]["psnr"]
    assert np.all([[figures[name] > 0 for name in ("mse", "ssim", "seconds")] for figures in means.values()])
