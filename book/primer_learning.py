# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Primer: how a network learns, and forgets
#
# *For readers who know vibration and have never trained a network.*
#
# An analyst writes rules: if the level is above this and the signal is spiky, suspect the bearing.
# Machine learning finds such rules from examples. On this page we watch that happen in a model so
# small that we can draw all of it. Then we watch it forget, which is the subject of this book.
#
# ## From vibration to points
#
# We cut a [recording](glossary.md#recording) into short pieces called
# [windows](glossary.md#window), here of 1,024 samples, or 85 ms. Each window has a
# [label](glossary.md#label), the answer that we want for it, such as `healthy` or `outer` for a
# defect on the bearing's outer [race](glossary.md#race). A
# [classifier](glossary.md#classifier) is anything that takes a window and answers with a label.
#
# To begin with, we describe each window by two familiar numbers: its [RMS](glossary.md#rms), which
# says how strong it is, and its [kurtosis](glossary.md#kurtosis), which says how spiky. Numbers
# like these are called [features](glossary.md#feature). With two of them, every window is a point
# in a plane.

# %%
import numpy as np
from matplotlib.colors import ListedColormap
from scipy.signal import firwin
from scipy.special import softmax
from scipy.stats import kurtosis

from faultcl_lib.data.simulator import simulate
from faultcl_lib.plots.results import lines
from faultcl_lib.plots.style import figure, legend_below, looks
from faultcl_lib.publish.display import explore, say, show

names = ["healthy", "outer", "inner"]
styles = looks(names)
windows = np.stack([simulate(name, seconds=14).signal[: 160 * 1024] for name in names])
windows = windows.reshape(3, 160, 1024)  # label, window, sample
points = np.stack([windows.std(axis=2), kurtosis(windows, axis=2, fisher=False)], axis=2)
training, test = points[:, :100], points[:, 100:]
centre, spread = training[:2].mean(axis=(0, 1)), training[:2].std(axis=(0, 1))


def inputs(features):
    """Both features on one scale, and a constant 1 for the third weight."""
    scaled = (features - centre) / spread
    return np.column_stack([scaled, np.ones(len(scaled))])


def plane(shown, weights=None):
    fig, ax = figure(height=3.6)
    if weights is not None:
        rms, spikiness = np.meshgrid(np.linspace(0.1, 0.4, 400), np.linspace(0, 27, 400))
        grid = np.column_stack([rms.ravel(), spikiness.ravel()])
        answers = (inputs(grid) @ weights).argmax(axis=1).reshape(rms.shape)
        colours = ListedColormap([style["color"] for style in styles.values()])
        ax.pcolormesh(rms, spikiness, answers, cmap=colours, vmin=0, vmax=2, alpha=0.2)
    for name, cloud in zip(names[:shown], test, strict=False):
        ax.scatter(*cloud.T, s=14, label=name, **styles[name])
    ax.set(xlim=(0.1, 0.4), ylim=(0, 27), xlabel="RMS", ylabel="Kurtosis")
    legend_below(fig, ax)
    return fig


show(
    plane(2),
    "Simulated data: sixty windows each of a healthy bearing and of one with an outer race defect.",
    "Two separate clouds of points: healthy windows at low RMS and kurtosis, faulty ones at high.",
)

# %% [markdown]
# The healthy windows sit in a tight cloud at a kurtosis of 3, the value for random noise. The
# defect's impacts raise both numbers. You could rule a line between the clouds by eye. We want a
# procedure that finds the line by itself, since it will go on working when there are thirty features
# and nobody can look.
#
# ## A model with six numbers
#
# Give each label $c$ a *score*, a weighted sum of the two features plus a constant:
#
# $$z_c = u_c \cdot \text{RMS} + v_c \cdot \text{kurtosis} + b_c .$$
#
# The model answers with the label whose score is highest. The numbers $u_c$, $v_c$ and $b_c$ are its
# [weights](glossary.md#weight): three for each label, so six in all. They are everything that the
# model knows, and to learn is to change them.
#
# To improve the weights we need to measure how bad they are. Counting mistakes is too coarse, because
# a small change of a weight seldom changes the count. So we turn the scores into probabilities $p_c$
# that are positive and add up to one, by a formula called [softmax](glossary.md#softmax), and look at
# the probability that went to the right label $y$:
#
# $$p_c = \frac{e^{z_c}}{\sum_k e^{z_k}}, \qquad \text{loss} = -\ln p_y .$$
#
# This [loss](glossary.md#loss) is called [cross-entropy](glossary.md#cross-entropy). It is 0.01 when
# the model gives the right label 99%, 0.69 when it tosses a coin, and 4.6 when it gives the right
# label 1%. Being confidently wrong is expensive.
#
# ## Training
#
# Start with random weights. Take a few labelled windows, a [batch](glossary.md#batch), and work out
# for each weight whether raising it would raise or lower their mean loss. Move every weight a little
# in the direction that lowers it. Then take another batch, and repeat. This is
# [gradient descent](glossary.md#gradient-descent); if you know the LMS adaptive filter, it is the same
# idea. The size of the step is the [learning rate](glossary.md#learning-rate), and one pass over all
# the windows is an [epoch](glossary.md#epoch).
#
# For our model the step is simple enough to say in words. Suppose that a healthy window gets 30% for
# `healthy` and 70% for `outer`. The first is 0.7 too low and the second 0.7 too high. So we add 0.7
# times the window's features, times the learning rate, to the weights of `healthy`, and take as much
# from those of `outer`. Next time, this window and any that resemble it will lean more towards
# `healthy`. A window that already gets 99% moves the weights hardly at all.
#
# Move the slider to watch it. The shading shows what the model would answer at each point.

