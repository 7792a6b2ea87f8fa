# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 14. Writing your own method
#
# Sooner or later you will have an idea of your own, and want to know whether it is any good. The idea
# may take ten lines. The test takes far more: loading recordings, cutting them without a leak, dealing
# them into tasks, measuring, repeating with other seeds, and giving every rival the same means. The
# library does that part for any method, so that you write only the idea.
#
# **You will learn** to write a [learner](../book/glossary.md#learner), to choose a setting without
# fooling yourself, to bring your own network, and to compare methods at equal memory. We build two
# learners: one that is a formula, and one that trains. The chapter assumes
# [chapter 0](00_forgetting.ipynb). To look a name up later, use the [reference page](../book/own.md).

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0  # the first of three
phases = 4  # tasks after the first
budget_bytes = 100_000  # for stored windows
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np
from torch import nn

from faultcl_lib import (
    Learner,
    experiment,
    make_settings,
    make_stream,
    sweep,
    table,
)
from faultcl_lib.plots.results import accuracy_matrices, lines
from faultcl_lib.plots.style import figure, legend_below, looks
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import say, show
from faultcl_lib.publish.display import table as show_table
from faultcl_lib.publish.exercises import check, expect

defaults = {"scenario": "class", "learning_rate": 0.01}
if profile == "quick":  # few windows, so that a run takes about a second
    defaults["windows_per_class"] = 250
book = Chapter(
    "cwru",
    dataset,
    profile,
    seed,
    settings,
    methods=["finetune", "replay"],
    fixed=["scenario", "network", "bands", "strength", "exemplars"],
    defaults=defaults,
)
seeds = [seed, seed + 1, seed + 2]

# %% [markdown]
# ## What a learner must do
#
# We use a [stream](../book/glossary.md#stream) like that of chapter 0: a series of
# [tasks](../book/glossary.md#task), each of which brings [windows](../book/glossary.md#window) of
# vibration with [labels](../book/glossary.md#label) that were not seen before.

# %%
options = book.options("finetune")
longest = make_stream(make_settings("finetune", book.dataset, **options))
phases = min(phases, len(longest.tasks) - 1)  # each task needs a label of its own
stream = make_stream(
    make_settings("finetune", book.dataset, phases=phases, **options)
)
windows = stream.tasks[0].train
windows.array().shape, np.unique(windows.labels)

# %% [markdown]
# That is all that a learner is given: `windows.array()`, with one row of samples for each window, and
# `windows.labels`, with one name for each row. In return it must do two things.
#
# 1. `learn_task(windows)` learns from one task. It is called once a task, and the windows of earlier
#    tasks do not come back. Whatever you need of them, you must have kept.
# 2. `score(windows)` returns a table with a row for each window and a column for each label known so
#    far. The highest score in a row is the answer. The columns follow `self.labels`, a list that the
#    library keeps for you, in the order in which the labels were met.
#
# ## A learner that is a formula
#
# Our first idea needs no network. Each fault makes the machine ring at its own mixture of frequencies.
# So describe a window by how its power is shared among a few frequency bands, remember the average
# description of each label, and answer with the label whose average is nearest.
#
# The description comes first. The Fourier transform gives a window's
# [spectrum](../book/glossary.md#spectrum), its power at each frequency. We add that up in bands of equal
# width, and divide by the total, so that mere loudness does not count. Last we take the logarithm, or
# the one loudest band would decide everything. The resulting numbers are the window's
# [features](../book/glossary.md#feature).


# %%
def band_levels(x, bands):
    """From windows (n, samples) to the log of each band's share of the power (n, bands)."""
    power = np.abs(np.fft.rfft(x)[:, 1:]) ** 2  # without the constant term
    parts = np.array_split(power, bands, axis=1)
    in_band = np.column_stack([part.sum(axis=1) for part in parts])
    return np.log10(in_band / in_band.sum(axis=1, keepdims=True) + 1e-12)


# %% tags=["figure"]
some = stream.windows("train", 2)
fig, ax = figure(height=3.6)
for label, look in looks(list(dict.fromkeys(some.labels))[:4]).items():
    levels = band_levels(some[some.labels == label].array(), 16)
    ax.plot(range(1, 17), levels[:15].T, color=look["color"], lw=0.5, alpha=0.3)
    ax.plot(range(1, 17), levels.mean(axis=0), label=label, lw=2, ms=5, **look)
