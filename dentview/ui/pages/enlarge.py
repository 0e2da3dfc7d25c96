"""The upscalers side by side or in a grid, at the same spot and window."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout

from dentview.detection.upscaling import DEFAULT_METHOD, METHODS
from dentview.ui.canvas.view import Canvas, Framing
from dentview.ui.desk import Desk
from dentview.ui.widgets import Refreshing, choice, column, label, row

START_ZOOM = 4


class EnlargePage(Refreshing):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.switched, desk.revised, desk.restyled, desk.pixels.arrived)
        self._desk = desk
        self.arrangement = choice("Arrangement", {"Split": 2, "Grid": len(METHODS) + 1}, lambda _: self._arrange())
        methods = {method: method for method in METHODS}
        self.left, self.right = (
            choice(f"{side} method", methods, lambda _: self.refresh()) for side in ("Left", "Right")
        )
        self.left.show_value("bicubic")
        self.right.show_value(DEFAULT_METHOD)
        self.canvases = [Canvas(f"Enlargement {index + 1}") for index in range(len(METHODS) + 1)]
        self._grid = QGridLayout()
        self._grid.setSpacing(3)
        for index, canvas in enumerate(self.canvases):
            canvas.enhance_with(desk.enhancer)
            canvas.placeholder = "Open an image first."
            canvas.reframed.connect(self._link)
            canvas.retoned.connect(lambda tone: desk.restyle(tone=tone))
            self._grid.addWidget(canvas, index // 4, index % 4)
        bar = row(
            self.arrangement,
            self.left,
            self.right,
            label("Zoom and drag any picture. Hold Space for the original.", "muted", wrap=False),
            None,
        )
        sheet = column(bar, self._grid, margin=8)
        sheet.setStretch(1, 1)
        self.setLayout(sheet)
        self._arrange()

    def _link(self, framing: Framing) -> None:
        for canvas in self.canvases:
            canvas.frame(framing)

    def _arrange(self) -> None:
        for index, canvas in enumerate(self.canvases):
            canvas.setVisible(index < self.arrangement.value)
        for widget in (self.left, self.right):
            widget.setVisible(self.arrangement.value == 2)
        self.refresh()
        QTimer.singleShot(0, self, self._zoom_in)  # once the canvases have their new size

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._link(Framing(centre=self._desk.spot))
        QTimer.singleShot(0, self, self._zoom_in)

    def _zoom_in(self) -> None:
        self.canvases[0].zoom_by(START_ZOOM / self.canvases[0].zoom)

    def refresh(self) -> None:
        desk, document = self._desk, self._desk.document
        methods = [self.left.value, self.right.value] if self.arrangement.value == 2 else [None, *METHODS]
        for canvas, method in zip(self.canvases, methods, strict=False):
            canvas.method, canvas.tone, canvas.pyramid = method, desk.look.tone, None
            canvas.notices = [] if method else ["Original"]
            if document:
                canvas.show_picture(desk.pyramid, document.findings.facts, document.orientation)
            canvas.update()
