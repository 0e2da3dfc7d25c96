"""The photo network's speed against Faster R-CNN, and with a folder, how its verdicts stand up to changes.

python -m tests.benchmarks.photos [DIR]
"""

import os
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import torch

from dentview.clinical.gingiva import State, gum_sites
from dentview.detection.detector import Detector
from dentview.domain.marks import Label, View, having, view_of
from dentview.imaging.files import read_image
from dentview.imaging.image import Image
from dentview.imaging.phantom.photo import photograph
from dentview.services.datasets import labelled_images
from dentview.services.locations import shipped_models
from dentview.training.photos.looks import behind_lips, with_pigment
from dentview.training.photos.scenes import Scene, seen_from_the_side
from tests.benchmarks.timing import milliseconds, report


def lit(pixels, *gains):
    """Gains act on light, before the camera's curve."""
    return np.clip(255 * ((pixels / 255) ** 2.2 * gains) ** (1 / 2.2), 0, 255).round().astype(np.uint8)


def scene_of(pixels, marks):
    boxes = np.array([mark.geometry.bounds for mark in having(marks, Label.CROWN)])
    return Scene(pixels, boxes, *np.zeros((3, len(boxes)), int))


def small(change):
    """For the changes that training makes at half size."""

    def changed(pixels, marks):
        scene = scene_of(cv2.resize(pixels, (384, 256), interpolation=cv2.INTER_AREA), marks)
        scene.boxes[:] *= np.tile([384 / pixels.shape[1], 256 / pixels.shape[0]], 2)
        return change(scene, np.random.default_rng(int(pixels.sum()))).pixels

    return changed


HARMLESS = {
    "warm light": lambda pixels, _: lit(pixels, 1.25, 1, 0.7),
    "cold light": lambda pixels, _: lit(pixels, 0.75, 1, 1.3),
    "green light": lambda pixels, _: lit(pixels, 0.8, 1.1, 0.8),
    "one stop darker": lambda pixels, _: lit(pixels, 0.5),
    "half a stop brighter": lambda pixels, _: lit(pixels, 1.41),
    "drawn pigment": small(with_pigment),
    "upside down": lambda pixels, _: np.rot90(pixels, 2),
    "a quarter turn": lambda pixels, _: np.rot90(pixels),
}
SPOILING = {
    "blurred": lambda pixels, _: cv2.GaussianBlur(pixels, (0, 0), pixels.shape[1] / 150),
    "dark": lambda pixels, _: lit(pixels, 1 / 40),
    "stretched to a side view": lambda pixels, marks: (
        seen_from_the_side(scene_of(pixels, marks), np.random.default_rng(0)).pixels
    ),
    "drawn lips": small(partial(behind_lips, opening=(0.55, 0.7))),
}


def states(detector, pixels):
    reading = detector.detect(Image(np.ascontiguousarray(pixels), (0, 255)))
    return {site.name: site.state for site in gum_sites(reading.marks)}


def alterations(detector, folder):
    photos = [(read_image(i.path).pixels, i.marks) for i in labelled_images(folder) if view_of(i.marks) is View.PHOTO]
    originals = [states(detector, pixels) for pixels, _ in photos]
    shares = Counter(state.value for each in originals for state in each.values())
    report("Originals", f"{sum(not each for each in originals)} of {len(photos)} refused; {dict(shares)}")
    for name, change in HARMLESS.items():
        counts = Counter()
        for photo, before in zip(photos, originals, strict=True):
            after = states(detector, change(*photo))
            for site, state in before.items():
                pair = {state, after.get(site)}
                counts[
                    "same"
                    if len(pair) == 1
                    else "lost"
                    if None in pair
                    else "unsure"
                    if State.UNSURE in pair
                    else "reversed"
                ] += 1
        report(name, ", ".join(f"{counts[each]} {each}" for each in ("same", "unsure", "reversed", "lost")))
    for name, change in SPOILING.items():
        report(name, f"{sum(not states(detector, change(*photo)) for photo in photos)} of {len(photos)} refused")


def speed(detector):
    from torchvision.models.detection import fasterrcnn_resnet50_fpn

    peer = fasterrcnn_resnet50_fpn(weights_backbone=None, num_classes=3, min_size=500, max_size=500).eval()
    pixels = cv2.resize(photograph(31, width=1500).pixels, (4240, 2832))
    pixels = cv2.add(pixels, np.random.default_rng(0).integers(0, 6, pixels.shape, np.uint8))
    with tempfile.TemporaryDirectory() as folder:
        PIL.Image.fromarray(pixels).save(path := Path(folder, "photo.jpg"), quality=92)
        assert len(having(detector.detect(read_image(path)).marks, Label.GUM)) > 15
        one_pass = torch.inference_mode()(partial(peer, [torch.rand(3, 334, 500)]))
        ours, theirs = milliseconds(lambda: detector.detect(read_image(path)), one_pass, runs=7)
        figure = f"{ours:.0f} ms against {theirs:.0f} ms: {theirs / ours:.1f} times as fast"
        report(f"A 12-megapixel JPEG of {path.stat().st_size / 1e6:.1f} MB to boxes", figure, "5 times")


if __name__ == "__main__":
    detector = Detector(Path(os.environ.get("MODELS", shipped_models())))
    alterations(detector, Path(sys.argv[1])) if len(sys.argv) > 1 else speed(detector)
