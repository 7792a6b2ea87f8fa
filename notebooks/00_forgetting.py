# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 0. Watching a network forget
#
# A plant trains a model on the bearing faults that it has seen, and the model works. Months later a
# new fault turns up. The old recordings are gone, or too large to train on again, so the obvious thing
# is to record the new fault and go on training. In this chapter we do exactly that, and the model
# loses what it knew within seconds. The rest of the book is about why, and what to do.
#
# **You will learn** to provoke catastrophic forgetting, to explain it from the loss, and to measure
# it with an accuracy matrix. There is a primer for readers who are new to
# [bearings](../book/primer_bearings.ipynb), and one for those who are new to
# [networks](../book/primer_learning.ipynb).
#
# Every chapter begins with a cell of parameters that you can change. The
# [profile](../book/glossary.md#profile) sets how large the runs are: `quick` suits a laptop. The
# [seed](../book/glossary.md#seed) fixes every random choice, here including the order in which the
# faults arrive.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
phases = 2  # tasks after the first
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np
import torch
from torch import nn

from faultcl_lib import experiment, make_settings, make_stream
from faultcl_lib.plots.results import accuracy_matrices
from faultcl_lib.plots.style import figure, legend_below
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import say, table
from faultcl_lib.publish.exercises import check, expect

methods = ["finetune", "mcil", "joint"]
book = Chapter(
    "cwru",
    dataset,
    profile,
    seed,
    settings,
    methods=methods,
    fixed=["scenario"],
    defaults={"scenario": "class"},
)

# %% [markdown]
# ## Faults that arrive one after another
#
# Unless you chose other data, the recordings come from Case Western Reserve University
# ([CWRU](../book/glossary.md#cwru)). Its engineers cut a small defect into a bearing, mounted the
# bearing in a motor, and recorded the vibration of the housing. A bearing is a ring of balls that roll
# between two grooved rings, the inner and the outer [race](../book/glossary.md#race), so a defect can
# be in three places. Each recording has a [label](../book/glossary.md#label) that gives the place and
# the size: `ball_021` is a defect 0.021 inch across on a ball, and `outer_007` one of 0.007 inch on the
# outer race. Three places, three sizes and `healthy` make ten labels.
#
# A recording lasts seconds, and a network needs hundreds of examples. So we cut it into
# [windows](../book/glossary.md#window), short pieces of about a tenth of a second, and the network's
# job is to name the label of one window. To test it fairly, we take the test windows from a stretch of
# the recording that no training window touches. That is a
# [blocked split](../book/glossary.md#blocked-split).
#
# Now we pretend that the labels turn up over time. The labelled windows that arrive together are a
# [task](../book/glossary.md#task), and the tasks in order are a
# [stream](../book/glossary.md#stream). `make_settings` describes an experiment, and `make_stream` cuts
# its windows and deals them into tasks. (`book.options` just passes on the parameters above.)

# %%
options = book.options("finetune")
longest = make_stream(make_settings("finetune", book.dataset, **options))
if phases >= len(longest.tasks):  # there, each later task brings a single label
    phases = len(longest.tasks) - 1
    say(f"These recordings have too few labels for more, so `phases` is {phases}.")

stream = make_stream(
    make_settings("finetune", book.dataset, phases=phases, **options)
)
first, second = stream.tasks[:2]

# %% tags=["figure"]
table(
    [
        {
            "Task": i,
            "Brings": task.name,
            "Training": len(task.train),
            "Test": len(task.test),
        }
        for i, task in enumerate(stream.tasks, start=1)
    ],
    "The stream, with the number of windows in each task.",
    index=False,
)
drawn = [(1, first, label) for label in np.unique(first.train.labels)[:2]]
drawn += [(2, second, label) for label in np.unique(second.train.labels)[:2]]
fig, axes = figure(len(drawn), 1, 0.6 + len(drawn), sharex=True)
for ax, (number, task, label) in zip(axes, drawn, strict=True):
    window = task.train[task.train.labels == label][:1]
    ms = 1000 * np.arange(window.length) / window.recordings[0].rate_hz
    ax.plot(ms, window.array()[0], lw=0.6, color=f"C{number - 1}")
    ax.set_title(f"Task {number}: {label}", loc="left")
