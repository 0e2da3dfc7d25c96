"""Whether examiners outline teeth and bone alike enough to start."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import combinations
from statistics import fmean

from dentview.domain.marks import Label, Mark, having
from dentview.domain.matching import area_agreement
from dentview.studies.file import StudyFile
from dentview.studies.items import items_of
from dentview.studies.protocol import Phase
from dentview.studies.results import Row

OUTLINED = (Label.TOOTH, Label.BONE)
Outlines = Mapping[str, Sequence[Mark]]  # by item


def examiners_outlines(study: StudyFile) -> dict[str, Outlines]:
    return {
        name: {key: answer.marks for key, answer in study.answers(name, Phase.CALIBRATION).items()}
        for name in study.protocol.observers
    }


def outline_agreement(study: StudyFile, readers: Mapping[str, Outlines]) -> Iterator[Row]:
    """For each pair and structure, the means over the images that both outlined."""
    areas = {
        item.key: item.stimulus.facts.width * item.stimulus.facts.height for item in items_of(study, Phase.CALIBRATION)
    }
    for (first, ours), (second, theirs) in combinations(readers.items(), 2):
        for label in OUTLINED:
            shared = [key for key in areas if key in ours and key in theirs]
            found = (area_agreement(having(ours[key], label), having(theirs[key], label), areas[key]) for key in shared)
            if images := [asdict(agreement) for agreement in found if agreement]:
                means = {name: fmean(image[name] for image in images) for name in images[0]}
                yield {"first": first, "second": second, "structure": label.value, "images": len(images)} | means


def lowest_dice(study: StudyFile) -> float | None:
    """None until two examiners have outlined the same image."""
    return min((row["dice"] for row in outline_agreement(study, examiners_outlines(study))), default=None)
