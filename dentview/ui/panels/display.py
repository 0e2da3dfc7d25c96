"""Window, filters, the histogram, and the overlays' legend."""

from dataclasses import replace
from functools import partial
from typing import Any

import shapely
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout

from dentview.domain.marks import LANDMARKS
from dentview.imaging.display import PRESETS, Tone
from dentview.imaging.painting import Shape, paint_symbol
from dentview.services.overlays import LAYERS, PHOTO_LAYERS, Layer
from dentview.ui.desk import Desk
from dentview.ui.panels.histogram import Histogram
from dentview.ui.widgets import Refreshing, choice, column, label, slider

_FILTERS = {
    "Gamma": ("gamma", 30, 300),
    "Sharpening": ("sharpening", 0, 300),
    "Local contrast": ("local_contrast", 0, 150),
}


class DisplayPanel(Refreshing):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.switched, desk.revised, desk.restyled, desk.pixels.arrived)
        self._desk = desk
        self.preset = choice(
            "Preset", {"Custom": None} | PRESETS, lambda tone: use_preset(desk, tone or desk.look.tone)
        )
        form, grid = QFormLayout(), QGridLayout()
        form.addRow("Preset", self.preset)
        self.sliders = {}
        for name, (field, low, high) in _FILTERS.items():
            self.sliders[field] = slider(name, low, high, partial(self._adjust, field))
            form.addRow(name, self.sliders[field])
        self.opacity = slider("Overlay opacity", 10, 100, lambda percent: desk.restyle(opacity=percent / 100))
        form.addRow("Overlay opacity", self.opacity)
        self.layers = {name: QCheckBox(layer.caption) for name, layer in LAYERS.items()}
        for index, (name, box) in enumerate(self.layers.items()):
            box.setIcon(_swatch(LAYERS[name], name in LANDMARKS))
            box.clicked.connect(
                lambda _=False, name=name: desk.restyle(layers=desk.look.layers ^ {name}, overlays=True)
            )
            grid.addWidget(box, *((index, 0) if name in PHOTO_LAYERS else (index % 8, index // 8)))
        grid.setVerticalSpacing(2)
        legend = label("Dashed or hollow: proposed by the model. Solid: confirmed by a person.", "muted")
        self.histogram = Histogram(
            lambda black, white: desk.restyle(tone=replace(desk.look.tone, black=black, white=white))
        )
        self.setLayout(column(self.histogram, form, grid, legend, None, margin=8))

    def _adjust(self, field: str, percent: int) -> None:
        changes: dict[str, Any] = {field: percent / 100}
        self._desk.restyle(tone=replace(self._desk.look.tone, **changes))

    def refresh(self) -> None:
        desk, look = self._desk, self._desk.look
        self.preset.show_value(replace(look.tone, inverted=False))
        for field, widget in self.sliders.items():
            widget.setValue(round(100 * getattr(look.tone, field)))
        self.opacity.setValue(round(100 * look.opacity))
        for name, box in self.layers.items():
            box.setChecked(name in look.layers)
            box.setVisible(name in ("own", "caries", "crown") or (name in PHOTO_LAYERS) == desk.shows_photo)
        self.histogram.follow(desk.pyramid, look.tone)


def use_preset(desk: Desk, tone: Tone) -> None:
    desk.restyle(tone=replace(tone, inverted=desk.look.tone.inverted))


def _swatch(layer: Layer, is_point: bool) -> QIcon:
    pixmap = QPixmap(32, 32)
    pixmap.fill(QColor(0, 0, 0, 0))
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if is_point:
            paint_symbol(painter, Shape(shapely.Point(), layer.colour, "", symbol=layer.symbol), QPointF(16, 16), 2.6)
        else:
            painter.fillRect(4, 6, 24, 20, QColor(layer.colour))
    return QIcon(pixmap)
