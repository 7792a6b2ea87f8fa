# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Continual learning for machine fault diagnosis
#
# A damaged bearing or motor shakes in its own way, long before it stops a plant. A model can learn to
# name the fault from that vibration. But faults turn up one at a time, over years, and a neural network
# that is simply trained on each new one *forgets the old ones*. [Continual
# learning](glossary.md#continual-learning) is the study of how to go on learning without that loss, and
# without keeping all the old data.
#
# This book teaches it on real recordings, to students and to vibration engineers. It builds two published
# methods step by step, tests their claims, and asks what it takes to work on a machine of your own. Every
# chapter is a notebook that you can [run again](rerunning.md) on a laptop, with other settings or your own
# recordings.

# %%
import numpy as np

from faultcl_lib import compare
from faultcl_lib.experiments.ledger import claims
from faultcl_lib.experiments.ledger.verdicts import judge
from faultcl_lib.plots.style import figure, legend_below, looks
from faultcl_lib.publish.display import say
from faultcl_lib.publish.ledger import in_words
from faultcl_lib.publish.results import Published


def forgetting(runs):
    fig, ax = figure(height=3.3)
    words = {
        "mcil": ("MCIL, which also keeps a short\npiece of each old state", (0, -18), "top"),
        "finetune": ("Trained on each\nnew state alone", (0, 20), "bottom"),
    }
    for method, look in looks(list(words)).items():
        curves = np.array(runs.loc[runs["name"] == method, "seen_accuracy"].tolist())
        known = 2 + np.arange(curves.shape[1])  # two states at first, then one a task
        ax.fill_between(known, curves.min(0), curves.max(0), color=look["color"], alpha=0.2, lw=0)
        ax.plot(known, curves.mean(axis=0), lw=2, **look)
        text, offset, side = words[method]
        end = known[-1], curves[:, -1].mean()
        ax.annotate(text, end, offset, textcoords="offset points", ha="right", va=side)
    ax.set(xlabel="Bearing states taught so far, one after another", ylim=(0, 104))
    ax.set_ylabel("Named correctly, of all so far (%)")
    ax.grid(axis="y", color="0.9")
    return fig


landing = Published("landing")
landing.show(
    forgetting,
    "One network learns ten states of a bearing: healthy, and nine kinds of damage. Lines are means, and bands span the runs.",
    "As more bearing states are taught, a network trained on each new one alone names ever fewer correctly, while MCIL stays near 100%.",
)
plain, kept = (landing.mean("balanced_accuracy", name=name) for name in ("finetune", "mcil"))
say(
    f"Follow the grey line. After ten states, the network is right on **{plain:.0f}%** of its tests, where "
    "always answering with the newest state would give 10%. The blue line is the same network, trained "
    "for as long. It also practises on one short piece of each old recording, and answers by comparing "
    f"with those pieces. It ends at **{kept:.0f}%**."
)

# %% [markdown]
# ## Where to start
#
# | You are | Read |
# |---|---|
# | a student of machine learning | [how a bearing sounds](primer_bearings.ipynb), then [chapter 0](../notebooks/00_forgetting.ipynb) onwards |
# | a vibration engineer | [how a network learns](primer_learning.ipynb), then chapters [10](../notebooks/10_transfer.ipynb) and [11](../notebooks/11_recordings.ipynb) |
# | a researcher with a new method | the [families of methods](../notebooks/13_families.ipynb), then [writing your own](../notebooks/14_own_method.ipynb) and [the benchmark](../notebooks/15_benchmark.ipynb) |
# | a lecturer | [the page for instructors](instructors.md) |
# | in a hurry | [which method when](choosing.md) |
#
# Terms are explained where they first appear, and link to the [glossary](glossary.md).
#
# ## The two papers
#
# Two things change in a plant, and the book takes one paper for each.
#
# **New faults.** [MCIL](glossary.md#mcil), multiclass incremental learning, is the blue line above. It
# stores a few [windows](glossary.md#window) of each fault, which are pieces of a recording about a tenth of
# a second long. Its paper tests it on the public bearing recordings of Case Western Reserve University
# ([CWRU](glossary.md#cwru)), at a load of 1 horsepower (hp). [Chapter 5](../notebooks/05_mcil.ipynb) builds it.
#
# **New speeds and loads.** [R-REMIND](glossary.md#r-remind), repeated replay using memory indexing, meets
# the same faults on a machine that is run differently. It stores compressed summaries of old windows in a
# [buffer](glossary.md#buffer), and practises on those. Its paper's recordings were not on hand, so we use
# those of the Harbin Institute of Technology ([HIT-SM](glossary.md#hit-sm)): two test machines, each at
# three speeds. [Chapter 3](../notebooks/03_rremind.ipynb) builds it.
#
# ## What we found
#
# Accuracies here are averaged over the stages of learning, where the figure above ended on the last. The first
# two answers train and test as MCIL's paper does, and the others in this book's quicker and stricter way. The [ledger](ledger.ipynb) goes through all the
# papers' claims, and gives a verdict only where we could use a paper's own data and training schedule.

