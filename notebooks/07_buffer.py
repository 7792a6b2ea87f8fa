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
# [R-REMIND](../book/glossary.md#r-remind) spends megabytes on a
# [buffer](../book/glossary.md#buffer) of compressed features, in order to remember old speeds.
# [Chapter 3](03_rremind.ipynb) found a gap in the design: the replayed features never pass through the
# front of the network. [Chapter 4](04_features.ipynb) watched that front part move. Here we find out how
# much of the forgetting that explains, try three cures, and ask what else the same bytes could buy.
#
# **You will learn** to find *where* a network forgets, to hold it still with one more term in its loss,
# and to compare learners at equal memory.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
anchor = 30  # how firmly the anchored extractor is held
exemplars = 70  # raw windows that replay keeps of each label of each task
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import copy

import numpy as np
import pandas as pd
import torch

from faultcl_lib import (
    apply,
    experiment,
    inputs,
    make_settings,
    make_stream,
    snapshots,
)
from faultcl_lib.learners.rremind import drift as library_drift
from faultcl_lib.plots.diagrams import diagram
from faultcl_lib.plots.results import accuracy_against_bytes, accuracy_matrices
from faultcl_lib.plots.style import figure, legend_below, looks
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import say, show, table
from faultcl_lib.publish.exercises import check, expect
from faultcl_lib.publish.results import Published

book = Chapter(
    "hit_sm",
    dataset,
    profile,
    seed,
    settings,
    methods=["rremind", "remind", "replay"],
    fixed=["network", "classifier", "quantise", "anchor", "exemplars"],
)

# %% [markdown]
# ## Where does it forget?
#
# We take chapter 3's run. Unless you chose other data, it learns the
# [HIT-SM](../book/glossary.md#hit-sm) bearings at 600, 900 and 1,200 rpm, one
# [task](../book/glossary.md#task) for each speed. Its network has two parts. The
# [extractor](../book/glossary.md#extractor) turns a [window](../book/glossary.md#window) of vibration into
# a [feature map](../book/glossary.md#feature-map), and the
# [classifier](../book/glossary.md#classifier) turns the map into a [label](../book/glossary.md#label).
#
# When a measuring chain gives wrong readings, a technician swaps its parts for known good ones, one at a
# time. We can do the same, because we have each part as it was after the first task and as it is after
# the last. That makes four networks. We test them all on the first task's whole test set.

# %%
options = book.options("rremind", network="inception")
run = make_settings("rremind", book.dataset, **options)
stream = make_stream(run)
old = stream.tasks[0].test
stages = snapshots(run)  # the learner after each task
first, last = stages[0], stages[-1]


def accuracy(extractor, classifier_of):
    hybrid = copy.deepcopy(classifier_of)
    hybrid.network.extractor = extractor
    return 100 * np.mean(hybrid.classify(old) == old.labels)


swaps = {
    "First extractor": {
        "First classifier": accuracy(first.network.extractor, first),
        "Last classifier": accuracy(first.network.extractor, last),
    },
    "Last extractor": {
        "First classifier": accuracy(last.network.extractor, first),
        "Last classifier": accuracy(last.network.extractor, last),
    },
}

# %% tags=["figure"]
table(swaps, f"Accuracy (%) on the first task. {book.made_by}")
new, restored = swaps["First extractor"].values()
moved, end = swaps["Last extractor"].values()
if new - end < 5:
    finding = (
        "This run has forgotten little or nothing, so there is no culprit to find."
    )
elif restored - end > (new - end) / 2:
    finding = (
        "So the classifier still knows the old maps. The trouble is "
        "that the extractor no longer makes them."
    )
else:
    finding = "That leaves half the loss or more, so in this run the classifier has forgotten too."
say(
    f"The top left, **{new:.1f}%**, is the network when the task was new, and the bottom right, "
    f"**{end:.1f}%**, is the network at the end. They are the two ends of the first column of its "
    "[accuracy matrix](../book/glossary.md#accuracy-matrix). The other two are the swaps. Changing only "
    f"the extractor takes the first network to **{moved:.1f}%**. Giving the final classifier its old "
    f"extractor back gives **{restored:.1f}%**. {finding}"
)

