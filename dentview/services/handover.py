"""Submissions and feedback as ZIP files that hold nothing about a patient but the pixels."""

import json
import tempfile
import zipfile
from collections.abc import Generator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from dentview.domain.errors import DentviewError
from dentview.domain.marks import LINES, Label, Source
from dentview.domain.readings import ModelReading
from dentview.domain.writing import replacing
from dentview.exchange.annotations.soundness import check_marks
from dentview.imaging.display import windowed
from dentview.imaging.encoding import encode
from dentview.services.coaching import Exercise
from dentview.services.loading import load, load_pixels
from dentview.services.session import Session
from dentview.workspace.backup import ZIP_ERRORS
from dentview.workspace.database import DECODING_ERRORS, storage_errors
from dentview.workspace.encoding import decode_mark, decode_scale, encode_mark
from dentview.workspace.store import Workspace

FORMAT = 1
MOST_MEMBER_BYTES = 100_000_000
_INDEX = "exercises.json"
_PRIVATE = (Label.NOTE, Label.POINT, Label.REGION, *LINES)


def write_handover(
    workspace: Workspace, done: Sequence[Exercise], target: Path, with_images: bool
) -> Generator[int, None, None]:
    """A submission has images, feedback has none. Yields after each exercise."""
    session, entries = Session(workspace), []
    with storage_errors(), replacing(target) as unfinished, zipfile.ZipFile(unfinished, "w") as archive:
        for index, exercise in enumerate(done):
            # The key is a hash of the patient's file, and the hour could be matched to an appointment.
            entries.append({"exercise": asdict(replace(exercise, image="", at=exercise.at[:10]))})
            if with_images and (record := workspace.images.get(exercise.image)):
                image, findings = load_pixels(record).image, session.document(record).findings
                shown = np.rint(257 * windowed(image.pixels, image.window)).astype(np.uint16)
                archive.writestr(
                    f"{index}.png",
                    encode(shown),
                )
                marks = [m.with_attributes(text=None, id=None) for m in findings.marks if m.label not in _PRIVATE]
                marks = [replace(mark, source=Source("submission", mark.source.model_version)) for mark in marks]
                entries[-1] |= {"marks": list(map(encode_mark, marks)), "scale": asdict(findings.facts.scale)}  # type: ignore[dict-item]
            yield index
        archive.writestr(_INDEX, json.dumps({"format": FORMAT, "exercises": entries}), zipfile.ZIP_DEFLATED)


def read_handover(workspace: Workspace, path: Path) -> Generator[int, None, None]:
    """Reading a file twice adds nothing twice. Of two rulings, the later stands."""
    known = {data["id"]: Exercise.from_data(data) for data in workspace.exercises()}
    try:
        with storage_errors(), zipfile.ZipFile(path) as archive:
            if any(member.file_size > MOST_MEMBER_BYTES for member in archive.infolist()):
                raise DentviewError(f"{path.name} holds a file over the limit of 100 MB.")
            index = json.loads(archive.read(_INDEX))
            if index["format"] != FORMAT:
                raise DentviewError(f"{path.name} was written by a newer dentview.")
            for number, entry in enumerate(index["exercises"]):
                theirs = Exercise.from_data(entry["exercise"])
                ours = known.get(theirs.id)
                with workspace.database.transaction():
                    if ours and theirs.ruled_at > ours.ruled_at:
                        ruling = {
                            name: getattr(theirs, name) for name in ("instructor", "ruling", "comment", "ruled_at")
                        }
                        workspace.put_exercise(asdict(replace(ours, **ruling)))
                    elif not ours:
                        key = (
                            _take_image(workspace, archive.read(f"{number}.png"), entry, theirs)
                            if "marks" in entry
                            else ""
                        )
                        workspace.put_exercise(asdict(replace(theirs, image=key)))
                yield number
    except (*ZIP_ERRORS, *DECODING_ERRORS) as error:
        raise DentviewError(f"{path.name} is damaged, or is no submission or feedback file.") from error


def _take_image(workspace: Workspace, png: bytes, entry: dict[str, Any], exercise: Exercise) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "submitted.png")
        path.write_bytes(png)
        record = load(path).record
        if workspace.images.get(record.key) is None:
            facts = replace(record.facts, scale=decode_scale(entry["scale"]))
            workspace.images.add(replace(record, name=f"Submitted by {exercise.student}", facts=facts))
            check_marks(marks := tuple(map(decode_mark, entry["marks"])))
            # A person's mark has no version, and may come first.
            version = next((mark.source.model_version for mark in marks if mark.source.is_model), "")
            workspace.images.add_reading(record.key, ModelReading(Source("submission", version), marks))
    return record.key
