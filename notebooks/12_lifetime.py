# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 12. From new to failed
#
# The faults in this book were made with a tool, and each was there in full from the first sample. A real
# fault grows. A crack starts under the surface of a [race](../book/glossary.md#race), a flake comes away, and
# every ball that rolls over the pit makes it a little larger. For days the bearing sounds almost as it did.
# Nobody has a labelled example of *this* bearing's fault, and the question is not which of ten labels fits.
# It is: **has anything changed, and since when?**
#
# **You will learn** to set limits from a machine's own first day, why a young defect shows more in one frequency
# band than in the overall level, and how that compares with two classic trends on a real bearing that was run until it
# failed.
#
# The live run of this chapter is always simulated, because only in a simulation do we know when the defect
# began. The real bearing follows, as a [published run](../book/glossary.md#published-run).

# %% tags=["parameters"]
dataset = "simulated"  # for a run of your own, use faultcl diagnose --report
profile = "quick"  # quick, paper or tiny
seed = 0  # draws the bearing and its noise
location = "outer"  # of the defect: outer, inner or ball
settings = {}  # this chapter uses none

# %%
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from faultcl_lib import Recording, diagnose, learn
from faultcl_lib.data.simulator import run_to_failure
from faultcl_lib.experiments.settings import setting_names
from faultcl_lib.plots.style import figure, legend_below
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import literal, say, show, table
from faultcl_lib.publish.exercises import check, expect
from faultcl_lib.storage import book_sources

if dataset not in ("simulated", "auto", "real"):
    say(
        f"**{literal(dataset)} is not used here:** this chapter needs a defect whose start is known."
    )
book = Chapter(
    "simulated",
    "simulated",
    profile,
    seed,
    settings,
    "first day learned",
    fixed=setting_names("spectral"),
)

# %% [markdown]
# ## A bearing's life
#
# A monitoring system rarely records all the time. It takes a *snapshot*, a second or so of vibration, at
# regular times. Our simulated bearing gives one every hour for 160 hours. It is sound for the first 80. Then a
# defect appears, far too small to hear, and its impacts grow by the same factor every hour, until they are a
# hundred times as strong.

# %%
onset_h = 80
run = run_to_failure(location, hours=160, onset_h=onset_h, specimen=seed, seed=seed)
signals = np.array([snapshot.signal for snapshot in run])  # (snapshots, samples)
rate_hz, hours = run[0].rate_hz, np.arange(len(run))
first_day = hours < 24

# %% tags=["figure"]
fig, axes = figure(3, 1, 4.2, sharex=True)
for ax, hour in zip(axes, (10, 105, 159), strict=True):
    ax.plot(np.arange(1200) / rate_hz * 1000, signals[hour, :1200], lw=0.6)
    ax.set_title(f"Hour {hour}", loc="left")
axes[-1].set_xlabel("Time (ms)")
fig.supylabel("Acceleration")
book.show(
    fig,
    "A tenth of a second of a simulated bearing at three ages. Mind the vertical scales.",
    "Three waveforms. The first two look alike, and the last has large regular bursts.",
)

# %% [markdown]
# At the end nobody needs a computer: each burst is one impact of the defect. But compare the first two
# panels. At hour 105 the defect has been growing for a whole day, and the trace still looks much like the new
# bearing's. The time between "could be known" and "is obvious" is what a plant wants, because in it a repair
# can be planned.
#
# ## Two classic trends
#
# The oldest method is to boil each snapshot down to one number and plot it against time. The usual number is
# the [RMS](../book/glossary.md#rms), the root of the mean square, which is the overall strength of the
# vibration. Its usual companion is the [kurtosis](../book/glossary.md#kurtosis), which measures how spiky the
# signal is, whatever its strength. For samples $x$ with mean zero, and a bar for the mean,
#
# $$\text{RMS} = \sqrt{\overline{x^2}}, \qquad \text{kurtosis} = \overline{x^4} \Big/ \left(\overline{x^2}\right)^2 .$$
#
# The fourth power makes rare large samples count for much. Random noise has a kurtosis of 3, and impacts
# raise it.
#
# A trend needs a limit, and no table can give us one, since every machine and every mounting of a sensor has a
# level of its own. So we let the machine set it. We take the first day as the
# [baseline](../book/glossary.md#baseline), see how much the number scatters from snapshot to snapshot, and put
# the limit five standard deviations above the mean. Five sounds cautious, but we shall ask thousands of times,
# and a system that gives a [false alarm](../book/glossary.md#false-alarm) every week is soon switched off.

