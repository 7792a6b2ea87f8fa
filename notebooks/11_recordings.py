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
# So far every test had a fair shape: a window went in, and one of the learned labels came out. A plant
# is not so kind. Its recordings come as files, and some hold a fault that nobody has taught, a cable that
# came loose halfway, or a machine that was switched off. Someone will act on the answer, so the answer
# "I do not know" has to be possible, and "healthy" must not be the place where doubts end up.
#
# **You will learn** to keep a model in a file and teach it over time, how a label is checked before it is
# given, to take back a mistake, and how often all this is right on real machines.
# [Files](../book/files.md) lists the formats that can be read, and
# [Models and verdicts](../book/diagnosis.md) is the manual of the commands.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
settings = {}  # those that choose recordings, such as {"rig": "spectraquest"}

# %%
import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from faultcl_lib import Recording, diagnose, forget, learn, make_settings, simulate
from faultcl_lib.data.catalogue import load_recordings
from faultcl_lib.diagnosis.figures import course_figure
from faultcl_lib.experiments.settings import setting_names
from faultcl_lib.features.fingerprint import spectra
from faultcl_lib.plots.style import figure, legend_below
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import literal, say, table
from faultcl_lib.publish.exercises import check, expect
from faultcl_lib.storage import book_sources

choosing = {"rig", "load_hp", "conditions", "labels", "label", "channel", "rate_hz"}
book = Chapter(
    "hit_sm",
    dataset,
    profile,
    seed,
    settings,
    "split by hand",
    fixed=setting_names("spectral") - choosing,
    defaults={"label": "location"},
)

# %% [markdown]
# ## A plant's folders
#
# We play the engineer. Unless you chose other data, our machine is a test rig from
# [HIT-SM](../book/glossary.md#hit-sm), recorded at three speeds with a healthy bearing and with defects
# on the inner or the outer [race](../book/glossary.md#race). We save its
# [recordings](../book/glossary.md#recording) as WAV files, in one folder for each
# [label](../book/glossary.md#label). That is all the preparation that `faultcl` asks for.
#
# The files go into two places. `archive` holds what the plant has collected and labelled. `today` holds
# the recordings at the middle speed, which the model will never be taught. (If your data has only one
# [condition](../book/glossary.md#condition), `today` gets the last third of each recording.)

