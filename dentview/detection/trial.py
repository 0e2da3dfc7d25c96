"""Loads a network as its users do, to see that it works."""

from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import torch

from dentview.detection.photos.detector import PhotoDetector
from dentview.networks import layout
from dentview.networks.catalogue import RECIPES, weights_for
from dentview.networks.devices import best_device
from dentview.networks.runner import RadiographRunner
from dentview.networks.upscalers import NETWORKS, UpscalerRunner
from dentview.networks.weights import read_weights

ESSENTIAL = ("radiograph", "photo", *NETWORKS)  # the others are tried where their weights are present


def device_in_words() -> str:
    device = best_device()
    return f"{device.caption}, {str(device.precision).removeprefix('torch.')}, torch {torch.__version__}"


def try_network(name: str, models: Path) -> str:
    path = weights_for(name, models)
    version = read_weights(path)[1]
    blank = np.zeros((layout.INPUT_SIZE, layout.INPUT_SIZE), np.float32)
    if name == "radiograph":
        RadiographRunner(models).read(blank, 0)
    elif name == "photo":
        PhotoDetector(models)
    elif name in NETWORKS:
        UpscalerRunner(name, models).residual(blank[:16, :16], 2)
    elif reader := RECIPES[name].reader:
        resolve_name(reader)(path, None)
    else:
        return f"its weights are whole, version {version}"
    return f"loads, version {version}"
