"""What one check found."""

from collections.abc import Callable
from dataclasses import dataclass

from dentview.domain.errors import DentviewError

REINSTALL = "Install dentview again."


@dataclass(frozen=True)
class Check:
    part: str
    name: str
    finding: str
    remedy: str | None = None  # only for what is broken

    @property
    def ok(self) -> bool:
        return self.remedy is None


def tried(part: str, name: str, trial: Callable[[], str], remedy: str = REINSTALL) -> Check:
    try:
        return Check(part, name, trial())
    except DentviewError as error:
        return Check(part, name, str(error), remedy)
    except Exception as error:  # a broken library fails in any way, and the other checks must still run
        return Check(part, name, f"{type(error).__name__}: {error}", remedy)
