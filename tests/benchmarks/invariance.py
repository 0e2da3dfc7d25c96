"""How far a site's bone loss moves when the same radiograph comes in another form.

[MODELS=DIR] python -m tests.benchmarks.invariance DIR
"""

import os
import sys
from pathlib import Path

import cv2
import numpy as np

from dentview.clinical.findings import Findings
from dentview.detection.detector import Detector
from dentview.domain.marks import View, view_of
from dentview.imaging.files import read_image
from dentview.imaging.image import Image, automatic_window
from dentview.services.datasets import labelled_images
from dentview.services.loading import facts_of
from dentview.services.locations import shipped_models
from tests.benchmarks.timing import report

SAME_SITE_SHARE = 0.05  # of the long side


def unmoved(x, y):
    return x, y


# Each change, and where it takes a point that is given in shares of the picture
CHANGES = {
    "Mirrored": (np.fliplr, lambda x, y: (1 - x, y)),
    "A quarter turn": (np.rot90, lambda x, y: (y, 1 - x)),
    "16 bits": (lambda grey: grey.astype(np.uint16) * 181 + 3000, unmoved),
    "Double size": (lambda grey: cv2.resize(grey, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC), unmoved),
    "Gamma 0.6": (lambda grey: (255 * (grey / 255) ** 0.6).astype(np.uint8), unmoved),
    "Gamma 1.6": (lambda grey: (255 * (grey / 255) ** 1.6).astype(np.uint8), unmoved),
    "JPEG at quality 60": (lambda grey: cv2.imdecode(cv2.imencode(".jpg", grey, [1, 60])[1], 0), unmoved),
}


def sites(detector, pixels):
    """The middle of each site's root, in shares of the picture, with its percentage."""
    image = Image(np.ascontiguousarray(pixels), automatic_window(pixels))
    found = Findings(list(detector.detect(image).marks), facts_of(image))
    return [
        (np.mean(site.root_line, 0) / pixels.shape[1::-1], site.percent)
        for loss in found.bone
        for site in loss.sites.values()
        if site.percent is not None
    ]


def main():
    detector = Detector(Path(os.environ.get("MODELS", shipped_models())))
    items = [item for item in labelled_images(Path(sys.argv[1])) if view_of(item.marks) is View.PERIAPICAL]
    greys = [pixels if pixels.ndim == 2 else pixels[..., 1] for pixels in (read_image(i.path).pixels for i in items)]
    originals = [sites(detector, grey) for grey in greys]
    for name, (change, move) in CHANGES.items():
        differences = []
        for grey, before in zip(greys, originals, strict=True):
            after = sites(detector, change(grey))
            for place, percent in before if after else ():
                distance, other = min((np.hypot(*(at - move(*place))), other) for at, other in after)
                differences += [abs(other - percent)] * bool(distance < SAME_SITE_SHARE)
        count = f"{len(differences)} of {sum(map(len, originals))} sites found again"
        report(name, f"{np.mean(differences):.2f} points, {count}", "under 2")


if __name__ == "__main__":
    main()
