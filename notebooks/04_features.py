# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 4. Looking at the features
#
# [R-REMIND](../book/glossary.md#r-remind) replays compressed copies of what its network made of old
# vibration. Can those copies be trusted? The paper answers with pictures, in which the copies look
# just like the originals. In this chapter we draw its Figures 7 to 12 for our own run. Then we make
# one comparison that it does not make, between the copy that was stored *then* and what the network
# makes of the same vibration *now*.
#
# **You will learn** to read a feature map and a t-SNE plot, to know what such a plot cannot tell you,
# and to ask of any picture exactly which two things it compares.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
settings = {}  # any other setting, such as {"epochs": 2}

# %%
from itertools import pairwise

import numpy as np

from faultcl_lib import apply, inputs, make_settings, make_stream, snapshots
from faultcl_lib.plots.features import map_grid, scatter_grid, tsne
from faultcl_lib.plots.style import figure, legend_below, looks
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import explore, literal, say, show, table
from faultcl_lib.publish.exercises import check, expect

book = Chapter(
    "hit_sm",
    dataset,
    profile,
    seed,
    settings,
    methods=["rremind"],
    fixed=["network", "blocks", "quantise", "classifier"],
    defaults={"network": "inception"},
)

# %% [markdown]
# ## The same windows, at three moments
#
# We use the run of [chapter 3](03_rremind.ipynb). Unless you chose other data, R-REMIND has learned
# the [HIT-SM](../book/glossary.md#hit-sm) bearings at three speeds, one
# [task](../book/glossary.md#task) for each. `snapshots` gives a copy of it after each task. We pick up
# to 90 test [windows](../book/glossary.md#window) of the *first* task, and show the very same windows to
# each copy. Whatever differs between the results is then a change in the network, and not in the data.
#
# `features` runs the [extractor](../book/glossary.md#extractor), the front part of the network, and
# returns a [feature map](../book/glossary.md#feature-map) for each window. The quantiser of chapter 3
# turns each map into a short code and back. We will call the extractor's maps *real*, and those that
# have made the round trip *decoded*.

# %%
run = make_settings("rremind", book.dataset, **book.options("rremind"))
stream = make_stream(run)
stages = snapshots(run)[:3]
titles = [f"after task {i + 1}" for i in range(len(stages))]


def some(windows):
    chosen = np.random.default_rng(seed).permutation(len(windows))[:90]
    return windows[np.sort(chosen)]


windows = some(stream.tasks[0].test)
labels = windows.labels
quantiser = stages[0].codes.quantiser  # fitted once, after the first task
real = [stage.features(windows) for stage in stages]  # (n, positions, channels)
decoded = [quantiser.decode(quantiser.encode(maps)) for maps in real]

# %% [markdown]
# ## How to read a feature map
#
# Here is one window, with its map underneath on the same time axis.

# %% tags=["figure"]
example = np.argsort(labels, kind="stable")[-1]
window = windows[example : example + 1]
ms = 1000 * np.arange(window.length) / window.recordings[0].rate_hz
fig, (top, bottom) = figure(2, 1, 4.2, sharex=True, height_ratios=[1, 2])
top.plot(ms, inputs(window, run)[0].cpu().numpy(), lw=0.5)
top.set(title=labels[example], ylabel="Input")
one_map = real[0][example].T
image = bottom.imshow(
    one_map,
    "cividis",
    aspect="auto",
    extent=(0, ms[-1], len(one_map), 0),
    vmax=np.quantile(one_map, 0.99),
)
bottom.set(xlabel="Time (ms)", ylabel="Channel")
fig.colorbar(image, ax=bottom, label="Activation")
book.show(
    fig,
    "A window, and the map that the extractor made of it after the first task.",
    "A waveform above a grid of light and dark cells with the same time axis.",
)

