# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 13. The families of continual learning
#
# Hundreds of methods against forgetting have been published, but they rest on very few ideas. Know those,
# and you can place a new paper after one page, and guess where it will fail. This chapter takes four
# families in turn, runs their best-known members on equal terms, and ends with the family tree of this
# book's two papers.
#
# **You will learn** how to regularise, distil, replay and fix the features, and why the first two fail when
# the new thing is a new *fault*. You need only [chapter 0](00_forgetting.ipynb).

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0  # the first of three
phases = 4  # tasks after the first
budget_bytes = 100_000  # for stored examples
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np
import pandas as pd
from scipy.special import softmax
from torch import nn

from faultcl_lib import experiment, make_settings, make_stream, snapshots
from faultcl_lib.plots.diagrams import diagram
from faultcl_lib.plots.results import accuracy_matrices
from faultcl_lib.plots.style import figure, legend_below, looks
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import say, show, table
from faultcl_lib.publish.exercises import check, expect

storing = ["replay", "er_ace", "derpp", "icarl", "gdumb", "mcil", "remind"]
methods = ["finetune", "ewc", "lwf", *storing, "joint"]
defaults = {"scenario": "class", "learning_rate": 0.01}
if profile == "quick":  # few windows, so that a run takes about a second
    defaults["windows_per_class"] = 250
book = Chapter(
    "cwru",
    dataset,
    profile,
    seed,
    settings,
    methods=methods,
    fixed=["scenario", "network", "strength", "exemplars", "buffer_size"],
    defaults=defaults,
)

# %% [markdown]
# ## Four places to step in
#
# Recall the trouble. A network learns a [stream](../book/glossary.md#stream) of
# [tasks](../book/glossary.md#task), each of which brings [windows](../book/glossary.md#window) of vibration
# with new [labels](../book/glossary.md#label). Its first layers, the
# [extractor](../book/glossary.md#extractor), turn a window into a short list of numbers, the
# [embedding](../book/glossary.md#embedding). Its last layer, the [head](../book/glossary.md#head), turns
# that into a score for each label. The [loss](../book/glossary.md#loss) looks only at the new windows, so
# nothing objects when the old labels are lost. Every remedy adds something that objects.

# %% tags=["figure"]
show(
    diagram(
        {
            "windows": (0, 0, "data"),
            "extractor": (0, 1, "trained"),
            "head": (0, 2, "trained"),
            "scores": (0, 3, "data"),
            "REPLAY\nmix in old windows": (1.1, 0, "memory"),
            "FIX THE FEATURES\nstop training it": (1.1, 0.9, "fixed"),
            "REGULARISE\nhold weights in place": (1.1, 1.9, "memory"),
            "DISTIL\nkeep the old answers": (1.1, 3, "memory"),
        },
        [
            ["windows", "extractor", "head", "scores"],
            ["REPLAY", "windows"],
            ["FIX", "extractor"],
            ["REGULARISE", "extractor"],
            ["REGULARISE", "head"],
            ["DISTIL", "scores"],
        ],
        3.4,
    ),
    "A network on the left, and where each family acts on it.",
    "Replay acts on the inputs, fixing on the extractor, regularising on the weights, and distilling on the scores.",
)

# %% [markdown]
# Read the left column downwards, as a window travels. Each family protects the past at another point on
# that path, and so they can be combined. Many methods use two or three.
#
# Papers usually test each method on a network of its own, which makes their tables hard to compare. Here all
# get the same small network, the same stream and the same learning rate. Those that store examples get the
# same [memory budget](../book/glossary.md#memory-budget).


# %%
def small():
    """From windows (n, samples) to embeddings (n, 32). The library adds the head."""
    return nn.Sequential(
        nn.Unflatten(1, (1, -1)),
        nn.Conv1d(1, 32, kernel_size=64, stride=16),
        nn.ReLU(),
        nn.Conv1d(32, 32, kernel_size=5, stride=4),
        nn.ReLU(),
        nn.AdaptiveAvgPool1d(1),
        nn.Flatten(),
        nn.LayerNorm(32),
    )


def terms(method, **changes):
    """The keywords of one run, on this chapter's equal terms."""
    if method in storing:
        changes["budget_bytes"] = budget_bytes
    return book.options(method, network=small, phases=phases, **changes)


