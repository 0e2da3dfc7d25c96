"""How long a large study takes to analyse, and the next item to appear. Run: python -m tests.benchmarks.studies"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import numpy as np
import PIL.Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from dentview.services.locations import shipped_models
from dentview.services.studies.sitting import Sitting
from dentview.services.studies.versions import Versions
from dentview.studies.file import Answer, StudyFile
from dentview.studies.protocol import Design, Phase
from dentview.ui.studies.reading import ReadingWindow
from dentview.ui.theme import apply_theme
from dentview.ui.window import Window
from dentview.workspace.store import Workspace
from tests.studies.support import make_study, write_noise
from tests.support.drawn import phantom


def random_scores(*shape):
    return np.clip(np.rint(np.random.default_rng(0).normal(2, 0.8, shape) + np.arange(shape[-1]) / 6), 1, 4)


def spreadsheet(folder, *shape):
    lines = (f"O{o},G{o % 2},{i},M{m},{score:.0f}\n" for (o, i, m), score in np.ndenumerate(random_scores(*shape)))
    (folder / "scores.csv").write_text("observer,group,image,method,score\n" + "".join(lines))
    return folder / "scores.csv"


def answered_study(folder, observers, images, methods):
    versions = Versions(folders=dict.fromkeys(map(str, range(methods)), write_noise(folder / "noise", images, (8, 8))))
    path = make_study(
        folder / "large.dvstudy", Design.QUALITY, None, list(map(str, range(observers))), versions=versions
    )
    with StudyFile(path) as study, study.transaction():
        for (observer, index), score in np.ndenumerate(
            random_scores(observers, images, methods).reshape(observers, -1)
        ):
            study.give(str(observer), Phase.SCORING, study.stimuli[index].key, Answer({"score": int(score)}, seconds=2))
    return path


def analysis(what, path, *options):
    """The whole command, from its start to its last line of JSON."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [sys.executable, "-m", "dentview", "study", "analyze", path, "--json", *options]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"analysis of {what}: {wall:.1f} s, CPU {cpu:.1f} s")


def next_item(folder, side):
    """From the key to the painted picture, storing the answer included."""
    (images := folder / f"images {side}").mkdir()
    for index in range(10):
        PIL.Image.fromarray(np.roll(phantom().grey, 40 * index, 1)).save(images / f"{index}.png", compress_level=1)
    versions = Versions(("nearest", "bilinear", "bicubic", "lanczos"), side=side)
    path = make_study(folder / f"{side}.dvstudy", Design.QUALITY, images, versions=versions)
    with Workspace.open(folder / "workspace") as workspace:
        main_window = Window(workspace, shipped_models())
        window, painted, times = ReadingWindow(main_window, Sitting.open(path, "A")), [], []
        window.show()
        window.setGeometry(0, 0, 1366, 768)
        QTest.qWaitForWindowActive(window)
        window.canvas.painted.connect(lambda: painted.append((time.perf_counter(), time.thread_time())))
        QTest.keyClick(window, Qt.Key.Key_Space)
        facts = window.sitting.item.stimulus.facts
        while len(window.sitting.waiting) > 1:
            for _ in range(40):  # a very quick observer's look
                QApplication.processEvents()
                time.sleep(0.01)
            painted.clear()
            started = time.perf_counter(), time.thread_time()
            QTest.keyClick(window, Qt.Key.Key_2)
            while not painted:
                QApplication.processEvents()
            times.append(1000 * np.subtract(painted[0], started))
        main_window.close()
    (wall, cpu), (worst, _) = np.median(times, axis=0), np.max(times, axis=0)
    print(f"next item of {facts.width} x {facts.height}: median {wall:.0f} ms, worst {worst:.0f} ms, CPU {cpu:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tenfold", action="store_true", help="also analyse ten times as many scores")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        path = spreadsheet(Path(name), 50, 500, 7)
        analysis("50 x 500 x 7 in CSV", path)
        analysis("the same, with the export", path, "--out", Path(name, "out"))
        analysis("the same in a study's file", answered_study(Path(name), 50, 500, 7))
        if options.tenfold:
            analysis("50 x 5000 x 7 in CSV", spreadsheet(Path(name), 50, 5000, 7))
        apply_theme(QApplication([]))
        for side in (600, 0):
            next_item(Path(name), side)


if __name__ == "__main__":
    main()
