"""Run by torchrun, or alone: a line is fitted through the training loop, and then a command runs."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch

from dentview.cli.main import main
from dentview.training.papers.stepper import Adam
from dentview.training.run import Plan, Run


def fit_line(out, batch_size):
    run = Run(out, "line", Plan(steps=6, batch_size=batch_size))
    line = torch.nn.Linear(3, 1)
    run.begin(line, line, partial(Adam, rates={"": 1.0}))
    for batch in run.batches(lambda index: {"x": np.random.default_rng(index).standard_normal(3, np.float32)}):
        run.learn({"error": (line(batch["x"])[:, 0] - batch["x"].sum(1)).square().mean()})


if __name__ == "__main__":
    fit_line(Path(sys.argv[1]), batch_size=2)
    sys.exit(main(sys.argv[2:]))