ax.set(
    xlabel="Band, from low frequencies to high", ylabel="Log of the band's share"
)
legend_below(fig, ax, 2)
book.show(
    fig,
    "The features of single windows (thin lines), and each label's mean (thick).",
    "Bundles of curves across sixteen frequency bands, one bundle for each label.",
)

# %% [markdown]
# Always look at your features before you build on them. Each thin line is one window. The idea will work
# if the thin lines stay closer to their own thick line than to any other, and it will confuse two labels
# whose bundles lie on top of each other in every band.
#
# Call a window's features $f$, and the mean features of label $c$, its
# [centroid](../book/glossary.md#centroid), $\mu_c$. The score $z_c$ is minus the squared distance between
# them, summed over the bands $b$, so that the nearest centroid scores highest:
#
# $$z_c = -\sum_b \left(f_b - \mu_{cb}\right)^2 .$$
#
# With two bands, a window at $(-1, -2)$ scores $-(0^2 + 1^2) = -1$ against a centroid at $(-1, -3)$, and
# $-(2^2 + 0^2) = -4$ against one at $(-3, -2)$. The first wins. Here is the whole learner.


# %%
class BandMeans(Learner):
    class Settings(Learner.Settings):
        bands: int = 16

    def setup(self):
        self.sums, self.counts = {}, {}

    def learn_task(self, windows):
        features = band_levels(windows.array(), self.settings.bands)
        for label in np.unique(windows.labels):
            own = features[windows.labels == label]
            self.sums[label] = self.sums.get(label, 0) + own.sum(axis=0)
            self.counts[label] = self.counts.get(label, 0) + len(own)

    def score(self, windows):
        features = band_levels(windows.array(), self.settings.bands)
        means = np.array([self.sums[c] / self.counts[c] for c in self.labels])
        return -np.square(features[:, None] - means).sum(axis=2)  # (n, labels)


# %% [markdown]
# Besides the two required methods there are two optional parts. `Settings` declares what a user may
# change, with a type and a default. `setup` makes the empty memory, in place of `__init__`.
#
# Why keep sums and counts, and not the means? A label may return in a later task, say at another speed.
# Adding to its sum then gives exactly the mean of all its windows, where storing the new mean would
# overwrite the old one. This is a *closed-form* learner: a formula gives its state directly, with no
# training steps, and the state is the same in whatever order the windows come.
#
# To run it, pass the class where you would pass a method's name. Its setting is a keyword like any other.
# (In your own code that is just `experiment(BandMeans, "cwru", bands=4)`. Here `book.options` adds this
# page's parameters.)

# %%
options = book.options(BandMeans, phases=phases, bands=4)
result = experiment(BandMeans, book.dataset, **options)

# %% tags=["figure"]
book.show(
    accuracy_matrices({"BandMeans, 4 bands": result}),
    "Accuracy (%) on each task, after each task.",
    "A triangular accuracy matrix.",
)

# %% tags=["prose"]
say(
    f"With four numbers a label it has a [mean accuracy](../book/glossary.md#mean-accuracy) of "
    f"**{result.mean_accuracy:.1f}%**. Read down the columns of this "
    "[accuracy matrix](../book/glossary.md#accuracy-matrix). An entry can fall, although no old "
    "centroid ever moves: a new label's centroid may land near an old one, and take some of its "
    "windows. So a fall does not always mean that something was overwritten. The question has also "
    "become harder."
)

# %% [markdown]
# ## Choosing a setting
#
# Would more bands do better? Try several, but mind two traps.
#
# The first is to choose by the test score. Whichever setting wins on the test windows has won partly by
# luck, and its score then promises too much. So each task has a third set of windows, the
# [validation set](../book/glossary.md#validation-set), which is there for choosing.
# `evaluate_on="validation"` scores on those, and leaves the test windows unseen.
#
# The second is to trust one run. The [seed](../book/glossary.md#seed) decides which windows are drawn and
# in which order the faults arrive, and that can matter more than your setting does.
#
# A [sweep](../book/glossary.md#sweep) makes all the runs that you need. Its plan lists the `seeds` and the
# `variants` to compare, and each variant is run with each seed.


