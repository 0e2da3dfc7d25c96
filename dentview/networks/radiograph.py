"""One network with every head that a radiograph needs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dentview.networks.convnext import WIDTHS, ChannelNorm, Encoder
from dentview.networks.layout import MAP_CHANNELS, STRIDE, SUMMARY_CHANNELS


def convolution(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=(kernel - stride + 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Rise(nn.Module):
    """Doubles the resolution and merges the encoder's features of that size."""

    def __init__(self, below: int, beside: int, width: int) -> None:
        super().__init__()
        self.below = nn.Conv2d(below, 4 * width, 1, bias=False)
        self.beside = nn.Sequential(nn.Conv2d(beside, width, 1, bias=False), nn.BatchNorm2d(width))
        self.merge = convolution(width, width, 3)

    def forward(self, below: Tensor, beside: Tensor) -> Tensor:
        merged: Tensor = self.merge(functional.pixel_shuffle(self.below(below), 2) + self.beside(beside))
        return merged


class RadiographNetwork(nn.Module):
    """Takes standardised squares and the log of each picture's width over its height."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder(channels=1)
        self.top = ChannelNorm(WIDTHS[3])
        self.context = nn.Sequential(nn.Linear(2 * WIDTHS[3] + 1, 256), nn.GELU())
        self.summary = nn.Linear(256, SUMMARY_CHANNELS)
        self.broadcast = nn.Linear(256, WIDTHS[3])
        # The encoder's first layer normalises brightness away, and the structures need it.
        self.detail = nn.Conv2d(1, 24, 2 * STRIDE, stride=STRIDE, padding=STRIDE // 2)
        self.rises = nn.ModuleList(
            [Rise(WIDTHS[3], WIDTHS[2], 160), Rise(160, WIDTHS[1], 96), Rise(96, WIDTHS[0] + 24, 64)]
        )
        self.refine = convolution(64, 64, 3)
        self.maps = nn.Conv2d(64, MAP_CHANNELS, 1)

    def forward(self, pictures: Tensor, log_aspects: Tensor) -> tuple[Tensor, Tensor]:
        *pyramid, top = self.encoder(pictures)
        top = self.top(top)
        pooled = [top.mean((2, 3)), (top.square().mean((2, 3)) + 1e-3).sqrt(), 4 * log_aspects[:, None].to(top.dtype)]
        context = self.context(torch.cat(pooled, 1))
        features = top + self.broadcast(context)[:, :, None, None]
        pyramid[0] = torch.cat([pyramid[0], self.detail(pictures)], 1)
        for rise, beside in zip(self.rises, reversed(pyramid), strict=True):
            features = rise(features, beside)
        return self.maps(features + self.refine(features)), self.summary(context)
