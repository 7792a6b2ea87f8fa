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
# The paper's experiments, repeated. All are published runs with its plain batches and its
# overlapping split, and UOEMD stands in for its AMCF motors. The [ledger](ledger.ipynb) turns them
# into verdicts; [chapter 6](../notebooks/06_noise.ipynb) has Table 7, on noise.
#
# The paper names a method by its parts: FT is fine-tuning, +R and +H keep random or herded
# exemplars, and +NCC answers by nearest centroid. Full trains on all data so far.

# %%
import numpy as np

from faultcl_lib.plots.results import lines
from faultcl_lib.publish.display import say
from faultcl_lib.publish.results import Published

ACCURACY = {"mean_accuracy": ""}


def part_names(run):
    if run["method"] == "joint" or not run["exemplars"]:
        return "Full" if run["method"] == "joint" else "FT"
    return "FT" + "+NCC" * (run["classifier"] == "ncc") + "+" + run["selection"][0].upper()


def named(*sweeps, **where):
    found = Published(*sweeps, **where)
    found.runs = found.runs.sort_values("exemplars", kind="stable")
    rows = found.runs.to_dict("records")
    found.runs["name"] = [part_names(run) for run in rows]
    found.runs["kept"] = [
        f"{run['exemplars']} kept, {len(run['tasks']) - 1} phases" for run in rows
    ]
    return found


def curves(runs, column):
    """The mean over seeds of a list that each run holds."""
    return {name: np.mean(own[column].tolist(), axis=0) for name, own in runs.groupby("name")}


def by_exemplars(runs):
    means = runs.groupby(["name", "exemplars"])["mean_accuracy"].mean()
    series = {name: means[name].to_dict() for name in means.index.unique(0) if "+" in name}
    series["Full"] = dict.fromkeys((1, 20), means["Full"].mean())
    return lines(series, "Exemplars a class", "Mean accuracy (%)", xticks=[1, 2, 3, 5, 10, 20])


def by_phase(runs):
    series = curves(runs, "seen_accuracy")
    return lines(series, "Tasks learned", "Accuracy on all tasks so far (%)", ylim=(0, 103))


# %% [markdown]
# ## CWRU, with the paper's schedule
#
# These are the cells of its Table 6 that its prose quotes.

# %%
named("mcil_cwru").table(["kept", "name"], ACCURACY, "Mean accuracy (%).", across=True, digits=2)
named("mcil_cwru", exemplars=1).show(
    by_phase,
    "Accuracy after each task, with one exemplar (the paper's Figure 4).",
    "Accuracy against tasks learned, for the head and nearest centroids, herded and random.",
)


def training_curves(runs):
    losses = np.mean(runs["losses"].tolist(), axis=0)
    series = {f"task {i + 1}": losses[i] for i in range(0, len(losses), 2)}
    return lines(series, "Epoch", "Training loss", yscale="log")


named("mcil_cwru", exemplars=5, selection="herding", classifier="head").show(
    training_curves,
    "Training curves with five exemplars (the paper's Figure 3). The first task has a tenth of the learning rate.",
    "Loss against epoch for every other task.",
)

# %% [markdown]
# ## Exemplars and phases, on a short schedule
#
# These runs take a tenth of the paper's steps or fewer. That hurts the head most, since plain
# batches then show it each exemplar only a few times. Compare them with one another, and not with
# the paper's figures.

# %%
for sweep, number in (("mcil_cwru_short", 6), ("mcil_uoemd", 5)):
    every, usual = named(sweep), named(sweep, phases=None)
    if not every.present():
        continue
    every.runs = every.runs[every.runs["name"].str.contains("+", regex=False)]
    say(f"**{every.runs['dataset'].iloc[0].upper()}**")
    every.table(
        ["kept", "name"], ACCURACY, f"Mean accuracy (%): the paper's Table {number}.", across=True
    )
    usual.show(
        by_exemplars,
        "Accuracy against exemplars, herded and random (the paper's Figures 5 and 6).",
        "Mean accuracy against the number of exemplars for four methods, under a line for full training.",
    )
    shown = usual.runs["name"].isin(["FT", "Full"]) | (usual.runs["exemplars"] == 1)
    usual.runs = usual.runs[shown & (usual.runs["selection"] == "herding")]
    usual.show(
        by_phase,
        "What each part adds, with one exemplar (the paper's Figure 4).",
        "Accuracy against tasks learned with no memory, with exemplars, with nearest centroids and with all data.",
    )

# %% [markdown]
# ## Learning rate and batch size
#
# The paper chose these by *coordinate descent*: change one, keep its best value, then change the
# other. We ran the whole grid on validation windows, so the descent can be read off it. With so
# few epochs, a small batch also gains by taking more steps.

# %%
grid = Published("mcil_table4")
if grid.present():
    for dataset, runs in grid.runs.groupby("dataset"):
        scores = runs.pivot_table("mean_accuracy", "learning_rate", "batch_size")
        rate = scores[30].idxmax()
        say(
            f"On {dataset.upper()}, from a batch of 30, the descent takes a rate of **{rate:g}** and "
            f"then a batch of **{scores.loc[rate].idxmax()}**. The paper takes 0.001 and 30."
        )
    grid.runs["rate"] = [f"rate {rate:g}" for rate in grid.runs["learning_rate"]]
    grid.runs["batch"] = [f"batch {size}" for size in grid.runs["batch_size"]]
    grid.table(
        ["dataset", "rate", "batch"],
        ACCURACY,
        "Mean validation accuracy (%) of FT+H with five exemplars: the paper's Table 4.",
        across=True,
    )

# %% [markdown]
# ## Classification time
#
# The time grows with the tasks because the test set does. Nearest centroids add only the embedding
# of the exemplars.

# %%
named("mcil_cwru", exemplars=5, selection="herding").show(
    lambda runs: lines(curves(runs, "predict_seconds"), "Tasks learned", "Seconds"),
    "Time to classify all test windows so far, on one thread of a busy machine (the paper's Table 8).",
    "Classification time against tasks learned, for the head and for nearest centroids.",
)
