"""Small helpers between shapely and numpy."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

Vector = NDArray[np.float64]


def xy(point: Any) -> Vector:
    return np.asarray(shapely.get_coordinates(point)[0])


def unit(vector: Vector) -> Vector:
    return vector / max(float(np.hypot(*vector)), 1e-9)


def polygons(geometry: Any) -> list[shapely.Polygon]:
    """The parts of a geometry that have an area."""
    if geometry.geom_type == "Polygon":
        return [] if geometry.is_empty else [geometry]
    return [part for member in getattr(geometry, "geoms", ()) for part in polygons(member)]


def valid_area(geometry: Any) -> Any:
    """A polygon or multipolygon, untangled if its outline crosses itself. May be empty."""
    parts = polygons(geometry if geometry.is_valid else shapely.make_valid(geometry))
    return parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)


def union(geometries: Iterable[Any]) -> Any:
    """An empty polygon for nothing, since GEOS cannot overlay an empty collection."""
    joined = shapely.union_all(list(geometries))
    return shapely.Polygon() if joined.is_empty else joined


def overlap_ratio(first: Any, second: Any) -> float:
    """Intersection over union."""
    shared = first.intersection(second).area
    return float(shared / max(first.area + second.area - shared, 1e-9))


def rings(geometry: Any) -> list[Vector]:
    """Every outline and hole, as closed arrays of vertices."""
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(polygons(geometry))]