# %%
rng = np.random.default_rng(0)


def train(weights, examples, steps):
    """The weights before each step and after the last. Each batch has 8 windows of each label."""
    history, losses = [weights], []
    for _ in range(steps):
        x = inputs(np.concatenate([rng.choice(cloud, 8) for cloud in examples.values()]))
        right = np.eye(weights.shape[1])[np.repeat(list(examples), 8)]
        p = softmax(x @ weights, axis=1)
        losses.append(-np.log(p[right == 1]).mean())
        weights = weights - 0.2 * x.T @ (p - right) / len(x)
        history.append(weights)
    return history, losses


def accuracy(weights, label):
    return 100 * np.mean((inputs(test[label]) @ weights).argmax(axis=1) == label)


first, losses = train(rng.normal(size=(3, 2)), {0: training[0], 1: training[1]}, 40)
explore(
    {f"After {step} steps": plane(2, first[step]) for step in (0, 3, 5, 10, 40)},
    "Simulated data: the border between the two answers, as training goes on.",
    "A straight border moves until it lies between the two clouds.",
)
say(
    f"The random border knows nothing of the clouds. Each step turns and shifts it, and the loss "
    f"falls from {losses[0]:.2f} on the first batch to {losses[-1]:.2f} on the fortieth. By then "
    f"the model names {accuracy(first[-1], 0):.0f}% of the healthy windows in the figure rightly, "
    f"and {accuracy(first[-1], 1):.0f}% of the faulty ones."
)

# %% [markdown]
# None of the windows in the figure was used in training. That matters, because a large model can
# learn its examples by heart, which is called [overfitting](glossary.md#overfitting). So we keep
# three sets of windows apart. A model learns from the [training set](glossary.md#training-set). Our
# own choices, such as the learning rate, are made on the
# [validation set](glossary.md#validation-set). The [test set](glossary.md#test-set) is only for
# judging the result.
#
# The starting weights and the batches were drawn at random. A [seed](glossary.md#seed) is the number
# that fixes those draws, so that a run can be repeated. Another seed gives a slightly different
# model, and a result deserves trust only when several seeds agree.
#
# ## A network learns its features too
#
# RMS and kurtosis will not tell ten faults apart. We could go on designing features by hand, but a
# *neural network* learns them. The kind in this book is built from three operations that you know
# from [envelope](glossary.md#envelope) analysis, under other names:
#
# | You say | They say |
# |---|---|
# | FIR filter | [convolution](glossary.md#convolution) |
# | half-wave rectifier | [ReLU](glossary.md#relu) |
# | peak hold and decimation | [pooling](glossary.md#pooling) |

# %%
raw = windows[1, 0]
filtered = np.convolve(raw, firwin(31, [2000, 3200], pass_zero=False, fs=12000), "same")
rectified = np.maximum(filtered, 0)
stages = {
    "A window": raw,
    "After one filter": filtered,
    "After ReLU": rectified,
    "After pooling": rectified.reshape(-1, 16).max(axis=1),
}
fig, axes = figure(4, 1, 4.6, sharex=True)
for ax, (title, values) in zip(axes, stages.items(), strict=True):
    ax.plot(np.linspace(0, 1024 / 12, len(values), endpoint=False), values, lw=0.8)
    ax.set_title(title, loc="left")
axes[-1].set_xlabel("Time (ms)")
show(
    fig,
    "Simulated data: an outer race defect through one channel of one layer. We chose this filter; a network would learn it.",
    "A ringing waveform is filtered, rectified and pooled into a row of smooth peaks.",
)

