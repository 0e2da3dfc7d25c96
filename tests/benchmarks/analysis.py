"""From a decoded radiograph to all its findings, against one U-Net ResNet-34 pass."""

from functools import partial

import cv2
import torch

from dentview.clinical.positioning.verdict import judge_positioning
from dentview.detection.radiographs import RadiographDetector
from dentview.domain.mounts import SLOTS
from dentview.exchange.findings_table import image_data
from dentview.imaging.image import Image
from dentview.imaging.phantom.exposure import expose
from dentview.imaging.phantom.mouth import random_mouth
from dentview.networks.devices import Device, best_device, cpu
from dentview.services.document import findings_for, proposed_marks
from dentview.services.loading import facts_of
from dentview.services.locations import shipped_models
from tests.benchmarks.timing import milliseconds, report


def sensor_image(slot):
    grey = expose(random_mouth(31), SLOTS[slot]).grey
    return Image(cv2.resize(grey.astype("uint16") * 16, (1600, 1200)), (0, 4095))


def analyse(detector, image):
    findings = findings_for(proposed_marks(detector.detect(image), facts_of(image)), facts_of(image))
    image_data("", findings)
    return findings


def speed(images):
    import segmentation_models_pytorch

    peer, square = segmentation_models_pytorch.Unet("resnet34", encoder_weights=None).eval(), torch.rand(1, 3, 512, 512)
    for device in dict.fromkeys([cpu(), Device(torch.device("cpu"), torch.float32), best_device()]):
        detector = RadiographDetector(shipped_models(), device)
        for name, image in images.items():
            ours, theirs = milliseconds(
                partial(analyse, detector, image), torch.inference_mode()(partial(peer, square)), runs=9
            )
            figure = f"{ours:.0f} ms against {theirs:.0f} ms on the CPU: {theirs / ours:.1f} times as fast"
            report(f"{name}, {device.caption}, {str(device.precision)[6:]}", figure, "2 times")
    found = analyse(detector, images["Periapical"])
    verdict = milliseconds(lambda: judge_positioning(found.teeth, found.marks, found.numbering, found.facts, None, 2))
    report("The positioning verdict", f"{verdict:.1f} ms", "under 10 ms")


def main():
    images = {"Periapical": sensor_image("upper_left_premolars"), "Bitewing": sensor_image("right_premolar_bitewing")}
    speed(images)


if __name__ == "__main__":
    main()
