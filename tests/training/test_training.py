import json

import numpy as np
import PIL.Image
import pytest
import safetensors.torch
import torch

from dentview.cli.main import main
from dentview.domain.marks import Label, having
from dentview.exchange.cvat import AnnotatedImage, write_cvat
from dentview.imaging.phantom.photo import photograph
from dentview.networks.layout import INPUT_SIZE
from dentview.services import demo
from dentview.training import run
from dentview.training.examples import Example
from dentview.training.insertion import INSERTED, with_inserted_lesions
from dentview.training.losses import _caries_loss
from dentview.training.samples import PHANTOM_SEEDS
from dentview.training.warp import random_warp
from tests.support.drawn import MOUTH, phantom, write_png


@pytest.fixture
def data(tmp_path):
    write_png(tmp_path / "data" / "a.png")
    PIL.Image.fromarray((photo := photograph(2)).pixels).save(tmp_path / "data" / "b.jpg")
    images = [
        AnnotatedImage("a.png", *phantom().grey.shape[::-1], phantom().marks),
        AnnotatedImage("b.jpg", 768, 512, photo.marks),
    ]
    write_cvat(tmp_path / "data" / "annotations.xml", images)
    return tmp_path / "data"


def train(data, out, network, steps):
    return main(
        [
            "train",
            str(data),
            "--out",
            str(out),
            "--network",
            network,
            "--steps",
            str(steps),
            "--batch-size",
            "2",
            "--from-scratch",
        ]
    )


@pytest.mark.parametrize(
    ("network", "steps", "loss"),
    [
        ("radiograph", 16, "areas"),
        ("photo", 16, "centres"),
        ("faithful", 60, "pixels"),
        ("srcnn", 60, "pixels"),
        ("srgan", 20, "pixels"),
    ],
)
def test_each_network_learns(data, tmp_path, monkeypatch, network, steps, loss):
    monkeypatch.setattr(run, "CHECKPOINT_EVERY", steps // 2)
    assert train(data, tmp_path, network, steps) == 0
    first, last = (json.loads(line)[loss] for line in (tmp_path / f"{network}.losses.jsonl").read_text().splitlines())
    assert last < first


def test_a_stopped_run_resumes_to_the_same_weights(data, tmp_path, monkeypatch):
    monkeypatch.setattr(run, "CHECKPOINT_EVERY", 2)
    train(data, tmp_path / "whole", "radiograph", 4)
    save = run.Run._save

    def save_and_stop(self):
        save(self)
        raise KeyboardInterrupt

    monkeypatch.setattr(run.Run, "_save", save_and_stop)
    assert [train(data, tmp_path / "parts", "radiograph", 4) for _ in range(3)] == [130, 130, 0]
    whole, parts = (
        safetensors.torch.load_file(tmp_path / name / "radiograph.safetensors") for name in ("whole", "parts")
    )
    torch.testing.assert_close(parts, whole)


@pytest.mark.parametrize("seed", range(15))
def test_marks_move_with_their_pixels(seed):
    random = np.random.default_rng(seed)
    x, y = random.integers(270, 330), random.integers(220, 280)
    grey = np.zeros((500, 600), np.uint8)
    grey[y - 3 : y + 3, x - 3 : x + 3] = 255
    warp = random_warp(600, 500, random)
    moved = warp.picture(grey, 0)
    centre = [np.average(np.arange(INPUT_SIZE) + 0.5, weights=moved.sum(axis)) for axis in (0, 1)]
    assert warp.points(np.array([[x, y]]))[0] == pytest.approx(centre, abs=0.4)


def test_inserted_lesions_darken_sound_teeth_where_their_marks_are():
    original = Example("a", phantom().grey, phantom().marks)
    carious, count = having(original.marks, Label.CARIES)[0].tooth_id, 0
    for seed in range(12):
        example = with_inserted_lesions(original, np.random.default_rng(seed))
        assert (example.grey <= original.grey).all()
        for mark in (mark for mark in example.marks if mark.attributes.kind == INSERTED):
            x, y = map(int, mark.geometry.representative_point().coords[0])
            assert example.grey[y, x] < original.grey[y, x]
            assert mark.tooth_id != carious
            count += 1
    assert count >= 8


def test_a_false_alarm_costs_more_on_a_picture_without_caries():
    truth, alarm = torch.zeros(2, 1, 8, 8), torch.full((2, 1, 8, 8), -9.0)
    truth[0, 0, 0, 0], alarm[0, 0, 5, 5] = 1, 3
    assert _caries_loss(alarm.flip(0), truth, *torch.ones(2, 1)) > _caries_loss(alarm, truth, *torch.ones(2, 1))


def test_the_demo_and_the_tests_use_mouths_that_were_not_trained_on():
    assert not {MOUTH.seed, *(mouth.seed for mouth in demo.VISITS.values())} & set(PHANTOM_SEEDS)
