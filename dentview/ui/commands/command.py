"""One entry of a menu."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Command:
    name: str  # unique among all menus
    run: Callable[[], object]
    key: str = ""
    icon: str = ""
    needs: Callable[[], object] = lambda: True
    checked: Callable[[], bool] | None = None
    borrows_key: bool = False  # from another command, for as long as this one is enabled


Entries = list[Command | tuple[str, list[Command]] | None]  # a tuple is a submenu, None separates
