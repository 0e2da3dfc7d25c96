"""Trains the super-resolution networks."""

import fnmatch
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from dentview.domain.marks import View, view_of
from dentview.networks.upscalers import NETWORKS, bicubic
from dentview.training.examples import load_examples
from dentview.training.patches import Patches
from dentview.training.run import Recipe, Run

PATCH_SIDES = {"faithful": 32, "srcnn": 12, "srgan": 16}  # before enlarging
RATES = {"faithful": 2e-3, "srcnn": 1.5e-3, "srgan": 1e-3}
ADVERSARIAL_SHARE = 0.2  # the last steps of SRGAN; before them it learns the pixels alone
ADVERSARIAL_WEIGHT = 0.1


def train_upscaler(method: str, data: Path, out: Path, recipe: Recipe, leave_out: Sequence[str] = ()) -> Path:
    """`leave_out` holds patterns of file names, for pictures that were already enlarged once."""
    examples = [each for each in load_examples(data) if not each.is_left_out and view_of(each.marks) is not View.PHOTO]
    kept = [each for each in examples if not any(fnmatch.fnmatch(PurePath(each.name).name, p) for p in leave_out)]
    patches, run = Patches([example.grey for example in kept], recipe.seed), Run(out, method, recipe)
    generator = NETWORKS[method]()
    parts = nn.ModuleDict({"generator": generator} | ({"critic": _discriminator()} if method == "srgan" else {}))
    run.begin(parts, generator, {"critic": 3e-4, "": RATES[method]})
    content = _content_features(recipe.pretrained).to(run.place) if method == "srgan" else None
    for step in tqdm(range(run.done, recipe.steps), initial=run.done, total=recipe.steps, unit="step"):
        factor = 2 if step % 4 == 3 else 4
        batch = patches.batch(step, recipe.batch_size, PATCH_SIDES[method], factor)
        low, missing = (torch.from_numpy(values).to(run.place) for values in batch)
        with run.autocast():
            residual = generator(low, factor)
        # Patches are drawn by their error already, so each counts by its root mean square.
        losses = {"pixels": ((255 * (residual - missing)).square().mean((1, 2, 3)) + 0.01).sqrt().mean()}
        if content and step >= (1 - ADVERSARIAL_SHARE) * recipe.steps:
            with run.autocast():
                losses |= _adversarial_losses(parts["critic"], content, bicubic(low, factor), residual, missing)
            losses["critic"].backward(inputs=list(parts["critic"].parameters()), retain_graph=True)  # type: ignore[no-untyped-call]
        own = torch.stack([loss for name, loss in losses.items() if name != "critic"]).sum()
        own.backward(inputs=list(generator.parameters()))  # type: ignore[no-untyped-call]
        run.step(losses)
    return run.weights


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
