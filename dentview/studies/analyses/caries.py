"""Caries with and without the model: each reading against the truth, lesion by lesion."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dentview.domain.marks import Mark
from dentview.domain.matching import is_touched, match
from dentview.domain.wording import counted
from dentview.studies.analyses.rated import compare_treatments
from dentview.studies.file import StudyFile
from dentview.studies.options import Options
from dentview.studies.protocol import PANEL, SEVERITIES, Phase
from dentview.studies.results import Plot, Results, Row, Series, figures
from dentview.studies.statistics.basics import RESAMPLES, Array, Undefined, ratio, with_interval
from dentview.studies.statistics.clustered import FALSE_MARKS, HITS, MISSES, compare_f1, compare_shares, resampled_f1
from dentview.studies.statistics.roc import Merit, hit_rates

FEW_IMAGES = 30
EVERYBODY, MODEL, UNAIDED, AIDED = "all readers", "model", "unaided", "aided"
_GRADES = (*SEVERITIES, None)


@dataclass(frozen=True, eq=False)
class _Reading:
    """Arrays have a row for each image with a truth."""

    read: Array
    counts: Array  # hits, false marks, misses
    by_severity: Array  # severity x (touched, all)

    def __add__(self, other: "_Reading") -> "_Reading":
        return _Reading(self.read & other.read, self.counts + other.counts, self.by_severity + other.by_severity)


def _judged(marks: Mapping[str, Sequence[Mark]], truth: Mapping[str, Sequence[Mark]], overlap: float) -> _Reading:
    counts, by_severity = np.zeros((len(truth), 3), int), np.zeros((len(truth), len(_GRADES), 2), int)
    for index, (key, lesions) in enumerate(truth.items()):
        own = marks.get(key, ())
        hits = len(match(lesions, own, overlap))
        counts[index] = hits, len(own) - hits, len(lesions) - hits
        for lesion in lesions:
            by_severity[index, _GRADES.index(lesion.attributes.kind)] += is_touched(lesion, own), 1
    return _Reading(np.array([key in marks for key in truth]), counts, by_severity)


def analyse_caries(results: Results, study: StudyFile, options: Options) -> None:
    overlap = options.overlap
    model = {stimulus.key: stimulus.marks for stimulus in study.stimuli if not stimulus.practice}
    agreed, seed = study.answers(PANEL, Phase.CONSENSUS), study.protocol.seed
    truth = {key: agreed[key].marks for key in model if key in agreed}
    if not truth:
        results.statements.append("Cannot assess: there is no truth yet. Hold the consensus, or import one.")
        return
    readers = {
        name: {
            condition: _judged(
                {key: answer.marks for key, answer in study.answers(name, phase).items()}, truth, overlap
            )
            for condition, phase in ((UNAIDED, Phase.UNAIDED), (AIDED, Phase.AIDED))
        }
        for name in study.protocol.observers
    }
    imported = all(answer.choices.get("imported") for answer in agreed.values())
    results.statements += _statements(truth, len(model), imported, readers)
    by_model = _judged(model, truth, overlap)
    # Each entry is a name, its readings, and how many people they add up.
    entries = [(name, own, 1) for name, own in readers.items()]
    if len(started := [own for own in readers.values() if own[UNAIDED].read.any()]) > 1:
        pooled = {key: sum((own[key] for own in started[1:]), started[0][key]) for key in (UNAIDED, AIDED)}
        entries.append((EVERYBODY, pooled, len(started)))
    listed = [(MODEL, "alone", by_model, 1)]
    listed += [(name, condition, own[condition], people) for name, own, people in entries for condition in own]
    listed = [entry for entry in listed if entry[2].read.any()]
    rows = [{"reader": name, "reading": how} | _detection(own, people, seed) for name, how, own, people in listed]
    results.add(
        "detection",
        "Detection of lesions",
        rows,
        f"Marks and lesions pair one to one, at an intersection over union of {overlap:g} or more. "
        f"The limits of F1 are from {RESAMPLES:,} resamples of images, seed {seed}.",
        lacking="there is no lesion or no mark",
    )
    results.add(
        "severity",
        "Sensitivity by severity",
        ({"reader": name, "reading": how} | row for name, how, own, _ in listed for row in _by_severity(own)),
        "A lesion counts as found at any overlap.",
    )
    _add_comparisons(results, [(name, own | {MODEL: by_model}) for name, own, _ in entries], seed, options.exchangeable)
    finished = {name: own for name, own in readers.items() if own[AIDED].read.any()}
    names = (UNAIDED, AIDED), list(finished)
    compare_treatments(results, "sensitivity", "Sensitivity", *names, lambda: _sensitivities(list(finished.values())))
    results.plots += [
        _plot(rows, *measure) for measure in (("sensitivity", "Sensitivity"), ("ppv", "PPV"), ("f1", "F1"))
    ]


def _statements(
    truth: Mapping[str, Sequence[Mark]], images: int, imported: bool, readers: Mapping[str, Mapping[str, _Reading]]
) -> Iterator[str]:
    lesions = counted(sum(map(len, truth.values())), "lesion")
    yield f"{counted(len(readers), 'reader')}; the truth has {lesions} on {counted(len(truth), 'image')}."
    if imported:
        yield "The truth was imported."
    else:
        yield "The truth is a consensus on the readers' aided marks, which favours the aided readings and the model."
    if len(truth) < images:
        yield f"Left out, for lack of a truth: {counted(images - len(truth), 'image')}."
    if missing := sum(int((~reading.read).sum()) for own in readers.values() for reading in own.values()):
        yield f"Missing answers: {missing}. A comparison, or a sum over readers, uses the images that all of them read."
    if len(truth) < FEW_IMAGES:
        yield f"With fewer than {FEW_IMAGES} images, GEE and resampling tend to give limits that are too narrow."
    if len(readers) == 1:
        yield "There is only one reader, so the results hold for that reader alone."


def _detection(reading: _Reading, people: int, seed: int) -> Row:
    counts = reading.counts[reading.read]
    hits, false_marks, misses = counts.sum(axis=0).tolist()
    f1, low, high = with_interval(resampled_f1(counts, seed)).tolist()
    return {
        "images": len(counts),
        "hits": hits,
        "false_marks": false_marks,
        "misses": misses,
        "ppv": float(ratio(hits, hits + false_marks)),
        "sensitivity": float(ratio(hits, hits + misses)),
        "false_per_image": false_marks / (len(counts) * people),
        "f1": f1,
        "low": low,
        "high": high,
    }


def _by_severity(reading: _Reading) -> Iterator[Row]:
    for grade, (found, lesions) in zip(_GRADES, reading.by_severity[reading.read].sum(axis=0).tolist(), strict=True):
        if lesions:
            yield {
                "severity": grade or "not stated",
                "lesions": lesions,
                "found": found,
                "sensitivity": found / lesions,
            }


def _add_comparisons(
    results: Results, readers: Sequence[tuple[str, Mapping[str, _Reading]]], seed: int, exchangeable: bool
) -> None:
    shares, f1 = [], []
    for name, own in readers:
        for first, second in ((UNAIDED, AIDED), (MODEL, UNAIDED), (MODEL, AIDED)):
            both = own[first].read & own[second].read
            if not both.any():
                continue
            before, after = own[first].counts[both], own[second].counts[both]
            labels = {"reader": name, "first": first, "second": second}
            for measure, columns in (("sensitivity", [HITS, MISSES]), ("PPV", [HITS, FALSE_MARKS])):
                shares.append(
                    labels
                    | {"measure": measure}
                    | figures(compare_shares, before[:, columns], after[:, columns], exchangeable)
                )
            f1.append(labels | figures(compare_f1, before, after, seed))
    kind = "exchangeable" if exchangeable else "independence"
    how = f"Logistic GEE, clustered by image ({kind}), with robust errors. A ratio above 1 favours the second."
    results.add("gee", "Sensitivity and PPV compared", shares, how)
    results.add("f1", "F1 compared", f1, f"The second less the first, in {RESAMPLES:,} resamples of images.")


def _sensitivities(readers: Sequence[Mapping[str, _Reading]]) -> Merit:
    if not readers:
        raise Undefined("nobody has read with the model yet")
    by_all = np.all([reading.read for own in readers for reading in own.values()], axis=0)
    counts = np.array([[own[condition].counts[by_all] for own in readers] for condition in (UNAIDED, AIDED)])
    return hit_rates(counts[..., HITS], counts[0, 0, :, HITS] + counts[0, 0, :, MISSES])


def _plot(rows: Sequence[Row], column: str, caption: str) -> Plot:
    model, people = rows[0], rows[1:]
    names = list(dict.fromkeys(row["reader"] for row in people))
    series = [Series(MODEL, (-0.5, max(len(names), 1) - 0.5), (model[column],) * 2, "guide")]
    for condition in (UNAIDED, AIDED):
        own = [row for row in people if row["reading"] == condition]
        limits = [[row[end] for row in own] for end in ("low", "high")] if column == "f1" else None
        places = [names.index(row["reader"]) for row in own]
        series.append(Series(condition, places, [row[column] for row in own], "points", limits))
    return Plot(f"{caption} without and with the model", "", caption, series, names or [""], (0, 1))
