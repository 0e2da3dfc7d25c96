"""The bone loss paper's three networks."""

from torch import nn

from dentview.networks.papers.unet import UNet

SIZE = 256
CEJ_WIDTH = 8
ENCODER = "tu-resnet34.a1_in1k"


def build(pretrained: bool = False) -> nn.ModuleDict:
    from segmentation_models_pytorch import Unet

    weights = pretrained or None
    areas = {name: Unet(ENCODER, encoder_weights=weights, in_channels=1) for name in ("bone", "tooth")}
    for network in areas.values():
        _quieten(network.encoder)
    return nn.ModuleDict({**areas, "cej": UNet(1, CEJ_WIDTH, kernel=7, rarity=-2)})


def _quieten(encoder: nn.Module) -> None:
    """ImageNet's variances come near the largest fp16. Each batch norm undoes this scaling, so no output changes."""
    for layer in encoder.modules():
        if isinstance(layer, nn.Conv2d):
            layer.weight.data /= 4
        elif isinstance(layer, nn.BatchNorm2d):
            layer.get_buffer("running_mean").div_(4)
            layer.get_buffer("running_var").div_(16)
            layer.eps /= 16
