"""The networks that dentview can train and run, and where their weights lie. Needs no torch."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from dentview.domain.errors import DentviewError

SHIPPED = Path(str(files("dentview.resources") / "models"))


@dataclass(frozen=True)
class Recipe:
    caption: str
    steps: int
    batch_size: int
    trainer: str  # "module:function", called with (examples, out, plan)
    reader: str | None = None  # "module:class" of a paper's network, which revises the default network's reading


def _paper(caption: str, steps: int, batch_size: int, trainer: str, reader: str) -> Recipe:
    reader = f"dentview.detection.papers.{trainer.split(':')[0]}:{reader}"
    return Recipe(caption, steps, batch_size, f"dentview.training.papers.{trainer}", reader)


RECIPES = {
    "radiograph": Recipe("Radiograph network", 10000, 8, "dentview.training.radiographs:train"),
    "photo": Recipe("Photo network", 2000, 8, "dentview.training.photos.run:train"),
    "faithful": Recipe("Faithful upscaler", 8000, 16, "dentview.training.upscalers:train_faithful"),
    "srcnn": Recipe("SRCNN upscaler", 1500, 16, "dentview.training.upscalers:train_srcnn"),
    "srgan": Recipe("SRGAN upscaler", 800, 16, "dentview.training.upscalers:train_srgan"),
    "paper-bone-loss": _paper("Bone loss paper's U-Nets", 20000, 2, "bone_loss:train", "BoneLossReader"),
    "paper-caries": _paper("Caries paper's U-CS and U-SS", 40000, 2, "caries:train", "CariesReader"),
    "paper-alexnet": _paper("Positioning paper's AlexNet", 20000, 8, "positioning:train_alexnet", "AlexNetReader"),
    "paper-unet-alexnet": _paper(
        "Positioning paper's U-Net and AlexNet", 20000, 8, "positioning:train_unet_alexnet", "UNetAlexNetReader"
    ),
    "paper-gingivitis": _paper("Gingivitis paper's Faster R-CNN", 20000, 1, "gingivitis:train", "GingivitisReader"),
    "paper-patches": _paper("Super-resolution paper's patch classifiers", 6000, 32, "patches:train", "PatchReader"),
}


def weights_in(folder: Path) -> dict[str, Path]:
    """A model is a folder with the weights of one or more recipes."""
    found = {name: path for name in RECIPES if (path := folder / f"{name}.safetensors").exists()}
    if not found:
        raise DentviewError(f"{folder} is not a model: a weights file such as radiograph.safetensors is missing.")
    return found


def weights_for(name: str, folder: Path) -> Path:
    """What a model lacks is taken from the shipped one."""
    return weights_in(folder).get(name, SHIPPED / f"{name}.safetensors")
