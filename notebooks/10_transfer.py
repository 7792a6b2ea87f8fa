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
# So far, every test window came from a recording that also gave training windows. A plant wants to
# know about a bearing that has *not* been recorded. Did our models learn faults, or did they learn
# recordings?
#
# **You will learn** to test on a ladder of harder splits, why most models fall off it, and how
# envelope analysis repairs that.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
settings = {}  # any other setting, such as {"epochs": 2}

# %%
from dataclasses import replace

import numpy as np
from scipy.signal import hilbert

from faultcl_lib.data.simulator import simulate
from faultcl_lib.errors import FaultclError
from faultcl_lib.features.envelope import fault_strengths
from faultcl_lib.plots.results import spread
from faultcl_lib.plots.signals import envelope_evidence
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import literal, say, table
from faultcl_lib.publish.results import Published

book = Chapter("hit_sm", dataset, profile, seed, settings, "splits as named")
book.base = {"label": "location"} | book.base

# %% [markdown]
# ## The ladder
#
# Each rung holds out more. We score *balanced accuracy* after the last task, the mean over labels
# of the share that is right, so that guessing gets one over the number of labels.

# %%
both_rigs = {"rig": "both"} if book.settings("spectral").rig else {}
rungs = {
    "overlapping windows": {"split": "random"},
    "blocked": {"split": "blocked"},
    "unseen condition": {"split": "condition"},
    "unseen specimen": {
        "split": "specimen",
        **both_rigs,
    },  # one rig has one healthy bearing
    "unseen rig": {"split": "rig"},
}


def climb(method):
    scores = {}
    for rung, changes in rungs.items():
        try:
            scores[rung] = f"{book.run(method, **changes).balanced_accuracy:.1f}"
        except FaultclError as reason:  # such as a block shorter than the window
            scores[rung] = f"not applicable: {reason}"
    return scores


ladder = {"spectral": climb("spectral")}
table(ladder, f"Balanced accuracy (%). {book.made_by}")

# %% [markdown]
# A spectrum shows the *resonances* that a defect rings. They belong to the housing, the mounting
# and the sensor, and so they identify a specimen very well. With few specimens a class, "which
# specimen?" answers "which fault?" perfectly, and nothing pushes a model to learn more.
#
# ## What carries over
#
# The *rhythm* of the impacts depends only on the bearing's geometry and speed (see the
# [primer](../book/primer_bearings.ipynb)). It is not in the spectrum, where the impacts only excite
# resonances. It is in the *envelope*, the magnitude of the analytic signal:
#
# $$e(t) = \lvert x(t) + i\,\mathcal{H}x(t) \rvert .$$
#
# Take a simulated outer race defect, and find the highest line of its envelope's spectrum.

# %%
outer = simulate("outer", rpm=1500, seconds=4)

envelope = np.abs(hilbert(outer.signal))
amplitudes = np.abs(np.fft.rfft(envelope - envelope.mean()))
orders = np.fft.rfftfreq(len(envelope), 1 / outer.rate_hz) / (outer.rpm / 60)

assert np.isclose(orders[amplitudes.argmax()], outer.orders["bpfo"], rtol=0.01)
assert fault_strengths(outer.signal, outer).argmax() == 0  # outer, inner, ball

# %% [markdown]
# The library's features add four steps, each of which removes one thing that differs between
# machines.
#
# | Step | Removes |
# |---|---|
# | whiten the signal, and search seven bands for the best | the resonances |
# | measure frequency in orders of shaft speed | the speed and the sample rate |
# | divide the envelope spectrum by its local median | the amplitude |
# | average the log height of three harmonics, at the best slip within 1.5% | small errors of speed and geometry |
#
# That leaves three numbers a window: outer race, inner race and ball. Here is the evidence behind
# them.