# %%
chosen = make_settings("spectral", book.dataset, **book.options("spectral"))
recordings = [
    replace(
        r, label=re.sub(r"\W+", "_", r.label.lower())
    )  # fit for a folder's name
    for r in load_recordings(chosen)
]
rate_hz = round(min(r.rate_hz for r in recordings))
conditions = list(dict.fromkeys(r.condition for r in recordings))
middle = conditions[len(conditions) // 2]
labels = sorted(
    {r.label for r in recordings}, key=lambda name: (name != "healthy", name)
)
sound, faults = labels[0], labels[1:]

scratch = tempfile.TemporaryDirectory()
plant = Path(scratch.name)


def save(folder, name, signal):
    (plant / folder).mkdir(parents=True, exist_ok=True)
    soundfile.write(plant / folder / f"{name}.wav", signal, rate_hz, "FLOAT")


for number, r in enumerate(recordings):
    signal = r.resampled(rate_hz).signal
    if len(conditions) == 1:
        save(f"archive/{r.label}", number, signal[: len(signal) * 2 // 3])
        save(f"today/{r.label}", number, signal[len(signal) * 2 // 3 :])
    elif r.condition == middle:
        save(f"today/{r.label}", number, signal)
    else:
        save(f"archive/{r.label}", number, signal)

# %% [markdown]
# ## Begin with what you have
#
# Most plants have no recordings of faults at all, because their machines mostly work. That is enough to
# begin. `learn` makes a model file from the healthy folder. At the command line the same step is
# `faultcl learn plant.faultcl archive/healthy --label healthy`.

# %%
model = plant / "plant.faultcl"
lesson = learn(
    model,
    plant / "archive" / sound,
    label=sound,
    sound=sound,
    profile=profile,
    seed=seed,
)
print(lesson)

# %% [markdown]
# The [learner](../book/glossary.md#learner) is `spectral`, from [chapter 8](08_spectral.ipynb), which
# needs no training loop and forgets nothing. With a single label its accuracy is bound to be 100%, so that
# line means nothing yet. The last line matters more. A *sound* label is one that means that nothing is
# wrong. The model would have known it from a name such as `healthy`, `normal` or `ok`; `sound=` is for
# any other name, in any language.
#
# Now `diagnose` gives each of today's recordings a *verdict*: a learned label, or `unknown`. It is not
# told the folders' names. The column `Truth` is ours.


# %%
def show_verdicts():
    verdicts = diagnose(model, plant / "today")
    rows = pd.DataFrame(
        {
            "Truth": [Path(v.file).parent.name for v in verdicts],
            "Verdict": [v.label for v in verdicts],
            "Nearest": [v.nearest for v in verdicts],
            "Level": [v.level for v in verdicts],
            "Gap (dB)": [v.gap_db for v in verdicts],
        }
    )
    table(rows, book.made_by, index=False)
    return rows


first = show_verdicts()

# %% tags=["prose"]
faulty = first[first["Truth"] != sound]
say(
    f"Look at the column `Nearest`. It is the learner's own answer, and it is {literal(sound)} every "
    "time, since the learner knows nothing else. Yet the verdict is `unknown` for "
    f"**{(faulty['Verdict'] == 'unknown').sum()} of the {len(faulty)}** faulty recordings. "
    "`Level` is the strength of the vibration, as a multiple of the closest learned recording's."
)

# %% [markdown]
# Do not be surprised by levels far below 1. HIT-SM's files differ up to a hundredfold in amplitude,
# and a machine that is much quieter than it was is not called healthy either.
#
# So the learner only proposes. A [classifier](../book/glossary.md#classifier) always has a nearest label,
# however far away that is, and something else must decide whether the nearest is near enough. For a sound
# label that check is strict: in every second, the level in each frequency band must stay within limits that
# were learned from the healthy recordings. [Chapter 12](12_lifetime.ipynb) builds those limits. Here we
# go on to the faults, which need a different check.
#
# ## Come back with faults
#
# Months pass. A bearing is taken out, someone looks at it, and its recordings get a label. The same
# command adds them to the same file. The healthy recordings need not be there any more, and a recording
# that the model already has is recognised and skipped.

# %%
for label in faults:
    lesson = learn(model, plant / "archive" / label, label=label)
print(lesson)
second = show_verdicts()

# %% tags=["prose"]
right = (second["Verdict"] == second["Truth"]).sum()
unknown = (second["Verdict"] == "unknown").sum()
say(
    f"Of {len(second)} recordings, **{right}** now get their true label, **{unknown}** are `unknown`, and "
    f"**{len(second) - right - unknown}** get a wrong one. The last two outcomes are not equally bad. "
    "An `unknown` sends someone to look at the machine. A wrong label may send them away."
)

# %% [markdown]
# ## Is it the fault that we know?
#
# A known fault at a new speed should keep its name, and a new fault should not borrow one. The
# [novelty](../book/glossary.md#novelty) score of [chapter 9](09_unknown.ipynb) cannot tell these apart,
# because a new speed moves a window's features about as far as a new fault does. Nor can we hold a fault to
# tight limits on its level, since faults grow. We need something that belongs to the fault and not to the
# speed.
#
# Think of a bell. You can strike it faster or harder, but it rings at the same pitches. A defect strikes
# the machine each time a ball passes it, and the machine rings at its
# [resonances](../book/glossary.md#resonance). Which of them ring, and how strongly, depends on where the
# defect is and on its shape. The speed mostly sets how often and how hard. So we should listen to the ring
# alone, and leave out the quiet gaps between the impacts.
#
# That is the [fingerprint](../book/glossary.md#fingerprint). Cut the recording into short segments, take the
# [spectrum](../book/glossary.md#spectrum) of each in [decibels](../book/glossary.md#decibel), and average
# only the loudest tenth.


# %%
def fingerprint(signal):
    segments = np.lib.stride_tricks.sliding_window_view(
        signal - signal.mean(), 512
    )[::256]
    taper = np.hanning(513)[:-1]
    power = np.abs(np.fft.rfft(segments * taper / np.linalg.norm(taper))) ** 2
    decibels = 10 * np.log10(
        power[:, 1:231] + 1e-30
    )  # up to 45% of the sample rate
    loudest = np.argsort(decibels.mean(axis=1))[
        -max(8, round(len(segments) / 10)) :
    ]
    return decibels[loudest].mean(axis=0)


def signal_in(path):
    return soundfile.read(path, dtype="float32")[0]


def fingerprints_in(folder):
    return [
        fingerprint(signal_in(path)) for path in sorted((plant / folder).iterdir())
    ]


today = signal_in(max((plant / "today" / faults[-1]).iterdir()))
heard = fingerprint(today)

assert np.allclose(heard, spectra(today[None]).fingerprint, atol=0.2)

# %% [markdown]
# To compare two fingerprints, subtract them. A louder machine lifts the whole curve, which says nothing
# about the kind of fault, so we take off the median of the difference $d$. What remains is a difference of
# shape, and its typical size is the *gap*:
#
# $$\text{gap} = \operatorname{median}_f \left| d_f - \operatorname{median}(d) \right|,$$
#
# where $f$ runs over the frequencies. A median suits us because a few sharp tones do move with the speed,
# and it takes no notice of a few large differences.


# %%
def gap_db(one, other):
    difference = one - other
    return np.median(np.abs(difference - np.median(difference)))


closest = {
    label: min(
        fingerprints_in(f"archive/{label}"), key=lambda known: gap_db(heard, known)
    )
    for label in (faults[-1], labels[-2])
}

# %% tags=["figure"]
fig, axes = figure(2, 1, 4.6, sharex=True, sharey=True)
kilohertz = np.arange(1, 231) / 512 * rate_hz / 1000
for ax, (label, known) in zip(axes, closest.items(), strict=True):
    ax.plot(kilohertz, heard, "k", lw=1, label="today's recording")
    lifted = known + np.median(heard - known)
    ax.plot(kilohertz, lifted, "C1--", lw=1.2, label="closest in the archive")
    ax.set_title(
        f"Against {label[:20]}: gap {gap_db(heard, known):.1f} dB", loc="left"
    )
    ax.set_ylabel("Power (dB)")
axes[1].set_xlabel("Frequency (kHz)")
legend_below(fig, axes[0], 2)
book.show(
    fig,
    f"The fingerprint of one of today's recordings of {faults[-1]}, beside the closest of its own "
    "label and of another. Each pair is brought to one level.",
    "Two panels, each with a solid and a dashed spectrum.",
)

# %% [markdown]
# The solid curve is the same in both panels. Its humps are the resonances. Compare where the dashed
# curve follows it and where it leaves it: the number in each title sums that up. `diagnose` lets a fault's
# name stand if the gap is at most 2 dB. Its own gap is a little kinder than ours. It allows for the scatter
# that chance gives a short recording, and for fine lines that shift by up to 5% with the speed.
#
# Does that keep a new fault from borrowing a name? We leave each fault out of the archive in turn, and
# diagnose it with a model that knows all the rest.

# %%
left_out = []
for label in faults:
    partial = plant / f"without_{label}.faultcl"
    for other in labels:
        if other != label:
            folder = plant / "archive" / other
            learn(partial, folder, label=other, windows_per_class=100, seed=seed)
    left_out += [v.label for v in diagnose(partial, plant / "today" / label)]

# %% tags=["prose"]
say(
    f"**{left_out.count('unknown')} of {len(left_out)}** recordings of a fault that was left out are "
    "`unknown`. The check can only work where faults ring differently. The simulator's bearings ring much "
    "alike, so on simulated data expect fewer."
)

# %% [markdown]
# ## A recording that changes
#
# Every recording so far was the same from end to end. Suppose instead that a machine runs well for most of a
# recording and badly at its end. If we asked each window for its label and took the majority, we would hear
# `healthy`, and the worse the ending, the more dangerous that answer would be. Let us splice such a
# recording together. `diagnose` takes arrays too, as `Recording` objects.

# %%
calm = signal_in(min((plant / "archive" / sound).iterdir()))
rough = max(map(signal_in, (plant / "archive" / faults[-1]).iterdir()), key=np.std)
spliced = np.concatenate(
    [np.resize(calm, 25 * rate_hz), np.resize(rough, 5 * rate_hz)]
)
(verdict,) = diagnose(model, Recording("spliced", spliced, rate_hz))
print(f"{verdict.label}: {verdict.note}")

# %% tags=["figure"]
book.show(
    course_figure(verdict, verdict.details, [sound]),
    "The level of each second of the spliced recording, as a multiple of the sound machine's.",
    "A level that is flat at one for 25 seconds, and then steps to another value in a shaded span.",
)

# %% [markdown]
# The fault fills a sixth of the time, and there is no vote on whether it counts. The recording is measured
# second by second and cut where something changes, and each *stretch* gets a verdict of its own. The whole
# is sound only if every stretch is. Otherwise the loudest trouble gives the label, and the note says from
# when. This figure is one of those that `faultcl diagnose --report report.html` draws for each alarm.
#
# ## Taking back a mistake
#
# Sooner or later a recording lands in the wrong folder. Here we teach one of today's faulty recordings as
# healthy, which is the worst way round, and ask about it.

# %%
mistake = max((plant / "today" / faults[-1]).iterdir())
said = {"Before the mistake": diagnose(model, mistake)[0].label}
learn(model, mistake, label=sound)
said["After it"] = diagnose(model, mistake)[0].label
forget(model, mistake)
said["After forget"] = diagnose(model, mistake)[0].label
table({"Verdict": said}, book.made_by)

# %% [markdown]
# A model believes what it is taught, and a wrong healthy recording also widens the limits for every later
# one. `forget` undoes it exactly. It can, because all that `spectral` keeps are sums over windows, and what
# was added to a sum can be subtracted. A network has no such way back: every step of its training depended
# on the steps before. `faultcl show plant.faultcl` lists what a model has been taught, which is where to
# look when a verdict surprises you.
#
# ## How often is it right?
#
# One run on one rig proves little. The [published runs](../book/glossary.md#published-run) below put
# `learn` and `diagnose`, with their defaults, to three real datasets:
# [CWRU](../book/glossary.md#cwru), both rigs of HIT-SM, and the motors of
# [UOEMD](../book/glossary.md#uoemd). They are harder than our run in one way: each size of defect is a label
# of its own. The model gets bare samples, with no speed or geometry. Each cell counts whole recordings, as
# right / wrong / unknown.

# %% tags=["figure"]
published = json.loads(
    (book_sources() / "book/results/diagnose.json").read_text("utf-8")
)
runs = pd.DataFrame(published["verdicts"])


def tally(rows):
    counts = rows["outcome"].value_counts()
    return " / ".join(
        str(counts.get(each, 0)) for each in ("right", "wrong", "unknown")
    )


def tallies(rows):
    return {name: tally(group) for name, group in rows.groupby("dataset")}


tests = {
    "later": "Learned condition",
    "unseen": "Unseen condition",
    "left_out": "Unseen fault",
}
table(
    {title: tallies(runs[runs["test"] == test]) for test, title in tests.items()},
    "Published runs on real data: right / wrong / unknown. Learned condition: the first half of each "
    "recording is learned, and the second diagnosed. Unseen condition: only the lowest load or speed is "
    "learned. Unseen fault: each fault is left out in turn, so unknown is the best answer. "
    + published["note"],
)

# %% tags=["prose"]
unseen = runs[(runs["test"] == "unseen") & (runs["truth"] != "healthy")]
loads = unseen[unseen["dataset"] == "CWRU"].groupby("condition")["outcome"]
named = " and ".join(
    f"{(o == 'right').sum()} of {len(o)} at {load}" for load, o in loads
)
wrong = runs[(runs["outcome"] == "wrong") & (runs["test"] != "noise")]
same_place = (
    wrong["truth"].str.split("_").str[0] == wrong["label"].str.split("_").str[0]
)
say(
    f"Read it from left to right. At a learned condition, the count is {tally(runs[runs['test'] == 'later'])}. "
    f"At an unseen one, much turns `unknown`. CWRU's loads differ mildly, and its faults are named {named}. "
    "HIT-SM's speed rises by half and then doubles, and a loaded motor sounds quite unlike an idle one. "
    f"Of the {len(wrong)} wrong labels in the table, {same_place.sum()} have the right place and the wrong "
    f"size, and **{(wrong['label'] == 'healthy').sum()}** call a faulty machine healthy."
)

# %% [markdown]
# Keep two things in mind. We chose the rule's thresholds with these recordings in view, so a new machine may
# do worse. And each label here is a single physical bearing or motor, the same in learning and in testing.
# The three healthy files of HIT-SM's self-built rig even seem to share one speed, so they are an easy test.
# For a bearing that the model has never met, see [chapter 10](10_transfer.ipynb).
#
# ### Under noise
#
# [Chapter 8](08_spectral.ipynb) found that `spectral` picks the right label under heavy noise. But picking is
# only the proposal. Noise fills the valleys of a spectrum, so the fingerprint no longer fits, and the check
# would refuse the very label that the learner got right. `diagnose` therefore gives a fault a second chance.
# It adds white noise to the learned spectrum, as much as fits best, and compares only the peaks that still
# stand above that noise. The columns give the [signal-to-noise ratio](../book/glossary.md#snr): at 0 dB the
# noise is as strong as the machine.

# %% tags=["figure"]
noisy = runs[runs["test"] == "noise"]
noisy_faults, noisy_sound = (
    noisy[(noisy["truth"] == "healthy") == each] for each in (False, True)
)
table(
    {
        f"{snr_db:g} dB": tallies(noisy_faults[noisy_faults["snr_db"] == snr_db])
        for snr_db in noisy["snr_db"].unique()
    },
    "Published runs on real data: right / wrong / unknown for the faulty recordings at a learned "
    f"condition, with white noise added. Each is counted for {noisy['seed'].nunique()} draws of the noise.",
)

# %% tags=["prose"]
at_zero = noisy_sound[noisy_sound["snr_db"] == 0]
say(
    f"The healthy recordings are not in this table. At 0 dB their count is {tally(at_zero)}, and that is "
    "meant. A machine that has grown louder in every band may have a noisy neighbour, or it may have lost its "
    "lubricant. One sensor cannot tell which, so the model does not call it healthy. If the neighbour is "
    "there to stay, teach some healthy recordings with it running."
)

# %% [markdown]
# ## Take-aways
#
# - Start with healthy recordings. Teach the model whatever it calls `unknown`, once you know what it is.
# - The learner proposes a label, and a measurement must bear it out. Judge the two together, since that is
#   what a user gets.
# - Record at the speeds and loads that you run at, with the same sensor and the same units.
#
# ## Exercises
#
# **Predict.** Someone changes the logger's units, and every sample becomes ten times as large. Which verdict
# does a learned healthy recording get now, and which label is nearest? Answer with a pair of names; `sound`
# holds the healthy label's.

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = (sound, sound)

# %% tags=["wrong"]
prediction = ("unknown", faults[0])

# %% tags=["solution"]
prediction = ("unknown", sound)
(louder,) = diagnose(model, Recording("louder", 10 * calm, rate_hz))
say(
    "The learner scales each window to one strength, so it hears no change. The limits do: "
    f"{literal(louder.note)}. A model cannot tell new units from a machine that shakes ten times as hard."
)


# %% tags=["check"]
@check("prediction")
def _():
    (found,) = diagnose(model, Recording("louder", 10 * calm, rate_hz))
    assert prediction[0] == found.label, (
        "What must a sound label pass before it is given?"
    )
    assert prediction[1] == found.nearest, (
        "Does the learner see how strong a window is?"
    )


# %% [markdown]
# **Implement.** Files that state no sample rate need a [manifest](../book/glossary.md#manifest): a CSV table
# with a row for each file. Write the text of one that gives `run.npy` the label `outer` and a rate of
# 12,000 Hz. [Files](../book/files.md#manifests) names the columns.

# %% tags=["exercise"]
manifest = None

# %% tags=["wrong"]
manifest = "file,label\nrun.npy,outer\n"

# %% tags=["wrong"]
manifest = "file,label,rate_hz\nrun.npy,outer,12\n"

# %% tags=["solution"]
manifest = "file,label,rate_hz\nrun.npy,outer,12000\n"

# %% [markdown] tags=["solution"]
# The first line names the columns, and the path starts from the manifest's own folder. Add `rpm`, `bpfo` and
# `bpfi`, and `diagnose` looks for a bearing's fault lines as well.


# %% tags=["check"]
@check("manifest")
def _():
    assert "rate_hz" in manifest, (
        "An array states no rate: the manifest needs a column for it."
    )
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "run.npy"), simulate("outer", seconds=1).signal)
        Path(folder, "list.csv").write_text(manifest)
        taught = learn(Path(folder, "model"), Path(folder, "list.csv"))
    assert taught.known == {"outer": 1}, (
        "The model should know one recording, under its label."
    )
    expect(taught.rate_hz, 12000, "Give the rate in hertz.")


# %% [markdown]
# **Investigate.** Why the median? Write `mean_gap_db`, which is `gap_db` with means in place of both medians.
# Then raise five of the 230 frequencies of `heard` by 30 dB, as a few new tones would, and see what each gap
# makes of it.


# %% tags=["exercise"]
def mean_gap_db(one, other): ...


# %% tags=["wrong"]
def mean_gap_db(one, other):
    return np.mean(np.abs(one - other))


# %% tags=["wrong"]
def mean_gap_db(one, other):
    return 0


# %% tags=["solution"]
def mean_gap_db(one, other):
    difference = one - other
    return np.mean(np.abs(difference - np.mean(difference)))


with_tones = heard.copy()
with_tones[20:120:20] += 30
say(
    f"The median gap is {gap_db(with_tones, heard):.1f} dB, and the mean gap "
    f"{mean_gap_db(with_tones, heard):.1f} dB. Five tones use up most of the 2 dB under the mean, and none "
    "of it under the median. That is a virtue when we name a fault. It is also why a fingerprint can never "
    "earn `healthy` alone: an unbalanced rotor adds just one tone, and the median does not hear it."
)


# %% tags=["check"]
@check("mean_gap_db")
def _():
    flat = np.zeros(4)
    assert mean_gap_db(flat + 7, flat) == 0, (
        "A change of level alone should give no gap."
    )
    hint = "Take the mean off the difference, and then average the sizes of what is left."
    expect(mean_gap_db(np.array([1.0, 1, 1, 9]), flat), 3, hint)
