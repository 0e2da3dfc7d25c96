"""Drawn photographs, read as a model would read them."""

from dataclasses import replace
from functools import cache

from dentview.domain.marks import UNREAD_PHOTO, Attributes, Label, Mark, Source, box_identity, new_id
from dentview.domain.readings import ModelReading
from dentview.imaging.phantom.dicom import photo_as_dicom
from dentview.imaging.phantom.photo import photograph
from dentview.services.importing import Import
from tests.support.drawn import ANNA, DAY

MODEL = Source("test model", "1")
GRADES = {"11": 3, "11-21": 2, "21": 1, "41": 4}
UNSURE = ("21", "33")


@cache
def photo(**grades):
    return photograph(5, GRADES | grades)


def proposed(drawn=None):
    """With new ids, like a new run."""

    def by_model(mark):
        score = 0.55 if mark.label is Label.GUM and mark.attributes.site in UNSURE else 0.9
        return replace(mark, id=new_id(), source=MODEL).with_attributes(certainty=None, score=score)

    return [by_model(mark) for mark in (drawn or photo()).marks]


def only_a_tag(text=UNREAD_PHOTO):
    return [Mark(Label.VIEW, attributes=Attributes(kind="photo", text=text), source=MODEL)]


def box(marks, name, label=Label.GUM):
    (found,) = (mark for mark in marks if mark.label is label and box_identity(mark) == name)
    return found


def file_photo(workspace, folder, day=DAY, drawn=None, marks=None):
    path = folder / f"photo {day}.dcm"
    photo_as_dicom(drawn or photo(), ANNA, day).save_as(path, enforce_file_format=True)
    record = Import(workspace).take(path)
    workspace.images.add_reading(record.key, ModelReading(MODEL, tuple(marks or proposed(drawn))))
    return record
