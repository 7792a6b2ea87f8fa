# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 11. Your own recordings
#
# You have a folder of recordings and no wish to edit source code. How do you learn them, keep the
# model, and come back next month with more?
#
# **You will learn** the two commands, what a verdict says, and how a known fault at a new speed is
# told from a new fault. [Files and models](../book/files.md) lists the formats and limits.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from faultcl_lib.data.simulator import simulate
from faultcl_lib.diagnosis import diagnose, learn
from faultcl_lib.diagnosis.model import Model
from faultcl_lib.diagnosis.report import verdict_figure
from faultcl_lib.features.fingerprint import fingerprint
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import say, table

book = Chapter("hit_sm", dataset, profile, seed, settings, "split by hand")

# %% [markdown]
# ## A plant's folders
#
# We play the engineer, and save this chapter's dataset as WAV files in folders named by label. The
# middle condition is kept for later; if there is only one, the end of each recording is.

# %%
recordings = book.recordings(label="location")
conditions = list(dict.fromkeys(r.condition for r in recordings))
labels = sorted(
    {r.label for r in recordings}, key=lambda label: (label != "healthy", label)
)
scratch = tempfile.TemporaryDirectory()
plant = Path(scratch.name)


def save(folder, name, signal, rate_hz):
    (plant / folder).mkdir(parents=True, exist_ok=True)
    soundfile.write(plant / folder / f"{name}.wav", signal, round(rate_hz), "FLOAT")