# %%
centred = signals - signals.mean(axis=1, keepdims=True)
rms = np.sqrt(np.mean(centred**2, axis=1))
kurtosis = np.mean(centred**4, axis=1) / rms**4


def limit(baseline):
    return baseline.mean(axis=0) + 5 * baseline.std(axis=0)


def for_good(alarms, hours):
    """The hour of the alarm after which there is no all-clear; None if the run ends without one."""
    if not alarms[-1]:
        return None
    return hours[0] if alarms.all() else hours[np.flatnonzero(~alarms)[-1] + 1]


alarms = {
    "RMS": rms > limit(rms[first_day]),
    "Kurtosis": kurtosis > limit(kurtosis[first_day]),
}


# %% tags=["figure"]
def trend(ax, hours, values, alarm, name, limit=None):
    ax.plot(hours[~alarm], values[~alarm], "o", ms=2.5, label="within the limit")
    ax.plot(hours[alarm], values[alarm], "^", ms=3.5, label="alarm")
    ax.axvspan(0, 24, color="0.92", zorder=0, label="baseline")
    if limit is not None:
        ax.axhline(limit, color="0.4", lw=1)
    ax.set_ylabel(name)


fig, axes = figure(2, 1, 4.2, sharex=True)
for ax, name, values in zip(axes, alarms, (rms, kurtosis), strict=True):
    trend(ax, hours, values, alarms[name], name, limit(values[first_day]))
    ax.axvline(onset_h, color="k", ls=":", label="defect begins")
axes[1].set_xlabel("Hours")
legend_below(fig, axes[0], 2)
book.show(
    fig,
    "RMS and kurtosis of each simulated snapshot. The grey lines are their limits.",
    "Two trends that stay flat until long after the defect begins, and then climb.",
)


# %% tags=["prose"]
def since(hour):
    return "never for good" if hour is None else f"for good from hour {hour:g}"


say(
    f"Nothing happens at the dotted line. The RMS is over its limit {since(for_good(alarms['RMS'], hours))}, "
    f"and the kurtosis {since(for_good(alarms['Kurtosis'], hours))}. For many hours before that, the defect "
    "is there and both trends are flat."
)

# %% [markdown]
# ## Listen band by band
#
# Why so late? The overall level is the sum of everything: the tones of the shaft, the noise of rolling, the
# sensor's own hiss. Powers add, so a defect that brings 5% of the total raises the RMS by only 2.5%. But the
# defect's power is not spread evenly. Its impacts ring the machine's
# [resonances](../book/glossary.md#resonance), so it lands in a few frequency bands. If one of those held a
# twentieth of the power before, the same defect *doubles* it.
#
# We do not know beforehand which band that will be, so we watch them all. Take each snapshot's
# [spectrum](../book/glossary.md#spectrum), add up the power in eight equal bands, and express it in
# [decibels](../book/glossary.md#decibel), on which a doubling of power is 3 dB wherever it starts.

# %%
power = np.abs(np.fft.rfft(centred)) ** 2
usable = power[
    :, 1 : round(0.45 * signals.shape[1])
]  # up to 45% of the sample rate
bands = np.array_split(usable, 8, axis=1)
levels = 10 * np.log10(np.column_stack([band.sum(axis=1) for band in bands]))
rise = levels - levels[first_day].mean(axis=0)  # (snapshots, bands), in dB

