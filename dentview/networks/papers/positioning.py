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
    if segmenting:
        networks["unet"] = UNet(3, UNET_WIDTH)
    return networks
