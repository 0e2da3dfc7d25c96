"""Pictures that are no intraoral radiograph, so that the network learns to say so."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from dentview.imaging.display import as_grey
from dentview.training.examples import Example
from dentview.training.sensors import smooth_noise

_SIZE = 448
_LIBRARY_PICTURES = (
    "astronaut brick camera cell chelsea clock coffee coins grass gravel horse hubble_deep_field "
    "immunohistochemistry microaneurysms moon page retina rocket shepp_logan_phantom text checkerboard"
)


def library_pictures() -> list[NDArray[Any]]:
    import skimage

    return [skimage.img_as_ubyte(getattr(skimage.data, name)()) for name in _LIBRARY_PICTURES.split()]


def random_negative(
    radiographs: Sequence[Example],
    photos: Sequence[Example],
    library: Sequence[NDArray[Any]],
    random: np.random.Generator,
) -> NDArray[Any]:
    kind = random.choice(7, p=[0.13, 0.2, 0.12, 0.17, 0.24, 0.07, 0.07])
    if kind == 0 and photos:
        return photos[int(random.integers(len(photos)))].grey
    if kind <= 1:
        return as_grey(library[int(random.integers(len(library)))])
    if kind == 2:
        return _mosaic(radiographs, random)
    if kind == 3:
        return _panoramic(radiographs, random)
    if kind == 4:
        return _body_film(random)
    if kind == 5:
        return np.asarray(255 - radiographs[int(random.integers(len(radiographs)))].grey)
    cloud = smooth_noise(int(2 ** random.uniform(1, 8.5)), _SIZE, _SIZE, random)
    return np.asarray(np.clip(random.uniform(0, 255) + random.uniform(0, 50) * cloud, 0, 255), np.uint8)


def _tiles(radiographs: Sequence[Example], rows: int, columns: int, gap: int, random: np.random.Generator) -> Any:
    def tile() -> NDArray[Any]:
        grey = radiographs[int(random.integers(len(radiographs)))].grey
        return np.pad(cv2.resize(grey, (_SIZE // columns, _SIZE // rows), interpolation=cv2.INTER_AREA), gap)

    return np.block([[tile() for _ in range(columns)] for _ in range(rows)])


def _mosaic(radiographs: Sequence[Example], random: np.random.Generator) -> NDArray[Any]:
    rows, columns, gap = random.integers([2, 3, 0], [5, 8, 8]).tolist()
    return np.asarray(_tiles(radiographs, rows, columns, gap, random))


def _panoramic(radiographs: Sequence[Example], random: np.random.Generator) -> NDArray[Any]:
    """A smiling band of small teeth across a drawn skull."""
    band = _tiles(radiographs, int(random.integers(1, 3)), int(random.integers(4, 8)), 0, random)
    y, x = (np.mgrid[:_SIZE, :_SIZE] / _SIZE - 0.5).astype(np.float32)
    across = x / random.uniform(0.55, 0.85)
    down = (y - 0.08 + random.uniform(0.2, 0.9) * x**2) / random.uniform(0.35, 0.55)
    teeth = cv2.remap(band, (across + 0.5) * band.shape[1], (down + 0.5) * band.shape[0], cv2.INTER_LINEAR)
    weight = np.clip(8 * (0.5 - np.maximum(np.abs(across), np.abs(down))), 0, 1)
    return np.asarray(weight * teeth + (1 - weight) * _body_film(random), np.uint8)


def _body_film(random: np.random.Generator) -> NDArray[Any]:
    """Soft tissue with shafts, joints and ribs laid over each other."""
    film = 1.2 / (1 + np.exp(-2 * smooth_noise(int(random.integers(3, 6)), _SIZE, _SIZE, random)))
    for _ in range(random.integers(2, 9)):
        bone = np.zeros((_SIZE, _SIZE), np.float32)
        start, end = random.integers(0, _SIZE, (2, 2)).tolist()
        thickness = int(random.integers(8, 70))
        if random.random() < 0.35:
            axes = random.integers(50, 200, 2).tolist()
            for rib in range(-4, 5):
                cv2.ellipse(bone, (start[0], start[1] + 42 * rib), axes, 0, 180, 360, (0.5,), 6 + thickness // 5)
        else:
            cv2.line(bone, start, end, (1.0,), thickness)
            cv2.line(bone, start, end, (0.6,), max(1, thickness // 2))
            cv2.circle(bone, end, int(thickness * random.uniform(0.5, 1)), (0.8,), -1)
        film += random.uniform(0.15, 0.7) * cv2.GaussianBlur(bone, (0, 0), random.uniform(0.8, 3))
    film *= 1 + random.uniform(0, 0.05) * smooth_noise(int(random.integers(30, 200)), _SIZE, _SIZE, random)
    return np.asarray(np.clip(255 * film / film.max(), 0, 255), np.uint8)
