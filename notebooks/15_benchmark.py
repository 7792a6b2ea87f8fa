# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 15. A harder test
#
# Papers on fault diagnosis report 99%, and so have we. But those scores come from other moments of the very
# recordings that were learned. In a plant, a fault that you recorded at half load comes back at full load,
# and nobody will have taught the model that. A test on which every method scores 99% cannot tell you which
# of them will cope.
#
# **You will learn** how to set a test that is fair and not yet solved, how the book's methods fare on it,
# and how to design features for a change that you have never seen. You will also watch our own best idea
# fall short of what we had hoped for, which is what a test is for.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
settings = {}  # any other setting, such as {"window": 4096}

# %%
import numpy as np
import pandas as pd

from faultcl_lib import Windows, compare, experiment, make_settings, simulate
from faultcl_lib.data.catalogue import load_recordings
from faultcl_lib.data.windows import standardise
from faultcl_lib.experiments.benchmark.standings import ACCURACIES, Standings
from faultcl_lib.experiments.benchmark.variations import published_variations
from faultcl_lib.experiments.ledger.rule import Side, interval, side
from faultcl_lib.features import timbre
from faultcl_lib.features.spectrum import frequencies
from faultcl_lib.plots.style import figure, legend_below, looks
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import literal, say, show, table
from faultcl_lib.publish.exercises import check, expect

methods = ["spectral", "timbre"]
book = Chapter(
    "hit_sm",
    dataset,
    profile,
    seed,
    settings,
    split="splits as named",
    methods=methods,
    fixed=["split", "holdout"],
    defaults={"scenario": "class"},
)
run = make_settings("timbre", book.dataset, **book.options("timbre"))
recordings = load_recordings(run)
conditions = list(dict.fromkeys(each.condition for each in recordings))

# %% [markdown]
# ## The same learner, tested twice
#
# Take `spectral` from [chapter 8](08_spectral.ipynb), and teach it the faults one after another. First we
# test it as usual, with a [blocked split](../book/glossary.md#blocked-split). Then we keep one whole
# operating [condition](../book/glossary.md#condition), a speed or a load, out of its lessons, and test on
# that alone. The second row is `timbre`, which this chapter builds.

# %%
tests = {"The learned recordings": {"split": "blocked"}}
for condition in conditions[:3] if len(conditions) > 1 else []:
    tests[f"Unseen {condition}"] = {"split": "condition", "holdout": [condition]}

scores = {name: {} for name in tests}
for name, split in tests.items():
    for method in methods:
        result = experiment(method, book.dataset, **book.options(method, **split))
        scores[name][method] = result.final_accuracy

# %% tags=["figure"]
table(scores, f"Accuracy (%) after the last task. {book.made_by}")
usual, *unseen = (column["spectral"] for column in scores.values())
if unseen:
    say(
        f"Read along the first row. `spectral` has {usual:.1f}% on what it learned from, and "
        f"{min(unseen):.1f}% at the hardest unseen condition. The faults are the same, and so is the "
        "machine. Only the first figure would appear in most papers."
    )
else:
    say("These recordings have only one condition, so none can be kept out.")

