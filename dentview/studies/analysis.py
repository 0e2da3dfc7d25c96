"""From a study's file, or a spreadsheet of scores, to its results."""

from pathlib import Path

import numpy as np

from dentview.domain.errors import DentviewError
from dentview.studies.analyses.quality import analyse_scores
from dentview.studies.analyses.rated import analyse_ratings
from dentview.studies.collected import read_collected
from dentview.studies.file import StudyFile, is_study
from dentview.studies.items import items_of
from dentview.studies.options import Options
from dentview.studies.protocol import Design, Phase
from dentview.studies.results import Results, Row
from dentview.studies.scores import Scores


def analyse(path: Path, options: Options) -> Results:
    try:
        if not is_study(path):
            return _analyse_collected(path, options)
    except OSError as error:
        raise DentviewError(f"{path.name} cannot be read: {str(error.strerror).lower()}.") from error
    with StudyFile(path) as study:
        return _analyse_study(study, options)


def _analyse_collected(path: Path, options: Options) -> Results:
    data, remarks = read_collected(path, options.encoding)
    results = Results("Image quality" if isinstance(data, Scores) else "Rated cases")
    if isinstance(data, Scores):
        analyse_scores(results, data, options.seed)
    else:
        analyse_ratings(results, data, options.threshold)
    results.statements += remarks
    return results


def _analyse_study(study: StudyFile, options: Options) -> Results:
    if study.holder is not None:
        raise DentviewError(f"{study.path.name} is an observer's copy. Merge it into the study, and analyse that.")
    protocol = study.protocol
    results = Results(protocol.title, [f"Design: {protocol.design}. Question: {protocol.question}"])
    if protocol.design is Design.QUALITY:
        analyse_scores(results, _scores_of(study), protocol.seed)
    elif protocol.design is Design.CARIES:
        from dentview.studies.analyses.caries import analyse_caries  # GEE loads pandas, which takes a second

        analyse_caries(results, study, options)
    else:
        from dentview.studies.analyses.bone_level import analyse_bone_level

        analyse_bone_level(results, study)
    if unmet := study.setting("released"):
        results.statements.append(f"A step was opened before its condition was met. {unmet}")
    if any(stimulus.drawn for stimulus in study.stimuli):
        results.statements.append("Some images are drawn, and show no patient.")
    _add_answers(results, study)
    return results


def _scores_of(study: StudyFile) -> Scores:
    protocol = study.protocol
    stimuli = [stimulus for stimulus in study.stimuli if not stimulus.practice]
    images = {image: index for index, image in enumerate(dict.fromkeys(stimulus.image for stimulus in stimuli))}
    with study.explaining():
        places = {each.key: (images[each.image], protocol.methods.index(each.withheld.method)) for each in stimuli}
    values = np.full((len(protocol.observers), len(images), len(protocol.methods)), np.nan)
    for own, name in zip(values, protocol.observers, strict=True):
        for key, answer in study.answers(name, Phase.SCORING).items():
            if key in places:
                own[places[key]] = answer.choices["score"]
    levels = np.arange(1.0, len(protocol.scale) + 1)
    return Scores(list(protocol.observers), list(protocol.observers.values()), list(protocol.methods), levels, values)


def _add_answers(results: Results, study: StudyFile) -> None:
    """With their times. Practice items are left out."""
    rows: list[Row] = []
    times: list[Row] = []
    for phase in study.protocol.design.phases:
        items = [item for item in items_of(study, phase) if not item.stimulus.practice]
        about = {}
        for item in items:
            stimulus = item.stimulus
            labels = {"case": stimulus.case} if phase is Phase.DIAGNOSIS else {"image": stimulus.image}
            extra = {"tooth": item.tooth_number, "method": stimulus.withheld.method}
            about[item.key] = labels | {name: value for name, value in extra.items() if value}
        for name, group in study.protocol.observers.items():
            answers, whose = study.answers(name, phase), {"observer": name, "group": group, "phase": phase.value}
            given = [(about[key], answers[key]) for key in about if key in answers]
            rows += [whose | labels | answer.choices | {"seconds": answer.seconds} for labels, answer in given]
            if seconds := [answer.seconds for _, answer in given]:
                spread = float(np.std(seconds, ddof=1)) if len(seconds) > 1 else None
                summary = {"mean": np.mean(seconds), "sd": spread, "median": np.median(seconds), "total": sum(seconds)}
                times.append(whose | {"items": len(seconds)} | summary)
    results.add("times", "Seconds per item", times, "Pauses are not counted.")
    results.add("answers", "Every answer", rows, detail=True)