longest = make_stream(
    make_settings("finetune", book.dataset, **book.options("finetune"))
)
phases = min(phases, len(longest.tasks) - 1)  # each task needs a label of its own
stream = make_stream(make_settings("finetune", book.dataset, **terms("finetune")))

# %% [markdown]
# ## Regularise: hold the weights that mattered
#
# If forgetting is weights moving, tie them down. Put a spring on each
# [weight](../book/glossary.md#weight), anchored where the old task left it. A term in the loss that
# expresses such a preference is a [regulariser](../book/glossary.md#regularisation). With equal springs the
# network is merely stiff, and learns nothing new. *Elastic weight consolidation*
# ([EWC](../book/glossary.md#ewc)) makes a spring strong only where its weight mattered:
#
# $$L = L_{\text{new}} + \frac{\lambda}{2} \sum_i F_i \left(\theta_i - \theta_i^{\text{old}}\right)^2 .$$
#
# Here $L_{\text{new}}$ is the ordinary loss on the new windows, $\theta_i$ is weight number $i$, and
# $\theta_i^{\text{old}}$ its anchor. $\lambda$ is a setting, `strength`. $F_i$ is the
# [Fisher information](../book/glossary.md#fisher-information): how sharply the network's answers on the old
# windows change when that weight is nudged, squared and averaged. It is measured as a task ends, and then the
# windows can be thrown away.
#
# A made-up network with two weights shows the idea. The old task ended at $(0, 0)$, and cares a great deal
# about the second weight and hardly about the first. The new task only wants the two to add up to 2.

# %%
fisher = np.array(
    [0.05, 2.0]
)  # the old task's loss is sum(fisher * weights**2) / 2


def settle(springs):
    """The weights that minimise (w1 + w2 - 2)**2 / 2 plus the springs."""
    return np.linalg.solve(np.ones((2, 2)) + np.diag(springs), [2, 2])


ends = {
    "finetune: no springs": np.array([1.0, 1.0]),  # straight downhill
    "equal springs": settle([2.0, 2.0]),
    "EWC": settle(fisher),
}

# %% tags=["figure"]
fig, ax = figure(height=3.6)
w1, w2 = np.meshgrid(np.linspace(-0.6, 2.8, 100), np.linspace(-0.6, 1.4, 100))
old_loss = (fisher[0] * w1**2 + fisher[1] * w2**2) / 2
ax.contourf(w1, w2, old_loss, [0, 0.03, 0.12], colors=["#A9D2EE", "#DCEDF8"])
ax.contourf(w1, w2, abs(w1 + w2 - 2), [0, 0.2], colors=["#E69F00"], alpha=0.35)
ax.text(-0.5, -0.22, "good for the old task")
ax.text(1.35, 0.95, "good for the\nnew task")
for name, look in looks(list(ends)).items():
    ax.annotate(
        "", ends[name], (0, 0), arrowprops={"arrowstyle": "->", "shrinkB": 6}
    )
    ax.plot(*ends[name], ls="none", ms=9, label=name, **look)
ax.set(xlabel="First weight", ylabel="Second weight")
legend_below(fig, ax, 3)
show(
    fig,
    "Where training on a new task ends, in a made-up example with two weights.",
    "Fine-tuning leaves the old task's valley, equal springs stop short of the new task's band, and EWC reaches the place where they cross.",
)

# %% [markdown]
# Fine-tuning takes the shortest way to the orange band, and climbs out of the blue valley. Equal springs stop
# it halfway, where it is good at neither task. EWC slides *along* the valley, by the weight that the old task
# did not need, to where both are content. A real network has thousands of weights, so there should be many
# such directions.
#
# Let us try it, from no springs to very stiff ones. After the last task we test the earlier tasks in two ways.
# The honest way lets the network choose among all labels. The easy way tells it which task a window is from,
# so that it chooses among that task's labels only.


# %%
def learners(method, **changes):
    """The learner as it stood after each task."""
    return snapshots(
        make_settings(method, book.dataset, **terms(method, **changes))
    )


def accuracy(learner, windows, told_the_task=False):
    scores, y = learner.score(windows), learner.targets(windows)
    allowed = np.unique(y) if told_the_task else np.arange(len(learner.labels))
    return 100 * np.mean(allowed[scores[:, allowed].argmax(axis=1)] == y)


