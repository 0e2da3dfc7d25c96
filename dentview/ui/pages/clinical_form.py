"""The clinical findings and risk factors of a visit. An empty field means not entered."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from dentview.clinical.periodontitis.facts import ClinicalFacts
from dentview.ui.widgets import Choice, choice, label, named

_NUMBERS = {  # with their type and largest value
    "deepest_probing_mm": ("Deepest probing, mm", float, 20),
    "attachment_loss_mm": ("Attachment loss, mm", float, 25),
    "teeth_lost_to_periodontitis": ("Teeth lost to it", int, 32),
    "teeth_remaining": ("Teeth left", int, 32),
    "cigarettes_a_day": ("Cigarettes a day", int, 200),
    "hba1c_percent": ("HbA1c, %", float, 20),
}
_YES_OR_NO = {"–": None, "No": False, "Yes": True}
_CHOICES: dict[str, tuple[str, dict[str, Any]]] = {
    "furcation_class": ("Furcation class", {"–": None, "None": 0, "I": 1, "II": 2, "III": 3}),
    "bite_collapse": ("Bite collapse", _YES_OR_NO),
    "diabetes": ("Diabetes", _YES_OR_NO),
}


class ClinicalForm(QWidget):
    def __init__(self, enter: Callable[[str, str, Any], object], complain: Callable[[str], object]) -> None:
        super().__init__()
        self._enter, self._complain = enter, complain
        self.fields: dict[str, QLineEdit | Choice] = {}
        for key, (name, _, _) in _NUMBERS.items():
            field = self.fields[key] = named(name, QLineEdit(placeholderText="–"))
            field.editingFinished.connect(partial(self._number_entered, key, field))
        for key, (name, options) in _CHOICES.items():
            self.fields[key] = choice(name, options, partial(enter, name, key))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(3)
        for index, widget in enumerate(self.fields.values()):
            widget.setFixedWidth(62)
            grid.addWidget(label(widget.accessibleName(), wrap=False), index % 5, 2 * (index // 5))
            grid.addWidget(widget, index % 5, 2 * (index // 5) + 1)

    def _number_entered(self, key: str, field: QLineEdit) -> None:
        if not field.isModified():
            return
        field.setModified(False)
        name, kind, most = _NUMBERS[key]
        text = field.text().strip().replace(",", ".")
        try:
            value = kind(text) if text else None
        except ValueError:
            value = -1
        if value is None or 0 <= value <= most:
            self._enter(name, key, value)
        else:
            self._complain(f"{name}: enter a {'whole ' * (kind is int)}number from 0 to {most}.")

    def show_facts(self, facts: ClinicalFacts) -> None:
        for key, field in self.fields.items():
            value = getattr(facts, key)
            if isinstance(field, Choice):
                field.show_value(value)
            elif not field.isModified():
                field.setText("" if value is None else f"{value:g}")
