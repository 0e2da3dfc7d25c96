"""Loads Qt's plug-ins without starting an application, which would abort if a library were missing."""

import sys

from PySide6.QtCore import QPluginLoader, qVersion

from dentview.domain.errors import DentviewError

_SCREEN = {"win32": "platforms/qwindows", "darwin": "platforms/qcocoa"}.get(sys.platform, "platforms/qxcb")
_PLUGINS = {"screen": _SCREEN, "reports": "platforms/qoffscreen", "icons": "iconengines/qsvgicon"}


def load_plugin(purpose: str) -> str:
    from PySide6 import QtNetwork, QtWidgets  # noqa: F401

    loader = QPluginLoader(_PLUGINS[purpose])
    if not loader.load():
        raise DentviewError(loader.errorString())
    return f"{_PLUGINS[purpose]} loads, Qt {qVersion()}"
