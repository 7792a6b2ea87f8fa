# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do the papers hold?
#
# One row for each claim that has a number or a comparison. The verdicts are computed from the
# published runs in `book/results`, so they are the same in every build. All use the papers' own
# split, in which test windows overlap training windows.
#
# ## The rule
#
# We take one value a seed: the figure itself or, for a comparison, the difference between two runs
# with the same seed. *Ours* is their mean ± standard deviation, and Student's 95% interval for the
# mean.
#
# | Verdict | When |
# |---|---|
# | holds | the interval lies above the claim's bound |
# | does not hold | it lies below |
# | inconclusive | it contains the bound, or there are fewer than three seeds |
# | not testable here | the claim is a size, and we have only stand-in data |
# | not run yet | the sweep that would decide it has no published runs |
#
# The bound is the paper's "above" or "at least"; for a plain figure, a little under it; for a lead,
# zero. On stand-in data we judge only the direction of a difference. The intervals are not
# corrected for the number of rows.

# %%
import pandas as pd

from faultcl_lib.experiments.ledger import claims
from faultcl_lib.experiments.ledger.verdicts import judge
from faultcl_lib.publish.display import literal, say, table
from faultcl_lib.publish.results import Published


def ledger(some):
    rows = pd.DataFrame(map(judge, some))
    keys = {runs: chr(ord("A") + i) for i, runs in enumerate(rows["Runs"].unique())}
    counts = rows["Verdict"].value_counts().items()
    say(f"**{len(rows)} claims.** " + " ".join(f"{name.capitalize()}: {n}." for name, n in counts))
    rows["Runs"] = rows["Runs"].map(keys)
    table(rows[["Claim", "Verdict", "Paper", "Ours", "Runs"]], index=False)
    for runs, key in keys.items():
        say(f"**{key}**: {literal(runs)}.")


# %% [markdown]
# ## R-REMIND
#
# The paper trains on Paderborn for 300 epochs, ten times over. We have HIT-SM, with the same three
# labels under three speeds, and a far shorter schedule. Its speeds differ twofold, where the paper's
# three tasks share one speed, so there is likely more to forget. [One longer
# run](rremind_tables.ipynb) checks the schedule.

# %%
ledger(claims.RREMIND)
blocked = Published("buffer", name="rremind")
blocked.table(
    ["name"], {"mean_accuracy": "Acc", "bwt": "BWT"}, "The headline with the blocked split."
)

# %% [markdown]
# ## MCIL on CWRU
#
# The paper uses the 1 hp recordings, and we the 0 hp ones of the same bearings on the same rig. We
# count that as its own data. Unless a row says otherwise, it is about the full method, FT+NCC+H,
# over eight phases. FT+R is the head with random exemplars.

# %%
ledger(claims.MCIL_CWRU)
blocked = Published("mcil_noise_causes")
blocked.runs = blocked.runs[blocked.runs["standardise"] & ~blocked.runs["augment_snr_db"].map(bool)]
blocked.table(
    ["name"],
    {"mean_accuracy": "Clean", "5 dB": "5 dB"},
    "Five exemplars, with the blocked split beside the paper's.",
)
quick = Published("mcil_quick")
quick.table(["kept"], {"mean_accuracy": "Clean"}, "The blocked split, with our quick recipe.")

# %% [markdown]
# ## MCIL on motors
#
# The paper's AMCF dataset is not public. UOEMD also has eight states of induction motors. These
# runs have a short schedule, which hurts the head more than nearest centroids. On CWRU the lead
# over FT+R with five exemplars is there on that schedule and gone on the paper's, so trust those
# rows little.

# %%
ledger(claims.MCIL_MOTORS)

# %% [markdown]
# ## Repeat a row
#
# The letter under *Runs* names a sweep. This repeats it, and the next build takes up its results:
#
# ```
# faultcl sweep book/sweeps/table6.toml --out book/results
# ```
#
# `exact_paderborn.toml` and `exact_cwru.toml` hold the papers' exact protocols, for a reader with
# the data and a GPU. Their results take precedence here. Neither has been run.
