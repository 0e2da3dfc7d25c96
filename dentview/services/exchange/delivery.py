"""Takes in what came from outside: images, annotation files, DICOM results, and ZIP files of them."""

import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label, Mark
from dentview.domain.wording import counted
from dentview.exchange.annotations.labels import Translation
from dentview.exchange.annotations.limits import faults_of
from dentview.imaging.files import FoundFile
from dentview.imaging.image import NotAnImageError
from dentview.services.exchange.contents import Contents, Entry, embedded_file, place_of
from dentview.services.exchange.events import Arrived, Events, Finished, Marked, Progress, Remark, Unmapped
from dentview.services.exchange.folders import key_in_name
from dentview.services.exchange.matching import ImageFiles, stem_of
from dentview.services.exchange.merging import apply_marks, fitted
from dentview.services.exchange.received import ReceivedResults
from dentview.services.exchange.selection import images_named, images_where
from dentview.services.importing import Import
from dentview.workspace.images import ImageRecord
from dentview.workspace.patients import Patient
from dentview.workspace.store import Workspace

_LISTED_LABELS = 12
_IMAGES_PER_COMMIT = 20  # each commit waits for the disk


class Delivery:
    def __init__(
        self, workspace: Workspace, target: Patient | None = None, mapping: Mapping[str, Label | None] | None = None
    ) -> None:
        self._workspace, self._translation = workspace, Translation(mapping)
        self.batch = Import(workspace, target)
        self._results = ReceivedResults(workspace, self._translation)
        self._marked: set[str] = set()
        self._unwritten: list[tuple[ImageRecord, Sequence[Mark]]] = []

    def take(self, paths: Sequence[Path], stop_if_unmapped: bool = False) -> Events:
        if refusal := self._workspace.database.refusal:
            raise DentviewError(refusal)
        with tempfile.TemporaryDirectory() as scratch:
            contents, faults = Contents(), 0
            for event in contents.survey(paths, Path(scratch), self._translation):
                faults += isinstance(event, DentviewError)
                yield event
            if stop_if_unmapped and self._translation.foreign:
                yield Unmapped(self._translation.foreign)
                return
            if not (contents.files or contents.entries):
                if faults:
                    return
                raise DentviewError(f"No images were found in {', '.join(map(str, paths))}.")
            yield from self._store(contents, Path(scratch))
        yield from self._results.apply(self._marked)
        yield from self._remarks()
        marked = f"; marks for {counted(len(self._marked), 'image')}" * bool(self._marked)
        yield Finished(f"{len(self.batch.added)} imported, {len(self.batch.duplicates)} already there{marked}")

    def _store(self, contents: Contents, scratch: Path) -> Events:
        files = {found.path.absolute(): found for found in (*contents.nearby, *contents.files)}
        index, by_file = ImageFiles(files), defaultdict[Path, list[Entry]](list)
        known: list[tuple[ImageRecord, Entry]] = []
        for entry in contents.entries:
            try:
                with faults_of(place_of(entry)):
                    image = index.meant_by(*entry)
                    if record := self._exported_as(entry[1].name):
                        known.append((record, entry))
                    elif path := image or embedded_file(entry, scratch):
                        by_file[path].append(entry)
                    else:
                        known.append((self._named(entry[1].name), entry))
            except DentviewError as error:
                yield error
        # The pictures in dentview's own exports are copies of images that are here already.
        asked = [found.path.absolute() for found in contents.files if not self._exported_as(found.path.name)]
        queue = list(dict.fromkeys((*asked, *by_file)))
        for done, path in enumerate(queue):
            yield Progress("Importing", done, len(queue) + len(known))
            yield from self._take_file(files.get(path) or FoundFile(path, path.name, True), by_file.get(path, []))
        for done, (record, entry) in enumerate(known, len(queue)):
            yield Progress("Importing", done, len(queue) + len(known))
            yield from self._mark(record, entry)
        yield self._write_marks()

    def _take_file(self, found: FoundFile, entries: list[Entry]) -> Events:
        try:
            if record := self._results.original_of(found.path):
                self.batch.duplicates.append(record)
            else:
                record = self.batch.take(found.path)
        except NotAnImageError as error:
            if not self._results.hold(found.path) and found.is_worth_reporting(error):
                yield error
        except DentviewError as error:
            yield error
        else:
            yield Arrived(record)
            for entry in entries:
                yield from self._mark(record, entry)

    def _mark(self, record: ImageRecord, entry: Entry) -> Events:
        try:
            with faults_of(place_of(entry)):
                self._unwritten.append((record, fitted(entry[1], record.facts)))
        except DentviewError as error:
            yield error
        if len(self._unwritten) >= _IMAGES_PER_COMMIT:
            yield self._write_marks()

    def _write_marks(self) -> Marked:
        due, self._unwritten, befores = self._unwritten, [], []
        with self._workspace.database.transaction():
            for record, marks in due:
                # A second file about one image adds to the first, and rejects nothing of it.
                labels = () if record.key in self._marked else self._translation.labels
                befores.append((record, apply_marks(self._workspace, record, marks, labels)))
                self._marked.add(record.key)
        return Marked(befores)

    def _exported_as(self, name: str) -> ImageRecord | None:
        prefix = key_in_name(stem_of(name))
        return next(iter(images_where(self._workspace, "key", prefix)), None) if prefix else None

    def _named(self, name: str) -> ImageRecord:
        records = images_named(self._workspace, PureWindowsPath(name).name)
        if len(records) != 1:
            where = "several images in the workspace have that name" if records else "its image file was not found"
            raise ValueError(f"{where}. Put the images beside the annotations")
        return records[0]

    def _remarks(self) -> Events:
        foreign, left_out = list(self._translation.foreign), self._translation.left_out
        if foreign:
            names = ", ".join(f'"{name[:40]}"' for name in foreign[:_LISTED_LABELS])
            more = f" and {len(foreign) - _LISTED_LABELS} more" * (len(foreign) > _LISTED_LABELS)
            yield Remark(f"Not mapped to a label of dentview's, so kept as plain regions or points: {names}{more}.")
        if left_out:
            listed = "; ".join(f"{what} ({count})" for what, count in left_out.most_common(_LISTED_LABELS))
            yield Remark(f"Left out, having no place in dentview: {listed}.")
