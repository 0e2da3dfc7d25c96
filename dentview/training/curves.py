"""A picture of how each loss fell."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from dentview.domain.writing import replacing


def draw_losses(log: Sequence[Mapping[str, float]], target: Path) -> None:
    figure = Figure((8, 4.5), layout="constrained")
    axes = figure.subplots()
    for name in dict.fromkeys(name for entry in log for name in entry if name not in ("step", "seconds")):
        steps, losses = zip(*((entry["step"], entry[name]) for entry in log if name in entry), strict=True)
        axes.plot(steps, losses, ".-", label=name)
    axes.set(xlabel="Step", ylabel="Training loss", yscale="log")
    figure.legend(loc="outside right upper")
    with replacing(target) as path:
        figure.savefig(path, format="png")
