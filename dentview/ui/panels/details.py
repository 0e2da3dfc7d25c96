"""What the file's header says, and the history of changes."""

from dentview.domain.teeth import written
from dentview.services.models import maker_of
from dentview.ui.desk import Desk
from dentview.ui.widgets import Refreshing, column, item, label, refill, table

HISTORY_ROWS = 200


class DetailsPanel(Refreshing):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.switched, desk.revised, desk.restyled, desk.pixels.arrived)
        self._desk = desk
        self.header = table("Header", ["Field", "Value"], headed=False)
        self.history = table("History", ["When", "Who", "What"])
        self.setLayout(column(self.header, label("History", "muted"), self.history, margin=8))

    def refresh(self) -> None:
        desk, document, pyramid = self._desk, self._desk.document, self._desk.pyramid
        if document is None:
            return
        facts, spacing = document.findings.facts, document.findings.facts.scale.mm_per_pixel
        rows = {"File": desk.name_of(document.record), "Size": f"{facts.width} x {facts.height} pixels"}
        rows["Scale"] = f"{spacing[0]:.4g} x {spacing[1]:.4g} mm, {facts.scale.basis.caption}" if spacing else "none"
        if facts.coded_teeth:
            rows["Coded teeth"] = ", ".join(written(fdi, desk.look.notation) for fdi in facts.coded_teeth)
        if document.reading:
            rows["Model"] = maker_of(document.reading)
        for detail in pyramid.image.header.details if pyramid else ():
            rows[detail.name] = "hidden" if detail.identifies and desk.look.names_hidden else detail.value
        refill(self.header, [item([name[:20], value], tip=f"{name}: {value}") for name, value in rows.items()])
        events = desk.workspace.journal.history(document.subject)[::-1][:HISTORY_ROWS]
        refill(self.history, [item([f"{event.at:%Y-%m-%d %H:%M}", event.author, event.action]) for event in events])
