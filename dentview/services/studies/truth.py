"""The truth of a caries study: what the consensus starts from, or an independent one from a file."""

from collections.abc import Sequence
from pathlib import Path

from dentview.clinical.caries import Lesion
from dentview.domain.marks import Attributes, Label, Mark, Review, Source
from dentview.domain.matching import match
from dentview.imaging.files import FoundFile
from dentview.imaging.image import Image
from dentview.services import batch
from dentview.services.document import findings_for
from dentview.services.studies.freezing import read_key
from dentview.studies.file import Answer, StudyFile
from dentview.studies.items import items_of
from dentview.studies.options import PAPER_OVERLAP
from dentview.studies.protocol import PANEL, SEVERITIES, Phase

_READERS = Source("readers", "")  # proposed like a model's marks, so that each must be accepted


def candidates(readings: Sequence[Sequence[Mark]]) -> list[Mark]:
    """One outline of middling size for each lesion that any reader marked, saying how many did, but not who."""
    clusters: list[list[Mark]] = []
    for marks in readings:
        partners = {theirs.id: ours.id for ours, theirs in match([each[0] for each in clusters], marks, PAPER_OVERLAP)}
        by_first = {each[0].id: each for each in clusters}
        for mark in marks:
            if mark.id in partners:
                by_first[partners[mark.id]].append(mark)
            else:
                clusters.append([Mark(Label.CARIES, mark.geometry)])  # readers may share the id of a model's mark
    return [
        Mark(
            Label.CARIES,
            sorted(each, key=lambda mark: mark.geometry.area)[len(each) // 2].geometry,
            Attributes(text=f"{len(each)} of {len(readings)}"),
            source=_READERS,
        )
        for each in clusters
    ]


def _severity(lesion: Lesion) -> str | None:
    """As the file names it, or else from the lesion's depth."""
    return lesion.mark.attributes.kind if lesion.mark.attributes.kind in SEVERITIES else lesion.severity


def import_truth(study: StudyFile, annotations: Path) -> int:
    """From CVAT, for every image or not at all. Returns the number of lesions."""
    marks_for, files, truth = batch.given_marks(annotations), read_key(study), {}
    for item in items_of(study, Phase.CONSENSUS):
        path = files.get(item.stimulus.image, Path(f"image {item.stimulus.image}"))
        marks = marks_for(FoundFile(path, path.name, True), Image(study.pixels(item.stimulus), (0, 255)))
        truth[item.key] = tuple(
            Mark(Label.CARIES, lesion.mark.geometry, Attributes(kind=_severity(lesion)), review=Review.ACCEPTED)
            for lesion in findings_for(marks, item.stimulus.facts).lesions
        )
    with study.transaction():
        for key, lesions in truth.items():
            study.give(PANEL, Phase.CONSENSUS, key, Answer({"imported": True}, lesions))
    return sum(map(len, truth.values()))