# %% [markdown]
# Each row is a [channel](../book/glossary.md#channel), the output of one learned detector as it moves
# along the window. That output is called its *activation*: dark where the detector found nothing, and
# bright where it found much. A bright *column* is a moment that excites many detectors, so look for one
# under any burst in the waveform. A bright *row* is a detector of something that is there all the time,
# such as a steady tone.
#
# It looks like a spectrogram, but do not read it as one. The rows are not frequencies, and their order
# means nothing: another [seed](../book/glossary.md#seed) would learn other detectors in other rows. What
# we can do is compare two maps of one network, cell by cell.
#
# ## Real and decoded maps
#
# That is the paper's first argument. It takes a window of each
# [label](../book/glossary.md#label), and sets the real map beside the decoded one after each task.

# %% tags=["figure"]
panels = {}
for label in np.unique(labels)[:3]:
    i = np.flatnonzero(labels == label)[-1]
    panels[f"{label}\nreal"] = [maps[i] for maps in real]
    panels[f"{label}\ndecoded"] = [maps[i] for maps in decoded]
book.show(
    map_grid(panels, titles),
    "One window of each label, and its round trip through the quantiser (the paper's Figure 7).",
    "A grid of feature maps in which each real map lies above its decoded copy.",
)

# %% [markdown]
# First read *downwards*, in pairs. As far as a decoded map has the bright patches of the real one above
# it, the compression has kept what was there. This is the comparison that the paper makes, and it
# concludes that replay is faithful.
#
# Now read *across* a row of real maps. It is one window all the way, so every difference that you can
# find is a change in the extractor. The [buffer](../book/glossary.md#buffer), R-REMIND's memory, wrote
# its codes for this task in the first column, and has no way to update them, since the windows are
# gone. Keep that in mind while we get a tool for looking at all the windows at once.
#
# ## t-SNE, and what it hides
#
# A map of 40 positions and 128 channels is a list of 5,120 numbers, or a point in a space of that many
# dimensions. Two windows are alike, to the network, when their points are close. We would like to see
# which points are close to which, on paper that has two dimensions.
#
# [t-SNE](../book/glossary.md#t-sne) makes such a drawing. For each pair of points $i$ and $j$ it computes
# a number $p_{ij}$, which is large if they are among each other's nearest neighbours, and almost zero
# otherwise. It then places a dot for each point in a plane, computes a like number $q_{ij}$ for each pair
# of dots, and moves the dots about to lower
#
# $$\sum_{i \ne j} p_{ij} \ln \frac{p_{ij}}{q_{ij}} .$$
#
# The sum is zero when all the $q_{ij}$ equal the $p_{ij}$. Notice that each term is weighted by
# $p_{ij}$. Tearing two neighbours apart is expensive, but for two points that are far apart $p_{ij}$ is
# almost zero, and it hardly matters *how* far apart their dots are. To see what that does, give t-SNE
# points that already lie in a plane, so that we know the truth.

# %%
rng = np.random.default_rng(0)
truth = np.concatenate(
    [
        rng.normal((0, 0), 0.3, (40, 2)),  # tight
        rng.normal((5, 0), 0.3, (40, 2)),  # tight, and close to the first
        rng.normal((35, 20), 4.0, (40, 2)),  # wide, and far away
    ]
)
[drawing] = tsne(truth)

# %% tags=["figure"]
show(
    scatter_grid(
        {"": [truth, drawing]},
        ["The points", "Their t-SNE plot"],
        np.repeat(["A", "B", "C"], 40),
        row_height=2,
    ),
    "Three made-up groups of points, and what t-SNE makes of them.",
    "Two tiny groups close together and a wide one far away become three groups of similar size.",
)

