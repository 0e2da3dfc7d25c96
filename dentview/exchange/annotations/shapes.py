"""Between shapely geometry and the ways in which annotation files spell a shape."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from dentview.domain.geometry import Vector, polygons, valid_area
from dentview.exchange.annotations.limits import MOST_CORNERS, MOST_CROSSINGS, MOST_PARTS

_FARTHEST = 1e7  # pixels


def corners(numbers: Any) -> Vector:
    """From x and y in turn, or from pairs; as numbers or as text."""
    if len(numbers) > 2 * MOST_CORNERS:
        raise ValueError(f"a shape has more than {MOST_CORNERS:,} corners")
    values = np.array(numbers, float)
    if not values.size or values.size % 2 or values.shape[1:] not in ((), (2,)) or not abs(values).max() < _FARTHEST:
        raise ValueError("a shape has coordinates that are not pairs of numbers")
    return values.reshape(-1, 2)


def area_within(outline: Vector) -> Any:
    """Empty if the outline encloses nothing."""
    polygon = shapely.polygons(outline) if len(outline) >= 3 else shapely.Polygon()
    if len(outline) ** 2 > 2 * MOST_CROSSINGS and not polygon.is_valid:
        _check_crossings(outline)
    return valid_area(polygon)


def _check_crossings(outline: Vector) -> None:
    """Untangling takes memory for each crossing, and a scribble has millions."""
    edges = shapely.linestrings(np.stack([outline, np.roll(outline, 1, 0)], 1))
    tree, meetings = shapely.STRtree(edges), 0
    for some in np.array_split(edges, len(edges) // 8):
        meetings += tree.query(some, "crosses").shape[1]
        if meetings > 2 * MOST_CROSSINGS:
            raise ValueError(f"an outline crosses itself more than {MOST_CROSSINGS} times")


def box_between(opposite: Vector) -> Any:
    return valid_area(shapely.box(*opposite.min(0), *opposite.max(0)))


def ellipse(centre: Vector, radii: ArrayLike) -> Any:
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    return area_within(centre + np.column_stack([np.cos(angles), np.sin(angles)]) * radii)


def area_of_runs(counts: Any, line_length: int) -> Any:
    """The exact outline of a mask that is coded as runs of off and on, row by row."""
    if len(counts) > 2 * MOST_CORNERS:
        raise ValueError(f"a mask has more than {MOST_CORNERS:,} runs")
    lengths = np.array(counts, np.int64)
    if line_length < 1 or (lengths < 0).any():
        raise ValueError("a mask has a negative size or run")
    ends = lengths.cumsum()
    (top, left), (bottom, right) = (
        np.divmod(places, line_length) for places in (ends[: len(ends) // 2 * 2 : 2], ends[1::2])
    )
    # A run is the rest of its first row, whole rows, and the start of its last row.
    pieces = [
        (left, top, np.where(top == bottom, right, line_length), top + 1),
        (0 * top, top + 1, 0 * top + line_length, bottom),
        (0 * top, bottom, np.where(top == bottom, 0, right), bottom + 1),
    ]
    bounds = np.hstack([np.array(piece) for piece in pieces])
    bounds = bounds[:, (bounds[2] > bounds[0]) & (bounds[3] > bounds[1])]
    check_parts(area := shapely.union_all(shapely.box(*bounds)))
    return valid_area(area.simplify(0))


def check_parts(area: Any) -> None:
    """Measuring on a speckled mask would take minutes and gigabytes."""
    parts = polygons(area)
    if max(len(parts), sum(len(part.interiors) for part in parts)) > MOST_PARTS:
        raise ValueError(f"an area has more than {MOST_PARTS} parts or holes")


def area_of_mask(mask: NDArray[Any]) -> Any:
    changes = np.flatnonzero(np.diff(mask.ravel() != 0, prepend=False, append=False))
    return area_of_runs(np.diff(changes, prepend=0), mask.shape[1])


def outlines(geometry: Any) -> list[Vector]:
    """One for each part. These formats know no holes, so each is reached through a slit of no width."""
    return [_single_outline(part) for part in polygons(geometry)]


def _single_outline(polygon: shapely.Polygon) -> Vector:
    polygon = shapely.orient_polygons(polygon)
    outline = shapely.get_coordinates(polygon.exterior)[:-1]
    for ring in polygon.interiors:
        hole = shapely.get_coordinates(ring)[:-1]
        outer = np.linalg.norm(outline - hole[0], axis=1).argmin()
        inner = np.linalg.norm(hole - outline[outer], axis=1).argmin()
        outline = np.vstack([outline[: outer + 1], hole[inner:], hole[: inner + 1], outline[outer:]])
    return np.asarray(outline)
