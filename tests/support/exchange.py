"""Workspaces with marks in them, and the DICOM tools that judge what is written."""

import shutil
import subprocess
import uuid
from dataclasses import replace
from functools import cache

import numpy as np
import PIL.Image
import pytest
import shapely

from dentview.domain.errors import DentviewError
from dentview.domain.marks import Attributes, Label, Review, Source, View, having
from dentview.domain.mounts import SLOTS
from dentview.domain.orientation import Orientation
from dentview.domain.patients import Role, User
from dentview.domain.readings import ModelReading
from dentview.domain.scale import Basis, Scale
from dentview.exchange.dicom.wrapping import Description, wrap
from dentview.imaging.image import Image
from dentview.imaging.phantom.exposure import expose
from dentview.services import review
from dentview.services.document import stored_document
from dentview.services.exchange.delivery import Delivery
from dentview.services.exchange.events import Finished, Remark
from dentview.services.importing import Import
from dentview.services.session import Session
from tests.support.drawn import ANNA, DAY, MOUTH

SLOT = SLOTS["lower_left_molars"]
MODEL = Source("radiograph", "test-1")
DENTIST = User("Test dentist", Role.DENTIST)
needs_dicom_tools = pytest.mark.skipif(
    not all(map(shutil.which, ("dciodvfy", "dcmdump", "dsrdump", "dcmp2pgm"))), reason="needs dicom3tools and dcmtk"
)


class Outcome:
    """All that an exchange said."""

    def __init__(self, events):
        events = list(events)
        self.errors = [str(event) for event in events if isinstance(event, DentviewError)]
        self.remarks = " ".join(event.text for event in events if isinstance(event, Remark))
        self.ending = " ".join(event.text for event in events if isinstance(event, Finished))


def succeed(events):
    outcome = Outcome(events)
    assert outcome.errors == []
    return outcome


def take_in(workspace, *paths, mapping=None):
    return Outcome(Delivery(workspace, mapping=mapping).take(paths))


@cache
def small_phantom():
    return expose(MOUTH, SLOT, mm_per_pixel=0.125)


def sensor_dataset(identity=ANNA, **changes):
    """A complete 12-bit intraoral object, as a sensor writes it."""
    image = Image(small_phantom().grey.astype(np.uint16) * np.uint16(16), (0, 4095))
    description = Description(View.PERIAPICAL, Scale(0.125, 1, Basis.DETECTOR), SLOT.teeth, Orientation())
    dataset = wrap(image, uuid.uuid4().hex, identity, DAY, description)
    dataset.remove_private_tags()
    dataset.update({"BitsStored": 12, "HighBit": 11, "BurnedInAnnotation": "NO", "Manufacturer": "Sensors"} | changes)
    return dataset


def write_picture(path, pixels=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.fromarray(small_phantom().grey if pixels is None else pixels).save(path, **options)
    return path


def noise(width, height, seed=0, colour=False):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 3) if colour else (height, width), np.uint8)


def filed(workspace, path, identity=ANNA):
    patient = next(iter(workspace.patients.with_id(identity.patient_id)), None) or workspace.patients.add(identity)
    return Import(workspace, patient).take(path)


def model_reading(prefix="a"):
    """What a model that is never wrong would say. Each prefix stands for a run of its own."""
    marks = [
        replace(m, source=MODEL, review=Review.PROPOSED, id=prefix + m.id, tooth_id=m.tooth_id and prefix + m.tooth_id)
        for m in small_phantom().marks
    ]
    return ModelReading(MODEL, tuple(marks), noise(16, 16) // 4)


def edit(workspace, record, changes_for):
    session = Session(workspace)
    session.user, document = DENTIST, session.document(record)
    session.edit("Edit", {document: changes_for(document)})


def moving(label, by, index=0):
    def changes(document):
        mark = having(document.findings.marks, label)[index]
        return review.edited(mark, mark.with_geometry(shapely.affinity.translate(mark.geometry, *by)))

    return changes


def drawing(label, geometry, text=None):
    def changes(document):
        mark = review.added(label, geometry, document.findings, DENTIST.name, Attributes(text=text))
        return {mark.id: mark}

    return changes


def reviewed(workspace, record, note="Größe <prüfen> & 齿"):
    """A model's reading with a moved point, a rejected area, a length, a note and a region with a hole."""
    workspace.images.add_reading(record.key, model_reading())
    edit(workspace, record, moving(Label.CREST, (0, 3.25)))
    edit(workspace, record, lambda document: review.reviewed(having(document.marks, Label.PULP)[:1], Review.REJECTED))
    edit(workspace, record, drawing(Label.LENGTH, shapely.LineString([(10, 10), (90, 10)])))
    edit(workspace, record, drawing(Label.NOTE, shapely.Point(40, 60), note))
    edit(workspace, record, drawing(Label.REGION, shapely.box(5, 150, 45, 190) - shapely.box(15, 160, 25, 170)))
    return stored_document(workspace, record)


def tool(*arguments):
    return subprocess.run(list(map(str, arguments)), capture_output=True, text=True, errors="replace", timeout=120)


def validation_errors(path):
    """What dciodvfy and dcmdump object to."""
    lines = tool("dciodvfy", path).stderr.splitlines()
    dump = tool("dcmdump", path)
    return [line for line in lines if line.startswith("Error")] + (
        [dump.stderr] if dump.returncode or dump.stderr else []
    )
