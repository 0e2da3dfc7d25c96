"""Sheets, studies, submissions, backups, weights and the PACS's settings."""

import json
import shutil
from dataclasses import asdict

import numpy as np
import pytest
import shapely

from dentview.clinical.positioning.faults import Technique
from dentview.clinical.positioning.verdict import Verdict
from dentview.domain.errors import DentviewError
from dentview.domain.marks import Attributes, Jaw, Label, Mark
from dentview.exchange.pacs.server import Server
from dentview.networks.catalogue import SHIPPED
from dentview.services import coaching
from dentview.services.exchange.pacs import saved_server
from dentview.services.exchange.selection import all_images
from dentview.services.handover import read_handover, write_handover
from dentview.services.session import Session
from dentview.services.studies.sitting import Sitting
from dentview.services.studies.tables import text_lines
from dentview.studies.analysis import analyse
from dentview.studies.file import Answer, StudyFile
from dentview.studies.items import items_of
from dentview.studies.options import Options
from dentview.studies.protocol import PANEL, Design, Phase
from dentview.studies.travel import merge
from dentview.studies.verdicts import NO_CASE, verdict_of_all_parts
from dentview.workspace.backup import back_up, restore
from dentview.workspace.store import DATABASE_FILE, Workspace
from tests.studies.support import lesion, make_study, write_marks, write_noise
from tests.support import mutations
from tests.support.exchange import DENTIST, SLOT
from tests.support.mutations import fuzz, written

SCORES = [f"o{o},g{o % 2},{i},m{m},{1 + (o + i + m) % 4}" for o, i, m in np.ndindex(3, 3, 2)]
RATINGS = [f"r{r};t{t};{c};{c % 2};{(r + t * c) % 3 + c % 2}" for r, t, c in np.ndindex(2, 2, 6)]
SHEETS = {"observer,group,image,method,score": SCORES, "reader;treatment;case;truth;rating": RATINGS}


def print_results(path):
    results = analyse(path, Options(threshold=2))
    json.loads(results.as_json())
    list(text_lines(results))


@pytest.mark.parametrize("header", SHEETS)
def test_sheet(tmp_path, header):
    sample = "\n".join([header, *SHEETS[header]]).encode()
    fuzz(12, sample, mutations.in_words, lambda content: print_results(written(tmp_path / "a.csv", content)))


def answer_all_but_one(study):
    for observer, phase in [(name, phase) for name in "AB" for phase in study.protocol.design.phases]:
        for index, item in enumerate(items_of(study, phase)[: -1 if observer == "B" else None]):
            marks = (lesion(shapely.box(2, 2, 9 + index, 9), kind="initial"),)
            others = {Phase.STAGING: {"stage": 1}, Phase.DIAGNOSIS: verdict_of_all_parts(NO_CASE)}
            study.give(observer, phase, item.key, Answer(others.get(phase, {"score": 1 + index % 4}), marks, 2 + index))
            if (observer, phase) == ("A", Phase.UNAIDED):
                study.give(PANEL, Phase.CONSENSUS, item.key, Answer({}, marks[: index % 2]))


@pytest.mark.parametrize("design", Design)
@pytest.mark.parametrize("use", ["analyse", "read", "merge"])
def test_study_file(tmp_path, design, use):
    tooth = Mark(Label.TOOTH, shapely.box(1, 1, 15, 28), Attributes(jaw=Jaw.LOWER))
    view = Mark(Label.VIEW, attributes=Attributes(kind="periapical"))
    found = {f"{index}.png": [view, tooth, lesion(shapely.box(2, 2, 9, 9))] for index in range(3)}
    marks = write_marks(tmp_path / "model.xml", found, (40, 30))
    images = write_noise(tmp_path / "images", 3, name="{}.png")
    path = make_study(tmp_path / "a.dvstudy", design, images, practice=int(design is Design.BONE_LEVEL), marks=marks)
    unanswered = path.read_bytes()
    with StudyFile(path) as study:
        answer_all_but_one(study)

    def read(content):
        written(path, content)
        if use == "analyse":
            print_results(path)
        elif use == "read":
            with (sitting := Sitting.open(path, "B")).study as study:
                sitting.begin()
                study.pixels(sitting.item.stimulus)
        else:
            with StudyFile(written(tmp_path / "b.dvstudy", unanswered)) as study:
                merge(study, path)
                for phase in design.phases:
                    study.tally("A", phase), study.answers("A", phase)

    fuzz(12 if use == "analyse" else 30, path.read_bytes(), mutations.in_database, read)


def test_submission(marked, receiving, tmp_path):
    (source, document), path = marked, tmp_path / "submission.zip"
    (session := Session(source)).user = DENTIST
    exercise = coaching.submit(session, document, SLOT.key, next(iter(Technique)), next(iter(Verdict)), [])
    list(write_handover(source, [exercise], path, with_images=True))

    def read(content):
        with receiving() as workspace:
            list(read_handover(workspace, written(path, content)))
            coaching.class_summary(done := coaching.exercises(Session(workspace)))
            list(map(coaching.audit_row, done))

    fuzz(80, path.read_bytes(), mutations.in_archive("exercises.json", mutations.in_json), read)


def test_backup(marked, tmp_path):
    path, target = tmp_path / "backup.zip", tmp_path / "restored"
    list(back_up(marked[0], path))

    def read(content):
        shutil.rmtree(target, ignore_errors=True)
        list(restore(written(path, content), target))
        with Workspace.open(target) as workspace:
            for patient in workspace.patients.search(""):
                workspace.patients.visits(patient.id)
            for record in all_images(workspace):
                Session(workspace).document(record).findings  # noqa: B018

    fuzz(60, path.read_bytes(), mutations.in_archive(DATABASE_FILE, mutations.in_database), read)


def test_weights(tmp_path):
    from dentview.networks.upscalers import UpscalerRunner

    def in_header(content, dice):
        end = 8 + int.from_bytes(content[:8], "little")
        header = mutations.in_json(content[8:end], dice)
        if dice.random() < 0.3:
            header = content[8:end].replace(b"F16", dice.choice([b"I16", b"U16", b"BF16"]), 1)
        damaged = len(header).to_bytes(8, "little") + header + content[end:]
        return damaged if dice.random() < 0.8 else mutations.in_bytes(content, dice)

    def read(content):
        written(tmp_path / "srcnn.safetensors", content)
        UpscalerRunner("srcnn", tmp_path).residual(np.zeros((8, 8)), 2)

    fuzz(100, (SHIPPED / "srcnn.safetensors").read_bytes(), in_header, read)


def test_pacs_settings(workspace):
    """They are only read. Nothing is called."""
    workspace.database.rows("PRAGMA synchronous = OFF")

    def read(content):
        workspace.database.write("REPLACE INTO settings VALUES ('pacs', ?)", content.decode(errors="replace"))
        if (server := saved_server(workspace)) is None:
            raise DentviewError("No PACS is set up.")
        server.tls_context()

    fuzz(40, json.dumps(asdict(Server("localhost", 104, "PACS", tls=True))).encode(), mutations.in_json, read)
