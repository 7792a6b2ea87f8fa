# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 10. Does it work on another machine?
#
# So far, every [window](../book/glossary.md#window) of vibration that we tested on was cut from a
# recording that also gave training windows. A plant asks something harder. Its question is about a
# bearing that has *not* been recorded, because that bearing has not failed yet. Did our models learn
# what a fault sounds like, or only what those recordings sound like?
#
# **You will learn** to test on a ladder of harder and harder splits, and why most models fall off
# it. Then we build a fault detector from physics alone, meet it again as `faultcl screen`, and give
# its measurements to a learner. The chapter leans on the
# [bearing primer](../book/primer_bearings.ipynb).

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
settings = {}  # any other setting, such as {"windows_per_class": 100}

# %%
import json
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.signal import butter, hilbert, sosfiltfilt, welch

from faultcl_lib import FaultclError, experiment, make_settings, screen, simulate
from faultcl_lib.data.catalogue import load_recordings
from faultcl_lib.features.screening import CLEAR, FAULTS, can_screen
from faultcl_lib.plots.results import spread
from faultcl_lib.plots.signals import FAULT_LOOKS, envelope_evidence
from faultcl_lib.plots.style import COLOURS, figure, legend_below
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import literal, say, show, table
from faultcl_lib.publish.exercises import check, expect
from faultcl_lib.publish.results import Published
from faultcl_lib.storage import book_sources

book = Chapter(
    "hit_sm",
    dataset,
    profile,
    seed,
    settings,
    "splits as named",
    methods=["spectral", "envelope"],
    fixed=["split", "holdout", "test_dataset", "rig", "label"],
    defaults={"label": "location"},
)

# %% [markdown]
# ## A ladder of splits
#
# The chapter is written for [HIT-SM](../book/glossary.md#hit-sm), a dataset of two test machines,
# or [rigs](../book/glossary.md#rig). Each rig ran seven physical bearings, which we call
# [specimens](../book/glossary.md#specimen), at three speeds. One specimen is healthy, three have a
# pit in the inner [race](../book/glossary.md#race) (the track that the balls run on), and three in
# the outer race. We ask only for the place of the fault, not for its size.
#
# A [split](../book/glossary.md#split) decides what is kept back for the test, and so it decides which
# question the score answers. Here are five, each holding out more than the one before.
#
# | Rung | The test windows come from | So it asks |
# |---|---|---|
# | overlapping windows | anywhere, sharing samples with training windows | can it remember? |
# | blocked | a later part of the same recordings | does it work a second later? |
# | unseen condition | the same bearings at another speed | does it work when the machine runs differently? |
# | unseen specimen | other bearings on the same rigs | does it work after a repair? |
# | unseen rig | another machine | can we pass it on? |
#
# We score [balanced accuracy](../book/glossary.md#balanced-accuracy): work out the share of right
# answers for each label, and average those shares. Only one bearing in seven is healthy, and plain
# accuracy would hardly notice a model that never says so. With three labels, guessing scores 33%.
#
# The first climber is `spectral` from [chapter 8](08_spectral.ipynb), which looks at the
# [spectrum](../book/glossary.md#spectrum) of each window.

# %%
usual = make_settings("spectral", book.dataset, **book.options("spectral"))
# Holding out a healthy specimen takes two of them, and so both rigs.
both_rigs = {"rig": "both"} if usual.rig else {}
rungs = {
    "overlapping windows": {"split": "random"},
    "blocked": {"split": "blocked"},
    "unseen condition": {"split": "condition"},
    "unseen specimen": {"split": "specimen", **both_rigs},
    "unseen rig": {"split": "rig"},
}


def climb(method):
    scores, refused = dict.fromkeys(rungs, np.nan), {}
    for rung, changes in rungs.items():
        try:
            result = experiment(
                method, book.dataset, **book.options(method, **changes)
            )
            scores[rung] = result.balanced_accuracy
        except FaultclError as reason:  # such as a dataset of one rig
            refused.setdefault(str(reason), []).append(rung)
    for reason, names in refused.items():
        say(f"> No score for {', '.join(names)}. {literal(reason)}")
    return scores


ladder = {"spectral": climb("spectral")}
table(ladder, f"Balanced accuracy (%). {book.made_by}")