def examine(stages):
    old = [task.test for task in stream.tasks[:-1]]
    when_new = [
        accuracy(learner, task.test)
        for learner, task in zip(stages[1:], stream.tasks[1:], strict=True)
    ]
    return {
        "Old tasks": np.mean([accuracy(stages[-1], test) for test in old]),
        "Old, told the task": np.mean([accuracy(stages[-1], t, True) for t in old]),
        "Each task when new": np.mean(when_new),
    }


stages = {"finetune": learners("finetune")}
for strength in (1e3, 1e5, 1e7):
    stages[f"EWC, {strength:,.0f}"] = learners("ewc", strength=strength)
found = pd.DataFrame({name: examine(each) for name, each in stages.items()}).T

# %% tags=["figure"]
guess = np.mean([100 / len(set(task.test.labels)) for task in stream.tasks[:-1]])
table(
    found,
    f"Accuracy (%) at each strength. Told the task, guessing gives {guess:.0f}. {book.made_by}",
    digits=0,
)

# %% tags=["prose"]
ewc = found.iloc[1:]
kept = ewc["Old, told the task"].idxmax()
say(
    f"Compare the first two columns. Told the task, the best row ({kept}) has "
    f"**{ewc.loc[kept, 'Old, told the task']:.0f}%** on the old tasks, where fine-tuning has "
    f"{found.loc['finetune', 'Old, told the task']:.0f}%. Not told, that same network has "
    f"**{ewc.loc[kept, 'Old tasks']:.0f}%**, and no strength gives more than "
    f"{ewc['Old tasks'].max():.0f}%. The last column is the price of stiffness: with the strongest "
    f"springs, new tasks are learned to {ewc['Each task when new'].iloc[-1]:.0f}%, and with none to "
    f"{found.loc['finetune', 'Each task when new']:.0f}%."
)

# %% [markdown]
# Springs can preserve what the network once knew: how to tell the labels of *one* task apart. But it never
# knew how to tell an old label from a new one, so there is nothing of that to preserve, and no window left to
# learn it from. Many early results on continual learning were measured the easy way. In a plant nobody tells
# you the task. That would be telling you most of the diagnosis.
#
# ## Distil: hold the answers
#
# We do not really care about the weights, only about what the network says. *Learning without forgetting*
# ([LwF](../book/glossary.md#lwf)) protects that directly. Before a task, it shows the new windows to the old
# network and records its scores. Then it trains for the new labels, while charging for any departure from the
# record. Teaching one network to repeat another's answers is called
# [distillation](../book/glossary.md#distillation).
#
# The scores $z_c$ of the old labels $c$ are first turned into probabilities, after dividing by a
# *temperature* $T$, usually 2, which softens them so that the runners-up count too. With $q_c$ from the record
# and $p_c$ from the network in training, the charge is
#
# $$L_{\text{distil}} = \sum_{c \text{ old}} q_c \ln \frac{q_c}{p_c}, \qquad p_c = \frac{e^{z_c / T}}{\sum_{k \text{ old}} e^{z_k / T}} .$$
#
# It is zero when the two agree, and positive otherwise. Try it on a window for which the old network gave two
# old labels the scores 3 and 1.


# %%
def charge(recorded, now, temperature=2):
    q = softmax(np.array(recorded) / temperature)
    p = softmax(np.array(now) / temperature)
    return np.sum(q * np.log(q / p))


for now in ([3, 1], [1, 3], [-17, -19]):
    print(f"scores {now!s:>10}: charged {abs(charge([3, 1], now)):.2f}")

# %% [markdown]
# Swapping the two scores is charged, as it should be. But look at the last line. Both old scores have sunk by
# 20, and the charge is *nothing*, since probabilities depend only on differences. Sinking all the old scores
# together is just what chapter 0 found the new task's loss to ask for.
#
# There is a second hole. The record is made on the *new* windows, since no others are left. With photographs
# that helps, because new pictures share edges and textures with old ones. A new fault may ring at frequencies
# that no old one had, and answers that are held there say little about the old windows.
#
# We can watch the result. Take the first task's test windows, just after the second task. For each, plot its
# best score among the old labels against its best among the new. For contrast we add `replay`, which keeps a
# few old windows.

# %%
stages["LwF"], stages["replay"] = learners("lwf"), learners("replay")
old_windows, old_labels = stream.tasks[0].test, len(stages["LwF"][0].labels)
best_scores = {}
for name in ("finetune", "EWC, 1,000", "LwF", "replay"):
    scores = stages[name][1].score(old_windows)
    old, new = scores[:, :old_labels], scores[:, old_labels:]
    best_scores[name] = new.max(axis=1), old.max(axis=1)