# %% [markdown]
# ### Measuring the drift
#
# The change in the maps of the *same* windows is called [drift](../book/glossary.md#drift). Let $f$ be the
# extractor now and $f_\text{old}$ an earlier copy. For windows $x$, we take
#
# $$D = \frac{\sum \big(f(x) - f_\text{old}(x)\big)^2}{\sum f_\text{old}(x)^2} ,$$
#
# where both sums run over every number in every map. Dividing makes $D$ independent of how large the
# numbers happen to be. For example, if a map of just two numbers goes from (3, 4) to (3, 2), then
# $D = (0^2 + 2^2) / (3^2 + 4^2) = 0.16$. A map that has not moved has $D = 0$, and one that has been wiped
# to zeros has $D = 1$.


# %%
def drift(maps, before):
    return ((maps - before) ** 2).sum() / (before**2).sum()


now, before = torch.tensor([3.0, 2.0]), torch.tensor([3.0, 4.0])
print(
    f"ours {drift(now, before):.2f}, the library's {library_drift(now, before):.2f}"
)

sample = old[:: 1 + len(old) // 150]
total_drift = drift(last.features(sample), first.features(sample))

# %% tags=["prose"]
say(
    f"On the first task's windows, the last extractor has drifted from the first by **{total_drift:.2f}**."
)

# %% [markdown]
# Two things in an extractor can change. One is its [weights](../book/glossary.md#weight). The other is
# easily overlooked. Each [batch norm](../book/glossary.md#batch-norm) layer keeps a running mean and
# variance of the signals that it has lately seen, and scales by them. After the last task, those
# statistics describe the last task. If they were the whole trouble, the cure would be cheap. We can test
# that by cheating: keep the last weights, and measure the statistics again on the first task's training
# windows, which a real learner would no longer have.

# %%
refreshed = copy.deepcopy(last.network.extractor)
training = stream.tasks[0].train
shuffled = np.random.default_rng(seed).permutation(len(training))[:480]
batches = inputs(training[shuffled], run).split(32)
torch.optim.swa_utils.update_bn(batches, refreshed)  # changes no weight
with_statistics = accuracy(refreshed, last)

# %% tags=["prose"]
if new - end < 5:
    finding = "With so little lost, this run cannot tell the two causes apart."
elif with_statistics - end < (new - end) / 2:
    finding = (
        "Less than half of the loss comes back, so most of it lies in the weights."
    )
else:
    finding = "Half of the loss or more comes back, so in this run the statistics matter a great deal."
say(
    f"That takes the first task from {end:.1f}% to **{with_statistics:.1f}%**, where it once had "
    f"{new:.1f}%. {finding}"
)

# %% [markdown]
# ## Two ways to hold the extractor still
#
# A stored code is useful only while the extractor goes on making the map that it describes.
#
# **Freeze it.** The first cure is never to change the extractor after the first task, neither its weights
# nor its statistics. That is what the original [REMIND](../book/glossary.md#remind) does, and it makes
# the drift exactly zero. The price is that the features of the first task must serve for ever. If a later
# task depends on something that a [frozen](../book/glossary.md#frozen) extractor does not pass on, no
# classifier can make up for it.
#
# **Anchor it.** The second cure lets the extractor move, but makes it pay for moving. We would like to
# charge it for its drift on the *old* windows, and those are gone. So we charge for its drift on the *new*
# ones. Before training on a task, run the extractor over the task's windows and note the maps. Then
# train on
#
# $$L = L_\text{replay} + \lambda\, D ,$$
#
# where $L_\text{replay}$ is chapter 3's [loss](../book/glossary.md#loss), $D$ is the drift of the present
# [batch](../book/glossary.md#batch) from its noted maps, and $\lambda$ (lambda) sets the price. We also hold
# the batch norms' statistics. Teaching a network to match its own earlier outputs is called
# [distillation](../book/glossary.md#distillation).

# %% tags=["figure"]
boxes = {
    "new\nwindows": (0, 1, "data"),
    "extractor": (1.1, 1, "trained"),
    "classifier": (2.3, 1, "trained"),
    "loss": (3.3, 1, "data"),
    "previous\nextractor": (1.1, 0, "fixed"),
    "drift": (2.3, 0, "data"),
    "buffer of codes": (2.3, 2, "memory"),
}
paths = [
    ["new", "extractor", "classifier", "loss"],
    ["new", "previous", "drift", "loss"],
    ["extractor", "drift"],
    ["buffer", "classifier"],
]
show(
    diagram(boxes, paths, 2.4),
    "R-REMIND with an anchor. The top row is the addition.",
    "New windows pass through the extractor and its previous copy, and the drift between their maps joins the loss.",
)

# %% [markdown]
# Now each trained part has something that holds it: the buffer holds the classifier, and the top row holds
# the extractor. The noted maps are thrown away when the task ends, so nothing more is carried to the next.
#
# Why should holding still on new windows help the old ones? Both pass through the same filters, and both
# are vibration of the same machine. A change of a filter that would alter the old maps will mostly alter
# the new ones too, and so be charged for. That is a bet, and it gets worse the less the tasks have in
# common.
#
# With $\lambda = 0$ we have the paper's method, and as $\lambda$ grows we approach freezing. To get a feel
# for it, let us work out what the free extractor would have been charged for the move that it made during
# the second task.

# %%
arrivals = stream.tasks[1].train
arrivals = arrivals[:: 1 + len(arrivals) // 100]
noted = first.features(arrivals)  # before training on the second task
move = drift(stages[1].features(arrivals), noted)
charge = anchor * move

# %% tags=["prose"]
to_gain = last.losses[1][0]
say(
    f"Its drift on the new windows was {move:.3f}, so the charge would be {anchor} times that, or "
    f"**{charge:.2f}**. Set this against what there was to gain. The replay loss averaged "
    f"**{to_gain:.2f}** in the first [epoch](../book/glossary.md#epoch), or pass over the task, and "
    "cannot fall below zero. An anchored extractor makes only those moves that gain more than they cost, "
    "and leaves the rest of the work to the classifier, which moves for free."
)

# %% [markdown]
# The anchor is our addition, and is not in the paper. In the library, $\lambda$ is the setting `anchor` of
# `rremind`. We chose 30 with HIT-SM's test results in view, so on your own data choose it on
# [validation](../book/glossary.md#validation-set) windows.
#
# Now we run all three: free, anchored and frozen. The last is `remind`. Its later tasks are so cheap that the
# quick [profile](../book/glossary.md#profile) gives it three times the epochs and twice the replay; the
# chapter's last table has a frozen extractor on equal terms too.

# %%
variants = {
    "rremind": ("rremind", {}),
    "rremind, anchored": ("rremind", {"anchor": anchor}),
    "remind": ("remind", {}),
}
results, drifts = {}, {}
for name, (method, changes) in variants.items():
    options = book.options(method, network="inception", **changes)
    results[name] = experiment(method, book.dataset, **options)
    learners = snapshots(make_settings(method, book.dataset, **options))
    maps = [learner.features(sample) for learner in learners]
    drifts[name] = [drift(later, maps[0]) for later in maps]

# %% tags=["figure"]
fig, (top, bottom) = figure(2, 1, 4.8, sharex=True)
numbers = range(1, len(stream.tasks) + 1)
for (name, look), dash in zip(
    looks(list(results)).items(), ("-", "--", ":"), strict=True
):
    on_first = [row[0] for row in results[name].accuracy_matrix]
    top.plot(numbers, drifts[name], ls=dash, label=name, **look)
    bottom.plot(numbers, on_first, ls=dash, **look)
top.set_ylabel("Drift")
bottom.set(
    xlabel="After task", ylabel="Accuracy (%)", xticks=numbers, ylim=(0, 105)
)
legend_below(fig, top)
book.show(
    fig,
    "The first task's windows: how far their maps have drifted, and how many are named rightly.",
    "Drift above and accuracy below, task by task, for three learners.",
)
free, held, _ = (values[-1] for values in drifts.values())
ends = [result.accuracy_matrix[-1][0] for result in results.values()]
say(
    "All three start from one network. The upper panel tests our bet, for it measures drift on the "
    f"*old* windows, which the anchor never sees. That ends at **{free:.3f}** with no anchor and "
    f"**{held:.3f}** with it. In the lower panel, the first task ends at **{ends[0]:.1f}%** with no "
    f"anchor, **{ends[1]:.1f}%** with it, and **{ends[2]:.1f}%** with a frozen extractor. But a network "
    "that learned nothing new would do well here too, so we must look at the other tasks."
)
book.show(
    accuracy_matrices(
        dict(zip(["free", "anchored", "frozen"], results.values(), strict=True))
    ),
    "Accuracy (%) on each task after each task, by what is done with the extractor.",
    "Accuracy matrices of R-REMIND, anchored R-REMIND and REMIND.",
)
fresh = [
    np.diag(np.array(r.accuracy_matrix, float))[1:].mean() for r in results.values()
]
say(
    "Any price of holding still would show on the diagonal, which is each task when it was new. After the "
    f"first task it averages {fresh[0]:.1f}% for the free extractor, {fresh[1]:.1f}% for the anchored "
    f"and {fresh[2]:.1f}% for the frozen. Every continual learner has to strike this balance between "
    "keeping the old and taking in the new."
)

# %% [markdown]
# That was one [seed](../book/glossary.md#seed). The next table does not depend on your parameters: it
# comes from [published runs](../book/glossary.md#published-run) on HIT-SM, stored with the book. Its
# [mean accuracy](../book/glossary.md#mean-accuracy) is that of all the entries of a matrix. BWT is
# [backward transfer](../book/glossary.md#backward-transfer), the mean change of the earlier tasks by the end.

# %% tags=["figure"]
columns = {"mean_accuracy": "Mean accuracy (%)", "bwt": "BWT"}
anchored = Published("anchor")
anchored.table(["name"], columns, "The three learners over several seeds.")
if not anchored.runs.empty:
    by_seed = anchored.runs.pivot(
        index="seed", columns="name", values="mean_accuracy"
    )
    gain = by_seed["rremind, anchored"] - by_seed["rremind"]
    lead = by_seed["rremind, anchored"] - by_seed["remind"]
    say(
        f"Seed by seed, the anchor changes R-REMIND's mean accuracy by {gain.min():+.1f} to "
        f"{gain.max():+.1f} points, and by **{gain.mean():+.1f}** on average. Against freezing, it is "
        f"ahead with {(lead > 0).sum()} seeds of {len(lead)}, and the average difference is "
        f"{lead.mean():+.1f}. Freezing is the simpler and quicker of the two. The anchor is for "
        "when you expect later tasks to need features that the first did not teach."
    )

# %% [markdown]
# ## A third way: replay the windows themselves
#
# Both cures work round the same fact, that a stored map cannot pass through the extractor. A stored
# *window* can. If we may keep raw vibration, then [replay](../book/glossary.md#replay) reaches every
# layer, and the extractor may move as it likes so long as the old windows still get their labels. Nor can
# a window go stale. The library's `replay` keeps a few random windows, called
# [exemplars](../book/glossary.md#exemplar), of each label of each task. It gives each such group an equal
# share of every batch.
#
# A window of 2,560 samples takes eight times the bytes of its code. So a fair question is whether all the
# windows as codes are worth more than one in eight of them raw. On HIT-SM, 70 exemplars come to just that.
# To keep the page quick we ask it of chapter 3's small network, for both methods.

# %%
small = {}
for method, changes in {"rremind": {}, "replay": {"exemplars": exemplars}}.items():
    options = book.options(method, network="cnn", **changes)
    small[method] = experiment(method, book.dataset, **options)

# %% tags=["figure"]
book.show(
    accuracy_matrices(small),
    "Accuracy (%) on the small network, with a memory of codes and a memory of raw windows.",
    "Accuracy matrices of R-REMIND and raw replay.",
)
coded, raw = small.values()
say(
    "Compare the first columns again. With codes the first task ends at "
    f"**{coded.accuracy_matrix[-1][0]:.1f}%**, and with raw windows at "
    f"**{raw.accuracy_matrix[-1][0]:.1f}%**. To see whether that was a fair contest, we need the bill: "
    "everything that each has to carry from one task to the next."
)
kilobytes = pd.DataFrame({name: r.memory_parts for name, r in small.items()}) / 1000
kilobytes.loc["total"] = kilobytes.sum()
table(kilobytes, f"Kilobytes kept after the last task. {book.made_by}", digits=0)
say(
    f"Raw replay keeps **{raw.memory_bytes / coded.memory_bytes:.2f}** times R-REMIND's bytes, where 1 "
    "would be equal terms. Notice that the network's own weights are on the bill, and so are the "
    "[codebooks](../book/glossary.md#codebook) that the codes need. They are easily left out, and for a "
    "small memory they are most of it."
)

# %% [markdown]
# ## Accuracy against bytes
#
# With enough memory, forgetting is no problem: keep everything and train again. So a method is never good
# or bad by its accuracy alone, only for its [memory budget](../book/glossary.md#memory-budget). Here are
# published runs of many learners on the HIT-SM speeds. Those with a network use the
# Inception-ResNet unless their name says otherwise, except that `mcil` has its own.

# %% tags=["figure"]
buffer = Published("buffer")
buffer.show(
    accuracy_against_bytes,
    "Up and to the left is better. Bars span the seeds.",
    "Mean accuracy against bytes kept for every learner.",
)
buffer.runs["kilobytes"] = buffer.runs["memory_bytes"] / 1000
buffer.table(["name"], columns | {"kilobytes": "kB"}, "The same runs.")

# %% [markdown]
# The horizontal axis is logarithmic: each grid line is ten times the bytes of the last. There are four
# things to see in these runs.
#
# - **R-REMIND's buffer buys nothing here.** `rremind` lies far to the right of `finetune`, which keeps only
#   its weights, and no higher. That is a result for this large change of speed and this short training. The
#   paper reports a gain of 0.8 points, on a milder change with sixty times the epochs.
# - **Holding the extractor still is worth about ten points.** The row "rremind, extractor frozen"
#   differs from "rremind" in that alone. Its bar is long, but not through forgetting, as its BWT shows. With
#   some seeds the network learns the training part of one 600 rpm recording by heart and fails on its test
#   part, and a frozen extractor never makes up for that. Coding only the averaged map ("pooled codes") does
#   as well with a fifth of the codes.
# - **Raw windows are hard to beat.** `replay` and `mcil`, the method of [chapter 5](05_mcil.ipynb), both
#   keep them. Replay does best on that chapter's small [SincNet](../book/glossary.md#sincnet), which
#   averages over the whole window and so does not care where in it an impact falls. It matches `joint` on
#   the small CNN, which keeps every window, at a fifth of the bytes.
# - **The smallest learners have no network at all.** `spectral` and `envelope` use fixed features, which cannot
#   drift. They are the subject of [chapter 8](08_spectral.ipynb) and [chapter 10](10_transfer.ipynb).
#   (`envelope` sees windows 20 times as long as the others do.)
#
# ## Take-aways
#
# - To find where a network forgets, swap its parts for their earlier selves.
# - Stored features are worth keeping only behind an extractor that holds still. If raw signals may not be
#   kept, use `--method remind`, or `--method rremind --set anchor=30`.
# - If they may, try raw replay before either: `--method replay --set network=sincnet --set exemplars=100`.
# - Compare methods at equal bytes, with the weights counted.
#
# ## Exercises
#
# **Predict.** An extractor changes in one way only: every number in its maps becomes one and a half times
# what it was. What is its drift $D$?

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = 0

# %% tags=["wrong"]
prediction = 0.5

# %% tags=["wrong"]
prediction = 1 / 9

# %% tags=["solution"]
prediction = 0.5**2

# %% [markdown] tags=["solution"]
# Each number has moved by half of itself, and the formula squares that. Such an extractor has lost no
# information, and a new classifier would do as well as ever on its maps. So drift does not say that the
# features have become worse. It says that they no longer match what was stored.


# %% tags=["check"]
@check("prediction")
def _():
    assert prediction != 0.5, "The differences are squared."
    hint = "Try it on a map of one number, and divide by the earlier map."
    expect(prediction, drift(np.array([1.5]), np.array([1.0])), hint, within=0.005)


# %% [markdown]
# **Implement.** A learner is on the *Pareto front* if no other is both smaller and more accurate. Only
# those are worth choosing between, if bytes and accuracy are all that count. Given an array of sizes and
# one of accuracies, return a list that says for each learner whether it is on the front.


# %% tags=["exercise"]
def on_front(sizes, accuracies): ...


# %% tags=["wrong"]
def on_front(sizes, accuracies):
    return [False] * len(sizes)


# %% tags=["wrong"]
def on_front(sizes, accuracies):
    return list((sizes == sizes.min()) | (accuracies == accuracies.max()))


# %% tags=["wrong"]
def on_front(sizes, accuracies):
    return list(accuracies == np.maximum.accumulate(accuracies))


# %% tags=["solution"]
def on_front(sizes, accuracies):
    front = []
    for size, score in zip(sizes, accuracies, strict=True):
        better = (sizes < size) & (accuracies > score)
        front.append(not better.any())
    return front


means = buffer.runs.groupby("name")[["memory_bytes", "mean_accuracy"]].mean()
front = means.index[on_front(*means.to_numpy().T)]
say(
    f"Of the {len(means)} published learners, the front has {len(front)}: "
    f"{'; '.join(f'`{name}`' for name in front)}. Each of the others is beaten on both counts. That "
    "holds for this stream, and a mean hides the spread between seeds, so look at the bars too."
)


# %% tags=["check"]
@check("on_front")
def _():
    found = on_front(np.array([5, 1, 3, 9, 4]), np.array([93, 70, 90, 99, 85]))
    hint = "A learner is off the front if any single other one beats it on both counts."
    expect(found, [True, True, True, True, False], hint)
    expect(
        on_front(np.array([3, 2, 1]), np.array([80, 90, 95])),
        [False, False, True],
        hint,
    )


# %% [markdown]
# **Investigate.** Where in the extractor does the drift arise? `first.network.extractor[:depth]` is its
# first `depth` modules, and `apply(layers, few, first.settings)` runs them on the windows `few`. Make a list
# of the drift between `first` and `last` at every depth, from 1 to the whole extractor.

# %%
few = sample[::4]

# %% tags=["exercise"]
by_depth = []

# %% tags=["wrong"]
by_depth = [0] * len(first.network.extractor)

# %% tags=["wrong"]
by_depth = [drift(last.features(few), first.features(few))] * len(
    first.network.extractor
)

# %% tags=["solution"]
by_depth = []
for depth in range(1, len(first.network.extractor) + 1):
    then = apply(first.network.extractor[:depth], few, first.settings)
    now = apply(last.network.extractor[:depth], few, last.settings)
    by_depth.append(drift(now, then))

modules = [name for name, _ in first.network.extractor.named_children()]
fig, ax = figure(height=3.4)
ax.barh(modules, by_depth, color=looks(["rremind"])["rremind"]["color"])
ax.set(xlabel="Drift after this module", ylim=(len(modules) - 0.4, -0.6))
book.show(
    fig,
    "Drift through the extractor, from its input at the top. The IR-A modules are a1 and on, and the IR-B b1 and on.",
    "One bar for each module.",
)
say(
    f"It is {by_depth[0]:.3f} after the first convolution and {by_depth[-1]:.3f} at the end. A bar is not "
    "its module's own doing: each module receives the drift of all those above it, and may enlarge "
    "that or shrink it. Look for where a bar is much longer than the one before."
)


# %% tags=["check"]
@check("by_depth")
def _():
    count = len(first.network.extractor)
    assert len(by_depth) == count, "Give one number for each module."
    for depth in (1, count // 2, count):
        then = apply(first.network.extractor[:depth], few, first.settings)
        now = apply(last.network.extractor[:depth], few, last.settings)
        hint = "Cut both extractors at the same depth, and compare the last with the first."
        expect(float(by_depth[depth - 1]), drift(now, then), hint, within=1e-7)
