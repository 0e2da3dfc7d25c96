"""The caries paper's U-CS, for caries, and U-SS, for structures."""

from torch import nn

from dentview.domain.marks import STRUCTURES, Label
from dentview.networks.papers.unet import UNet

SIZE = 572
WIDTH = 16
# U-SS's classes. Each is drawn over those before it, so that what remains of a tooth is dentine.
CLASSES = (None, Label.TOOTH, *STRUCTURES)


def build() -> nn.ModuleDict:
    return nn.ModuleDict({"caries": UNet(2, WIDTH, rarity=-3), "structures": UNet(len(CLASSES), WIDTH)})
