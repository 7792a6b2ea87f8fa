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
# [MCIL](glossary.md#mcil) learns new faults one by one, and [R-REMIND](glossary.md#r-remind) new
# operating conditions. We set each claim of their papers against our own runs, on public recordings
# such as [CWRU](glossary.md#cwru)'s and [HIT-SM](glossary.md#hit-sm). These five matter most.

# %%
from faultcl_lib.experiments.ledger import claims
from faultcl_lib.experiments.ledger.evidence import all_runs, sweeps_not_run
from faultcl_lib.experiments.ledger.verdicts import judge
from faultcl_lib.publish.display import say
from faultcl_lib.publish.ledger import in_words
from faultcl_lib.publish.ledger_rows import show_rows
from faultcl_lib.publish.results import Published

runs = all_runs()
SHORT = {"holds": "Yes.", "does not hold": "No.", "no difference that matters": "Hardly."}


def answer(question, claim, chapter):
    link = f"[Chapter&nbsp;{int(chapter[:2])}](../notebooks/{chapter}.ipynb)"
    ruling = judge(claim, runs)
    short = SHORT.get(ruling.words, "Not settled.")
    say(f"**{question} {short}** {in_words(ruling)} {link}")


answer("Can MCIL remember a fault from one stored window?", claims.ONE_EXEMPLAR, "05_mcil")
answer("Is it then far ahead of plain retraining?", claims.ONE_EXEMPLAR_LEAD, "05_mcil")
answer("Does our reconstruction of MCIL stay accurate in heavy noise?", claims.NOISE, "06_noise")
answer("Does R-REMIND gain from its replay buffer?", claims.BUFFER_HELPS, "03_rremind")
answer("Does its network beat a plain one?", claims.NETWORK_HELPS, "02_inception")

groups = (claims.MCIL_CWRU, claims.MCIL_MOTORS, claims.RREMIND)
bearings, motors, rremind = ([judge(claim, runs) for claim in group] for group in groups)
every = bearings + motors + rremind
say(
    f"A verdict needs the paper's own data and training schedule, and **{sum(r.is_verdict for r in every)} "
    f"of the {len(every)} claims** have such runs so far. The others rest on other data or a shorter "
    "schedule, and neither confirm nor refute a paper. [Some runs are not made yet](#runs-not-made-yet)."
)

# %% [markdown]
# ## How to read a row
#
# *Ours* is a mean over [seeds](glossary.md#seed), with its 95% [confidence
# interval](glossary.md#confidence-interval). Where a claim compares two methods, it is their
# difference in percentage points. The claim says that this figure lies above a *bound*. A filled
# badge is a verdict; a dashed one is not.
#
# | The interval lies | Verdict | On other data or schedules |
# |---|---|---|
# | above the bound | holds | agrees |
# | below it | does not hold | disagrees |
# | within half a point of zero | no difference that matters | near zero |
# | across the bound | inconclusive | unclear |
#
# Where a paper leaves something unsaid, there are several *readings* of its experiment. A row gives
# the kindest one, and opens to show the rest. [The rule in full](#the-rule) follows the rows.
#
# ## MCIL on bearings
#
# The paper uses [CWRU](glossary.md#cwru) at a load of 1 hp. "It" is the full method: it learns the
# faults over eight phases, keeps five [exemplars](glossary.md#exemplar) of each unless the row says
# otherwise, chooses them by [herding](glossary.md#herding), and answers by [nearest
# centroid](glossary.md#nearest-centroid). The [head](glossary.md#head) is the network's own output
# layer. *FT+R* is plain retraining: [fine-tuning](glossary.md#fine-tuning) with random exemplars,
# answering by the head. [SNR](glossary.md#snr) is the signal-to-noise ratio of the test windows.

# %%
show_rows(bearings)

# %% [markdown]
# ## MCIL on motors
#
# We found no source for the paper's motor recordings, [AMCF](glossary.md#amcf), so these rows can
# have no verdict. [UOEMD](glossary.md#uoemd) also has eight states of induction motors. On the
# paper's schedule, with five exemplars or more, every method scores near 100% on its clean windows, so
# no lead there can be large.

# %%
show_rows(motors)

# %% [markdown]
# ## R-REMIND
#
# The paper trains on [Paderborn](glossary.md#paderborn) for 300 epochs; its three tasks differ
# mildly, in load. CWRU's three loads are a change of that kind. [HIT-SM](glossary.md#hit-sm)'s speeds
# differ twofold, which leaves far more to forget. A row gives both, since they can point different
# ways; its badge is for the first. On CWRU every variant scores near 100%, so no lead there can be large.
#
# "It" is the full model, and most rows compare it with a copy in which one part is changed. IR-A and
# IR-B are its two kinds of [Inception module](glossary.md#inception-module), and a CNN is a plain
# convolutional network. Forgetting is measured as [backward transfer](glossary.md#backward-transfer),
# so a higher figure is better.

# %%
show_rows(rremind)

