# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # MCIL's tables and figures
#
# The paper's experiments, repeated with its plain batches and its overlapping split. UOEMD stands in
# for its AMCF motors. The [ledger](ledger.ipynb) sets them against its claims and lists the runs not
# made yet; [chapter 6](../notebooks/06_noise.ipynb) is about its Table 7, on noise.
#
# Each row of a table, and each figure, takes the published runs that come nearest to the paper,
# which trains on CWRU at 1 hp for 30 epochs and on its motors for 40. Compare only rows with the same
# data and schedule. Fewer epochs hurt the head most, since plain batches then show it each exemplar
# only a few times.
#
# The paper names a method by its parts: FT is [fine-tuning](glossary.md#fine-tuning), +R and +H keep
# random or [herded](glossary.md#herding) exemplars, and +NCC answers by [nearest
# centroid](glossary.md#nearest-centroid) in place of the head. Full trains on all data so far.

# %%
import numpy as np

from faultcl_lib.experiments.ledger.claims import FT_H, FT_R, FULL, ONE, RANDOM, TUNING
from faultcl_lib.experiments.ledger.papers import MCIL_CWRU, MCIL_MOTORS
from faultcl_lib.plots.results import lines
from faultcl_lib.publish.display import say
from faultcl_lib.publish.ledger import Best, show_best_rows

METHODS = {"FT+NCC+H": {}, "FT+NCC+R": RANDOM, "FT+H": FT_H, "FT+R": FT_R}
PARTS = {"Full": FULL, "FT+NCC+H": ONE, "FT+H": ONE | FT_H, "FT": FT_H | {"exemplars": 0}}
COUNTS = (1, 2, 3, 5, 10, 20)
RATES, BATCHES = (0.01, 0.001, 0.0001), (10, 30, 50)


def curves(runs, column):
    """The mean over seeds of a list that each run holds."""
    groups = runs.groupby("name", sort=False)
    return {name: np.mean(own[column].tolist(), axis=0) for name, own in groups}


def by_phase(runs):
    series = curves(runs, "seen_accuracy")
    return lines(series, "Tasks learned", "Accuracy on all tasks so far (%)", ylim=(0, 103))


def by_exemplars(runs):
    means = runs.groupby("name")["mean_accuracy"].mean()
    series = {name: {n: means[f"{name} {n}"] for n in COUNTS} for name in METHODS}
    return lines(series, "Exemplars a class", "Mean accuracy (%)", xticks=COUNTS)


def exemplars_and_phases(paper, number, fewer_phases):
    cases = [(count, "", {}) for count in COUNTS]
    cases += [(1, f", {phases} phases", {"phases": phases}) for phases in fewer_phases]
    rows = {}
    for count, ending, phases in cases:
        for words, selection in (("herded", {}), ("random", RANDOM)):
            kept = {"exemplars": count} | phases | selection
            rows[f"{count} {words}{ending}"] = {"NCC": kept, "Head": kept | FT_H}
    rows |= {"None (FT)": {"Head": PARTS["FT"]}, "All (Full)": {"Head": FULL}}
    show_best_rows(
        paper,
        rows,
        f"Mean accuracy (%) by the exemplars kept of each class, over {paper.method['phases']} "
        f"phases unless said: the paper's Table {number}.",
    )
    grid = {f"{name} {n}": way | {"exemplars": n} for name, way in METHODS.items() for n in COUNTS}
    Best(paper, grid).show(
        by_exemplars,
        "Accuracy against exemplars, herded and random (the paper's Figures 5 and 6).",
        "Mean accuracy against the number of exemplars for four methods.",
    )
    Best(paper, PARTS).show(
        by_phase,
        "What each part adds, with one exemplar (the paper's Figure 4).",
        "Accuracy against tasks learned with no memory, with exemplars, with nearest centroids and with all data.",
    )


# %% [markdown]
# ## Bearings: exemplars and phases

# %%
exemplars_and_phases(MCIL_CWRU, 6, (2, 4))
Best(MCIL_CWRU, {name: way | ONE for name, way in METHODS.items()}).show(
    by_phase,
    "Accuracy after each task, with one exemplar.",
    "Accuracy against tasks learned, for the head and nearest centroids, herded and random.",
)

# %% [markdown]
# ## Motors: exemplars and phases

# %%
exemplars_and_phases(MCIL_MOTORS, 5, (2, 3))

# %% [markdown]
# ## Training curves


# %%
def training_curves(runs):
    losses = np.mean(runs["losses"].tolist(), axis=0)
    series = {f"task {i + 1}": losses[i] for i in range(0, len(losses), 2)}
    return lines(series, "Epoch", "Training loss", yscale="log")


Best(MCIL_CWRU, {"FT+H": FT_H}).show(
    training_curves,
    "Training curves with five exemplars (the paper's Figure 3). The first task has a tenth of the learning rate.",
    "Loss against epoch for every other task.",
)

# %% [markdown]
# ## Learning rate and batch size
#
# The paper chose these by *coordinate descent*: change one, keep its best value, then change the
# other. We ran the whole grid on validation windows, so the descent can be read off it. With few
# epochs, a small batch also gains by taking more steps.

# %%
GRID = {
    f"rate {rate:g}, batch {size}": TUNING | {"learning_rate": rate, "batch_size": size}
    for rate in RATES
    for size in BATCHES
}
for paper in (MCIL_CWRU, MCIL_MOTORS):
    show_best_rows(
        paper,
        {name: {"FT+H": changes} for name, changes in GRID.items()},
        "Mean validation accuracy (%) with five exemplars: the paper's Table 4.",
    )
    whole = Best(paper, GRID)
    if whole.present():
        cells = ["learning_rate", "batch_size"]
        by_seed = whole.runs.pivot_table("mean_accuracy", "seed", cells).dropna()
        scores = by_seed.mean().unstack()
        rate = scores[30].idxmax()
        each = ", ".join(f"{score:.2f}% with {size}" for size, score in scores.loc[rate].items())
        say(
            f"**{whole.basis}**, over the {len(by_seed)} seeds that every cell has: from a batch "
            f"of 30, the descent takes a rate of {rate:g} and then a batch of "
            f"{scores.loc[rate].idxmax()} ({each}). The paper takes 0.001 and 30."
        )

# %% [markdown]
# ## Classification time
#
# The time grows with the tasks because the test set does. Nearest centroids add only the embedding
# of the exemplars. The machine was busy with other work, so only the trend means anything.

# %%
Best(MCIL_CWRU, {"FT+NCC+H": {}, "FT+H": FT_H}).show(
    lambda runs: lines(curves(runs, "predict_seconds"), "Tasks learned", "Seconds"),
    "Time to classify all test windows so far, on one thread (the paper's Table 8).",
    "Classification time against tasks learned, for the head and for nearest centroids.",
)
