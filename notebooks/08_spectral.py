# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 8. A learner that cannot forget
#
# A network forgets because everything that it knows is in one set of weights, and new data moves them.
# The methods so far let that happen and then limit the damage. But think of how you would keep the average
# of some measurements. You keep their sum and their count, and add each new one as it comes. You store no
# measurement, the order does not matter, and the first counts as much as the last. Could a whole
# classifier be made of sums like that?
#
# **You will learn** to build one, to see why it cannot forget, and to find where it fails instead. The idea
# is not new. It is the streaming linear discriminant analysis of Hayes and Kanan (2020), on features that
# any vibration engineer would choose. The library calls it `spectral`.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
snr_db = [0]  # noise in the tests
augment_snr_db = [10, 3, -3]  # noise in training, for the runs that have any
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np
from matplotlib.patches import Polygon

from faultcl_lib import (
    FaultclError,
    experiment,
    make_learner,
    make_settings,
    make_stream,
)
from faultcl_lib.features.spectrum import frequencies
from faultcl_lib.plots.style import figure, legend_below, looks
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import say, show, table
from faultcl_lib.publish.exercises import check, expect
from faultcl_lib.publish.results import Published

if not snr_db or not augment_snr_db:
    raise FaultclError("Give at least one ratio in snr_db and in augment_snr_db.")
methods = ["spectral", "mcil"]
book = Chapter("cwru", dataset, profile, seed, settings, methods=methods)
run = make_settings(
    "spectral", book.dataset, **book.options("spectral", augment_snr_db=[])
)
stream = make_stream(run)
test = stream.windows("test")

# %% [markdown]
# ## Features that never move
#
# Sums are only of use if what we sum keeps its meaning. So we give up learning the
# [features](../book/glossary.md#feature), the numbers that describe a
# [window](../book/glossary.md#window) of vibration, and fix them once and for all. Each window is first
# scaled to a standard strength, so that loudness plays no part. Then it becomes 279 numbers:
#
# | Numbers | What they are | What they notice |
# |---|---|---|
# | 230 | Its [spectrum](../book/glossary.md#spectrum): the power at each frequency | Which parts of the machine ring |
# | 14 | The loudest moment in each of 14 bands | A short burst, which an average would hide |
# | 32 | The spectrum of the [envelope](../book/glossary.md#envelope), the rise and fall of loudness, in two bands | How often the bursts come |
# | 3 | [Kurtosis](../book/glossary.md#kurtosis), crest factor and skewness | How spiky and how lopsided the signal is |
#
# All but the skewness are logarithms, so that a doubling counts the same in a weak band as in a strong
# one. Here are the first 230, for a few [labels](../book/glossary.md#label).

# %%
features = make_learner(run).features  # windows -> (n, 279); nothing is learned
test_features = features(test)

# %% tags=["figure"]
khz = frequencies() * test.recordings[0].rate_hz / 1000
fig, ax = figure(height=3.6)
for name, look in looks(list(dict.fromkeys(test.labels))[:3]).items():
    spectra = test_features[test.labels == name, : len(khz)]
    low, high = np.quantile(spectra, [0.1, 0.9], axis=0)
    ax.fill_between(khz, low, high, color=look["color"], alpha=0.25, lw=0)
    ax.plot(khz, spectra.mean(axis=0), lw=1, ms=4, markevery=25, label=name, **look)
ax.set(xlabel="Frequency (kHz)", ylabel="Logarithm of power")
legend_below(fig, ax)
book.show(
    fig,
    "The mean spectrum of each label. At each frequency, the shading holds eight in ten of its windows.",
    "Spectra of a few labels, each a line in a shaded band.",
)