axes[-1].set_xlabel("Time (ms)")
fig.supylabel("Acceleration (as recorded)")
book.show(
    fig,
    "One window each of some labels from the first two tasks.",
    "Short vibration waveforms, one above the other.",
)

# %% [markdown]
# Each trace is one example, and all that the network will be told about the machine. Where you see
# bursts at a steady pace, each burst is a ball striking a defect. Other labels look like plain noise,
# and differ mainly in which frequencies they hold. Look at the vertical scales too. Loudness depends as
# much on the sensor as on the fault, so we will scale every window to the same strength before the
# network sees it.
#
# ## The failure, by hand
#
# Here is a small, ordinary network. Two [convolutions](../book/glossary.md#convolution), which are
# banks of learned filters, turn a window into 32 numbers. A last linear layer, the
# [head](../book/glossary.md#head), turns those into one score for each label of the first two tasks.
# The network's answer is the label with the highest score.

# %%
labels = list(dict.fromkeys(stream.windows("train", 2).labels))
torch.manual_seed(seed)
network = nn.Sequential(
    nn.Conv1d(1, 16, kernel_size=64, stride=8),
    nn.ReLU(),
    nn.Conv1d(16, 32, kernel_size=9, stride=4),
    nn.ReLU(),
    nn.AdaptiveAvgPool1d(1),  # the mean over time
    nn.Flatten(),
    nn.Linear(32, len(labels)),  # the head
)


def tensors(windows):
    """Scaled windows (n, 1, samples), and the number of each one's label (n,)."""
    x = torch.from_numpy(windows.array())[:, None]
    x = (x - x.mean(dim=2, keepdim=True)) / x.std(dim=2, keepdim=True)
    return x, torch.tensor([labels.index(label) for label in windows.labels])


def accuracy(x, y):
    with torch.no_grad():
        return 100 * (network(x).argmax(dim=1) == y).float().mean().item()


# %% [markdown]
# The training loop is just as ordinary. Each step draws a [batch](../book/glossary.md#batch) of 32
# windows, computes a [loss](../book/glossary.md#loss) that is large when the right labels get low
# scores, and moves the weights a little to lower it. We run it on the first task and then on the second.
# Every five steps we also look at the test windows of both tasks. That is only for our plot: the network
# learns nothing from them.

# %%
steps = 30 if profile == "tiny" else 200
tests = [tensors(first.test), tensors(second.test)]
losses, accuracies = [], []

