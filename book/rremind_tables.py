# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # R-REMIND's tables
#
# The paper's experiments, repeated with its overlapping split on other data than its Paderborn
# recordings, unless a caption says so. Each table takes the published runs that come nearest to the
# paper. The [ledger](ledger.ipynb) sets them against its claims and lists the runs not made yet, and
# [chapter 4](../notebooks/04_features.ipynb) has its figures.
#
# *Acc* is [mean accuracy](glossary.md#mean-accuracy) in percent, and *BWT* is [backward
# transfer](glossary.md#backward-transfer) in points: the lower, the more was forgotten.

# %%
import numpy as np
import pandas as pd

from faultcl_lib.experiments.ledger.claims import TABLE_6
from faultcl_lib.experiments.ledger.evidence import all_runs, comparable
from faultcl_lib.experiments.ledger.papers import RREMIND
from faultcl_lib.experiments.ledger.published import made_by, mean_and_spread, summarised
from faultcl_lib.experiments.ledger.rule import FEWEST_SEEDS
from faultcl_lib.publish.display import say, table
from faultcl_lib.publish.ledger import Best
from faultcl_lib.publish.results import Published

MEASURES = {"mean_accuracy": "Acc", "bwt": "BWT"}

# %% [markdown]
# ## Table 5: accuracy after each task

# %%
full = Best(RREMIND, {"R-REMIND": {}})
if full.present():
    matrices, tasks = np.array(full.runs["accuracy_matrix"].tolist(), float), full.runs["tasks"][0]
    cells = {
        f"Tested on {tested}": {
            f"After {learned}": mean_and_spread(pd.Series(matrices[:, i, j]))
            for i, learned in enumerate(tasks)
            if i >= j
        }
        for j, tested in enumerate(tasks)
    }
    table(cells, full.caption("R-REMIND's accuracy (%). Mean ± standard deviation."))

# %% [markdown]
# ## Table 6: one part at a time
#
# Each row after the first is R-REMIND with one part changed. First come the paper's figures, and
# then a table for each dataset and schedule that we have run. Compare rows within a table.

# %%
papers_own = {name: {"Acc": acc, "BWT": bwt} for name, (_, acc, bwt) in TABLE_6.items()}
table(pd.DataFrame(papers_own).T, "The paper's Table 6: Paderborn, 300 epochs, ten runs.", 2)

runs = all_runs()
models = [comparable(runs, RREMIND, {name: changes}) for name, (changes, *_) in TABLE_6.items()]
for basis in models[0]:
    alike = pd.concat([model[basis] for model in models if basis in model])
    if alike["seed"].nunique() >= FEWEST_SEEDS:
        say(f"**{basis}**")
        ours = summarised(alike, ["name"], MEASURES | {"memory_megabytes": "MB"})
        missing = [name for name in TABLE_6 if name not in ours.index]
        not_run = f" Not run here: {', '.join(missing)}." if missing else ""
        table(ours, f"Mean ± standard deviation.{not_run} {made_by(alike)}")

# %% [markdown]
# ## Is the schedule too short?
#
# Our quick schedule has 5 epochs, where the paper has 300. These are the longest runs so far that
# compare R-REMIND with no buffer and with a frozen extractor.

# %%
THREE = {"R-REMIND": {}, "no buffer": {"method": "finetune"}, "frozen": {"method": "remind"}}
longest = Best(RREMIND, THREE)
longest.table(["name"], MEASURES, "The longest runs.")
if longest.basis:
    mean = {name: longest.mean(name=name) for name in THREE}
    caution = "One seed settles nothing." if longest.runs["seed"].nunique() == 1 else ""
    say(
        f"There the buffer is worth {mean['R-REMIND'] - mean['no buffer']:+.1f} points, and "
        f"freezing the extractor {mean['frozen'] - mean['R-REMIND']:+.1f}. {caution}"
    )
if longest.runs["epochs"].max() < 300:
    two = Best(RREMIND, {name: THREE[name] for name in ("R-REMIND", "frozen")})
    two.table(["name"], MEASURES, "Two of the three have longer runs still.")

# %% [markdown]
# ## The buffer's settings
#
# The paper has 32 codebooks of 256 centroids, room for 10,000 maps and a replay ratio of 0.5. Each
# row changes one of those. [Chapter 3](../notebooks/03_rremind.ipynb) plots what the first two do
# to the distortion. `remind` has its extractor frozen, and trains later tasks for three times the
# epochs, so compare within a column.

# %%
buffer = Published("rremind_buffer")
buffer.table(["name", "method"], {"mean_accuracy": ""}, "Mean accuracy (%).", across=True)

# %% [markdown]
# ## A random search
#
# The paper found its other settings by random search. Here are ten draws, scored on validation
# windows, with the small CNN as the extractor.

# %%
search = Published("rremind_search")
if search.present():
    drawn = {"learning_rate": "Rate", "batch_size": "Batch", "dropout": "Dropout"}
    drawn |= {"replay_ratio": "Replay ratio"}
    scores = search.runs.groupby(list(drawn), as_index=False)[list(MEASURES)].mean()
    best_first = scores.sort_values("mean_accuracy", ascending=False).round(
        dict.fromkeys(MEASURES, 1)
    )
    table(
        best_first.rename(columns=drawn | MEASURES).astype(str),
        search.caption("Means over the seeds."),
        index=False,
    )