# %% [markdown]
# The filter picks out one band in which the housing rings, and the other two operations turn the
# ringing into an outline with one peak for each impact. A *layer* has a few dozen such filters side by
# side. The next layer filters their outlines in turn, and so can respond to the rhythm of the peaks.
# After a few layers, a window has become a short list of features, its
# [embedding](glossary.md#embedding). The last layer, the [head](glossary.md#head), is the model that
# we have just trained: one weighted sum for each label.
#
# The difference from an analyser is that nobody designs the filters. Their taps are weights like any
# other. They start at random, and the same gradient descent moves them all, tens of thousands at a
# time.
#
# ## Forgetting
#
# Back to the plane. A year later, a bearing fails on its inner race. We record it, give the model a
# third score, and go on training. The old recordings are gone, so every batch holds only the new
# fault. Labelled data that arrives at one time is called a [task](glossary.md#task), and this is our
# second.

# %%
grown = np.column_stack([first[-1], np.zeros(3)])
second, _ = train(grown, {2: training[2]}, 200)
explore(
    {f"After {step} steps on inner": plane(3, second[step]) for step in (0, 3, 5, 10, 200)},
    "Simulated data: training on the new fault alone.",
    "The region of the new label spreads over the old clouds.",
)
show(
    lines(
        {
            name: {step: accuracy(second[step], label) for step in range(21)}
            for label, name in enumerate(names)
        },
        "Steps of training on inner alone",
        "Named rightly (%)",
    ),
    "Simulated data: the first twenty steps of that training, measured on the test windows of each label.",
    "Accuracy on the new label rises while accuracy on the old labels falls.",
)
say(
    "The new fault is learned within a few steps. But its region does not stop at its own cloud. "
    "It swallows its nearest neighbour almost as quickly: after twenty steps, accuracy on `outer` is "
    f"**{accuracy(second[20], 1):.0f}%**. The healthy cloud is further off, but move the slider to "
    "its end and you will see the border creeping up on that too."
)

# %% [markdown]
# Nothing went wrong in the arithmetic. A border stays between two clouds only because points on both
# sides push against it. Now one side pushes and nothing pushes back: for every window that the model
# sees, "always say `inner`" is a perfect rule. This is
# [catastrophic forgetting](glossary.md#catastrophic-forgetting). In a network it goes deeper, because
# the filters change too, and so the old clouds themselves move.
#
# The picture also suggests a remedy. Keep just five windows of each old label, and put them into every
# batch, so that something pushes back.

# %%
replayed, _ = train(grown, {0: training[0, :5], 1: training[1, :5], 2: training[2]}, 200)
show(
    plane(3, replayed[-1]),
    "Simulated data: the same 200 steps, with five stored windows of each old label.",
    "Three regions, each around its own cloud.",
)
kept = ", ".join(f"{accuracy(replayed[-1], i):.0f}% of `{name}`" for i, name in enumerate(names))
say(f"Each cloud now has a region of its own, and the model names {kept} rightly.")

# %% [markdown]
# This is [replay](glossary.md#replay), and both of the papers behind this book are forms of it.
# [MCIL](glossary.md#mcil) asks which few windows to keep, and how to get the most from them.
# [R-REMIND](glossary.md#r-remind) keeps many, and compresses them.
#
# ## Continual learning
#
# Tasks that arrive one after another make a [stream](glossary.md#stream), and learning from a stream
# without forgetting is [continual learning](glossary.md#continual-learning). Streams differ in what
# each task brings:
#
# | Stream | What is new | Example |
# |---|---|---|
# | [class](glossary.md#class-stream) | labels | a fault that the plant has not had before |
# | [condition](glossary.md#condition-stream) | signals, under the same labels | another speed or load |
# | [mixed](glossary.md#mixed-stream) | both | a real plant |
#
# In all of them, the model is never told which task a test window came from. It has to choose among
# everything that it has learned, as it would on a machine.
#
# Remedies come in four families:
#
# | Family | Idea | In this book |
# |---|---|---|
# | [regularise](glossary.md#regularisation) | hold the important weights near their old values | `ewc` |
# | [distil](glossary.md#distillation) | make the network go on answering as its older copy did | `lwf` |
# | replay | keep some old examples, and train on them too | `replay`, `mcil`, `rremind` |
# | fix the features | leave the features alone, and learn only what can be added up | `spectral`, `timbre`, `envelope` |
#
# To judge one, we ask three things. How accurate is it on everything that it has met so far? How much
# has it lost of what it once knew? And how many bytes does it carry from task to task? Without a limit
# on those, we could keep every recording and train again from the start.
# [Chapter 0](../notebooks/00_forgetting.ipynb) measures all three, on a real network and real
# bearings.