# %% [markdown]
# On the left, C is thirteen times as wide as A, and eight times as far from it as B is. On the right,
# the three groups are still three groups, and that is about all that has survived. So there are three
# rules for reading a t-SNE plot.
#
# 1. Trust who is next to whom. Do not trust the sizes of groups, or the gaps between them.
# 2. The axes mean nothing, which is why we leave them unmarked.
# 3. Two separate fits have nothing in common. To compare two sets of points by their places, put both
#    into *one* fit.
#
# ## Real and decoded clouds
#
# Following the third rule, we put all our maps, real and decoded and from every moment, into a single
# fit. There are three things to compare at each moment. The paper compares the real maps with those
# that are *decoded now*, fresh from the present extractor. But nothing like those is ever replayed. What
# the buffer holds for this task was coded once, when the task ended. So the third set, *stored*, is the
# decoded maps of the first moment, and it stays the same for ever.

# %%
clouds = tsne(*real, *decoded, seed=seed)
real_dots, decoded_dots = clouds[: len(stages)], clouds[len(stages) :]
stored, stored_dots = decoded[0], decoded_dots[0]

# %% tags=["figure"]
rows = {
    "real": real_dots,
    "decoded now": decoded_dots,
    "stored": [stored_dots] * len(stages),
}
book.show(
    scatter_grid(rows, titles, labels, shared=True),
    "One t-SNE fit, on the same axes in all panels. The upper two rows are the paper's Figure 8.",
    "t-SNE plots of real, freshly decoded and stored features after each task.",
)

# %% [markdown]
# Each dot is a window. In any column, compare the top panel with the middle one: their likeness is the
# paper's evidence, and it tests the quantiser. Then compare the top panel with the bottom one, which
# tests the *memory*. In the first column the two tests are the same. Further right they need not be,
# because the top row is free to move and the bottom row is not. That movement is called
# [drift](../book/glossary.md#drift). It is easier to follow with both sets in one panel:

# %% tags=["figure"]
frames = {}
for title, dots in zip(titles, real_dots, strict=True):
    fig, ax = figure(height=4.2)
    ax.plot(
        *np.stack([stored_dots, dots]).transpose(2, 0, 1),
        color="0.8",
        lw=0.5,
        zorder=0,
    )
    ax.scatter(
        *stored_dots.T,
        s=36,
        facecolors="none",
        edgecolors="0.3",
        lw=0.7,
        label="stored",
    )
    for label, look in looks(labels).items():
        ax.scatter(*dots[labels == label].T, s=12, label=f"{label}, real", **look)
    ax.update_datalim(np.concatenate(clouds))
    ax.set(xticks=[], yticks=[])
    legend_below(fig, ax, 2)
    frames[title.capitalize()] = fig
explore(
    frames,
    f"The same fit. A line joins each window's stored map to its real one. {book.made_by}",
    "Rings stay in place, while the dots that began inside them move.",
)

# %% [markdown]
# Move the slider. The rings never move: they are what the
# [classifier](../book/glossary.md#classifier), the back part of the network, is shown in replay. The
# dots are what it will be shown when the machine returns to the first speed. A dot inside its ring is a
# window that replay describes well. A dot that has left its ring has found other neighbours than its
# own stored copy.
#
# ## Put a number on it
#
# By the first rule, the length of a line proves nothing. So let us measure in the space of the maps
# themselves. We use the error of chapter 3: the mean squared difference from the real maps, as a share
# of their variance. It is 0% for a perfect copy. It is 100% for a copy that is no better than putting
# each channel's average in every cell, and a copy can be worse than that.


# %%
def error(maps, exact):
    return 100 * np.mean((maps - exact) ** 2) / exact.var(axis=(0, 1)).mean()


fresh = [error(copies, maps) for copies, maps in zip(decoded, real, strict=True)]
stale = [error(stored, maps) for maps in real]

# %% tags=["figure"]
table(
    {
        "Decoded now (%)": dict(zip(titles, fresh, strict=True)),
        "Stored (%)": dict(zip(titles, stale, strict=True)),
    },
    f"The error of each kind of copy, against the real maps of that moment. {book.made_by}",
)
if stale[-1] > 2 * fresh[-1]:
    finding = (
        "So most of what separates the memory from the truth is drift, and a better quantiser "
        "would not remove it. A round trip shows that the codes *were* faithful when they were "
        "written. It cannot show that they still are."
    )
