"""The network that finds, numbers and grades the front teeth and their gums in a photograph."""

import torch
from torch import Tensor, nn

from dentview.networks.convnext import WIDTHS, Block, ChannelNorm, Encoder
from dentview.networks.photo_layout import MAP_CHANNELS, SUMMARY_CHANNELS
from dentview.networks.radiograph import Rise, convolution


class PhotoNetwork(nn.Module):
    """Takes RGB as shares of the teeth's own colour."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder(channels=3)
        self.top = ChannelNorm(WIDTHS[3])
        self.context = nn.Sequential(nn.Linear(WIDTHS[3], 256), nn.GELU())
        self.summary = nn.Linear(256, SUMMARY_CHANNELS)
        self.broadcast = nn.Linear(256, WIDTHS[3])
        # Ratios of colours show redness whatever the shading, and the encoder was not taught them.
        self.colour = nn.Sequential(*convolution(3, 24, 4, stride=4), *convolution(24, 48, 3, stride=2))
        self.rises = nn.ModuleList([Rise(WIDTHS[3], WIDTHS[2], 128), Rise(128, WIDTHS[1] + 48, 96)])
        self.along_arch = Block(128)
        self.refine = convolution(96, 96, 3)
        self.maps = nn.Conv2d(96, MAP_CHANNELS, 1)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        _, eighth, sixteenth, top = self.encoder((pictures - 0.65) * 3.5)
        top = self.top(top)
        context = self.context(top.mean((2, 3)))
        red, green, blue = (pictures + 0.08).log().unbind(1)
        ratios = torch.stack([3 * (red - green), 5 * (green - blue), green], 3).permute(0, 3, 1, 2)
        features = self.along_arch(self.rises[0](top + self.broadcast(context)[:, :, None, None], sixteenth))
        features = self.rises[1](features, torch.cat([eighth, self.colour(ratios)], 1))
        return self.maps(features + self.refine(features)), self.summary(context)
