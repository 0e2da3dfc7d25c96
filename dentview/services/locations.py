"""Where dentview keeps and finds things."""

from importlib.resources import files
from pathlib import Path

import platformdirs

from dentview.networks.catalogue import SHIPPED


def resource(name: str) -> Path:
    return Path(str(files("dentview.resources") / name))


def shipped_models() -> Path:
    return SHIPPED


def own_folder() -> Path:
    return platformdirs.user_data_path("dentview", appauthor=False)


def default_workspace() -> Path:
    return own_folder() / "workspace"


def demo_workspace() -> Path:
    """Apart from the real one, so that the drawn patient never stands among real ones."""
    return own_folder() / "demo"