# %%
def variant(name, method, **changes):
    """One entry of a sweep's plan, with this page's parameters."""
    options = book.options(method, phases=phases, **changes)
    del options["seed"]  # the plan lists the seeds
    return {"name": name, "method": method, "dataset": book.dataset, **options}


choices = [2, 4, 16, 64]
variants = [
    variant(f"{bands} bands", BandMeans, bands=bands, evaluate_on="validation")
    for bands in choices
]
tuning = table(sweep({"seeds": seeds, "variants": variants}, jobs=1))
by_bands = {
    bands: row.measures["mean_accuracy"]  # one value for each seed
    for bands, row in zip(choices, tuning.rows.values(), strict=True)
}
best = max(choices, key=lambda bands: by_bands[bands].mean())

# %% tags=["figure"]
three_seeds = book.made_by.replace(
    f"one seed ({seed})", f"seeds {seed} to {seed + 2}"
)
show_table(
    [
        {"Bands": bands}
        | {f"Seed {each}": values[each] for each in seeds}
        | {"Mean": values.mean()}
        for bands, values in by_bands.items()
    ],
    f"Mean accuracy (%) on the validation windows. {three_seeds}",
    index=False,
)

# %% tags=["prose"]
widest = max(np.ptp(values) for values in by_bands.values())
say(
    f"The best mean belongs to **{best} bands**, so we keep that. Now read along the rows: the seed "
    f"alone moves one setting's score by up to {widest:.1f} points. Two settings whose means differ "
    "by less than their own rows do are not worth arguing about."
)

# %% [markdown]
# `jobs=1` makes the runs one after another. Leave it out, and the sweep uses every core. Finished runs
# are cached, together with a checksum of your code: run the cell again and it returns at once, but edit
# `band_levels` and it starts afresh.
#
# ## A learner that trains
#
# Bands were our guess at what matters. A network finds its own features, and pays for that by forgetting.
# Our second learner fights back in two ways at once, both from [chapter 13](13_families.ipynb).
#
# - [Replay](../book/glossary.md#replay): keep a few old windows, called
#   [exemplars](../book/glossary.md#exemplar), and mix them into every
#   [batch](../book/glossary.md#batch) of new ones.
# - [Distillation](../book/glossary.md#distillation): before a task, record how the network scores each
#   window among the old labels. During the task, charge it for departing from that record.
#
# First the network. You write a function that makes it, so that each run can start from fresh weights.
# It turns windows into [embeddings](../book/glossary.md#embedding), here 32 numbers each. Leave out the
# last layer, the [head](../book/glossary.md#head) that turns an embedding into scores. That has to grow as
# labels arrive, so the library adds it.


# %%
def small():
    return nn.Sequential(
        nn.Unflatten(1, (1, -1)),  # (n, samples) -> (n, 1 channel, samples)
        nn.Conv1d(1, 32, kernel_size=64, stride=16),
        nn.ReLU(),
        nn.Conv1d(32, 32, kernel_size=5, stride=4),
        nn.ReLU(),
        nn.AdaptiveAvgPool1d(1),  # the mean over time
        nn.Flatten(),  # (n, 32)
        nn.LayerNorm(32),  # brings each embedding to a standard size
    )


# %% [markdown]
# The [loss](../book/glossary.md#loss) of a batch is the usual
# [cross-entropy](../book/glossary.md#cross-entropy), which asks for the right labels, plus the
# distillation term times a weight $\lambda$, which we will call `strength`:
#
# $$L = L_{\text{cross-entropy}} + \lambda \, L_{\text{distillation}} .$$
#
# The library has the pieces that all such methods share. None of them hides a method: they make a network,
# scale its inputs, and run the usual loop.

# %%
from faultcl_lib import (
    Batches,  # shuffled row numbers, a batch at a time
    Exemplars,  # a store of windows and their targets
    TrainingSettings,  # network, epochs, learning_rate, batch_size...
    apply,  # a network's output for many windows, with no gradient
    cross_entropy,
    distillation,
    grow,  # gives the head an output for each new label
    inputs,  # windows as a scaled tensor
    make_network,
    train,  # lowers loss(batch), for all the epochs of one task
    weights,
)


