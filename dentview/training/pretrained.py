"""What the encoder starts from."""

from typing import Any

import torch

from dentview.networks.convnext import Encoder
from dentview.training.run import Plan

ENCODER_NAME = "convnext_atto.d2_in1k"


def prepare_encoder(encoder: Encoder, channels: int, plan: Plan, resumes: bool) -> None:
    if plan.pretrained and not (resumes or plan.start_from):
        _load_pretrained(encoder, channels)
    if plan.pretrained or plan.start_from:
        encoder.keep_kernels()


def _load_pretrained(encoder: Encoder, channels: int) -> None:
    import timm

    published: Any = timm.create_model(ENCODER_NAME, pretrained=True, in_chans=channels)
    stages: Any = encoder.stages
    with torch.no_grad():
        for index, (ours, theirs) in enumerate(zip(stages, published.stages, strict=True)):
            ours[:2].load_state_dict((theirs.downsample if index else published.stem).state_dict())
            for block, source in zip(ours[2:], theirs.blocks, strict=True):
                block.mix.load_state_dict(source.conv_dw.state_dict())
                block.norm.load_state_dict(source.norm.state_dict())
                block.expand.weight.copy_(source.mlp.fc1.weight.flatten(1))
                block.expand.bias.copy_(source.mlp.fc1.bias)
                # Their per-channel scale folds into the projection.
                block.project.weight.copy_(source.mlp.fc2.weight.flatten(1) * source.gamma[:, None])
                block.project.bias.copy_(source.mlp.fc2.bias * source.gamma)
