"""Run by the bundled Python. It fails if dentview needs something that was left out."""

import importlib
import pkgutil

import dentview

# The installers do not carry the train extra.
_FOR_TRAINING = ("matplotlib", "segmentation_models_pytorch", "skimage", "timm", "torchvision")

for module in pkgutil.walk_packages(dentview.__path__, "dentview."):
    try:
        if module.name != "dentview.__main__":
            importlib.import_module(module.name)
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] not in _FOR_TRAINING:
            raise
