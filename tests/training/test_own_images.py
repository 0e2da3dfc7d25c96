import json
import socket
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import safetensors.torch
import shapely
import torch

from dentview.cli.main import main
from dentview.detection.detector import Detector
from dentview.domain.marks import Label, Review, having
from dentview.exchange.cvat import AnnotatedImage, write_cvat
from dentview.imaging.files import content_hash
from dentview.networks.catalogue import SHIPPED
from dentview.networks.layout import MAPS
from dentview.services import review
from dentview.services.datasets import labelled_images, reviewed_images
from dentview.services.document import stored_document
from dentview.services.loading import load
from dentview.services.training.preparing import Preparer
from dentview.training.splits import Part, fold_split, is_left_out
from tests.support.drawn import ANNA, DAY, phantom, phantom_image, write_dicom, write_png
from tests.training.two_processes import fit_line

SLOTS = ("lower_left_molars", "lower_left_premolars", "left_premolar_bitewing")


def caries_boxes(folder):
    """YOLO, with another name for the label and nothing else marked."""
    (folder / "labels").mkdir(parents=True)
    (folder / "classes.txt").write_text("Decay\n")
    for slot in SLOTS:
        write_png(folder / "images" / f"{slot}.png", slot)
        size = np.array(phantom(slot).grey.shape[::-1])
        boxes = [np.reshape(mark.geometry.bounds, (2, 2)) / size for mark in having(phantom(slot).marks, Label.CARIES)]
        rows = [" ".join(map(str, [0, *box.mean(0), *np.ptp(box, axis=0)])) for box in boxes]
        (folder / "labels" / f"{slot}.txt").write_text("\n".join(rows))
    return folder


def train(data, out, *options):
    return main(["train", str(data), "--out", str(out), "--steps", "3", "--batch-size", "2", *options])


def test_caries_boxes_alone_train_the_caries_head_and_the_rest_still_works(tmp_path, capsys):
    data, out = caries_boxes(tmp_path / "data"), tmp_path / "mine"
    assert train(data, out, "--from", "shipped") == 1
    assert "--map" in capsys.readouterr().err
    assert train(data, out, "--from", "shipped", "--map", "Decay=caries") == 0

    before, after = (safetensors.torch.load_file(each / "radiograph.safetensors") for each in (SHIPPED, out))
    changed = (before["maps.weight"] != after["maps.weight"]).flatten(1).any(1)
    assert changed.nonzero().flatten().tolist() == [MAPS["caries"].start]
    assert len(having(Detector(out).detect(phantom_image()).marks, Label.TOOTH)) >= 3
    card = (out / "radiograph.md").read_text()
    assert "started from the shipped model" in card and "caries (" in card and "molars" not in card
    assert content_hash(data / "images" / f"{SLOTS[0]}.png") in (out / "trained_on.txt").read_text()
    assert (out / "radiograph.losses.png").read_bytes().startswith(b"\x89PNG")

    assert train(data, out, "--from", "shipped", "--map", "Decay=caries", "--seed", "1") == 1
    assert "differs in its seed" in capsys.readouterr().err
    assert train(data, out, "--from", str(out), "--map", "Decay=caries") == 1
    assert "would overwrite" in capsys.readouterr().err


def test_a_box_teaches_its_middle_and_what_is_unlabelled_comes_from_the_model(tmp_path):
    with zipfile.ZipFile(archive := tmp_path / "export.zip", "w") as file:
        for path in caries_boxes(tmp_path / "data").rglob("*.*"):
            file.write(path, path.relative_to(tmp_path))
    item = next(each for each in labelled_images(archive, mapping={"Decay": Label.CARIES}) if each.marks)
    example = Preparer(SHIPPED).example(item)
    assert example.labelled == {Label.CARIES}
    assert len(having(example.marks, Label.TOOTH)) >= 3
    middle, box = having(example.marks, Label.CARIES)
    assert box.attributes.certainty == "doubt" and box.geometry.contains(middle.geometry)


def test_a_sideways_image_is_set_upright_with_its_marks(tmp_path):
    grey = phantom().grey
    PIL.Image.fromarray(np.rot90(grey)).save(tmp_path / "a.png")

    def turned(mark):
        if mark.geometry is None:
            return mark.with_attributes(turns=1)
        return mark.with_geometry(
            shapely.transform(mark.geometry, lambda xy: xy[:, ::-1] * [1, -1] + [0, grey.shape[1]])
        )

    write_cvat(tmp_path / "a.xml", [AnnotatedImage("a.png", *grey.shape, tuple(map(turned, phantom().marks)))])
    example = Preparer(SHIPPED).example(labelled_images(tmp_path / "a.xml")[0])
    assert np.array_equal(example.grey, grey)
    for ours, true in zip(*(having(marks, Label.CEJ) for marks in (example.marks, phantom().marks)), strict=True):
        assert ours.geometry.distance(true.geometry) < 0.05 and ours.attributes.side is true.attributes.side


