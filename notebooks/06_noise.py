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
# A test rig is quiet and a plant is not. Pumps, gears and the sensor's own electronics all add to the
# vibration that we want to hear. The [MCIL](../book/glossary.md#mcil) paper tests for this: it adds noise
# to its test signals, still reports above 94% at a "signal-to-noise ratio of 5", and credits its
# [nearest centroids](../book/glossary.md#nearest-centroid). Can a network that has only ever heard clean
# signals manage that?
#
# **You will learn** what a signal-to-noise ratio is, why noise that you can hardly see may ruin a
# classifier, two ways to repair it, and how to test a claim that can be read in more than one way. We use
# the learner that [chapter 5](05_mcil.ipynb) built.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
snr_db = [5, 10, 15]  # noise in the tests
augment_snr_db = [10, 3, -3]  # noise in training, for the run that has any
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np
from scipy.signal import welch
from scipy.spatial.distance import cdist, pdist

from faultcl_lib import (
    FaultclError,
    apply,
    experiment,
    make_learner,
    make_settings,
    make_stream,
    snapshots,
)
from faultcl_lib.experiments.ledger import claims
from faultcl_lib.experiments.ledger.verdicts import judge
from faultcl_lib.plots.mcil import plane
from faultcl_lib.plots.results import lines
from faultcl_lib.plots.style import figure, legend_below, looks
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import explore, literal, say, table
from faultcl_lib.publish.exercises import check, expect
from faultcl_lib.publish.ledger import in_words, show_readings
from faultcl_lib.publish.results import Published

if not snr_db or not augment_snr_db:
    raise FaultclError("Give at least one ratio in snr_db and in augment_snr_db.")
book = Chapter(
    "cwru",
    dataset,
    profile,
    seed,
    settings,
    methods=["mcil"],
    fixed=["scenario", "network", "classifier", "noise", "noise_reference"],
    defaults={"scenario": "class", "network": "sincnet"},
)
run = make_settings("mcil", book.dataset, **book.options("mcil"))
stream = make_stream(run)
test = stream.windows("test")
rate_hz, worst = test.recordings[0].rate_hz, min(snr_db)

# %% [markdown]
# ## How much noise is "5"?
#
# The strength of a signal is its *power*: the mean of its squared samples, once any constant offset is
# taken away. That is simply its variance. The signal-to-noise ratio ([SNR](../book/glossary.md#snr))
# compares the power of the signal with that of the noise. Such ratios span many powers of ten, so
# engineers give their logarithm, in [decibels](../book/glossary.md#decibel):
#
# $$\mathrm{SNR} = 10 \log_{10} \frac{P_\text{signal}}{P_\text{noise}} \;\text{dB}.$$
#
# A *higher* number means *less* noise. At 0 dB the two are equally strong, and each 10 dB more divides
# the noise's power by ten. The size of the wiggles that you see in a plot is the *amplitude*, the square
# root of power, so it takes 20 dB to divide that by ten.

# %% tags=["figure"]
table(
    [
        {
            "SNR (dB)": db,
            "Ratio of powers": 10 ** (db / 10),
            "Ratio of amplitudes": 10 ** (db / 20),
        }
        for db in (0, 5, 7, 14, 20)
    ],
    "Three ways to state the same amount of noise, each as signal over noise.",
    index=False,
)

# %% [markdown]
# Find the number 5 in each column. It is in a different row each time: "an SNR of 5", with no unit,
# could be 5 dB, 7 dB or 14 dB, and the first has eight times the noise power of the last. We will come
# back to that when we judge the paper. Until then we always say dB.
#
# ## Noise by hand
#
# The paper uses *white Gaussian* noise: each sample is an independent draw from a bell curve, which
# sounds like a hiss. Such draws have an amplitude of 1. To reach a given SNR, we multiply them by the
# amplitude of the [window](../book/glossary.md#window), the short piece of signal that the network sees,
# and by $10^{-\mathrm{SNR}/20}$.

# %%
rng = np.random.default_rng(seed)