# %% [markdown]
# ## Six tracks
#
# A *benchmark* is a test that is fixed once, so that everybody's figures can stand in one table. Ours has
# six [streams](../book/glossary.md#stream), which we call *tracks*. They use the bearings of
# [CWRU](../book/glossary.md#cwru) and [HIT-SM](../book/glossary.md#hit-sm) and the motors of
# [UOEMD](../book/glossary.md#uoemd), and each is scored at a load or a speed that was never trained on.
#
# | Track | What arrives, one task after another | Tested |
# |---|---|---|
# | `bearings` | nine bearing faults, with no load | at 2 hp |
# | `motors` | eight motors, unloaded | loaded |
# | `brief` | the nine faults, with only half a second of each new one | at 2 hp |
# | `speeds` | healthy, inner and outer at 600 rpm, and then at 1200 | at 900 rpm |
# | `mixed` | four bearings at 600 rpm, and then three others at 1200 | at 900 rpm |
# | `machines` | the faults of all three machines | each as above |
#
# `mixed` sets a trap. Its old faults were only ever heard slow and its new ones fast, so the speed alone
# tells the two groups apart in training. At 900 rpm that shortcut is worthless.
#
# A table is fair only if the methods differ in nothing but the method. Four things are held equal:
#
# - **The windows.** Every learner gets the same ones, 2,048 samples at 12 kHz, in the same order.
# - **The memory.** Each may store 750 kB of examples, which is 91 raw windows, and keep about 1 MB in all.
# - **The network.** Every method that has one uses [SincNet](../book/glossary.md#sincnet), for ten epochs
#   a task. GDumb, which trains on its small memory alone, gets thirty.
# - **The tuning.** Each method tries eight settings, its defaults and seven random draws.
#
# Where should those eight be tried? Not on the tracks: the best of eight tries on a test is partly luck, and
# luck does not come back. So each track has a twin for *development*, made of other test recordings: CWRU at
# 1 hp, say, or HIT-SM's second rig. A method's settings are fixed there before it meets a track. The
# [tracks' page](../book/tracks.md) has every detail.
#
# ## The table
#
# `compare` gives the [published runs](../book/glossary.md#published-run): every method on every track, with
# five [seeds](../book/glossary.md#seed). Each is tested on clean windows, and then with noise as strong as
# the signal, once as an even hiss and once as sharp spikes.

# %%
standings = compare()

# %% tags=["figure"]
PUBLISHED = "Published runs on real data, the same whatever this chapter's parameters; five seeds."
ranked = standings.ranked()
fig, ax = figure(height=1.3 + 0.28 * len(ranked))
for measure, look in looks(ACCURACIES).items():
    by_seed = standings.by_seed(measure)[ranked]
    mean, name = by_seed.mean(), measure.replace("accuracy", "clean")
    spread = [mean - by_seed.min(), by_seed.max() - mean]
    ax.errorbar(mean, ranked, xerr=spread, ls="none", ms=5, label=name, **look)
ax.set(xlabel="Mean accuracy (%)", xlim=(0, 100), ylim=(len(ranked) - 0.5, -0.5))
ax.grid(axis="y", color="0.9")
legend_below(fig, ax)
show(
    fig,
    f"Means over the six tracks. Whiskers span the seeds. {PUBLISHED}",
    "Each method's accuracy on clean windows and under two kinds of noise, the most accurate first.",
)
rows = pd.DataFrame(standings.rows()).set_index("method").rename_axis(None)
table(
    rows.drop(columns="level with").rename(
        columns=lambda c: c.removesuffix(" noise")
    ),
    "Accuracy (%), clean and at 0 dB; average forgetting in points; the most bytes kept; and the median "
    "time to learn a track on one core, beside another run. envelope is not ranked: it is told the speed and the bearing, has "
    f"windows of a second, and runs on speeds alone. {PUBLISHED}",
)

# %% tags=["prose"]
error = 100 - pd.DataFrame({m: standings.by_seed(m).mean() for m in ACCURACIES})
clean = 100 - error["accuracy"]
closed_form = [name for name in ranked if name.startswith(("spectral", "timbre"))]
networks = [name for name in ranked if name not in [*closed_form, "joint"]]
best = networks[0]
say(
    f"Start with the bounds. `finetune` keeps nothing and has {clean['finetune']:.1f}%. `joint` keeps all "
    f"data and so cannot forget, yet it has only **{clean['joint']:.1f}%**. Most of the rest is lost to the "
    "unseen condition, and no cure for forgetting will win that back. The best continual method with a "
    f"network is `{best}`, at {clean[best]:.1f}%. The learners with no network have "
    f"{clean[closed_form].min():.1f} to {clean[closed_form].max():.1f}%, and learn in a small part of the "
    "time. A longer schedule or another network might do better; this one was chosen to suit a laptop."
)
say(
    "`spectral` has two rows. Tuned for clean windows, it dropped its noisy copies, and the noise columns "
    "show the price. The row *spectral (defaults)* has them, as `faultcl learn` does. The networks' draws "
    "were also judged on clean windows, so only some of them train with noise. `timbre` alone also trains "
    "with spikes, of the kind that it is tested with, so the noise columns compare recipes and not "
    "only methods."
)

