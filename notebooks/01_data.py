# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 1. Data, and what a test can prove
#
# Papers on fault diagnosis often report 99% on thousands of test examples. Yet the best-known dataset in the
# field has, at one load, ten recordings of ten seconds or so. Where do the thousands come from, and what
# does 99% of them mean? In this chapter we follow the data from the sensor to the learner. On the way we will
# score nearly 100% on recordings that hold no information at all.
#
# **You will learn** how recordings become examples, how a test can leak and how to stop it, and the four ways in
# which this book makes data arrive over time.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
settings = {}  # any other setting, such as {"window": 2048}

# %%
import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from faultcl_lib import (
    FaultclError,
    Recording,
    make_settings,
    make_stream,
    simulate,
)
from faultcl_lib.data.catalogue import load_recordings
from faultcl_lib.plots.signals import waveforms, window_positions
from faultcl_lib.plots.style import figure
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import literal, say, show, table
from faultcl_lib.publish.exercises import check, expect

varied = ["split", "new_windows", "new_seconds", "imbalance"]
book = Chapter(
    "cwru",
    dataset,
    profile,
    seed,
    settings,
    "random and blocked splits",
    fixed=["scenario", *varied, "test_dataset", "augment_snr_db", "budget_bytes"],
    defaults={"scenario": "class"},
)


def described(**changes):
    """An experiment's settings. They need a method's name, though we train none."""
    options = book.options("spectral", **changes)
    return make_settings("spectral", book.dataset, **options)


# %% [markdown]
# ## Recordings
#
# An [accelerometer](../book/glossary.md#accelerometer) is a small sensor, fixed to a machine's housing, that
# reports how hard it is being shaken. Reading it many thousand times a second gives a
# [recording](../book/glossary.md#recording): one long list of numbers, called samples. How many it takes in a
# second is the [sample rate](../book/glossary.md#sample-rate), in hertz (Hz).
#
# Three facts come with each recording, and it pays to keep them apart.
#
# - Its [label](../book/glossary.md#label) is what we want to find out, such as `healthy` or `inner_007`, a defect
#   of 0.007 inch on the bearing's inner ring.
# - Its [specimen](../book/glossary.md#specimen) is the physical bearing or motor that was recorded.
# - Its [condition](../book/glossary.md#condition) is how the machine was run: at what speed, and under what load.
#
# A good model recognises the label, whatever the other two are. Public recordings come from test benches,
# called [rigs](../book/glossary.md#rig), on which damage can be made to order. The book uses these, and the
# [bibliography](../book/bibliography.md) credits them.
#
# | Name | From | Holds | Serves for |
# |---|---|---|---|
# | `cwru` | Case Western Reserve University | ten labels, one bearing each | new faults |
# | `uoemd` | University of Ottawa | eight labels, one motor each | new faults |
# | `hit_sm` | Harbin Institute of Technology | seven bearings at three speeds, on each of two rigs | new conditions |
# | `paderborn` | Paderborn University | 16 bearings under three conditions | new conditions |
# | `simulated` | this book | twelve bearings under three conditions, on each of two rigs | both, offline |
#
# Before any learning, list what you have. [RMS](../book/glossary.md#rms), the root of the mean square, is the
# usual measure of how strong a vibration is.

# %%
recordings = load_recordings(described())

# %% tags=["figure"]
table(
    [
        {
            "Recording": r.name,
            "Label": r.label,
            "Rate (Hz)": round(r.rate_hz),
            "Seconds": f"{r.seconds:.1f}",
            "RMS": f"{r.signal.std():.2g}",
        }
        for r in recordings[:12]
    ],
    f"Recordings as stored: {len(recordings)} in all, and up to twelve shown.",
    index=False,
)

# %% tags=["prose"]
strengths = [r.signal.std() for r in recordings]
rates = sorted({round(r.rate_hz) for r in recordings})
about_rates = (
    f"Their sample rates differ too, from {rates[0]:,} to {rates[-1]:,} Hz."
    if len(rates) > 1
    else "These share one sample rate, but CWRU's healthy recording has four times that of its faults."
)
say(
    "Read the table as a cheat would, looking for a column that gives the label away. The strongest "
    f"recording has **{max(strengths) / min(strengths):.1f} times** the RMS of the weakest. {about_rates}"
)