def with_noise(windows, db):
    """Windows (n, samples), each with white noise `db` below its own power."""
    amplitude = windows.std(axis=1, keepdims=True) * 10 ** (-db / 20)
    return windows + amplitude * rng.standard_normal(windows.shape)


clean = test.array()
noisy = with_noise(clean, worst)


# %% tags=["figure"]
def spectrum_db(window):
    hz, power = welch(window, rate_hz, nperseg=256)
    return hz[1:-1] / 1000, 10 * np.log10(power[1:-1] + 1e-20)


window, frames = clean[0], {}
khz, clean_db = spectrum_db(window)
ms, reach = 1000 * np.arange(len(window)) / rate_hz, 1.6 * np.ptp(window) / 2
for db in (15, 10, 5, 0):
    heard = with_noise(clean[:1], db)[0]
    fig, (top, bottom) = figure(2, 1, 4.6)
    top.plot(ms, heard, color="C1", lw=0.6, label=f"with noise at {db} dB")
    top.plot(ms, window, color="k", lw=0.6, label="clean")
    top.set(xlabel="Time (ms)", ylabel="Acceleration")
    top.set_ylim(window.mean() - reach, window.mean() + reach)
    bottom.plot(*spectrum_db(heard), color="C1")
    bottom.plot(khz, clean_db, color="k")
    bottom.set(xlabel="Frequency (kHz)", ylabel="Power (dB)")
    bottom.set_ylim(clean_db.min() - 3, clean_db.max() + 5)
    legend_below(fig, top)
    frames[f"SNR: {db} dB"] = fig
explore(
    frames,
    f"One window of {test.labels[0]} and its spectrum. Move the slider for more noise. {book.made_by}",
    "A waveform and its spectrum, clean and noisy. The noise fills the valleys of the spectrum.",
)

# %% [markdown]
# In the upper panel, the noise at 15 dB is no more than a fringe on the signal. Now look at the lower
# panel, the [spectrum](../book/glossary.md#spectrum), which shows how the power is shared among
# frequencies. A machine puts most of its power into a few peaks. White noise spreads its own evenly, like
# water poured into a landscape. The peaks stand clear of it, while every valley is filled to the same level.

# %% tags=["prose"]
power, noisy_power = (
    welch(windows, nperseg=256)[1][:, 1:-1] for windows in (clean, noisy)
)
drowned = np.mean(noisy_power > 10 * power)
say(
    f"So a single ratio hides a lot. At {worst:g} dB, the noise multiplies a window's total power by "
    f"{1 + 10 ** (-worst / 10):.1f}. Yet across our test windows, **{drowned:.0%}** of the frequencies "
    "now hold more than ten times the power that they had."
)

# %% [markdown]
# A network is free to use those valleys. Each filter of its first layer listens to one band, and
# [batch norm](../book/glossary.md#batch-norm) then amplifies each band to a standard level, judged on the
# *training* windows. A band that was nearly silent in training is therefore turned up a long way. When
# noise arrives in that band, it shouts. We can hear that inside a network that was trained on clean windows
# alone. `snapshots` gives the learner after each [task](../book/glossary.md#task), and we take the last.

# %%
learner = snapshots(run)[-1]
first_layer = learner.network.extractor[0]  # filters, pooling, batch norm, ReLU
quiet, loud = (
    apply(first_layer, windows[::5], run).mean(axis=(0, 1))  # one level a filter
    for windows in (clean, noisy)
)

# %% tags=["figure"]
middles = first_layer[0].bands().detach().cpu().mean(dim=0) * rate_hz / 1000
fig, ax = figure()
ax.vlines(middles, quiet, loud, "0.8")
ax.plot(middles, quiet, "ko", ms=4, label="clean")
ax.plot(middles, loud, "s", color="C1", ms=4, label=f"with noise at {worst:g} dB")
ax.set(xlabel="Middle of the filter's band (kHz)", ylabel="Mean output")
legend_below(fig, ax)
book.show(
    fig,
    "What each of the first layer's 30 filters passes on to the rest of the network.",
    "The mean output of each filter against its frequency, for clean and for noisy windows.",
)

