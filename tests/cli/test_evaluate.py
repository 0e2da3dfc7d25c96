import csv
import json
import random
import re
import subprocess
import sys
from dataclasses import replace

import PIL.Image
import pytest
import shapely.affinity

from dentview.cli.main import main
from dentview.domain.marks import Contact, Depth, Label, having
from dentview.exchange.annotations.coco import write_coco
from dentview.exchange.cvat import AnnotatedImage, read_cvat, write_cvat
from dentview.services.datasets import is_left_out, labelled_images
from tests.support.data import DATA, SHARED, needs_data
from tests.support.drawn import phantom, write_png

SLOTS = {"<b>molars": "lower_left_molars", "premolars": "lower_left_premolars"}


@pytest.fixture
def evaluate(capsys):
    def run(*arguments, status=0):
        assert main(["evaluate", *map(str, arguments)]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if "--json" in arguments else printed.out

    return run


def annotated(name, keep=lambda mark: True):
    drawn = phantom(SLOTS[name])
    return AnnotatedImage(f"{name}.png", *drawn.grey.shape[::-1], tuple(filter(keep, drawn.marks)))


@pytest.fixture
def truth(tmp_path):
    for name, slot in SLOTS.items():
        write_png(tmp_path / "truth" / f"{name}.png", slot)
    write_cvat(tmp_path / "truth" / "annotations.xml", map(annotated, SLOTS))
    return tmp_path / "truth"


def test_a_model_against_marks_with_files_and_a_gallery(evaluate, truth, tmp_path):
    out = tmp_path / "out"
    result = evaluate("--truth", truth, "--found", "shipped", "--out", out, "--json", "--long-side", "pre*=37")
    dice = result["measures"]["dice_tooth"]
    assert 0.8 < dice["low"] <= dice["value"] <= dice["high"] < 1
    assert (dice["count"], result["measures"]["cej_error_mm"]["groups"]) == (2, 1)
    assert result["found"]["seconds_per_image"] > 0
    assert json.loads((out / "scores.json").read_text()) == result
    table = {row["measure"]: row for row in csv.DictReader((out / "scores.csv").read_text().splitlines())}
    assert float(table["dice_tooth"]["value"]) == dice["value"]
    page = (out / "index.html").read_text()
    assert "&lt;b&gt;molars" in page and "<b>" not in page
    pictures = re.findall('src="([^"]+)"', page)
    assert {"worst/outlines-01-truth.jpg", "worst/outlines-02-found.jpg"} <= set(pictures)
    for name in pictures:
        with PIL.Image.open(out / name) as picture:
            assert max(picture.size) == 700

    evaluate("--truth", truth, "--found", truth, "--out", out)
    assert not list((out / "worst").iterdir())


def test_marks_in_another_format_with_other_labels(evaluate, truth, tmp_path):
    write_coco(coco := tmp_path / "theirs.json", [annotated(name, lambda m: m.label is Label.CARIES) for name in SLOTS])
    coco.write_text(coco.read_text().replace('"caries"', '"Decay"'))
    arguments = "--truth", coco, "--found", truth, "--images", truth
    assert "--map" in evaluate(*arguments, status=1)
    measures = evaluate(*arguments, "--map", "Decay=caries", "--json")["measures"]
    assert measures["caries_f1"]["value"] == 1
    assert {figure["task"] for figure in measures.values()} == {"caries"}


def test_an_image_that_the_marks_lack_counts_as_nothing_found(evaluate, truth, tmp_path):
    write_cvat(tmp_path / "one.xml", [annotated("premolars")])
    printed = evaluate("--truth", truth, "--found", tmp_path / "one.xml")
    assert "lacks 1 image" in printed
    assert re.search(r"view_right +0\.500 +0\.000 to 1\.000 +2\n", printed)


def test_two_models_read_a_folder_and_a_bad_file_ends_nothing(evaluate, truth, capsys):
    (truth / "premolars.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    assert main(["evaluate", "--truth", "shipped", "--found", "shipped", "--images", str(truth), "--json"]) == 1
    printed = capsys.readouterr()
    assert "premolars.png" in printed.err
    assert json.loads(printed.out)["measures"]["dice_tooth"]["value"] == 1


def test_what_makes_no_sense_is_refused(evaluate, truth, tmp_path):
    assert "--truth and --found" in evaluate("--truth", truth, status=1)
    assert "--truth and --found" in evaluate(truth, "--found", "shipped", status=1)
    assert "--images" in evaluate("--truth", "shipped", "--found", "shipped", status=1)
    assert "nowhere" in evaluate("--truth", truth, "--found", tmp_path / "nowhere", status=1)
    (tmp_path / "radiograph.safetensors").write_text("no weights")
    assert "damaged" in evaluate("--truth", truth, "--found", tmp_path, status=1)
    with pytest.raises(SystemExit):
        evaluate("--truth", truth, "--found", truth, "--long-side", "*=nan")


def second_reading(image, chance):
    """Every kind of disagreement, at random."""
    marks = []
    for mark in (mark for mark in image.marks if chance.random() > 0.1):
        if mark.geometry is not None:
            mark = mark.with_geometry(shapely.affinity.translate(mark.geometry, chance.gauss(0, 5), chance.gauss(0, 5)))
        others = {"grade": range(4), "depth": Depth, "contact": Contact, "tooth": [11]}
        others["site"] = ["11-21" if mark.attributes.part == "papilla" else "11"]
        for name, choices in others.items():
            if getattr(mark.attributes, name) is not None and chance.random() < 0.2:
                mark = mark.with_attributes(**{name: chance.choice(list(choices))})
        marks.append(mark)
    stray = [m.with_geometry(shapely.affinity.translate(m.geometry, 60)) for m in having(marks, Label.CARIES)[:1]]
    return replace(image, marks=(*marks, *stray))


@needs_data
def test_every_figure_of_the_reference_scorer_is_given_alike(evaluate, tmp_path):
    truth, found, chance = DATA / "validation" / "annotations.xml", tmp_path / "found.xml", random.Random(1)
    write_cvat(found, [second_reading(image, chance) for image in read_cvat(truth)[1:]])
    reference = json.loads(subprocess.check_output([sys.executable, SHARED / "tools" / "score.py", truth, found]))
    sizes = "--long-side", "pa*=30", "--long-side", "bw*=41"
    measures = evaluate("--truth", truth, "--found", found, *sizes, "--json")["measures"]
    assert len(reference) > 30
    assert {name: measures[name]["value"] for name in reference} == pytest.approx(reference, abs=0.00051)

    left_out = sum(is_left_out(image.group) for image in labelled_images(truth))
    assert 0 < evaluate("--truth", truth, "--found", truth, "--left-out", "--json")["images"] == left_out < 30
