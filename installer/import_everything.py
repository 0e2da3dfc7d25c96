"""Run by the bundled Python. It fails if dentview needs something that was left out."""

import importlib
import pkgutil

import dentview

for module in pkgutil.walk_packages(dentview.__path__, "dentview."):
    # Training has an extra of its own, which the installers do not carry.
    if not module.name.startswith(("dentview.training.", "dentview.__main__")):
        importlib.import_module(module.name)