# %% [markdown]
# A ranking invites you to believe every step of it. But a seed draws the order of the faults, the windows and
# the weights, and with another five the neighbours might swap. As in [chapter 14](14_own_method.ipynb), we
# subtract two methods seed by seed, and ask whether the 95%
# [confidence interval](../book/glossary.md#confidence-interval) of the difference leaves out zero. The next
# table lists the pairs for which it does not. Every other difference is supported by the seeds.

# %% tags=["figure"]
table(
    rows.loc[:, ["level with"]].iloc[: len(ranked)],
    "The methods from which five seeds cannot tell each one apart, on clean windows. The intervals are not "
    "corrected for the number of pairs.",
)
table(
    standings.by_track().rename_axis(index=None, columns=None),
    f"Accuracy (%) on each track's clean windows. {PUBLISHED}",
    digits=0,
)

# %% [markdown]
# Two groups stand out. The six methods that store raw windows lie close together, and the seeds tell few of
# them apart: *what* is stored matters more than how it is used. The networks that store none fall far behind.
# R-REMIND is among them, for these are mostly streams of new faults, which it was not made for: its
# [extractor](../book/glossary.md#extractor) trains on one new fault at a time, and nothing holds it.
#
# Now run your eye down each column of the second table. `speeds` is all but solved by the networks, even by
# `finetune`, and `motors` is their hardest track. And remember what the seeds cannot vary. Each track has one
# recording of each fault to test on, so these intervals say nothing of how much the ranking would change on
# another set of bearings.
#
# ## Features that outlast a change
#
# Can we do better by thinking about the physics? A defect strikes the machine, and the machine rings like a
# bell. Turn the shaft faster, and the blows come sooner and harder. But the bell is the same. We want to
# describe what stays and drop what does not, as you know an instrument whatever its tempo and loudness.
# Musicians call that its *timbre*.
#
# ### The ring, without the blow
#
# A spectrum weighs each moment by its power, so it is mostly the spectrum of the blows themselves, and those
# change with the speed. The faint tail after each blow is the machine ringing freely. To let it count, we
# divide each sample by the loudness around it, measured over a few dozen samples. We call that *levelling*.


# %%
def level(x, moment=20):
    """Windows (n, samples), each sample divided by the RMS of its neighbourhood."""
    bell = np.bartlett(2 * moment + 1) / moment  # weights that add up to 1
    power = np.array([np.convolve(row**2, bell, "same") for row in x])
    return x / (np.sqrt(power) + 0.02)


def windows_of(recording):
    return standardise(Windows.tiled([recording], run.window)[:40].array())


def spikiness(recording):
    return np.mean(windows_of(recording) ** 4)


example = max(recordings, key=spikiness)
x = windows_of(example)

# %% tags=["figure"]
fig, axes = figure(2, height=3.4, sharex=True)
ms = 1000 * np.arange(run.window) / example.rate_hz
loudest = x[[(x**4).mean(axis=1).argmax()]]
for ax, name, y in zip(
    axes, ("As it is", "Levelled"), (loudest, level(loudest)), strict=True
):
    ax.plot(ms, y[0], lw=0.5)
    ax.set_ylabel(name)
axes[1].set_xlabel("Time (ms)")
book.show(
    fig,
    f"One window of {example.label}, before and after levelling.",
    "A signal with sharp bursts, and below it the same signal with an even loudness.",
)

# %% [markdown]
# The bursts are gone, and every moment now has an equal vote in the spectrum. Does that make the spectrum
# steadier? Here is the same bearing at each of its conditions.

# %%
same = [
    r
    for r in recordings
    if (r.label, r.specimen) == (example.label, example.specimen)
]
same = list({r.condition: r for r in same}.values())[:3]
rings = {
    "As it is": [timbre.ring(windows_of(r)).mean(axis=0) for r in same],
    "Levelled": [
        timbre.ring(standardise(level(windows_of(r)))).mean(axis=0) for r in same
    ],
}

