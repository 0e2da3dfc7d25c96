import numpy as np
import shapely
from PySide6.QtGui import QImage, QPainter

from dentview.imaging.painting import Shape, paint_shapes


def ink(*shapes):
    image = QImage(300, 200, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        paint_shapes(painter, shapes, np.eye(2, 3))
    return np.array(image.constBits()).reshape(200, 300, 4)[..., 3] > 100


def caption(x, y):
    return Shape(shapely.Point(x, y), "#ffffff", "", symbol=None, caption="36 · stage III")


def test_captions_keep_off_lesions_and_each_other():
    lesion = Shape(shapely.box(135, 90, 165, 110), "#ff0000", "", width=0, keep_clear=True)
    crowded = ink(lesion, *(caption(150, 100) for _ in range(3)))
    assert not crowded[90:110, 135:165].any()
    assert crowded.sum() > 2.8 * ink(caption(150, 100)).sum()


def test_a_caption_at_the_edge_shows_whole_and_one_out_of_view_stays_there():
    assert ink(caption(298, 2)).sum() > 0.9 * ink(caption(150, 100)).sum()
    assert not ink(caption(500, 100)).any()
