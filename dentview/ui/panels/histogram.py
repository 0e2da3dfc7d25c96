"""The image's histogram, with the window as a band that can be dragged."""

from collections.abc import Callable

import numpy as np
import pyqtgraph

from dentview.imaging.display import Pyramid, Tone, histogram
from dentview.ui import theme


class Histogram(pyqtgraph.PlotWidget):  # type: ignore[misc]
    def __init__(self, windowed: Callable[[float, float], object]) -> None:
        super().__init__(background=theme.BACKDROP, enableMenu=False)
        self.setAccessibleName("Histogram")
        self.setFixedHeight(84)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        for axis in ("left", "bottom"):
            self.hideAxis(axis)
        self.setXRange(0, 1)
        self._curve = self.plot(fillLevel=0, brush=theme.LINE, pen=theme.MUTED)
        self.band = pyqtgraph.LinearRegionItem((0, 1), brush="#56b4e920", pen=theme.ACCENT)
        self.addItem(self.band, ignoreBounds=True)
        self._windowed, self._following = windowed, False
        self._pyramid: Pyramid | None = None
        self.band.sigRegionChanged.connect(self._dragged)

    def _dragged(self) -> None:
        black, white = self.band.getRegion()
        if not self._following and white - black > 0.01:
            self._windowed(black, white)

    def follow(self, pyramid: Pyramid | None, tone: Tone) -> None:
        if pyramid is not self._pyramid:
            counts = np.sqrt(histogram(pyramid.image)) if pyramid else np.zeros(2)
            self._curve.setData(np.linspace(0, 1, len(counts)), counts)
            self._pyramid = pyramid
        self._following = True
        self.band.setRegion((tone.black, tone.white))
        self._following = False
