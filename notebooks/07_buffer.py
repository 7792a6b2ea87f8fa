# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 7. Is the buffer worth it?
#
# R-REMIND spends megabytes on codes. What does it get for them, and what else could those bytes
# buy?
#
# **You will learn** to find *where* a network forgets, and to compare learners at equal memory.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
exemplars = 100  # raw windows that replay keeps of each label of each task
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import copy

import numpy as np
import pandas as pd

from faultcl_lib.plots.results import accuracy_against_bytes, accuracy_matrices
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import say, table
from faultcl_lib.publish.results import Published

book = Chapter("hit_sm", dataset, profile, seed, settings)

# %% [markdown]
# ## Where does it forget?
#
# A network is an extractor and a classifier. We have both as they were after the first task and
# after the last, so we can swap them and test each pair on the first task. We also measure the
# extractor's *drift*, the change in its features $f$ of the same windows:
#
# $$\text{drift} = \lVert f_\text{last} - f_\text{first} \rVert \,/\, \lVert f_\text{first} \rVert .$$

# %%
stream = book.stream("rremind")
old = stream.tasks[0].test[::2]


def accuracy(extractor_of, classifier_of):
    hybrid = copy.deepcopy(classifier_of)
    hybrid.network.extractor = extractor_of.network.extractor
    return 100 * np.mean(hybrid.predict(old).nearest == old.labels)


autopsy = {}
for method in ("rremind", "remind"):
    first, *_, last = book.learners(method)
    before, after = first.features(old), last.features(old)
    autopsy[method] = {
        "Just after the first task (%)": accuracy(first, first),
        "At the end (%)": accuracy(last, last),
        "Last classifier on the first extractor (%)": accuracy(first, last),
        "Drift (%)": 100 * np.linalg.norm(after - before) / np.linalg.norm(before),
    }
table(autopsy, f"Accuracy on the first task. {book.made_by}")

# %% tags=["prose"]
_, end, swapped, drift = autopsy["rremind"].values()
say(
    f"R-REMIND's features of the first task have moved by **{drift:.0f}%** of their length. Its final "
    f"classifier scores {end:.1f}% on them, and **{swapped:.1f}%** when it is given back the old "
    "extractor. The gap between those two is forgetting that the buffer cannot reach."
)

# %% [markdown]
# The buffer teaches the classifier about features that the extractor no longer produces. There are
# two ways out. *Freeze* the extractor, as `remind` does, and accept that its features were learned
# on one task. Or replay raw windows through the whole network.
#
# ## Raw replay
#
# `replay` keeps random raw windows. In each batch, every label of every task so far has an equal
# share. Our recommended recipe puts it on MCIL's small SincNet, whose global average makes it
# indifferent to where in the window an impact falls.

# %%
results = {
    "rremind": book.run("rremind"),
    "remind": book.run("remind"),
    "replay, SincNet": book.run("replay", network="sincnet", exemplars=exemplars),
}

# %% tags=["figure"]
book.show(
    accuracy_matrices(results),
    "Accuracy (%) on each task after each stage.",
    "Accuracy matrices of R-REMIND, REMIND and raw replay.",
)

# %% [markdown]
# ## The bill
#
# Count everything that must be carried to the next task: weights, codes, codebooks, windows and
# statistics.

# %%
results["spectral"] = book.run("spectral")
kilobytes = (
    pd.DataFrame({name: r.memory_parts for name, r in results.items()}) / 1000
)
assert np.allclose(
    kilobytes.sum(), [r.memory_bytes / 1000 for r in results.values()]
)
table(kilobytes, f"Kilobytes kept. {book.made_by}", digits=0)

# %% [markdown]
# Five seeds of every learner on the HIT-SM speed stream give the full picture. `spectral` and
# `envelope` have no network, and are the subject of the next chapters; `envelope` sees windows 20
# times as long.

# %% tags=["figure"]
buffer = Published("buffer")
buffer.show(
    accuracy_against_bytes,
    "Up and to the left is better. Bars span the seeds.",
    "Mean accuracy against bytes kept for every learner.",
)
columns = {"mean_accuracy": "Acc", "bwt": "BWT", "memory_megabytes": "MB"}
buffer.table(
    ["name"],
    columns,
    "The paper has Acc 98.05 and BWT -3.89 on its own data.",
    digits=2,
)

# %% [markdown]
# The row "rremind, extractor frozen" differs from "rremind" in that alone, so it isolates what
# freezing does. The wide spread of the frozen rows is not forgetting, as their BWT shows. With some
# seeds the Inception-ResNet learns one 600 rpm recording's training block by heart, and a frozen
# extractor never makes up for that.
#
# ## Take-aways
#
# - Replay protects only the layers that it passes through.
# - If old recordings may be kept at all, try raw replay first: `--method replay --set
#   network=sincnet --set exemplars=100`.
# - Compare methods at equal bytes, with the weights counted.
#
# ## Exercises
#
# **Predict.** How many raw windows of 2,560 four-byte samples fit in the bytes of 10,000 coded
# maps, of 1,280 bytes each?

# %% tags=["exercise"]
prediction = None

# %% tags=["solution"]
prediction = 10_000 * 1280 // (4 * 2560)

# %% tags=["check"]
assert prediction * np.zeros(2560, np.float32).nbytes == 10_000 * 1280

# %% [markdown]
# **Implement.** Given arrays of bytes and accuracies, say for each learner whether it is on the
# *Pareto front*: no other is both smaller and more accurate.


# %% tags=["exercise"]
def on_front(size, accuracy): ...


# %% tags=["solution"]
def on_front(size, accuracy):
    return [
        not np.any((size < s) & (accuracy > a))
        for s, a in zip(size, accuracy, strict=True)
    ]


# %% tags=["check"]
front = on_front(np.array([1, 2, 3]), np.array([90, 80, 95]))
assert list(front) == [True, False, True]

# %% [markdown]
# **Investigate.** Where in R-REMIND's extractor does the drift arise? Measure it after each module.

# %% tags=["exercise"]
by_module = {}

# %% tags=["solution"]
first, *_, last = book.learners("rremind")
for depth, (name, _) in enumerate(
    first.network.extractor.named_children(), start=1
):
    a, b = (
        stage.apply(stage.network.extractor[:depth], old[::8])
        for stage in (first, last)
    )
    by_module[name] = 100 * np.linalg.norm(b - a) / np.linalg.norm(a)
table(
    {"Drift (%)": by_module}, "Each module inherits the drift of those before it."
)

# %% tags=["check"]
assert len(by_module) == len(first.network.extractor)
