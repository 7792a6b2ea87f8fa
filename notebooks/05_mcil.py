# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 5. SincNet, herding and nearest centroids
#
# MCIL learns new faults while it keeps as little as one window of each old one. How can one window
# hold a class?
#
# **You will learn** how a Sinc layer works, how herding picks exemplars, why the output layer
# favours recent classes, and what a nearest-centroid classifier does about it.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
exemplars = 1  # windows kept of each class
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np
from scipy.signal import firwin

from faultcl_lib.memory.herding import herd, unit_length
from faultcl_lib.models.sincnet import SincConv
from faultcl_lib.plots.diagrams import diagram
from faultcl_lib.plots.results import accuracy_by_task, confusions
from faultcl_lib.plots.style import figure, legend_below
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import say, show, table
from faultcl_lib.publish.results import Published

book = Chapter("cwru", dataset, profile, seed, settings)

# %% tags=["figure"]
boxes = {
    "new fault's\nwindows": (0, 0, "data"),
    "exemplars": (0, 1, "memory"),
    "Sinc and two\nconvolutions": (1, 0.5, "trained"),
    "embedding\n(30 numbers)": (2, 0.5, "data"),
    "head:\nfor training": (3, 0, "trained"),
    "nearest centroid:\nfor answers": (3, 1, "fixed"),
}
paths = [
    ["new", "Sinc", "embedding", "head"],
    ["exemplars", "Sinc"],
    ["embedding", "nearest"],
]
show(
    diagram(boxes, paths, 2),
    "MCIL fine-tunes the whole network on the new fault and the stored exemplars.",
    "New windows and exemplars pass one network to a head for training and to nearest centroids for answers.",
)

# %% [markdown]
# ## A filter with two numbers
#
# An engineer starts with band-pass filters. So does SincNet: each filter of its first layer is the
# difference of two ideal low-pass filters under a Hamming window $w$,
#
# $$g[n] = \big(2 f_2 \,\mathrm{sinc}(2 f_2 n) - 2 f_1 \,\mathrm{sinc}(2 f_1 n)\big)\, w[n],$$
#
# and only the cut-offs $f_1$ and $f_2$, in cycles per sample, are learned. That is 2 numbers for
# 101 taps.

# %%
layer = SincConv()
f1, f2 = layer.bands()[:, 9].tolist()
n = np.arange(-50, 51)
by_hand = (
    2 * f2 * np.sinc(2 * f2 * n) - 2 * f1 * np.sinc(2 * f1 * n)
) * np.hamming(101)

assert np.allclose(by_hand, layer.filters()[9].detach(), atol=1e-6)
assert np.allclose(
    by_hand, firwin(101, [f1, f2], pass_zero=False, scale=False, fs=1)
)

# %% [markdown]
# ## The failure: a biased head
#
# The paper shuffles the exemplars in with the new fault's windows. With hundreds of those and one
# of each old class, nearly every batch holds the new class alone. We train exactly so, and then
# read the *same* network in two ways.

# %%
plain = {"exemplars": exemplars, "balanced": False, "normalise_ncc": False}
head = book.run("mcil", classifier="head", **plain)
ncc = book.run("mcil", classifier="ncc", **plain)

# %% tags=["figure"]
book.show(
    confusions({"the head": head, "nearest centroid": ncc}),
    "Answers (%) after the last task. Dark columns on the right are the bias to recent classes.",
    "Two confusion matrices of one network, read by its head and by nearest centroid.",
)