# %% tags=["prose"]
most = (loud - quiet).argmax()
say(
    "The black dots are the levels that the later layers were trained on. Look for the orange squares "
    f"that stand far above them. The largest rise is at {middles[most]:.1f} kHz, from {quiet[most]:.2f} to "
    f"**{loud[most]:.2f}**. See whether the spectrum above has a valley there."
)

# %% [markdown]
# ## The failure
#
# Let us see what that costs. `experiment` takes a list of ratios, and repeats every test with noise at
# each. The training stays clean. As in chapter 5 we read one network in two ways: by its
# [head](../book/glossary.md#head), the last layer, and by the nearest
# [centroid](../book/glossary.md#centroid), the mean position of a label's stored windows. We also train
# a second network *with* noise, and will come to that shortly.


# %%
def tested(**changes):
    options = book.options("mcil", **changes)
    return experiment("mcil", book.dataset, snr_db=snr_db, **options)


by_head, by_centroid = tested(classifier="head"), tested()
augmented = tested(augment_snr_db=augment_snr_db)

# %% tags=["figure"]
results = {
    "mcil, head": by_head,
    "mcil, centroids": by_centroid,
    "mcil, centroids, trained with noise": augmented,
}
curves = {
    name: {db: result.noisy_accuracy[str(db)] for db in sorted(snr_db)}
    for name, result in results.items()
}
book.show(
    lines(
        curves,
        "SNR (dB): less noise to the right",
        "Mean accuracy (%)",
        ylim=(0, 103),
    ),
    "Accuracy on noisy test windows, averaged over the tasks after the first.",
    "Accuracy against signal-to-noise ratio for the head, nearest centroids and training with noise.",
)

# %% tags=["prose"]
head_score, centroid_score, augmented_score = (c[worst] for c in curves.values())
say(
    "Read the two clean-trained curves from right to left, as the noise grows. On clean windows, the centroids "
    f"have a [mean accuracy](../book/glossary.md#mean-accuracy) of {by_centroid.mean_accuracy:.1f}% and "
    f"the head {by_head.mean_accuracy:.1f}%. At {worst:g} dB the centroids have "
    f"**{centroid_score:.1f}%** and the head **{head_score:.1f}%**. Both read the same 30 numbers from "
    "the network, so if noise has changed those numbers, neither can be expected to escape."
)

# %% [markdown]
# ## Destroyed, or only moved?
#
# Those 30 numbers are the window's [embedding](../book/glossary.md#embedding), a point in space, and the
# windows of one [label](../book/glossary.md#label) form a cloud there. Noise could do two quite different
# things. It could *smear* the clouds into one another, and then the information is gone. Or it could
# *move* each cloud as a whole, away from its centroid, and then the information is still there and we are
# looking for it in the wrong place. Let us look, with the clean-trained learner.


# %%
def embed(windows):
    """Embeddings, scaled to length 1 if this learner compares them so."""
    points = learner.embeddings(windows)
    if run.normalise_ncc:
        return points / np.linalg.norm(points, axis=1, keepdims=True)
    return points


def means(points, numbers):
    """One row for each label: the mean of its points."""
    return np.array([points[numbers == c].mean(axis=0) for c in np.unique(numbers)])


truth = learner.targets(test)  # the number of each window's label
clean_points, noisy_points = embed(clean), embed(noisy)
clean_means, noisy_means = means(clean_points, truth), means(noisy_points, truth)

# %% tags=["figure"]
names = np.array(learner.labels)[np.unique(truth)].tolist()
axes = plane(np.concatenate([clean_means, noisy_means]))
fig, ax = figure(height=5)
for c, (name, look) in enumerate(looks(names).items()):
    start, end = clean_means[c] @ axes, noisy_means[c] @ axes
    cloud = noisy_points[test.labels == name][::4] @ axes
    ax.plot(*cloud.T, ls="none", ms=2.5, alpha=0.5, **look)
    ax.plot(*start, ls="none", ms=9, mec="k", label=name, **look)
    arrow = {"arrowstyle": "->", "color": look["color"], "shrinkA": 5}
    ax.annotate("", end, start, arrowprops=arrow)
