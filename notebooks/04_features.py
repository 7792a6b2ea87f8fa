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
# R-REMIND argues with pictures: decoded features look like real ones, so replay must be faithful.
# This chapter draws its Figures 7 to 12 for our run, and then one that it does not draw.
#
# **You will learn** to read feature maps and t-SNE plots, and to ask which two things a plot
# compares.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np

from faultcl_lib.data.windows import standardise
from faultcl_lib.plots.features import map_grid, scatter_grid, tsne
from faultcl_lib.plots.interactive import slider
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import explore, say, table

book = Chapter("hit_sm", dataset, profile, seed, settings)

# %% [markdown]
# We follow the same windows of the first task through the model as it was after each of the first
# three tasks.

# %%
stream = book.stream("rremind")
stages = book.learners("rremind")[:3]
titles = [f"after task {i + 1}" for i in range(len(stages))]


def some(windows):
    return windows[np.random.default_rng(seed).permutation(len(windows))[:90]]


windows = some(stream.tasks[0].test)
labels = windows.labels
quantiser = stages[0].quantiser
real = [stage.features(windows) for stage in stages]
decoded = [quantiser.decode(quantiser.encode(maps)) for maps in real]

# %% [markdown]
# ## Real and decoded maps

# %% tags=["figure"]
panels = {}
for label, i in list(zip(*np.unique(labels, return_index=True), strict=True))[:3]:
    panels[f"{label}\nreal"] = [maps[i] for maps in real]
    panels[f"{label}\ndecoded"] = [maps[i] for maps in decoded]
book.show(
    map_grid(panels, titles),
    "One window of each label, and its round trip through the quantiser (the paper's Figure 7).",
    "A grid of feature maps in which each real map lies above its decoded copy.",
)

# %% [markdown]
# ## Real and decoded clouds
#
# t-SNE places points in a plane so that neighbours stay neighbours. It minimises $\mathrm{KL}(P
# \Vert Q)$, where $P$ says who is near whom among the features and $Q$ the same in the plane.
# Distances between clusters and their sizes mean little, and two separate plots share no axes. So
# we embed the sets that we want to compare *together*.
#
# There are three sets. The paper compares the first two. But what the buffer replays is the third:
# codes that were written after task 1, by an extractor that has since changed.

# %%
stored = decoded[0]
clouds = [
    tsne(now, again, stored, seed=seed)
    for now, again in zip(real, decoded, strict=True)
]
rows = dict(
    zip(
        ["real", "decoded now", "stored after task 1"],
        zip(*clouds, strict=True),
        strict=True,
    )
)

# %% tags=["figure"]
book.show(
    scatter_grid(rows, titles, labels, shared=True),
    "The upper two rows are the paper's Figure 8. The last is what is replayed. A column shares its axes.",
    "t-SNE plots of real, freshly decoded and stored features after each task.",
)

# %% [markdown]
# A picture is a poor ruler, so measure it: the squared distance from the real features, as a share
# of their variance.


# %%
def error_percent(maps, reference):
    return (
        100 * np.mean((maps - reference) ** 2) / reference.var(axis=(0, 1)).mean()
    )


errors = {
    "Decoded now": [
        error_percent(d, r) for d, r in zip(decoded, real, strict=True)
    ],
    "Stored after task 1": [error_percent(stored, r) for r in real],
}
assert np.isclose(
    errors["Decoded now"][0], 100 * quantiser.distortion(real[0]), rtol=0.01
)
table(
    {name: dict(zip(titles, row, strict=True)) for name, row in errors.items()},
    book.made_by,
)

# %% tags=["prose"]
say(
    f"At the last stage shown, quantising costs **{errors['Decoded now'][-1]:.0f}%** of the variance, "
    f"and the stored codes are **{errors['Stored after task 1'][-1]:.0f}%** away. The difference is "
    "the extractor's drift. Move through the tasks to watch it:"
)

# %% tags=["figure"]
steps = {
    str(i + 1): {
        "real": tuple(cloud[0].T),
        "stored after task 1": tuple(cloud[2].T),
    }
    for i, cloud in enumerate(clouds)
}
explore(
    slider(steps, "After task ", "t-SNE 1", "t-SNE 2"),
    f"The first task's windows, as the network sees them and as the buffer remembers them. {book.made_by}",
)

