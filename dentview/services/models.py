"""Model folders: which one a workspace uses, whether one fits, and which model made a reading."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import safetensors

from dentview.detection.upscaling import LEARNT
from dentview.domain.errors import DentviewError
from dentview.domain.marks import Source
from dentview.domain.readings import ModelReading
from dentview.imaging.image import Image
from dentview.networks.catalogue import SHIPPED, weights_in
from dentview.services.document import Document
from dentview.workspace.store import Workspace

OWN_MODEL = "dentview user-trained model"  # the name that its readings bear
MOST_CARD_CHARACTERS = 200_000
_CHOSEN, _LISTED = "model", "model_folders"


@dataclass(frozen=True)
class Model:
    folder: Path = SHIPPED
    version: str | None = None  # None where it reads images as the shipped model does
    problem: str | None = None  # why it cannot be used

    @classmethod
    def at(cls, folder: Path) -> Self:
        """Quick, since it reads only the files' headers. `check` loads the networks."""
        try:
            return cls() if folder.resolve() == SHIPPED.resolve() else cls(folder.absolute(), _version_in(folder))
        except DentviewError as error:
            return cls(folder.absolute(), problem=str(error))

    @property
    def is_shipped(self) -> bool:
        return self.folder == SHIPPED

    @property
    def name(self) -> str:
        return "shipped" if self.is_shipped else self.folder.name

    def card(self) -> str:
        """Markdown."""
        cards = []
        for path in filter(Path.is_file, sorted(self.folder.glob("*.md"))):
            try:
                with path.open(encoding="utf-8", errors="replace") as file:
                    cards.append(file.read(MOST_CARD_CHARACTERS))
            except OSError as error:
                cards.append(f"{path.name} cannot be read: {str(error.strerror).lower()}.")
        return "\n\n".join(cards)[:MOST_CARD_CHARACTERS]

    def trained_on(self) -> frozenset[str] | None:
        """The SHA-256 of each file that it learnt from. None where it does not say."""
        try:
            return frozenset((self.folder / "trained_on.txt").read_text("ascii", "replace").lower().split())
        except OSError:
            return None

    def check(self) -> None:
        """Raises with the reason if one of its networks does not fit."""
        from dentview.detection.trial import try_network

        LoadedModel(self)
        for name in weights_in(self.folder).keys() & {"photo", *LEARNT}:  # it loads these only when they are needed
            try_network(name, self.folder)

    def would_read_anew(self, reading: ModelReading) -> bool:
        """Imported proposals stay, and so do the readings of an earlier release's shipped model."""
        if self.problem or not reading.source.name.startswith("dentview"):
            return False
        return self.version != (reading.source.model_version if reading.source.name == OWN_MODEL else None)


class LoadedModel:
    def __init__(self, model: Model) -> None:
        if problem := model.problem or Model.at(model.folder).problem:
            raise DentviewError(problem)
        from dentview.detection.detector import Detector

        self._detector = Detector(model.folder)
        if Model.at(model.folder) != model:
            raise DentviewError(f"The weights in {model.folder} have changed. Choose that model again.")
        self._source = Source(OWN_MODEL, model.version) if model.version else None
        self.version = model.version or self._detector.source.model_version

    @property
    def device_caption(self) -> str:
        return self._detector.device_caption

    def read(self, image: Image) -> ModelReading:
        reading = self._detector.detect(image)
        return replace(reading, source=self._source or reading.source)


def _version_in(folder: Path) -> str | None:
    if not folder.is_dir():
        raise DentviewError(f"The model folder {folder} is missing.")
    checksums = {name: _checksum_of(path) for name, path in weights_in(folder).items()}
    reading = [checksum for name, checksum in checksums.items() if name not in LEARNT]
    if len(reading) > 1:
        return hashlib.sha256(" ".join(sorted(reading)).encode()).hexdigest()[:10]
    return reading[0][:10] if reading else None


def _checksum_of(path: Path) -> str:
    try:
        with safetensors.safe_open(path, "np") as file:
            checksum = (file.metadata() or {}).get("checksum")
    except (OSError, safetensors.SafetensorError) as error:
        raise DentviewError(f"The model file {path} is damaged.") from error
    if not checksum:
        raise DentviewError(f"The model file {path} was not written by dentview.")
    return str(checksum)


def model_in_use(workspace: Workspace, override: Path | None = None) -> Model:
    if override or not (chosen := workspace.setting(_CHOSEN)):
        return Model.at(override or SHIPPED)
    model = Model.at(Path(chosen))
    advice = "This workspace reads images with that model. Choose another under Edit, Models."
    return replace(model, problem=f"{model.problem} {advice}") if model.problem else model


def choose_model(workspace: Workspace, model: Model) -> None:
    with workspace.database.transaction():
        list_model(workspace, model)
        workspace.set_setting(_CHOSEN, None if model.is_shipped else str(model.folder))


def listed_folders(workspace: Workspace) -> list[Path]:
    return [Path(folder) for folder in workspace.setting(_LISTED, [])]


def list_model(workspace: Workspace, model: Model) -> None:
    if model.folder not in (SHIPPED, *(listed := listed_folders(workspace))):
        workspace.set_setting(_LISTED, [str(folder) for folder in (*listed, model.folder)])


def unlist_model(workspace: Workspace, model: Model) -> None:
    if str(model.folder) == workspace.setting(_CHOSEN):
        raise DentviewError("This workspace reads images with that model. Switch to another first.")
    workspace.set_setting(_LISTED, [str(folder) for folder in listed_folders(workspace) if folder != model.folder])


def is_outdated(document: Document, model: Model, workspace: Workspace) -> bool:
    """Whether another model read it. What a signed diagnosis rests on, earlier visits included, is left as it is."""
    if document.reading is None or not model.would_read_anew(document.reading):
        return False
    record = workspace.images.get(document.subject)
    if record is None or record.visit is None:
        return True
    own = workspace.patients.visit(record.visit)
    later = (visit for visit in workspace.patients.visits(own.patient) if visit.day >= own.day)
    return not any(workspace.journal.signatures(visit.id) for visit in later)


def maker_of(reading: ModelReading) -> str:
    source = reading.source
    kind = "user-trained" if source.name == OWN_MODEL else "shipped" if source.name.startswith("dentview") else None
    return f"{kind}, version {source.model_version}" if kind else f"{source.name} {source.model_version}".strip()
