from pathlib import Path

import pytest

from dentview.exchange.annotations.images import AnnotatedImage
from dentview.services.exchange.matching import AnnotatedImages


def meant(file, *names):
    images = AnnotatedImages(Path("/set/x/marks.xml"), [AnnotatedImage(name, 1, 1, ()) for name in names])
    return (found := images.meaning(Path(file))) and found.name


@pytest.mark.parametrize(
    ("file", "right", "wrong"),
    [
        ("/set/x/a.png", "x/a.png", "a.png"),
        ("/set/x/a.png", "C:\\old\\X\\A.PNG", "C:\\old\\y\\a.png"),
        ("/set/x/a.png", "old/x/a.png", "a.png"),
        ("/set/x/a.png", "a.png", "a.jpg"),
        ("/set/x/a.png", "old/a.png", "old/a.jpg"),
        ("/set/x/a.dcm", "a.png", "y/a.png"),
        ("/set/x/a.dcm", "x/a.png", "y/a.dcm"),
        ("/set/x/Mu\u0308ller.IMA", "Müller.png", "Muller.png"),
        ("/set/x/1.2.3", "1.2.3.png", "1.2.4"),
    ],
)
def test_a_file_gets_the_marks_whose_name_agrees_best(file, right, wrong):
    assert meant(file, right, wrong) == meant(file, wrong, right) == right


def test_a_file_gets_neither_its_neighbours_marks_nor_a_guess():
    assert meant("/set/x/1.2.3", "1.2.4") is None
    with pytest.raises(ValueError, match="several"):
        meant("/set/x/a.png", "y/a.png", "z/a.png")
