"""What a model made of one image, and the facts about that image that assessments need."""

from dataclasses import dataclass
from typing import Any

import shapely
from numpy.typing import NDArray

from dentview.domain.marks import Mark, Source, says_unread_photo
from dentview.domain.scale import Scale


@dataclass(frozen=True, eq=False)
class ModelReading:
    source: Source
    marks: tuple[Mark, ...]  # all but caries, which is cut from the map at a chosen threshold
    caries_map: NDArray[Any] | None = None  # 8-bit probabilities that span the image

    @property
    def leaves_gums_unread(self) -> bool:
        return any(map(says_unread_photo, self.marks))


@dataclass(frozen=True)
class ImageFacts:
    width: int
    height: int
    scale: Scale = Scale()
    coded_teeth: tuple[int, ...] = ()
    slot: str | None = None  # where a person or the file's tooth codes hung it
    flipped: bool = False

    @property
    def interior(self) -> Any:
        """The picture less a thin margin. What leaves it is cut off."""
        margin = 0.005 * max(self.width, self.height)
        return shapely.box(margin, margin, self.width - margin, self.height - margin)
