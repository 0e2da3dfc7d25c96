import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest
import shapely

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Attributes, Label, Mark, Review, Side, having
from dentview.exchange.annotations.formats import FORMATS
from dentview.exchange.cvat import AnnotatedImage, read_cvat, write_cvat
from tests.support.data import DATA, needs_data
from tests.support.data import FORMATS as SAMPLES
from tests.support.exchange import small_phantom

SCRIBBLE = ";".join(f"{x},{y}" for x, y in np.random.default_rng(0).integers(0, 900, (5000, 2)))


def read_shapes(tmp_path, shapes):
    path = tmp_path / "a.xml"
    path.write_text(f'<annotations><image name="a.png" width="100" height="80">{shapes}</image></annotations>')
    return read_cvat(path)[0].marks


def test_every_written_label_attribute_and_value_is_defined(tmp_path):
    view = Mark(Label.VIEW, attributes=Attributes(kind="bitewing", turns=2, stretch=1.1, score=0.9, text="x"))
    FORMATS["cvat"].write(tmp_path, [AnnotatedImage("a.png", 296, 220, (*small_phantom().marks, view))])
    root = ET.parse(tmp_path / "annotations.xml").getroot()
    defined = {
        label.findtext("name"): {each.findtext("name"): each.findtext("values") for each in label.iter("attribute")}
        for label in root.findall("meta/task/labels/label")
    }
    assert list(defined) == [each["name"] for each in json.loads((tmp_path / "labels.json").read_text())] == list(Label)
    written = [(shape.get("label"), each) for shape in root.find("image") for each in shape]
    assert len(written) > 30
    for label, attribute in written:
        choices = defined[label][attribute.get("name")]
        assert not choices or attribute.text in choices.split("\n")


@pytest.mark.parametrize("seed", range(12))
def test_holes_parts_and_teeth_survive(tmp_path, seed):
    random = np.random.default_rng(seed)
    discs = shapely.buffer(shapely.points(random.uniform(20, 180, (9, 2))), random.uniform(5, 40, 9), quad_segs=3)
    outline = shapely.union_all(discs[:5]) - shapely.union_all(shapely.buffer(shapely.centroid(discs[:4]), 3))
    tooth = Mark(Label.TOOTH, outline, review=Review.ACCEPTED)
    point = Mark(Label.CEJ, shapely.Point(random.uniform(0, 200, 2)), Attributes(side=Side.LEFT), tooth.id)
    write_cvat(tmp_path / "a.xml", [AnnotatedImage("a.png", 200, 200, (point, tooth))])
    read_tooth, read_point = read_cvat(tmp_path / "a.xml")[0].marks
    assert read_tooth.geometry.symmetric_difference(outline).area < 0.005 * outline.length
    assert (read_tooth.review, read_point.review) == (Review.ACCEPTED, Review.PROPOSED)
    assert read_point.tooth_id == read_tooth.id
    assert read_point.geometry.distance(point.geometry) < 0.01


def test_text_stays_text(tmp_path):
    note = Mark(Label.NOTE, shapely.Point(1, 2), Attributes(text='<b a="1">&amp; 齿\x07'))
    write_cvat(tmp_path / "a.xml", [AnnotatedImage('"<é>.png', 9, 9, (note,))])
    (image,) = read_cvat(tmp_path / "a.xml")
    assert (image.name, image.marks[0].attributes.text) == ('"<é>.png', '<b a="1">&amp; 齿\ufffd')


def test_the_shapes_of_cvats_other_tools(tmp_path):
    box, ellipse, mask, first, second = read_shapes(
        tmp_path,
        """<box label="caries" xtl="10" ytl="20" xbr="30" ybr="24" rotation="90">
             <attribute name="depth">__undefined__</attribute></box>
           <ellipse label="Root Filling" cx="50" cy="40" rx="10" ry="5"/>
           <mask label="pulp" rle="1, 4, 1" left="7" top="9" width="3" height="2"/>
           <points label="apex" points="1,2;3,4"/>""",
    )
    assert box.geometry.bounds == pytest.approx((18, 12, 22, 32)) and box.attributes.depth is None
    assert ellipse.label is Label.ROOT_FILLING and ellipse.geometry.area == pytest.approx(np.pi * 50, rel=0.01)
    assert mask.geometry.equals(shapely.box(8, 9, 10, 10) | shapely.box(7, 10, 9, 11))
    assert [first.geometry.x, second.geometry.x] == [1, 3]


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        ('<polygon label="bone" points="1,5,2,5;3,5,4,5;1,0,9,0"/>', "not pairs of numbers"),
        ('<polygon label="bone" points="1,2;nan,3;4,5"/>', "not pairs of numbers"),
        ('<box label="bone" xtl="1"/>', "'ytl' is missing"),
        ('<points label="cej" points="1,2"><attribute name="side">up</attribute></points>', "'up'"),
        ('<box label="tooth" xtl="1" ytl="1" xbr="5" ybr="5"><attribute name="fdi">19</attribute></box>', "no FDI"),
        (f'<polygon label="bone" points="{"1,2;" * 100_001}1,2"/>', "more than 100,000 corners"),
        (f'<polygon label="bone" points="{SCRIBBLE}"/>', "crosses itself"),
        ("<a/>" * 200_001, "more than 200,000"),
    ],
    ids=lambda text: text[:24],
)
def test_a_fault_is_named(tmp_path, shape, cause):
    with pytest.raises(DentviewError, match=cause):
        read_shapes(tmp_path, shape)


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "secret.txt").write_text("secret")
    for entity in (f'SYSTEM "{(tmp_path / "secret.txt").as_uri()}"', '"laugh"'):
        (tmp_path / "a.xml").write_text(f"<!DOCTYPE a [<!ENTITY e {entity}>]><annotations>&e;</annotations>")
        with pytest.raises(DentviewError, match="not readable XML"):
            read_cvat(tmp_path / "a.xml")


@needs_data
def test_real_exports():
    task, project = (read_cvat(SAMPLES / "datumaro" / f"cvat_{kind}.xml") for kind in ("task", "project"))
    assert [(mark.attributes.text, mark.geometry.bounds) for mark in task[0].marks] == [("label1", (0, 2, 4, 4))]
    assert len(having(task[1].marks, Label.POINT)) == 3
    assert {image.folder for image in project} == {"Test", "Train", "Validation"}
    assert len(read_cvat(DATA / "validation" / "annotations.xml")) == 105
