import csv
import json
import sys
from dataclasses import replace
from functools import cache
from pkgutil import resolve_name

import numpy as np
import pytest
import torch
from defusedxml import ElementTree
from torchvision.models import AlexNet

from dentview.clinical.findings import Findings
from dentview.clinical.positioning.two_class import is_incorrect
from dentview.detection.detector import Detector
from dentview.detection.papers import patches as patch_reading
from dentview.detection.papers.gingivitis import GingivitisReader
from dentview.detection.upscaling import METHODS
from dentview.domain.errors import DentviewError
from dentview.domain.marks import LANDMARKS, STRUCTURES, Attributes, Label, Mark, Source, having
from dentview.domain.mounts import SLOTS
from dentview.domain.readings import ImageFacts, ModelReading
from dentview.exchange.findings_table import image_data
from dentview.imaging.image import Image
from dentview.imaging.phantom.exposure import expose
from dentview.imaging.phantom.mouth import Mouth
from dentview.imaging.phantom.photo import photograph
from dentview.networks.catalogue import RECIPES, SHIPPED
from dentview.networks.papers import bone_loss, caries, gingivitis, patches, positioning
from dentview.networks.papers.unet import UNet
from dentview.training import run
from dentview.training.examples import Example
from dentview.training.papers import stepper
from dentview.training.papers.caries import caries_losses
from dentview.training.papers.patch_study import measures
from dentview.training.papers.patches import split
from dentview.training.papers.pools import UNKNOWN
from tests.support.drawn import phantom, phantom_image

PAPERS = [name for name, recipe in RECIPES.items() if recipe.reader]
TINY = "test_resnet"  # timm's smallest


def narrow_alexnet(num_classes):
    """Its last layers hold nearly all the weights."""
    with torch.device("meta"):
        network = AlexNet()
    network.features.to_empty(device="cpu").apply(lambda layer: getattr(layer, "reset_parameters", int)())
    network.classifier = torch.nn.Linear(256 * 6 * 6, num_classes)
    return network


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(stepper, "WARM_UP_STEPS", 2)
    monkeypatch.setattr(bone_loss, "SIZE", 64)
    monkeypatch.setattr(bone_loss, "ENCODER", f"tu-{TINY}")
    monkeypatch.setattr(bone_loss, "CEJ_WIDTH", 2)
    monkeypatch.setattr(caries, "SIZE", 108)
    monkeypatch.setattr(caries, "WIDTH", 4)
    monkeypatch.setattr(positioning, "SIZE", 64)
    monkeypatch.setattr(positioning, "UNET_SIZE", 48)
    monkeypatch.setattr(positioning, "UNET_WIDTH", 4)
    monkeypatch.setattr("torchvision.models.alexnet", narrow_alexnet)
    monkeypatch.setattr(gingivitis, "SIZE", 128)
    monkeypatch.setattr(gingivitis, "WIDTH", 16)
    monkeypatch.setattr(gingivitis, "BACKBONE", TINY)
    monkeypatch.setattr(patches, "CLASSIFIERS", {"ResNet": (TINY, 48), "Inception": (TINY, 64)})
    monkeypatch.setattr(patch_reading, "LONGER_SIDE", 128)


def molars(name="molars"):
    return Example(name, phantom().grey, phantom().marks)


def facts(example):
    return ImageFacts(*example.grey.shape[::-1])


