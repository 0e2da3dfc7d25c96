"""Two visits side by side with linked zoom, and the change at each site."""

from dentview.domain.mounts import SLOTS
from dentview.domain.teeth import written
from dentview.services import gum_text
from dentview.services.document import Document
from dentview.services.overlays import overlay
from dentview.services.visits import VisitReview, hang
from dentview.ui.canvas.view import Canvas, Framing
from dentview.ui.desk import Desk
from dentview.ui.widgets import Refreshing, choice, column, label, row
from dentview.workspace.patients import Visit


class ComparePage(Refreshing):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.listed, desk.switched, desk.revised, desk.restyled, desk.pixels.arrived)
        self._desk = desk
        self._other_visit: Visit | None = None
        self._other_key: str | None = None
        self._reviews: tuple[VisitReview, VisitReview] | None = None
        self.visits = choice("Other visit", {}, self._choose_visit)
        self.images = choice("Other image", {}, self._choose_image)
        self.other, self.current = Canvas("Other visit's image"), Canvas("This visit's image")
        for leader, follower in ((self.other, self.current), (self.current, self.other)):
            leader.reframed.connect(follower.frame)
            leader.retoned.connect(lambda tone: desk.restyle(tone=tone))
        self._title, self.changes = label(wrap=False), label()
        heads = row(row(self.visits, self.images, None), row(self._title, None))
        sheet = column(heads, row(self.other, self.current), self.changes, margin=8)
        for layout, index in ((heads, 0), (heads, 1), (sheet, 1)):
            layout.setStretch(index, 1)
        self.setLayout(sheet)
        desk.switched.connect(self._start_afresh)
        for signal in (desk.listed, desk.revised):
            signal.connect(self._forget)

    def _forget(self) -> None:
        self._reviews = None

    def _start_afresh(self) -> None:
        self._other_key = None
        for canvas in (self.other, self.current):
            canvas.frame(Framing())

    def _choose_visit(self, visit: Visit) -> None:
        self._other_visit, self._other_key, self._reviews = visit, None, None
        self.refresh()

    def _choose_image(self, key: str | None) -> None:
        self._other_key = key
        self.refresh()

    def refresh(self) -> None:
        desk, visit = self._desk, self._desk.visit
        others = [other for other in desk.workspace.patients.visits(visit.patient) if other != visit] if visit else []
        self._show(self.current, desk.document, "")
        self._title.setText(f"This visit, {visit.day}" if visit else "")
        for widget in (self.visits, self.images):
            widget.setVisible(bool(others))
        if not visit or not others:
            self.changes.clear()
            return self._show(self.other, None, "Open a patient who has two visits to compare them.")
        other = (
            self._other_visit
            if self._other_visit in others
            else next((v for v in others if v.day < visit.day), others[-1])
        )
        assert other
        self.visits.offer({str(each.day): each for each in others}, other)
        self._reviews = self._reviews or (VisitReview(desk.session, other), VisitReview(desk.session, visit))
        documents = {document.subject: document for document in self._reviews[0].documents}
        for document in documents.values():
            desk.want_reading(document.record)
        same_place = hang(list(documents.values())).get((desk.document and desk.document.slot) or "")
        shown = documents.get(self._other_key or "", same_place)
        names = {
            f"{n}. {SLOTS[d.slot].caption if d.slot else desk.name_of(d.record)}": d.subject
            for n, d in enumerate(documents.values(), 1)
        }
        self.images.offer({"Choose an image": None} | names, shown and shown.subject)
        self._show(self.other, shown, "That visit has no image in this place. Choose one above.")
        self.changes.setText(self._describe(*sorted(self._reviews, key=lambda review: review.visit.day)))

    def _show(self, canvas: Canvas, document: Document | None, otherwise: str) -> None:
        desk, look = self._desk, self._desk.look
        canvas.tone, canvas.opacity, canvas.pyramid = look.tone, look.opacity, None
        canvas.placeholder = desk.pixels.problems.get(document.subject, "") if document else otherwise
        if document:
            canvas.shapes = overlay(document.findings, look.layers, look.notation) if look.overlays else ()
            canvas.show_picture(desk.pixels.get(document.record), document.findings.facts, document.orientation)
        canvas.update()

    def _describe(self, earlier: VisitReview, later: VisitReview) -> str:
        if earlier.unread or later.unread:
            return "Waiting for the analysis of both visits."
        if self._desk.shows_photo:
            return "\n".join(
                f"{each.visit.day}. {gum_text.headline(each.gum_photo.findings) if each.gum_photo else 'No photo'}."
                for each in (earlier, later)
            )
        changes = later.changes_since(earlier)
        if not changes:
            return "No site with a known tooth number was measured at both visits."
        real = [f"{written(c.fdi, self._desk.look.notation)} {c.surface}: {c.caption}" for c in changes if c.is_real]
        rest = f"{len(changes) - len(real)} of {len(changes)} sites show no change beyond the measuring error."
        return f"From {earlier.visit.day} to {later.visit.day}. " + "".join(f"{line}. " for line in real) + rest
