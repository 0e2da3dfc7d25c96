"""Each command from start to exit, on a usual input and on one ten times as large."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from dentview.imaging.phantom.photo import photograph
from tests.benchmarks.timing import report, write_sensor_series
from tests.support.drawn import ANNA

ON_SERIES = {
    "`analyze`: 18 and 180 sensor files": "analyze {files} --out {size}-marks",
    "`evaluate` against those marks": "evaluate --truth {size}-marks --found shipped --images {files} --out scores",
    "`import`": "import {files} --workspace {size}",
    "`report`, analysing first": f"report r.pdf --patient-id {ANNA.patient_id} --workspace {{size}}",
    "`export cvat`": "export cvat {size}-cvat --workspace {size}",
    "`doctor`": "doctor --workspace {size}",
}


# A child inherits its parent's peak in getrusage, so it reads its own.
COMMAND = "import sys; from dentview.cli.main import main; assert not main(); print(open('/proc/self/status').read())"


def run(*arguments):
    start = time.perf_counter()
    printed = subprocess.check_output([sys.executable, "-c", COMMAND, *map(str, arguments)], text=True)
    return f"{time.perf_counter() - start:.1f} s, {int(printed.split('VmHWM:')[1].split()[0]) / 1000:.0f} MB"


def main():
    with tempfile.TemporaryDirectory() as name:
        os.chdir(name)
        os.environ["XDG_DATA_HOME"] = name
        for number in range(10):
            write_sensor_series(Path("series", str(number)), seed=41 + number)
            Path("photos", str(number)).mkdir(parents=True)
        photo = cv2.resize(photograph(31, width=1500).pixels[..., ::-1], (4240, 2832))
        cv2.imwrite("large.jpg", cv2.add(photo, np.random.default_rng(0).integers(0, 6, photo.shape, np.uint8)))
        for number in range(50):
            Path(f"photos/{number % 10}/{number}.jpg").write_bytes(Path("large.jpg").read_bytes())
        sensor = next(Path("series/0").iterdir())
        report("Command", "Usual", "Large")
        report("`info`: a sensor file, a 12-megapixel photo", run("info", sensor), run("info", "large.jpg"))
        report("`render`: the same", run("render", sensor, "a.png"), run("render", "large.jpg", "b.png"))
        report(
            "`upscale --scale 2`: the same",
            *(run("upscale", *pair, "--scale", 2) for pair in ((sensor, "c.png"), ("large.jpg", "c.jpg"))),
        )
        report("`analyze`: 5 and 50 such photos", *(run("analyze", f, "--out", "gums") for f in ("photos/0", "photos")))
        sizes = {"usual": "series/0", "large": "series"}
        for caption, command in ON_SERIES.items():
            report(caption, *(run(*command.format(size=size, files=files).split()) for size, files in sizes.items()))


if __name__ == "__main__":
    main()
