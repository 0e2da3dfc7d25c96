"""Every mark with its review state and author."""

from PySide6.QtWidgets import QTreeWidgetItem

from dentview.domain.marks import BOXES, LANDMARKS, LINES, Label, Mark, Review
from dentview.services import review
from dentview.services.coaching import verdict_is_withheld
from dentview.services.gum_text import box_name
from dentview.services.overlays import measurement
from dentview.ui import dialogs
from dentview.ui.commands import marks as commands
from dentview.ui.desk import Desk
from dentview.ui.tools.drawing import AREA_LABELS, PHOTO_AREA_LABELS
from dentview.ui.widgets import Refreshing, button, choice, column, item, on_current, refill, row, table


class MarksPanel(Refreshing):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.switched, desk.revised, desk.selected, desk.filed)
        self._desk = desk
        self.table = table("Marks", ["Mark", "State", "By"])
        on_current(self.table, desk.select)
        self.label = choice("Relabel", {}, self._relabel)
        self._buttons = [
            button("Accept", lambda: commands.accept(desk)),
            button("Reject or delete", lambda: commands.remove(desk)),
            button("Text…", self._edit_text),
        ]
        everything = (
            button("Accept all", lambda: commands.accept_all(desk)),
            button("Reject all", lambda: commands.reject_all(desk)),
        )
        rows = row(*self._buttons[:2]), row(self.label, self._buttons[2]), row(*everything)
        self.setLayout(column(self.table, *rows, margin=8))

    def refresh(self) -> None:
        desk, document, selected = self._desk, self._desk.document, self._desk.selected_mark
        if document is None:
            return
        authors = desk.workspace.journal.last_authors(document.subject)
        withheld = (Label.FAULT,) if verdict_is_withheld(desk.session, document.subject) else ()
        marks = [mark for mark in document.marks if mark.label not in withheld]
        items = {
            m.id: item(
                [self._caption(m), m.review, authors.get(m.id, "") if m.id in document.entries else "model"], m.id
            )
            for m in marks
        }
        top: list[QTreeWidgetItem] = []
        for mark in marks:
            if mark.tooth_id in items:
                items[mark.tooth_id].addChild(items[mark.id])
            else:
                top.insert(len(top) if mark.source.is_model else 0, items[mark.id])
        refill(self.table, top, desk.selection)
        families = (PHOTO_AREA_LABELS,) if desk.shows_photo else (AREA_LABELS, (Label.POINT, *LANDMARKS))
        labels = next((family for family in families if selected and selected.label in family), ())
        self.label.offer({label.caption: label for label in labels} or {"Relabel": None}, selected and selected.label)
        self.label.setEnabled(bool(labels))
        for widget in self._buttons:
            widget.setEnabled(selected is not None)

    def _caption(self, mark: Mark) -> str:
        findings, attributes = self._desk.findings, mark.attributes
        assert findings
        if mark.label is Label.TOOTH:
            return f"Tooth {findings.tooth_name(mark.id, self._desk.look.notation)}"
        if mark.label in BOXES:
            return box_name(mark, self._desk.look.notation)
        if mark.label in LINES:
            return measurement(mark, findings.facts.scale).split(" (")[0]
        detail = attributes.kind or attributes.side or attributes.text
        return f"{mark.label.caption}: {detail[:18]}" if detail else mark.label.caption.removesuffix(" restoration")

    def _relabel(self, label: Label) -> None:
        mark, findings = self._desk.selected_mark, self._desk.findings
        if mark and findings and label is not mark.label:
            self._desk.edit(f"Relabel as {label.caption.lower()}", review.relabelled(mark, label, findings))

    def _edit_text(self) -> None:
        document, mark = self._desk.document, self._desk.selected_mark
        text = dialogs.ask_text("Text", "Text", mark.attributes.text or "") if mark else None
        if document and mark and mark.review is not Review.REJECTED and text is not None:
            self._desk.edit_many(
                "Change text", {document: review.edited(mark, mark.with_attributes(text=text or None))}
            )