for i, r in enumerate(recordings):
    late = len(r.signal) * (r.condition != conditions[len(conditions) // 2])
    late = late if len(conditions) > 1 else len(r.signal) * 2 // 3
    for when, signal in (("archive", r.signal[:late]), ("today", r.signal[late:])):
        if len(signal):
            save(f"{when}/{labels.index(r.label)}", i, signal, r.rate_hz)

# %% [markdown]
# ## Learn what there is
#
# A plant begins with healthy machines. At the command line this step is `faultcl learn
# plant.faultcl healthy_folder --label healthy`.

# %%
model = plant / "plant.faultcl"
rate = {"resample_hz": min(round(r.rate_hz) for r in recordings)}
print(learn(model, plant / "archive/0", label=labels[0], **rate))

# %% [markdown]
# `faultcl diagnose plant.faultcl today` gives one row a recording. The column `truth` is ours.


# %%
def show_verdicts(folder="today"):
    verdicts = diagnose(model, plant / folder)
    truth = [labels[int(Path(v.file).parent.name)] for v in verdicts]
    columns = ("label", "nearest", "confidence", "level", "gap_db")
    rows = [
        {"truth": t} | {c: getattr(v, c) for c in columns}
        for t, v in zip(truth, verdicts, strict=True)
    ]
    table(rows, book.made_by, digits=2, index=False)
    return np.array(truth), np.array([v.label for v in verdicts])


truth, said = show_verdicts()

# %% [markdown]
# ## Come back with faults
#
# The same command adds to the model. The old recordings are not needed, and one that it already has
# is skipped.

# %%
for number, label in list(enumerate(labels))[1:]:
    lesson = learn(model, plant / f"archive/{number}", label=label)
print(lesson)
truth, said = show_verdicts()

# %% tags=["prose"]
wrong = np.sum((said != truth) & (said != "unknown"))
say(
    f"Of {len(truth)} recordings, **{np.sum(said == truth)}** are named rightly, **{wrong}** wrongly "
    f"and **{np.sum(said == 'unknown')}** are unknown."
)

# %% [markdown]
# ## The failure, and the fingerprint
#
# Why not use the novelty threshold of [chapter 9](09_unknown.ipynb)? Because a new speed changes
# the average spectrum about as much as a new fault does.
#
# So a verdict has two parts. The learner names the nearest label. Then the recording's
# *fingerprint* must bear it out: the spectrum of its loudest tenth of moments. Those moments are
# the impacts, and their spectrum is how the structure rings. Speed changes how often and how hard
# it is struck, but hardly how it rings. By hand:

# %%
x = recordings[-1].signal - recordings[-1].signal.mean()
segments = (
    np.lib.stride_tricks.sliding_window_view(x, 512)[::256] * np.hanning(513)[:-1]
)
decibels = 20 * np.log10(np.abs(np.fft.rfft(segments))[:, 1:231] + 1e-30)
spectrum, count = fingerprint(x[None])
by_hand = decibels[np.argsort(decibels.mean(axis=1))[-count:]].mean(axis=0)

assert np.corrcoef(by_hand, spectrum)[0, 1] > 0.99

# %% [markdown]
# `gap_db` is the median gap between two fingerprints at one level. Where the spectrum also shows a
# comb of lines, these move with the speed, so we first let them shift by up to 5%. Above 2 dB
# the verdict is `unknown`, and so it is above five times the learned level. With `--report
# report.html` you get this figure for each recording:

# %% tags=["figure"]
verdict = diagnose(model, plant / "today")[-1]
book.show(
    verdict_figure(Model.load(model), verdict),
    "The verdict over time, the level, and the fingerprint beside the closest learned one.",
    "Three panels: verdict and level against time, and two nearly parallel spectra.",
)

# %% [markdown]
# ## How well does it work?
#
# We chose the fingerprint and its 2 dB on the SpectraQuest rig, on CWRU, on UOEMD, and on the
# self-built rig's 600 and 1200 rpm. Its 900 rpm, which this chapter diagnoses by default, was not
# used. Now leave each fault out of learning in turn, and diagnose it.

# %%
outcomes = []
for left_out in range(1, len(labels)):
    partial = plant / f"without_{left_out}.faultcl"
    for number in sorted({*range(len(labels))} - {left_out}):
        learn(
            partial,
            plant / f"archive/{number}",
            label=labels[number],
            windows_per_class=100,
            **rate,
        )
    outcomes += [
        v.label == "unknown" for v in diagnose(partial, plant / f"today/{left_out}")
    ]

# %% tags=["prose"]
say(
    f"**{sum(outcomes)} of {len(outcomes)}** recordings of a fault that was left out are `unknown`."
)

# %% [markdown]
# These are small numbers of recordings, of the same bearings that were learned, and the self-built rig's
# three healthy files [seem to share one speed](10_transfer.ipynb). Expect some `unknown` after a
# speed has doubled, or a bearing or sensor has been changed. For another machine, use `--method
# envelope`. On the simulator this chapter does much worse: its bearings ring much alike, and their
# resonances rise with load.
#
# ## Take-aways
#
# - Start with healthy recordings, and teach the model whatever it calls unknown once you know what
#   it is.
# - Record at the speeds and loads that you run at, with the same sensor and units.
#
# ## Exercises
#
# **Predict.** What label does a learned healthy recording get when it is multiplied by ten?

# %% tags=["exercise"]
prediction = None

# %% tags=["solution"]
prediction = (
    "unknown"  # with "healthy" as the nearest label, and the level in the note
)

# %% tags=["check"]
healthy = next(r for r in recordings if r.label == labels[0])
save("loud", "x", 10 * healthy.signal, healthy.rate_hz)
assert prediction == diagnose(model, plant / "loud")[0].label

# %% [markdown]
# **Implement.** Write the text of a manifest that gives `run.npy` the label `outer` and a rate of
# 12,000 Hz.

# %% tags=["exercise"]
manifest = "file"

# %% tags=["solution"]
manifest = "file,label,rate_hz\nrun.npy,outer,12000\n"

# %% tags=["check"]
np.save(plant / "run.npy", simulate("outer", seconds=1).signal)
(plant / "list.csv").write_text(manifest)
assert learn(plant / "second.faultcl", plant / "list.csv").known == {"outer": 1}

# %% [markdown]
# **Investigate.** Clip the healthy recording at one standard deviation, as an overloaded input
# would. What does the verdict's `sensor` field say?

# %% tags=["exercise"]
sensor = None

# %% tags=["solution"]
centre, limit = healthy.signal.mean(), healthy.signal.std()
save(
    "clipped",
    "x",
    np.clip(healthy.signal, centre - limit, centre + limit),
    healthy.rate_hz,
)
sensor = diagnose(model, plant / "clipped")[0].sensor

# %% tags=["check"]
assert sensor == "clipped"