def test_a_workspace_gives_only_the_labels_whose_review_is_complete(workspace, detector, tmp_path):
    visit = workspace.patients.visit_on(workspace.patients.add(ANNA).id, DAY)
    records = [workspace.images.add(load(write_dicom(tmp_path / slot, slot)).record, visit.id) for slot in SLOTS]
    for record, slot in zip(records, SLOTS, strict=True):
        workspace.images.add_reading(record.key, detector.detect(phantom_image(slot)))
    whole, partly, _ = (stored_document(workspace, record).marks for record in records)
    workspace.journal.record(records[0].key, "Accept", review.reviewed(whole, Review.ACCEPTED), None)
    some = [*having(partly, Label.BONE), having(partly, Label.CEJ)[0]]
    workspace.journal.record(records[1].key, "Accept", review.reviewed(some, Review.ACCEPTED), None)

    first, second = reviewed_images(workspace)
    assert first.labelled == set(Label) and first.group == second.group
    assert second.labelled == {Label.BONE} and not having(second.marks, Label.CEJ)
    assert train(workspace.folder, tmp_path / "mine", "--from", "shipped") == 0
    assert len((tmp_path / "mine" / "trained_on.txt").read_text().split()) == 2


@pytest.mark.parametrize("seed", range(10))
def test_six_folds_are_four_one_one_and_keep_patients_together(seed):
    groups = [f"p{number}" for number in np.random.default_rng(seed).integers(0, 90, 300)]
    splits = [fold_split(groups, 6, fold, seed) for fold in range(1, 7)]
    for parts in splits:
        assert len(set(zip(groups, parts, strict=True))) == len(set(groups))
        assert [parts.count(part) for part in Part] == pytest.approx([200, 50, 50], abs=4)
    for roles in zip(*splits, strict=True):
        assert Counter(roles) == {Part.TRAINING: 4, Part.VALIDATION: 1, Part.TEST: 1}
    assert dict(zip(groups, splits[0], strict=True)) == dict(
        zip(groups[::-1], fold_split(groups[::-1], 6, 1, seed), strict=True)
    )


def labelled_set(folder):
    names = {f"{patient}_{slot}.png": slot for patient, slot in zip("abc", SLOTS, strict=True)}
    assert not any(map(is_left_out, names))
    for name, slot in names.items():
        write_png(folder / name, slot)
    images = [AnnotatedImage(name, *phantom(s).grey.shape[::-1], phantom(s).marks) for name, s in names.items()]
    write_cvat(folder / "annotations.xml", images)
    return folder


def test_cross_validation_scores_each_fold_on_patients_that_it_has_not_seen(tmp_path, capsys):
    data, out = labelled_set(tmp_path / "data"), tmp_path / "folds"
    assert train(data, out, "--from", "shipped", "--folds", "3", "--patient-in-name", "^(.)_", "--steps", "1") == 0
    row = next(line for line in capsys.readouterr().out.splitlines() if "dice_tooth" in line).split("|")
    assert float(row[2]) > 0.9 and int(row[4]) == 3
    assert len({(out / f"fold-{n}" / "trained_on.txt").read_text() for n in (1, 2, 3)}) == 3
    assert "`dice_tooth`" in (out / "fold-2" / "radiograph.md").read_text()
    assert train(data, out, "--folds", "3", "--patient-in-name", "png") == 1
    assert "no more than the 1 patients" in capsys.readouterr().err


def test_a_missing_image_stops_training_before_it_starts(tmp_path, capsys):
    data = labelled_set(tmp_path / "data")
    next(data.glob("b_*")).unlink()
    assert train(data, tmp_path / "mine") == 1
    assert "was not found" in capsys.readouterr().err and not (tmp_path / "mine").exists()


def test_two_processes_learn_what_one_does_from_batches_twice_the_size(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}".split()
    job = ["train", labelled_set(tmp_path / "data"), "--out", tmp_path / "two", "--network", "srcnn", "--steps", "4"]
    command = [sys.executable, *launch, "-m", "tests.training.two_processes", tmp_path / "two", *job]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("The model is in") == 1
    assert "4 steps of 32" in (tmp_path / "two" / "srcnn.md").read_text()
    assert [
        json.loads(line)["step"] for line in (tmp_path / "two" / "srcnn.losses.jsonl").read_text().splitlines()
    ] == [4]
    fit_line(tmp_path / "one", batch_size=4)
    torch.testing.assert_close(
        *(safetensors.torch.load_file(tmp_path / n / "line.safetensors") for n in ("one", "two"))
    )
