"""Times the exchanges: python -m tests.benchmarks.exchange [--images N]"""

import argparse
import resource
import shutil
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import cv2

from dentview.domain.marks import Review
from dentview.exchange.annotations.formats import FORMATS
from dentview.exchange.annotations.images import AnnotatedImage
from dentview.services.exchange import pacs
from dentview.services.exchange.delivery import Delivery
from dentview.services.exchange.results import export_dicom
from dentview.services.exchange.selection import all_images
from dentview.workspace.store import Workspace
from tests.support.drawn import phantom, write_dicom
from tests.support.exchange import succeed
from tests.support.pacs import ORTHANC, running_orthanc

VISIT = 18
CORNER_PIXELS = 0.8  # outlines keep about as many corners as a person clicks


@contextmanager
def timed(name):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{name:46} {time.perf_counter() - wall:7.2f} s, CPU {time.process_time() - cpu:7.2f} s", flush=True)


def write_images(folder, count):
    """One drawn radiograph as JPEG files that differ in a trailing number."""
    grey, content = phantom().grey, cv2.imencode(".jpg", phantom().grey)[1].tobytes()
    marks = tuple(
        replace(mark, geometry=mark.geometry and mark.geometry.simplify(CORNER_PIXELS), review=Review.ACCEPTED)
        for mark in phantom().marks
    )
    folder.mkdir(parents=True)
    for number in range(count):
        (folder / f"{number}.jpg").write_bytes(content + str(number).encode())
    print(f"{count} images of {grey.shape[1]} x {grey.shape[0]}, {len(content) // 1000} kB, {len(marks)} marks each")
    return [AnnotatedImage(f"{number}.jpg", grey.shape[1], grey.shape[0], marks) for number in range(count)]


def import_into(folder, *paths):
    with Workspace.open(folder) as workspace:
        succeed(Delivery(workspace).take(paths))
    shutil.rmtree(folder)


def time_imports(scratch, count, kinds):
    images = write_images(scratch / "images", count)
    with timed("Copying the files"):
        shutil.copytree(scratch / "images", scratch / "copy")
    shutil.rmtree(scratch / "copy")
    with timed("Importing the images alone"):
        import_into(scratch / "workspace", scratch / "images")
    for kind in kinds:
        (scratch / kind).mkdir()
        FORMATS[kind].write(scratch / kind, images)
        with timed(f"Importing them with {FORMATS[kind].caption} annotations"):
            import_into(scratch / "workspace", scratch / kind, scratch / "images")


def time_visit(scratch):
    for number in range(VISIT):
        write_dicom(scratch / "visit" / f"{number}.dcm", SOPInstanceUID=f"1.2.3.{number}")
    height, width = phantom().grey.shape
    FORMATS["cvat"].write(
        scratch / "visit", [AnnotatedImage(f"{n}.dcm", width, height, phantom().marks) for n in range(VISIT)]
    )
    with Workspace.open(scratch / "first") as first, Workspace.open(scratch / "second") as second:
        succeed(Delivery(first).take([scratch / "visit"]))
        with timed(f"Writing {VISIT} images with results as DICOM"):
            succeed(export_dicom(first, all_images(first), scratch / "dicom"))
        if not ORTHANC:
            return
        (scratch / "orthanc").mkdir()
        with running_orthanc(scratch / "orthanc") as server:
            with timed("Sending them to Orthanc"):
                succeed(pacs.send(first, server, all_images(first)))
            with timed("Searching"):
                succeed(pacs.search(server, pacs.Query(), found := []))
            with timed("Retrieving them by C-GET"):
                succeed(pacs.retrieve(replace(server, move_port=0), [found[0].uid], Delivery(second)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=1000, help="0 skips the imports")
    parser.add_argument("--formats", nargs="+", default=["cvat", "coco", "yolo"])
    parser.add_argument("--no-visit", action="store_true", help="skip DICOM and the PACS")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.images:
            time_imports(Path(scratch), options.images, options.formats)
        if not options.no_visit:
            time_visit(Path(scratch))
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