ax.set(xticks=[], yticks=[])
legend_below(fig, ax, 3)
book.show(
    fig,
    f"Large marks: the middle of each label's clean windows. Small marks: its windows at {worst:g} dB. "
    "The plane is the one in which those middles differ most.",
    "An arrow for each label, from where its clean windows lie to where its noisy windows lie.",
)

# %% tags=["prose"]
travelled = np.linalg.norm(noisy_means - clean_means, axis=1).mean()
radius = np.linalg.norm(noisy_points - noisy_means[truth], axis=1).mean()
say(
    "Compare the length of an arrow with the size of the cloud at its tip. In all 30 dimensions, an "
    f"arrow is **{travelled:.2f}** long on average, and a noisy window lies **{radius:.2f}** from the "
    "middle of its cloud. See too whether the arrows point towards one another: the mean distance "
    f"between two labels goes from {pdist(clean_means).mean():.2f} to {pdist(noisy_means).mean():.2f}."
)
called, counts = np.unique(learner.classify(noisy), return_counts=True)
say(
    f"The commonest answer for a noisy window is now **{literal(called[counts.argmax()])}**, which "
    f"gets {counts.max() / len(test):.0%} of them. It is the true label of "
    f"{np.mean(test.labels == called[counts.argmax()]):.0%}."
)

# %% [markdown]
# As far as the clouds have only moved, there is a cheap repair: move the centroids after them. MCIL keeps its
# [exemplars](../book/glossary.md#exemplar) as raw windows. So we can add the same amount of noise to
# *them*, and average their embeddings again. No weight changes.


# %%
def accuracy_with(exemplars):
    """On the noisy test windows, with centroids made from these exemplars."""
    centroids = means(embed(exemplars), learner.exemplars.targets)
    return 100 * np.mean(cdist(noisy_points, centroids).argmin(axis=1) == truth)


kept = learner.exemplars.windows
as_stored, matched = accuracy_with(kept), accuracy_with(with_noise(kept, worst))

# The first of these is what the library does.
by_library = 100 * np.mean(learner.classify(noisy) == test.labels)
assert abs(as_stored - by_library) < 2

# %% tags=["prose"]
unharmed = by_centroid.final_accuracy
say(
    f"With all {len(learner.labels)} labels learned, this network names {unharmed:.0f}% of clean "
    f"windows. At {worst:g} dB it names **{as_stored:.0f}%** with clean exemplars, and "
    f"**{matched:.0f}%** with noisy ones. (These are scores after the last task, where the curves "
    "above were averages over the stream.) Whatever the noisy exemplars win back had only been moved, "
    "and the rest is smeared, or too fine for a few exemplars to find. A head cannot be adapted so "
    "cheaply, so this is something that centroids offer. The catch is that "
    "we had to know the noise, in kind and in strength."
)

# %% [markdown]
# ## Training with noise
#
# The more thorough remedy is to let the network hear noise while it learns. That is a form of
# [augmentation](../book/glossary.md#augmentation): we make more training examples by changing the ones we
# have in a way that should not change their label. Each time a window enters a batch, it either stays
# clean or gets fresh noise at one of the ratios in `augment_snr_db`, all with equal chances. The depth of
# a valley now changes from one showing to the next, so it is no longer a useful clue, and training favours
# the peaks that stand above the noise. This is the third curve in the figure of accuracies.

# %% tags=["prose"]
ratios = ", ".join(f"{db:g}" for db in augment_snr_db)
say(
    f"Trained with noise at {ratios} dB, the centroids score **{augmented_score:.1f}%** at {worst:g} dB, "
    f"where they had {centroid_score:.1f}%. On clean windows they score {augmented.mean_accuracy:.1f}%, "
    f"where they had {by_centroid.mean_accuracy:.1f}%. The two runs differ in nothing else, and take "
    "the same number of steps."
)