else:
    finding = (
        "In this run, then, drift adds no more than the quantiser had already lost. Only the second "
        "column could have told us so: a round trip looks the same however far the extractor moves."
    )
say(
    "The first row has one number twice, since the stored codes were fresh then. In the last row, a "
    f"fresh round trip is off by **{fresh[-1]:.1f}%**, and the stored codes by **{stale[-1]:.1f}%**. "
    f"{finding}"
)

# %% [markdown]
# ## How different are the tasks?
#
# An extractor moves because the new task asks something new of it. The paper's Figure 9 therefore looks
# at the data itself, with no network. We cannot give t-SNE the raw samples. Two windows of the very same
# vibration that start a millisecond apart differ at every sample, and would count as strangers. So we use
# each window's [spectrum](../book/glossary.md#spectrum), its strength at each frequency, which hardly
# depends on where the window starts. We take logarithms, so that weak frequencies count too.

# %%
samples = [some(task.test) for task in stream.tasks[:3]]
spectra = []
for sample in samples:
    strength = np.abs(np.fft.rfft(inputs(sample, run).cpu().numpy()))
    spectra.append(np.log(strength[:, 1:] + 1e-3))
planes = tsne(*spectra, seed=seed)

# %% tags=["figure"]
fig, axes = figure(1, len(samples), 2.5, sharex=True, sharey=True, squeeze=False)
styles = looks(np.concatenate([sample.labels for sample in samples]))
for i, ax in enumerate(axes[0]):
    ax.scatter(*np.concatenate(planes).T, s=9, lw=0, color="0.88")
    for label, look in styles.items():
        ax.scatter(
            *planes[i][samples[i].labels == label].T, s=9, lw=0, label=label, **look
        )
    ax.set(title=f"task {i + 1}", xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color="0.8")
legend_below(fig, ax)
book.show(
    fig,
    "The spectra of the first tasks, in one fit (the paper's Figure 9). Each panel colours one task, and leaves the others grey.",
    "Three copies of one t-SNE plot, with a different task's windows in colour in each.",
)

# %% [markdown]
# Follow one colour from panel to panel. Where it stays in one place, that fault sounds the same in each
# task, and learning one task teaches the others. Where it jumps to an island of its own, the network has
# something new to learn. One label may have several islands within a task too: on HIT-SM, `inner` and
# `outer` are each three bearings, with defects of different sizes. The paper uses this picture to explain
# why its first task *recovers* at the end: its third task resembles its first. Rising speeds never come
# back in that way.
#
# ## Inside the network
#
# The paper's remaining figures follow the windows through the layers, which
# [chapter 2](02_inception.ipynb) built. The extractor is a list of modules, so its first few are a network
# too, and `apply` runs them. First, one window after each of the first five IR-A modules.

# %%
names = [name for name, _ in stages[0].network.extractor.named_children()]


def after(module, stage, windows):
    layers = stage.network.extractor[: names.index(module) + 1]
    return apply(layers, windows, stage.settings)


early = {}
for module in ("a1", "a2", "a3", "a4", "a5"):
    early[module] = [after(module, stage, window)[0] for stage in stages]

# %% tags=["figure"]
book.show(
    map_grid(early, titles),
    "One window after each of the first five IR-A modules (the paper's Figure 10).",
    "Feature maps of successive IR-A modules after each task.",
)
changes = [
    100 * np.linalg.norm(later[-1] - earlier[-1]) / np.linalg.norm(earlier[-1])
    for earlier, later in pairwise(early.values())
]
say(
    "Read downwards. Each module adds a correction to its input, so one with nothing to add would "
    "repeat the row above it. The paper finds several such idle modules in its network. In our last "
    f"column, each row differs from the one above by {min(changes):.0f}% to {max(changes):.0f}% of that "
    "row's size (the root of its sum of squares), where an idle module would give 0%."
)

