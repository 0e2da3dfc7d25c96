"""The faithful network against the SRGAN generator, and memory on a large photo."""

import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from dentview.detection.upscaling import upscale
from dentview.imaging.image import Image
from dentview.services.locations import shipped_models
from tests.benchmarks.timing import milliseconds, report
from tests.support.drawn import phantom


def main():
    with tempfile.TemporaryDirectory() as name:
        photo = cv2.resize(phantom().grey, (4000, 3000))[..., None] * np.array([1, 0.7, 0.6], np.float32)
        cv2.imwrite(str(Path(name, "photo.jpg")), photo.astype(np.uint8))
        start = time.perf_counter()
        subprocess.run(
            [
                sys.executable,
                "-m",
                "dentview",
                "upscale",
                Path(name, "photo.jpg"),
                Path(name, "out.png"),
                "--scale",
                "2",
            ],
            check=True,
        )
        seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
    report("A 12-megapixel photo at factor 2", f"{seconds:.0f} s, {peak:.0f} MB", "under 1,500 MB")
    tile = Image(phantom().grey[:128, 400:528].copy(), (0, 255))
    ours, theirs = milliseconds(
        *(partial(upscale, tile, method, 4, shipped_models()) for method in ("faithful", "srgan")), runs=7
    )
    report(
        "faithful against srgan, 128 px at factor 4",
        f"{ours:.0f} ms against {theirs:.0f} ms: {theirs / ours:.0f} times",
        "10 times",
    )


if __name__ == "__main__":
    main()
