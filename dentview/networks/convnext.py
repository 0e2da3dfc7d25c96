"""A ConvNeXt-atto encoder, written out because importing timm takes seconds."""

from torch import Tensor, nn
from torch.nn import functional

WIDTHS = (40, 80, 160, 320)
DEPTHS = (2, 2, 6, 2)


class ChannelNorm(nn.LayerNorm):
    def __init__(self, width: int) -> None:
        super().__init__(width, eps=1e-6)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = nn.Conv2d(width, width, 7, padding=3, groups=width)
        self.norm = nn.LayerNorm(width, eps=1e-6)
        self.expand = nn.Linear(width, 4 * width)
        self.project = nn.Linear(4 * width, width)
        self.skipped_share = 0.0

    def forward(self, features: Tensor) -> Tensor:
        mixed = self.norm(self.mix(features).permute(0, 2, 3, 1))
        change: Tensor = self.project(functional.gelu(self.expand(mixed)))
        if self.training and self.skipped_share:
            change = change * functional.dropout(change.new_ones(len(change), 1, 1, 1), self.skipped_share)
        return features + change.permute(0, 3, 1, 2)


class Encoder(nn.Module):
    """Returns features at 1/4, 1/8, 1/16 and 1/32 of the input's size."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.stages = nn.ModuleList()
        for index, (width, depth) in enumerate(zip(WIDTHS, DEPTHS, strict=True)):
            entry: list[nn.Module]
            if index == 0:
                entry = [nn.Conv2d(channels, width, 4, stride=4), ChannelNorm(width)]
            else:
                entry = [ChannelNorm(WIDTHS[index - 1]), nn.Conv2d(WIDTHS[index - 1], width, 2, stride=2)]
            self.stages.append(nn.Sequential(*entry, *(Block(width) for _ in range(depth))))

    def keep_kernels(self) -> None:
        """Learnt 7 x 7 kernels transfer well, and their gradients take a third of a CPU's training time."""
        for block in self.modules():
            if isinstance(block, Block):
                block.mix.requires_grad_(False)

    def skip_blocks(self, most: float) -> None:
        """Stochastic depth: the deeper a block, the more training pictures go past it."""
        blocks = [block for block in self.modules() if isinstance(block, Block)]
        for depth, block in enumerate(blocks):
            block.skipped_share = most * depth / (len(blocks) - 1)

    def forward(self, features: Tensor) -> list[Tensor]:
        pyramid = []
        for stage in self.stages:
            features = stage(features)
            pyramid.append(features)
        return pyramid