# %% tags=["figure"]
fig, ax = figure(height=3.2)
edges_khz = np.linspace(0, 0.45 * rate_hz / 1000, 9)
image = ax.pcolormesh(
    np.arange(len(run) + 1), edges_khz, rise.T, vmin=0, vmax=6, cmap="Oranges"
)
ax.axvline(onset_h, color="k", ls=":")
ax.set(xlabel="Hours", ylabel="Frequency (kHz)")
fig.colorbar(image, label="Rise over the first day (dB)", extend="max")
book.show(
    fig,
    "The rise of each band of the simulated bearing. The defect begins at the dotted line.",
    "A map of bands against hours, pale at first. Some bands darken well before the others.",
)

# %% [markdown]
# Each row is a band, and each column a snapshot. The rows do not darken together. Those that hold a resonance
# go a few hours before their neighbours. Now look at the bottom row, which goes last or not at all. It holds the shaft's tones, which the
# defect does not touch, and in the RMS their steady power drowns the news from the other rows.
#
# Each band gets its own limit, by the same recipe as before, with one addition. A band can be so steady on
# the first day that five standard deviations are a few tenths of a decibel. A warmer afternoon or a fresh shot
# of grease would exceed that, and neither happened during the baseline. So a rise must also be large enough to
# matter, at least 1.5 dB:
#
# $$\text{alarm if, in any band } b, \quad L_b - \mu_b > \max(5\,\sigma_b,\ 1.5\ \text{dB}).$$
#
# Here $L_b$ is the band's level in the new snapshot, and $\mu_b$ and $\sigma_b$ are its mean and standard
# deviation in the baseline.

# %%
margins = np.maximum(5 * levels[first_day].std(axis=0), 1.5)
alarms["Bands, by hand"] = (rise > margins).any(axis=1)

# %% [markdown]
# Our RMS limit had no such least rise, which gives it an unfair start: it would fire on that warm afternoon.
# To compare on equal terms, we add an RMS limit that must clear 1.5 dB too.


# %%
def with_least_rise(rms, baseline):
    decibels = 20 * np.log10(rms / rms[baseline].mean())
    return decibels > max(5 * decibels[baseline].std(), 1.5)


alarms["RMS, at least 1.5 dB"] = with_least_rise(rms, first_day)

# %% [markdown]
# ## The same with `learn` and `diagnose`
#
# That is the heart of what a model does before it says `healthy`. We teach it the first day, as in
# [chapter 11](11_recordings.ipynb), and diagnose the whole run twice. The first time it gets bare samples. The
# second time the snapshots also state the speed and the bearing's
# [fault frequencies](../book/glossary.md#fault-frequency), the rates at which a defect on each part would be
# struck. Then it also looks for impacts that repeat at one of those rates, as lines in the spectrum of the
# [envelope](../book/glossary.md#envelope). [Chapter 10](10_transfer.ipynb) explains those *fault lines*.

# %%
bare = [Recording(r.name, r.signal, r.rate_hz, r.label, taken=r.taken) for r in run]
verdicts = {}
with tempfile.TemporaryDirectory() as scratch:
    for name, snapshots in (("diagnose", bare), ("diagnose, with lines", run)):
        model = Path(scratch, name)
        learn(model, snapshots[:24], profile=profile, seed=seed)
        verdicts[name] = diagnose(model, snapshots)
        alarms[name] = np.array([verdict.alarm for verdict in verdicts[name]])


# %% tags=["figure"]
def summary(alarms, hours, sound_until):
    later = hours >= 24  # the baseline cannot test its own limits

    def text(hour):
        return "never" if hour is None else f"{hour:g}"

    return [
        {
            "Watching": name,
            "First alarm (h)": text(
                hours[alarm & later][0] if alarm[later].any() else None
            ),
            "For good (h)": text(for_good(alarm, hours)),
            f"Alarms before {sound_until} h": alarm[
                later & (hours < sound_until)
            ].sum(),
        }
        for name, alarm in alarms.items()
    ]


table(
    summary(alarms, hours, onset_h),
    f"When each method warns. The defect begins at hour {onset_h}. {book.made_by}",
    index=False,
)