# %% tags=["prose"]
def to_recent(result):
    recent = max(1, len(result.labels) // 3)
    old = np.array(result.confusion)[:-recent]
    return old[:, -recent:].sum() / old.sum()


say(
    f"The head gives **{to_recent(head):.0%}** of the older classes' windows to the newest third of "
    f"the classes, and has a mean accuracy of {head.mean_accuracy:.1f}%. Nearest centroid gives them "
    f"**{to_recent(ncc):.0%}**, and has {ncc.mean_accuracy:.1f}%."
)

# %% [markdown]
# ## Nearest centroid by hand
#
# The head learns how often each class occurs along with what it looks like. The nearest-centroid
# classifier (NCC) has no such weights. It embeds the exemplars $E_c$ with the present network
# $\varphi$ and answers
#
# $$\hat y = \arg\min_c \lVert \varphi(x) - \mu_c \rVert, \qquad \mu_c = \frac{1}{|E_c|} \sum_{e \in E_c} \varphi(e).$$
#
# The exemplars are raw windows, so the centroids move along with the network and never go stale.

# %%
stream = book.stream("mcil")
learner = book.learners("mcil", **plain)[-1]
test = stream.windows("test")[::10]

kept = learner.embeddings(learner.exemplars)
centroids = [
    kept[learner.exemplar_targets == c].mean(axis=0)
    for c in range(len(learner.labels))
]
distances = np.linalg.norm(learner.embeddings(test)[:, None] - centroids, axis=2)

assert np.array_equal(
    np.array(learner.labels)[distances.argmin(axis=1)],
    learner.predict(test).nearest,
)

# %% [markdown]
# ## Herding by hand
#
# A centroid of few exemplars should lie near the centroid of the whole class. *Herding* picks them
# greedily: each time, the window that brings the running mean closest.

# %%
newest_class = stream.tasks[-1].train
features = unit_length(
    learner.embeddings(newest_class[newest_class.labels == learner.labels[-1]])
)
target, chosen = features.mean(axis=0), []
for k in range(1, 6):
    gaps = np.linalg.norm(
        (features + features[chosen].sum(axis=0)) / k - target, axis=1
    )
    gaps[chosen] = np.inf
    chosen.append(int(gaps.argmin()))

assert chosen == herd(features, 5).tolist()

# %% [markdown]
# ## All the parts
#
# The quick profile changes two things. On a short schedule plain batches show the exemplars only a
# few times, so `balanced=True` adds one of every old class to each batch. And a fault that comes and
# goes gives embeddings of very different lengths, so `normalise_ncc=True` compares directions alone.

# %%
ours = {"balanced": True, "normalise_ncc": True}
results = {
    "no memory": book.run("finetune"),
    f"{exemplars} kept, head": head,
    f"{exemplars} kept, NCC": ncc,
    f"{exemplars} kept, NCC, ours": book.run("mcil", exemplars=exemplars, **ours),
    "5 kept, NCC, ours": book.run("mcil", exemplars=5, **ours),
}

# %% tags=["figure"]
book.show(
    accuracy_by_task(results),
    "Accuracy after each task (the paper's Figure 4).",
    "Accuracy against tasks learned, with and without exemplars and nearest centroids.",
)
table(
    {"Mean accuracy (%)": {name: r.mean_accuracy for name, r in results.items()}},
    f"The mean leaves out the first task, as the paper does. {book.made_by}",
)

# %% [markdown]
# The seed also chooses which part of each recording is tested, and CWRU's 0.014 inch ball fault
# changes over its ten seconds. So here is "ours" over five seeds.

# %% tags=["figure"]
quick = Published("mcil_quick")
quick.table(["kept"], {"mean_accuracy": "Mean accuracy (%)"}, "NCC, ours.")

# %% [markdown]
# Which bands did the network choose?

# %% tags=["figure"]
rate_khz = test.recordings[0].rate_hz / 1000
fig, ax = figure()
for name, sinc, width in (
    ("at the start", layer, 7),
    ("learned", learner.network.extractor[0][0], 2.5),
):
    low, high = rate_khz * sinc.bands().detach().cpu().numpy()
    ax.vlines(
        range(1, len(low) + 1),
        low,
        high,
        "0.8" if sinc is layer else "C0",
        lw=width,
        label=name,
    )
ax.set(xlabel="Filter", ylabel="Pass band (kHz)")
legend_below(fig, ax)
book.show(
    fig, "The Sinc layer's bands.", "Thirty pass bands before and after training."
)

# %% [markdown]
# ## Beside the paper
#
# The paper reports above 93% on CWRU with one exemplar, and above 99% with three. These published
# runs use its schedule, its plain batches and its overlapping split. Its FT+NCC+H is `herding` with
# `ncc`, and its FT+R is `random` with `head`.

# %% tags=["figure"]
cwru = Published("mcil_cwru")
cwru.runs = cwru.runs.sort_values("exemplars", kind="stable")
cwru.table(
    ["kept", "selection", "classifier"],
    {"mean_accuracy": ""},
    "Mean accuracy (%).",
    across=True,
    digits=2,
)

# %% [markdown]
# [MCIL's tables and figures](../book/mcil_tables.ipynb) has the rest of its experiments.
#
# ## Differences from the paper
#
# - Our copy lacks its Table 3, so the network is a reconstruction: 30 filters each of 101, 51 and
#   11 taps, each followed by max-pool 3, batch norm and ReLU; no biases; a global average; a linear
#   head times one learned scalar. That gives its 56,281 parameters at eight classes. Other layouts
#   would too.
# - It does not say where the bands start. Ours start side by side with equal widths.
# - Herding normalises the features, as it says. It does not say whether NCC does; in the paper
#   profile, ours does not.
# - It does not say how many classes come first. We take two.
# - Its conclusion swaps 93 and 94. We follow its Section 5: 94 on AMCF and 93 on CWRU.
# - The quick profile draws 500 windows a class and trains for 4 one-cycle epochs, where the paper
#   has 1,000 and 30.
#
# ## Take-aways
#
# - With unequal classes, much of what looks like forgetting is bias in the last layer.
# - Raw exemplars can be embedded again whenever the network changes.
#
# ## Exercises
#
# **Predict.** 800 new windows and 9 exemplars are shuffled into batches of 30. To the nearest ten
# percent, what share of the batches holds no exemplar?

# %% tags=["exercise"]
prediction = None

# %% tags=["solution"]
prediction = round(
    100 * (1 - 30 / 809) ** 9, -1
)  # each exemplar must land in another batch

# %% tags=["check"]
assert prediction == round(
    100 * np.mean(np.random.default_rng(0).hypergeometric(9, 800, 30, 9999) == 0),
    -1,
)

# %% [markdown]
# **Implement.** Write how far the mean of some chosen rows of `features` is from the mean of all.


# %% tags=["exercise"]
def gap(chosen): ...


# %% tags=["solution"]
def gap(chosen):
    return np.linalg.norm(features[chosen].mean(axis=0) - features.mean(axis=0))


# %% tags=["check"]
assert gap(np.arange(len(features))) < 1e-6
assert gap(herd(features, 1)) <= gap([0])

# %% [markdown]
# **Investigate.** Compare herding's gap with the mean gap of random choices, for 1, 2, 5 and 10
# exemplars.

# %% tags=["exercise"]
compared = {"herding": {}, "random": {}}

# %% tags=["solution"]
rng = np.random.default_rng(seed)
for k in (1, 2, 5, 10):
    compared["herding"][k] = gap(herd(features, k))
    compared["random"][k] = np.mean(
        [gap(rng.permutation(len(features))[:k]) for _ in range(50)]
    )
table(
    compared,
    "A smaller gap helps only if it is large beside the distance between classes.",
    4,
)

# %% tags=["check"]
assert compared["herding"][1] <= compared["random"][1]
