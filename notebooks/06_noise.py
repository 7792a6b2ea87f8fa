# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 6. Noise
#
# A test rig is quiet and a plant is not. MCIL reports above 94% on CWRU at a signal-to-noise ratio
# of 5, and credits its nearest centroids. Does a network that has only heard clean signals manage
# that?
#
# **You will learn** what a signal-to-noise ratio is, why noise moves an embedding, and what
# training with noise does.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
snr_db = [5, 10, 15]
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np

from faultcl_lib.data.noise import Noise
from faultcl_lib.plots.interactive import slider
from faultcl_lib.plots.results import lines
from faultcl_lib.plots.signals import waveforms
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import explore, say, table
from faultcl_lib.publish.results import Published

book = Chapter("cwru", dataset, profile, seed, settings)

# %% [markdown]
# ## Noise by hand
#
# The signal-to-noise ratio compares two powers, in decibels:
#
# $$\mathrm{SNR} = 10 \log_{10} \frac{P_\text{signal}}{P_\text{noise}} .$$
#
# We scale white Gaussian noise to each window's own power, and add it before the window is
# standardised.

# %%
test = book.stream("mcil").windows("test")[::10]
clean, worst = test.array(), min(snr_db)

noise = np.random.default_rng(seed).standard_normal(clean.shape)
by_hand = clean + noise * clean.std(axis=1, keepdims=True) * 10 ** (-worst / 20)
library = test.noisy(Noise(worst)).array()

assert np.isclose((by_hand - clean).std(), (library - clean).std(), rtol=0.05)

# %% tags=["figure"]
book.show(
    waveforms(
        {"clean": clean[0], f"{worst} dB": library[0]}, test.recordings[0].rate_hz
    ),
    "One window without and with noise.",
    "The noisy waveform resembles the clean one, but the valleys of its spectrum are filled in.",
)

# %% [markdown]
# The waveform changes little. The spectrum changes a lot: white noise fills in every quiet band.
# Batch norm has scaled each band of the Sinc layer by its level in *clean* training data, so a band
# that was nearly silent now shouts.
#
# ## The failure, and a remedy
#
# We test one network by its head and by nearest centroid. A second is trained on windows of which
# three in four carry noise.

# %%
results = {
    "head": book.run("mcil", snr_db, classifier="head"),
    "NCC": book.run("mcil", snr_db),
    "NCC, trained with noise": book.run("mcil", snr_db, augment_snr_db=[10, 3, -3]),
}
curves = {
    n: {db: r.noisy_accuracy[str(db)] for db in sorted(snr_db)}
    for n, r in results.items()
}

# %% tags=["figure"]
book.show(
    lines(curves, "SNR (dB)", "Mean accuracy (%)", ylim=(0, 103)),
    "Accuracy on noisy test windows.",
    "Accuracy against signal-to-noise ratio for the head, nearest centroids and training with noise.",
)

# %% tags=["prose"]
say(
    f"Nearest centroid has {results['NCC'].mean_accuracy:.1f}% on clean windows and "
    f"**{curves['NCC'][worst]:.1f}%** at {worst} dB. Trained with noise, it has "
    f"**{curves['NCC, trained with noise'][worst]:.1f}%**."
)

# %% [markdown]
# Does the noise destroy the classes, or only move them? Keep the clean-trained network, and add
# the same noise to its exemplars before they are averaged.

# %%
learner, noisy = book.learners("mcil")[-1], test.noisy(Noise(worst))
clean_centroids = np.mean(learner.predict(noisy).nearest == test.labels)

keys = np.arange(len(learner.exemplars))
learner.exemplars = Noise(worst, seed=1).added_to(learner.exemplars, keys)
noisy_centroids = np.mean(learner.predict(noisy).nearest == test.labels)

# %% tags=["prose"]
say(
    f"After the last task, at {worst} dB, clean centroids name {clean_centroids:.0%} of these "
    f"windows and noisy centroids **{noisy_centroids:.0%}**. Whatever that regains was moved "
    "and not lost. A head cannot be adapted so cheaply."
)