# %%
class Rehearse(Learner):
    class Settings(TrainingSettings):
        strength: float = 1.0
        budget_bytes: int = 100_000

    def setup(self):
        self.network, self.kept = make_network(self.settings), Exemplars()

    def learn_task(self, windows):
        s, new, old = self.settings, len(windows), len(self.kept)
        x = self.kept.batch(windows, np.arange(new + old))  # new rows, then old
        y = np.append(self.targets(windows), self.kept.targets)
        record = apply(self.network, x, s) if old else np.empty((new, 0))
        grow(self.network, self.labels, windows, s)

        def loss(rows):
            if old:  # as many old rows as new ones
                rows = np.append(rows, new + self.rng.integers(old, size=len(rows)))
            scores = self.network(inputs(x[rows], s, self.rng))
            moved = distillation(scores, record[rows])
            return cross_entropy(scores, y[rows]) + s.strength * moved

        batches = Batches(new, s.batch_size, self.rng)
        return train(self.network, batches, loss, s, self.task)

    def remember(self, windows):
        room = self.settings.budget_bytes // Exemplars.item_bytes(windows.length)
        shuffled = windows[self.rng.permutation(len(windows))]
        self.kept.add(shuffled.array(), self.targets(shuffled), capacity=room)

    def score(self, windows):
        return apply(self.network, windows, self.settings)

    def arrays(self):
        return weights(self.network) | self.kept.arrays()


# %% [markdown]
# Read `learn_task` from the top. `x` holds the task's windows followed by the exemplars, and `y` their
# *targets*: each label's position in `self.labels`. `record` is taken *before* `grow`, so it has a column
# for each old label and none for the new. In the first task it has no columns, and the distillation term is
# zero. `train` then calls our `loss` at every step, with the numbers of a batch of new rows, and we append
# as many old rows, drawn at random.
#
# The library calls `remember` after each task. We offer the store every window, in random order. It keeps
# what fits, in equal shares for all labels, so that old labels give up room as new ones come.
#
# `arrays` lists all that is carried from one task to the next. From it the library counts our bytes, and
# stops the run if the stored windows exceed `budget_bytes`. (To be saved in a model file, a learner also
# needs the reverse, `restore`.) Notice also that every random choice comes
# from `self.rng`, which the library seeds. With an unseeded generator, a run could not be repeated.
#
# ## A fair comparison
#
# To beat fine-tuning proves little, since anything that stores old windows does. We need two harder tests.
# One is the nearest existing method, plain `replay`, with the same network and the same
# [memory budget](../book/glossary.md#memory-budget). The other is an
# [ablation](../book/glossary.md#ablation): our own method with the new part switched off. If `strength=0`
# does as well, then distillation is not the reason for our score.

# %%
same = {"network": small, "budget_bytes": budget_bytes}
variants = [
    variant("Rehearse, strength 0", Rehearse, strength=0, **same),
    variant("Rehearse", Rehearse, **same),
    variant("replay", "replay", **same),
    variant("finetune", "finetune", network=small),
    variant("BandMeans", BandMeans, bands=best),
]
summed = table(sweep({"seeds": seeds, "variants": variants}, jobs=1), against=1)
rows = {row.label: row for row in summed.rows.values()}

# %% tags=["figure"]
show(
    lines(
        {name: row.curves.mean().tolist() for name, row in rows.items()},
        "Tasks learned",
        "Accuracy on all tasks so far (%)",
        ylim=(0, 103),
    ),
    f"On the test windows, averaged over the seeds. {three_seeds}",
    "Accuracy against the number of tasks learned, for five learners.",
)

# %% [markdown]
# The grey line is what doing nothing costs, and the gap above it is what each method buys. But where lines
# run close together, a figure of means cannot say whether their order is more than luck. For that, print
# the table. It is wide, so scroll sideways.

# %%
print(summed)

# %% [markdown]
# The first block gives each measure's mean and standard deviation over the seeds. The second answers our
# question. It compares each row with row 1, as `against=1` asked, and it does so *seed by seed*. Runs with
# one seed meet the same windows in the same order, so a hard order pulls both down, and drops out of their
# difference. Beside the mean difference stands its 95%
# [confidence interval](../book/glossary.md#confidence-interval): the range of true differences that
# agree with so few runs. If that range includes zero, the rows are "not told apart".

