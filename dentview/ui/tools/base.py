"""What every tool answers to. A gesture ends in at most one edit."""

from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt

from dentview.domain.geometry import Vector
from dentview.domain.marks import Attributes, Label
from dentview.imaging.painting import Shape
from dentview.services import review
from dentview.services.overlays import layer_of, shown_marks
from dentview.ui.desk import Desk

SKETCH = "#ffffff"


@dataclass(frozen=True, eq=False)
class Pointer:
    point: Vector  # in image pixels
    screen_point: float  # how many image pixels one point of the screen spans
    control: bool = False


class Tool:
    hint = ""
    cursor = Qt.CursorShape.CrossCursor
    labels: tuple[Label, ...] = ()  # what it can draw
    photo_labels: tuple[Label, ...] = ()  # and on a photograph, if that differs

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.label = self.labels[0] if self.labels else Label.REGION
        self._offered = self.labels

    def fit_to_image(self) -> tuple[Label, ...]:
        """Returns the labels that it can draw on the image on screen, and takes one of them."""
        offered = (self.desk.shows_photo and self.photo_labels) or self.labels
        if offered != self._offered:
            self._offered, self.label = offered, offered[0]
        return offered

    def press(self, pointer: Pointer) -> bool:
        """Whether the tool takes the drag. If not, the drag pans."""
        return False

    def move(self, pointer: Pointer, pressed: bool) -> None: ...

    def release(self, pointer: Pointer) -> None: ...

    def click(self, pointer: Pointer) -> None:
        """A press that the tool did not take, released where it began."""

    def finish(self) -> bool:
        """Whether the tool has a use for Enter and double clicks."""
        return False

    def cancel(self) -> None: ...

    def nudge(self, shift: Vector) -> bool:
        return False

    def shapes(self) -> list[Shape]:
        return []

    def add(self, geometry: Any, attributes: Attributes = Attributes()) -> None:
        desk, document = self.desk, self.desk.document
        if document is None or geometry.is_empty or not desk.has_user() or desk.session.user is None:
            return
        mark = review.added(self.label, geometry, document.findings, desk.session.user.name, attributes)
        changes = review.adding(mark, document.findings)
        if desk.edit_many(f"Add {self.label.caption.lower()}", {document: changes}):
            mark = next(iter(changes.values()))
            paper_only = desk.look.paper_only and mark in shown_marks(document.findings, paper_only=True)
            desk.restyle(overlays=True, layers=desk.look.layers | {layer_of(mark)}, paper_only=paper_only)
            desk.select(mark.id)
