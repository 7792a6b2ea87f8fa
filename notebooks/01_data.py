# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 1. Data and sampling
#
# A dataset of ten recordings becomes thousands of training examples. How, and what may a test on
# them be taken to mean?
#
# **You will learn** what the recordings look like, how windows are drawn, how a test can leak, and
# how tasks are formed.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np

from faultcl_lib.data.simulator import simulate
from faultcl_lib.data.windows import standardise
from faultcl_lib.errors import FaultclError
from faultcl_lib.plots.signals import waveforms, window_positions
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import literal, say, show, table

book = Chapter("cwru", dataset, profile, seed, settings)

# %% [markdown]
# ## The recordings
#
# | Name | What it holds | Used for | Stands in for |
# |---|---|---|---|
# | `cwru` | ten bearing states, one bearing each, at 0 hp | new faults | the same rig at 1 hp (`load_hp=1`) |
# | `uoemd` | eight motors, one state each | new faults | AMCF, which is not public |
# | `hit_sm` | seven bearings at three speeds, on each of two rigs | new conditions | Paderborn |
# | `paderborn` | 16 bearings under three conditions | new conditions | |
# | `simulated` | twelve bearings under three conditions, on each of two rigs | both, offline | |
#
# The `paderborn` loader follows the paper: it drops the first and last tenth of each recording and
# draws 500 windows a bearing. **It has been tested on generated files in the original layout, and
# has not been run on the originals.** The [bibliography](../book/bibliography.md) credits each
# dataset.

# %%
recordings = book.recordings()
rows = [
    {
        "Recording": r.name,
        "Rate (Hz)": int(r.rate_hz),
        "Seconds": r.seconds,
        "RMS": r.signal.std(),
    }
    for r in recordings[:12]
]
table(rows, "The first recordings, as stored.", digits=2, index=False)

# %% [markdown]
# Look for columns that give the label away. CWRU's healthy recording has four times the sample rate
# of the others, and HIT-SM's files differ in amplitude about a hundredfold. A model would learn
# those accidents first. So every stream is resampled to one rate, and each window is *standardised*
# to mean 0 and variance 1.

# %%
stream = book.stream()
train = stream.windows("train")
shown = sorted(set(train.labels))[::3][:4]
examples = {label: train[train.labels == label][:1].array()[0] for label in shown}

# %% tags=["figure"]
book.show(
    waveforms(examples, train.recordings[0].rate_hz),
    "One window of a few states, and its spectrum.",
    "Vibration against time and power against frequency for a few bearing states.",
)

# %% [markdown]
# ## Windows, and the failure
#
# Both papers draw windows at random places and then divide the *windows* into training and test
# sets. When the windows together are many times longer than the recording, nearly every test sample
# has been trained on. That is `split="random"`. The default, `blocked`, first cuts each *recording*
# into three blocks, in an order that the seed draws.

# %%
streams = {split: book.stream(split=split) for split in ("random", "blocked")}

# %% tags=["figure"]
book.show(
    window_positions(streams),
    "Where windows lie in one recording, under both splits.",
    "Under the random split all three sets cover the recording; under the blocked split they are apart.",
)

# %% [markdown]
# Let us count, by marking every sample that a training window touches.


# %%
def leaked_percent(stream):
    train, test = stream.windows("train"), stream.windows("test")
    seen = [np.zeros(len(recording.signal), bool) for recording in train.recordings]
    for source, start in zip(train.source, train.start, strict=True):
        seen[source][start : start + train.length] = True
    pairs = zip(test.source, test.start, strict=True)
    return 100 * np.mean(
        [seen[source][start : start + test.length] for source, start in pairs]
    )


leaks = {split: leaked_percent(each) for split, each in streams.items()}
assert leaks["blocked"] == 0

