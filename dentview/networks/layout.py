"""What the radiograph network takes, and what each of its output channels means."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from dentview.domain.marks import LANDMARKS, STRUCTURES, Contact, Label, Position, Side, View

INPUT_SIZE = 384
STRIDE = 4
MAP_SIZE = INPUT_SIZE // STRIDE
POINT_SIGMA = 1.5  # map cells; about the disagreement between two readings
CENTRE_UNIT = 12.0  # map cells in one unit of the offset to a tooth's centre

AREAS = (Label.TOOTH, Label.BONE, *STRUCTURES, Label.CONE_CUT)
SITES = tuple((label, side) for label in LANDMARKS for side in Side)
POSITIONS = tuple(position for position in Position if position is not Position.REMNANT)
CONTACTS = tuple(Contact)
VIEWS = (View.PERIAPICAL, View.BITEWING, View.OTHER)


def channel_slices(**widths: int) -> dict[str, slice]:
    ends = np.cumsum(list(widths.values())).tolist()
    return {name: slice(end - width, end) for (name, width), end in zip(widths.items(), ends, strict=True)}


MAPS = channel_slices(
    areas=len(AREAS),
    overlap=1,  # where two teeth cover each other
    core=1,  # rises from a tooth's edge inwards, which parts touching teeth
    caries=1,
    points=len(SITES),
    centre=2,
    upper=1,
    position=len(POSITIONS),
    contact=len(CONTACTS),
)
SUMMARY = channel_slices(view=len(VIEWS), sideways=1, upside_down=1, cone_cut=1, foreshortened=1, stretch=1)
MAP_CHANNELS = max(part.stop for part in MAPS.values())
SUMMARY_CHANNELS = max(part.stop for part in SUMMARY.values())


def sigmoid(logits: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def softmax(logits: NDArray[Any]) -> NDArray[Any]:
    odds = np.exp(logits - logits.max(0))
    return np.asarray(odds / odds.sum(0))


@dataclass(frozen=True, eq=False)
class Output:
    map_logits: NDArray[np.float32]
    summary_logits: NDArray[np.float32]

    def maps(self, name: str) -> NDArray[np.float32]:
        return self.map_logits[MAPS[name]]

    def probability(self, name: str) -> NDArray[np.float32]:
        return np.asarray(sigmoid(self.maps(name)[0]))

    def area(self, label: Label) -> NDArray[np.float32]:
        return np.asarray(sigmoid(self.maps("areas")[AREAS.index(label)]))

    def summary(self, name: str) -> float:
        return float(self.summary_logits[SUMMARY[name]][0])


def enlarge(values: NDArray[Any]) -> NDArray[Any]:
    """A map at the input's size."""
    return cv2.resize(values, (INPUT_SIZE, INPUT_SIZE), interpolation=cv2.INTER_CUBIC)


def shrink(grey: NDArray[Any]) -> NDArray[Any]:
    """Any picture as a square of the input size."""
    # Halving first is several times faster than one area resize by a fractional factor.
    while min(grey.shape) >= 2 * INPUT_SIZE:
        grey = cv2.resize(grey, (grey.shape[1] // 2, grey.shape[0] // 2), interpolation=cv2.INTER_LINEAR)
    method = cv2.INTER_AREA if min(grey.shape) >= INPUT_SIZE else cv2.INTER_LINEAR
    return cv2.resize(grey, (INPUT_SIZE, INPUT_SIZE), interpolation=method)


def standardise(grey: NDArray[Any]) -> NDArray[np.float32]:
    """Zero mean and unit spread, for grey levels from 0 to 255."""
    values = grey.astype(np.float32)
    return np.asarray((values - values.mean()) / (values.std() + 2), np.float32)
