# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 8. Learning without forgetting
#
# Networks forget because new data moves their features. What if the features never move, and the
# classifier is only a sum over the windows that it has seen?
#
# **You will learn** streaming linear discriminant analysis, why it cannot forget, and how to make
# it hold under heavy noise. The idea is not new: it is the streaming LDA of Hayes and Kanan (2020),
# on features that any vibration engineer would choose.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
snr_db = [0]
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np

from faultcl_lib.data.streams import make_stream
from faultcl_lib.experiments.settings import make_settings
from faultcl_lib.features.spectrum import spectral_features
from faultcl_lib.learners import make_learner
from faultcl_lib.plots.results import accuracy_by_task
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import say, table
from faultcl_lib.publish.results import Published

book = Chapter("cwru", dataset, profile, seed, settings)
stream = book.stream("spectral")

# %% [markdown]
# ## Fixed features
#
# Each standardised window becomes 279 numbers: its log Welch spectrum, the loudest moment in each
# of 14 bands, the first lines of two envelope spectra, and its kurtosis, skewness and crest factor.
# Nothing in them is learned.
#
# ## The classifier by hand
#
# Linear discriminant analysis (LDA) models each class as a Gaussian with its own mean $\mu_c$ and a
# shared covariance $\Sigma$. It answers with the nearest mean in the *Mahalanobis* distance,
#
# $$d_c^2(x) = (x - \mu_c)^\top \Sigma^{-1} (x - \mu_c),$$
#
# which discounts the directions in which windows of one class differ anyway. A new class adds a
# mean, and adds its scatter to a running sum. No old term is touched.

# %%
means, scatter, count = {}, 0, 0
for task in stream.tasks:
    features, labels = (
        spectral_features(task.train.array()).astype(float),
        task.train.labels,
    )
    for label in np.unique(labels):
        own = features[labels == label]
        means[label, task.name] = own.mean(axis=0)
        scatter = scatter + len(own) * np.cov(own.T, bias=True)
        count += len(own)

precision = np.linalg.inv(scatter / count + 0.003 * np.eye(len(scatter)))
test = stream.windows("test")
gaps = spectral_features(test.array())[:, None] - np.array(list(means.values()))
by_hand = np.array([label for label, _ in means])[
    ((gaps @ precision) * gaps).sum(axis=2).argmin(axis=1)
]

# %% [markdown]
# The library's `spectral` is the same with more means: one for each specimen and condition, each
# noise level, and each of three grades of impulsiveness. Because it is all sums, learning the tasks
# in order, in reverse or at once gives one model.


# %%
def learned(parts):
    learner = make_learner(book.settings("spectral"))
    for windows in parts:
        learner.learn(windows)
    return learner.predict(test)


tasks = [task.train for task in stream.tasks]
in_order, backwards, at_once = (
    learned(tasks),
    learned(tasks[::-1]),
    learned([stream.windows("train")]),
)

assert np.allclose(in_order.novelty, backwards.novelty, rtol=1e-3)
assert np.allclose(in_order.novelty, at_once.novelty, rtol=1e-3)

# %%
results = {method: book.run(method) for method in ("finetune", "mcil", "spectral")}

# %% tags=["figure"]
book.show(
    accuracy_by_task(results),
    "Accuracy after each task.",
    "Accuracy against tasks learned for fine-tuning, MCIL and the spectral learner.",
)

# %% tags=["prose"]
spectral = results["spectral"]
say(
    f"The code by hand scores {100 * np.mean(by_hand == test.labels):.1f}% at the end, and the "
    f"library **{spectral.seen_accuracy[-1]:.1f}%**. It learned the stream in "
    f"{spectral.train_seconds:.1f} s and keeps {spectral.memory_bytes / 1000:.0f} kB, with no window "
    f"among them. That score rests on **{len(test.recordings)} recordings** and "
    f"**{spectral.independent_test_windows} independent test windows**."
)