# %% tags=["figure"]
fig, axes = figure(2, height=4.4, sharex=True, sharey=True)
khz = frequencies(256) * example.rate_hz / 1000
styles = looks([r.condition or "the recording" for r in same])
for ax, (name, curves) in zip(axes, rings.items(), strict=True):
    for curve, (condition, look) in zip(curves, styles.items(), strict=True):
        ax.plot(
            khz, 4.343 * curve, lw=1, ms=4, markevery=15, label=condition, **look
        )
    ax.set_ylabel(f"{name} (dB)")
axes[1].set_xlabel("Frequency (kHz)")
legend_below(fig, axes[0])
book.show(
    fig,
    f"The mean spectrum of {example.label} at each condition.",
    "Spectra of one bearing at several conditions, before and after levelling.",
)
if len(same) > 1:
    before, after = (
        4.343 * np.std(curves, axis=0).mean() for curves in rings.values()
    )
    say(
        f"For {literal(example.label)}, the curves scatter by {before:.1f} dB before levelling and by "
        f"{after:.1f} dB after it. One bearing is only an illustration. Whether levelling helps on the "
        "whole is a question for the tracks, and we will put it to them below."
    )

# %% [markdown]
# ### The rhythm, without the tempo
#
# Levelling throws the blows away, and they matter too. An outer race is struck evenly. An inner race turns
# in and out of the load, so its blows swell and fade. A wide defect is struck twice, on entry and on exit.
# These are patterns, and we want them without the tempo, although nobody tells us the speed.
#
# The *autocorrelation* of the [envelope](../book/glossary.md#envelope) says how much the loudness resembles
# itself after a delay, the *lag* $\tau$. It peaks at the time between blows. At $k$ times the speed, every
# such time becomes $\tau / k$. Now take logarithms:
#
# $$\log(\tau / k) = \log \tau - \log k .$$
#
# On a logarithmic axis of lags, a change of speed only *shifts* the curve. And we know something that ignores
# a shift: the size of a Fourier transform, which records what waves a curve holds but not where they begin.
# The two steps together are called a Mellin transform. We try it on simulated bearings, whose speed we can
# set.

# %%
curves, patterns = {}, {}
for location, rpm in (("outer", 900), ("outer", 1500), ("inner", 900)):
    made = standardise(
        Windows.tiled([simulate(location, rpm=rpm, seed=seed)], 2048).array()
    )
    name = f"{location}, {rpm} rpm"
    curves[name] = timbre.repetition(timbre.envelope(made)).mean(axis=0)
    patterns[name] = timbre.rhythm(made).mean(axis=0)

# %% tags=["figure"]
fig, (top, bottom) = figure(2, height=4.8)
for name, look in looks(list(curves)).items():
    style = {"lw": 1, "ms": 4, "markevery": 12, "label": name} | look
    top.semilogx(np.geomspace(8, 1024, 128) / 12, curves[name], **style)
    bottom.plot(patterns[name][:48], **style)
top.set(xlabel="Lag (ms)", ylabel="Autocorrelation")
top.set_xticks([1, 3, 10, 30], ["1", "3", "10", "30"])
bottom.set(xlabel="Waves along the axis above", ylabel="Size")
legend_below(fig, top, 2)
show(
    fig,
    f"Simulated bearings, seed {seed}. Above, the envelope's autocorrelation; below, its Fourier transform.",
    "The curves of one fault at two speeds are shifted copies, and their transforms are alike.",
)


# %% tags=["prose"]
def apart(values):
    slow, fast, other = values.values()
    return np.linalg.norm(slow - fast) / np.linalg.norm(slow - other)


say(
    "In the upper panel, the outer race's peaks move to the left at the higher speed, all by one step. "
    f"There, a change of speed moves the curve {apart(curves):.1f} times as far as a change of fault "
    f"does. After the transform it moves it {apart(patterns):.1f} times as far. The match is not exact, "
    "for the humps below stand in the same places but differ in height: a blow rings for as long at any "
    "speed, so faster blows fill more of the window."
)

