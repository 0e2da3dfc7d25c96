import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from dentview.detection.upscaling import METHODS
from dentview.domain.errors import DentviewError
from dentview.services.studies.versions import Versions
from dentview.studies.analysis import analyse
from dentview.studies.file import Answer, StudyFile
from dentview.studies.items import in_reading_order
from dentview.studies.options import Options
from dentview.studies.progress import Progress, release
from dentview.studies.protocol import PANEL, Design, Phase
from dentview.studies.travel import merge, write_copy
from tests.studies.support import make_study, write_marks, write_noise

KILLED_WHILE_WRITING = """
import os, pathlib, signal, sys
from dentview.studies.file import Answer, StudyFile
from dentview.studies.protocol import Phase
study = StudyFile(pathlib.Path(sys.argv[1]))
study.give("A", Phase.SCORING, "given", Answer({"score": 2}))
with study.transaction():
    study.give("A", Phase.SCORING, "cut short", Answer({"score": "3" * 5_000_000}))
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def study(tmp_path):
    images = write_noise(tmp_path / "images", 6)
    with StudyFile(make_study(tmp_path / "s.dvstudy", Design.QUALITY, images, ("A", "Second"), 1)) as opened:
        yield opened


def copy_for(study, observer, name="copy.dvstudy"):
    list(write_copy(study, observer, study.path.with_name(name)))
    return StudyFile(study.path.with_name(name))


def test_each_observer_has_an_order_of_their_own_which_a_copy_keeps(study):
    def order(file, observer):
        return [item.key for item in in_reading_order(file, observer, Phase.SCORING)]

    with copy_for(study, "A") as copy:
        assert order(copy, "A") == order(study, "A") != order(study, "Second")
    assert set(order(study, "A")[:2]) == {each.key for each in study.stimuli if each.practice}


def test_a_copy_holds_no_name_method_or_other_answer(study):
    study.give("Second", Phase.SCORING, study.stimuli[0].key, Answer({"score": 4}))
    with copy_for(study, "A") as copy:
        assert not any(word in copy.path.read_bytes() for word in (b"secret", b"nearest", b"lanczos", b"Second"))
        assert not copy.rows("SELECT * FROM answers") and b"secret" not in study.path.read_bytes()
        with pytest.raises(DentviewError, match="observer's copy"):
            analyse(copy.path, Options())


def test_merging_keeps_what_is_locked_and_takes_a_later_score(study):
    with copy_for(study, "A") as copy:
        for file, score in ((study, 1), (copy, 2)):
            for phase in (Phase.SCORING, Phase.STAGING):
                file.give("A", phase, "item", Answer({"score": score, "stage": score}))
        with pytest.raises(DentviewError, match="locked"):
            copy.give("A", Phase.STAGING, "item", Answer())
    merged = merge(study, copy.path)
    assert (merged.added, merged.revised, merged.refused) == (0, 1, 1)
    assert [study.answer("A", phase, "item").choices["score"] for phase in (Phase.SCORING, Phase.STAGING)] == [2, 1]


def test_a_foreign_or_damaged_file_is_not_merged_and_answers_are_never_overwritten(study, tmp_path):
    with pytest.raises(DentviewError, match="another study"):
        merge(study, make_study(tmp_path / "other.dvstudy", Design.QUALITY, tmp_path / "images"))
    with copy_for(study, "A") as copy:
        for item in "ab":
            copy.give("A", Phase.SCORING, item, Answer({"score": 1}))
        with copy.transaction():
            copy.rows("UPDATE answers SET marks = '[{' WHERE item = 'b'")
    with pytest.raises(DentviewError, match="damaged"):
        merge(study, copy.path)
    assert not study.answers("A", Phase.SCORING)
    for name in ("copy.dvstudy", "s.dvstudy"):
        with pytest.raises(DentviewError, match="Choose another name"):
            copy_for(study, "A", name)


def test_a_newer_file_is_left_alone(study):
    with closing(sqlite3.connect(study.path)) as connection:
        connection.execute("PRAGMA user_version = 2")
    with pytest.raises(DentviewError, match="newer dentview"):
        StudyFile(study.path)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_killed_program_loses_no_answer_that_was_given(study):
    ended = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, study.path], cwd=Path(__file__).parents[2])
    assert ended.returncode == -signal.SIGKILL
    with StudyFile(study.path) as reopened:
        assert list(reopened.answers("A", Phase.SCORING)) == ["given"]


def test_unread_studies_say_so_and_going_on_anyway_is_recorded(study, tmp_path):
    assert "Cannot assess: nothing has been scored yet." in analyse(study.path, Options()).statements
    marks = write_marks(tmp_path / "model.xml", {f"secret-patient-{index}.png": [] for index in range(6)}, (40, 30))
    with StudyFile(make_study(tmp_path / "c.dvstudy", Design.CARIES, tmp_path / "images", marks=marks)) as caries:
        assert Progress(caries).of(PANEL).obstacle
        release(caries)
        assert not Progress(caries).of(PANEL).obstacle
    said = " ".join(analyse(caries.path, Options()).statements)
    assert "no truth yet" in said and "before its condition was met" in said


def ready_made(tmp_path, **pixels):
    for method, values in pixels.items():
        (tmp_path / method).mkdir(exist_ok=True)
        PIL.Image.fromarray(values).save(tmp_path / method / "one.png")
    versions = Versions(folders={method: tmp_path / method for method in pixels})
    return make_study(tmp_path / "s.dvstudy", Design.QUALITY, None, versions=versions)


def test_deep_versions_share_one_window_and_must_be_alike_in_size_and_depth(tmp_path):
    ramp = np.arange(1200, dtype=np.uint16).reshape(30, 40) * 3
    for other, cause in ((ramp[1:], "their size would tell"), (ramp.astype(np.uint8), "bit depth")):
        with pytest.raises(DentviewError, match=cause):
            ready_made(tmp_path, bright=ramp, dim=other)
    with StudyFile(ready_made(tmp_path, bright=ramp, dim=ramp // 2)) as study:
        brightest = {each.withheld.method: study.pixels(each).max() for each in study.stimuli}
    assert brightest == pytest.approx({"bright": 255, "dim": 128}, abs=1)


def test_every_upscaler_gives_a_version_that_does_not_name_it(tmp_path):
    images, versions = write_noise(tmp_path / "images", 1), Versions(METHODS, side=64)
    with StudyFile(make_study(tmp_path / "s.dvstudy", Design.QUALITY, images, versions=versions)) as study:
        assert len({study.pixels(each).tobytes() for each in study.stimuli}) == len(METHODS) == 7
        assert len({(each.facts, each.drawn) for each in study.stimuli}) == 1
        with copy_for(study, "A") as copy:
            assert not any(method.encode() in copy.path.read_bytes() for method in METHODS)


def test_a_ready_made_version_is_cut_where_the_computed_ones_are(tmp_path):
    images = write_noise(tmp_path / "images", 1, (41, 30), "{}.png")
    (tmp_path / "own").mkdir()
    PIL.Image.fromarray(np.array(PIL.Image.open(images / "0.png")).repeat(4, 0).repeat(4, 1)).save(
        tmp_path / "own/0.bmp"
    )
    versions = Versions(("nearest",), {"own": tmp_path / "own"}, 4, 50)
    with StudyFile(make_study(tmp_path / "s.dvstudy", Design.QUALITY, images, versions=versions)) as study:
        first, second = map(study.pixels, study.stimuli)
    assert first.shape == (48, 48) and np.array_equal(first, second)