# %% [markdown]
# Do not read more into that than it says. We trained with white noise and tested with white noise, which
# is the easiest case: [chapter 8](08_spectral.ipynb) tries hum and knocks on the same network. And these
# are scores for single windows, from a learner that must pick one of its labels. The `diagnose` command
# asks more of a whole recording before it names anything, and may answer `unknown` for a noisy one whose
# windows are all named rightly. [Models and verdicts](../book/diagnosis.md) describes what it does.
#
# ## Beside the paper
#
# The paper says that its noise is added to the test set, and mentions none in training. It would be easy
# to set our clean-trained score at 5 dB beside its 94% and call the claim false. That would be unfair,
# because on the way we made choices where the paper is silent, and its authors may have chosen otherwise.
#
# 1. **The unit.** Its "5" may be decibels, a ratio of powers (7 dB) or a ratio of amplitudes (14 dB).
# 2. **Whose power.** We scaled the noise to each window. Scaled to the whole test set, the noise is
#    relatively weaker on loud faults, and stronger on quiet ones.
# 3. **Standardising.** By default we [standardise](../book/glossary.md#standardise) each window, which
#    removes its loudness. The paper never mentions that. On a rig where each fault has a loudness of its
#    own, loudness is a clue that survives noise well, though it would not survive a change of sensor.
# 4. **The centroids.** Embeddings may or may not be scaled to length 1 before they are compared.
# 5. **The bands.** Our filters start with bands of equal width. Those of the original SincNet, which was
#    made for speech, start on the *mel scale*: narrow at low frequencies and wide at high ones.
#
# Each combination is a *reading* of the paper. A fair test tries them, and judges the claim by the
# kindest. These [published runs](../book/glossary.md#published-run) were made beforehand on the bearings
# of [CWRU](../book/glossary.md#cwru), with the paper's five exemplars and no noise in training.

# %% tags=["figure"]
ruling = judge(claims.NOISE)
show_readings(ruling)
say(in_words(ruling))

# %% [markdown]
# Each column is one meaning of the unit, and the highest score is at the top left. See how far it falls
# from there, though every cell is "MCIL at an SNR of 5". That spread is the lesson: a number under noise means little
# without its unit, its reference and its preprocessing.
#
# The paper also ranks the methods. At ratios of 5 and 10 it puts MCIL first: ahead of its own head, and
# even of a network that keeps all the data, which we call [joint training](../book/glossary.md#joint-training).
# Each figure below is MCIL's lead, so a negative one means that it is behind.

# %% tags=["prose"]
for claim in claims.NOISE_LEADS:
    say(f"*{claim.text}.* {in_words(judge(claim))}")

# %% [markdown]
# A lead says nothing of the level: one classifier can beat another while both are too poor to use.
#
# Back to MCIL's own score. How much does each choice matter? The next runs start from one reading (standardised windows, with noise
# scaled to each) and change one thing at a time. They use a shorter schedule and another load, so compare
# them only with one another: keeping the loudness helps far more here than above.
# The paper's [random split](../book/glossary.md#random-split) lets test windows overlap
# training windows, and a [blocked split](../book/glossary.md#blocked-split) does not.

# %% tags=["figure"]
causes = Published("mcil_noise_causes")
causes.runs["name"] = causes.runs["name"].replace("as the paper", "no change")
causes.table(
    ["name"],
    {"mean_accuracy": "Clean", "14 dB": "14 dB", "5 dB": "5 dB"},
    "Mean accuracy (%) by nearest centroid.",
    digits=0,
)

