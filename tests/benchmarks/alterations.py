"""Figures on real radiographs that were altered on purpose, and the caries threshold's sweep.

[MODELS=DIR] python -m tests.benchmarks.alterations DIR [--left-out]
"""

import os
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from dentview.clinical.findings import Findings
from dentview.clinical.positioning.faults import Fault
from dentview.clinical.positioning.verdict import Verdict
from dentview.detection.radiographs import RadiographDetector
from dentview.domain.marks import Label, View, having, upright_turns, view_of
from dentview.imaging.image import Image
from dentview.services.datasets import is_left_out, labelled_images
from dentview.services.document import proposed_marks
from dentview.services.loading import facts_of
from dentview.services.locations import shipped_models
from dentview.services.training.preparing import Preparer
from dentview.training.insertion import INSERTED, with_inserted_lesions
from tests.benchmarks.timing import report


def read(detector, grey, intent=None):
    image = Image(np.ascontiguousarray(grey), (0, 255))
    return Findings(proposed_marks(detector.detect(image), facts_of(image)), facts_of(image), intent)


def hits(blob, lesion):
    shared = blob.geometry.intersection(lesion.geometry).area
    return shared >= 0.1 * lesion.geometry.area and blob.geometry.area <= 5 * lesion.geometry.area


def sweep(detector, examples):
    images = [Image(example.grey, (0, 255)) for example in examples]
    readings = [detector.detect(image) for image in images]
    for threshold in np.arange(0.05, 1, 0.05):
        counts = Counter()
        for example, image, reading in zip(examples, images, readings, strict=True):
            blobs, lesions = (
                having(proposed_marks(reading, facts_of(image), threshold), Label.CARIES),
                having(example.marks, Label.CARIES),
            )
            sure = [lesion for lesion in lesions if lesion.attributes.certainty != "doubt"]
            counts.update("found" if any(hits(blob, lesion) for blob in blobs) else "missed" for lesion in sure)
            counts["false"] += sum(not any(hits(blob, lesion) for lesion in lesions) for blob in blobs)
        f1 = 2 * counts["found"] / max(2 * counts["found"] + counts["missed"] + counts["false"], 1)
        report(f"Threshold {threshold:.2f}", f"F1 {f1:.2f}, {dict(sorted(counts.items()))}")


def inserted_lesions(detector, examples):
    found = defaultdict(list)
    for seed in range(3 * len(examples)):
        example = with_inserted_lesions(examples[seed % len(examples)], np.random.default_rng(seed))
        if lesions := [mark for mark in example.marks if mark.attributes.kind == INSERTED]:
            blobs = having(read(detector, example.grey).marks, Label.CARIES)
            for lesion in lesions:
                found[lesion.attributes.depth or "beside a restoration"].append(
                    any(hits(blob, lesion) for blob in blobs)
                )
    for depth, outcomes in sorted(found.items()):
        report(f"Inserted lesions found, {depth}", f"{sum(outcomes)} of {len(outcomes)}")


def with_faults(grey, target, random):
    height, width = grey.shape
    left, top, right, bottom = map(int, target.mark.geometry.bounds)
    angle = random.uniform(0, 2 * np.pi)
    beam = np.array([width, height]) * (0.5 + 0.45 * np.array([np.cos(angle), np.sin(angle)]))
    exposed = cv2.GaussianBlur(
        cv2.circle(np.zeros(grey.shape, np.float32), beam.astype(int), int(0.8 * max(grey.shape)), 1, -1), (0, 0), 4
    )
    yield "cut", Fault.CONE_CUT, (exposed * grey + (1 - exposed) * 250).astype(np.uint8)
    centre, margin = (left + right) // 2, (right - left) // 2
    if max(centre, width - centre) > 3.5 * margin:  # else the rest of the picture cannot put it off centre
        yield (
            "shifted",
            Fault.OFF_CENTRE,
            grey[:, max(0, centre - margin) :] if centre < width / 2 else grey[:, : centre + margin],
        )
    cut = (bottom - top) // 6
    ends = {target.axis[1] > 0: grey[: bottom - cut], target.axis[1] < 0: grey[top + cut :]}
    yield "cropped at the apex", Fault.APEX_CUT_OFF, ends[True]
    yield "cropped at the crown", Fault.CROWN_CUT_OFF, ends[False]
    yield "lengthened by a quarter", Fault.ELONGATED, cv2.resize(grey, None, fx=1, fy=1.25)
    yield (
        "shortened by a quarter",
        Fault.FORESHORTENED,
        cv2.resize(grey, None, fx=1, fy=0.75, interpolation=cv2.INTER_AREA),
    )


def inserted_faults(detector, examples):
    """On periapicals whose labels name no fault."""
    named, verdicts, kept, random = defaultdict(list), Counter(), [], np.random.default_rng(0)
    for example in examples:
        original = read(detector, example.grey)
        if (
            view_of(example.marks) is not View.PERIAPICAL
            or having(example.marks, Label.FAULT)
            or not original.positioning
        ):
            continue
        labelled = Findings(example.marks, original.facts).positioning
        if not labelled.faults:
            verdicts[original.positioning.verdict] += 1
        for target in original.positioning.targets:
            number = original.numbering.numbers.get(target.mark.id)
            for name, fault, grey in with_faults(example.grey, target, random) if number and number.fdi < 50 else ():
                if fault not in original.positioning.faults:
                    positioning = read(detector, grey, str(number.fdi)).positioning
                    named[name].append(bool(positioning) and fault in positioning.faults)
        kept.append(read(detector, example.grey).positioning.verdict is original.positioning.verdict)
    for name, outcomes in named.items():
        report(f"Cause named, {name}", f"{sum(outcomes)} of {len(outcomes)}", "95 %")
    report("Originals that keep their verdict", f"{sum(kept)} of {len(kept)}")
    report(
        "Verdicts on images that are sound by their labels", ", ".join(f"{verdicts[each]} {each}" for each in Verdict)
    )


def turns(detector, examples):
    for count in (0, 1, 2):
        right = sum(upright_turns(read(detector, np.rot90(example.grey, count)).marks) == count for example in examples)
        report(f"Set upright after {count} quarter turns", f"{right} of {len(examples)}")


def main():
    left_out = "--left-out" in sys.argv
    items = [each for each in labelled_images(Path(sys.argv[1])) if is_left_out(each.group) or not left_out]
    models = Path(os.environ.get("MODELS", shipped_models()))
    examples = [Preparer(models).example(replace(each, labelled=frozenset(Label))) for each in items]
    examples, detector = [each for each in examples if each.colour is None], RadiographDetector(models)
    for measure in (sweep,) if left_out else (inserted_lesions, inserted_faults, turns):
        measure(detector, examples)


if __name__ == "__main__":
    main()
