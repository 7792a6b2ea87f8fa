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
# Every chapter so far began when a new fault arrived, neatly labelled. In a plant nothing arrives
# labelled. The machine starts to vibrate in a new way, and the model, which can only give the answers that
# it knows, gives one of those. Somebody has to notice first. How does anyone find out that there is
# something to learn?
#
# **You will learn** to score how strange a signal is, to set an alarm without a single example of what it
# should catch, and to measure that alarm. Then we close the loop: monitor, flag, label, learn, recognise.
# Neither of this book's two papers takes this step.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
unknown = ""  # the label to hide; by default, the last in the seed's order
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve

from faultcl_lib import make_learner, make_settings, make_stream, snapshots
from faultcl_lib.data.noise import Noise
from faultcl_lib.data.windows import Windows
from faultcl_lib.plots.style import figure, legend_below, looks
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import explore, literal, say, show
from faultcl_lib.publish.exercises import check, expect
from faultcl_lib.publish.results import Published

book = Chapter(
    "cwru",
    dataset,
    profile,
    seed,
    settings,
    methods=["spectral", "mcil", "finetune"],
    fixed=["scenario", "augment_snr_db"],
    defaults={"scenario": "class"},
)

# %% [markdown]
# ## Sure, and wrong
#
# We cannot test on a fault that nobody has recorded, so we pretend. The setting `unknown` hides one
# [label](../book/glossary.md#label) from the [stream](../book/glossary.md#stream) of tasks. We teach all
# the others to `spectral`, the learner of [chapter 8](08_spectral.ipynb), which keeps mean spectra of each
# label and answers with the nearest. Then we show it [windows](../book/glossary.md#window), short pieces
# of signal, of the hidden label.

# %%
if not unknown:
    whole = make_settings("spectral", book.dataset, **book.options("spectral"))
    unknown = [str(make_stream(whole).tasks[-1].train.labels[-1])]


def hiding(method, **changes):
    options = book.options(method, unknown=unknown, **changes)
    return make_settings(method, book.dataset, **options)


run = hiding("spectral")
stream = make_stream(run)
known, new = stream.windows("test"), stream.unknown.test

learner = make_learner(run)
for task in stream.tasks:
    learner.learn(task.train)
guess = learner.predict(new)

# %% tags=["prose"]
hidden = ", ".join(run.unknown)
names, counts = np.unique(guess.nearest, return_counts=True)
say(
    f"The hidden label is **{literal(hidden)}**. The model's commonest answer for it is "
    f"{literal(names[counts.argmax()])}. Every answer is wrong, of course, since the right one is not on "
    "offer. Yet the probability that it gives to its own answer is, on average, "
    f"**{guess.probabilities.max(axis=1).mean():.0%}**."
)

# %% [markdown]
# A probability sounds as if it should warn us, so why can we not rely on it? The learner measures a
# distance $d_c$ from the window to each known label $c$. It turns those into probabilities $p_c$ that fall
# with distance, and divides by their sum so that they add up to 1:
#
# $$p_c = \frac{e^{-d_c^2/2}}{\sum_k e^{-d_k^2/2}} .$$
#
# That division is the [softmax](../book/glossary.md#softmax), which networks use too. Try it on a single
# made-up feature, with label A at 0 and label B at 4.

# %%
feature = np.linspace(-3, 14, 171)
distances = np.abs(feature[:, None] - [0, 4])  # to A and to B
weights = np.exp(-(distances**2) / 2)
probabilities = weights / weights.sum(axis=1, keepdims=True)

# %% tags=["figure"]
fig, (top, bottom) = figure(2, 1, 4.2, sharex=True)
top.plot(feature, 100 * probabilities.max(axis=1), "k")
top.set(ylabel="Probability of\nthe answer (%)", ylim=(45, 104))
bottom.plot(feature, distances.min(axis=1), "k")
bottom.set(xlabel="Feature", ylabel="Distance to the\nnearest label")
for ax in (top, bottom):
    ax.axvspan(-1, 1, color="C0", alpha=0.25, lw=0, label="label A")
    ax.axvspan(3, 5, color="C1", alpha=0.25, lw=0, label="label B")
    ax.axvline(12, color="0.4", ls=":", label="a stranger")
legend_below(fig, top)
show(
    fig,
    "Made-up data: two things that one classifier can say about a window.",
    "The probability stays at 100% far from both labels, while the distance to the nearest keeps growing.",
)