# %% [markdown]
# Read down the column and see where the score gives way. But do not trust one run on the lower
# rungs. There the [seed](../book/glossary.md#seed) also chooses *which* speed, specimens or rig are
# held out, and a lucky choice can score perfectly. The
# [published runs](../book/glossary.md#published-run), which we made beforehand with five seeds, show
# how much luck there is.

# %% tags=["figure"]
every = Published("ladder_networks", "ladder_fixed")
every.show(
    lambda runs: spread(
        runs[runs["method"] != "envelope"],
        "balanced_accuracy",
        "name",
        "method",
        ("Balanced accuracy (%)", ""),
    ),
    "Each mark is a mean, and its bar runs from the worst seed to the best. To afford this, the learners with a network all use a small one, and fewer windows.",
    "Balanced accuracy of each learner on five rungs, from overlapping windows to an unseen rig.",
)

# %% tags=["prose"]
runs = every.runs[every.runs["method"] != "envelope"]
by_seed = runs.query("method == 'spectral' and name == 'unseen specimen'")
scores = ", ".join(
    f"{s:.0f}" for s in by_seed.sort_values("seed")["balanced_accuracy"]
)
on_a_new_rig = runs[runs["name"] == "unseen rig"].groupby("method")[
    "balanced_accuracy"
]
say(
    f"On an unseen specimen, `spectral` scores {scores} with seeds 0 to 4: the best of those alone "
    "would tell quite the wrong story. On an unseen rig the best of all these learners averages "
    f"**{on_a_new_rig.mean().max():.0f}%**, where guessing gets 33%. So the trouble is not with one "
    "method, and it is not forgetting either: `joint`, which keeps all its data, falls too."
)

# %% [markdown]
# ## What the models learned instead
#
# To see why, simulate the two race faults on two machines, and look at what `spectral` is given.

# %% tags=["figure"]
fig, ax = figure(height=3.2)
for specimen, (machine, resonance_hz) in enumerate({"A": 2600, "B": 1900}.items()):
    for fault, dash in (("outer", "-"), ("inner", "--")):
        made = simulate(
            fault, resonance_hz=resonance_hz, specimen=specimen, seconds=3
        )
        hertz, power = welch(made.signal / made.signal.std(), made.rate_hz)
        name = f"machine {machine}, {fault}"
        ax.plot(
            hertz / 1000,
            10 * np.log10(power),
            dash,
            c=COLOURS[specimen],
            label=name,
        )
ax.set(xlabel="Frequency (kHz)", ylabel="Power (dB)")
legend_below(fig, ax, 2)
show(
    fig,
    "Simulated data: the spectra of two faults on two machines, brought to one loudness.",
    "The two curves of each machine nearly coincide, and the two machines differ widely.",
)

# %% [markdown]
# The curves pair up by colour, which is the machine, and not by dash, which is the fault. Their
# humps are [resonances](../book/glossary.md#resonance), the notes at which a housing rings when it is
# struck. They depend on the housing, the mounting and the sensor, and they shift a little whenever a
# bearing is changed. That makes a spectrum an excellent way to recognise a *specimen*.
#
# Now think of the training set. It holds a few specimens of each label, so "which specimen is this?"
# answers "which fault is this?" without a single error. Nothing pushes a model to learn more. When a
# new specimen comes, the model gives it the label of whichever old one rings most like it.
#
# ## A detector from physics
#
# What does carry over is the *rhythm* of the impacts. A pit is struck a fixed number of times in each
# turn of the shaft. That number is the fault's [order](../book/glossary.md#order), and it follows from
# the bearing's geometry alone. Let us build a detector on it, in three steps.
#
# **Step 1: the envelope.** The rhythm is in the signal's loudness, its
# [envelope](../book/glossary.md#envelope). Suppose that the signal is one ringing note whose loudness
# $a(t)$ changes with the time $t$, so $x(t) = a(t)\cos\omega t$. If we also had the matching sine,
# $a(t)\sin\omega t$, then Pythagoras would give us $a(t)$. The *Hilbert transform* $\mathcal{H}$
# supplies it, by delaying every frequency in the signal by a quarter of its period:
#
# $$a(t) = \sqrt{x(t)^2 + \mathcal{H}x(t)^2}.$$
#
# SciPy's `hilbert` returns the two as the real and the imaginary part of one signal, so `abs` does
# the rest. We first filter out the shaft's low rumble. Then we take the envelope's spectrum, and
# remove two more things that differ between machines. We count frequency in orders, which removes
# the speed. We divide by the median, the *floor* between the lines, which removes the loudness.