for task in (first, second):
    x, y = tensors(task.train)
    optimiser = torch.optim.Adam(network.parameters(), lr=3e-3)
    for step in range(1, steps + 1):
        batch = torch.randint(len(x), (32,))
        loss = nn.functional.cross_entropy(network(x[batch]), y[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
        if step % 5 == 0:
            accuracies.append([accuracy(*test) for test in tests])

# %% tags=["figure"]
fig, (top, bottom) = figure(2, 1, 4.6, sharex=True)
top.plot(range(1, 2 * steps + 1), losses, "k", lw=0.8)
top.set_ylabel("Training loss")
for number, (curve, dash) in enumerate(
    zip(np.transpose(accuracies), ("-", "--"), strict=True), 1
):
    bottom.plot(range(5, 2 * steps + 1, 5), curve, dash, label=f"on task {number}")
bottom.set(xlabel="Step", ylabel="Test accuracy (%)", ylim=(-4, 104))
for ax in (top, bottom):
    ax.axvspan(steps, 2 * steps, color="0.93", zorder=0)
top.set_title("Training on task 1", loc="left")
top.set_title("Training on task 2", loc="right")
legend_below(fig, bottom)
book.show(
    fig,
    "One network, trained on the first task and then, in the grey half, on the second.",
    "The loss falls in both halves, while accuracy on the first task drops in the second half.",
)

# %% tags=["prose"]
on_first = [pair[0] for pair in accuracies]
before, later = on_first[steps // 5 - 1], on_first[steps // 5 :]
halved = [5 * i for i, value in enumerate(later, start=1) if value <= before / 2]
speed = f" Half of it was gone within {halved[0]} steps." if halved else ""
say(
    "Follow the solid line in the lower panel. At the end of its own training, the network had "
    f"**{before:.0f}%** on the first task. After the second task it has **{later[-1]:.0f}%**.{speed}"
)

# %% [markdown]
# This is [catastrophic forgetting](../book/glossary.md#catastrophic-forgetting). Now look at the upper
# panel, which is all that you would see in the plant, where there are no old test windows to check. The
# loss jumps when the new labels arrive and then falls again. It looks like a success. The loss gives no
# warning, because it is computed on the new windows alone.
#
# ## Why it happens
#
# The loss is [cross-entropy](../book/glossary.md#cross-entropy). It turns the score $z_c$ of each label
# $c$ into a probability $p_c$, and charges for the probability that the true label $y$ did not get:
#
# $$p_c = \frac{e^{z_c}}{\sum_k e^{z_k}}, \qquad L = -\ln p_y .$$
#
# Training moves each score against the slope of $L$, and that slope is
#
# $$\frac{\partial L}{\partial z_c} = \begin{cases} p_c - 1 & \text{for the true label,} \\ p_c & \text{for every other label.} \end{cases}$$
#
# So each window pushes the score of its own label up, and every other score down. In ordinary training
# these pushes balance, since every label gets its turn at being true. During the second task, a label of
# the first is *never* true. Its score is pushed down by every window and up by none.
#
# Strictly, it is only pushed down *on the new windows*. But all windows pass through the same weights,
# and the easiest way to lower a score on the new windows is to lower it on all of them. We can see
# whether that happened, by asking what the network now calls the first task's windows.

# %%
x_old, y_old = tests[0]
with torch.no_grad():
    old_scores = network(x_old)  # (windows, labels)
answers = old_scores.argmax(dim=1)

# %% tags=["figure"]
old_labels = y_old.unique().tolist()
table(
    {
        f"Truly {labels[true]}": {
            f"{label} (task {1 if i in old_labels else 2})": 100
            * (answers[y_old == true] == i).float().mean().item()
            for i, label in enumerate(labels)
        }
        for true in old_labels
    },
    f"The answers (%) given to the first task's test windows, after the second task. {book.made_by}",
    digits=0,
)

# %% tags=["prose"]
to_new = np.mean([answer not in old_labels for answer in answers.tolist()])
say(
    f"Each column adds up to 100. Of all these windows, **{to_new:.0%}** are given a label of the "
    "second task. In a plant, each of them is a fault that the model used to know, reported under "
    "the name of another. Nothing in the answer says that anything is amiss."
)

# %% [markdown]
# ## The accuracy matrix
#
# To compare remedies we need a standard way to measure this. After each task, test the model on every
# task so far, and write the results in a row. The rows make an
# [accuracy matrix](../book/glossary.md#accuracy-matrix), in which $R_{ij}$ is the accuracy on task $j$
# after learning task $i$.
#
# The library's `experiment` does that for a whole stream. We give it three methods. They use the same
# network, a larger one than ours, and each has its own training settings:
#
# - `finetune` is the loop above: go on training, and keep nothing. It is the *lower bound*, which any
#   remedy should beat.
# - `joint` keeps every window, and at each task trains on all of them. It is the *upper bound*: it shows
#   what is possible if we pay the price that we wanted to avoid.
# - `mcil` is multiclass incremental learning ([MCIL](../book/glossary.md#mcil)), one of this book's two
#   papers. It keeps a handful of windows of each label, and trains on them along with the new ones.
#   [Chapter 5](05_mcil.ipynb) builds it.

# %%
results = {}
for method in methods:
    options = book.options(method, phases=phases)
    results[method] = experiment(method, book.dataset, **options)

# %% tags=["figure"]
book.show(
    accuracy_matrices(results),
    "Accuracy (%) on each task, after each task.",
    "Three triangular accuracy matrices, for fine-tuning, MCIL and joint training.",
)

# %% [markdown]
# Read the diagonal first. It says how well each task was learned while it was new, and if you reported
# only that, fine-tuning would look as good as anything. Then read down the first column, which follows
# the first task through the model's life. A column that fades on its way down is forgetting. The corner
# above the diagonal is empty, since those labels had not arrived yet.
#
# ## Three numbers that sum it up
#
# **Mean accuracy.** A user of the model does not care which task a fault came in. What counts is the
# accuracy on all the test windows so far. Tasks differ in size, so this is not the plain mean of a row:
# task $j$ counts in proportion to its number of test windows, $n_j$. After task $i$ it is
#
# $$A_i = \frac{\sum_{j \le i} n_j R_{ij}}{\sum_{j \le i} n_j} .$$
#
# The [mean accuracy](../book/glossary.md#mean-accuracy) is the average of these over the tasks *after
# the first*. The first is left out, as in the MCIL paper, because there is nothing to forget yet.

# %%
R = results["finetune"].accuracy_matrix
sizes = [len(task.test) for task in stream.tasks]
so_far = [
    np.average(row[:i], weights=sizes[:i]) for i, row in enumerate(R, start=1)
]
mean_accuracy = np.mean(so_far[1:])

assert np.isclose(mean_accuracy, results["finetune"].mean_accuracy)

# %% tags=["prose"]
say("For `finetune`, with the test windows counted in the first table:")
for i in range(2, len(R) + 1):
    terms = " + ".join(
        f"{sizes[j]} \N{MULTIPLICATION SIGN} {R[i - 1][j]:.1f}" for j in range(i)
    )
    say(f"After task {i}: ({terms}) / {sum(sizes[:i])} = {so_far[i - 1]:.1f}%.")
say(
    f"Their average is **{mean_accuracy:.1f}%**, which is what the library reports."
)

# %% [markdown]
# Notice how flattering that can be. A model that knows only the newest task still gets credit for it,
# and with few tasks the newest is a large share of the whole.
#
# **Backward transfer.** The second number measures the forgetting itself. For each task but the last, take its
# accuracy at the end, and subtract what it had when it was new. With $T$ tasks, the mean of those changes
# is the [backward transfer](../book/glossary.md#backward-transfer):
#
# $$\mathrm{BWT} = \frac{1}{T-1} \sum_{j=1}^{T-1} \left(R_{Tj} - R_{jj}\right).$$
#
# It is 0 when nothing is lost, and $-100$ when everything is. Never read it alone: a model that learns
# nothing forgets nothing.
#
# **Memory.** The third is the number of bytes that a method carries from one task to the next: its
# weights, and whatever data it keeps. Without it, `joint` would simply be the answer.

# %% tags=["figure"]
table(
    {
        "Mean accuracy (%)": {name: r.mean_accuracy for name, r in results.items()},
        "BWT": {name: r.bwt for name, r in results.items()},
        "Kept (kB)": {name: r.memory_bytes / 1000 for name, r in results.items()},
    },
    book.made_by,
)

# %% tags=["prose"]
low, middle, high = (results[method] for method in methods)
say(
    f"Here `mcil` has {middle.mean_accuracy:.1f}%, where the lower bound has "
    f"{low.mean_accuracy:.1f}% and the upper {high.mean_accuracy:.1f}%. It keeps "
    f"{middle.memory_bytes / high.memory_bytes:.0%} of the bytes that `joint` does. That is the "
    "trade which every method in this book tries to make: the accuracy of the upper bound, for "
    "little more than the memory of the lower."
)

# %% [markdown]
# Be careful with a high score, though. These test windows come from the same recordings as the training
# windows, a moment earlier or later. [Chapter 1](01_data.ipynb) asks what such a test can prove.
#
# ## Take-aways
#
# - Training on new data alone overwrites what was learned, and the loss gives no warning.
# - With new labels, one cause is plain: an old label is never the right answer, so its score is only
#   ever pushed down.
# - Judge a method by its whole accuracy matrix, against both bounds, and by the bytes that it keeps.
#
# ## Exercises
#
# **Predict.** Four tasks of equal size arrive. A model learns each one perfectly, and at once forgets all
# the earlier ones. What is its mean accuracy, in percent, to one decimal?

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = 25

# %% tags=["wrong"]
prediction = (100 + 100 / 2 + 100 / 3 + 100 / 4) / 4

# %% tags=["wrong"]
prediction = 0.361

# %% tags=["wrong"]
prediction = 0

# %% tags=["solution"]
prediction = (100 / 2 + 100 / 3 + 100 / 4) / 3

# %% [markdown] tags=["solution"]
# After task $i$ the model is right on one task in $i$. The first task is left out, so we average 50, 33.3
# and 25, which gives 36.1%. That is the score of *complete* forgetting on this stream. So a mean accuracy
# says little until you know the lower bound for the same number of tasks.


# %% tags=["check"]
@check("prediction")
def _():
    assert not 0 < prediction < 1, "Give it in percent."
    assert prediction != 25, (
        "That is the accuracy at the end. Average over the stream."
    )
    assert abs(prediction - 52.1) > 0.1, "One of the tasks does not count."
    hint = "After each task, on what share of all the windows so far is it right?"
    expect(prediction, 325 / 9, hint, within=0.06)


# %% [markdown]
# **Implement.** Write backward transfer from its formula. `matrix` is a list of rows, like `R` above, with
# `None` above the diagonal.


# %% tags=["exercise"]
def bwt(matrix): ...


# %% tags=["wrong"]
def bwt(matrix):
    return 0


# %% tags=["wrong"]
def bwt(matrix):
    return np.mean([matrix[j][j] - matrix[-1][j] for j in range(len(matrix) - 1)])


# %% tags=["wrong"]
def bwt(matrix):
    return np.mean([matrix[-1][j] - matrix[j][j] for j in range(len(matrix))])


# %% tags=["wrong"]
def bwt(matrix):
    return np.mean([value - 100 for value in matrix[-1][:-1]])


# %% tags=["solution"]
def bwt(matrix):
    earlier = range(len(matrix) - 1)
    return np.mean([matrix[-1][j] - matrix[j][j] for j in earlier])


say(
    f"For `finetune` this gives {bwt(R):.1f}, as in the table. Only the last row and the diagonal "
    "enter, so a task that was lost in the middle of the stream and came back leaves no trace."
)


# %% tags=["check"]
@check("bwt")
def _():
    three = [[90, None, None], [70, 80, None], [30, 50, 95]]
    assert bwt(three) != 45, "Forgetting should come out negative."
    assert bwt(three) != -30, "The last task has had no chance to be forgotten."
    hint = (
        "Compare each task's entry in the last row with its entry on the diagonal."
    )
    expect(bwt(three), -45, hint)
    expect(bwt([[60, None], [75, 90]]), 15, f"{hint} A task can also improve.")


# %% [markdown]
# **Investigate.** Is the first task gone from our small network, or only outvoted? `old_scores` holds its
# scores for the first task's test windows, and `y_old` their true labels. The first task's labels are the
# first `len(old_labels)` columns. Let the network choose among those alone, and measure its accuracy in
# percent. Write it as a function of the scores, the true labels and that number of columns.


# %% tags=["exercise"]
def accuracy_among_first(scores, y, columns): ...


# %% tags=["wrong"]
def accuracy_among_first(scores, y, columns):
    return 100 * (scores.argmax(dim=1) == y).float().mean().item()


# %% tags=["wrong"]
def accuracy_among_first(scores, y, columns):
    return (scores[:, :columns].argmax(dim=1) == y).float().mean().item()


# %% tags=["wrong"]
def accuracy_among_first(scores, y, columns):
    return 100


# %% tags=["solution"]
def accuracy_among_first(scores, y, columns):
    answers = scores[:, :columns].argmax(dim=1)
    return 100 * (answers == y).float().mean().item()


among = accuracy_among_first(old_scores, y_old, len(old_labels))
chance = 100 / len(old_labels)
if before - chance < 10:
    finding = "This run hardly learned the first task, so it had little to lose."
elif among - chance > (before - chance) / 2:
    finding = (
        "So the network can still tell the old labels apart, in the main: their scores are simply "
        "below those of the new ones. Chapter 5 makes use of that."
    )
else:
    finding = (
        "So the old labels are not just outvoted. Their scores are in the wrong order among "
        "themselves too, so lifting them all by one amount would not bring the task back."
    )
say(
    f"Among the old labels alone it has {among:.0f}%, where it once had {before:.0f}% and guessing "
    f"gives {chance:.0f}%. {finding} Try other seeds: the answer depends on which faults come first."
)


# %% tags=["check"]
@check("accuracy_among_first")
def _():
    scores = torch.tensor(
        [[3.0, 1, 0, 9], [1, 2, 0, 9], [0, 5, 6, 9], [4, 2, 0, 1]]
    )
    y = torch.tensor([0, 1, 1, 1])
    found = accuracy_among_first(scores, y, 2)
    assert not 0 < found <= 1, "Give it in percent."
    hint = "Cut off the later columns before you look for each row's highest score."
    expect(found, 75, hint)
    expect(accuracy_among_first(scores, y, 3), 50, hint)
