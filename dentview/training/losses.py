"""The loss of each head of the radiograph network."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from dentview.networks.layout import MAPS, POINT_SIGMA, SUMMARY

Batch = dict[str, Tensor]
_USUAL_POINT_MASS = 16 * 2 * math.pi * POINT_SIGMA**2  # sixteen landmarks in a picture


def entropy(logits: Tensor, truth: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")


def dice(probability: Tensor, truth: Tensor) -> Tensor:
    """One loss per channel, pooled over the batch; zero where soft maps agree."""
    axes = (0, 2, 3)
    return ((probability - truth) ** 2).sum(axes) / ((probability**2 + truth**2).sum(axes) + 20)


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1)


def _class_loss(logits: Tensor, truth: Tensor) -> Tensor:
    smoothed = 0.95 * truth + 0.05 * truth.mean(1, keepdim=True)
    return -(smoothed * logits.log_softmax(1)).sum() / (truth.sum() + 1)


def _caries_loss(logits: Tensor, truth: Tensor, known: Tensor, weights: Tensor) -> Tensor:
    probability = logits.sigmoid() * known
    lesion_free = (truth.amax((1, 2, 3)) == 0).float()
    # Lee et al. penalise whatever is predicted on a picture that has no caries.
    penalty = (probability.square().mean((1, 2, 3)) * lesion_free).mean()
    surprise = (entropy(logits, truth) * known * weights).mean()
    return 8 * surprise + 0.5 * dice(probability, truth).sum() + 10 * penalty


def head_losses(maps: Tensor, summary: Tensor, batch: Batch) -> dict[str, Tensor]:
    found = {name: maps[:, part].float() for name, part in MAPS.items()}
    truth = {name: batch["maps"][:, part] for name, part in MAPS.items()}
    points_known = batch["points_known"][:, None, None, None]
    in_tooth = (truth["core"] > 0.15).float()

    def area_loss(name: str) -> Tensor:
        surprise = entropy(found[name], truth[name]).mean((0, 2, 3))
        return (1.5 * surprise + 0.5 * dice(found[name].sigmoid(), truth[name])).sum()

    point_entropy = (entropy(found["points"], truth["points"]) * points_known).sum((1, 2, 3)).mean()
    point_dice = dice(found["points"].sigmoid() * points_known, truth["points"] * points_known).mean()
    centre_error = functional.smooth_l1_loss(found["centre"], truth["centre"], reduction="none", beta=0.1)
    jaw_error = entropy(found["upper"], (truth["upper"] > 0).float())
    return {
        "areas": area_loss("areas") + 0.3 * area_loss("overlap"),
        "core": 2 * area_loss("core") + 0.5 * weighted_mean(centre_error, in_tooth),
        "points": point_entropy / _USUAL_POINT_MASS + 2 * point_dice,
        "caries": _caries_loss(found["caries"], truth["caries"], batch["caries_known"], batch["caries_weights"]),
        "type": 0.3 * _class_loss(found["position"], truth["position"])
        + 0.2 * weighted_mean(jaw_error, truth["upper"].abs()),
        "contact": 0.2 * _class_loss(found["contact"], truth["contact"]),
        "summary": _summary_loss(summary.float(), batch["summary"], batch["summary_known"]),
    }


def _summary_loss(found: Tensor, truth: Tensor, known: Tensor) -> Tensor:
    view, stretch = SUMMARY["view"], SUMMARY["stretch"]
    flags = slice(view.stop, stretch.start)
    errors = torch.cat([entropy(found[:, flags], truth[:, flags]), 3 * (found - truth)[:, stretch].abs()], 1)
    view_loss = functional.cross_entropy(found[:, view], truth[:, view], label_smoothing=0.01)
    return 0.25 * view_loss + 0.2 * (errors * known[:, view.stop :]).sum(1).mean()
