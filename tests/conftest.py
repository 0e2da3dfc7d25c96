import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pytest

from dentview.services.locations import shipped_models
from dentview.workspace.store import Workspace
from tests.support.driver import Driver


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch, qapp):
    """No test touches the real workspace, or makes a Qt application that cannot show windows."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_DATA_HOME", str(home))
    return home


@pytest.fixture
def workspace(tmp_path):
    with Workspace.open(tmp_path / "workspace") as opened:
        yield opened


@pytest.fixture(scope="session")
def detector():
    from dentview.detection.detector import Detector

    return Detector(shipped_models())


@pytest.fixture
def open_window(qtbot, tmp_path):
    """Opens real windows, and fails the test if one leaves a thread running."""
    drivers = []

    def opened(folder=None, models=None):
        drivers.append(Driver(qtbot, folder or tmp_path / "workspace", models))
        return drivers[-1]

    yield opened
    for driver in drivers:
        driver.dispose()


@pytest.fixture
def app(open_window):
    return open_window()
