"""Trains the super-resolution networks."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from dentview.domain.marks import View, view_of
from dentview.networks.upscalers import NETWORKS, bicubic
from dentview.training.examples import Example
from dentview.training.optimiser import Optimiser
from dentview.training.patches import Patches
from dentview.training.run import Plan, Run

PATCH_SIDES = {"faithful": 32, "srcnn": 12, "srgan": 16}  # before enlarging
RATES = {"faithful": 2e-3, "srcnn": 1.5e-3, "srgan": 1e-3}
ADVERSARIAL_SHARE = 0.2  # the last steps of SRGAN; before them it learns the pixels alone
ADVERSARIAL_WEIGHT = 0.1


def _train(method: str, examples: Sequence[Example], out: Path, plan: Plan) -> None:
    kept = [example for example in examples if view_of(example.marks) is not View.PHOTO]
    patches, run = Patches([example.grey for example in kept], plan.seed), Run(out, method, plan)
    generator = NETWORKS[method]()
    parts = nn.ModuleDict({"generator": generator} | ({"critic": _discriminator()} if method == "srgan" else {}))
    run.begin(
        parts,
        generator,
        partial(Optimiser, rates={"critic": 3e-4, "": RATES[method]}, fine_tuning=bool(plan.start_from)),
    )
    content = _content_features(plan.pretrained).to(run.place) if method == "srgan" else None
    for step in run.steps():
        factor = 2 if step % 4 == 3 else 4
        batch = patches.batch(step, plan.batch_size, PATCH_SIDES[method], factor)
        low, missing = (torch.from_numpy(values).to(run.place) for values in batch)
        with run.autocast():
            residual = generator(low, factor)
        # Patches are drawn by their error already, so each counts by its root mean square.
        losses = {"pixels": ((255 * (residual - missing)).square().mean((1, 2, 3)) + 0.01).sqrt().mean()}
        if content and run.progress >= 1 - ADVERSARIAL_SHARE:
            with run.autocast():
                losses |= _adversarial_losses(parts["critic"], content, bicubic(low, factor), residual, missing)
            losses["critic"].backward(inputs=list(parts["critic"].parameters()), retain_graph=True)
        own = torch.stack([loss for name, loss in losses.items() if name != "critic"]).sum()
        own.backward(inputs=list(generator.parameters()))  # type: ignore[no-untyped-call]
        run.step(losses)


train_faithful, train_srcnn, train_srgan = (partial(_train, method) for method in ("faithful", "srcnn", "srgan"))


def _discriminator() -> nn.Sequential:
    layers: list[nn.Module] = [nn.Conv2d(1, 32, 3, padding=1), nn.LeakyReLU(0.2)]
    for inputs, outputs, stride in (
        (32, 32, 2),
        (32, 64, 1),
        (64, 64, 2),
        (64, 128, 1),
        (128, 128, 2),
        (128, 256, 1),
        (256, 256, 2),
    ):
        layers += [nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.LeakyReLU(0.2)]
    return nn.Sequential(
        *layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(256, 256), nn.LeakyReLU(0.2), nn.Linear(256, 1)
    )


def _content_features(pretrained: bool) -> nn.Module:
    """VGG up to its second block's second convolution."""
    import timm

    vgg: Any = timm.create_model("vgg16.tv_in1k", pretrained=pretrained, in_chans=1)
    features: nn.Module = vgg.features[:9].requires_grad_(False).to(memory_format=torch.channels_last)
    return features


def _adversarial_losses(
    critic: nn.Module, content: nn.Module, base: Tensor, residual: Tensor, missing: Tensor
) -> dict[str, Tensor]:
    made, real = (4 * (base + detail) - 2 for detail in (residual, missing))
    both = torch.cat([made, real])
    # The critic sees fine detail only: in reduced precision, brightness would drown it.
    detail = 16 * (both - functional.avg_pool2d(both, 5, 1, 2, count_include_pad=False))
    judged_made, judged_real = critic(detail).float().chunk(2)
    return {
        "content": 4 * functional.mse_loss(content(made).float(), content(real).float()).sqrt(),
        "adversarial": ADVERSARIAL_WEIGHT * functional.softplus(-judged_made).mean(),
        "critic": functional.softplus(judged_made).mean() + functional.softplus(-judged_real).mean(),
    }