# %% [markdown]
# Look for frequencies at which the shaded bands do not overlap. At each of those, a single number already
# tells the labels apart. Elsewhere the lines differ by less than the shading is wide, and a difference
# there says little. A good classifier must weigh each difference against how much windows of *one* label
# differ anyway.
#
# ## A distance that knows what is usual
#
# The plainest classifier keeps the mean of each label, and answers with the nearest mean, as in
# [chapter 5](05_mcil.ipynb). There, a network had been trained to make that work. Nobody has trained
# these features, so we must be more careful about what "nearest" means.
#
# Take a made-up case with two features, the levels of two neighbouring bands. They tend to rise and fall
# together, since a harder impact lifts both. So the windows of a label form a long, slanting cloud. The
# [covariance](../book/glossary.md#covariance) matrix $\Sigma$ records that shape: its diagonal holds each
# feature's variance, and the other entries say how two features vary together. The
# [Mahalanobis distance](../book/glossary.md#mahalanobis-distance) from features $x$ to the mean $\mu_c$
# of label $c$ is
#
# $$d_c(x) = \sqrt{(x - \mu_c)^\top \, \Sigma^{-1} \, (x - \mu_c)} .$$
#
# The sign $\top$ turns a column into a row, and $\Sigma^{-1}$ is the inverse matrix. With one feature, this
# is just the gap divided by the standard deviation. With more, it does the same in every direction: it
# counts a gap in units of the cloud's own width that way.


# %%
def mahalanobis(x, means, covariance):
    """From each row of x (n, d) to each of the means (m, d): shape (n, m)."""
    inverse = np.linalg.inv(covariance)
    squares = [((x - mean) @ inverse * (x - mean)).sum(axis=1) for mean in means]
    return np.sqrt(np.transpose(squares))


two_means = np.array([[0.0, 0.0], [2.0, 0.0]])  # of labels A and B
slanting = np.array([[1.0, 0.9], [0.9, 1.0]])
point = np.array([[1.5, 1.5]])

# The identity matrix counts all directions alike, as a ruler does.
print("By ruler:   ", mahalanobis(point, two_means, np.eye(2)).round(1))
print("Mahalanobis:", mahalanobis(point, two_means, slanting).round(1))

# %% tags=["figure"]
rng = np.random.default_rng(0)
fig, ax = figure(height=4.2)
angles = np.linspace(0, 2 * np.pi, 100)
ring = 2 * np.column_stack([np.cos(angles), np.sin(angles)])
for mean, (name, look) in zip(two_means, looks(["A", "B"]).items(), strict=True):
    cloud = rng.multivariate_normal(mean, slanting, 150)
    ax.plot(*cloud.T, ls="none", ms=3, alpha=0.5, label=f"label {name}", **look)
    ax.plot(*mean, ms=9, mec="k", **look)
    outline = mean + ring @ np.linalg.cholesky(slanting).T
    ax.add_patch(Polygon(outline, fill=False, color=look["color"]))
normal = np.linalg.solve(slanting, two_means[1] - two_means[0])
ax.axvline(1, color="0.4", ls=":", label="border by ruler")
ax.axline(
    (1, 0), slope=-normal[0] / normal[1], color="k", label="Mahalanobis border"
)
ax.plot(*point[0], "k*", ms=14, label="the point")
ax.set(xlabel="Level of one band", ylabel="Level of the next", aspect="equal")
legend_below(fig, ax, 2)
show(
    fig,
    "Made-up data. Each ellipse joins the points at a Mahalanobis distance of 2 from its mean.",
    "Two long slanting clouds. An upright border cuts through both, and a slanting one passes between them.",
)

