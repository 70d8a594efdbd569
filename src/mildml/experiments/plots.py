"""The results as one figure: a row for each form of the learners."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from mildml.arrays import Floats
from mildml.experiments.results import Results
from mildml.experiments.trials import FORMS, MEASURES, METHODS, Method

_COLOURS = {
    "L2": "black",
    "PCA": "#888888",
    "LDML": "#009e73",
    "MildML": "#0072b2",
    "missing-label LDML": "#d55e00",
}
_LINES = {"": ":", "instance labels": "-", "clean bags": "-", "noisy bags": "--"}


def write_plots(results: Results, out: Path) -> None:
    figure = Figure(figsize=(14, 7), layout="constrained")
    grid: Any = figure.subplots(len(FORMS), len(MEASURES) + 1, sharey="col")
    for form, (*by_rank, by_number) in zip(FORMS, grid, strict=True):
        for axes, (measure, label) in zip(by_rank, MEASURES.items(), strict=True):
            for method in METHODS:
                scores = [results.scores(method, form, measure, rank) for rank in results.ranks]
                _draw(axes, method, results.ranks, np.transpose(scores))
            axes.set_xscale("log", base=2)
            axes.set_xticks(results.ranks, map(str, results.ranks))
            axes.set(title=f"{label}, {form}", xlabel="rank", ylabel="%")
        for method in METHODS:
            curves = results.curves(method, form)
            _draw(by_number, method, curves[:, :, 0].mean(axis=0), curves[:, :, 1])
        by_number.set(title=f"naming precision, {form}", xlabel="faces named", ylabel="%")
    figure.suptitle(f"{results.title}: mean and range over {len(results.seeds)} splits")
    handles, labels = grid[0, 0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=4, frameon=False)
    figure.savefig(out / "plots.png", dpi=90)


def _draw(axes: Axes, method: Method, x: ArrayLike, by_seed: Floats) -> None:
    colour = _COLOURS[method.learner]
    axes.plot(x, by_seed.mean(axis=0), _LINES[method.supervision], color=colour, label=str(method))
    axes.fill_between(x, by_seed.min(axis=0), by_seed.max(axis=0), color=colour, alpha=0.1, lw=0)
    axes.grid(True, alpha=0.3)