# %% [markdown]
# A model is such a cheat. It takes the easiest route to the right answers, and cannot know which differences we
# meant. A sample rate says nothing about a bearing. Strength does say something, but it also changes with the
# sensor, its mounting and its amplifier. So the library closes both routes. It *resamples* all recordings to the
# lowest of their rates. And its networks see each example [standardised](../book/glossary.md#standardise): less
# its mean, and divided by its standard deviation. The samples (1, 3) and (100, 300) both become (-1, 1).
#
# ## Windows
#
# One recording a label is too few examples to learn from. But a machine repeats itself with every turn of its
# shaft, so a short piece of a recording holds much the same evidence as the whole. Such a piece is a
# [window](../book/glossary.md#window). It should span at least one turn, or it may fall between two impacts. At
# 1,800 turns a minute a turn takes 33 ms, and 1,024 samples at 12,000 Hz last 85 ms: about two and a half turns.
#
# `make_stream` does the resampling, and draws windows at random places.

# %%
stream = make_stream(described(split="blocked"))
train = stream.windows("train")
print(len(train), "training windows of", train.length, "samples")

# %% tags=["figure"]
names = sorted(set(train.labels))
shown = names[:: max(1, len(names) // 3)][:4]
book.show(
    waveforms(
        {name: train[train.labels == name][:1].array()[0] for name in shown},
        train.recordings[0].rate_hz,
    ),
    "One window each of a few labels, and its spectrum.",
    "Vibration against time, and power against frequency, for a few labels.",
)

# %% [markdown]
# On the left is what a network is given. Look for bursts that come at a steady pace and die away: each is the
# machine ringing after an impact. On the right is the same window's [spectrum](../book/glossary.md#spectrum), its
# power at each frequency, in [decibels](../book/glossary.md#decibel), where 10 dB is a factor of ten. The humps are
# frequencies at which the structure likes to ring. Where the waveforms are hard to tell apart by eye, compare the
# places and heights of the humps.
#
# ## A test that leaks
#
# We need three sets of windows: a [training set](../book/glossary.md#training-set) to learn from, a
# [validation set](../book/glossary.md#validation-set) to choose settings by, and a
# [test set](../book/glossary.md#test-set) for the final score. The rule that divides them is the
# [split](../book/glossary.md#split).
#
# The obvious rule is to draw all the windows, shuffle them, and deal them out. That is the
# [random split](../book/glossary.md#random-split), and both of this book's papers use it. Now do the sum. Ten
# seconds at 12,000 Hz are 120,000 samples, enough for 117 windows side by side. If we draw 800 for training, as one of them does, they
# must overlap, and each sample lies in about seven of them. There is nowhere left for a test window to be new.
#
# The [blocked split](../book/glossary.md#blocked-split) cuts the *recording* first, into three blocks of 60%, 20% and
# 20%, in an order that the [seed](../book/glossary.md#seed) draws. Each set takes its windows from its own block.

# %%
streams = {
    split: make_stream(described(split=split)) for split in ("random", "blocked")
}

# %% tags=["figure"]
book.show(
    window_positions(streams),
    "Where some of the windows lie in one recording. Darker colour means more overlap.",
    "Under the random split all three sets cover the recording. Under the blocked split they are apart.",
)

# %% [markdown]
# Pick a moment on the time axis and look straight up. In the upper panel you will usually cross more than one set,
# and in the lower never. To count it, we mark every sample that a training window touches, and then ask how much of
# the test windows is marked.


# %%
def leaked_percent(stream):
    train, test = stream.windows("train"), stream.windows("test")
    seen = [np.zeros(len(recording.signal), bool) for recording in train.recordings]
    for source, start in zip(train.source, train.start, strict=True):
        seen[source][start : start + train.length] = True
    shares = [
        seen[source][start : start + test.length].mean()
        for source, start in zip(test.source, test.start, strict=True)
    ]
    return 100 * np.mean(shares)


leaks = {split: leaked_percent(each) for split, each in streams.items()}

# %% tags=["prose"]
say(
    f"Under the random split, **{leaks['random']:.1f}%** of the test samples are also training "
    f"samples. Under the blocked split, {leaks['blocked']:.1f}% are. Test data that reaches the "
    "training is called [leakage](../book/glossary.md#leakage)."
)

# %% [markdown]
# ## Diagnosing pure noise
#
# Does it matter? No test window is an exact copy of a training window, after all. Here is a way to find out. Make
# four recordings of nothing but random numbers, all from one generator, and give each the name of a fault. There is
# nothing to learn, so an honest test must give about 25%, as guessing does.
#
# For a learner we take one that can only memorise. It stores the spectrum of every training window, and answers with
# the label of the most similar one.

# %%
rng = np.random.default_rng(seed)
noise = [
    Recording(name, rng.normal(size=120_000), 12_000, name, simulated=True)
    for name in ("healthy", "inner", "outer", "ball")
]


def spectra(windows):
    x = windows.array()
    x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
    return np.abs(np.fft.rfft(x))


def memoriser_accuracy(stream):
    train, test = stream.windows("train"), stream.windows("test")
    nearest = KNeighborsClassifier(n_neighbors=1).fit(spectra(train), train.labels)
    return 100 * nearest.score(spectra(test), test.labels)


on_noise, on_machine = {}, {}
for split in streams:
    cut = make_stream(make_settings("spectral", noise, split=split, seed=seed))
    on_noise[split] = memoriser_accuracy(cut)
    on_machine[split] = memoriser_accuracy(streams[split])

# %% tags=["figure"]
fig, axes = figure(1, 2, 2.9, sharey=True)
panels = [
    ("Pure noise (simulated)", on_noise, len(noise)),
    ("This page's recordings", on_machine, len(names)),
]
for ax, (title, scores, count) in zip(axes, panels, strict=True):
    bars = ax.bar(
        list(scores), list(scores.values()), color=["C1", "C0"], width=0.6
    )
    ax.bar_label(bars, fmt="%.0f", label_type="center", color="w", weight="bold")
    ax.axhline(100 / count, color="k", ls="--", lw=1)
    ax.set(title=title, xlabel="Split", ylim=(0, 103))
axes[0].set_ylabel("Test accuracy (%)")
book.show(
    fig,
    "A learner that only memorises, under both splits. The dashed lines are guessing.",
    "On pure noise the random split scores near 100% and the blocked split near chance. A second panel shows both splits on machine recordings.",
)

# %% tags=["prose"]
say(
    f"On the left, the random split awards **{on_noise['random']:.0f}%** for diagnosing noise. Nearly "
    "every test window has a twin in the training set, shifted a little and so with "
    f"almost the same spectrum. The blocked split gives {on_noise['blocked']:.0f}%, and tells the truth."
)
gap = on_machine["random"] - on_machine["blocked"]
verdict = (
    "So here the leak adds little: these recordings really do differ from one another."
    if gap < 5
    else f"So here the leak is worth {gap:.0f} points."
)
say(
    f"On the right, the same learner has {on_machine['random']:.1f}% and {on_machine['blocked']:.1f}%. "
    f"{verdict} But only the blocked split could tell us that. A score under the random split need not "
    "be wrong. It is just no evidence, since noise earns it too."
)
test = stream.windows("test")
say(
    f"One caution remains. The {len(test):,} blocked test windows overlap *one another*, and at most "
    f"**{test.independent():,}** of them share no sample. That smaller number is nearer the true size of "
    "the test. Drawing more windows adds decimals to a score, and no knowledge."
)

# %% [markdown]
# ## What is new in the test?
#
# A blocked test window still comes from the same bearing, in the same mounting, a few seconds away. If each label has
# one specimen, then "this is an inner ring fault" and "this is bearing number 4" are the same answer, and no score can
# say which of them the model has learned. A test proves only that a model copes with what was *new* in it. So the
# splits form a ladder.
#
# | `split` | The test has new | It asks whether the model works |
# |---|---|---|
# | `random` | starting points | on the samples that it was taught |
# | `blocked` | samples | a moment later |
# | `recording` | recordings | when you record again |
# | `condition` | speed or load | when the machine is run differently |
# | `specimen` | bearings | on another bearing with that fault |
# | `rig` | machines | anywhere else |
#
# The book's default is `blocked`, which every dataset can support. [Chapter 10](10_transfer.ipynb) tries the harder
# ones. They need data with something to hold out, and the library will not pretend:

# %%
try:
    make_stream(described(split="specimen"))
    say("These recordings have enough specimens of each label to hold some out.")
except FaultclError as error:
    say(f"> {literal(error)}")

# %% [markdown]
# ## From windows to tasks
#
# So far all the data was there at once. For continual learning we deal it into [tasks](../book/glossary.md#task), which
# the learner meets one after another, as a [stream](../book/glossary.md#stream). Think of the recordings as a grid, with
# a row for each label and a column for each condition. The setting `scenario` says how to cut that grid into tasks. We
# draw it for the simulator, which has every kind of recording.

# %%
grids = {}
for scenario in ("class", "condition", "mixed", "machine"):
    plan = make_settings(
        "spectral", "simulated", scenario=scenario, label="location", profile="tiny"
    )
    across = "rig" if scenario == "machine" else "condition"
    grids[scenario] = {}
    for number, task in enumerate(make_stream(plan).tasks, start=1):
        for cell in zip(task.train.labels, task.train.column(across), strict=True):
            grids[scenario][cell] = number

# %% tags=["figure"]
fig, axes = figure(2, 2, 4.4, sharey=True)
down = list(dict.fromkeys(label for label, _ in grids["class"]))
along = list(dict.fromkeys(condition for _, condition in grids["condition"]))
fills = ["#CFE6F5", "#FBE3C0", "#D3F0E4"]
for ax, (scenario, grid) in zip(axes.flat, grids.items(), strict=True):
    columns = sorted({rig for _, rig in grid}) if scenario == "machine" else along
    for (label, column), number in grid.items():
        x, y = columns.index(column), down.index(label)
        ax.barh(y, 0.94, 0.9, x - 0.47, color=fills[number - 1])
        ax.text(x, y, number, ha="center", va="center")
    ax.set_xticks(range(len(columns)), list("ABC"[: len(columns)]))
    ax.set_yticks(range(len(down)), down)
    ax.set(
        title=scenario,
        xlim=(-0.5, len(columns) - 0.5),
        ylim=(len(down) - 0.5, -0.5),
    )
    ax.set_xlabel("Machine" if scenario == "machine" else "Condition")
show(
    fig,
    "The task in which each kind of recording arrives, in the four scenarios. Simulated data.",
    "Four grids of labels against conditions. Tasks are rows in a class stream, columns in a condition or machine stream, and a staircase in a mixed stream.",
)

# %% [markdown]
# Follow the numbers 1, 2, 3 in each panel.
#
# - A [class stream](../book/glossary.md#class-stream) goes down the rows: each task brings new labels, here all at one
#   condition. That is a plant
#   meeting new faults, and the subject of [MCIL](../book/glossary.md#mcil), the paper of chapter 5. The seed draws the
#   order of the labels.
# - A [condition stream](../book/glossary.md#condition-stream) goes across the columns: the labels stay, and each task is
#   a new speed or load. That is the subject of [R-REMIND](../book/glossary.md#r-remind), the paper of chapter 3.
# - A [mixed stream](../book/glossary.md#mixed-stream) changes both at once. Look at its empty cells. Each label is met
#   at one condition only, so the condition gives a hint of the label, and a cheat will take it. `split="condition"`
#   tests at a condition that was never taught, which takes the hint away.
# - A machine stream moves on to another machine, with whatever labels that one has.
#
# ## When a new fault is scarce
#
# These streams are kinder than a plant, where a new fault is recorded briefly and then repaired. Three settings take the
# kindness away. `new_windows` limits the training windows of each later label. `new_seconds` limits the stretch of signal
# that they are drawn from. `imbalance` thins the labels step by step, until the last has that many times fewer than the
# first. The test windows stay as they were.

# %%
limits = {
    "none": {},
    "imbalance=10": {"imbalance": 10},
    "new_windows=5": {"new_windows": 5},
    "new_seconds=0.5": {"new_seconds": 0.5},
}
scarcity = {}
for name, limit in limits.items():
    limited = make_stream(described(split="blocked", **limit))
    last = limited.tasks[-1].train
    scarcity[name] = {
        "Limit": name,
        "Windows": len(last),
        "Without overlap": last.independent(),
        "Accuracy (%)": memoriser_accuracy(limited),
    }

# %% tags=["figure"]
table(
    list(scarcity.values()),
    f"The last task's training windows, and the memoriser's accuracy on all labels under the blocked split. {book.made_by}",
    index=False,
)

# %% tags=["prose"]
few, brief = scarcity["new_windows=5"], scarcity["new_seconds=0.5"]
say(
    f"Compare the last two rows. One has {few['Windows']:,} windows and the other {brief['Windows']:,}, "
    f"which sounds like far more. Without overlap they come to {few['Without overlap']} and "
    f"{brief['Without overlap']}, and they score {few['Accuracy (%)']:.1f}% and "
    f"{brief['Accuracy (%)']:.1f}%. Shifted copies can help a learner, but they show it nothing new of "
    "the machine. When a paper says how many examples it needed, ask how many seconds that was."
)

# %% [markdown]
# The [page on streams](../book/streams.md) lists all these settings.
#
# ## The simulator
#
# Without the real recordings, the book runs on simulated ones, and says so wherever it does. The recipe is short. A defect
# is struck at its [fault frequency](../book/glossary.md#fault-frequency), which the
# [bearing primer](../book/primer_bearings.ipynb) derives, give or take 1%. Each impact is as strong as the load on the
# defect at that moment. It rings three [resonances](../book/glossary.md#resonance), which differ from bearing to bearing
# and rise with the load. Then noise is added.

# %%
simulated = {
    f"simulated {where}": simulate(where).signal[:1024]
    for where in ("healthy", "outer", "inner")
}

# %% tags=["figure"]
show(
    waveforms(simulated, 12000),
    "Simulated data, at 1,800 turns a minute.",
    "A noisy healthy signal, evenly strong impacts for an outer ring defect, and impacts that swell and fade for an inner ring defect.",
)

# %% [markdown]
# A defect on the outer ring stands still, so its impacts are all about equally strong. One on the inner ring turns with the
# shaft, into the loaded side of the bearing and out again, so its impacts swell and fade once a turn. The simulator is a
# teaching model. It was not fitted to any dataset or result, and a score on it says nothing about a real machine.
#
# ## Differences from the papers
#
# - Both use the random split. So do our verdicts on their claims, in the [ledger](../book/ledger.ipynb).
# - Neither mentions standardising or resampling.
# - MCIL uses CWRU at a load of 1 hp, which is `load_hp=1`. Our default is 0 hp.
# - MCIL's second dataset is [AMCF](../book/glossary.md#amcf), of motors. The paper calls it public, but we found no source,
#   so UOEMD stands in. It gives a window length for AMCF only. We use the same 1,024 samples, at 12,000 Hz, for CWRU and UOEMD.
# - MCIL has no validation set. We draw one besides its 80% and 20%, and choose settings on that alone.
# - R-REMIND uses Paderborn, for which HIT-SM stands in. Its 2,560 samples are one turn there, and a half to one on HIT-SM.
#   Our `paderborn` loader follows the paper: it drops the first and last tenth of each recording, and draws 500 windows a
#   bearing. **It has been tested on generated files in the original layout, and has not been run on the originals.**
#
# ## Take-aways
#
# - Count seconds, recordings and specimens. The number of windows is whatever you chose to draw.
# - Split the recording before you cut it up. A random split can award 100% for noise.
# - A test shows only that a model copes with what was new in it.
#
# ## Exercises
#
# **Predict.** A recording lasts 10 s at 12,000 Hz. Under the blocked split, how many windows of 1,024 samples fit side by
# side in its test block?

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = 117

# %% tags=["wrong"]
prediction = 24

# %% tags=["wrong"]
prediction = 0

# %% tags=["solution"]
prediction = 2 * 12_000 // 1024

# %% [markdown] tags=["solution"]
# The test block is a fifth of the recording: 24,000 samples, or 23 whole windows. A label's test score rests on that much
# signal, however many windows we draw from it. One mistake among 23 is more than four points, so do not make much of the
# difference between 99.5% and 99.8%.


# %% tags=["check"]
@check("prediction")
def _():
    assert prediction != 117, (
        "That is the whole recording. What share is for the test?"
    )
    expect(
        prediction, 23, "Count the block's samples, and then only whole windows."
    )


# %% [markdown]
# **Implement.** Standardise an array of windows, of shape (n, samples), so that each *row* has mean 0 and standard
# deviation 1.


# %% tags=["exercise"]
def standardised(x): ...


# %% tags=["wrong"]
def standardised(x):
    return (x - x.mean()) / x.std()


# %% tags=["wrong"]
def standardised(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)


# %% tags=["wrong"]
def standardised(x):
    return x / x.std(axis=1, keepdims=True)


# %% tags=["wrong"]
def standardised(x):
    return np.zeros_like(x)


# %% tags=["solution"]
def standardised(x):
    return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)


before = train.array().std(axis=1)
after = standardised(train.array()).std(axis=1)
say(
    f"The training windows' strengths ran from {before.min():.3g} to {before.max():.3g}, and now run "
    f"from {after.min():.2f} to {after.max():.2f}. Each window is scaled by its own numbers, so nothing "
    "passes from one set to another. The price is that the model can no longer notice a machine that "
    "has only grown louder."
)


# %% tags=["check"]
@check("standardised")
def _():
    x = np.array([[1.0, 3, 1, 3], [300, 100, 100, 300], [-7, -7, -2, -2]])
    wanted = [[-1, 1, -1, 1], [1, -1, -1, 1], [-1, -1, 1, 1]]
    hint = "Use each row's own mean and deviation: axis=1, with keepdims=True."
    expect(standardised(x), wanted, hint)


# %% [markdown]
# **Investigate.** Would the random split be safe with fewer windows? A window of `length` samples, dropped at random on a
# recording of `samples` samples, covers a given sample with a probability of about `length / samples`. From that, work out
# the percentage of samples that at least one of `n` training windows covers. Compare it with `leaked_percent` on `noise`,
# for a few values of `windows_per_class`, of which 80% are for training.


# %% tags=["exercise"]
def expected_leak(n, length, samples): ...


# %% tags=["wrong"]
def expected_leak(n, length, samples):
    return min(100, 100 * n * length / samples)


# %% tags=["wrong"]
def expected_leak(n, length, samples):
    return 100 * (1 - length / samples) ** n


# %% tags=["wrong"]
def expected_leak(n, length, samples):
    return 0


# %% tags=["solution"]
def expected_leak(n, length, samples):
    missed_by_all = (1 - length / samples) ** n
    return 100 * (1 - missed_by_all)


rows = []
for count in (25, 100, 250, 1000):
    plan = make_settings(
        "spectral", noise, split="random", windows_per_class=count, seed=seed
    )
    n = round(0.8 * count)
    rows.append(
        {
            "Training windows": n,
            "Expected (%)": expected_leak(n, 1024, 120_000),
            "Counted (%)": leaked_percent(make_stream(plan)),
        }
    )
table(rows, "Leakage under the random split, on the simulated noise.", index=False)

# %% [markdown] tags=["solution"]
# A sample stays unseen only if every window misses it, and the chances of that multiply. With few windows the count
# scatters about the formula, since there are few test windows to count. Even 80 windows, which would fit side by side
# with room to spare, leak about half of the test. Fewer windows make the leak smaller, and only a blocked split ends it.


# %% tags=["check"]
@check("expected_leak")
def _():
    found = expected_leak(100, 1000, 100_000)
    assert found != 100, "Windows overlap, so their lengths do not simply add up."
    hint = "Find the chance that all n windows miss a sample. Give the rest, in percent."
    expect(found, 63.3, hint, within=0.2)
    expect(expected_leak(20, 1024, 120_000), 15.7, hint, within=0.2)