# %% tags=["prose"]
gains = summed.differences(2, 1)
margin = 4.303 * gains.std() / np.sqrt(3)  # Student's factor for three seeds
if abs(gains.mean()) <= margin:
    reading = (
        "The interval includes zero, so these runs do not show that distillation helps or harms. "
        "That is not proof that it does nothing. It calls for more seeds, or a smaller claim."
    )
else:
    effect = "helps" if gains.mean() > 0 else "harms"
    reading = (
        f"The interval leaves out zero, so on this stream distillation {effect}."
    )
say(
    "Distillation changed the mean accuracy by "
    f"{', '.join(f'{gain:+.1f}' for gain in gains)} points on the three seeds, which makes "
    f"**{gains.mean():+.1f} ± {margin:.1f}**. {reading}"
)
formula, network = (
    rows[name].measures.mean() for name in ("BandMeans", "Rehearse")
)
say(
    f"Look at the last row too. `BandMeans` has {formula.mean_accuracy:.1f}% and keeps "
    f"{formula.memory_bytes / 1000:.0f} kB, where `Rehearse` has {network.mean_accuracy:.1f}% and "
    f"keeps {network.memory_bytes / 1000:.0f} kB. The terms are not equal: we tuned the bands, and "
    "left the network at our first guess. Still, always run a simple rival. It tells you how hard "
    "the problem really is."
)

# %% [markdown]
# Before you believe any comparison, read the block of settings in which the rows differ. It lists
# defaults that you never typed, too. An accidental difference in epochs or learning rate shows up there.
#
# ## As a scikit-learn classifier
#
# Perhaps your windows are already rows of an array, and your tools are scikit-learn's. `Classifier` wraps
# any learner for them. `fit` starts afresh, and each call of `partial_fit` is one more task.

# %%
from faultcl_lib import Classifier

classifier = Classifier(BandMeans, bands=best)
for task in stream.tasks:
    classifier.partial_fit(task.train.array(), task.train.labels)

test = stream.windows("test")
accuracy = 100 * classifier.score(test.array(), test.labels)
in_sweep = rows["BandMeans"].measures["final_accuracy"][seed]
print(
    f"{accuracy:.1f}% here, and {in_sweep:.1f}% in the sweep's run with this seed"
)

# %% [markdown]
# The two agree, since it is the same learner on the same windows. The wrapper also works in `Pipeline`,
# `GridSearchCV` and `cross_val_score`. Take care with the last two: they divide the *rows*, and rows that
# were cut from one recording may overlap. That is the leak of [chapter 1](01_data.ipynb). Give them
# `GroupKFold`, with the recording as the group.
#
# To use a learner outside a notebook, save it in a file, say `mylab.py`, and name it as `module:class`:
#
# ```
# faultcl experiment --method mylab:BandMeans --dataset cwru --set bands=16
# ```
#
# ## Take-aways
#
# - A method is `learn_task` and `score`. Streams, splits, seeds and measures come with the library.
# - Choose settings on validation windows, and look at the test windows once.
# - Compare with the nearest rival at equal memory, with your own method less its new part, and with
#   something simple. Then read the differences seed by seed.
#
# ## Exercises
#
# **Predict.** A stored window of 1,024 samples takes 4,104 bytes: four for each sample, and eight for
# bookkeeping. `Rehearse` has a budget of 250,000 bytes, and has met six labels, two in each of three tasks.
# How many windows does it now hold of each label of the *first* task?

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = 30

# %% tags=["wrong"]
prediction = 60

# %% tags=["wrong"]
prediction = 0

# %% tags=["solution"]
prediction = 250_000 // 4104 // 6

# %% [markdown] tags=["solution"]
# The budget holds 60 windows, and six labels get ten each. After the first task its two labels had 30 each,
# and they have given up 20. Under a fixed budget, every new fault thins the memory of all the old ones.


# %% tags=["check"]
@check("prediction")
def _():
    assert prediction != 30, (
        "That was so after the first task. The budget has not grown."
    )
    assert prediction != 60, "That is the whole store. How is it shared?"
    expect(
        prediction, 10, "Count the whole windows that fit, and share them equally."
    )


