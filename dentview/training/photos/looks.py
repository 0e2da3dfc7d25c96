"""Changes to how a mouth looks: another camera, pigment, inflammation, and lips over the gums."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from dentview.networks.photo_layout import HEIGHT, WIDTH, against_teeth
from dentview.training.photos.scenes import Scene, random_skin
from dentview.training.sensors import smooth_noise

_Y, _X = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)


def _soft_tissue(pixels: NDArray[Any]) -> NDArray[Any]:
    red, green, _ = against_teeth(pixels) + 0.05
    return np.asarray(np.clip((red / green - 1.15) * 7, 0, 1))


def _tinted(pixels: NDArray[Any], amount: NDArray[Any], factors: NDArray[Any]) -> NDArray[Any]:
    changed = pixels * (1 + amount[..., None] * (factors - 1).astype(np.float32))
    return np.asarray(np.minimum(changed, 255), np.uint8)


def with_pigment(scene: Scene, random: np.random.Generator) -> Scene:
    """Melanin darkens and browns the gum in patches, and changes no grade."""
    patches = smooth_noise(int(random.integers(5, 16)), WIDTH, HEIGHT, random) + random.uniform(-0.3, 1)
    brown = random.uniform(0.45, 0.75) * np.array([1, random.uniform(1.05, 1.2), random.uniform(1, 1.2)])
    return replace(scene, pixels=_tinted(scene.pixels, np.clip(patches, 0, 1) * _soft_tissue(scene.pixels), brown))


def with_inflammation(scene: Scene, random: np.random.Generator) -> Scene:
    """A stretch of gum is reddened, because clearly inflamed sites are rare."""
    sites = np.flatnonzero((scene.kinds > 0) & (scene.values >= 0))
    if not len(sites):
        return scene
    distances = np.linalg.norm((scene.centres[sites] - scene.centres[random.choice(sites)]) * [1, 2.5], axis=1)
    chosen = sites[np.argsort(distances)[: random.integers(1, 7)]]
    amount = np.zeros((HEIGHT, WIDTH), np.float32)
    for box, (x, y) in zip(scene.boxes[chosen], scene.centres[chosen], strict=True):
        across, down = (0.5 * (box[2:] - box[:2])).tolist()
        cv2.ellipse(amount, (int(x), int(y)), (int(across), int(down)), 0, 0, 360, (1,), -1)
    strength = random.uniform(0.2, 0.45)
    amount = cv2.GaussianBlur(amount, (0, 0), random.uniform(3, 6)) * _soft_tissue(scene.pixels)
    values, doubtful = scene.values.copy(), scene.doubtful.copy()
    values[chosen], doubtful[chosen] = np.maximum(values[chosen], 2), strength < 0.28
    redder = 1 - strength * np.array([random.uniform(0, 0.3), 1, random.uniform(0.7, 1)])
    return replace(scene, pixels=_tinted(scene.pixels, amount, redder), values=values, doubtful=doubtful)


def behind_lips(scene: Scene, random: np.random.Generator, opening: tuple[float, float] = (0.55, 1.15)) -> Scene:
    """A smile: lips hide some or all of the gum, and those sites go."""
    crowns = scene.crowns
    if len(crowns) < 6:
        return scene
    low, high = crowns[:, :2].min(0), crowns[:, 2:].max(0)
    (x, y), (across, down) = (low + high) / 2, (high - low) / 2
    above, below = down * random.uniform(*opening, 2)
    reach = np.hypot((_X - x) / (across * random.uniform(1.2, 1.7)), (_Y - y) / np.where(y > _Y, above, below))
    skin = random_skin(random)
    lip = skin * np.array([1, 0.68, 0.8]) * random.uniform(0.7, 1)
    face = lip + np.clip((reach - random.uniform(1.5, 2)) * 8, 0, 1)[..., None] * (skin - lip)
    creases = cv2.resize(random.standard_normal((6, 120), np.float32), (WIDTH, HEIGHT))
    shading = (1 - 0.45 * np.exp(-(((reach - 1) * 9) ** 2))) * (1 + 0.04 * creases)
    cover = np.clip((reach - 1) * 40, 0, 1)[..., None]
    pixels = np.clip((scene.pixels + cover * (face - scene.pixels)) * shading[..., None], 0, 255).astype(np.uint8)
    columns, rows = np.minimum(scene.centres, [WIDTH - 1, HEIGHT - 1]).astype(int).T
    return replace(scene, pixels=pixels).keeping(reach[rows, columns] < np.where(scene.kinds > 0, 0.92, 1.1))


def random_camera(pixels: NDArray[Any], random: np.random.Generator) -> NDArray[Any]:
    """White balance and exposure cancel in the input unless they clip, so the rest matters more."""
    gains = np.exp(random.normal(0, 0.09, 3) + random.normal(-0.08, 0.16))
    gammas = np.exp(random.normal(0, 0.13) + random.normal(0, 0.025, 3))
    curves = np.minimum(255 * np.linspace(0, 1, 256)[:, None] ** gammas * gains, 255)
    saturation = np.exp(random.normal(0, 0.14))
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.55, 0.15]) + random.normal(0, 0.012, (3, 3))
    pixels = cv2.LUT(cv2.transform(pixels, mixing), curves.astype(np.uint8)[None])
    if random.random() < 0.4:
        light = 1 + 0.1 * smooth_noise(3, WIDTH, HEIGHT, random)
        pixels = cv2.multiply(pixels, cv2.merge([light] * 3), dtype=cv2.CV_8U)
    treatment = random.random()
    if treatment < 0.25:
        return cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.4, 1.3))
    if treatment < 0.5:
        sharpening = random.uniform(0.3, 1.2)
        return cv2.addWeighted(pixels, 1 + sharpening, cv2.GaussianBlur(pixels, (0, 0), 1.0), -sharpening, 0)
    if treatment < 0.6:
        return cv2.add(pixels, random.uniform(2, 7) * random.standard_normal(pixels.shape, np.float32), dtype=cv2.CV_8U)
    return pixels
