import pytest

from dentview.workspace.store import Workspace
from tests.support.drawn import saved
from tests.support.exchange import filed, reviewed, sensor_dataset


@pytest.fixture
def other(tmp_path):
    """The workspace at another chair."""
    with Workspace.open(tmp_path / "other") as opened:
        yield opened


@pytest.fixture
def document(workspace, tmp_path, qapp):
    """A filed radiograph that a model has read and a dentist has worked on. A report needs Qt's application."""
    return reviewed(workspace, filed(workspace, saved(sensor_dataset(), tmp_path / "molars.dcm")))
