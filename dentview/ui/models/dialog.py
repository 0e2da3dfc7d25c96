"""Lists the models with their cards, compares one with the shipped model, and switches."""

from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog, QProgressBar, QTabWidget, QWidget

from dentview.domain.errors import DentviewError
from dentview.services.evaluating.comparison import Comparison, compare_with_shipped
from dentview.services.models import Model, list_model, listed_folders, unlist_model
from dentview.ui import dialogs
from dentview.ui.analyser import import_torch
from dentview.ui.desk import Desk
from dentview.ui.models.card import CardView
from dentview.ui.widgets import KEY, button, column, item, label, named, on_current, refill, row, table
from dentview.ui.workers import Job, once

_SWITCHED = "Images are read again as you open them. People's marks stay, and signed visits keep their readings."
_NOT_COMPARED = "Choose a model of your own and press Compare, to score it and the shipped one on your reviewed images."


class ModelsDialog(QDialog):
    def __init__(self, parent: QWidget | None, desk: Desk) -> None:
        super().__init__(parent)
        self.setWindowTitle("Models")
        self._desk = desk
        self._job: Job | None = None
        self._models: dict[str, Model] = {}
        self._comparisons: dict[Model, Comparison] = {}
        self.listing, self.card = table("Models", ["Model", "State", "Version", "Folder"]), CardView()
        self.figures, self.notes = table("Comparison", ["Measure", "This model", "Shipped model"]), label(kind="muted")
        self.message, self.problem = label(), label(kind="warning")
        self.progress = named("Progress", QProgressBar(textVisible=False))
        self._add, self._remove = button("Add a folder…", self._add_folder), button("Remove from list", self._unlist)
        self._compare, self._use = button("Compare", self._start_comparing), button("Use this model", self._switch)
        self._cancel, close = button("Cancel", self._stop), button("Close", self.reject)
        comparison, self.tabs = QWidget(), named("About the model", QTabWidget())
        comparison.setLayout(column(self.figures, self.notes, margin=4))
        self.tabs.addTab(self.card, "Card")
        self.tabs.addTab(comparison, "Comparison")
        self.listing.setMaximumHeight(120)
        actions = row(self._add, self._remove, None, self._compare, self._use)
        ending = row(self.progress, self._cancel, None, close)
        layout = column(self.listing, actions, self.tabs, self.message, self.problem, ending, margin=14)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        close.setDefault(True)  # Enter alone must not switch
        self.resize(860, 620)
        on_current(self.listing, lambda _: self._show_selected())
        self.finished.connect(self._stop)
        self._relist(desk.analyser.model)

    @property
    def _selected(self) -> Model:
        return self._models[current.data(0, KEY)] if (current := self.listing.currentItem()) else Model()

    def _relist(self, current: Model) -> None:
        in_use = self._desk.analyser.model
        folders = [Model().folder, *listed_folders(self._desk.workspace), in_use.folder]
        self._models = {str(folder): Model.at(folder) for folder in folders}
        items = []
        for key, model in self._models.items():
            states = ["in use"] * (model.folder == in_use.folder) + ["cannot be used"] * bool(model.problem)
            cells = [model.name, ", ".join(states), model.version or "", "" if model.is_shipped else key]
            items.append(item(cells, key, key))
        refill(self.listing, items, str(current.folder))
        self._show_selected()

    def _show_selected(self) -> None:
        model = self._selected
        self.card.show_card(model.card() or ("" if model.problem else "This model has no card."))
        result = self._comparisons.get(model, Comparison([], [_NOT_COMPARED]))
        refill(self.figures, [item(cells) for cells in result.rows])
        self.notes.setText(" ".join(result.notes))
        self._say(problem=model.problem or "")

    def _say(self, message: str = "", problem: str = "") -> None:
        model, in_use, idle = self._selected, self._desk.analyser.model, self._job is None
        for widget, text in ((self.message, message), (self.problem, problem)):
            widget.setText(text)
            widget.setVisible(bool(text))
        self.listing.setEnabled(idle)
        self._add.setEnabled(idle)
        self._remove.setEnabled(idle and not model.is_shipped and model.folder != in_use.folder)
        self._compare.setEnabled(idle and model.version is not None)
        self._use.setEnabled(idle and not model.problem and model != in_use)
        self.progress.setVisible(not idle)
        self._cancel.setVisible(not idle)

    def _run(self, caption: str, steps: Callable[[], Generator[Any, None, None]], take: Callable[[Any], None]) -> None:
        """In the networks' thread. `take` gets the last result, and those before it are progress."""

        def with_torch() -> Generator[Any, None, None]:
            import_torch()
            yield from steps()

        def follow(result: Any) -> None:
            if isinstance(result, tuple):
                self.progress.setRange(0, result[1])
                return self.progress.setValue(result[0])
            self._job = None
            try:
                take(result)
            except DentviewError as error:
                fail(error)

        def fail(error: DentviewError) -> None:
            if not job.cancelled:
                self._job = None
                self._say(problem=str(error))

        job = self._job = self._desk.analyser.worker.submit(Job(with_torch, follow, fail), first=True)
        self.progress.setRange(0, 0)
        self._say(caption)
        self._cancel.setFocus()

    def _stop(self) -> None:
        if self._job:
            self._job.cancelled, self._job = True, None
            self._say("Cancelled.")

    def _after_checking(self, folder: Path, then: Callable[[Model], None]) -> None:
        model = Model.at(folder)
        if model.problem:
            return self._say(problem=model.problem)
        self._run("Checking the model…", once(model.check), lambda _: then(model))

    def _add_folder(self) -> None:
        def add(model: Model) -> None:
            list_model(self._desk.workspace, model)
            self._relist(model)

        if folder := dialogs.pick_folder("A model's folder"):
            self._after_checking(folder, add)

    def _unlist(self) -> None:
        try:
            unlist_model(self._desk.workspace, self._selected)
        except DentviewError as error:
            return self._say(problem=str(error))
        self._relist(self._desk.analyser.model)

    def _switch(self) -> None:
        def switch(model: Model) -> None:
            self._desk.switch_model(model)
            self._relist(model)
            self._say(_SWITCHED)

        self._after_checking(self._selected.folder, switch)

    def _start_comparing(self) -> None:
        model, folder = self._selected, self._desk.workspace.folder

        def show(result: Comparison) -> None:
            self._comparisons[model] = result
            self._show_selected()

        self.tabs.setCurrentIndex(1)
        self.figures.clear()
        self.notes.clear()
        self._run("Reading your reviewed images with both models…", lambda: compare_with_shipped(model, folder), show)
