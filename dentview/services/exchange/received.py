"""The DICOM results among imported files, which wait until their images are in."""

from pathlib import Path

from pydicom import Dataset

from dentview.domain.errors import DentviewError
from dentview.domain.wording import counted
from dentview.exchange.annotations.labels import Translation
from dentview.exchange.annotations.limits import faults_of
from dentview.exchange.dicom import objects
from dentview.exchange.dicom.reading import unpack
from dentview.services.exchange import sharing
from dentview.services.exchange.events import Events, Marked, Progress, Remark
from dentview.services.exchange.merging import apply_marks, fitted
from dentview.services.exchange.selection import image_with_key, images_where
from dentview.workspace.images import ImageRecord
from dentview.workspace.store import Workspace

_NO_IMAGE = "the image that it belongs to is not in the workspace"


class ReceivedResults:
    def __init__(self, workspace: Workspace, translation: Translation) -> None:
        self._workspace, self._translation = workspace, translation
        self._originals: dict[str, ImageRecord] = {}
        self._reports: list[Path] = []
        self._segmentations: list[Path] = []

    def original_of(self, path: Path) -> ImageRecord | None:
        """The image in this workspace that the file is a DICOM wrapping of."""
        dataset = _readable(path)
        key = objects.get_private(dataset, objects.ORIGINAL_KEY).decode("ascii", "replace")
        for record in image_with_key(self._workspace, key):
            self._originals[str(dataset.get("SOPInstanceUID"))] = record
            return record
        return None

    def hold(self, path: Path) -> bool:
        """Whether the file holds marks."""
        dataset = _readable(path)
        if objects.get_private(dataset, objects.READING):
            self._reports.append(path)
        elif dataset.get("Modality") == "SEG":
            self._segmentations.append(path)
        else:
            return False
        return True

    def apply(self, marked: set[str]) -> Events:
        """Adds the keys of the images that got marks."""
        readings = []
        for path in self._reports:
            try:
                with faults_of(path.name):
                    readings.append((path, unpack(objects.get_private(_readable(path), objects.READING))))
            except DentviewError as error:
                yield error
        conflicts = 0
        for done, (path, reading) in enumerate(sorted(readings, key=lambda pair: pair[1].made_at)):
            yield Progress("Taking in readings", done, len(readings))
            try:
                with faults_of(path.name):
                    record = self._image(reading.image_uid, reading.image_key)
                    merged = sharing.take_reading(self._workspace, record, reading)
            except DentviewError as error:
                yield error
                continue
            if merged:
                marked.add(record.key)
                conflicts += merged.conflicts
                yield Marked([(record, merged.before)])
        if conflicts:
            what = counted(conflicts, "mark or setting was", "marks or settings were")
            yield Remark(f"{what} changed both here and elsewhere. What was done here stays.")
        for path in self._segmentations:
            yield Progress("Taking in segmentations")
            try:
                with faults_of(path.name):
                    yield from self._apply_segmentation(_readable(path), marked)
            except DentviewError as error:
                yield error
            except objects.LATE_ERRORS:
                yield DentviewError(f"{path.name} is damaged, or is compressed in a way that is not supported.")

    def _apply_segmentation(self, dataset: Dataset, marked: set[str]) -> Events:
        from dentview.exchange.dicom.segment_reading import segmented_images, source_uids  # its code tables load slowly

        records = {image_uid: self._image(image_uid) for image_uid in source_uids(dataset)}
        known = [sharing.recall(self._workspace, record.key) for record in records.values()]
        if dataset.get("Manufacturer") == objects.MAKER and all(each.get("seen") for each in known):
            return  # the reading that it was made from is here, with exact outlines
        # Taken once, so that retrieving a study again does not undo corrections made since.
        if all(dataset.SOPInstanceUID in each.get("segmentations", ()) for each in known):
            return
        for image in segmented_images(dataset, self._translation):
            record = records[image.name]
            before = apply_marks(self._workspace, record, fitted(image, record.facts), ())
            taken = sharing.recall(self._workspace, record.key).get("segmentations", [])
            sharing.remember(self._workspace, record.key, segmentations=[*taken, str(dataset.SOPInstanceUID)])
            marked.add(record.key)
            yield Marked([(record, before)])

    def _image(self, image_uid: str, key: str = "") -> ImageRecord:
        same = self._originals.get(image_uid) or next(iter(image_with_key(self._workspace, key)), None)
        found = [same] if same else images_where(self._workspace, "exposure", f"{image_uid} ")
        if len(found) != 1:
            raise ValueError("several images have the UID that it refers to" if found else _NO_IMAGE)
        return found[0]


def _readable(path: Path) -> Dataset:
    """Empty for what is no sound DICOM file. Importing it as an image says what is wrong."""
    try:
        dataset = objects.read_dataset(path) or Dataset()
        dataset.get("Modality"), dataset.get("SOPInstanceUID")  # parsed only now
        return dataset
    except Exception:  # pydicom answers damage with errors of every kind
        return Dataset()
