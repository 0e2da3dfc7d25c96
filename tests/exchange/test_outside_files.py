"""Archives and annotation files stay inside their folder, and within bounds."""

import json
import stat
import zipfile

import pytest

from dentview.domain.errors import DentviewError
from dentview.exchange.annotations import labels, limits
from dentview.exchange.archives import unpack
from dentview.services.exchange.selection import all_images
from tests.support.exchange import noise, take_in, write_picture

BOX = '<box label="bone" xtl="1" ytl="1" xbr="5" ybr="5"/>'


def cvat(name, shapes=BOX):
    return f'<annotations><image name="{name}" width="20" height="10">{shapes}</image></annotations>'


def zipped(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.fixture
def picture(tmp_path):
    return write_picture(tmp_path / "private" / "a.png", noise(20, 10))


def test_cvats_zip_file_is_imported(workspace, tmp_path, picture):
    members = {"annotations.xml": cvat("a.png"), "images\\a.png": picture.read_bytes(), "__MACOSX/._a.png": "x"}
    outcome = take_in(workspace, zipped(tmp_path / "task.ZIP", members))
    assert (outcome.errors, outcome.ending) == ([], "1 imported, 0 already there; marks for 1 image")


@pytest.mark.parametrize("name", ["../out.txt", "a/../../out.txt", "..\\out.txt", "{}/out.txt", "C:out.txt"])
def test_an_archive_cannot_write_outside(tmp_path, name):
    (tmp_path / "into").mkdir()
    archive = zipped(tmp_path / "a.zip", {"fine.txt": "x", name.format(tmp_path): "x"})
    with pytest.raises(DentviewError, match="outside its own folder"):
        list(unpack(archive, tmp_path / "into"))
    assert {path.name for path in tmp_path.rglob("*")} == {"into", "a.zip"}


def test_neither_a_link_nor_a_name_reads_outside(workspace, tmp_path, picture):
    link = zipfile.ZipInfo("a.png")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert take_in(workspace, zipped(tmp_path / "a.zip", {link: str(picture), "a.xml": cvat("a.png")})).errors
    (tmp_path / "in").mkdir()
    for name in (picture, "../private/a.png"):
        (tmp_path / "in" / "a.xml").write_text(cvat(name))
        assert "was not found" in take_in(workspace, tmp_path / "in" / "a.xml").errors[0]
    assert all_images(workspace) == []


def test_archives_that_swell_or_are_damaged_are_refused(workspace, tmp_path, picture):
    swelling = zipped(tmp_path / "a.zip", {"a.xml": bytes(101_000_000)})
    unbounded = zipped(tmp_path / "b.zip", {"a.xml": "x"}, zipfile.ZIP_BZIP2)
    (tmp_path / "c.zip").write_bytes(swelling.read_bytes()[:1000])
    outcome = take_in(workspace, swelling, unbounded, tmp_path / "c.zip", picture)
    for error, cause in zip(outcome.errors, ("100 times its size", "deflate", "damaged"), strict=True):
        assert cause in error
    assert outcome.ending.startswith("1 imported")


def test_input_past_a_limit_is_refused_before_anything_is_stored(workspace, tmp_path, picture, monkeypatch):
    folder = picture.parent
    with (folder / "large.xml").open("wb") as file:
        file.truncate(limits.MOST_FILE_BYTES + 1)
    (folder / "lists.json").write_text(f"[{'[],' * 3_000_000}[]]")
    (folder / "many.xml").write_text(cvat("a.png", BOX * 4))
    monkeypatch.setattr(labels, "MOST_MARKS", 3)
    for name, cause in {"large.xml": "250 MB", "lists.json": "more values", "many.xml": "Split the data set"}.items():
        with pytest.raises(DentviewError, match=cause):
            take_in(workspace, folder / name)
    assert all_images(workspace) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", "[" * 100_000),
        ("a.json", json.dumps({"images": 3, "annotations": None, "categories": []})),
        ("a.json", json.dumps({"shapes": [{"label": "x", "points": "12"}], "imagePath": "a.png"})),
        ("a.yaml", "a: &a [x, x]\nb: &b [*a, *a]\nnames: [*b, *b]"),
        ("a.yaml", "names: !!python/object/apply:print [a"),
        ("a.xml", cvat("a.png")[:-9]),
    ],
    ids=range(6),
)
def test_a_malformed_file_is_named(workspace, picture, name, text):
    (picture.parent / name).write_text(text)
    (error,) = take_in(workspace, picture.parent / name).errors
    assert name in error


def test_other_files_in_a_folder_are_passed_over(workspace, picture):
    for name, text in {"viewer.xml": "<settings/>", "index.json": "[1]", "build.yml": "steps: []"}.items():
        (picture.parent / name).write_text(text)
    outcome = take_in(workspace, picture.parent)
    assert (outcome.errors, outcome.ending) == ([], "1 imported, 0 already there")


def test_a_speckled_mask_is_refused(workspace, picture):
    specks = f'<mask label="enamel" rle="{"1, 2, " * 300}1" left="0" top="0" width="1000" height="1"/>'
    (path := picture.with_name("annotations.xml")).write_text(cvat("a.png", specks))
    assert "more than 200 parts" in take_in(workspace, path).errors[0]