# %% [markdown]
# "No forgetting" means that the model equals the one trained on everything at once. Its accuracy on
# an old class can still fall, when a new class resembles it.
#
# ## The failure: noise
#
# Fixed features are no protection against noise, as [chapter 6](06_noise.ipynb) would lead us to
# expect. The remedy is cheap here. By default the learner also takes means of noisy copies, at 10,
# 3 and -3 dB, and a window may match any of them.

# %%
noisy = {
    "clean means only": book.run("spectral", snr_db, augment_snr_db=[]),
    "default": book.run("spectral", snr_db),
}
table(
    {
        f"{db} dB": {n: r.noisy_accuracy[str(db)] for n, r in noisy.items()}
        for db in snr_db
    },
    f"Mean accuracy (%). {book.made_by}",
)

# %% [markdown]
# ## On every real stream

# %% tags=["figure"]
columns = {"mean_accuracy": "Mean accuracy", "bwt": "BWT", "memory_megabytes": "MB"}
columns |= {"independent_test_windows": "Independent test windows"}
Published("spectral_streams", noise="white").table(
    ["name"], columns, "Clean test windows.", digits=2
)

# %% [markdown]
# CWRU and UOEMD have **one recording a class**, and HIT-SM one for each bearing and speed. These
# figures show that the learner tells those recordings apart. They do not show that it knows a fault
# on another bearing: [chapter 10](10_transfer.ipynb) does that test.
#
# It was trained with white noise only. The next table also has noise that it never met: pink, three
# steady tones, and heavy-tailed impulses. For a fair comparison, MCIL's network gets the same
# augmentation.

# %% tags=["figure"]
under_noise = Published("spectral_streams", "noise_networks")
under_noise.table(
    ["name", "method", "noise"],
    {"0 dB": ""},
    "Mean accuracy (%) at 0 dB.",
    across=True,
)

# %% [markdown]
# Impulsive noise is this learner's weak point, since to its features a knock looks like a defect's
# impact. On CWRU the network then does better.
#
# ## Take-aways
#
# - If the features are fixed and the model is a sum, the order of the data cannot matter.
# - Before you train a network, run the baseline that takes a second.
#
# ## Exercises
#
# **Predict.** The scatter matrix of 279 features is symmetric, and kept as eight-byte numbers. How
# many bytes does it need?

# %% tags=["exercise"]
prediction = None

# %% tags=["solution"]
prediction = 8 * 279 * 280 // 2  # however many windows it sums

# %% tags=["check"]
assert prediction == results["spectral"].memory_parts["covariance"]

# %% [markdown]
# **Implement.** Update a mean of `n` windows with a new batch, without the old windows.


# %% tags=["exercise"]
def updated(mean, n, batch): ...


# %% tags=["solution"]
def updated(mean, n, batch):
    return (n * mean + batch.sum(axis=0)) / (n + len(batch))


# %% tags=["check"]
assert np.allclose(
    updated(features[:3].mean(axis=0), 3, features[3:]), features.mean(axis=0)
)

# %% [markdown]
# **Investigate.** Teach one learner a simulated stream in which new faults and new speeds arrive
# together (`scenario="mixed"`). What is its final accuracy, in percent?

# %% tags=["exercise"]
mixed_accuracy = None

# %% tags=["solution"]
mixed = make_settings(
    "spectral", "simulated", scenario="mixed", windows_per_class=50
)
learner, mixed_stream = make_learner(mixed), make_stream(mixed)
for task in mixed_stream.tasks:
    learner.learn(task.train)
held_out = mixed_stream.windows("test")
mixed_accuracy = 100 * np.mean(learner.predict(held_out).nearest == held_out.labels)
say(f"On simulated data: {mixed_accuracy:.1f}%, over {len(learner.labels)} labels.")

# %% tags=["check"]
assert 50 < mixed_accuracy <= 100
