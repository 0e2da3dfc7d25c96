"""What long exchanges yield. Between any two events they can be cancelled."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

from dentview.domain.errors import DentviewError
from dentview.exchange.annotations.labels import Form
from dentview.workspace.images import ImageRecord


@dataclass(frozen=True)
class Progress:
    doing: str
    done: int = 0
    total: int | None = None

    @property
    def caption(self) -> str:
        return f"{self.doing} ({self.done} of {self.total})" if self.total else self.doing


@dataclass(frozen=True)
class Arrived:
    record: ImageRecord


@dataclass(frozen=True)
class Marked:
    """Images whose marks have changed, each with the entries of earlier work as they were before."""

    images: list[tuple[ImageRecord, dict[str, Any]]]


@dataclass(frozen=True)
class Unmapped:
    """Nothing was stored, because these labels are not dentview's."""

    labels: dict[str, Form]


@dataclass(frozen=True)
class Remark:
    """Worth knowing, though no failure."""

    text: str


@dataclass(frozen=True)
class Finished:
    text: str


Event = (
    Progress | Arrived | Marked | Unmapped | Remark | Finished | DentviewError
)  # after a yielded error the work goes on
Events = Generator[Event, None, None]


def about(record: ImageRecord, error: object) -> DentviewError:
    """Names the image by its key, since a file's name often holds a patient's."""
    return DentviewError(f"Image {record.key[:6]}: {error}")