# %% tags=["prose"]
alarmed = next(v for v in verdicts["diagnose"][onset_h:] if v.alarm)
lined = [
    hour
    for hour, v in zip(hours, verdicts["diagnose, with lines"], strict=True)
    if v.lines == location
]
lines_text = (
    f"The lines of the {location} defect are first named at hour {lined[0]}."
    if lined
    else f"In this run the lines of the {location} defect are never named."
)
live = {name: since(for_good(alarm, hours)) for name, alarm in alarms.items()}
say(
    f"Compare the rows that have the same least rise. The bands warn {live['Bands, by hand']}, and the RMS "
    f"{live['RMS, at least 1.5 dB']}. With no least rise, the RMS warns {live['RMS']} and the kurtosis "
    f"{live['Kurtosis']}, but only a machine as "
    "steady as a simulated one can afford limits so tight. The least rise is an insurance against false "
    "alarms, and we pay for it in hours."
)
say(
    f"The first alarm of `diagnose` on bare samples is `{alarmed.label}`, with the note: "
    f"*{literal(alarmed.note)}*. It cannot be a fault's name, since the model has been taught none. That is "
    f"what the fault lines add: they say where the defect is, with no example of it. {lines_text}"
)

# %% [markdown]
# The library adds four things to our eight bands, each for a case that this tidy run lacks.
#
# - It splits the lowest band in three, and watches the overall level and the peaks too. A rotor that loses a
#   blade raises a single low tone.
# - It has lower limits as well. A machine that has stopped is not thereby healthy.
# - It widens the limits when it has been taught little. From one recording, it cannot know how another day
#   sounds.
# - If it was taught several speeds or loads, it compares a recording with the learned condition that fits,
#   and not with the mixture, whose spread would excuse almost anything.
#
# ## A real bearing
#
# At the University of Cincinnati, four bearings were mounted on one shaft, loaded, and run at 2,000 rpm for a
# week, until the first failed on its outer race. This is the second test of the
# [IMS](../book/glossary.md#ims) dataset. Nobody knows when that fault began. We taught a model the first 24
# hours of bearing 1 as healthy, and gave the RMS and the kurtosis their limits from the same hours.

# %% tags=["figure"]
published = json.loads(
    (book_sources() / "book/results/diagnose.json").read_text("utf-8")
)
ims = pd.DataFrame(published["ims"])
credit = (
    "Published run on real data (Lee, Qiu, Yu, Lin and Rexnord 2007): a snapshot of one second every "
    "half hour, with the first day learned."
)


def watched(bearing):
    """One bearing's rows, its hours, and each method's alarms."""
    rows = ims[ims["bearing"] == bearing]
    found = {
        name: (
            rows[column] > limit(rows.loc[rows["learned"], column].to_numpy())
        ).to_numpy()
        for name, column in (("RMS", "rms"), ("Kurtosis", "kurtosis"))
    }
    found["RMS, at least 1.5 dB"] = with_least_rise(
        rows["rms"].to_numpy(), rows["learned"]
    )
    found["diagnose"] = (rows["label"] != "healthy").to_numpy()
    return rows, np.round(rows["hour"].to_numpy(), 1), found


one, ims_hours, ims_alarms = watched(1)
fig, axes = figure(3, 1, 5.6, sharex=True)
panels = [
    ("RMS", "rms", "RMS", 0.25),
    ("Kurtosis", "kurtosis", "Kurtosis", 7),
    ("diagnose", "excess_db", "Worst band\nover limit (dB)", 13),
]
for ax, (name, column, title, top) in zip(axes, panels, strict=True):
    values = one[column].to_numpy()
    line = 0 if name == "diagnose" else limit(values[one["learned"]])
    trend(ax, ims_hours, np.minimum(values, top), ims_alarms[name], title, line)
axes[2].set_xlabel("Hours")
legend_below(fig, axes[0])
show(
    fig,
    f"IMS bearing 1, from new to failed. The largest values are drawn at the top of each panel. {credit}",
    "Three trends that are flat for about 89 hours, then rise, fall back and rise again.",
)
table(
    summary(ims_alarms, ims_hours, 83),
    f"When each method warns on IMS bearing 1, whose record ends at hour {ims_hours[-1]:g}. {credit}",
    index=False,
)

