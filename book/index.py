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
# Machines develop new faults and run at new speeds. A model that is simply trained on the new data
# forgets the old. This book teaches two published remedies, R-REMIND and MCIL, tests them on real
# recordings, and then goes further. Every chapter is a notebook that you can [run
# again](rerunning.md), with other settings or your own recordings.

# %%
from faultcl_lib.plots.results import spread
from faultcl_lib.publish.display import say
from faultcl_lib.publish.results import Published

ladder = Published("ladder_networks", "ladder_fixed")
ladder.runs = ladder.runs[
    ladder.runs["method"].isin(["finetune", "rremind", "mcil", "spectral", "envelope"])
]
ladder.show(
    lambda runs: spread(
        runs, "balanced_accuracy", "name", "method", ("Balanced accuracy (%)", "Tested on")
    ),
    "Healthy, inner or outer race, after learning a stream of speeds. Chance is 33%; bars span the seeds. The first three learners all use a small CNN here; envelope is also told the speed and the geometry.",
    "Most learners score well on the recordings that they trained on and near chance on another rig; the envelope learner stays high.",
)

# %% [markdown]
# ## What we found

# %%
buffer, transfer = Published("buffer"), Published("transfer", method="envelope")
mcil, noise = Published("mcil_cwru", exemplars=1, selection="herding"), Published("mcil_noise")
spectral = Published("spectral_streams", dataset="cwru", noise="white")
say(
    f"**MCIL remembers with one window a fault**: {mcil.mean(classifier='ncc'):.1f}% on CWRU. Its "
    f"robustness to noise did not reproduce: {noise.mean('5 dB', classifier='ncc'):.0f}% at 5 dB, "
    "where it reports above 94%."
)
say(
    f"**R-REMIND's buffer cannot reach the layers that forget.** On HIT-SM it has "
    f"{buffer.mean(name='rremind'):.1f}%, against {buffer.mean(name='finetune'):.1f}% with no buffer. "
    f"Replaying raw windows gives {buffer.mean(name='replay'):.1f}%, and on MCIL's network "
    f"{buffer.mean(name='replay, SincNet, 100 windows'):.1f}%."
)
say(
    f"**A learner with no network does better than both**: {buffer.mean(name='spectral'):.1f}% on "
    f"HIT-SM, and {spectral.mean('0 dB'):.1f}% on CWRU with noise as strong as the signal."
)
say(
    "**All of those learn the recording more than the fault**, and fail on another rig. Features "
    f"from the bearing's geometry carry over: {transfer.mean('balanced_accuracy', name='CWRU to HIT-SM'):.0f}% "
    "from CWRU to HIT-SM."
)

# %% [markdown]
# These are means of five published runs on real recordings. The [ledger](ledger.ipynb) rules on
# each of the papers' claims.
#
# ## Where to start
#
# | You are | Read |
# |---|---|
# | a student of machine learning | [how a bearing sounds](primer_bearings.ipynb), then [chapter 0](../notebooks/00_forgetting.ipynb) onwards |
# | a vibration engineer | [how a network learns](primer_learning.md), then chapters [10](../notebooks/10_transfer.ipynb) and [11](../notebooks/11_recordings.ipynb) |
# | a lecturer | [the page for instructors](instructors.md) |
# | in a hurry | [which method when](choosing.md) |
#
# Each caption says whether it shows a *live run*, made by this build with one seed, or *published
# runs*, which ship with the book.