# %%
def envelope_spectrum(recording):
    high_pass = butter(4, 1000, "highpass", fs=recording.rate_hz, output="sos")
    envelope = np.abs(hilbert(sosfiltfilt(high_pass, recording.signal)))
    points = 4 * len(
        envelope
    )  # a fine grid, so that no line falls between two points
    heights = np.abs(np.fft.rfft(envelope - envelope.mean(), points))
    orders = np.fft.rfftfreq(points, 1 / recording.rate_hz) / (recording.rpm / 60)
    return orders, heights / np.median(heights[orders < 20])


# %% [markdown]
# **Step 2: a comb.** Sharp impacts put lines at their order and at its multiples, the
# [harmonics](../book/glossary.md#harmonic), like the teeth of a comb. We read the heights $h_1$, $h_2$
# and $h_3$ of the first three teeth, and call their geometric mean, $\sqrt[3]{h_1 h_2 h_3}$, the comb's
# *strength*. Why not the ordinary mean? Heights of 90, 1 and 1 are one stray line, and heights of 30,
# 30 and 30 are a comb. The ordinary mean is about 30 for both. The geometric mean is 4.5 and 30.


# %%
def strength(spectrum, order):
    teeth = np.interp(order * np.array([1, 2, 3]), *spectrum)
    return teeth.prod() ** (1 / 3)


# %% [markdown]
# **Step 3: a search.** The speed that we are told is rarely exact, for a motor slows by a few percent
# under load. The lines are so narrow that an error of 1% makes every tooth miss. So we slide each
# fault's comb a little either way, and keep its best fit. To try that, we simulate an outer race fault
# at 1500 revolutions a minute ([rpm](../book/glossary.md#rpm)), and claim that it ran at 1530.

# %%
outer = replace(simulate("outer", rpm=1500, seconds=4), rpm=1530)
shifts = np.linspace(-4, 4, 801)  # percent


def search(recording):
    spectrum, own = envelope_spectrum(recording), recording.orders
    orders = {"outer": own["bpfo"], "inner": own["bpfi"], "ball": 2 * own["bsf"]}
    return {
        fault: np.array([strength(spectrum, order * (1 + s / 100)) for s in shifts])
        for fault, order in orders.items()
    }


fits = search(outer)

# %% tags=["figure"]
fig, ax = figure(height=3)
for fault, (colour, dash) in FAULT_LOOKS.items():
    ax.plot(shifts, fits[fault], c=colour, ls=dash, label=fault)
ax.set(xlabel="Shift of the comb (%)", ylabel="Strength")
legend_below(fig, ax)
show(
    fig,
    "Simulated data: each fault's comb, slid along the envelope spectrum of an outer race fault.",
    "The outer race's curve has one sharp peak at minus two percent. The other two stay low.",
)

# %% tags=["prose"]
best = fits["outer"].argmax()
say(
    f"With no shift, the outer race's comb has a strength of only {fits['outer'][400]:.1f}, and we "
    f"would have missed the fault. At a shift of {shifts[best]:.1f}% it jumps to "
    f"**{fits['outer'][best]:.0f}**, while the other two never pass "
    f"{max(fits['inner'].max(), fits['ball'].max()):.0f}. The peak even corrects the speed, to "
    f"{1530 * (1 + shifts[best] / 100):.0f} rpm. We have named a fault with no training at all."
)

# %% [markdown]
# ## Impostors, and `screen`
#
# The search has a price: the further a comb may slide, the more things it can land on. Take a sound
# machine with something that rubs once in each turn. That puts a line at *every* whole order. And give
# it the common 6203 bearing, whose outer race order of 3.05 lies within 2% of 3.

# %%
sound = simulate("healthy", rpm=1500, seconds=4)
# 480 samples are one turn, and the noise is louder for 20 of them.
rub = np.where(np.arange(len(sound.signal)) % 480 < 20, 6, 1)
orders_6203 = {"bpfo": 3.053, "bpfi": 4.947, "bsf": 1.994}
rubbing = replace(sound, signal=sound.signal * rub, orders=orders_6203)

rows = {}
for name, recording in {
    "outer race fault": outer,
    "sound, but rubbing": rubbing,
}.items():
    (finding,) = screen([recording])
    rows[name] = {
        "Our outer race strength": search(recording)["outer"].max(),
        "screen says": finding.label,
        "Its reason": finding.note,
    }