# %% tags=["prose"]
test = streams["blocked"].windows("test")
say(
    f"Under the random split, **{leaks['random']:.1f}%** of the test samples are also training "
    f"samples. Under the blocked split none is. Even so, its {len(test):,} test windows overlap "
    f"one another: only **{test.independent()}** of them are independent."
)

# %% [markdown]
# A blocked test still comes from the same bearing on the same day. The splits `recording`,
# `condition`, `specimen` and `rig` hold out more, where the data allows it; [chapter
# 10](10_transfer.ipynb) climbs that ladder. A split that the data cannot support is refused:

# %%
try:
    book.stream(split="specimen")
    say("This dataset has enough specimens of each label to hold some out.")
except FaultclError as error:
    say(f"> {literal(error)}")

# %% [markdown]
# ## From windows to tasks
#
# In a *class stream* the first task has two labels and each later task brings more, in an order
# drawn by the seed. In a *condition stream* the labels stay and each task is a new speed or load. A
# *mixed* stream brings both.

# %%
rows = [
    {
        "Brings": t.name,
        "Train": len(t.train),
        "Validation": len(t.validation),
        "Test": len(t.test),
    }
    for t in stream.tasks
]
table(rows, book.made_by, index=False)

# %% [markdown]
# ## The simulator
#
# Without the real recordings the book runs on simulated ones. A defect is struck at its [fault
# frequency](../book/primer_bearings.ipynb), with 1% slip. Each impact is as strong as the load on
# the defect, and rings three resonances that differ from bearing to bearing and rise with load. It
# is a teaching model: it was not fitted to any dataset or result.

# %%
simulated = {
    f"simulated {where}": simulate(where).signal[:1024]
    for where in ("healthy", "outer", "inner")
}

# %% tags=["figure"]
show(
    waveforms(simulated, 12000),
    "Simulated data, 1800 rpm. An inner race defect turns with the shaft, in and out of the load.",
    "A noisy healthy signal, evenly spaced outer race impacts, and modulated inner race impacts.",
)

# %% [markdown]
# ## Differences from the papers
#
# - They use the random split. Our verdicts on their claims use it too; everything else is blocked.
# - Neither mentions standardising or resampling.
# - MCIL gives a window length for its motors only. We use the same 1,024 samples at 12 kHz for CWRU
#   and UOEMD.
# - R-REMIND's 2,560 samples are one revolution on Paderborn. On HIT-SM they are a half to one.
# - MCIL has no validation set. We draw one besides its 80% and 20%, and choose settings on it
#   alone.
#
# ## Take-aways
#
# - Count recordings and specimens, not windows.
# - Split the recording before you cut it up.
#
# ## Exercises
#
# **Predict.** How many windows of 1,024 samples fit side by side in a fifth of a 10 s recording at
# 12 kHz?

# %% tags=["exercise"]
prediction = None

# %% tags=["solution"]
prediction = (
    2 * 12_000 // 1024
)  # a class's test score rests on this many independent windows

# %% tags=["check"]
assert prediction == len(range(0, 24_000 - 1023, 1024))

# %% [markdown]
# **Implement.** Standardise each row of an array of windows.


# %% tags=["exercise"]
def my_standardise(x): ...


# %% tags=["solution"]
def my_standardise(x):
    return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)


# %% tags=["check"]
assert np.allclose(
    my_standardise(train[:5].array()), standardise(train[:5].array()), atol=1e-4
)

# %% [markdown]
# **Investigate.** Does the random split still leak with few windows? Fill `by_count` with the
# leaked percentage for `windows_per_class` of 10, 100 and 1,000.

# %% tags=["exercise"]
by_count = {}

# %% tags=["solution"]
by_count = {
    n: leaked_percent(book.stream(split="random", windows_per_class=n))
    for n in (10, 100, 1000)
}
table(
    {"Leaked (%)": by_count},
    "With n windows of length L from N samples, about 1 - exp(-nL/N).",
)

# %% tags=["check"]
assert by_count[10] <= by_count[100] <= by_count[1000]
