"""The bone loss paper's three networks."""

from torch import nn

from dentview.networks.papers.unet import UNet

SIZE = 320
CEJ_WIDTH = 8
ENCODER = "tu-resnet34.a1_in1k"


def build(pretrained: bool = False) -> nn.ModuleDict:
    from segmentation_models_pytorch import Unet

    weights = "imagenet" if pretrained else None
    areas = {name: Unet(ENCODER, encoder_weights=weights, in_channels=1) for name in ("bone", "tooth")}
    return nn.ModuleDict({**areas, "cej": UNet(1, CEJ_WIDTH, kernel=7, rarity=-2)})