# %% [markdown]
# The stranger at 12 is nowhere near either label. But it is 8 from B and 12 from A, so *if it must be one
# of the two*, it is certainly B. That is all that the upper curve says. It dips only between the labels,
# and is as sure of the stranger as of any real B. The lower curve holds what the division threw away.
#
# ## Monitor and flag
#
# So we take the distance to the nearest known label as a [novelty](../book/glossary.md#novelty) score:
#
# $$\text{novelty}(x) = \min_c d_c(x).$$
#
# For `spectral`, $d_c$ is the [Mahalanobis distance](../book/glossary.md#mahalanobis-distance), which
# counts a gap in units of how much known windows vary in that direction. Do not expect a known window to
# score near zero. It is a little off in each of 279 features, and those add up.
#
# A window is *flagged* when its novelty is above a [threshold](../book/glossary.md#threshold). Where should
# that be? We have no unknown faults to try it on, and we need none, if we ask the other question: how often
# can we bear a [false alarm](../book/glossary.md#false-alarm) on a known state? Say once in 200 windows.
# Then we score many known windows, and put the threshold where 99.5% of them lie below it.
#
# Those must be windows that the learner was not trained on, because its means were fitted to the training
# windows and lie flatteringly close to them. Nor may they be the test windows, with which we will check the
# result. Each task has a third part for such choices, the
# [validation set](../book/glossary.md#validation-set).

# %%
validation = stream.windows("validation")
usual = learner.predict(validation).novelty
threshold = np.quantile(usual, 0.995)

learner.calibrate(validation)  # the library's way to do the same
assert np.isclose(threshold, learner.threshold)
known_before, new_before = learner.predict(known), learner.predict(new)

# %% tags=["figure"]
fig, (top, bottom) = figure(2, 1, 4.2, sharex=True)
edges = np.histogram_bin_edges(np.append(usual, new_before.novelty), 60)
top.hist(usual, edges, color="C0", label="known labels, validation")
bottom.hist(new_before.novelty, edges, color="C1")
top.set_title("Known labels: these set the threshold", loc="left")
bottom.set_title(f"{hidden}: never seen", loc="left")
for ax in (top, bottom):
    ax.axvline(threshold, color="k", ls="--", lw=1)
    ax.set_ylabel("Windows")
    ax.locator_params(axis="y", integer=True)
bottom.set_xlabel("Novelty")
book.show(
    fig,
    "How many windows have each novelty. The dashed line is the threshold.",
    "Two histograms of novelty, for known labels and for the hidden one, with a threshold.",
)

# %% tags=["prose"]
say(
    f"The line, at {threshold:.1f}, was drawn from the upper panel alone. Whatever lies to its right in the "
    f"lower panel is caught: **{new_before.flagged.mean():.0%}** of the hidden label's windows. The price, "
    f"on the known labels' test windows, is **{known_before.flagged.mean():.1%}** false alarms. We aimed at "
    f"0.5%, but the line rests on the highest few of {len(usual):,} scores, so it is only an estimate."
)
alarmed, alarms = np.unique(known.labels[known_before.flagged], return_counts=True)
if alarms.sum() >= 5:
    say(
        f"Of those {alarms.sum()} false alarms, {alarms.max()} are on {literal(alarmed[alarms.argmax()])}. "
        "A recording that changes as it goes can differ between its validation and its test windows."
    )

# %% [markdown]
# ## Label, learn, recognise
#
# A flag does not say what is wrong. It sends an engineer to the machine, who finds the fault and gives it a
# name. Now we are back on familiar ground: the labelled windows are one more
# [task](../book/glossary.md#task). The learner takes it, and we set the threshold again, since what counts
# as usual has changed. From here on a prediction's `answer` is the nearest label, or `unknown` if the
# window is flagged.

# %%
learner.learn(stream.unknown.train)
learner.calibrate(Windows.joined([validation, stream.unknown.validation]))
known_after, new_after = learner.predict(known), learner.predict(new)

# %% tags=["figure"]
fig, axes = figure(2, 1, 4.4, sharex=True, sharey=True)
moments = {
    "Before learning it": (known_before, new_before),
    "After": (known_after, new_after),
}
for ax, (title, (old, fault)) in zip(axes, moments.items(), strict=True):
    ax.plot(old.novelty, ".", ms=3, label="known labels")
    ax.plot(
        len(known) + np.arange(len(new)), fault.novelty, "x", ms=3, label=hidden
    )
    ax.axhline(old.threshold, color="k", ls="--", lw=1, label="threshold")
    ax.set_title(title, loc="left")
    ax.set_ylabel("Novelty")