# %% tags=["prose"]
start = {name: for_good(alarm, ims_hours) for name, alarm in ims_alarms.items()}
after = one[ims_hours >= start["diagnose"]]
usual = one.loc[one["learned"], "rms"].mean()
outer_from = ims_hours[one["lines"] == "outer"][0]
say(
    f"`diagnose` says `healthy` until hour {start['diagnose']:g} and never again, which leaves "
    f"**{ims_hours[-1] - start['diagnose']:.0f} hours** to act. The fault lines first name the outer race at "
    f"hour {outer_from:g}, and that is where the damage was found. The plain RMS does about as well here: it is "
    f"over its limit {since(start['RMS'])}. But at the first alarm it has risen by only "
    f"{100 * (after['rms'].iloc[0] / usual - 1):.0f}%. It can raise an alarm on so little because this "
    "laboratory rig is very steady. Held to the same least rise as the bands, it warns "
    f"{since(start['RMS, at least 1.5 dB'])}."
)

# %% [markdown]
# Now look at the shape of the curves. They do not climb steadily. After a jump near hour 117, all three fall
# back for half a day. The usual explanation is that the balls roll the sharp edges of a fresh pit smooth, so
# that the impacts soften until the next flake comes away. The kurtosis goes all the way back under its limit,
# more than once, on a bearing that is by then badly damaged. It measures how far impacts stand out from the
# rest, and once the damage is widespread, the rest is loud too. **A trend that falls is not a bearing that
# has recovered.** That is why the report gives the hour since which a machine has *never* been sound.
#
# We chose the rule with this bearing's run in view. The three other bearings on the shaft are a fairer test of
# its false alarms, and have a lesson of their own.

# %% tags=["figure"]
neighbours = {f"Bearing {bearing}": watched(bearing) for bearing in (2, 3, 4)}
table(
    summary(
        {name: found["diagnose"] for name, (_, _, found) in neighbours.items()},
        ims_hours,
        83,
    ),
    f"The alarms of diagnose on the three bearings that did not fail, each with its own model. {credit}",
    index=False,
)

# %% tags=["prose"]
later = ims[~ims["learned"] & (ims["hour"] < 83)]
say(
    f"Between the baseline and hour 83, **{(later['label'] != 'healthy').sum()} of {len(later)}** snapshots "
    "of the four bearings raise an alarm. Yet towards the end all three neighbours do, and none of them failed. "
    "Vibration travels along the shaft, and each sensor hears bearing 1. An alarm says that the vibration at "
    "this sensor has changed. To find the culprit, ask which sensor changed first and most."
)

# %% [markdown]
# ## Take-aways
#
# - A machine's own sound days are its best reference. Make the baseline long enough to hold its ordinary
#   changes, and be sure that it *was* sound.
# - A young defect is a small part of the whole and a large part of one band.
# - Do not wait for a trend to keep rising, and do not trust the kurtosis late in a bearing's life.
# - One failed bearing is one example. It shows that the rule can work, not how often it will.
#
# To watch a machine of your own, learn its first days and then run
# `faultcl diagnose MODEL FOLDER --report report.html --fail-on-alarm` on a schedule. With dates in the files'
# names, the report draws this trend.
#
# ## Exercises
#
# **Predict.** One band holds 2% of a machine's power. A defect raises that band by 6 dB, and leaves the others
# alone. By how many percent does the overall RMS rise?

# %% tags=["exercise"]
percent = None

# %% tags=["wrong"]
percent = 6

# %% tags=["wrong"]
percent = 100

# %% tags=["wrong"]
percent = 0

# %% tags=["solution"]
percent = 100 * (np.sqrt(0.98 + 0.02 * 10 ** (6 / 10)) - 1)
say(
    "Six decibels are four times the power, so the band goes from 2% to 8%, and the total to 106%. The RMS is "
    f"the root of that: it rises by {percent:.1f}%. A change that is far beyond its band's limit is lost in the "
    "day-to-day scatter of the whole."
)


