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
# The paper's experiments, repeated on HIT-SM in place of Paderborn. All are published runs with its
# overlapping split. The [ledger](ledger.ipynb) turns them into verdicts, and [chapter
# 4](../notebooks/04_features.ipynb) has its figures.

# %%
import numpy as np
import pandas as pd

from faultcl_lib.experiments.ledger.claims import TABLE_6
from faultcl_lib.experiments.ledger.published import mean_and_spread, summarised
from faultcl_lib.publish.display import say, table
from faultcl_lib.publish.results import Published

MEASURES = {"mean_accuracy": "Acc", "bwt": "BWT"}

# %% [markdown]
# ## Table 5: accuracy after each task

# %%
full = Published("table6", name="R-REMIND")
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

# %%
models = Published("table6")
if models.present():
    ours = summarised(models.runs, ["name"], MEASURES | {"memory_megabytes": "MB"})
    paper = pd.DataFrame(TABLE_6, ["Paper's Acc", "Paper's BWT"]).T
    caption = "Mean ± standard deviation. The paper's columns are on Paderborn."
    table(paper.join(ours, how="inner")[[*ours, *paper]], models.caption(caption), 2)

# %% [markdown]
# ## Is the schedule too short?
#
# The paper takes far more steps than we can. This run has its optimiser, batch size and number of
# windows, and eight times the epochs of the table above. Its batches are larger, so that is about
# two and a half times the steps.

# %%
longer = Published("rremind_longer")
longer.table(["name"], MEASURES, "One longer run.")
if len(longer.runs) and len(models.runs):
    worth = [r.mean(name="R-REMIND") - r.mean(name="7: no buffer") for r in (models, longer)]
    say(
        f"The buffer is worth {worth[0]:+.1f} points on the short schedule and {worth[1]:+.1f} on the "
        f"longer one. Freezing the extractor is worth "
        f"{longer.mean(name='extractor frozen') - longer.mean(name='R-REMIND'):+.1f}."
    )

# %% [markdown]
# ## The buffer's settings
#
# The paper has 32 codebooks of 256 centroids, room for 10,000 maps and a replay ratio of 0.5. Each
# row changes one of those. [Chapter 3](../notebooks/03_rremind.ipynb) plots what the first two do
# to the distortion.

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
