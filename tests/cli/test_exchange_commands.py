import json
from functools import partial

import pytest

from dentview.cli.main import main
from tests.support.drawn import ANNA, saved
from tests.support.exchange import noise, sensor_dataset, write_picture
from tests.support.pacs import LOOPBACK, held_port, needs_orthanc, running_orthanc


@pytest.fixture
def dentview(tmp_path, capsys):
    def run(*arguments, workspace="first"):
        status = main([*map(str, arguments), "--workspace", str(tmp_path / workspace)])
        return status, *capsys.readouterr()

    return run


def test_an_import_goes_on_past_a_bad_file(dentview, tmp_path):
    write_picture(tmp_path / "in" / "a.png", noise(20, 10))
    (tmp_path / "in" / "b.png").write_text("no picture")
    (tmp_path / "in" / "classes.txt").write_text("Decay\n")
    (tmp_path / "in" / "a.txt").write_text("0 0.5 0.5 0.2 0.2\n")
    status, out, err = dentview("import", tmp_path / "in", "--map", "Decay=caries")
    assert (status, out) == (1, "1 imported, 0 already there; marks for 1 image\n")
    assert err.startswith("b.png cannot be opened")
    status, _, err = dentview("export", "coco", tmp_path / "out")
    assert status == 0 and "COCO cannot hold lengths" in err
    assert json.loads((tmp_path / "out" / "annotations.json").read_text())["annotations"][0]["bbox"] == [8, 4, 4, 2]


def test_a_research_export_needs_its_pictures_checked(dentview, tmp_path):
    dentview("import", *(write_picture(tmp_path / f"{n}.png", noise(20, 10, n)) for n in range(2)))
    status, _, err = dentview("export", "research", tmp_path / "out")
    assert status == 1 and "export check" in err and not (tmp_path / "out").exists()
    assert dentview("export", "check", tmp_path / "check")[0] == 0
    min((tmp_path / "check").iterdir()).unlink()
    status, out, _ = dentview("export", "research", tmp_path / "out", "--checked", tmp_path / "check")
    assert status == 0 and out.startswith("1 image exported")


def test_what_is_missing_is_named(dentview, tmp_path):
    assert "There is no workspace" in dentview("export", "cvat", tmp_path / "out")[2]
    assert "No PACS is set up" in dentview("pacs", "echo")[2]
    dentview("import", saved(sensor_dataset(), tmp_path / "a.dcm"))
    wrong_day = dentview("export", "dicom", tmp_path / "out", "--patient-id", ANNA.patient_id, "--visit", "2020-01-01")
    assert wrong_day[0] == 1 and "only on: 2025-05-20" in wrong_day[2]
    with held_port() as port:
        dentview("pacs", "setup", LOOPBACK, port, "DEAD")
        status, _, err = dentview("pacs", "find")
    assert status == 1 and "cannot be reached" in err
    dentview("pacs", "forget")
    assert "No PACS is set up" in dentview("pacs", "show")[2]


@needs_orthanc
def test_send_find_and_get(dentview, tmp_path, tmp_path_factory):
    second = partial(dentview, workspace="second")
    dentview("import", saved(sensor_dataset(), tmp_path / "a.dcm"))
    with running_orthanc(tmp_path_factory.mktemp("orthanc")) as server:
        for station in (dentview, second):
            assert station("pacs", "setup", server.host, server.port, server.title)[0] == 0
        assert second("pacs", "find") == (0, "", "No study matches.\n")
        assert dentview("pacs", "send", "--patient-id", ANNA.patient_id)[:2] == (0, "1 object stored in ORTHANC\n")
        (study,) = json.loads(second("pacs", "find", "--name", "Mül", "--json")[1])
        assert (study["identity"]["last"], study["day"]) == ("Müller", "2025-05-20")
        assert second("pacs", "find", "--since", "2025-01-01")[1].split("\t")[0] == study["uid"]
        assert second("pacs", "get", study["uid"]) == (0, "1 imported, 0 already there\n", "")
