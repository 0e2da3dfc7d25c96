"""How large a pixel is, and how that is known."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from dentview.domain.geometry import Vector


class Basis(StrEnum):
    NONE = "none"
    DETECTOR = "detector"
    CORRECTED = "corrected for magnification"
    CALIBRATED = "calibrated"
    STATED = "stated"
    KNOWN_LENGTH = "known length"
    RECEPTOR_SIZE = "receptor size"

    @property
    def caption(self) -> str:
        return {
            Basis.NONE: "no scale",
            Basis.DETECTOR: "at the detector",
            Basis.STATED: "as the file states, basis unknown",
            Basis.KNOWN_LENGTH: "from a known length",
            Basis.RECEPTOR_SIZE: "from the receptor's size",
        }.get(self, self.value)


@dataclass(frozen=True)
class Scale:
    mm_across: float | None = None  # the width of one pixel
    pixel_aspect: float = 1.0  # a pixel's height over its width
    basis: Basis = Basis.NONE

    def __post_init__(self) -> None:
        sizes = [self.pixel_aspect, 1.0 if self.mm_across is None else self.mm_across]
        if not all(math.isfinite(size) and size > 0 for size in sizes):
            raise ValueError("A pixel's size must be a positive number.")

    @property
    def mm_per_pixel(self) -> tuple[float, float] | None:
        return None if self.mm_across is None else (self.mm_across, round(self.mm_across * self.pixel_aspect, 12))

    @property
    def proportions(self) -> Vector:
        """Multiply coordinates by this to get true proportions, in pixel widths."""
        return np.array([1.0, self.pixel_aspect])

    def mm(self, pixel_widths: float) -> float | None:
        return None if self.mm_across is None else pixel_widths * self.mm_across
