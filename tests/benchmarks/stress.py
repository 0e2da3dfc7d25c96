"""Opens and closes 1,000 images in the window, and prints its memory and threads. Run it under xvfb-run."""

import gc
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import PIL.Image
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from dentview.services.document import Document
from dentview.services.launching import Request
from dentview.services.locations import shipped_models
from dentview.ui.app import Launcher, prepare_process
from dentview.ui.theme import apply_theme
from tests.benchmarks.timing import resident_mb
from tests.benchmarks.window import settle
from tests.support.drawn import phantom


@dataclass(frozen=True)
class Usage:
    megabytes: float
    threads: int
    files: int
    qt_objects: int
    documents: int
    python_objects: int


def usage(window):
    qt_objects = len(window.findChildren(QObject))  # first, since it makes Python objects itself
    gc.collect()
    objects = gc.get_objects()
    threads, files = (len(list(Path("/proc/self", kind).iterdir())) for kind in ("task", "fd"))
    documents = sum(type(each) is Document for each in objects)
    return Usage(round(resident_mb()), threads, files, qt_objects, documents, len(objects))


def open_and_close(window, folder, numbers, shrunk=2):
    """Each is another file, which is shown and analysed before the next takes its place."""
    notices = list(window.notices.lines)
    for number in numbers:
        pixels = phantom().grey[::shrunk, ::shrunk].copy()
        pixels[0, :4] = np.frombuffer(number.to_bytes(4), np.uint8)
        PIL.Image.fromarray(pixels).save(path := folder / f"{number}.png", compress_level=1)
        window.serve(Request((path,)))
        while not (window.desk.document and window.desk.document.record.path == path and window.desk.document.reading):
            settle(window)
            assert list(window.notices.lines) == notices and not window.desk.analyser.problems
        path.unlink()
    window.desk.open_list(None, None)
    settle(window)


def main(count=1000):
    prepare_process()
    apply_theme(QApplication([]))
    with tempfile.TemporaryDirectory() as scratch:
        window = (launcher := Launcher(shipped_models())).launch(Path(scratch, "workspace"), Request())
        print("| Images | Seconds | MB | Threads | Open files | Qt objects | Documents | Python objects |")
        start, step = time.perf_counter(), count // 10
        for first in range(0, count, step):
            open_and_close(window, Path(scratch), range(first, first + step))
            figures = first + step, round(time.perf_counter() - start), *vars(usage(window)).values()
            print(f"| {' | '.join(map(str, figures))} |", flush=True)
        for each in launcher.open_windows:
            each.close()
        print(f"Threads once the window is closed: {usage(window).threads}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
