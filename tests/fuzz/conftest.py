import json
from contextlib import contextmanager

import pytest

from dentview.exchange.findings_table import image_data
from dentview.services.exchange.selection import all_images
from dentview.services.overlays import LAYERS, overlay
from dentview.services.session import Session
from dentview.workspace.store import Workspace
from tests.support.exchange import filed, reviewed, write_picture
from tests.support.mutations import fresh_copy


@pytest.fixture
def marked(tmp_path):
    """A workspace with one reviewed image, and that image's document."""
    with Workspace.open(tmp_path / "marked") as source:
        yield source, reviewed(source, filed(source, write_picture(tmp_path / "picture" / "a.png")))


@pytest.fixture
def receiving(tmp_path):
    """Opens a workspace that has the image unmarked. Whatever is let in must then be fit to show."""
    with Workspace.open(tmp_path / "unmarked") as template:
        filed(template, write_picture(tmp_path / "picture" / "a.png"))

    @contextmanager
    def opened():
        with Workspace.open(fresh_copy(template.folder)) as workspace:
            workspace.database.rows("PRAGMA synchronous = OFF")
            try:
                yield workspace
            finally:
                for record in all_images(workspace):
                    findings = Session(workspace).document(record).findings
                    json.dumps(image_data(record.name, findings), allow_nan=False)
                    overlay(findings, frozenset(LAYERS))

    return opened
