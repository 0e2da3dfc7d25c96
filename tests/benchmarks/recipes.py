"""Each paper's recipe beside the default, after the same minutes of one CPU core on the same data.

python -m tests.benchmarks.recipes TRAIN VALIDATION OUT [MINUTES]
"""

import os
import sys
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

from dentview.domain.marks import View, view_of
from dentview.evaluation.scoreboard import Scoreboard
from dentview.networks.catalogue import RECIPES
from dentview.services.datasets import labelled_images
from dentview.services.evaluating.sides import MarksSide, ModelSide, case_of
from dentview.services.models import Model
from dentview.services.training.cards import logged_losses
from dentview.services.training.jobs import Job
from dentview.training.run import Plan
from dentview.training.splits import single_split

BONE = ("dice_tooth", "dice_bone", "rbl_sites_measured", "rbl_error_points")
CARIES = ("caries_f1", "dice_enamel", "dice_pulp")
POSITIONING = ("positioning_accuracy", "positioning_sensitivity", "positioning_specificity")
GUMS = ("six_sites_map", "six_sites_accuracy", "six_sites_precision", "six_sites_recall")
SHOWN = {
    "radiograph": BONE + CARIES + POSITIONING,
    "paper-bone-loss": BONE,
    "paper-caries": CARIES,
    "paper-alexnet": POSITIONING,
    "paper-unet-alexnet": POSITIONING,
    "photo": GUMS,
    "paper-gingivitis": GUMS,
    "paper-patches": (),
}


def train(recipe, data, out, minutes):
    if not (log := logged_losses(out, recipe)) or log[-1]["seconds"] < 60 * minutes:
        items = labelled_images(data)
        plan = Plan(10**7, RECIPES[recipe].batch_size, minutes=minutes, clock=time.process_time)
        Job(recipe, plan, out).run(items, single_split([item.group for item in items]), lambda items, _: items)


def row(recipe, validation, out):
    items = [item for item in validation if (view_of(item.marks) is View.PHOTO) == (SHOWN[recipe] is GUMS)]
    truth, found, board = MarksSide(items), ModelSide(Model.at(out)), Scoreboard()
    for item in items if SHOWN[recipe] else items[::10]:
        board.add(case_of(item, truth, found))
    figures = board.figures()
    scores = ", ".join(
        f"{name} {figures[name].value:.3f} ({figures[name].count})" for name in SHOWN[recipe] if name in figures
    )
    steps, size = logged_losses(out, recipe)[-1]["step"], (out / f"{recipe}.safetensors").stat().st_size / 1e6
    cost = f"{steps} x {RECIPES[recipe].batch_size} | {1000 * found.seconds_per_image:.0f} ms | {size:.0f} MB"
    return f"| {recipe} | {cost} | {scores} |"


def main():
    data, validation, out = map(Path, sys.argv[1:4])
    validation = labelled_images(validation)
    for recipe in SHOWN:
        train(recipe, data, out / recipe, float(sys.argv[4]) if len(sys.argv) > 4 else 15)
        print(row(recipe, validation, out / recipe), flush=True)


if __name__ == "__main__":
    main()