# %% tags=["figure"]
fig, axes = figure(2, 2, 4.8, sharex=True, sharey=True)
low, high = np.min(list(best_scores.values())), np.max(list(best_scores.values()))
edge = np.array([low - 1, high + 1])
for ax, (name, look) in zip(
    axes.flat, looks(list(best_scores)).items(), strict=True
):
    ax.fill_between(edge, edge[0], edge, color="0.93", lw=0)
    ax.plot(*best_scores[name], ls="none", ms=4, alpha=0.6, **look)
    ax.set(title=name, xlim=edge, ylim=edge)
axes[0, 0].text(0.04, 0.88, "called old", transform=axes[0, 0].transAxes)
axes[0, 0].text(0.2, 0.03, "called new", transform=axes[0, 0].transAxes)
fig.supxlabel("Best score among the new labels")
fig.supylabel("Best score among the old labels")
book.show(
    fig,
    "The first task's test windows, after the second task. A point in the grey half is given a new label, which is wrong.",
    "Four scatter plots of old against new scores, each divided by its diagonal.",
)

# %% tags=["prose"]
lost = {name: np.mean(new > old) for name, (new, old) in best_scores.items()}
lwf = examine(stages["LwF"])
say(
    "Every point is an old window, and belongs in the white half. The share in the grey half is "
    f"{lost['finetune']:.0%} for fine-tuning, {lost['EWC, 1,000']:.0%} for EWC, {lost['LwF']:.0%} for "
    f"LwF and **{lost['replay']:.0%} for replay**. At the end of the stream LwF has "
    f"{lwf['Old tasks']:.0f}% on the old tasks, and {lwf['Old, told the task']:.0f}% when told the task."
)

# %% [markdown]
# So EWC and LwF share one flaw. Neither loss has any term that says "on an old window, an old label must beat
# the new ones". To say that, you need an old window.
#
# ## Replay: keep some of the past
#
# [Replay](../book/glossary.md#replay) keeps a few old windows in a [buffer](../book/glossary.md#buffer), and
# trains on them along with the new. Old and new labels now meet in one [batch](../book/glossary.md#batch), and
# the border between them can be learned. Two troubles remain. A handful of windows is soon learned by heart,
# which is [overfitting](../book/glossary.md#overfitting). And the new labels, with hundreds of different
# windows, still claim more than their share. The members of this family differ in how they meet those.
#
# **`replay`** is the plain form. It keeps random windows, and fills each batch with equal shares of all labels.
#
# **[ER-ACE](../book/glossary.md#er-ace)** (`er_ace`: experience replay with asymmetric cross-entropy) removes
# the push that sinks the old scores. For a new window, the loss compares only the labels that occur in the new
# batch. Only the replayed windows, a fair sample of all so far, compare all labels. The risk is the opposite
# one: new labels gain ground slowly.
#
# **[DER++](../book/glossary.md#der)** (`derpp`: dark experience replay) stores each window together with the
# scores that the network once gave it, and asks for those scores again as well as for the right label. That is
# distillation with both holes closed: it is done on old windows, and on the raw scores, which cannot sink
# unnoticed.
#
# **[iCaRL](../book/glossary.md#icarl)** (`icarl`: incremental classifier and representation learning) combines
# three ideas. It trains with replay and distillation. It chooses the stored windows so that their mean embedding
# is close to their whole label's, which is called [herding](../book/glossary.md#herding). And it does not trust
# the head at all: it answers with the label whose stored windows have the
# [nearest mean](../book/glossary.md#nearest-centroid) embedding. A mean favours no label for being recent.
#
# **[GDumb](../book/glossary.md#gdumb)** (`gdumb`: greedy sampler, dumb learner) was published as a challenge.
# It keeps a balanced sample, and at each task throws the network away and trains a fresh one on the sample
# alone. A method that cannot beat it at equal memory has gained nothing from the network that it carried along.
#
# ## Fix the features: leave nothing to forget
#
# The last family stops training the extractor. Once that is [frozen](../book/glossary.md#frozen), a window's
# embedding never changes, so we can store embeddings in place of windows. They are far smaller, and can be
# compressed further. **[REMIND](../book/glossary.md#remind)** (`remind`) trains the extractor on the first task,
# freezes it, and from then on replays compressed embeddings to the head. The risk is plain: features that were
# learned to separate the first few faults must serve for all that follow. The extreme member of the family
# learns no features at all, and takes them from signal processing. That is [chapter 8](08_spectral.ipynb).
#
# ## All on equal terms
#
# We now run them all, with `mcil` from [chapter 5](05_mcil.ipynb) and the two bounds: `finetune`, which keeps
# nothing, and `joint`, which keeps everything. One order of faults can flatter a method, so we use three
# [seeds](../book/glossary.md#seed). Each method's own settings stay at the library's defaults.