table(pd.DataFrame.from_dict(rows, orient="index"), "Simulated data.", digits=0)

# %% [markdown]
# Our detector finds a strong "outer race" comb in the sound machine, on orders 3, 6 and 9. The
# library's `screen` is the same three steps, and it agrees about the real fault, but it does not take
# the bait. Before it names a comb, it asks what else could have made it.
#
# - **Is it the shaft?** If the whole orders *between* the teeth are as tall as the teeth, the comb is
#   only part of a finer one. `screen` also measures the true speed from the shaft's own lines, which
#   tells 3.05 from 3.
# - **Is it electrical?** Mains hum and the inverter that feeds a motor make combs too. Hum has known
#   frequencies. An inverter's second tooth towers over its first, which that of impacts does not.
# - **Is it enough?** Even a new bearing has faint lines, since its balls pass through the load one by
#   one. Only a strength of 9 or more is named.
#
# It also tries up to 19 frequency bands in place of our one filter, since the ringing may lie
# anywhere. Its answer is `outer`, `inner`, `ball`, `none` when it finds no lines, or `unknown` when
# it cannot tell. From a terminal, the call is
#
# ```
# faultcl screen pump.wav --rpm 1530 --orders 3.58,5.42,2.36
# ```
#
# and [its reference page](../book/screening.md) has the details. Here is what it sees in this
# chapter's dataset.

