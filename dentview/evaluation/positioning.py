"""Faults of periapical radiographs, and the verdict on each. As in the paper, a correct image is the positive."""

from dataclasses import replace

from dentview.clinical.findings import Findings
from dentview.clinical.positioning.faults import INCORRECT, Fault
from dentview.clinical.positioning.two_class import is_incorrect
from dentview.domain.marks import Label, View, having
from dentview.domain.scale import Basis, Scale
from dentview.evaluation.cases import Case, Slip, Tally
from dentview.evaluation.formulas import auroc, balanced_accuracy, mean

_WORDS = {True: "correct", False: "incorrect"}


def score_positioning(case: Case, tally: Tally) -> Slip | None:
    if case.truth.view not in (View.PERIAPICAL, None):
        return None
    wrong = []
    for fault in (Fault.CONE_CUT, Fault.FORESHORTENED) if case.labels(Label.FAULT) else ():
        true, found = (fault in _tagged(reading) for reading in (case.truth, case.found))
        tally.add(f"{fault}_balanced_accuracy", balanced_accuracy, true, found)
        wrong += [f"{fault.caption.lower()} {'missed' if true else 'falsely found'}"] * (true != found)
    truth, verdict = _true_verdict(case), _is_correct(case.found)
    if truth is not None:
        tally.add("positioning_decided", mean, verdict is not None)
    if truth is not None and verdict is not None:
        tally.add_verdict("positioning", truth, verdict)
        wrong += [f"{_WORDS[truth]}, but judged {_WORDS[verdict]}"] * (truth != verdict)
        if (chance := _chance_incorrect(case.found)) is not None:
            tally.add("positioning_auroc", auroc, truth, 1 - chance)
    return Slip(len(wrong), "; ".join(wrong))


def _tagged(reading: Findings) -> set[str | None]:
    return {tag.attributes.kind for tag in having(reading.marks, Label.FAULT)}


def _chance_incorrect(reading: Findings) -> float | None:
    tags = [tag.attributes for tag in having(reading.marks, Label.FAULT) if tag.attributes.kind == INCORRECT]
    return max((1.0 if tag.score is None else tag.score for tag in tags), default=None)


def _is_correct(reading: Findings) -> bool | None:
    if (chance := _chance_incorrect(reading)) is not None:
        return chance <= 0.5
    facts = reading.facts
    if facts.scale.basis is Basis.RECEPTOR_SIZE:  # stated for the sake of millimetres; the model never saw it
        facts = replace(facts, scale=Scale(pixel_aspect=facts.scale.pixel_aspect))
    incorrect = is_incorrect(reading.marks, facts)
    return None if incorrect is None else not incorrect


def _true_verdict(case: Case) -> bool | None:
    """The rules need teeth and their CEJ points. A truth that has only tags is taken at its word."""
    if case.labels(Label.TOOTH, Label.CEJ) or _chance_incorrect(case.truth) is not None:
        return _is_correct(case.truth)
    return not _tagged(case.truth) if case.labels(Label.FAULT) else None