def train(recipe, examples, out, steps, monkeypatch):
    """Returns the mean losses of the first and the second half."""
    monkeypatch.setattr(run, "CHECKPOINT_EVERY", steps // 2)
    plan = run.Plan(steps, min(4, RECIPES[recipe].batch_size), pretrained=False)
    resolve_name(RECIPES[recipe].trainer)(examples, out, plan)
    return [json.loads(line) for line in (out / f"{recipe}.losses.jsonl").read_text().splitlines()]


@cache
def default_reading():
    return Detector(SHIPPED).detect(phantom_image())


def read(out, recipe):
    """The reading, and those of its marks that the recipe made."""
    reading = Detector(out).detect(phantom_image())
    assert recipe in reading.source.name and reading.source.model_version != default_reading().source.model_version
    teeth = {tooth.id for tooth in having(reading.marks, Label.TOOTH)}
    assert {mark.tooth_id for mark in reading.marks} <= {None, *teeth}
    return reading, [mark for mark in reading.marks if mark.source == reading.source]


def test_bone_loss_recipe_replaces_teeth_bone_and_landmarks(tmp_path, monkeypatch):
    first, last = train("paper-bone-loss", [molars()], tmp_path, 50, monkeypatch)
    assert all(last[name] < first[name] for name in ("bone", "tooth", "cej"))
    reading, own = read(tmp_path, "paper-bone-loss")
    assert own == having(reading.marks, Label.TOOTH, Label.BONE, *LANDMARKS)
    assert {Label.TOOTH, Label.BONE, Label.CREST} <= {mark.label for mark in own}
    assert any(tooth.attributes.jaw for tooth in having(own, Label.TOOTH))
    assert len(having(reading.marks, *STRUCTURES)) == len(having(default_reading().marks, *STRUCTURES))


def test_caries_recipe_replaces_the_map_and_the_structures(tmp_path, monkeypatch):
    first, last = train("paper-caries", [molars()], tmp_path, 60, monkeypatch)
    assert all(last[name] < first[name] for name in ("caries", "structures"))
    reading, own = read(tmp_path, "paper-caries")
    assert own == having(reading.marks, *STRUCTURES)
    assert reading.caries_map.dtype == np.uint8
    assert not np.array_equal(reading.caries_map, default_reading().caries_map)


def test_only_sound_radiographs_are_penalised_and_doubt_teaches_nothing():
    logits, truth = torch.zeros(1, 2, 10, 10, requires_grad=True), torch.zeros(1, 10, 10, dtype=torch.uint8)
    assert caries_losses(logits, truth, torch.tensor([True]))["penalty"] > 0
    truth[0, 0], truth[0, 1] = 1, UNKNOWN
    losses = caries_losses(logits, truth, torch.tensor([False]))
    losses["caries"].backward()
    assert losses["penalty"] == 0 and logits.grad[0, :, 0].all() and not logits.grad[0, :, 1].any()


@pytest.mark.parametrize("recipe", ["paper-alexnet", "paper-unet-alexnet"])
def test_positioning_recipes_give_an_opinion_beside_the_verdict(recipe, tmp_path, monkeypatch):
    good = molars()
    tag = Mark(Label.FAULT, attributes=Attributes(kind="elongated"))
    bad = Example("bad", good.grey // 3, (*good.marks, tag))
    assert [is_incorrect(each.marks, facts(each)) for each in (good, bad)] == [False, True]
    first, last = train(recipe, [good, bad], tmp_path, 16, monkeypatch)
    assert all(last[name] < first[name] for name in first.keys() - {"step", "seconds"})
    reading, (opinion,) = read(tmp_path, recipe)
    assert (opinion.label, opinion.attributes.kind) == (Label.FAULT, "incorrect")
    shown, before = (image_data("a", Findings(each.marks, facts(good))) for each in (reading, default_reading()))
    assert recipe in shown["positioning"].pop("opinion")
    assert shown["positioning"] == before["positioning"]
    bitewing = Detector(tmp_path).detect(phantom_image(next(key for key in SLOTS if SLOTS[key].view == "bitewing")))
    assert bitewing.source == default_reading().source


def test_gingivitis_recipe_grades_the_papers_sites_only(tmp_path, monkeypatch):
    photo = photograph(1, {"11": 3, "11-21": 3}, width=300)
    example = Example("photo", photo.pixels[..., 1], photo.marks, photo.pixels)
    first, last = train("paper-gingivitis", [example], tmp_path, 30, monkeypatch)
    assert all(last[name] < first[name] for name in ("teeth", "gums"))
    assert Detector(tmp_path).detect(phantom_image()).source == default_reading().source

    reader = GingivitisReader(tmp_path / "paper-gingivitis.safetensors", None)
    reader._networks["gums"].roi_heads.score_thresh = 0  # so short a run is sure of nothing
    reading = reader.revise(Image(photo.pixels, (0, 255)), ModelReading(Source("default", "1"), photo.marks))
    own = [mark for mark in reading.marks if mark.source == reader.source]
    assert 0 < len(own) <= 6 and all(gum.label is Label.GUM and gum.attributes.grade in (0, 1) for gum in own)
    assert len(reading.marks) - len(own) == len(photo.marks) - 5

    (true,) = (gum for gum in having(photo.marks, Label.GUM) if gum.attributes.site == "11-21")
    doubled = [(true.geometry, gingivitis.INFLAMED, 0.9), (true.geometry, gingivitis.HEALTHY, 0.6)]
    monkeypatch.setattr(reader, "_boxes", lambda *_: doubled)
    reading = reader.revise(Image(photo.pixels, (0, 255)), ModelReading(Source("default", "1"), photo.marks))
    own = [mark.attributes for mark in reading.marks if mark.source == reader.source]
    assert own == [Attributes(site="11-21", part=true.attributes.part, grade=1, score=0.9)]


def test_patch_recipe_writes_its_study_and_marks_the_gaps(tmp_path, monkeypatch):
    levels = {34: (0.5, 0.5), 35: (0.5, 0.5), 36: (0.5, 6.0), 37: (6.0, 6.0)}
    drawn = [expose(Mouth(seed=seed, levels_mm=levels), SLOTS["lower_left_molars"], 0.12) for seed in range(7)]
    examples = [Example(str(number), each.grey, each.marks) for number, each in enumerate(drawn)]
    first, last = train("paper-patches", examples, tmp_path, 20, monkeypatch)
    assert all(last[name] <= first[name] for name in first.keys() - {"step", "seconds"})
    assert last["Inception bilinear"] < first["Inception bilinear"]
    with (tmp_path / "paper-patches.table.csv").open() as table:
        assert [row["upscaler"] for row in csv.DictReader(table)] == [*METHODS, *METHODS]
    charts = [ElementTree.parse(path) for path in tmp_path.glob("*.svg")]
    assert [len(chart.findall("{*}polyline")) for chart in charts] == [len(METHODS)] * 4
    _, own = read(tmp_path, "paper-patches")
    assert own and all(mark.label is Label.REGION and "bone loss" in mark.attributes.text for mark in own)


def test_a_patient_is_never_both_learnt_from_and_tested_on():
    parts = split([Example(str(number), np.zeros((1, 1)), group=str(number % 10)) for number in range(30)])
    learnt, tested = ({example.group for example in part} for part in parts)
    assert (len(learnt), len(tested), learnt & tested) == (8, 2, set())


def test_the_studys_measures():
    found = measures(np.array([0.9, 0.7, 0.6, 0.2]), np.array([True, False, True, False]))
    assert list(found.values()) == pytest.approx([0.75, 2 / 3, 1, 0.5, 1, 0.75, 5 / 6])


@pytest.mark.parametrize("recipe", PAPERS)
def test_what_is_not_labelled_is_not_learnt_as_absent(recipe, tmp_path):
    example = replace(molars(), labelled=frozenset({Label.VIEW, Label.TOOTH}))
    with pytest.raises(DentviewError, match="This recipe needs"):
        resolve_name(RECIPES[recipe].trainer)([example], tmp_path, run.Plan(1, 1, pretrained=False))


def test_a_reader_names_the_missing_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "segmentation_models_pytorch", None)
    (tmp_path / "paper-bone-loss.safetensors").touch()
    with pytest.raises(DentviewError, match="train extra"):
        Detector(tmp_path)


def test_adam_resumes_to_the_same_weights():
    def weights(stop):
        torch.manual_seed(0)
        network = UNet(1, 2).to(memory_format=torch.channels_last)
        adam = stepper.Adam(network, {"": 0.01})
        for done in range(3):
            if done == stop:
                state, adam = adam.state(), stepper.Adam(network, {"": 0.01})
                adam.restore({name: value.contiguous() for name, value in state.items()})
            network(torch.randn(2, 1, 32, 32)).square().mean().backward()
            adam.step(0, done)
        return torch.cat([parameter.flatten() for parameter in network.parameters()])

    assert torch.equal(weights(None), weights(1))