# %% [markdown]
# Next come all the windows, at three depths: after each of the two IR-B modules, and at the network's
# output, its score for each label. Here we average each map over time, as the classifier largely does, so
# that it no longer matters when an impact fell. Each panel is a fit of its own, so look only at how the
# colours mix within a panel, and not at where they lie.

# %%
depths = {
    "first IR-B": [after("b1", stage, windows).mean(axis=1) for stage in stages],
    "second IR-B": [maps.mean(axis=1) for maps in real],
    "scores": [stage.score(windows) for stage in stages],
}
drawings = {}
for depth, moments in depths.items():
    drawings[depth] = [tsne(points, seed=seed)[0] for points in moments]

# %% tags=["figure"]
book.show(
    scatter_grid(drawings, titles, labels),
    "The first task's windows at three depths (the paper's Figures 11 and 12). Nine separate fits.",
    "t-SNE plots of the first task's windows at three depths of the network, after each task.",
)
accuracies = [100 * np.mean(stage.classify(windows) == labels) for stage in stages]
listed = ", ".join(
    f"{a:.0f}% {title}" for a, title in zip(accuracies, titles, strict=True)
)
say(
    "Going down a column, a network that has learned its task sorts the colours apart. Going along a "
    "row, look for colours that begin to mingle, which the paper reads as mild forgetting. Now guess the "
    f"accuracy from the bottom row, before you read on. On these {len(windows)} windows of "
    f"{literal(stream.tasks[0].name)} it is {listed}. (They are a sample, so chapter 3's figures for the "
    "whole test set can differ.)"
)

# %% [markdown]
# Such a guess is hard, and for a good reason. The colours are the *true* labels, and the plot does not
# show the network's answers at all. A group of windows can stay together, well apart from all the
# others, and move as one to where the classifier gives the wrong answer. It would look perfect here. The
# exercises measure whether that happens, and [chapter 7](07_buffer.ipynb) measures what drift costs.
#
# ## Differences from the paper
#
# - It does not say how its plots were made. Before t-SNE we reduce the points to the 20 directions in
#   which they vary most (their *principal components*), and we let each have about 20 neighbours (the
#   *perplexity*). Sets that we compare by place share one fit.
# - For its Figure 9 we use log spectra, and for its Figure 11 maps that are averaged over time.
# - The row of stored codes, the slider and the table are ours. We code test windows as the buffer would
#   have; the buffer itself holds training windows.
#
# ## Take-aways
#
# - A round trip through the quantiser tests the quantiser. To test a memory, compare what was stored
#   then with what is real now.
# - A t-SNE plot shows neighbours. It does not show distances, sizes or accuracy, so put a number beside it.
#
# ## Exercises
#
# **Predict.** The method `remind` has the same buffer, but never changes its extractor after the first
# task. Suppose that its table began with the row 4.0, 4.0. What would its last row be, as `(decoded now,
# stored)`?

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = (0, 0)

# %% tags=["wrong"]
prediction = (4, 0)

# %% tags=["wrong"]
prediction = (4, 40)

# %% tags=["solution"]
prediction = (4.0, 4.0)

# %% [markdown] tags=["solution"]
# The same windows go through the same extractor and the same codebooks, so nothing in the table can
# change. Freezing removes the drift, and leaves the quantiser's own error. This needs the running
# statistics of [batch norm](../book/glossary.md#batch-norm) to be frozen along with the weights, which
# is easily overlooked: in PyTorch they go on changing until you call `eval()`.


# %% tags=["check"]
@check("prediction")
def _():
    assert min(prediction) > 0, "Does freezing make the quantiser exact?"
    expect(
        prediction,
        (4, 4),
        "Which of the windows, extractor and codebooks has changed?",
    )


# %% [markdown]
# **Implement.** Put a number on "the colours do not mingle". The *purity* of points, shape (n, d), is the
# share of them, from 0 to 1, whose nearest *other* point has the same label.


# %% tags=["exercise"]
def purity(points, labels): ...


# %% tags=["wrong"]
def purity(points, labels):
    return 0