# %% [markdown]
# By ruler, the star is 2.1 from the mean of A and 1.6 from that of B, so the ruler says B. But it plainly
# belongs to A: it is just an A with a hard impact. The Mahalanobis distances are 1.5 and 4.5, and say so.
# See how the ruler's border cuts off an end of each cloud, while the other runs along the gap between them.
#
# The nearest mean by this distance, with one covariance shared by all labels, is linear discriminant
# analysis ([LDA](../book/glossary.md#lda)). It is "linear" because its borders are straight.
#
# ## The classifier by hand
#
# LDA needs the means and $\Sigma$, and both come from sums. For each label, subtract its mean from its
# windows, which slides all the clouds on top of one another. The *scatter* $S$ adds up the products of
# those deviations, over all $N$ windows so far:
#
# $$S = \sum_c \sum_{x \text{ of label } c} (x - \mu_c)(x - \mu_c)^\top .$$
#
# Its average is the covariance:
#
# $$\Sigma = \frac{S}{N} + \lambda I .$$
#
# The last term adds a small number $\lambda$, the *ridge*, to each variance ($I$ has ones on its diagonal
# and zeros elsewhere). Without it, a direction that happened not to vary in training would have a width of
# zero, and the least gap that way would count as infinite.
#
# Now watch what a new [task](../book/glossary.md#task) does. It appends its means and adds its own terms
# to $S$. It needs no old window, and changes no old term. There are no epochs and no learning rate.

# %%
means, names = [], []
scatter, count = np.zeros((279, 279)), 0

for task in stream.tasks:
    x = features(task.train).astype(float)
    for label in np.unique(task.train.labels):
        own = x[task.train.labels == label]
        deviations = own - own.mean(axis=0)
        means.append(own.mean(axis=0))
        names.append(label)
        scatter += deviations.T @ deviations
        count += len(own)

covariance = scatter / count + 0.003 * np.eye(279)


def accuracy(covariance):
    nearest = mahalanobis(test_features, means, covariance).argmin(axis=1)
    return 100 * np.mean(np.array(names)[nearest] == test.labels)


by_hand, by_ruler = accuracy(covariance), accuracy(np.eye(279))

# %% tags=["figure"]
spread = np.sqrt(np.diag(covariance))
fig, ax = figure(height=4.2)
image = ax.imshow(covariance / np.outer(spread, spread), "RdBu_r", vmin=-1, vmax=1)
fig.colorbar(image, label="Correlation", shrink=0.8)
ax.set(xlabel="Feature", ylabel="Feature")
book.show(
    fig,
    "The covariance that we summed, scaled so that its diagonal is 1.",
    "A square matrix with a strong diagonal, and blocks of features that vary together.",
)

# %% tags=["prose"]
say(
    "Red away from the diagonal marks features that rise and fall together, as in our made-up case, and "
    "blue those that move oppositely. A ruler would count each as fresh evidence; the inverse of this "
    f"matrix counts their shared part once. This matrix and {len(means)} means are the whole model. It "
    f"names **{by_hand:.1f}%** of the test windows, where the ruler names {by_ruler:.1f}%."
)
if by_ruler > by_hand - 1:
    say(
        "So in this run the covariance gains little or nothing over the ruler. It earns its place where "
        "labels lie close together, like HIT-SM's sizes of one fault, and there are enough windows to "
        "measure it."
    )

# %% [markdown]
# ## The order cannot matter
#
# The library's `spectral` is the same with more means, since one label is not always one cloud. It keeps a
# mean for each physical bearing or motor and each operating [condition](../book/glossary.md#condition),
# and for each of three grades of spikiness, because at low speed some windows hold an impact and some hold
# none. A window gets the label of the likeliest mean.
#
# If the model really is a sum, then learning the tasks in order, backwards or all at once must give one and
# the same model. For a network, "all at once" is the upper bound that continual methods strive for. We
# compare something finer than the answers: each test window's distance to its nearest mean, which the
# library reports as `novelty`.


# %%
def taught(parts):
    learner = make_learner(run)
    for windows in parts:
        learner.learn(windows)
    return learner.predict(test)


tasks = [task.train for task in stream.tasks]
orders = {
    "in order": taught(tasks),
    "backwards": taught(tasks[::-1]),
    "all at once": taught([stream.windows("train")]),
}
for prediction in orders.values():
    assert np.allclose(prediction.novelty, orders["in order"].novelty, rtol=1e-3)

