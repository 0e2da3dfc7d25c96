"""The positioning paper's AlexNet, alone or behind a U-Net."""

from torch import nn

from dentview.networks.papers.unet import UNet

SIZE = 320
UNET_SIZE = 256
UNET_WIDTH = 16
TARGET, NEIGHBOURS = 1, 2  # the U-Net's classes, after the background


def build(segmenting: bool) -> nn.ModuleDict:
    """AlexNet's second class is the incorrect one."""
    from torchvision.models import alexnet

    networks = nn.ModuleDict({"alexnet": alexnet(num_classes=2)})
    for layer in networks.modules():
        if isinstance(layer, nn.Conv2d):  # with torch's default start, almost no signal reaches the last layer
            nn.init.kaiming_normal_(layer.weight)
    if segmenting:
        networks["unet"] = UNet(3, UNET_WIDTH)
    return networks
