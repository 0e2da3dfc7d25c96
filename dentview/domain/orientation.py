"""Quarter turns and flips. They change how an image is shown, never its marks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dentview.domain.geometry import Vector


@dataclass(frozen=True)
class Orientation:
    """Clockwise quarter turns, then an exchange of left and right if `flipped`."""

    turns: int = 0
    flipped: bool = False

    def turned(self, turns: int) -> "Orientation":
        """Turned further, clockwise as the viewer sees it."""
        return Orientation((self.turns + (-turns if self.flipped else turns)) % 4, self.flipped)

    def mirrored(self) -> "Orientation":
        return Orientation(self.turns, not self.flipped)

    @property
    def matrix(self) -> Vector:
        """Takes a direction in the image to the same direction as it is shown."""
        turn = np.linalg.matrix_power(np.array([[0.0, -1.0], [1.0, 0.0]]), self.turns % 4)
        return np.asarray(np.diag([-1.0 if self.flipped else 1.0, 1.0]) @ turn)

    def offset(self, width: float, height: float) -> Vector:
        """Added after `matrix`, it puts the shown image's corner at the origin."""
        return np.asarray(-np.minimum(self.matrix @ [width, height], 0))

    def apply(self, pixels: NDArray[Any]) -> NDArray[Any]:
        turned = np.rot90(pixels, -self.turns)
        return np.ascontiguousarray(turned[:, ::-1] if self.flipped else turned)