# %% tags=["figure"]
table(
    {
        "Accuracy (%)": {
            name: 100 * np.mean(p.nearest == test.labels)
            for name, p in orders.items()
        },
        "Mean distance": {name: p.novelty.mean() for name, p in orders.items()},
    },
    f"Three ways to teach the library's learner. {book.made_by}",
    digits=3,
)

# %% [markdown]
# The rows agree, up to rounding. That is the exact sense in which this learner does not forget: it *is* the
# model that you would get by keeping every window and starting again. It does not promise that accuracy on
# an old label never falls. A new label that resembles an old one will take some of its windows, just as it
# would if both had come together.
#
# ## Beside a network
#
# How does it compare with [MCIL](../book/glossary.md#mcil), the network of chapter 5? We must take care to
# compare like with like. By default `spectral` also learns from noisy copies of its windows, and the
# paper's MCIL does not. So we run both without that
# [augmentation](../book/glossary.md#augmentation), and both with it.

# %%
clean, augmented = {}, {}
for method in methods:
    for results, ratios in ((clean, []), (augmented, augment_snr_db)):
        options = book.options(method, augment_snr_db=ratios)
        results[method] = experiment(method, book.dataset, snr_db=snr_db, **options)

# %% tags=["figure"]
table(
    {
        "Final accuracy (%)": {name: r.final_accuracy for name, r in clean.items()},
        "Learning (s)": {name: r.train_seconds for name, r in clean.items()},
        "Kept (kB)": {name: r.memory_bytes / 1000 for name, r in clean.items()},
    },
    f"After the last task. Both were trained and tested on the same clean windows. {book.made_by}",
)

# %% tags=["prose"]
spectral, mcil = clean["spectral"], clean["mcil"]
recordings = sum(total for _, total in spectral.recordings_right.values())
say(
    f"The accuracies differ by {abs(spectral.final_accuracy - mcil.final_accuracy):.1f} points. Now look at "
    "the cost. `spectral` reads each window once, where a network makes several passes, forwards and "
    "backwards. And its bytes include no raw vibration. Before you trust either score, ask what it rests "
    f"on. The {len(test):,} test windows come from **{recordings} recordings**, and at most "
    f"**{spectral.independent_test_windows}** of the windows can be chosen so that no two overlap."
)

# %% [markdown]
# ## The failure: noise
#
# Fixed features are no protection against noise. [Chapter 6](06_noise.ipynb) showed how it fills the
# valleys of a spectrum, and on a logarithmic scale a filled valley is a huge change. The remedy is cheap
# here. The learner adds white noise to copies of its windows, and keeps further means for each strength of
# noise. A test window may then match a clean mean or a noisy one. It is all still sums.
#
# The table gives the strength as a signal-to-noise ratio ([SNR](../book/glossary.md#snr)). At 0 dB the
# noise is as strong as the signal.

# %% tags=["figure"]
with_noise = (
    f"trained with noise at {', '.join(f'{db:g}' for db in augment_snr_db)} dB"
)
rows = {}
for words, results in (("trained clean", clean), (with_noise, augmented)):
    for method, result in results.items():
        scores = {
            f"At {db} dB": value for db, value in result.noisy_accuracy.items()
        }
        rows[f"{method}, {words}"] = {"Clean": result.mean_accuracy} | scores
table(
    [{"Learner": name} | scores for name, scores in rows.items()],
    f"Mean accuracy (%) on test windows, clean and with {run.noise} noise. {book.made_by}",
    index=False,
)

# %% tags=["prose"]
worst = min(snr_db)
before, after = (
    {method: results[method].noisy_accuracy[str(worst)] for method in methods}
    for results in (clean, augmented)
)
say(
    "Compare the first row with the second, and the third with the fourth; any other pair differs in "
    f"more than the method. At {worst:g} dB, training with noise takes `spectral` from "
    f"{before['spectral']:.1f}% to **{after['spectral']:.1f}%**, and `mcil` from {before['mcil']:.1f}% "
    f"to **{after['mcil']:.1f}%**."
)

