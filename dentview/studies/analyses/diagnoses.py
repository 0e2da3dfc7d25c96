"""The diagnosis of each case: by the examiners' majority, and how each reader agrees with that."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from dentview.clinical.bone_loss import Stage
from dentview.clinical.findings import Findings
from dentview.clinical.periodontitis.chart import build_chart
from dentview.clinical.periodontitis.diagnosis import Outcome, diagnose
from dentview.clinical.periodontitis.facts import ClinicalFacts
from dentview.domain.wording import counted
from dentview.studies.file import StudyFile
from dentview.studies.items import Item, items_of
from dentview.studies.protocol import Phase
from dentview.studies.results import Results, Row, figures
from dentview.studies.statistics.agreement import cohen_kappa, fleiss_kappa
from dentview.studies.statistics.basics import Array, ratio
from dentview.studies.verdicts import NO_CASE, PARTS, UNSURE, verdict_of_all_parts

_WHOLE = "whole diagnosis"
Verdict = Mapping[str, str]  # by part


def _models_verdict(item: Item, model: Mapping[str, Findings]) -> Verdict:
    chart = build_chart({stimulus.key: model[stimulus.key] for stimulus in item.stimuli})
    found = diagnose(chart, ClinicalFacts(), item.stimulus.age)
    if found.outcome is not Outcome.PERIODONTITIS:
        return verdict_of_all_parts(UNSURE if found.outcome is Outcome.CANNOT_ASSESS else NO_CASE)
    stage = PARTS["stage"][min(found.stage, Stage.III) - 1] if found.stage else UNSURE
    return {"extent": found.extent or UNSURE, "stage": stage, "grade": found.grade or UNSURE}


def majority(votes: Sequence[str | None]) -> str | None:
    """More than half of those who answered."""
    given = [vote for vote in votes if vote is not None]
    return next((vote for vote, count in Counter(given).items() if 2 * count > len(given)), None)


def _words(verdict: Verdict | None, part: str) -> str | None:
    if verdict is None or part != _WHOLE:
        return verdict[part] if verdict else None
    if len(set(verdict.values())) == 1:
        return verdict["stage"]
    return ", ".join(f"{name} {verdict[name]}".removeprefix("extent ") for name in PARTS)


def _coded(words: Sequence[Sequence[str | None]]) -> Array:
    codes: dict[str, int] = {}
    return np.array([[np.nan if word is None else codes.setdefault(word, len(codes)) for word in row] for row in words])


def analyse_diagnoses(
    results: Results, study: StudyFile, readers: Sequence[str], model: Mapping[str, Findings]
) -> None:
    """`readers` are the examiners and then the model."""
    items = items_of(study, Phase.DIAGNOSIS)
    answers = [study.answers(name, Phase.DIAGNOSIS) for name in study.protocol.observers]
    if missing := sum(item.key not in own for item in items for own in answers):
        results.statements.append(f"Missing diagnoses: {missing}. A majority is of the examiners who gave one.")
    if not any(answers):
        return
    verdicts = [
        [*(own[item.key].choices if item.key in own else None for own in answers), _models_verdict(item, model)]
        for item in items
    ]
    accuracy: list[Row] = []
    between: list[Row] = []
    for part in (_WHOLE, *PARTS):
        words = [[_words(verdict, part) for verdict in case] for case in verdicts]
        words = [[*case, majority(case[:-1])] for case in words]
        codes = _coded(words)
        for index, name in enumerate(readers):
            cases, same = np.isfinite(codes[:, [index, -1]]).all(axis=1).sum(), (codes[:, index] == codes[:, -1]).sum()
            row = {"part": part, "reader": name, "accuracy": float(ratio(same, cases)), "items": cases}
            accuracy.append(row | figures(cohen_kappa, codes[:, index], codes[:, -1]))
        between.append(
            {"part": part, "first": "all examiners", "second": "(Fleiss)"} | figures(fleiss_kappa, codes[:, :-2])
        )
        for a, b in combinations(range(len(readers)), 2):
            labels = {"part": part, "first": readers[a], "second": readers[b]}
            between.append(labels | figures(cohen_kappa, codes[:, a], codes[:, b]))
        if part == _WHOLE:
            _add_cases(results, items, [*readers, "majority"], words)
    how = "Accuracy is the share of cases with the majority's answer; kappa is Cohen's."
    results.add("diagnosis_accuracy", "Diagnosis against the majority", accuracy, how, lacking="no case has a majority")
    results.add("diagnosis_kappa", "Diagnosis: agreement between readers", between)


def _add_cases(results: Results, items: Sequence[Item], names: Sequence[str], words: Sequence[Sequence[Any]]) -> None:
    if undecided := sum(case[-1] is None for case in words):
        results.statements.append(
            f"No majority for the whole diagnosis, so left out of it: {counted(undecided, 'case')}."
        )
    rows = [
        {"case": item.stimulus.case, "reader": name, "diagnosis": word}
        for item, case in zip(items, words, strict=True)
        for name, word in zip(names, case, strict=True)
    ]
    results.add("diagnoses", "Diagnoses by case", rows, detail=True)