# %% tags=["figure"]
recordings = [r for r in load_recordings(usual) if can_screen(r)]
if recordings:
    condition = recordings[len(recordings) // 2].condition
    examples = {r.label: r for r in recordings if r.condition == condition}
    examples = list(examples.values())[:4]
    book.show(
        envelope_evidence(examples),
        "Envelope spectra of one recording of each label, with each fault's three teeth marked.",
        "Envelope spectra of healthy and faulty bearings, with marks at the orders of the faults.",
    )
    said = [f"`{f.label}` for {literal(f.file)}" for f in screen(examples)]
    say(
        "For each row, look whether tall lines stand on all three marks of one colour, and mind the "
        f"scales. Lines between the marks are the primer's sidebands, or impostors. `screen` says {', '.join(said)}."
    )
else:
    say(
        "> These recordings state no speed or no fault orders, so they cannot be screened."
    )

# %% [markdown]
# ## How often is it right?
#
# We ran `screen` on every bearing recording that we have, each with the speed stated rightly and
# also 1.5% and 3% too low and too high. [CWRU](../book/glossary.md#cwru) is a motor with a bearing at
# each end, of two different types. [UOEMD](../book/glossary.md#uoemd) adds motors on an inverter, whose
# bearings are sound, screened with the 6203's orders because an inverter imitates those best.

# %% tags=["figure"]
measured = json.loads(
    (book_sources() / "book/results/screening.json").read_text("utf-8")
)
findings = pd.DataFrame(measured["findings"])
findings["error"] = [measured["errors_percent"]] * len(findings)
findings = findings.explode(["labels", "error"], ignore_index=True)
named = np.where(findings["labels"] == findings["truth"], "right", "wrong")
findings["outcome"] = findings["labels"].mask(
    findings["labels"].isin(FAULTS), named
)
kinds = {
    "outer": "race fault",
    "inner": "race fault",
    "ball": "ball fault",
    "healthy": "sound",
}
findings["kind"] = findings["truth"].map(kinds)
findings["case"] = findings["kind"] + ": " + findings["dataset"]


def outcomes(rows, by):
    counts = pd.crosstab(rows[by], rows["outcome"])
    counts = counts.reindex(
        columns=["right", "wrong", "unknown", "none"], fill_value=0
    )
    return counts.rename_axis(index=None, columns=None)


table(
    outcomes(findings[findings["error"] == 3], "case"),
    f"Recordings, with the speed stated 3% too high. Published run on real data. {measured['note']}",
)

# %% tags=["prose"]
races = findings[findings["kind"] == "race fault"]
right = outcomes(races, "error")["right"]
missed = races[races["outcome"] != "right"].drop_duplicates("recording")
say(
    f"Of the {len(races) // len(right)} recordings of race faults, it names at least "
    f"**{right.min()}** at each of the five speeds. Over all {len(findings)} screenings it gives a "
    f"wrong name **{(findings['outcome'] == 'wrong').sum()}** times. The race faults that it misses "
    f"are {literal(', '.join(missed['recording']))}: CWRU's 0.014 inch outer race, at three loads."
)

# %% [markdown]
# Now look at the ball faults: not one is named. A pit in a ball is struck only while the ball happens
# to spin with the pit on its track, and in these recordings that leaves no steady comb. This is why
# the answer is called `none` and not "healthy". **No lines does not mean no fault.**
#
# The [IMS](../book/glossary.md#ims) test ran four bearings on one shaft for a week, until the outer
# race of the first failed. Screening each one-second snapshot shows a comb being born.

# %% tags=["figure"]
life = pd.DataFrame(measured["ims"])
fig, ax = figure(height=3.2)
for bearing, run in life.groupby("bearing"):
    look = {"c": COLOURS[1], "zorder": 3} if bearing == 1 else {"c": "0.65"}
    name = {1: "bearing 1", 2: "its neighbours"}.get(bearing)
    ax.plot(run["hour"], run["outer"], ".", ms=3, label=name, **look)
ax.axhline(CLEAR, c="k", ls=":", label="named")
ax.set(xlabel="Hours", ylabel="Outer race strength")
legend_below(fig, ax)
show(
    fig,
    "Published run on real data: IMS test 2 (Lee, Qiu, Yu, Lin and Rexnord 2007). A strength of 1 means that no comb was found.",
    "Bearing 1 stays under the limit for 90 hours and then climbs far above it. Its neighbours cross it near the end.",
)

# %% tags=["prose"]
always = life["labels"].map(lambda labels: set(labels) == {"outer"})
ever = life["labels"].map(lambda labels: bool(set(labels) & set(FAULTS)))
first = life["bearing"] == 1
say(
    "For almost four days bearing 1 shows only the faint lines of a sound bearing. Whichever speed we "
    f"state, it is first named `outer` after about **{life['hour'][first & always].min():.0f} hours** "
    f"of the {life['hour'].max():.0f}. From hour {life['hour'][~first & ever].min():.0f} the "
    "grey points begin to cross the line too. Those bearings did not fail: the impacts travel to "
    "them along the shaft. When several sensors show one comb, suspect the bearing where it is "
    "strongest."
)

# %% [markdown]
# One caution about all these figures. We chose `screen`'s limits with these very recordings in view,
# so they flatter it. On your machine, expect more `unknown`.
#
# ## A learner on the same measurements
#
# `screen` knows only its own three names. If we want to teach our own labels, and go on adding to
# them, we can hand its three strengths to the streaming classifier of chapter 8 in place of the
# spectrum. That learner is called `envelope`. It can hardly recognise a specimen, because nearly
# everything that identifies one has been thrown away. Let it climb the ladder.
#
# **The comparison is not on equal terms.** `envelope` is told the speed and the fault orders, and it
# needs windows of a whole second, 20 times as long as `spectral`'s on HIT-SM.

# %%
ladder["envelope"] = climb("envelope")
table(ladder, f"Balanced accuracy (%). {book.made_by}")

# %% tags=["prose"]
mean = every.runs.groupby(["method", "name"])["balanced_accuracy"].mean()
say(
    "Compare the two columns at the top and at the bottom. Over the five published seeds on HIT-SM, "
    f"`envelope` has {mean['envelope', 'blocked']:.0f}% on the blocked split, where `spectral` has "
    f"{mean['spectral', 'blocked']:.0f}%. On an unseen rig it has "
    f"**{mean['envelope', 'unseen rig']:.0f}%**, against {mean['spectral', 'unseen rig']:.0f}%. Had "
    "we chosen between them on the usual split, we would have chosen the wrong one for a new machine."
)

# %% [markdown]
# The last table goes further, to another laboratory and to fault sizes that were never taught.

# %% tags=["figure"]
transfer = Published("transfer")
columns = {"balanced_accuracy": "Balanced accuracy (%)"}
transfer.table(
    ["name", "method"],
    columns,
    "Balanced accuracy (%) for the fault's place.",
    True,
)

# %% tags=["prose"]
# Windows of one recording are not independent witnesses, so count recordings too.
lines = []
for name, group in transfer.runs.query("method == 'envelope'").groupby(
    "name", sort=False
):
    counts = group.sort_values("seed")["recordings_right"].iloc[0]
    misses = [
        f"{of - n} of {of} {label}" for label, (n, of) in counts.items() if n < of
    ]
    if misses:
        lines.append(f"*{name}*, {' and '.join(misses)}")
say(
    "`envelope` leads in every row, but it is not perfect. If each test recording is named by the "
    f"vote of its windows, then with seed 0 it gets these wrong: {'; '.join(lines)}."
)

# %% [markdown]
# The three CWRU rows at the bottom look better than they are. They have no healthy label, since CWRU
# has only one healthy bearing and so none to hold out. There `envelope` in effect answers "ball"
# whenever it finds no race fault, and could not have told those recordings from healthy ones. The
# 0.014 inch outer race, which shows no lines, is lost in just that way. And since `envelope` shares
# its measurements with `screen`, which we designed with these recordings in view, no row is a wholly
# blind test.
#
# ## Take-aways
#
# - A score answers the question that its split asks. To claim that a model works on a new bearing,
#   test it on one, and with several seeds.
# - Given few specimens, a model learns to recognise specimens. What carries to another machine is
#   physics, and it pays to build that in.
# - Fault lines can name a race fault with no training. Their absence does not prove health.
#
# ## Exercises
#
# **Predict.** A shaft turns at 900 rpm in a bearing whose outer race order is 3.58. At how many hertz
# is the *second* tooth of that fault's comb?

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = 3.58 * 15

# %% tags=["wrong"]
prediction = 2 * 3.58 * 900

# %% tags=["solution"]
prediction = 2 * 3.58 * 900 / 60
say(
    "The shaft turns 900 / 60 = 15 times a second, so the pit is struck 3.58 times 15 times a second. "
    f"The second tooth is at twice that, {prediction:.1f} Hz."
)


# %% tags=["check"]
@check("prediction")
def _():
    assert prediction < 1000, "Hertz count events a second, and rpm turns a minute."
    expect(
        prediction,
        107.4,
        "Find the first tooth in hertz. Where is the second?",
        within=0.7,
    )


# %% [markdown]
# **Implement.** Write balanced accuracy, in percent, for two arrays of labels.


# %% tags=["exercise"]
def balanced(truth, answers): ...


# %% tags=["wrong"]
def balanced(truth, answers):
    return 100 * np.mean(truth == answers)


# %% tags=["wrong"]
def balanced(truth, answers):
    return 100 * np.mean([np.mean(truth[answers == a] == a) for a in set(answers)])


# %% tags=["solution"]
def balanced(truth, answers):
    shares = [np.mean(answers[truth == label] == label) for label in set(truth)]
    return 100 * np.mean(shares)


lazy = balanced(np.array(["ok"] * 9 + ["bad"]), np.array(["ok"] * 10))
say(
    "Each true label gets one share, however many windows it has. With nine good bearings and one "
    f"bad, a model that always says *ok* is right 90% of the time, but scores {lazy:.0f}% here."
)


# %% tags=["check"]
@check("balanced")
def _():
    truth, answers = np.array(list("aaaaabbc")), np.array(list("aaaabbcc"))
    hint = "For each true label, take the share of its windows that are right. Average, in percent."
    expect(
        balanced(truth, answers), 100 * (4 / 5 + 1 / 2 + 1) / 3, hint, within=0.1
    )


# %% [markdown]
# **Investigate.** How wrong may the stated speed be? The recording `outer` really ran at 1500 rpm.
# Screen it with the speed stated 0%, 3% and 10% too high, and keep each label. `replace(outer,
# rpm=...)` makes a copy with another stated speed.

# %% tags=["exercise"]
by_error = {0: None, 3: None, 10: None}

# %% tags=["wrong"]
by_error = {0: "outer", 3: "outer", 10: "outer"}

# %% tags=["wrong"]
by_error = {0: "outer", 3: "none", 10: "none"}

# %% tags=["solution"]
by_error = {}
for error in (0, 3, 10):
    (finding,) = screen([replace(outer, rpm=1500 * (1 + error / 100))])
    by_error[error] = finding.label
say(
    f"The labels are {', '.join(by_error.values())}. At 10% the comb lies beyond the search, but it "
    f"is still there, so `screen` does not say `none`. It says: *{literal(finding.note)}*."
)


# %% tags=["check"]
@check("by_error")
def _():
    wanted = {
        e: screen([replace(outer, rpm=15 * (100 + e))])[0].label for e in (0, 3, 10)
    }
    expect(
        by_error,
        wanted,
        "`screen` takes a list of recordings. Keep each finding's `.label`.",
    )