# %% tags=["prose"]
plain, blocked, raw, trained = (
    causes.mean("5 dB", name=name)
    for name in (
        "no change",
        "blocked split",
        "not standardised",
        "noise in training too",
    )
)
say(
    f"Follow the last column. From {plain:.0f}%, the other split gives {blocked:.0f}%, keeping the "
    f"loudness gives {raw:.0f}%, and noise in training gives {trained:.0f}%."
)
theirs = causes.runs[causes.runs["name"] == "noise in training too"].iloc[0]
their_ratios = ", ".join(f"{db:g}" for db in theirs["augment_snr_db"])
say(
    f"Why is that {trained:.0f}%, when our own network trained with noise had {augmented_score:.1f}% at "
    f"{worst:g} dB? They are different experiments. That row was trained at {their_ratios} dB, so 5 dB "
    f"is the very edge of what it has heard; ours was trained at {ratios} dB. It also keeps the paper's "
    "plain batches, unscaled embeddings and learning rates, which the `quick` profile replaces, as "
    "chapter 5 explains. And it is a mean over seeds, where ours is a single run."
)

# %% [markdown]
# ## One more choice of ours
#
# All those readings use our reconstruction of the network. The paper does not say where its filters' bands
# start, and both of our starts spread them up to half the
# [sample rate](../book/glossary.md#sample-rate), the highest frequency that a recording can hold. But a
# recorder usually filters out what lies just below that limit, so the top bands may hold almost nothing:
# just the kind that shouts. What if no filter had started there? We train the same learner again, on the
# same clean batches, with all its bands squeezed into the lower 70% of the range.

# %%
squeezed = make_learner(run)
sinc = squeezed.network.extractor[0][0]
sinc.low.data *= 0.7
sinc.width.data *= 0.7
for task in stream.tasks:
    squeezed.learn(task.train)

heard = {"Clean": clean, "14 dB": with_noise(clean, 14), f"{worst:g} dB": noisy}
starts = {"the whole range": learner, "the lower 70%": squeezed}
scores = {
    level: {
        start: 100 * np.mean(each.classify(windows) == test.labels)
        for start, each in starts.items()
    }
    for level, windows in heard.items()
}

# %% tags=["figure"]
table(
    scores,
    "Accuracy (%) after the last task, by where the bands start. Neither network heard noise in training. "
    f"We chose the 70% after seeing the spectra of CWRU's test windows. {book.made_by}",
)

# %% tags=["prose"]
whole, lower = scores["14 dB"].values()
say(
    'Look at 14 dB, the mildest meaning of "an SNR of 5". In this run, that one change takes the accuracy '
    f"from {whole:.0f}% to **{lower:.0f}%**. Where a detail that the paper leaves out moves the score, a "
    "failure to reproduce is a statement about *our reconstruction*. It does not show that the authors' "
    "network failed. The ledger does not count this start as a reading, since nothing in the paper "
    "suggests it and we chose it with the test windows in view."
)

# %% [markdown]
# ## Differences from the paper
#
# All those of [chapter 5](05_mcil.ipynb) apply here too. The paper gives no unit for its ratios, does not
# say what power they refer to, and does not say whether windows are standardised: our live runs use
# decibels and each window's own power, and add the noise before standardising. Noisy exemplars,
# training with noise and the squeezed bands are our additions. The paper also tests on its motor recordings,
# [AMCF](../book/glossary.md#amcf), which it calls public; we found no source.
#
# ## Take-aways
#
# - Noise that is small beside the whole signal can be enormous in its quiet bands, and a network may rely
#   on those.
# - The surest way to make a network stand noise is to train it with that noise. Do not expect it from the
#   choice of classifier alone.
# - With every signal-to-noise ratio, state the unit and the reference power. When a paper does not, judge
#   it by the kindest reading and show the others.
#
# ## Exercises
#
# **Predict.** We add noise at 0 dB. By what factor does a window's standard deviation grow?

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = 2

# %% tags=["wrong"]
prediction = 1

# %% tags=["wrong"]
prediction = 0

# %% tags=["solution"]
prediction = 2**0.5
factor = np.mean(with_noise(clean, 0).std(axis=1) / clean.std(axis=1))
say(
    "The noise is as likely to oppose the signal as to add to it, so amplitudes do not add. Powers do. "
    "The power doubles, and the amplitude grows by the square root of 2, about 1.41. On our test windows "
    f"we measure {factor:.2f}."
)