# %% [markdown]
# These are scores for single windows, from a learner that must pick one of its labels. They are not what
# the `diagnose` command achieves on a noisy recording. That command names a label only if the recording
# also resembles one that it has learned, or shows other evidence, and otherwise says `unknown`: see
# [Models and verdicts](../book/diagnosis.md).
#
# ## On other machines, and other noise
#
# One run on one dataset proves little. These [published runs](../book/glossary.md#published-run) were made
# beforehand, with several seeds and `spectral`'s default noisy copies. They cover the bearings of
# [CWRU](../book/glossary.md#cwru) and [HIT-SM](../book/glossary.md#hit-sm), and the motors of
# [UOEMD](../book/glossary.md#uoemd). In the last row each task brings a new speed, and not a new fault.

# %% tags=["figure"]
columns = {
    "mean_accuracy": "Mean accuracy (%)",
    "bwt": "BWT",
    "independent_test_windows": "Test windows that do not overlap",
}
Published("spectral_streams", noise="white").table(
    ["name"], columns, "spectral, on clean test windows."
)

# %% [markdown]
# BWT is [backward transfer](../book/glossary.md#backward-transfer), the change in accuracy on old tasks, so
# a value near zero means that nothing was lost. Scores this high should make you wary. CWRU and UOEMD have
# **one recording of each label** here, and HIT-SM one for each bearing and speed. So the table shows that
# the learner tells those recordings apart. It does not show that it knows a fault on *another* bearing:
# [chapter 10](10_transfer.ipynb) does that test.
#
# The noisy copies were all white noise, an even hiss. The next table also tests with three kinds that
# neither learner ever met. *Pink* noise is a rumble, strongest at low frequencies. *Tonal* noise is three
# steady tones, like a neighbouring machine. *Impulsive* noise is rare, sharp knocks.

# %% tags=["figure"]
under_noise = Published("spectral_streams", "noise_networks", scenario="class")
under_noise.runs["name"] = under_noise.runs["name"].str.removesuffix(", classes")
under_noise.table(
    ["name", "noise", "method"],
    {"0 dB": ""},
    "Mean accuracy (%) on windows at 0 dB. Both were trained with white noise at 10, 3 and -3 dB.",
    across=True,
)

# %% tags=["prose"]
knocks = {
    method: under_noise.mean("0 dB", name="CWRU", noise="impulsive", method=method)
    for method in methods
}
say(
    "Go down the `spectral` column, and find each dataset's lowest row. Knocks are this learner's weak "
    "point, since to its features a knock looks like the impact of a defect. On CWRU it then has "
    f"{knocks['spectral']:.0f}%, and the network {knocks['mcil']:.0f}%. This is the price of fixed "
    "features: they cannot forget, but neither can they learn to see something new. "
    "[Chapter 15](15_benchmark.ipynb) designs other ones, which withstand knocks."
)

# %% [markdown]
# ## Take-aways
#
# - If the features are fixed and the model is a sum, the order of the data cannot matter.
# - The Mahalanobis distance judges a gap by how much windows of one label differ that way anyway.
# - Before you train a network, run the baseline that is only sums, and give both the same help.
#
# ## Exercises
#
# **Predict.** The scatter matrix of 279 features is symmetric, so the library keeps only its diagonal and
# one side, as numbers of eight bytes. How many bytes is that after a million windows?

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = 8 * 279 * 279

# %% tags=["wrong"]
prediction = 8 * 279 * 278 // 2

# %% tags=["wrong"]
prediction = 8 * 279 * 1_000_000

# %% tags=["wrong"]
prediction = 0

# %% tags=["solution"]
prediction = 8 * 279 * 280 // 2
say(
    f"The rows hold 1, 2, ..., 279 numbers, which makes {prediction:,} bytes. The million plays no part, "
    f"since a sum takes no more room as it grows. Our run reports {spectral.memory_parts['covariance']:,} "
    f"bytes after {count:,} windows. Only the means grow, with the number of labels and conditions."
)


