"""The plain U-Net that three of the papers use."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

LEVELS = 5


def _block(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for channels in (inputs, outputs):
        layers += [nn.Conv2d(channels, outputs, kernel, padding=kernel // 2, bias=False), nn.BatchNorm2d(outputs)]
        layers.append(nn.ReLU(inplace=True))
    return nn.Sequential(*layers)


class UNet(nn.Module):
    """Padded, so that its maps are as large as the grey picture. `rarity` is the first logit of the last map."""

    def __init__(self, maps: int, width: int, kernel: int = 3, rarity: float = 0) -> None:
        super().__init__()
        widths = [width * 2**level for level in range(LEVELS)]
        self.down = nn.ModuleList(_block(*pair, kernel) for pair in pairwise([1, *widths]))
        self.halve = nn.ModuleList(nn.Conv2d(wide, narrow, 1) for wide, narrow in pairwise(widths[::-1]))
        self.up = nn.ModuleList(_block(wide, narrow, kernel) for wide, narrow in pairwise(widths[::-1]))
        self.exit = nn.Conv2d(width, maps, 1)
        assert self.exit.bias is not None
        nn.init.constant_(self.exit.bias[-1:], rarity)

    def forward(self, picture: Tensor) -> Tensor:
        levels: list[Tensor] = []
        for block in self.down:
            levels.append(block(functional.max_pool2d(levels[-1], 2) if levels else picture))
        features = levels.pop()
        for halve, block in zip(self.halve, self.up, strict=True):
            across = levels.pop()
            features = block(torch.cat([across, functional.interpolate(halve(features), across.shape[-2:])], 1))
        logits: Tensor = self.exit(features)
        return logits