# %% tags=["wrong"]
def purity(points, labels):
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return np.mean(labels[distances.argmin(axis=1)] == labels)


# %% tags=["wrong"]
def purity(points, labels):
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    return np.mean(labels[distances.argmax(axis=1)] == labels)


# %% tags=["solution"]
def purity(points, labels):
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    np.fill_diagonal(distances, np.inf)  # a point is not its own neighbour
    return np.mean(labels[distances.argmin(axis=1)] == labels)


purities = [100 * purity(points, labels) for points in depths["second IR-B"]]
final = depths["second IR-B"][-1]
apart = np.linalg.norm(final[:, None] - final, axis=2)
among_own = labels[apart.argsort(axis=1)[:, 1]] == labels
wrong = stages[-1].classify(windows) != labels
say(
    "From the first column to the last, the purity of the second IR-B's averaged maps goes from "
    f"{purities[0]:.0f}% to {purities[-1]:.0f}%, and accuracy from {accuracies[0]:.0f}% to "
    f"{accuracies[-1]:.0f}%. The two measure different things. In the last column {wrong.sum()} windows "
    f"are named wrongly. Of those, {(wrong & ~among_own).sum()} lie next to a window of another label: "
    f"that is mingling, which a plot can show. The other {(wrong & among_own).sum()} lie next to one of "
    "their own kind, and in a plot they would look fine."
)


# %% tags=["check"]
@check("purity")
def _():
    points = np.array([[0.0, 0], [1, 0], [0, 5], [0, 6], [9, 9]])
    found = purity(points, np.array(["a", "a", "a", "b", "b"]))
    assert found != 1, "Every point is nearest to itself. Leave that one out."
    hint = "For each point find the nearest other one, and compare their labels."
    expect(found, 3 / 5, hint)
    expect(purity(points, np.array(["a", "a", "b", "b", "a"])), 4 / 5, hint)


# %% [markdown]
# **Investigate.** A large error need not matter, if the maps have moved in directions that do not tell the
# labels apart. So ask the memory a direct question. Give each point of `now` the label of its nearest point
# in `then`, and return the share that get their own label. Both have shape (n, d), and row $i$ of each is
# the same window. Try it with the stored and the real maps, averaged over time.


# %% tags=["exercise"]
def recognised(then, now, labels): ...


# %% tags=["wrong"]
def recognised(then, now, labels):
    return 0


# %% tags=["wrong"]
def recognised(then, now, labels):
    distances = np.linalg.norm(then[:, None] - now, axis=2)
    return np.mean(labels[distances.argmin(axis=1)] == labels)


# %% tags=["wrong"]
def recognised(then, now, labels):
    distances = np.linalg.norm(now[:, None] - then, axis=2)
    return np.mean(distances.argmin(axis=1) == np.arange(len(now)))


# %% tags=["solution"]
def recognised(then, now, labels):
    distances = np.linalg.norm(now[:, None] - then, axis=2)
    return np.mean(labels[distances.argmin(axis=1)] == labels)


shares = [
    recognised(stored.mean(axis=1), maps.mean(axis=1), labels) for maps in real
]
if shares[-1] < shares[0] - 0.05:
    finding = (
        "So some windows now land among stored maps of another label. For those, the "
        "memory points the classifier towards the wrong answer."
    )
else:
    finding = "So in this run the drift has carried few windows, if any, over to another label."
say(f"Task by task, that gives {', '.join(f'{s:.0%}' for s in shares)}. {finding}")


# %% tags=["check"]
@check("recognised")
def _():
    then = np.array([[0.0], [1], [10], [11], [20]])
    now = np.array([[1.2], [9], [12], [10.4], [40]])
    found = recognised(then, now, np.array(["a", "a", "b", "b", "c"]))
    hint = "For each row of `now`, search `then`. Only the label has to match."
    expect(found, 4 / 5, hint)
    expect(
        recognised(then, then + 9, np.array(["a", "a", "b", "b", "c"])), 1 / 5, hint
    )