# %%
seeds = [seed, seed + 1, seed + 2]
results = {}
for method in methods:
    options = terms(method)
    results[method] = [
        experiment(method, book.dataset, **options | {"seed": each})
        for each in seeds
    ]
final = {m: [run.final_accuracy for run in runs] for m, runs in results.items()}
mean = {method: np.mean(values) for method, values in final.items()}

# %% tags=["figure"]
three_seeds = book.made_by.replace(
    f"one seed ({seed})", f"seeds {seed} to {seed + 2}"
)
fig, ax = figure(height=4.0)
for row, (method, look) in enumerate(looks(methods).items()):
    ax.barh(row, mean[method], color=look["color"], alpha=0.45)
    ax.plot(final[method], [row] * len(seeds), ls="none", ms=5, **look)
for border in (0.5, 2.5, 8.5, 9.5):
    ax.axhline(border, color="0.75", lw=0.7)
ax.set_yticks(range(len(methods)), methods)
ax.set(xlabel="Accuracy on all labels after the last task (%)", xlim=(0, 103))
ax.invert_yaxis()
show(
    fig,
    f"Bars are means, and marks are single seeds. From the top: the lower bound, methods that store no examples, replay, fixed features, the upper bound. {three_seeds}",
    "A bar for each of eleven methods, with a mark for each of three seeds.",
)
costs = {}
for method, (first, *_) in results.items():
    parts = [
        first.memory_parts.get(p, 0) for p in ("exemplars", "buffer", "windows")
    ]
    costs[method] = {
        "Accuracy (%)": mean[method],
        "Examples (kB)": sum(parts) / 1000,
        "All kept (kB)": first.memory_bytes / 1000,
        "Steps": first.train_steps,
    }
table(
    pd.DataFrame(costs).T, "The same runs, with what each keeps and does.", digits=0
)

# %% tags=["prose"]
family = {method: mean[method] for method in storing if method != "remind"}
top, bottom = max(family, key=family.get), min(family, key=family.get)
room = budget_bytes // (4 * old_windows.length + 8)
say(
    f"Look at the groups before the single bars. Fine-tuning ends at {mean['finetune']:.0f}%, EWC at "
    f"{mean['ewc']:.0f}% and LwF at {mean['lwf']:.0f}%. With room for only {room} windows in all, the "
    f"methods that replay them end between **{family[bottom]:.0f}%** (`{bottom}`) and "
    f"**{family[top]:.0f}%** (`{top}`), and keeping everything gives {mean['joint']:.0f}%. `remind`, "
    f"whose features come from the first task's {old_labels} labels alone, has {mean['remind']:.0f}%."
)
by_mean = np.mean([mean[method] for method in ("icarl", "mcil")])
by_head = np.mean([mean[method] for method in ("replay", "er_ace", "derpp")])
say(
    f"The two that answer by the nearest mean average {by_mean:.0f}%, and the three that replay "
    f"and then trust the head {by_head:.0f}%. But be slow to rank neighbours. "
    "The marks of one method lie up to "
    f"{max(np.ptp(final[method]) for method in family):.0f} points apart, none was tuned for this "
    "network, and another budget may change the order. The table shows what is still unequal. The "
    "budget covers examples only, so EWC's springs and REMIND's tables for compression come on top "
    "of the weights. And the methods take different numbers of training steps."
)

# %% [markdown]
# The order also belongs to this small network. GDumb depends on it most, since it has only the stored
# windows to learn from. Before you write it off, give it the library's usual network, which learns far
# more from a handful: `faultcl experiment --method gdumb --dataset cwru --set budget_bytes=100000`.
#
# One number hides *how* a method fails. The [accuracy matrices](../book/glossary.md#accuracy-matrix) show it.

