"""Each method's version of an image, all at one size and through one window."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from dentview.detection.upscaling import upscale
from dentview.domain.errors import DentviewError
from dentview.imaging.display import to_display
from dentview.imaging.files import FoundFile, find_images, read_image
from dentview.imaging.image import Image, Window, check_size

AS_STORED = (0.0, 255.0)


def _stem(found: FoundFile) -> str:
    return str(PurePosixPath(found.name).with_suffix("")).casefold()


@dataclass(frozen=True)
class Versions:
    computed: tuple[str, ...] = ()
    folders: dict[str, Path] = field(default_factory=dict)  # of ready-made images, by method
    factor: int = 4
    side: int = 0  # of the central square that is shown; 0 for the whole picture

    @property
    def methods(self) -> tuple[str, ...]:
        return (*self.computed, *self.folders)

    @cached_property
    def _ready_made(self) -> dict[tuple[str, str], list[Path]]:
        paths = defaultdict(list)
        for method, folder in self.folders.items():
            for found in find_images([folder]):
                paths[method, _stem(found)].append(found.path)
        return paths

    def of(self, found: FoundFile, models: Path) -> dict[str, Image]:
        """8 bits, by method. Ready-made images are found by the file's name, whatever its extension."""
        ready = {method: self._read(method, found) for method in self.folders}
        original = read_image(found.path) if self.computed else None
        sources, step = [*filter(None, [original]), *ready.values()], self.factor if original else 1
        sizes = {(image.width, image.height) for image in ready.values()}
        sizes |= {(original.width * step, original.height * step)} if original else set()
        if len(sizes) > 1:
            listed = " and ".join(f"{width} x {height}" for width, height in sorted(sizes))
            raise DentviewError(
                f"The versions of {found.name} have {listed} pixels, so their size would tell the method."
            )
        if len({(image.pixels.dtype, image.pixels.ndim) for image in sources}) > 1:
            raise DentviewError(
                f"The versions of {found.name} differ in bit depth or colour, so they cannot share a window."
            )
        window, side = sources[0].window, self.side // step
        versions = {method: _centre(image, window, side, step) for method, image in ready.items()}
        if original is None:
            return versions
        small = _centre(original, window, side, 1)
        try:
            check_size(small.width * step, small.height * step)
        except DentviewError as error:
            raise DentviewError(f"{found.name} cannot be enlarged whole: {error}.") from error
        return {method: upscale(small, method, step, models) for method in self.computed} | versions

    def _read(self, method: str, found: FoundFile) -> Image:
        paths = self._ready_made[method, _stem(found)]
        if len(paths) != 1:
            count = "several images" if paths else "no image"
            raise DentviewError(f"The folder of {method} has {count} named like {found.name}.")
        return read_image(paths[0])


def _centre(image: Image, window: Window, side: int, step: int) -> Image:
    """The central `side` blocks of `step` pixels, so that an enlarged version is cut where its original is."""
    rows, columns = (
        slice(step * ((blocks - side) // 2), step * ((blocks + side) // 2)) if 0 < side < blocks else slice(None)
        for blocks in (image.height // step, image.width // step)
    )
    return replace(image, pixels=to_display(image.pixels[rows, columns], window), window=AS_STORED)