# %% [markdown]
# ## The tasks themselves
#
# Raw windows that start at different moments are far apart whatever they hold, so we embed their
# log spectra.

# %%
samples = [some(task.test) for task in stream.tasks[:3]]
spectra = [
    np.log(np.abs(np.fft.rfft(standardise(each.array())))[:, 1:] + 1e-3)
    for each in samples
]
plane = np.concatenate(tsne(*spectra, seed=seed))

# %% tags=["figure"]
task_of = np.repeat(
    [f"task {i + 1}" for i in range(len(samples))], [len(each) for each in samples]
)
label_of = np.concatenate([each.labels for each in samples])
for kind, marks in (("task", task_of), ("label", label_of)):
    book.show(
        scatter_grid({"log spectra": [plane]}, [f"by {kind}"], marks),
        f"The data of the first tasks in one plane, by {kind} (the paper's Figure 9).",
        f"A t-SNE plot of window spectra, marked by {kind}.",
    )

# %% [markdown]
# ## Inside the network
#
# The paper also looks at the outputs of the first five IR-A modules, of the two IR-B modules and of
# the whole model.

# %%
names = [name for name, _ in stages[0].network.extractor.named_children()]


def outputs(stage, module, windows=windows):
    return stage.apply(stage.network.extractor[: names.index(module) + 1], windows)


ir_a = {
    n: [outputs(s, n, windows[:1])[0] for s in stages]
    for n in names
    if n in "a1 a2 a3 a4 a5"
}
later = {
    n: [outputs(s, n).mean(axis=1) for s in stages]
    for n in names
    if n.startswith("b")
}
later["output"] = [stage.apply(stage.network, windows) for stage in stages]

# %% tags=["figure"]
if ir_a:
    book.show(
        map_grid(ir_a, titles),
        "One window after each of the first IR-A modules (the paper's Figure 10).",
        "Feature maps of successive IR-A modules after each task.",
    )
planes = {
    name: [tsne(each, seed=seed)[0] for each in sets]
    for name, sets in later.items()
}
book.show(
    scatter_grid(planes, titles, labels),
    "The IR-B outputs, averaged over time, and the model's outputs (the paper's Figures 11 and 12).",
    "t-SNE plots of the first task's windows at three depths of the network, after each task.",
)

# %% [markdown]
# ## Differences from the paper
#
# It does not say how its plots were made. We reduce to 20 principal components, and embed compared
# sets together. The row of stored codes is ours.
#
# ## Take-aways
#
# - A round trip through the quantiser shows that the codes *were* faithful. It says nothing on
#   whether they still are.
# - Put a number beside a t-SNE plot.
#
# ## Exercises
#
# **Predict.** `remind` freezes its extractor. Will its features of these windows after the last
# task equal those after the first? Answer `True` or `False`.

# %% tags=["exercise"]
prediction = None

# %% tags=["solution"]
prediction = True  # provided that batch norm's running statistics are frozen too

# %% tags=["check"]
frozen = book.learners("remind")
assert prediction == np.array_equal(
    frozen[0].features(windows), frozen[-1].features(windows)
)

# %% [markdown]
# **Implement.** Write the share of points, shape (n, d), whose nearest other point has the same
# label. It measures what the eye looks for in a t-SNE plot.


# %% tags=["exercise"]
def purity(points, labels): ...


# %% tags=["solution"]
def purity(points, labels):
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    np.fill_diagonal(distances, np.inf)
    return np.mean(labels[distances.argmin(axis=1)] == labels)


# %% tags=["check"]
assert (
    purity(np.array([[0.0], [1], [5], [6]]), np.array(["a", "a", "a", "b"])) == 0.5
)

# %% [markdown]
# **Investigate.** Does forgetting mix the labels, or only move them? Compute the purity of the
# time-averaged real features after each task.

# %% tags=["exercise"]
purities = []

# %% tags=["solution"]
purities = [purity(maps.mean(axis=1), labels) for maps in real]
say(
    ", ".join(f"{p:.0%}" for p in purities)
    + ". Where purity holds while accuracy falls, the "
    "features have moved away from where the classifier expects them."
)

# %% tags=["check"]
assert len(purities) == len(stages) and 0 <= min(purities) <= max(purities) <= 1
