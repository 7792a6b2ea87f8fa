# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Speed
#
# How soon an answer comes decides whether anyone reruns anything. `make benchmark` measures the
# figures on this page, on an otherwise idle machine, and writes them to `book/results/speed.json`.
# Each table has its method below it.

# %%
import json

from faultcl_lib.experiments.ledger.published import mean_and_spread
from faultcl_lib.experiments.ledger.rule import interval
from faultcl_lib.publish.display import say, table
from faultcl_lib.publish.results import Published
from faultcl_lib.storage import book_sources

path = book_sources() / "book/results/speed.json"
measured = json.loads(path.read_text("utf-8")) if path.exists() else {}


def part(name, digits=1):
    """Show one part of the benchmark, or how to measure it."""
    if name not in measured:
        say(f"*This is not measured yet. To measure it:* `make benchmark ARGS={name}`")
        return
    found = measured[name]
    machine = f"{found['hardware']}; torch {found['versions']['torch']}."
    table(found["rows"], f"{found['method']} {machine}", digits, index=False)


# %% [markdown]
# ## Commands

# %%
part("commands", 2)
part("watching")
part("book")

# %% [markdown]
# ## Against plain PyTorch
#
# `benchmarks/plain.py` holds both papers' networks as a reader would transcribe them. The library
# has fast forms of the same networks, and tests hold their outputs and gradients to the plain ones.
# Their tensors keep the channels last, the long convolutions go by FFT, the Sinc layer runs in four
# phases, and the first blocks of an IR-A module are one. For inference, its batch norms are folded
# into the weights.

# %%
part("steps", 2)

# %% [markdown]
# A sweep saves more, since it repeats no work. Methods share their first task, and one training
# serves the head, the nearest centroids and every noise level.

# %%
part("table")

# %% [markdown]
# ### Does bfloat16 change the results?
#
# `precision=bfloat16` trains with shorter numbers. It gains time only on hardware with instructions
# for them, and `precision=auto` looks for those. Other rounding sends a training down another
# path, so single runs differ. What matters is whether they differ more in one direction.

# %%
runs = Published("precision")
if runs.present():
    rows = {}
    for method, own in runs.runs.groupby("method", sort=False):
        paired = own.pivot(index="seed", columns="precision", values="mean_accuracy")
        paired = paired.reindex(columns=["float32", "bfloat16"]).dropna()
        if len(paired) < 2:  # a sweep that is not finished
            continue
        differences = paired["bfloat16"] - paired["float32"]
        low, high = interval(differences)
        rows[method] = {name: mean_and_spread(paired[name]) for name in paired} | {
            "Pairs": len(paired),
            "Difference": f"{differences.mean():+.1f}",
            "95% interval": f"{low:+.1f} to {high:+.1f}",
        }
    caption = (
        "Mean accuracy (%) ± its standard deviation, and bfloat16 less float32, paired by seed. "
        "Where the interval holds 0, these seeds show no difference."
    )
    table(rows, runs.caption(caption))

# %% [markdown]
# ## Against Avalanche
#
# [Avalanche](https://avalanche.continualai.org) is a general library for continual learning. It
# runs in an environment of its own here (see the `Makefile`).
#
# ### The standard methods

# %%
part("standard")

# %% [markdown]
# Most of the time is saved by the network's fast form. `ewc` and `lwf` store no windows, and on
# both sides they lose most of the old labels. The settings are matched, down to the factor of a
# half in EWC's $\lambda$, but the two libraries still make some choices differently. The next table
# tests four of them, by changing that one choice in Avalanche to ours.
#
# - **`ewc`.** Avalanche squares the mean gradient of a batch, with the true labels. We estimate the
#   Fisher information as it is defined, with labels drawn from the network. That matters less than
#   the seed does.
# - **`lwf`.** Avalanche runs the old network in training mode, so its batch norms use the
#   statistics of each new batch. We record the old answers once, as the paper does. Avalanche leads
#   on the first three seeds, but not over eight.
# - **`derpp`.** Avalanche's head has every output from the start. So it also stores logits for
#   labels that have not come yet, and later pulls their outputs back to those untrained values. Our
#   head grows, and we compare only the logits that existed. The change helps Avalanche, by less
#   than the seeds' spread.
# - **`er_ace`.** Avalanche's memory is balanced by class. Ours is the paper's reservoir, in which a
#   label may by chance get very few of the 50 places. The difference is within the seeds' spread.
#
# Other choices were left alone. Avalanche's `derpp` has a balanced memory too, and draws from it
# once a step where we draw twice. Its `icarl` runs the old network as its `lwf` does. And while a
# network has taken under 100 steps, we measure its batch norms' statistics again after each task.
# Our times include that pass.

# %%
part("causes")

# %% [markdown]
# ### A race to 99%
#
# Which learner gets to a given accuracy soonest? That depends on the rate and the number of epochs,
# so every network is first tuned in the same way.

# %%
part("tuning", 3)

# %% [markdown]
# Then each is timed with its own choice. The second row parts the gain of the fast layers from the
# gain of the method. `spectral` has no network and nothing to tune. `mcil` runs as the quick
# profile has it: one exemplar of each old label in every batch, and centroids of embeddings scaled
# to length 1. Those two choices were also made on CWRU's validation windows.

# %%
part("race")

# %% [markdown]
# ## Against faiss
#
# R-REMIND's product quantiser is written in NumPy, so that the library does not depend on faiss.

# %%
part("quantiser", 2)
