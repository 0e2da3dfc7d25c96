import cv2
import numpy as np
import PIL.Image
import pytest
from skimage import metrics

from dentview.detection import upscaling
from dentview.detection.upscaling import INTERPOLATIONS, METHODS, enlarge_region, upscale
from dentview.domain.errors import DentviewError
from dentview.imaging.fidelity import fidelity
from dentview.imaging.files import read_image
from dentview.imaging.image import Image
from dentview.imaging.labelled import write_labelled
from dentview.services.locations import shipped_models
from dentview.services.restoration import restore_and_score
from tests.support.data import FORMATS, needs_data
from tests.support.drawn import phantom_image

MODELS = shipped_models()


def crop(side=64):
    return Image(phantom_image().pixels[40 : 40 + side, 480 : 480 + side].copy(), (0, 255))


@pytest.mark.parametrize("method", INTERPOLATIONS)
def test_interpolation_is_pillows(method):
    expected = PIL.Image.fromarray(crop().pixels).resize((256, 256), INTERPOLATIONS[method])
    assert np.abs(upscale(crop(), method, 4, MODELS).pixels - np.asarray(expected, int)).max() <= 1


@pytest.mark.parametrize("factor", [2, 3, 4, 5.625])
@pytest.mark.parametrize("method", ["lanczos", "srcnn", "faithful"])
def test_tiles_leave_no_seams(method, factor, monkeypatch):
    monkeypatch.setattr(upscaling, "TILE", 25)
    tiled = upscale(crop(), method, factor, MODELS).pixels
    side = round(64 * factor)
    whole = enlarge_region(crop(), method, (side, side), (0, 0, side, side), MODELS)
    assert np.abs(tiled.astype(int) - whole).max() <= 2


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("factor", [2, 4])
def test_nothing_shifts(method, factor):
    spot = np.zeros((40, 40), np.float32)
    spot[17, 22] = 4000
    image = Image((60 + cv2.GaussianBlur(spot, (0, 0), 2)).astype(np.uint8), (0, 255))
    moments = cv2.moments(np.maximum(upscale(image, method, factor, MODELS).pixels - 80.0, 0))
    centre = (np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5) / factor
    assert centre == pytest.approx([22.5, 17.5], abs=0.06)


@pytest.mark.parametrize(("name", "colour"), [("a.png", False), ("a.png", True), ("a.tif", False), ("a.tif", True)])
def test_depth_colour_and_the_label_survive_saving(tmp_path, name, colour):
    grey = crop().pixels.astype(np.uint16) * 200
    image = Image(np.dstack([grey, grey // 2, grey // 3]) if colour else grey, (0, 65535))
    result = upscale(image, "faithful", 2, MODELS)
    write_labelled(tmp_path / name, result)
    again = read_image(tmp_path / name)
    assert (again.pixels == result.pixels).all()
    assert len(np.unique(again.pixels)) > 1000
    assert again.pixels.mean((0, 1)) == pytest.approx(image.pixels.mean((0, 1)), rel=0.01)
    assert again.header.enhanced.startswith("Enhanced (faithful)")


def test_enhanced_pixels_are_never_analysed(detector):
    result = upscale(phantom_image(), "nearest", 1, MODELS)
    assert len(detector.detect(result).marks) == 1
    assert result.scale.mm_per_pixel is None


def test_too_large_a_result_is_refused_before_any_work():
    with pytest.raises(DentviewError, match="limit is 200 megapixels"):
        upscale(Image(np.zeros((3000, 5000), np.uint8), (0, 255)), "faithful", 4, MODELS / "absent")


@pytest.mark.parametrize("shape", [(40, 50), (33, 21, 3)])
def test_the_measures_are_scikit_images(shape):
    random = np.random.default_rng(0)
    first = random.integers(0, 200, shape, np.uint8)
    second = first + random.integers(0, 40, shape, np.uint8)
    ssim = metrics.structural_similarity(first, second, channel_axis=2 if len(shape) == 3 else None)
    expected = metrics.mean_squared_error(first, second), metrics.peak_signal_noise_ratio(first, second), ssim
    assert tuple(vars(fidelity(first, second, 255)).values()) == pytest.approx(expected)


@pytest.mark.parametrize("factor", [2, 4, None])
def test_faithful_beats_bicubic_on_a_drawn_radiograph(factor):
    scores = restore_and_score(crop(256), ["bicubic", "faithful"], factor, MODELS)
    assert scores["faithful"]["psnr"] > scores["bicubic"]["psnr"]


@needs_data
@pytest.mark.parametrize("name", ["RG1_J2KI.dcm", "RG2_JPLL.dcm", "RG3_J2KR.dcm"])
def test_faithful_is_no_worse_than_bicubic_on_other_films(name):
    scores = restore_and_score(read_image(FORMATS / "pylibjpeg-data" / name), ["bicubic", "faithful"], 4, MODELS)
    assert scores["faithful"]["psnr"] >= scores["bicubic"]["psnr"]
