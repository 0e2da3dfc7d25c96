"""Importing annotations and DICOM results, with a question about labels that dentview does not know."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QScrollArea, QWidget

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Label
from dentview.exchange.annotations.labels import LEAVE_OUT, Form, fits, parse_mapping
from dentview.services.exchange.delivery import Delivery
from dentview.services.exchange.events import Events, Unmapped
from dentview.ui import dialogs
from dentview.ui.desk import Desk
from dentview.ui.exchange.running import Exchange
from dentview.ui.intake import Intake
from dentview.ui.widgets import choice, label
from dentview.workspace.store import Workspace

_FILES = "Annotations and results (*.xml *.json *.yaml *.yml *.names classes.txt *.zip *.dcm);;All files (*)"
_SETTING = "label_mapping"
_MOST_ASKED = 200
LabelMapping = Mapping[str, Label | None]


def import_files(desk: Desk, intake: Intake) -> None:
    _import(desk, intake, dialogs.pick_files("Import annotations or results", _FILES))


def import_folder(desk: Desk, intake: Intake) -> None:
    if folder := dialogs.pick_folder("Import an annotated folder"):
        _import(desk, intake, [folder])


def _import(desk: Desk, intake: Intake, paths: Sequence[Path], mapping: LabelMapping | None = None) -> None:
    def ask_again(exchange: Exchange) -> None:
        with desk.reporting():
            if isinstance(exchange.last, Unmapped) and (answer := _ask_mapping(desk, exchange.last.labels)) is not None:
                _import(desk, intake, paths, answer)

    if paths:
        receive(desk, intake, "Importing", lambda delivery: delivery.take(paths, mapping is None), mapping, ask_again)


def receive(
    desk: Desk,
    intake: Intake,
    caption: str,
    work: Callable[[Delivery], Events],
    mapping: LabelMapping | None = None,
    then: Callable[[Exchange], object] = lambda _: None,
) -> None:
    """Afterwards it asks about patients who could not be matched for certain."""
    if refusal := desk.workspace.database.refusal:
        raise DentviewError(refusal)
    deliveries: list[Delivery] = []

    def deliver(workspace: Workspace) -> Events:
        deliveries.append(Delivery(workspace, mapping=mapping))
        return work(deliveries[0])

    def ended(exchange: Exchange) -> None:
        for question in deliveries[0].batch.questions if deliveries else ():
            intake.asked.emit(question)
        then(exchange)

    Exchange(desk, intake, caption, deliver, ended)


def _ask_mapping(desk: Desk, foreign: dict[str, Form]) -> LabelMapping | None:
    remembered, form, boxes = desk.workspace.setting(_SETTING, {}), QFormLayout(), {}
    for name, shape in list(foreign.items())[:_MOST_ASKED]:
        plain = {Form.AREA: {"A region with this name": ""}, Form.POINT: {"A point with this name": ""}}.get(shape, {})
        labels = {each.caption: each.value for each in Label if fits(each, shape)}
        boxes[name] = choice(f"Label for {name}", plain | {"Leave out": LEAVE_OUT} | labels)
        boxes[name].show_value(remembered.get(name))
        form.addRow(label(f"{name[:36] or '(no name)'} ({shape})", wrap=False), boxes[name])
    holder, scroller = QWidget(), QScrollArea(widgetResizable=True)
    scroller.setMinimumWidth(480)
    scroller.setMaximumHeight(460)
    holder.setLayout(form)
    scroller.setWidget(holder)
    text = "These labels are not dentview's. Say what each stands for; only dentview's own labels are measured."
    if not dialogs.ask_form("Map the labels", {"": scroller}, text, ("Import",)):
        return None
    chosen = {name: box.value for name, box in boxes.items()}
    desk.workspace.set_setting(_SETTING, remembered | chosen)
    return parse_mapping(f"{name}={ours}" for name, ours in chosen.items() if ours)
