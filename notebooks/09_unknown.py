# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 9. Faults never seen
#
# Both papers assume that somebody notices a new fault and labels it. But a classifier always gives
# one of the answers that it knows. How does anyone find out that there is something to learn?
#
# **You will learn** to score novelty, to set a threshold without any example of the unknown, and to
# close the loop: monitor, flag, label, learn, recognise.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np
from sklearn.metrics import roc_auc_score

from faultcl_lib.learners import make_learner
from faultcl_lib.plots.style import figure, legend_below
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import literal, say, table
from faultcl_lib.publish.results import Published

book = Chapter("cwru", dataset, profile, seed, settings)
book.base["scenario"] = "class"

# %% [markdown]
# ## The failure
#
# Learn every task of a class stream but the last. The last one plays the fault that nobody has
# seen.

# %%
stream = book.stream("spectral")
*earlier, new = stream.tasks
known, held_out = (
    stream.windows(part, len(earlier)) for part in ("test", "validation")
)

learner = make_learner(book.settings("spectral"))
for task in earlier:
    learner.learn(task.train)
guess = learner.predict(new.test)

# %% tags=["prose"]
names, counts = np.unique(guess.nearest, return_counts=True)
say(
    f"Shown {literal(new.name)}, the model mostly answers {literal(names[counts.argmax()])}, with a "
    f"mean probability of **{guess.probabilities.max(axis=1).mean():.0%}**."
)

# %% [markdown]
# Those probabilities compare the known classes with one another. A point can be far from all of
# them and still much nearer to one.
#
# ## Monitor and flag
#
# The *novelty score* is the distance that the probabilities throw away, $\min_c d_c(x)$. We have no
# unknown faults to tune a threshold on, and need none. Take known windows that were not trained on,
# and allow one false alarm in 200.

# %%
threshold = np.quantile(learner.predict(held_out).novelty, 0.995)

assert np.isclose(threshold, learner.calibrate(held_out).threshold)
before = [learner.predict(windows) for windows in (known, new.test)]

# %% [markdown]
# ## Label, learn, recognise
#
# An engineer inspects the machine and names the fault. The learner takes it as one more task, and
# the threshold is set again.

# %%
learner.learn(new.train).calibrate(stream.windows("validation"))
after = [learner.predict(windows) for windows in (known, new.test)]

# %% tags=["figure"]
fig, axes = figure(2, 1, 4.2, sharex=True, sharey=True)
for ax, title, (old, fault) in zip(
    axes, ("Before learning it", "After"), (before, after), strict=True
):
    ax.plot(old.novelty, ".", ms=3, label="known states")
    ax.plot(
        len(known) + np.arange(len(new.test)),
        fault.novelty,
        "x",
        ms=3,
        label=new.name,
    )
    ax.axhline(old.threshold, color="k", ls="--", lw=1, label="threshold")
    ax.set(title=title, ylabel="Novelty (distance)")
axes[1].set_xlabel("Test window")
legend_below(fig, axes[0])
book.show(
    fig,
    "The monitor's view, before and after the new fault is learned.",
    "Novelty of known windows and of the new fault against a threshold, before and after learning.",
)

# %% tags=["prose"]
say(
    f"Before, **{before[1].flagged.mean():.0%}** of the new fault's windows were answered `unknown`, "
    f"and {before[0].flagged.mean():.1%} of the known ones. Afterwards "
    f"**{np.mean(after[1].answer == new.test.labels):.0%}** of them are named rightly."
)

# %% [markdown]
# ## Every learner has a score
#
# A network with a memory uses the distance to the nearest centroid of what it remembers. One
# without uses its largest output, negated. The area under the ROC curve (AUROC) is the chance that
# a new window scores higher than a known one: 1 is perfect, and 0.5 is a coin.

# %%
is_new = np.repeat([False, True], [len(known), len(new.test)])
scores = {"spectral": np.concatenate([each.novelty for each in before])}
for method in ("mcil", "finetune"):
    network = book.learners(method)[-2]
    scores[method] = np.concatenate(
        [network.predict(w).novelty for w in (known, new.test)]
    )
table(
    {"AUROC": {name: roc_auc_score(is_new, s) for name, s in scores.items()}},
    book.made_by,
    3,
)

# %% [markdown]
# One left-out class is an anecdote. The published runs leave out each class in turn.

# %% tags=["figure"]
left_out = Published("spectral_unknown")
left_out.runs["auroc"] *= 100
columns = {
    "auroc": "AUROC (%)",
    "known_flagged": "Known flagged (%)",
    "unknown_flagged": "Unknown flagged (%)",
}
left_out.table(["dataset"], columns, "spectral, over all left-out classes.")

# %% [markdown]
# HIT-SM is the hardest, since its classes are three sizes of the same two faults.
#
# This threshold also fires on a *known* fault at a new speed, which is just as far from the means.
# [Chapter 11](11_recordings.ipynb) deals with that.
#
# ## Take-aways
#
# - A class probability is not a confidence that the class is known.
# - Set a threshold on held-out known data, and check its false alarms on other known data.
#
# ## Exercises
#
# **Predict.** A monitor scores one window a second and falsely flags one in 200. How many false
# flags is that in a day?

# %% tags=["exercise"]
prediction = None

# %% tags=["solution"]
prediction = 24 * 3600 / 200  # which is why a verdict should rest on many windows

# %% tags=["check"]
assert prediction * 200 == 86_400

# %% [markdown]
# **Implement.** Compute AUROC from its definition, given the scores of known and of new windows.


# %% tags=["exercise"]
def auroc(known_scores, new_scores): ...


# %% tags=["solution"]
def auroc(known_scores, new_scores):
    gaps = new_scores[:, None] - known_scores
    return np.mean(gaps > 0) + np.mean(gaps == 0) / 2


# %% tags=["check"]
assert np.isclose(
    auroc(scores["mcil"][~is_new], scores["mcil"][is_new]),
    roc_auc_score(is_new, scores["mcil"]),
)

# %% [markdown]
# **Investigate.** Why held-out windows? Set the threshold on the training windows instead, and
# measure the percentage of all test windows that it flags.

# %% tags=["exercise"]
flagged_percent = None

# %% tags=["solution"]
flagged_percent = (
    100
    * learner.calibrate(stream.windows("train"))
    .predict(stream.windows("test"))
    .flagged.mean()
)
say(
    f"{flagged_percent:.1f}%, where 0.5% was meant. The means were fitted to the training windows."
)

# %% tags=["check"]
assert 0 <= flagged_percent <= 100