# %% [markdown]
# **Implement.** `BandMeans` counts all bands alike, though some vary much more than others from window to
# window. Write a score that divides each band's squared difference by that band's variance $v_b$:
# $z_c = -\sum_b (f_b - \mu_{cb})^2 / v_b$. `features` has the shape (n, bands), `means` (labels, bands) and
# `variances` (bands,). Return (n, labels).


# %% tags=["exercise"]
def weighted_scores(features, means, variances): ...


# %% tags=["wrong"]
def weighted_scores(features, means, variances):
    return (np.square(features[:, None] - means) / variances).sum(axis=2)


# %% tags=["wrong"]
def weighted_scores(features, means, variances):
    return -np.square((features[:, None] - means) / variances).sum(axis=2)


# %% tags=["wrong"]
def weighted_scores(features, means, variances):
    return np.zeros((len(features), len(means)))


# %% tags=["solution"]
def weighted_scores(features, means, variances):
    return -(np.square(features[:, None] - means) / variances).sum(axis=2)


# %% [markdown] tags=["solution"]
# `features[:, None] - means` has the shape (n, labels, bands), so the variances line up with its last axis.
# A band that jumps about now counts for little, and a steady one for much. To use this in a learner, keep
# the sum of the squared features beside their sum, and it stays closed-form. Allow for bands that vary
# *together* as well, and you have the [LDA](../book/glossary.md#lda) of [chapter 8](08_spectral.ipynb).


# %% tags=["check"]
@check("weighted_scores")
def _():
    features = np.array([[-1.0, -2.0], [0.0, 1.0]])
    means = np.array([[-1.0, -3.0], [-3.0, -2.0], [0.0, 0.0]])
    found = weighted_scores(features, means, np.array([4.0, 0.5]))
    assert found is None or np.max(found) <= 0, (
        "The nearest mean must score highest."
    )
    hint = "Square each difference, then divide by the variance, then add over the bands."
    expect(found, [[-2, -1, -8.25], [-32.25, -20.25, -2]], hint)


# %% [markdown]
# **Investigate.** How much does pairing by seed matter? Write the half-width of the paired interval.
# Take the differences $d$ between two methods' scores, seed by seed. With $n$ seeds and the standard
# deviation $s$ of those differences (`ddof=1`), it is $t \, s / \sqrt{n}$. The factor $t$ is
# `scipy.stats.t.ppf(0.975, n - 1)`. Then try it on two rows of `rows`, and on the same two with one's
# seeds in another order.


# %% tags=["exercise"]
def half_width(ours, theirs): ...


# %% tags=["wrong"]
def half_width(ours, theirs):
    differences = np.subtract(ours, theirs)
    return 1.96 * differences.std(ddof=1) / np.sqrt(len(differences))


# %% tags=["wrong"]
def half_width(ours, theirs):
    spread = np.hypot(np.std(ours, ddof=1), np.std(theirs, ddof=1))
    return 4.303 * spread / np.sqrt(len(ours))


# %% tags=["wrong"]
def half_width(ours, theirs):
    return 0


# %% tags=["solution"]
from scipy import stats


def half_width(ours, theirs):
    differences = np.subtract(ours, theirs)
    n = len(differences)
    return stats.t.ppf(0.975, n - 1) * differences.std(ddof=1) / np.sqrt(n)


ours, theirs = (
    rows[name].measures["mean_accuracy"].to_numpy()
    for name in ("Rehearse", "Rehearse, strength 0")
)
say(
    f"Paired rightly, the half-width is {half_width(ours, theirs):.1f} points, as in the table. With "
    f"the seeds mismatched it is {half_width(ours, np.roll(theirs, 1)):.1f}. Pairing narrows the "
    "interval when the same seeds are hard for both methods. More seeds narrow it twice over: "
    "besides the square root, $t$ falls from 4.3 with three seeds to 2.8 with five."
)


# %% tags=["check"]
@check("half_width")
def _():
    ours, theirs = np.array([71.0, 92.0, 83.0]), np.array([70.0, 90.0, 80.0])
    found = half_width(ours, theirs)
    assert found is None or found < 10, "Subtract first, seed by seed."
    hint = "Use Student's t for n - 1 degrees of freedom, and ddof=1."
    expect(found, 2.484, hint, within=0.005)
    five = half_width(np.array([3.0, 1, 4, 1, 6]), np.zeros(5))
    expect(five, 2.634, f"{hint} The factor depends on n.", within=0.005)