# %% [markdown]
# ## The rule
#
# The rulings are computed from the [published runs](glossary.md#published-run), so they are the same
# in every build. Each row takes the runs that come nearest to the paper: first those on its
# schedule, then those on the nearest data. If these give no verdict, the best runs on each other
# dataset stand beside them. A run is judged by the settings and the checksum of the samples that it
# recorded, whatever its sweep is called. The same bearings at another load are other data.
#
# We take one value a seed: the figure itself, or the difference between two runs with that seed. The
# interval is Student's, and needs three seeds; that of an accuracy is cut off at 100. The bound is the
# paper's "above" or "at least". For a plain figure it is a little lower, and for a plain lead zero.
# It is the same on any data. A difference near zero still contradicts a claim of a large one.
#
# A claim holds if it holds under any reading. It does not hold only if every reading has been run
# and fails. That favours the papers, as does leaving the intervals uncorrected for the number of
# readings; nor are they corrected for the number of rows. "No difference that matters" speaks only of
# the readings that were run, which each row counts.
#
# | Left unsaid | Readings |
# |---|---|
# | Are windows [standardised](glossary.md#standardise)? | Yes, as elsewhere in this book; or no |
# | MCIL: are [embeddings](glossary.md#embedding) scaled before the nearest centroid is found? | Plain; or to unit length |
# | MCIL: where do the Sinc filters' bands start? | With equal widths; or on the mel scale, as in the original SincNet |
# | MCIL: what is "SNR = 5"? | 5 [dB](glossary.md#decibel); a ratio of powers (7 dB); or of amplitudes (14 dB) |
# | MCIL: whose power is the noise scaled to? | Each window's; or the whole test set's |
# | R-REMIND: how much is replayed? | Half a batch, as in its Table 3; or a whole one, as in its text |
#
# ## What still differs from the papers
#
# - **Equalised batches.** An epoch is cut into batches of nearly equal size, none larger than the
#   paper's, so that no last batch of one window breaks batch norm.
# - **Adam is reset at each task**, and starts again at the full learning rate. Neither paper says
#   whether it carries its state over.
# - **The codebooks** are fitted once, on at most 16,384 vectors of the first task, by 12 rounds of
#   k-means in which centroids are added where the error is largest. The paper does not say how it
#   fits them, nor what it quantises: we code each position of the feature map.
# - **`remind`**, our variant with a frozen extractor, trains on a new task's features as they are.
#   The original REMIND quantises those too. No claim here rests on it.
# - **MCIL's network** is a reconstruction with the paper's number of parameters, and the sizes of
#   R-REMIND's plain CNN are ours. We start MCIL with two classes, on windows of 1,024 samples at 12 kHz.
# - **Other starts for the Sinc filters' bands** than those two are possible. The start matters under
#   noise, as [chapter 6](../notebooks/06_noise.ipynb) shows, so the noise rows speak of our network alone.
# - **The healthy recordings at 1 and 2 hp** are a third party's copies of CWRU's, already brought from
#   48 to 12 kHz. From the originals, faultcl resamples with another filter. The faulty ones are originals.
# - **Table 4's rows** are scored on validation windows, since they choose settings.
# - **Precision.** A run that trained in bfloat16 says so.
#
# One thing is the same on purpose. Both papers use a [random split](glossary.md#random-split), in
# which test windows overlap training windows, and so do all the rows. Here are the headlines with the
# [blocked split](glossary.md#blocked-split), which has no overlap, and our own quick schedule.

# %%
Published("mcil_quick").table(["kept"], {"mean_accuracy": "Accuracy"}, "MCIL, by exemplars kept.")
Published("buffer", name="rremind").table(
    ["name"], {"mean_accuracy": "Accuracy", "bwt": "Backward transfer"}, "R-REMIND."
)

# %% [markdown]
# ## Runs not made yet

# %%
WAITING = {
    "mcil_1hp": "MCIL on CWRU at 1 hp, on the paper's schedule",
    "mcil_motors": "MCIL on UOEMD, on the paper's schedule",
    "rremind_300": "R-REMIND on HIT-SM, on the paper's schedule",
    "table6_300": "R-REMIND's Table 6 on HIT-SM, on the paper's schedule, which takes a GPU",
    "table6_loads": "R-REMIND's Table 6 on CWRU's loads",
    "exact": "R-REMIND's Table 6 on Paderborn, which takes a GPU",
}
for start, title in WAITING.items():
    if names := [f"`{name}`" for name in sweeps_not_run() if name.startswith(start)]:
        say(f"**{title}:** {', '.join(names)}.")
if not sweeps_not_run():
    say("None: every sweep of the two papers is published.")

# %% [markdown]
# ## Make or repeat a run
#
# Each row names its [sweeps](glossary.md#sweep), which are files in `book/sweeps`. This runs one, and
# the next build takes up its results:
#
# ```
# faultcl sweep book/sweeps/mcil_motors_herding1.toml --out book/results
# ```
#
# The sweeps at 1 hp and on CWRU's loads read a manifest of files in `../shared/data`, beside the
# checkout, with the copies named above. To use CWRU's own files, which are downloaded for you, save
# the sweep under a new name that begins with `mcil_` or `table6`, and replace its dataset as its
# comment says: `dataset = "cwru"` and `load_hp = 1`. Each seed then draws the same windows of the
# faulty recordings.