axes[1].set_xlabel("Test window, one label after another")
legend_below(fig, axes[0])
book.show(
    fig,
    "The monitor's view, before and after the new label is learned.",
    "Novelty of known windows and of the new label against a threshold, before and after learning.",
)

# %% tags=["prose"]
say(
    "Follow the crosses from the upper panel to the lower. They are the same windows, but now they have a "
    f"mean of their own to be near. The share that is flagged goes from {new_before.flagged.mean():.0%} to "
    f"{new_after.flagged.mean():.0%}, and **{np.mean(new_after.answer == new.labels):.0%}** are named "
    f"rightly. Of the old labels' windows, {np.mean(known_before.answer == known.labels):.1%} were named "
    f"rightly before, and {np.mean(known_after.answer == known.labels):.1%} are now."
)

# %% [markdown]
# ## Judging a score without a threshold
#
# Every learner in the library has a novelty score. [MCIL](../book/glossary.md#mcil), the network of
# [chapter 5](05_mcil.ipynb), uses the distance to its nearest
# [centroid](../book/glossary.md#centroid). Plain [fine-tuning](../book/glossary.md#fine-tuning) keeps no
# examples to measure from, so it uses its highest output with the sign turned round: "no label excites me"
# counts as strange. The three scores have different units. How can we compare them?
#
# Imagine sliding the threshold down from very high to very low. At first nothing is flagged, and at last
# everything is. On the way, plot the share of new windows caught against the share of known windows
# flagged. That is the *ROC curve* (the name, receiver operating characteristic, comes from radar). A good
# score catches everything before it raises a false alarm, so its curve hugs the top left corner.
#
# The area under the curve, the [AUROC](../book/glossary.md#auroc), has a simple meaning. Draw one new
# window and one known window at random: it is the chance that the new one scores higher. So 1 is perfect,
# and 0.5 is the toss of a coin. The networks train on clean windows only, so for a fair comparison we take
# away the noisy copies that `spectral` learns from by default.

# %%
learners, scores = {}, {}
for method in ("spectral", "mcil", "finetune"):
    learners[method] = snapshots(hiding(method, augment_snr_db=[]))[-1]
    scores[method] = learners[method].predict(Windows.joined([known, new])).novelty

is_new = np.repeat([False, True], [len(known), len(new)])
areas = {method: roc_auc_score(is_new, score) for method, score in scores.items()}

# %% tags=["figure"]
fig, ax = figure(height=4.4)
ax.plot([0, 100], [0, 100], "k:", lw=1, label="a coin: 0.500")
for method, look in looks(list(scores)).items():
    false_alarms, caught, _ = roc_curve(is_new, scores[method])
    label = f"{method}: {areas[method]:.3f}"
    ax.plot(100 * false_alarms, 100 * caught, markevery=0.15, label=label, **look)
ax.set(xlabel="Known windows flagged (%)", ylabel="New windows flagged (%)")
legend_below(fig, ax, 2)
book.show(
    fig,
    f"ROC curves with {hidden} hidden, and the area under each.",
    "Three ROC curves and the diagonal of a coin toss.",
)

# %% tags=["prose"]
lowest = min(areas, key=areas.get)
if areas[lowest] < 0.4:
    finding = (
        f"The curve of `{lowest}` runs *below* the diagonal, with an area of **{areas[lowest]:.3f}**. That "
        f"is worse than a coin: in {1 - areas[lowest]:.0%} of pairs, it finds the new window *more* familiar "
        "than the known one. It is no slip of a sign, as the scores label by label will show."
    )
else:
    finding = (
        f"The smallest area in this run is that of `{lowest}`, **{areas[lowest]:.3f}**. An area can also fall "
        "far below 0.5, when a new window seems *more* familiar than a known one. The scores label by label "
        "help to see why."
    )
say(
    f"The left edge matters most, since a plant can bear few false alarms. {finding}"
)

# %% tags=["figure"]
every_label = np.append(known.labels, new.labels)
order = [*learners["finetune"].labels, *run.unknown]
frames = {}
for method in reversed(scores):
    fig, ax = figure(height=1.2 + 0.28 * len(order))
    for row, label in enumerate(order):
        own = scores[method][every_label == label]
        colour = "C1" if label in run.unknown else "C0"
        ax.plot(own, np.full(len(own), row), "|", color=colour, alpha=0.5)
    ax.set_yticks(range(len(order)), order)
    ax.invert_yaxis()
    ax.set_xlabel("Novelty: stranger to the right")
    frames[method] = fig
