import struct
import zlib

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest
import shapely
import tifffile

from dentview.domain.errors import DentviewError
from dentview.domain.geometry import overlap_ratio, rings
from dentview.imaging.display import Pyramid, Tone, to_display
from dentview.imaging.files import find_images, read_image
from dentview.imaging.masks import fill, trace
from tests.support.drawn import phantom_image, write_dicom, write_png

DEEP = np.array([[0, 255, 256, 4095, 65535]], np.uint16)


@pytest.mark.parametrize("name", ["deep.png", "deep.tif"])
@pytest.mark.parametrize("channels", [1, 3])
def test_sixteen_bits_are_kept(tmp_path, name, channels):
    cv2.imwrite(str(tmp_path / name), np.dstack([DEEP] * channels))
    assert read_image(tmp_path / name).pixels.tolist() == DEEP.tolist()


def test_a_white_is_zero_tiff_is_inverted(tmp_path):
    tifffile.imwrite(tmp_path / "film.tif", DEEP, photometric="miniswhite", byteorder=">")
    assert read_image(tmp_path / "film.tif").pixels.tolist() == (65535 - DEEP).tolist()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(tmp_path, orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    PIL.Image.fromarray(np.random.default_rng(0).integers(0, 255, (40, 100, 3), np.uint8)).save(
        tmp_path / "a.jpg", exif=exif
    )
    with PIL.Image.open(tmp_path / "a.jpg") as stored:
        assert (read_image(tmp_path / "a.jpg").pixels == np.asarray(PIL.ImageOps.exif_transpose(stored))).all()


@pytest.mark.parametrize("kind", ["PNG", "BMP", "TIFF"])
def test_the_content_decides_the_format_on_any_path(tmp_path, kind):
    path = tmp_path / "Müller" / "é.jpg"
    path.parent.mkdir()
    PIL.Image.fromarray(np.eye(3, dtype=np.uint8)).save(path, kind)
    assert read_image(path).pixels.tolist() == np.eye(3).tolist()


@pytest.mark.parametrize("kind", ["png", "jpg", "tif", "bmp", "dcm"])
@pytest.mark.parametrize("share", [0.001, 0.5, 0.9])
def test_a_truncated_file_gets_one_sentence(tmp_path, kind, share):
    path = tmp_path / f"cut.{kind}"
    write_dicom(path) if kind == "dcm" else PIL.Image.fromarray(phantom_image().pixels).save(path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(DentviewError, match=rf"^cut\.{kind} cannot be opened: it is damaged or cut short\.$"):
        read_image(path)


@pytest.mark.parametrize(
    ("content", "reason"), [(b"", "it is empty"), (b"hello", "it is not a DICOM"), (None, "no such file")]
)
def test_other_bad_files(tmp_path, content, reason):
    if content is not None:
        (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(DentviewError, match=reason):
        read_image(tmp_path / "a.png")


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    png = bytearray(write_png(tmp_path / "a.png").read_bytes())
    png[16:24] = struct.pack(">II", 20_000, 20_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    with pytest.raises(DentviewError, match="20000 x 20000 pixels"):
        read_image(tmp_path / "a.png")


def test_a_folder_yields_its_images_once_and_nothing_else(tmp_path):
    image = write_dicom(tmp_path / "cd" / "IMAGES" / "0001")
    for name in ("DICOMDIR", "README.TXT", "._0001.jpg", "viewer.exe"):
        (tmp_path / "cd" / name).write_text("x")
    assert [found.name for found in find_images([tmp_path / "cd" / "DICOMDIR", image])] == ["IMAGES/0001"]


def test_a_view_at_full_size_is_the_image_and_filters_leave_flat_areas_alone():
    image = phantom_image()
    pyramid = Pyramid(image)
    assert (pyramid.view(np.eye(2, 3), image.width, image.height) == to_display(image.pixels, image.window)).all()
    plain, sharp = (pyramid.view(np.eye(2, 3), image.width, image.height, Tone(sharpening=amount)) for amount in (0, 2))
    assert np.abs(np.diff(sharp.astype(int))).mean() > 1.5 * np.abs(np.diff(plain.astype(int))).mean()
    assert sharp.mean() == pytest.approx(plain.mean(), abs=1.5)


@pytest.mark.parametrize("seed", range(8))
def test_filling_and_tracing_keep_a_shape_its_hole_and_its_place(seed):
    centre = shapely.Point(np.random.default_rng(seed).uniform(80, 120, 2))
    ring = centre.buffer(60) - centre.buffer(20)
    (traced,) = trace(fill(rings(ring), 200, 200), 200, 200)
    assert len(traced.interiors) == 1
    assert overlap_ratio(ring, traced) > 0.98
    assert traced.centroid.distance(centre) < 0.3