# %% tags=["check"]
@check("prediction")
def _():
    assert prediction < 1e7, "Does a sum take more room when you add to it?"
    assert prediction != 8 * 279**2, "That is the whole matrix, with both sides."
    hint = "Count the numbers in each row up to and including the diagonal."
    expect(prediction, 312_480, hint)


# %% [markdown]
# **Implement.** More windows of a known label arrive. You have the `mean` of the `n` earlier ones, but not
# the windows themselves. Give the mean of old and new together. `batch` has a row for each new window.


# %% tags=["exercise"]
def updated(mean, n, batch): ...


# %% tags=["wrong"]
def updated(mean, n, batch):
    return (mean + batch.mean(axis=0)) / 2


# %% tags=["wrong"]
def updated(mean, n, batch):
    return (n * mean + batch.mean(axis=0)) / (n + 1)


# %% tags=["wrong"]
def updated(mean, n, batch):
    return np.zeros_like(mean)


# %% tags=["solution"]
def updated(mean, n, batch):
    return (n * mean + batch.sum(axis=0)) / (n + len(batch))


# %% [markdown] tags=["solution"]
# A mean times its count is the sum again, so we add the new windows to that and divide by the new count.
# The tempting average of the two means gives the latest batch half of all the weight, however small it is.
# After ten batches, the first would count for less than a five-hundredth. That would be forgetting.


# %% tags=["check"]
@check("updated")
def _():
    rows = np.array([[1.0, 2], [3, 2], [5, 8], [10, 0], [21, 3]])
    found = updated(rows[:3].mean(axis=0), 3, rows[3:])
    hint = "Every window, old or new, must count equally. Can you get the old sum back?"
    expect(found, rows.mean(axis=0), hint)


# %% [markdown]
# **Investigate.** What does the ridge do? Write a function that gives $\Sigma$ from the scatter, the count
# and a ridge. Then pass its result to `accuracy`, for ridges from 0.000001 to 1,000. Which classifier do you
# expect to get with a huge one?


# %% tags=["exercise"]
def with_ridge(scatter, count, ridge): ...


# %% tags=["wrong"]
def with_ridge(scatter, count, ridge):
    return scatter / count + ridge


# %% tags=["wrong"]
def with_ridge(scatter, count, ridge):
    return (scatter + ridge * np.eye(len(scatter))) / count


# %% tags=["wrong"]
def with_ridge(scatter, count, ridge):
    return np.zeros_like(scatter)


# %% tags=["solution"]
def with_ridge(scatter, count, ridge):
    return scatter / count + ridge * np.eye(len(scatter))


ridges = (1e-6, 0.003, 1, 1000)
found = [accuracy(with_ridge(scatter, count, ridge)) for ridge in ridges]
table(
    {"Ridge": [f"{ridge:g}" for ridge in ridges], "Accuracy (%)": found},
    book.made_by,
    index=False,
)
say(
    "A huge ridge swamps the scatter, so every direction counts alike and we are back at the ruler, which "
    f"had {by_ruler:.1f}%. A tiny one trusts the scatter completely. That is safe only with many more "
    f"windows than features, and we have {count:,} for 279. Here the choice is worth "
    f'{np.ptp(found):.1f} points; compare that with `dataset="hit_sm"`, and with `profile="tiny"`. To '
    "*choose* a ridge, use the validation windows, never these test windows."
)


# %% tags=["check"]
@check("with_ridge")
def _():
    found = with_ridge(np.array([[8.0, 4], [4, 12]]), 4, 0.5)
    assert np.shape(found) == (2, 2), "It should work for any number of features."
    assert found[0][1] != 1.5, "The ridge belongs on the diagonal only."
    expect(
        found, [[2.5, 1], [1, 3.5]], "Divide by the count, and then add the ridge."
    )
