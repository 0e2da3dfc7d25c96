"""Real images and published values, where a folder named shared stands beside the clone."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"
DATA = SHARED / "data"
FORMATS = DATA / "formats"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the real images are not here")