# %% tags=["figure"]
book.show(
    accuracy_matrices(
        {m: results[m][0] for m in ("lwf", "replay", "er_ace", "icarl")}
    ),
    "Accuracy (%) on each task, after each task.",
    "Four triangular accuracy matrices.",
)

# %% tags=["prose"]
balance = []
for method in ("lwf", "replay", "er_ace", "icarl"):
    *earlier, newest = results[method][0].accuracy_matrix[-1]
    balance.append(f"`{method}` {newest:.0f} and {np.mean(earlier):.0f}")
say(
    "There are two ways to lose. A column that fades on its way down was learned and then forgotten. "
    "A pale cell on the diagonal was never learned, because the past was guarded too well. In the "
    f"last rows, the newest task and the mean of the older ones stand at: {'; '.join(balance)}. "
    "Every method strikes some balance between the two, which the literature calls *plasticity* "
    "and *stability*."
)

# %% [markdown]
# ## Where the two papers come from

# %% tags=["figure"]
show(
    diagram(
        {
            "iCaRL, 2017\nreplay, distillation,\nherding, nearest mean": (
                0,
                0,
                "data",
            ),
            "no distillation;\na network for vibration": (0, 1, "memory"),
            "MCIL, 2021\nnew faults": (0, 1.9, "trained"),
            "REMIND, 2020\nfrozen extractor, replay\nof compressed features": (
                1,
                0,
                "data",
            ),
            "extractor keeps training;\na network for vibration": (1, 1, "memory"),
            "R-REMIND, 2022\nnew conditions": (1, 1.9, "trained"),
        },
        [["iCaRL", "no distillation", "MCIL"], ["REMIND", "extractor", "R-REMIND"]],
        3.0,
    ),
    "Each paper's ancestor in image recognition, and what it changes.",
    "MCIL is iCaRL without distillation. R-REMIND is REMIND with an extractor that keeps training.",
)

# %% [markdown]
# Follow each column down. The first line of descent is our own reading, from the parts that the two methods
# share. [MCIL](../book/glossary.md#mcil) has three of iCaRL's: it trains on stored
# windows, chooses them by herding, and answers by the nearest mean. It has no distillation, and it keeps a fixed
# number of windows for each label where iCaRL shares out a fixed total. (Under a budget, as here, ours shares
# too.) Its own question is how few windows a fault needs.
#
# [R-REMIND](../book/glossary.md#r-remind) says that it builds on REMIND, and has its buffer of compressed
# features. But as we read the paper, the extractor goes on training. That lets the features adapt to a new
# speed or load, and it gives up the very thing that kept the stored features valid.
# [Chapter 3](03_rremind.ipynb) builds it, and [chapter 7](07_buffer.ipynb) measures what that costs.
#
# A fifth family, which this book leaves out, gives each task weights of its own. Nothing is overwritten, but
# the network grows, and something must still decide which task a window is from.
#
# ## Take-aways
#
# - A method can hold the weights, hold the answers, replay the past, or stop the features from moving.
# - New faults need a border between old and new labels. Holding weights or answers does not draw one.
# - When you read a result, ask whether the model was told the task, and whether its rivals had the same network
#   and the same bytes.
#
# ## Exercises
#
# **Predict.** A network has a single weight, which the old task left at 0, with a Fisher information of 3. The
# new task's loss is $(\theta - 8)^2 / 2$. Under EWC with $\lambda = 1$, where does the weight settle?

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = 4

# %% tags=["wrong"]
prediction = 6

# %% tags=["wrong"]
prediction = 0

# %% tags=["solution"]
prediction = 8 / (1 + 3)

# %% [markdown] tags=["solution"]
# The slope of the whole loss is $(\theta - 8) + 3\theta$, which is zero at $\theta = 2$. That is a mean of the two
# wishes, 8 and 0, weighted 1 to 3. With one weight there is no valley to slide along, so EWC can only compromise,
# and serves neither task well. It needs weights to spare.


# %% tags=["check"]
@check("prediction")
def _():
    assert prediction != 4, "Halfway would be right if both pulled equally hard."
    assert prediction != 6, "Which of the two pulls is the stronger?"
    expect(prediction, 2, "Add the spring to the loss, and set the slope to zero.")


