"""What annotation files may hold, so that none can exhaust memory, and how their faults are told."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import shapely

from dentview.domain.errors import DentviewError

MOST_FILE_BYTES = 250_000_000
MOST_MARKS = 500_000  # in one import
MOST_IMAGE_MARKS = 5_000
MOST_CORNERS = 100_000  # of one shape
MOST_CROSSINGS = 500  # of one outline with itself
MOST_PARTS = 200  # of one area
MOST_TOTAL_CORNERS = 25_000_000
_MOST_JSON_CONTAINERS = 3_000_000
_MOST_JSON_VALUES = 30_000_000


class LimitError(DentviewError):
    """More input than dentview takes at once."""


def check_file_size(path: Path, most: int = MOST_FILE_BYTES) -> None:
    if path.stat().st_size > most:
        raise LimitError(f"{path.name} is larger than the limit of {most // 10**6} MB.")


@contextmanager
def faults_of(place: object) -> Iterator[None]:
    """Turns what parsing raises on malformed content into a sentence that says where it is."""
    try:
        yield
    except OSError as error:
        raise DentviewError(f"{place} cannot be read: {error.strerror}.") from error
    except json.JSONDecodeError as error:
        raise DentviewError(f"{place} is not readable JSON: {error}.") from error
    except KeyError as error:
        raise DentviewError(f"{place}: {error} is missing.") from error
    except (ValueError, OverflowError, shapely.errors.GEOSException) as error:
        raise DentviewError(f"{place}: {str(error).strip().rstrip('.')}.") from error
    except (TypeError, AttributeError, IndexError, RecursionError) as error:
        raise DentviewError(f"{place}: it is not laid out as its format demands.") from error


def read_json(path: Path) -> Any:
    with faults_of(path):
        check_file_size(path)
        content = path.read_bytes()
        if content.count(b"[") + content.count(b"{") > _MOST_JSON_CONTAINERS or content.count(b",") > _MOST_JSON_VALUES:
            raise LimitError(f"{path.name} holds more values than dentview reads from one file.")
        return json.loads(content)