# %% [markdown]
# ### Expect a change
#
# `timbre` adds two smaller descriptions: the *peaks*, which are quantiles of the loudness in three bands,
# and the *lines*, a finer spectrum of the low frequencies where a motor hums. It removes lone spikes first.
# The classifier is chapter 8's, so it stores sums and no signal, and it cannot forget.
#
# One thing must change there. Its [covariance](../book/glossary.md#covariance) says how windows vary
# *within* a recording, which is far less than between conditions. So it would trust small details that the
# next load will wipe out. We widen it by what we expect a new condition to do:
#
# $$\Sigma = \frac{S}{N} + \lambda I + \mu K ,$$
#
# $$K_{ij} = e^{-(i - j)^2 / 2 w^2} .$$
#
# $S / N$ is the measured covariance, and the ridge $\lambda$ lets each feature wander by itself. $K$ lets
# neighbouring frequencies $i$ and $j$, within about $w$ of each other, rise and fall together by an amount
# that $\mu$ sets. That is what a changed path from the defect to the sensor does. Adding $K$ is like training
# on endless randomly filtered copies of each window, at no cost.
#
# ## What each part buys
#
# An [ablation](../book/glossary.md#ablation) takes one part out and measures what is lost. A negative figure
# below means that the learner is worse without the part.

# %% tags=["figure"]
without = {
    k: v for k, v in published_variations().items() if not k.startswith("spectral")
}
varied = Standings.of(without, {}).runs
ablation = Standings(
    pd.concat([varied, standings.runs.query("method == 'timbre'")]), {}
)
changes = {}
for name in without:
    changes[name] = {}
    for measure in ACCURACIES:
        lead = ablation.lead(name, "timbre", measure)
        sure = "" if side(lead) is Side.UNCLEAR else "*"
        changes[name][measure.replace("accuracy", "clean")] = (
            f"{lead.mean():+.1f}{sure}"
        )
table(
    pd.DataFrame(changes).T,
    f"Points of mean accuracy gained over the whole timbre. A star marks a change that the seeds support. {PUBLISHED}",
)
by_track = ablation.by_track()
gain = (by_track - by_track.loc["timbre"]).loc[list(without)]
table(
    gain.round().astype(int).rename_axis(index=None, columns=None),
    "The same for clean windows, track by track.",
)


# %% tags=["prose"]
def rows_that_are(wanted):
    found = [
        name for name in without if side(ablation.lead(name, "timbre")) is wanted
    ]
    return " or ".join(f"*{name}*" for name in found)


spread = gain.max(axis=1) - gain.min(axis=1)
torn = gain.loc[spread[gain.max(axis=1) > 1].idxmax()]
say(
    f"On clean windows, the learner is surely worse with {rows_that_are(Side.BELOW)}. But it is surely "
    f"*better* with {rows_that_are(Side.ABOVE)}, though those parts helped most in development. A good "
    "physical story is not evidence. The second table shows another difficulty: with "
    f"*{torn.name}*, `{torn.idxmax()}` gains {torn.max():.0f} points and `{torn.idxmin()}` loses "
    f"{-torn.min():.0f}. What helps on one machine can hurt on another."
)
say(
    "It is tempting to pick the best row and call that the method. We must not. That would be tuning on "
    "the tracks, and its score would no longer be a test."
)

# %% [markdown]
# ## Did it win?
#
# We hoped to halve the error of the best standard method, and that of `spectral` as it comes.

# %% tags=["prose"]
ratio = {
    name: error.loc["timbre"] / error.loc[name]
    for name in (best, "spectral (defaults)")
}
low, high = interval(standings.lead("timbre", "spectral"))
own, theirs = (standings.by_track().loc[name] for name in ("timbre", "spectral"))
behind = ", ".join(f"`{track}`" for track in own.index[own < theirs - 1])
say(
    f"On clean windows `timbre` makes {error.loc['timbre', 'accuracy']:.1f}% errors. That is "
    f"**{ratio[best]['accuracy']:.2f}** of the errors of `{best}`, and "
    f"**{ratio['spectral (defaults)']['accuracy']:.2f}** of those of `spectral` with its defaults. Under "
    f"white noise the second ratio is {ratio['spectral (defaults)']['white noise']:.2f}, and under impulsive "
    f"noise {ratio['spectral (defaults)']['impulsive noise']:.2f}. Against the tuned `spectral`, its lead "
    f"on clean windows lies between {low:+.1f} and {high:+.1f} points, and it is behind on {behind}."
)

