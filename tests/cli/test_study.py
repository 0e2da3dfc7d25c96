import io
import json

import numpy as np
import pytest

from dentview.cli.main import main
from dentview.studies.file import Answer, StudyFile
from dentview.studies.protocol import Design, Phase
from dentview.studies.travel import write_copy
from tests.studies.support import make_study, write_noise

HEADER = "observer,group,image,method,score\n"
ROWS = (
    "O1,experts,1,old,1\nO1,experts,1,New,2.5\nO1,experts,2,old,3\nO1,experts,2,New,3\nÖ2,lay,1,old,2\nÖ2,lay,1,New,4\n"
)
CLEAN = HEADER + ROWS


@pytest.fixture
def analyze(tmp_path, capsys):
    def run(text, *options, encoding="utf-8"):
        (tmp_path / "scores.csv").write_bytes(text.encode(encoding))
        status = main(["study", "analyze", str(tmp_path / "scores.csv"), "--json", *options])
        printed = capsys.readouterr()
        assert "NaN" not in printed.out
        return printed.err if status else json.loads(printed.out)

    return run


def rated(readers=3, treatments=2, rating=lambda random, truth: random.integers(1, 4) + truth):
    random = np.random.default_rng(0)
    lines = (f"{r},{t},{c},{c % 2},{rating(random, c % 2)}\n" for r, t, c in np.ndindex(readers, treatments, 16))
    return "reader,treatment,case,truth,rating\n" + "".join(lines)


def test_vgc_areas_are_named_by_group_and_by_methods_in_order_of_appearance(analyze):
    areas = {group: pairs["old New"] for group, pairs in analyze(CLEAN)["vgc_auc"].items()}
    assert areas == pytest.approx(
        {"experts": 5 / 8, "lay": 1, "all_pooled": 7.5 / 9, "all_groups_weighted_equally": 29 / 32}
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace(",", ";").replace("2.5", "2,5").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").replace("2.5", "2.50"),
        CLEAN.replace("2.5", '"2,5"'),
        "sep=,\nScores, spring term\n,,,,\n" + HEADER.upper() + "\n" + ROWS + ",,,,\n\n",
        CLEAN.replace("2,New", "2,NEW").replace("O1,experts,2", "o1,Experts,2"),
        CLEAN + HEADER,
        CLEAN.replace("O1,experts,2,New", "\uff2f1.,experts,2.0,New"),
        CLEAN + "Ö2,lay,2,old,\nÖ2,lay,2,New,N/A\n",
        "".join(f"note,{','.join(line.split(',')[::-1])},\n" for line in CLEAN.splitlines()),
    ],
)
def test_a_sheet_as_people_save_it_gives_the_same_result(analyze, text):
    assert analyze(text) == analyze(CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        (HEADER, "no rows"),
        (CLEAN.replace("score", "points"), "no column named score"),
        (CLEAN.replace("2.5", "2,5"), "line 3: there are more cells"),
        (CLEAN.replace("2.5", "good"), 'line 3: the score "good" is not a usable number'),
        (CLEAN.replace("2.5", '"2,500"'), "decimals or thousands"),
        (CLEAN.replace("Ö2", ""), "line 6: the observer is empty"),
        (CLEAN + "O1,experts,1,old,2\n", "line 8: line 2 gives another score"),
        (HEADER + "".join(f"a,b,1,{method},1\n" for method in range(21)), "21 methods, and the limit is 20"),
        (rated() + "9,0,0,1,1\n", "case 0 has another truth"),
        (rated() + "9,0,#REF!,1,1\n", "a formula's error"),
        (rated() + "9,0,0,2,1\n", "must be 1 for diseased"),
    ],
)
def test_a_sheet_that_is_unclear_is_refused_with_the_cause(analyze, text, cause):
    assert cause in analyze(text)


def test_another_encoding_is_named_and_not_guessed(analyze):
    assert "--encoding" in analyze(CLEAN, encoding="cp1252")
    assert analyze(CLEAN, "--encoding", "utf-16", encoding="utf-16") == analyze(CLEAN)


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        (CLEAN, "Missing answers: 2 of 8"),
        (CLEAN + "Ö2,lay,1,old,2\n", "counted once: 1"),
        (CLEAN + "O1,experts,1,third,2\n", "Most are those of Ö2 (4), O1 (1)."),
        (HEADER + "a,g,1,x,1\na,g,1,y,2\n", "only one observer"),
        (HEADER + "a,g,1,x,2\na,g,1,y,2\nb,g,2,x,2\nb,g,2,y,2\n", "All scores are equal"),
        (HEADER + "a,g,1,x,1\n", "only one method"),
        (rated(readers=1), "one reader says nothing"),
        (rated(treatments=1), "only one treatment"),
        (rated(rating=lambda *_: 3), "All ratings are equal"),
        (rated() + "0,0,extra,1,4\n", "leaves out 1 case of 17"),
        (rated() + "late,0,extra,1,4\n", "cannot be compared"),
    ],
)
def test_thin_data_get_a_statement_and_still_a_report(analyze, qapp, tmp_path, text, statement):
    assert statement in " ".join(analyze(text, "--out", str(tmp_path / "out"))["statements"])
    assert (tmp_path / "out" / "results.pdf").stat().st_size > 1000


def test_rated_cases_get_the_test_for_random_readers(analyze):
    test = analyze(rated(treatments=3))["random_readers_random_cases"]
    assert test["df1"] == 2 and test["df2"] >= 4 and test["f"] > 0 and 0 < test["p"] < 1
    assert analyze(rated(readers=1))["random_readers_random_cases"]["p"] is None


def test_exported_names_stay_text_and_the_source_is_never_overwritten(analyze, qapp, tmp_path, capsys):
    analyze(CLEAN.replace("old", "=1+1"), "--out", str(tmp_path))
    assert "experts,'=1+1,2.0," in (tmp_path / "mos.csv").read_text()
    (tmp_path / "mos.csv").write_text(CLEAN, "utf-8")
    assert main(["study", "analyze", str(tmp_path / "mos.csv"), "--out", str(tmp_path)]) == 1
    assert "would overwrite" in capsys.readouterr().err and (tmp_path / "mos.csv").read_text("utf-8") == CLEAN


def test_copies_are_merged_past_a_bad_one_and_the_study_is_printed(tmp_path, capsys):
    path, copy = make_study(tmp_path / "s.dvstudy", Design.QUALITY, write_noise(tmp_path / "i", 2)), tmp_path / "copy"
    with StudyFile(path) as study:
        list(write_copy(study, "A", copy))
    with StudyFile(copy) as away:
        for stimulus in away.stimuli:
            away.give("A", Phase.SCORING, stimulus.key, Answer({"score": stimulus.image}, seconds=2))
    assert main(["study", "merge", str(path), str(tmp_path / "lost"), str(copy)]) == 1
    assert "4 new" in capsys.readouterr().out
    assert main(["study", "analyze", str(path)]) == 0
    assert "Missing answers: 4 of 8" in (printed := capsys.readouterr().out) and "1.500" in printed


def test_names_are_printed_on_a_terminal_that_lacks_their_letters(tmp_path, monkeypatch):
    (path := tmp_path / "scores.csv").write_text(CLEAN, "utf-8")
    monkeypatch.setattr("sys.stdout", terminal := io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["study", "analyze", str(path)]) == 0
    assert b"\\x" in terminal.buffer.getvalue()