# %% tags=["check"]
@check("percent")
def _():
    assert abs(percent - 6) > 0.3, (
        "That is the rise of the power. The RMS is its square root."
    )
    hint = "Turn the decibels into a factor of power, apply it to that band's share, and add the rest."
    expect(percent, 100 * (np.sqrt(0.98 + 0.02 * 10**0.6) - 1), hint, within=0.2)


# %% [markdown]
# **Implement.** Many plants act only on several alarms in a row, so that one knock on the housing calls nobody
# out. Write `confirmed(alarms, count)`. For each snapshot, it says whether that one and the `count - 1` before
# it were all alarms.


# %% tags=["exercise"]
def confirmed(alarms, count): ...


# %% tags=["wrong"]
def confirmed(alarms, count):
    return alarms


# %% tags=["wrong"]
def confirmed(alarms, count):
    return np.cumsum(alarms) >= count


# %% tags=["solution"]
def confirmed(alarms, count):
    found, in_a_row = [], 0
    for alarm in alarms:
        in_a_row = in_a_row + 1 if alarm else 0
        found.append(in_a_row >= count)
    return np.array(found)


waited = ims_hours[confirmed(ims_alarms["diagnose"], 3)][0]
say(
    f"On IMS bearing 1, three in a row move the first alarm from hour {start['diagnose']:g} to {waited:g}. "
    "That is a small price against days of warning. It would be a large one for a fault that destroys a "
    "machine within the hour, which is why `diagnose` leaves this choice to you."
)


# %% tags=["check"]
@check("confirmed")
def _():
    given = np.array([1, 0, 1, 1, 1, 0, 1, 1], bool)
    hint = "Count the alarms in a row, and start again from zero at each all-clear."
    expect(np.asarray(confirmed(given, 2), int), [0, 0, 0, 1, 1, 0, 0, 1], hint)
    expect(np.asarray(confirmed(given, 3), int), [0, 0, 0, 0, 1, 0, 0, 0], hint)


# %% [markdown]
# **Investigate.** What if monitoring begins on a bearing that is already damaged? Write
# `band_alarms(levels, baseline)`: our rule by hand, for levels of shape (snapshots, bands) and a mask that says
# which snapshots are the baseline. Then try hours 112 to 135 of the simulated run as the baseline.


# %% tags=["exercise"]
def band_alarms(levels, baseline): ...


# %% tags=["wrong"]
def band_alarms(levels, baseline):
    return (levels > limit(levels[baseline])).any(axis=1)


# %% tags=["wrong"]
def band_alarms(levels, baseline):
    return (levels - levels[baseline].mean(axis=0) > 1.5).any(axis=1)


# %% tags=["solution"]
def band_alarms(levels, baseline):
    margins = np.maximum(5 * levels[baseline].std(axis=0), 1.5)
    return (levels - levels[baseline].mean(axis=0) > margins).any(axis=1)


too_late = band_alarms(levels, (hours >= 112) & (hours < 136))
say(
    f"With the first day as its baseline, the rule warns {since(for_good(alarms['Bands, by hand'], hours))}. "
    f"With the late one, it warns {since(for_good(too_late, hours))}. The damage is learned as normal, and its "
    "growth during the baseline is learned as scatter, which widens the limits. Fault lines need no baseline, "
    "so run `faultcl screen` on a machine before you teach it as healthy."
)


# %% tags=["check"]
@check("band_alarms")
def _():
    steady = [0.1, -0.1, 0.1, -0.1, 1.0, 2.0, 0.0, 0.0]
    restless = [1.0, -1.0, 1.0, -1.0, 0.0, 0.0, 4.0, 6.0]
    found = np.asarray(
        band_alarms(np.column_stack([steady, restless]), np.arange(8) < 4), int
    )
    assert found.shape == (8,), "Give one answer for each snapshot."
    assert not found[4], "A very steady band must still rise by enough to matter."
    assert not found[6], "A restless band needs a wider limit."
    expect(found, [0, 0, 0, 0, 0, 1, 0, 1], "One band beyond its limit is enough.")
