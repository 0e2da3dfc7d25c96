"""Takes cases one by one, and gives every figure with its count and interval, and each task's worst cases."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dentview.evaluation.anatomy import score_outlines, score_teeth, score_view
from dentview.evaluation.bone_loss import score_bone_loss
from dentview.evaluation.caries import score_caries
from dentview.evaluation.cases import Case, Slip, Tally
from dentview.evaluation.formulas import Formula
from dentview.evaluation.gums import score_crowns, score_gums
from dentview.evaluation.positioning import score_positioning
from dentview.studies.statistics.basics import Array, resampled, with_interval

WORST_CASES = 20
_WEIGHTS_AT_ONCE = 1_000_000
TASKS: dict[str, Callable[[Case, Tally], Slip | None]] = {
    "view": score_view,
    "outlines": score_outlines,
    "teeth": score_teeth,
    "bone loss": score_bone_loss,
    "caries": score_caries,
    "positioning": score_positioning,
    "crowns": score_crowns,
    "gums": score_gums,
}


@dataclass(frozen=True)
class Figure:
    task: str
    value: float
    low: float | None  # the 95 % limits; there are none from a single group
    high: float | None
    count: int  # the images, teeth, sites, lesions or boxes behind it
    groups: int


class Scoreboard:
    def __init__(self) -> None:
        self.images = 0
        self.groups: dict[str, int] = {}
        self.worst: dict[str, list[tuple[Slip, Case]]] = {task: [] for task in TASKS}
        self._tallies = {task: Tally() for task in TASKS}

    def add(self, case: Case) -> None:
        self.images += 1
        group = self.groups.setdefault(case.group, len(self.groups))
        for task, score in TASKS.items():
            self._tallies[task].group = group
            if (slip := score(case, self._tallies[task])) and slip.size > 0:
                ranked = sorted([*self.worst[task], (slip, case)], key=lambda entry: -entry[0].size)
                self.worst[task] = ranked[:WORST_CASES]

    def figures(self, seed: int = 0) -> dict[str, Figure]:
        """A figure that the data do not define, such as a sensitivity without lesions, is absent."""
        if not self.groups:
            return {}
        draws, figures = resampled(len(self.groups), np.random.default_rng(seed)), {}
        for task, tally in self._tallies.items():
            for name, formula, width in sorted(tally.observations, key=lambda key: key[0]):
                rows = np.array(tally.observations[name, formula, width]).reshape(-1, 1 + width)
                if figure := _figure(task, formula, rows[:, 0].astype(int), rows[:, 1:], draws):
                    figures[name] = figure
        return figures


def _figure(task: str, formula: Formula, owners: Array, rows: Array, draws: Array) -> Figure | None:
    blocks = np.array_split(draws, min(len(draws), math.ceil(len(draws) * len(rows) / _WEIGHTS_AT_ONCE)))
    value, low, high = with_interval(np.concatenate([formula(rows, block[:, owners]) for block in blocks])).tolist()
    groups = len(np.unique(owners))
    if math.isnan(value):
        return None
    if groups < 2 or math.isnan(low):
        low = high = None
    return Figure(task, value, low, high, len(rows), groups)
