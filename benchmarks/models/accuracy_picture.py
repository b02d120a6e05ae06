"""Test accuracy against bytes of memory."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from benchmarks.models.accuracy_peers import Score, mondrian_forest, nearest_neighbour
from tests.support.accuracy_trials import trained
from tests.support.data import Split

BUDGETS = (2000, 3000, 5000, 10_000, 20_000, 40_000, 80_000, 160_000)
ROWS_KEPT = (100, 300, 1000, 3000, 10_000, None)
TREES = (1, 3, 10)
LOWEST_SHOWN = 75


def _ours(split: Split) -> list[Score]:
    models = [*(trained(split, memory=memory, bits=8) for memory in BUDGETS), trained(split)]
    return [Score(model.score(split.X_test, split.y_test), model.nbytes) for model in models]


def draw(tables: dict[str, Split], scores: dict[str, dict[str, Score]], path: Path) -> None:
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    panels = figure.subplots(1, len(tables), sharey=True)
    for axes, (name, split) in zip(panels, tables.items(), strict=True):
        curves = {
            "StreamARTMAP": _ours(split),
            "1-NN on the latest rows": [nearest_neighbour(split, rows) for rows in ROWS_KEPT],
            "river Mondrian forest": [mondrian_forest(split, trees) for trees in TREES],
            "river k-NN": [scores[name]["k-NN"]],
        }
        for (label, curve), marker in zip(curves.items(), "os^D", strict=True):
            percents = [100 * score.accuracy for score in curve]
            axes.plot([score.bytes for score in curve], percents, marker=marker, label=label)
        axes.set(title=name, xscale="log", xlabel="memory", ylim=(LOWEST_SHOWN, 100))
        axes.xaxis.set_major_formatter(EngFormatter("B"))
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("test accuracy after one pass, %")
    figure.legend(handles=panels[0].lines, loc="outside lower center", ncols=4, frameon=False)
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=110)