# %% [markdown]
# **Implement.** Write ER-ACE's loss for one new window. `scores` has a score for every known label, `target` is
# the position of the true one, and `present` lists the positions of the labels in the new batch. Return minus
# the natural logarithm of the true label's probability *among those present*.


# %% tags=["exercise"]
def ace_loss(scores, target, present): ...


# %% tags=["wrong"]
def ace_loss(scores, target, present):
    return -np.log(softmax(scores)[target])


# %% tags=["wrong"]
def ace_loss(scores, target, present):
    masked = np.zeros(len(scores))
    masked[present] = scores[present]
    return -np.log(softmax(masked)[target])


# %% tags=["wrong"]
def ace_loss(scores, target, present):
    return 0


# %% tags=["solution"]
def ace_loss(scores, target, present):
    return -np.log(np.exp(scores[target]) / np.exp(scores[present]).sum())


example = np.array([5.0, 4.0, 1.0, 0.0])  # two old labels, then two new
say(
    f"For the scores 5, 4, 1 and 0, with the third label true, the ordinary loss is "
    f"{ace_loss(example, 2, [0, 1, 2, 3]):.2f} and this one {ace_loss(example, 2, [2, 3]):.2f}. Most of "
    "the ordinary loss is a complaint that the old labels score too high. In ER-ACE's the old scores "
    "do not appear, so their slope is zero, and a new window cannot push them down."
)


# %% tags=["check"]
@check("ace_loss")
def _():
    losses = [ace_loss(np.array([old, 0.0, 1.0, 2.0]), 2, [2, 3]) for old in (0, 9)]
    assert losses[0] == losses[1], (
        "The score of an absent label must have no effect."
    )
    hint = (
        "Leave the absent labels out of the sum: a score of 0 still counts in it."
    )
    expect(losses[0], 1.3133, hint, within=1e-3)
    expect(
        ace_loss(np.array([1.0, 3, 0, 1]), 1, [0, 1, 3]), 0.2395, hint, within=1e-3
    )


# %% [markdown]
# **Investigate.** If the old scores have merely sunk, could we lift them again? Write a function that adds `lift`
# to the first `columns` columns of `scores` (n, labels), without changing the array that it was given, and returns
# the accuracy in percent against the positions `y`. Try it on `stages["EWC, 1,000"][1]`, with the test windows of
# the first two tasks. Is there a lift that serves both?


# %% tags=["exercise"]
def lifted_accuracy(scores, y, columns, lift): ...


# %% tags=["wrong"]
def lifted_accuracy(scores, y, columns, lift):
    return 100 * np.mean((scores + lift).argmax(axis=1) == y)


# %% tags=["wrong"]
def lifted_accuracy(scores, y, columns, lift):
    scores[:, :columns] += lift
    return 100 * np.mean(scores.argmax(axis=1) == y)


# %% tags=["wrong"]
def lifted_accuracy(scores, y, columns, lift):
    return 0


# %% tags=["solution"]
def lifted_accuracy(scores, y, columns, lift):
    lifted = scores.copy()
    lifted[:, :columns] += lift
    return 100 * np.mean(lifted.argmax(axis=1) == y)


learner, both = stages["EWC, 1,000"][1], stream.windows("test", 2)
scores, y = learner.score(both), learner.targets(both)
by_lift = {
    lift: lifted_accuracy(scores, y, old_labels, lift)
    for lift in np.arange(0, 30, 0.5)
}
lift = max(by_lift, key=by_lift.get)
say(
    f"With no lift EWC has {by_lift[0]:.0f}% on the two tasks, and with the best one, {lift:g}, it has "
    f"{by_lift[lift]:.0f}%. Whatever that gains was still in the network, only outvoted. But see how we "
    "found the lift: by scoring old windows, and test windows at that. Methods that correct the head's "
    "bias in earnest keep a few old windows for the purpose, which makes them members of the replay family."
)


# %% tags=["check"]
@check("lifted_accuracy")
def _():
    given = np.array([[1.0, 0, 2], [0, 1, 3], [0, 0, 9], [1, 0, 2]])
    y, copy = np.array([0, 1, 2, 2]), given.copy()
    found = lifted_accuracy(copy, y, 2, 2.5)
    assert (copy == given).all(), "That changes the caller's array. Work on a copy."
    hint = (
        "Lift only the first columns, then take each row's highest. Give percent."
    )
    expect(found, 75, hint)
    expect(lifted_accuracy(given, y, 1, 20), 25, hint)
