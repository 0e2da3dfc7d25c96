"""Overlays as a presentation state, which other DICOM viewers draw over the image."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import highdicom as hd
import numpy as np
import shapely
from PIL import ImageCms, ImageColor
from pydicom import Dataset
from pydicom.pixels.processing import apply_modality_lut
from pydicom.pixels.utils import pixel_array

from dentview.clinical.findings import Findings
from dentview.domain.geometry import Vector, rings
from dentview.domain.orientation import Orientation
from dentview.exchange.dicom.codes import origin_code
from dentview.exchange.dicom.objects import EQUIPMENT, UTF_8, Subject, decoding_plugin, set_elements, short_text
from dentview.exchange.dicom.wrapping import window_elements
from dentview.imaging.dicom.greys import is_inverted
from dentview.imaging.dicom.header import numbers
from dentview.imaging.image import as_unsigned, automatic_window
from dentview.imaging.painting import Shape

_SERIES_NUMBER = 903
_SYMBOL_SHARE = 0.005  # of the image's longer side


def presentation_state(
    subject: Subject, image: Dataset, findings: Findings, shapes: Sequence[Shape], orientation: Orientation
) -> Dataset:
    origin, size = origin_code(findings.marks).meaning, np.array([image.Columns, image.Rows], float)
    by_layer = defaultdict(list)
    for shape in shapes:
        by_layer[f"{'' if shape.confirmed else 'AI '}{shape.layer.upper()}"[:16]].append(shape)
    legend = Shape(shapely.Point(0.02 * size), "#ffffff", "origin", symbol=None, caption=origin)
    by_layer["ORIGIN"] = [legend]
    layers, annotations = [], []
    for order, (name, members) in enumerate(by_layer.items(), 1):
        colour = hd.color.CIELabColor.from_rgb(*ImageColor.getrgb(members[0].colour)[:3])
        about = members[0].layer.replace("_", " ") + ("" if members[0].confirmed else ", proposed by a model")
        graphics = [graphic for shape in members for graphic in _graphics(shape, size)]
        texts = [_text(shape, size) for shape in members if shape.caption.strip()]
        if graphics or texts:
            layers.append(hd.pr.GraphicLayer(name, order, about, colour))
            annotations.append(
                hd.pr.GraphicAnnotation(
                    [subject.header], layers[-1], graphic_objects=graphics or None, text_objects=texts or None
                )
            )
    content = subject.identifiers(_SERIES_NUMBER) | EQUIPMENT
    content |= {"graphic_layers": layers, "graphic_annotations": annotations, "series_description": "dentview overlays"}
    content |= {"content_label": "DENTVIEW", "content_description": origin}
    grey = image.PhotometricInterpretation.startswith("MONOCHROME")
    if not grey:  # dentview shows every colour image as sRGB
        content["icc_profile"] = _srgb_profile()
    kind = hd.pr.GrayscaleSoftcopyPresentationState if grey else hd.pr.ColorSoftcopyPresentationState
    state = kind([subject.header], **content)
    state.SpecificCharacterSet, state.Laterality = UTF_8, ""
    if grey:
        _set_greys(state, image)
    _set_geometry(state, findings, orientation)
    return state


def _srgb_profile() -> bytes:
    """DICOM wants the device class "scnr", an input, where Pillow writes that of a monitor."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile[:12] + b"scnr" + profile[16:]


def _graphics(shape: Shape, size: Vector) -> Iterator[hd.pr.GraphicObject]:
    def graphic(kind: str, points: Any) -> hd.pr.GraphicObject:
        return hd.pr.GraphicObject(kind, np.clip(points, 0, size), "PIXEL")

    points = shapely.get_coordinates(shape.geometry)
    if isinstance(shape.geometry, shapely.Point):
        if shape.symbol:  # viewers draw a POINT as one pixel, or not at all
            yield graphic("CIRCLE", points + np.array([[0, 0], [_SYMBOL_SHARE * size.max(), 0]]))
    else:
        yield from (graphic("POLYLINE", line) for line in rings(shape.geometry) or [points])


def _text(shape: Shape, size: Vector) -> hd.pr.TextObject:
    anchor = np.clip(shape.geometry.centroid.coords[0] if shape.anchor is None else shape.anchor, 0, size)
    caption = short_text(shape.caption.replace("\n", ", ").replace(" · ", ", ").replace("≈", "~"), 1000)
    return hd.pr.TextObject(caption, "PIXEL", anchor_point=(float(anchor[0]), float(anchor[1])))


def _set_greys(state: Dataset, image: Dataset) -> None:
    """A presentation state replaces the image's whole grey pipeline, so it must repeat every step."""
    slope = next(iter(numbers(image, "RescaleSlope")), 1) or 1
    intercept = next(iter(numbers(image, "RescaleIntercept")), 0)
    if image.get("ModalityLUTSequence"):
        state.ModalityLUTSequence = image.ModalityLUTSequence
    elif (slope, intercept) != (1, 0):
        state.RescaleSlope, state.RescaleIntercept = image.get("RescaleSlope") or 1, image.get("RescaleIntercept") or 0
        state.RescaleType = image.get("RescaleType") or "US"
    voi, centres, widths = Dataset(), numbers(image, "WindowCenter"), numbers(image, "WindowWidth")
    if image.get("VOILUTSequence"):
        voi.VOILUTSequence = image.VOILUTSequence[:1]
    elif centres and widths and widths[0] > 0:
        set_elements(voi, window_elements((centres[0] - widths[0] / 2, centres[0] + widths[0] / 2 - 1)))
        if image.get("VOILUTFunction"):
            voi.VOILUTFunction = image.VOILUTFunction
    else:
        stored = pixel_array(image, index=0, decoding_plugin=decoding_plugin(image))
        if image.get("ModalityLUTSequence"):
            stored, slope, intercept = apply_modality_lut(stored, image), 1, 0
        stored, gain, offset = as_unsigned(stored)
        low, high = sorted((end * gain + offset) * slope + intercept for end in automatic_window(stored))
        set_elements(voi, window_elements((low, high)))
    state.SoftcopyVOILUTSequence = [voi]
    state.PresentationLUTShape = "INVERSE" if is_inverted(image) else "IDENTITY"


def _set_geometry(state: Dataset, findings: Findings, orientation: Orientation) -> None:
    """The corners name the pixels that end up at the top left and bottom right, once turned and flipped."""
    area, facts = state.DisplayedAreaSelectionSequence[0], findings.facts
    corners = np.array([[1, 1], [facts.width, 1], [1, facts.height], [facts.width, facts.height]])
    towards_bottom_right = (corners @ orientation.matrix.T).sum(1)
    area.DisplayedAreaTopLeftHandCorner = corners[towards_bottom_right.argmin()].tolist()
    area.DisplayedAreaBottomRightHandCorner = corners[towards_bottom_right.argmax()].tolist()
    area.PresentationPixelAspectRatio = [round(10_000 * facts.scale.pixel_aspect), 10_000]
    del area.PixelOriginInterpretation
    if orientation != Orientation():
        state.ImageRotation, state.ImageHorizontalFlip = 90 * orientation.turns, "Y" if orientation.flipped else "N"