# %%
recordings = book.recordings()
condition = recordings[len(recordings) // 2].condition
examples = list(
    {r.label: r for r in recordings if r.condition == condition}.values()
)[:4]

# %% tags=["figure"]
try:
    book.show(
        envelope_evidence(examples),
        "Envelope spectra, with the first three harmonics of each fault marked.",
        "Envelope spectra of healthy and faulty bearings, with lines at the theoretical fault orders.",
    )
except FaultclError as reason:
    say(f"> {literal(reason)}")

# %% [markdown]
# ## The repair
#
# `envelope` is the streaming classifier of [chapter 8](08_spectral.ipynb) on those three numbers.
# **The comparison is not on equal terms**: it is told the speed and the fault orders, and its
# windows last a second, 20 times as long as the others' on HIT-SM.

# %%
ladder["envelope"] = climb("envelope")
table(ladder, f"Balanced accuracy (%). {book.made_by}")

# %% [markdown]
# The published runs put every learner on the ladder. To afford that, the six with a network all use
# the small CNN and fewer windows.

# %% tags=["figure"]
every = Published("ladder_networks", "ladder_fixed")
every.show(
    lambda runs: spread(
        runs, "balanced_accuracy", "name", "method", ("Balanced accuracy (%)", "")
    ),
    "Three labels, so chance is 33%. Bars span the seeds, which also choose what is held out.",
    "Balanced accuracy of every learner on five rungs, from overlapping windows to an unseen rig.",
)

# %% [markdown]
# ## From machine to machine
#
# Windows of one recording are not independent witnesses, so we also count recordings, each named by
# its windows' vote.

# %% tags=["figure"]
transfer = Published("transfer")
for column, i in (("right", 0), ("of", 1)):
    transfer.runs[column] = [
        sum(n[i] for n in each.values())
        for each in transfer.runs["recordings_right"]
    ]
columns = {
    "balanced_accuracy": "Balanced accuracy (%)",
    "right": "Recordings right",
    "of": "of",
}
transfer.table(["name", "method"], columns, "Fault location.")

# %% [markdown]
# Read those rows with care.
#
# - **Ball faults mostly show no line** in these CWRU recordings. The last three cases have no
#   healthy class, since CWRU has one healthy bearing. There, `envelope` in effect answers "ball"
#   when it finds no race fault. It could not tell those recordings from healthy ones.
# - CWRU's 0.014 inch outer race recording shows no line either, and is missed.
# - The self-built rig's healthy bearing shows weak lines at the outer race order in its 1200 rpm
#   file, and is mistaken there. Its 600 and 900 rpm files have lines at the same frequencies in
#   hertz, and the same level. All three seem to have been recorded at one speed.
# - The features were designed on the simulator and CWRU. But we tried one other scaling of them,
#   and looked at that healthy bearing, before we kept the plain one. So the HIT-SM rows are not a
#   wholly blind test.
#
# ## Take-aways
#
# - A score means as much as its split holds out.
# - What carries over to another machine is physics, and it helps to build that in.
#
# ## Exercises
#
# **Predict.** At 900 rpm, at what frequency in hertz does an outer race defect of a 6205 bearing
# (order 3.5848) show?

# %% tags=["exercise"]
prediction = None

# %% tags=["solution"]
prediction = 3.5848 * 900 / 60

# %% tags=["check"]
assert abs(prediction - outer.orders["bpfo"] * 15) < 0.5

# %% [markdown]
# **Implement.** Write balanced accuracy, in percent.


# %% tags=["exercise"]
def balanced(truth, answers): ...


# %% tags=["solution"]
def balanced(truth, answers):
    return 100 * np.mean(
        [np.mean(answers[truth == label] == label) for label in set(truth)]
    )


# %% tags=["check"]
assert balanced(np.array(["ok", "ok", "ok", "bad"]), np.array(["ok"] * 4)) == 50

# %% [markdown]
# **Investigate.** How well must the speed be known? Compute the simulated defect's outer race
# strength when the stated rpm is 0, 1, 3 and 10 percent too high.

# %% tags=["exercise"]
by_error = {}

# %% tags=["solution"]
for error in (0, 1, 3, 10):
    by_error[error] = fault_strengths(
        outer.signal, replace(outer, rpm=15 * (100 + error))
    )[0]
table(
    {"Strength": by_error},
    "Simulated data. Beyond the slip that is searched, the line is lost.",
    2,
)

# %% tags=["check"]
assert by_error[0] > by_error[10]