# %% [markdown]
# So it beats the networks and, with the help of its noisy copies, leads under noise. But on clean windows it halves neither error, and
# `faultcl learn` keeps `spectral` as its default. On the development streams, `timbre` looked far better
# than that. Why? We tried many features there before these four, among them order tracking, linear prediction
# and ensembles, which is much more than eight draws. So its design fits HIT-SM's second rig, and the tracks
# use the first. And the twin of `motors` has no change of load at all, so nothing warned us about motors.
# That gap between development and test is the reason to keep the two apart.
#
# The tracks are open to your method: `faultcl compare --method mylab:Mine` adds its row to the table.
#
# ## Take-aways
#
# - Test at a condition that was never trained on. Keeping all the data does not solve that.
# - Hold windows, memory, network and tuning equal, and tune on other recordings than you report.
# - Describe what physics keeps fixed, and widen the covariance by what it does not.
#
# ## Exercises
#
# **Predict.** The axis of lags has 128 points from 8 to 1,024 samples, each a constant factor beyond the
# last. The speed doubles. By how many points does the curve shift, to the nearest whole number?

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = 64

# %% tags=["wrong"]
prediction = 2

# %% tags=["solution"]
prediction = round(127 / np.log2(1024 / 8))
say(
    f"From 8 to 1,024 the lag doubles seven times, in 127 steps. So one doubling is {prediction} points, "
    "wherever on the axis it starts. On a plain axis, a long lag would move further than a short one."
)


# %% tags=["check"]
@check("prediction")
def _():
    expect(
        abs(prediction),
        18,
        "How many times does the lag double along the whole axis?",
    )


# %% [markdown]
# **Implement.** Write a function that describes a `curve` so that `np.roll(curve, n)` gets the same
# description for every `n`, while a curve of another shape gets another one.


# %% tags=["exercise"]
def unshifted(curve): ...


# %% tags=["wrong"]
def unshifted(curve):
    return np.fft.rfft(curve).real


# %% tags=["wrong"]
def unshifted(curve):
    return np.sort(curve)


# %% tags=["solution"]
def unshifted(curve):
    return np.abs(np.fft.rfft(curve))


# %% [markdown] tags=["solution"]
# A shift turns each wave's phase and leaves its size, so the sizes alone are our description. Sorting the
# values also ignores a shift, but it ignores the whole order with it: two blows close together would look
# like two far apart.


# %% tags=["check"]
@check("unshifted")
def _():
    close = np.array([3.0, 1, 0, 0, 0, 0, 0, 0])
    far = np.array([3.0, 0, 0, 0, 1, 0, 0, 0])
    expect(
        unshifted(np.roll(close, 3)),
        unshifted(close),
        "A shift changes your answer.",
    )
    differ = not np.allclose(unshifted(close), unshifted(far))
    assert differ, "Two blows close together must differ from two far apart."


# %% [markdown]
# **Investigate.** How much does the best of eight flatter? Suppose that eight settings are all equally good,
# and a test measures each with an error of a few points. `measured` has a row for each repeat of that
# experiment, and a column for each setting. Give the mean score of the winner.


# %% tags=["exercise"]
def winners_score(measured): ...


# %% tags=["wrong"]
def winners_score(measured):
    return measured.mean(axis=0).max()


# %% tags=["wrong"]
def winners_score(measured):
    return measured.max()


# %% tags=["solution"]
def winners_score(measured):
    return measured.max(axis=1).mean()


measured = np.random.default_rng(seed).normal(80, 3, (10_000, 8))
say(
    "In this made-up case every setting is worth 80%, measured to within 3 points. The winner reports "
    f"{winners_score(measured):.1f}% on average, and on a fresh test it would be back at 80. Try 100 "
    "columns, which is nearer to what designing a method by trial comes to."
)


# %% tags=["check"]
@check("winners_score")
def _():
    found = winners_score(np.array([[70.0, 80, 75], [90, 60, 60]]))
    expect(found, 85, "Each repeat has a winner of its own. Average those.")