explore(
    frames,
    "Each test window's novelty. The known labels are in the order learned, and the hidden one is last, "
    f"in orange. The slider changes the learner. {book.made_by}",
    "A row of tick marks for each label, at its windows' novelty scores.",
)

# %% tags=["prose"]
tuned = learners["finetune"]
medians = {
    label: np.median(scores["finetune"][every_label == label]) for label in order
}
stranger = sum(medians[label] > medians[order[-1]] for label in tuned.labels)
say(
    f"Start with `finetune`. It gives {np.mean(tuned.classify(known) == tuned.labels[-1]):.0%} of all known "
    f"windows the label that it learned last, {literal(tuned.labels[-1])}. By their middle scores, "
    f"**{stranger} of its {len(tuned.labels)}** known labels look stranger to it than "
    f"{literal(order[-1])}, which it has never seen."
)

# %% [markdown]
# A network that has [forgotten](../book/glossary.md#catastrophic-forgetting) no longer knows what it was
# taught, so its score cannot mean "unlike anything I was taught". It only says how strongly a window excites
# the outputs that were trained last. A new fault may do that more than the old ones, or less, by luck. So
# turning the score round would be no repair: with another hidden label it could point the other way. To
# notice what is new, a learner must remember what is old. Move the slider to the two that try to, and see
# whether the orange row lies to the right of the rest.
#
# ## Every label in turn
#
# One hidden label is an anecdote. These [published runs](../book/glossary.md#published-run), made
# beforehand with `spectral` as it comes, hide each label in turn. They cover the bearings of
# [CWRU](../book/glossary.md#cwru) and [HIT-SM](../book/glossary.md#hit-sm), and the motors of
# [UOEMD](../book/glossary.md#uoemd).

# %% tags=["figure"]
left_out = Published("spectral_unknown")
left_out.runs["auroc"] *= 100
left_out.runs["hidden"] = left_out.runs["unknown"].str[0]
columns = {
    "auroc": "AUROC (%)",
    "known_flagged": "Known flagged (%)",
    "unknown_flagged": "New flagged (%)",
}
left_out.table(["dataset"], columns, "Windows, over all hidden labels and seeds.")

# %% tags=["prose"]
by_label = left_out.runs.groupby(["dataset", "hidden"])[list(columns)].mean()
where, hardest = by_label["unknown_flagged"].idxmin()
area, _, caught = by_label.loc[where, hardest]
say(
    "The false alarms stay near the rate that we chose. The last column varies far more, because a mean "
    f"hides the hard cases. The hardest is {literal(hardest)} of {literal(where)}: its AUROC is "
    f"{area:.0f}%, which sounds good, yet only **{caught:.0f}%** of its windows pass the threshold. An area "
    "counts every threshold, and we can afford only the strictest. HIT-SM's faults are three sizes each of "
    "the same two defects, so a hidden one always has close relatives among the known."
)

# %% [markdown]
# ## Strange is not the same as faulty
#
# A novelty score says "I have not heard this before", and nothing about why. Suppose that a neighbouring
# machine is switched on. We imitate it by adding three steady tones, with a tenth of the signal's power, to
# the test windows of the *known* labels. Nothing about our machine has changed.

# %%
with_neighbour = learner.predict(known.noisy(Noise(10, "tonal")))

# %% tags=["prose"]
say(
    f"The nearest label is right for {np.mean(with_neighbour.nearest == known.labels):.0%} of these "
    f"windows, and **{with_neighbour.flagged.mean():.0%}** of them are flagged, where "
    f"{known_after.flagged.mean():.1%} were without the tones."
)

# %% [markdown]
# Our one false alarm in 200 was a promise about windows like the validation windows, and those came from the
# same recordings as the training windows. A new speed, a new load or a remounted sensor can break it just
# as a neighbour can. That is why the `diagnose` command does not rest on this threshold, and why none of
# these percentages is its score. It judges whole recordings by a rule of its own, which
# [chapter 11](11_recordings.ipynb) tries out and [Models and verdicts](../book/diagnosis.md) describes.
#
# ## Take-aways
#
# - A probability compares the known labels with one another. It cannot say that none of them fits.
# - Set a threshold on held-out known windows, and check its false alarms on other known windows.
# - Report what is caught at that threshold along with the AUROC, and look at the hardest label.
# - A flag means "different", which need not mean "faulty".
#
# ## Exercises
#
# **Predict.** A monitor scores one window a second, and falsely flags one in 200. How many false flags is
# that in a day?

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = 3600 / 200

