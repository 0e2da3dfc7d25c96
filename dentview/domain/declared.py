"""JSON can put anything into a field, and the wrong thing would fail far from where it was read."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

Value = TypeVar("Value")
_LARGEST = 2**63  # which also keeps out NaN and infinity
_hints: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def as_declared(value: Value) -> Value:
    """Returns a dataclass whose fields hold what their annotations say, or raises ValueError."""
    for name, kind in _hints(type(value)).items():
        if not _is_a(getattr(value, name), kind):
            raise ValueError(f"its {name} is of the wrong kind")
    return value


def _is_a(value: Any, kind: Any) -> bool:
    outer, inner = get_origin(kind), get_args(kind)
    if outer is UnionType:
        return any(_is_a(value, each) for each in inner)
    if outer is tuple:
        return isinstance(value, tuple) and all(_is_a(each, inner[0]) for each in value)
    if outer is dict:
        return isinstance(value, dict) and all(_is_a(each, inner[1]) for each in value.values())
    if kind in (int, float):
        return isinstance(value, kind | int) and abs(value) < _LARGEST
    if type(value) is kind and is_dataclass(value):
        as_declared(value)
    return kind is Any or isinstance(value, kind)
