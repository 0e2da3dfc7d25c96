"""One tooth of the chart: a sketch with its bone level, its figures and its signs."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QBrush, QColor, QKeyEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from dentview.clinical.bone_loss import Stage
from dentview.clinical.periodontitis.chart import SURFACES, ChartTooth, Presence
from dentview.domain.marks import Jaw
from dentview.domain.teeth import Notation, is_patients_right, jaw_of, written
from dentview.services import chart_text
from dentview.ui import theme
from dentview.ui.widgets import tooltip

_STAGE_COLOURS = {Stage.I: "#f0e442", Stage.II: "#e69f00", Stage.III: "#ff7a33"}
_LINE, _SKETCH = 15, 52
_CROWN = 16


class ToothButton(QAbstractButton):
    def __init__(self, fdi: int) -> None:
        super().__init__()
        self.tooth, self._name = ChartTooth(fdi), ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def sizeHint(self) -> QSize:
        return QSize(60, 4 * _LINE + _SKETCH + 6)

    def show_tooth(self, tooth: ChartTooth, notation: Notation) -> None:
        self.tooth, self._name = tooth, written(tooth.fdi, notation) + "?" * tooth.number_assumed
        text = f"Tooth {self._name}: " + "\n".join(chart_text.description(tooth))
        self.setAccessibleName(text)
        self.setToolTip(tooltip(text))
        self.update()

    @property
    def _surfaces(self) -> tuple[str, ...]:
        """From left to right, as on a radiograph."""
        return SURFACES[::-1] if is_patients_right(self.tooth.fdi) else SURFACES

    def surface_at(self, x: float) -> str:
        return self._surfaces[x > self.width() / 2]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_F10:  # with Shift, by custom: many laptops have no menu key
            self.customContextMenuRequested.emit(self.rect().center())
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        tooth, width, upper = self.tooth, self.width(), jaw_of(self.tooth.fdi) is Jaw.UPPER

        def line(index: int, left: float = 0, share: float = 1) -> QRectF:
            """Counted outwards from the biting plane."""
            distance = 3 + index * _LINE + _SKETCH * (index > 0)
            return QRectF(left * width, self.height() - distance - _LINE if upper else distance, share * width, _LINE)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), QColor(theme.SELECTED if self.hasFocus() else theme.BACKDROP))
            font, centred = painter.font(), Qt.AlignmentFlag.AlignCenter
            font.setPixelSize(11)
            painter.setFont(font)
            painter.setPen(QColor(theme.TEXT if tooth.seen_in else theme.MUTED))
            for index, surface in enumerate(self._surfaces if tooth.presence is Presence.PRESENT else ()):
                painter.drawText(line(1, index / 2, 0.5), centred, chart_text.level_text(tooth, surface))
                painter.drawText(line(2, index / 2, 0.5), centred, chart_text.percent_text(tooth, surface))
            painter.drawText(line(0), centred, f"{self._name} {chart_text.signs(tooth)}".strip())
            font.setBold(bool(tooth.stage))
            painter.setFont(font)
            painter.setPen(QColor(_STAGE_COLOURS.get(tooth.stage or Stage.NONE, theme.MUTED)))
            painter.drawText(line(3), centred, chart_text.stage_text(tooth))
            painter.translate(width / 2, self.height() - _LINE - 5 if upper else _LINE + 5)
            painter.scale(1, -1 if upper else 1)
            self._sketch(painter)

    def _sketch(self, painter: QPainter) -> None:
        tooth, half, tip = self.tooth, (8, 8, 9, 9, 9, 14, 14, 13)[self.tooth.fdi % 10 - 1], _SKETCH - 4
        if tooth.presence is Presence.MISSING:
            painter.setPen(QPen(QColor(theme.MUTED), 1.5))
            for sign in (-1, 1):
                painter.drawLine(QPointF(-9 * sign, 10), QPointF(9 * sign, 36))
            return
        path = QPainterPath(QPointF(-0.8 * half, _CROWN))
        path.cubicTo(-1.5 * half, -4, 1.5 * half, -4, 0.8 * half, _CROWN)
        roots = (
            [(0.55 * half, tip), (0, _CROWN + 10), (-0.55 * half, tip)]
            if tooth.fdi % 10 > 5
            else [(1.5, tip), (-1.5, tip)]
        )
        for x, y in roots:
            path.lineTo(x, y)
        path.closeSubpath()
        painter.setPen(QPen(QColor(theme.MUTED), 1, Qt.PenStyle.SolidLine if tooth.seen_in else Qt.PenStyle.DotLine))
        painter.setBrush(QBrush(QColor(theme.LINE)) if tooth.seen_in else Qt.BrushStyle.NoBrush)
        painter.drawPath(path)
        painter.setPen(QPen(QColor("#e69f00"), 2))
        for sign, surface in zip((-1, 1), self._surfaces, strict=True):
            if found := tooth.worst(surface):
                level = _CROWN + (tip - _CROWN) * (found.site.percent or found.site.estimated_percent or 0) / 100
                painter.drawLine(QPointF(sign * 0.5 * half, level), QPointF(sign * self.width() / 2, level))