# %% tags=["wrong"]
prediction = 24 * 3600 * 0.05

# %% tags=["wrong"]
prediction = 0

# %% tags=["solution"]
prediction = 24 * 3600 / 200

# %% [markdown] tags=["solution"]
# A day has 86,400 seconds, so there are 432: one every few minutes, from a machine with nothing wrong.
# Nobody would keep that alarm switched on. A rate that sounds small for a window is large for a day, which
# is why a verdict should rest on many windows together.


# %% tags=["check"]
@check("prediction")
def _():
    assert prediction != 18, "That is one hour."
    expect(prediction, 432, "How many windows does it score in a day?", within=3)


# %% [markdown]
# **Implement.** Compute the AUROC from its meaning, with no curve. Given two arrays of scores, find the share
# of all pairs of a known and a new window in which the new one scores higher. A tie counts as half.


# %% tags=["exercise"]
def auroc(known_scores, new_scores): ...


# %% tags=["wrong"]
def auroc(known_scores, new_scores):
    return np.mean(new_scores[:, None] > known_scores)


# %% tags=["wrong"]
def auroc(known_scores, new_scores):
    return np.mean(new_scores > known_scores.mean())


# %% tags=["wrong"]
def auroc(known_scores, new_scores):
    return 0.5


# %% tags=["solution"]
def auroc(known_scores, new_scores):
    gaps = new_scores[:, None] - known_scores  # one for each pair
    return np.mean(gaps > 0) + np.mean(gaps == 0) / 2


say(
    f"For `mcil` this gives {auroc(scores['mcil'][~is_new], scores['mcil'][is_new]):.3f}, and the area under "
    f"its curve was {areas['mcil']:.3f}. Only the order of the scores enters, which is why we could compare "
    "scores that have different units."
)


# %% tags=["check"]
@check("auroc")
def _():
    found = auroc(np.array([1.0, 2, 3, 4, 9]), np.array([3.0, 5, 8, 10]))
    assert found <= 1, "Give a share between 0 and 1."
    assert not np.isclose(found, 0.75), "One of these pairs is a tie."
    expect(found, 0.775, "Compare every new score with every known score.")


# %% [markdown]
# **Investigate.** Were the validation windows really needed? Write a function that sets the threshold for one
# false alarm in 200 on one array of scores, and gives the percentage of another array that lies above it. Then
# set it on the training windows, and try it on the test windows.


# %% tags=["exercise"]
def flagged_percent(set_on, tried_on): ...


# %% tags=["wrong"]
def flagged_percent(set_on, tried_on):
    return 0.5


# %% tags=["wrong"]
def flagged_percent(set_on, tried_on):
    return 100 * np.mean(tried_on > np.quantile(tried_on, 0.995))


# %% tags=["wrong"]
def flagged_percent(set_on, tried_on):
    return 100 * np.mean(tried_on > np.quantile(set_on, 0.95))


# %% tags=["wrong"]
def flagged_percent(set_on, tried_on):
    return 0


# %% tags=["solution"]
def flagged_percent(set_on, tried_on):
    return 100 * np.mean(tried_on > np.quantile(set_on, 0.995))


on_train, on_validation, on_test = (
    learner.predict(stream.windows(part)).novelty
    for part in ("train", "validation", "test")
)
say(
    f"Set on the training windows, it flags {flagged_percent(on_train, on_test):.1f}% of the known test "
    f"windows. Set on the validation windows, it flags {flagged_percent(on_validation, on_test):.1f}%. We "
    f"meant 0.5%. The mean novelty is {on_train.mean():.1f} on the training windows and {on_test.mean():.1f} "
    "on the test windows: the means and the covariance were fitted to the first, and the fewer those are, "
    "the more the fit flatters them."
)


# %% tags=["check"]
@check("flagged_percent")
def _():
    set_on, tried_on = np.arange(1001.0), np.array([10.0, 960, 980, 998, 2000])
    found = flagged_percent(set_on, tried_on)
    assert found != 0.4, "Give it in percent."
    hint = "Take the threshold from the first array alone: 199 in 200 lie below it."
    expect(found, 40, hint)