# %% tags=["check"]
@check("prediction")
def _():
    assert prediction != 1, "0 dB is not silence. Look at the first table."
    assert prediction != 2, "Is it amplitudes that add, or powers?"
    hint = "Find the power of the sum first, and then its amplitude."
    expect(prediction, 2**0.5, hint, within=0.03)


# %% [markdown]
# **Implement.** Given clean windows and their noisy copies, both arrays of shape (n, samples), measure the
# SNR of each row in dB.


# %% tags=["exercise"]
def measured_db(clean, noisy): ...


# %% tags=["wrong"]
def measured_db(clean, noisy):
    return 10 * np.log10(clean.var(axis=1) / noisy.var(axis=1))


# %% tags=["wrong"]
def measured_db(clean, noisy):
    return 10 * np.log10(clean.std(axis=1) / (noisy - clean).std(axis=1))


# %% tags=["wrong"]
def measured_db(clean, noisy):
    return 10 * np.log10(clean.var() / (noisy - clean).var())


# %% tags=["wrong"]
def measured_db(clean, noisy):
    return np.zeros(len(clean))


# %% tags=["solution"]
def measured_db(clean, noisy):
    return 10 * np.log10(clean.var(axis=1) / (noisy - clean).var(axis=1))


own = measured_db(clean, noisy)
hiss = rng.standard_normal(clean.shape) * clean.var(axis=1).mean() ** 0.5
shared = measured_db(clean, clean + hiss * 10 ** (-worst / 20))
say(
    f"The noise is what is left when the clean window is subtracted. Our windows measure {own.min():.1f} "
    f"to {own.max():.1f} dB, since a short draw of noise is never exactly as strong as intended. Had we "
    f'scaled the noise to the whole test set, the same "{worst:g} dB" would give single windows '
    f"anything from {shared.min():.1f} to {shared.max():.1f} dB."
)


# %% tags=["check"]
@check("measured_db")
def _():
    signals = np.array([[10.0, -10, 10, -10], [2, -2, 2, -2]])
    noises = np.array([[1.0, 1, -1, -1], [20, 20, -20, -20]])
    found = measured_db(signals, signals + noises)
    assert np.shape(found) == (2,), "Give one number for each row."
    assert not np.allclose(found, [10, -10]), "The formula takes powers."
    expect(found, [20, -20], "The noise alone is the difference of the two arrays.")


# %% [markdown]
# **Investigate.** Under noise, do the wrong answers scatter over all labels, or gather on a few? Write a
# function of two arrays of labels. Among the *wrong* answers alone, it should find the commonest, and give
# its share of them in percent. Try it on `learner.classify(noisy)` and `test.labels`.


# %% tags=["exercise"]
def commonest_mistake(answers, truth): ...


# %% tags=["wrong"]
def commonest_mistake(answers, truth):
    return 100 * np.unique(answers, return_counts=True)[1].max() / len(answers)


# %% tags=["wrong"]
def commonest_mistake(answers, truth):
    return 100 * np.mean(answers != truth)


# %% tags=["wrong"]
def commonest_mistake(answers, truth):
    return 0


# %% tags=["solution"]
def commonest_mistake(answers, truth):
    wrong = answers[answers != truth]
    if len(wrong) == 0:
        return 0
    return 100 * np.unique(wrong, return_counts=True)[1].max() / len(wrong)


share = commonest_mistake(learner.classify(noisy), test.labels)
say(
    f"In this run one label takes {share:.0f}% of the wrong answers, where an even scatter would give "
    f"each {100 / len(learner.labels):.0f}%. Mistakes gather when noise pushes every cloud the same way, "
    "towards whichever label sounds most like a hiss. That matters in a plant: a vote over many windows "
    "removes mistakes that scatter, but it only confirms those that gather."
)


# %% tags=["check"]
@check("commonest_mistake")
def _():
    answers, truth = np.array(list("aaaaabbbcc")), np.array(list("aaaacaacac"))
    found = commonest_mistake(answers, truth)
    assert not 0 < found <= 1, "Give it in percent."
    expect(found, 60, "Drop the right answers first, and count among the rest.")