# %% [markdown]
# ## Beside the paper
#
# Before we rule on a claim, we should read it in every fair way. The published runs below use the
# paper's schedule and its overlapping split. The paper gives no unit for its ratios: a power ratio
# of 5 would be 7 dB, and an amplitude ratio of 5 would be 14 dB.

# %% tags=["figure"]
levels = {"mean_accuracy": "Clean"} | {
    f"{db} dB": f"{db} dB" for db in (30, 15, 14, 10, 7, 5)
}
Published("mcil_noise").table(
    ["classifier"], levels, "Mean accuracy (%) with five exemplars."
)

# %% [markdown]
# These runs change one thing at a time, on a shorter schedule.

# %% tags=["figure"]
causes = Published("mcil_noise_causes")
causes.table(
    ["name"],
    {f"{db} dB": f"{db} dB" for db in (15, 14, 10, 7, 5)},
    "Mean accuracy (%) by NCC.",
)

# %% tags=["prose"]
raw, trained = (
    causes.mean("5 dB", name=name)
    for name in ("not standardised", "noise in training too")
)
say(
    f"The split makes little difference. Without standardising, loudness is a cue that survives the noise, "
    f"and gives {raw:.0f}% at 5 dB, or {causes.mean('14 dB', name='not standardised'):.0f}% if 5 is an "
    f"amplitude ratio. Noise in training gives {trained:.0f}%. So we reach the paper's 94% under no "
    "reading in which only the test windows are noisy."
)

# %% [markdown]
# Do more exemplars help? Move the slider.

# %% tags=["figure"]
short = Published(
    "mcil_cwru_short", method="mcil", selection="herding", phases=None
)
if short.present():
    kept = short.runs[short.runs["exemplars"] > 0].rename(
        columns={"mean_accuracy": "clean"}
    )
    steps = {}
    for level in ("5 dB", "10 dB", "15 dB", "clean"):
        means = kept.pivot_table(level, "exemplars", "classifier")
        steps[level] = {
            name: (means.index.to_numpy(), means[name].to_numpy()) for name in means
        }
    explore(
        slider(
            steps,
            "Test windows: ",
            "Exemplars a class",
            "Mean accuracy (%)",
            "lines+markers",
        ),
        short.caption("Accuracy against exemplars, at each noise level."),
    )

# %% [markdown]
# ## Differences from the paper
#
# It does not say what power its noise is measured against, nor whether windows are standardised. It
# does say that the noise is added to the test set, and mentions none in training.
#
# ## Take-aways
#
# - A network is robust to the noise that it was trained with. Robustness does not come free with
#   the classifier.
# - State the unit and the reference power with every signal-to-noise ratio.
#
# ## Exercises
#
# **Predict.** At 0 dB, by what factor does noise raise a window's standard deviation?

# %% tags=["exercise"]
prediction = None

# %% tags=["solution"]
prediction = 2**0.5  # the powers of independent signals add

# %% tags=["check"]
factors = test.noisy(Noise(0)).array().std(axis=1) / clean.std(axis=1)
assert abs(prediction - factors.mean()) < 0.05

# %% [markdown]
# **Implement.** Measure the ratio in dB of each row, from clean and noisy arrays.


# %% tags=["exercise"]
def measured_db(clean, noisy): ...


# %% tags=["solution"]
def measured_db(clean, noisy):
    return 10 * np.log10(clean.var(axis=1) / (noisy - clean).var(axis=1))


# %% tags=["check"]
assert np.allclose(measured_db(clean, library), worst, atol=0.01)

# %% [markdown]
# **Investigate.** Under noise, do the wrong answers scatter or gather? Count the clean-trained
# learner's answers on the noisy windows, by label.

# %% tags=["exercise"]
counts = {}

# %% tags=["solution"]
answers = book.learners("mcil")[-1].predict(test.noisy(Noise(worst))).nearest
counts = {
    label: int((answers == label).sum()) for label in sorted(set(test.labels))
}
table(
    {"Answers": counts},
    "A few large counts mean that the answers gather.",
)

# %% tags=["check"]
assert sum(counts.values()) == len(test)