# %%
say(f"**Is one stored window a fault enough for MCIL?** {in_words(judge(claims.ONE_EXEMPLAR))}")
say(
    "**Does MCIL withstand noise that it was not trained with?** Its paper tests at a "
    "[signal-to-noise ratio](glossary.md#snr) of 5, which can be read in several ways. "
    f"{in_words(judge(claims.NOISE))} The answer also depends on where our network's filters start, "
    "which the paper does not say: see [chapter 6](../notebooks/06_noise.ipynb)."
)
buffer = Published("buffer")
rremind, frozen = (buffer.mean(name=name) for name in ("rremind", "rremind, extractor frozen"))
say(
    f"**Does R-REMIND's buffer prevent forgetting?** On HIT-SM's three speeds it has {rremind:.1f}%, and "
    f"the same network with no buffer {buffer.mean(name='finetune'):.1f}%. The buffer trains only the last "
    "layers, and cannot protect the first. With those held still after the first speed, and nothing else "
    f"changed, it has {frozen:.1f}%. These runs are far shorter than its paper's."
)
spectral = Published("spectral_streams", dataset="cwru", noise="white")
network = Published("noise_networks", dataset="cwru", noise="white")
say(
    "**Is a network needed?** Our `spectral` learner keeps only running statistics of each window's "
    f"[spectrum](glossary.md#spectrum), its power at each frequency. On CWRU it has {spectral.mean():.1f}%, "
    f"and MCIL with five windows a fault {network.mean():.1f}%. With noise as strong as the signal they have "
    f"{spectral.mean('0 dB'):.1f}% and {network.mean('0 dB'):.1f}%. Here both were trained with the same "
    "levels of noise."
)
tracks = compare().by_seed().mean()
say(
    "**And at a load or speed that was never taught?** Then nothing scores 100. Over six such tests, "
    f"`spectral` has {tracks['spectral (defaults)']:.1f}% and MCIL {tracks['mcil']:.1f}%. "
    "[Chapter 15](../notebooks/15_benchmark.ipynb) ranks every method there, and can rank yours."
)

# %% [markdown]
# **Do such scores carry to another machine?** All those tests are made on the very recordings that were
# learned: at best on other moments of them, which is a [blocked split](glossary.md#blocked-split). A model can pass by
# recognising the recording, without knowing anything of the fault. So we also trained on one of HIT-SM's
# machines and tested on the other.


# %%
def two_tests(runs):
    tests = {"blocked": "The recordings that\nit learned from", "unseen rig": "Another machine"}
    fig, ax = figure(height=3.3)
    for place, (method, look) in enumerate(looks(list(learners)).items()):
        own = runs[runs["method"] == method].groupby("name")["balanced_accuracy"]
        mean, low, high = (own.agg(how)[list(tests)] for how in ("mean", "min", "max"))
        x = np.arange(2) + 0.2 * (place - 1.5)
        ax.bar(x, mean, 0.18, color=look["color"], alpha=0.45)
        ax.errorbar(x, mean, [mean - low, high - mean], ls="none", label=learners[method], **look)
    ax.axhline(100 / 3, color="k", ls="--", lw=1)
    ax.set_xticks(range(2), list(tests.values()))
    ax.set(ylabel="Named correctly (%)", ylim=(0, 104))
    legend_below(fig, ax, 4)
    return fig


learners = {"rremind": "R-REMIND", "mcil": "MCIL", "spectral": "spectral", "envelope": "envelope"}
ladder = Published("ladder_networks", "ladder_fixed")
ladder.runs = ladder.runs[
    ladder.runs["method"].isin(learners) & ladder.runs["name"].isin(["blocked", "unseen rig"])
]
ladder.show(
    two_tests,
    "Is the bearing healthy, or damaged on its inner or outer ring? Each answer counts equally, so guessing gives the dashed line. Whiskers span the runs. R-REMIND and MCIL share one small network here, and the other two have none.",
    "All four learners score well on the recordings that they learned from. On another machine only the envelope learner does.",
)
elsewhere = {m: ladder.mean("balanced_accuracy", method=m, name="unseen rig") for m in learners}
envelope = elsewhere.pop("envelope")
say(
    "Compare each learner with itself, from left to right. On the other machine the first three fall to "
    f"between {min(elsewhere.values()):.0f}% and {max(elsewhere.values()):.0f}%. `envelope` has "
    f"{envelope:.0f}%, but it is given more: the shaft's speed, the bearing's dimensions and longer "
    "windows. From those it knows how often a defect must be struck, and listens for that rhythm. "
    "[Chapter 10](../notebooks/10_transfer.ipynb) explains it."
)

# %% [markdown]
# ## Where the numbers come from
#
# Every number in the book is computed, and each caption says how. A [live run](glossary.md#live-run) was made
# when these pages were built. [Published runs](glossary.md#published-run), as on this page, take longer and ship
# with the book. They are repeated with several [seeds](glossary.md#seed), which fix the random choices. The
# [profile](glossary.md#profile) is the size of a run: `quick` suits a laptop, and `paper` follows the papers.
