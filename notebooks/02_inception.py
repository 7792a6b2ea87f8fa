# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 2. The Inception-ResNet
#
# A model is trained while a machine runs at one speed. Then the plant changes the speed, records
# new examples, and trains the model on those. The faults are the same as before, and only their
# sound has changed. Does the model still know them at the old speed?
#
# That is the problem of the first of our two papers. Its method is
# [R-REMIND](../book/glossary.md#r-remind), short for *repeated replay using memory indexing*, and it
# has two parts: a network that reads raw vibration, and a memory. This chapter builds the network,
# and tries it without the memory. [Chapter 3](03_rremind.ipynb) adds the memory.
#
# **You will learn** how the network's two kinds of module work, how much of the signal each of its
# outputs can see, and what a change of speed does to it. If networks are new to you, read the
# [primer](../book/primer_learning.ipynb) first.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np
import torch
from torch import nn

from faultcl_lib import (
    apply,
    experiment,
    inputs,
    make_settings,
    make_stream,
    snapshots,
)
from faultcl_lib.plots.diagrams import diagram
from faultcl_lib.plots.results import accuracy_matrices, lines
from faultcl_lib.plots.style import figure
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import literal, say, show, table
from faultcl_lib.publish.exercises import check, expect

book = Chapter(
    "hit_sm",
    dataset,
    profile,
    seed,
    settings,
    methods=["finetune"],
    fixed=["network", "blocks"],
    defaults={"network": "inception"},
)

# %% [markdown]
# ## The same fault at another speed
#
# Unless you chose other data, the recordings are [HIT-SM](../book/glossary.md#hit-sm), from the
# Harbin Institute of Technology. Seven bearings were each run at 600, 900 and 1,200 revolutions a
# minute ([rpm](../book/glossary.md#rpm)). One is `healthy`, three have a defect on the `inner`
# [race](../book/glossary.md#race), the ring that turns with the shaft, and three on the `outer`.
# Those three words are the [labels](../book/glossary.md#label). The network must name the label of
# one [window](../book/glossary.md#window), a piece of 2,560 samples, which here is 50 ms.
#
# A speed or a load is a [condition](../book/glossary.md#condition). In a
# [condition stream](../book/glossary.md#condition-stream), each
# [task](../book/glossary.md#task), or lot of training windows, brings all the labels at one new
# condition.

# %%
options = book.options("finetune")
run = make_settings("finetune", book.dataset, **options)
stream = make_stream(run)
first = stream.tasks[0]

# %% tags=["figure"]
shown = stream.tasks[:3]
fig, axes = figure(
    len(shown), 1, 0.7 + 1.1 * len(shown), sharex=True, squeeze=False
)
for number, (ax, task) in enumerate(zip(axes[:, 0], shown, strict=True), start=1):
    example = task.test[np.argsort(task.test.labels, kind="stable")[-1:]]
    rate_hz = example.recordings[0].rate_hz
    ms = 1000 * np.arange(example.length) / rate_hz
    ax.plot(ms, inputs(example, run)[0].cpu().numpy(), lw=0.5)
    ax.set_title(
        f"Task {number}: {example.labels[0]}, {example.column('condition')[0]}",
        loc="left",
    )
ax.set_xlabel("Time (ms)")
fig.supylabel("Input to the network")
book.show(
    fig,
    "One window from each of the first tasks.",
    "Vibration waveforms with bursts, one above the other.",
)

# %% [markdown]
# Where a trace has bursts, each one is a ball striking the defect, after which the housing rings
# like a bell. The pitch of the ringing belongs to the metal, and hardly depends on speed. The pace of
# the bursts is proportional to the speed. So a network has evidence on two scales: the shape of a
# burst, which takes a few samples to see, and the gap between bursts, which takes a thousand. The
# design that follows is a way to look at both.
#
# ## Filters, channels and stride
#
# The network is made of [convolutions](../book/glossary.md#convolution). A convolution slides a
# *filter*, a short list of learned [weights](../book/glossary.md#weight), along its input. At each
# position it multiplies the weights by the values under them and adds up. The number of weights
# along the filter is its *length*, and the distance that it moves each time is its *stride*. Here is
# a filter of length 3 that responds to a sharp peak:

# %%
signal = torch.tensor([[0.0, 0, 1, 0, 0, 2, 2, 2, 2]])
peak = torch.tensor([[[-1.0, 2, -1]]])
for stride in (1, 2):
    output = nn.functional.conv1d(signal, peak, stride=stride)
    print(f"stride {stride}:", output[0].tolist())

# %% [markdown]
# The second output is $-1 \cdot 0 + 2 \cdot 1 - 1 \cdot 0 = 2$: the filter lies on the lone peak. On
# the level stretch at the end it gives 0. A stride of 2 keeps every other output, so the next layer
# has half as much to do. (It also skipped the peak's own position. A real layer has other filters,
# shifted a little, that catch it.)
#
# A layer has many filters, and the output of each is a [channel](../book/glossary.md#channel). Its
# whole output is thus a table, with a value for each channel at each position in time: a
# [feature map](../book/glossary.md#feature-map). A filter of the next layer reads *all* those
# channels at once. That makes even a filter of length 1 useful. It cannot look sideways in time, but
# it mixes the channels at one position.
#
# The paper's building block follows a convolution with two more steps.
# [Batch norm](../book/glossary.md#batch-norm) shifts and scales each channel to a standard range,
# which keeps training stable. [ReLU](../book/glossary.md#relu) replaces negative values by zero;
# without it, any stack of filters would amount to one filter.


# %%
def block(channels, filters, length, stride=1):
    return nn.Sequential(
        # Zeros are padded on at both ends, so that stride 1 loses no positions.
        nn.Conv1d(channels, filters, length, stride, length // 2, bias=False),
        nn.BatchNorm1d(filters),
        nn.ReLU(),
    )


# %% [markdown]
# ## IR-A: four lengths at once
#
# How long should a filter be? A short one places a sharp click exactly, and a long one is better
# at telling two pitches apart. The designer cannot know which will matter on your machine. An
# [Inception module](../book/glossary.md#inception-module) declines to choose. It has four *branches*
# side by side, of lengths 1, 3, 5 and 7, and leaves it to training how much to use each.

# %% tags=["figure"]
boxes = {
    "input: C channels": (1.5, 0, "data"),
    "a\nlength 1": (0, 1.2, "trained"),
    "b\nlength 1": (1, 1.2, "trained"),
    "c\nlength 1": (2, 1.2, "trained"),
    "d\nlength 1": (3, 1.2, "trained"),
    "length 3": (1, 2.3, "trained"),
    "length 5": (2, 2.3, "trained"),
    "length 7": (3, 2.3, "trained"),
    "mix: from 2C to C channels": (0.9, 3.4, "trained"),
    "shortcut": (4, 0, "data"),
    "sum, ReLU": (4, 3.4, "fixed"),
}
paths = [
    ["input", "a\n", "mix", "sum"],
    ["input", "b\n", "length 3", "mix"],
    ["input", "c\n", "length 5", "mix"],
    ["input", "d\n", "length 7", "mix"],
    ["input", "shortcut", "sum"],
]
show(
    diagram(boxes, paths, 3.4),
    "The IR-A module. Each box in a branch is a block with C/2 filters.",
    "Four parallel branches of convolutions are mixed, and added to a shortcut from the input.",
)

# %% [markdown]
# Follow the arrows down. Each branch begins with a block of length 1 that halves the number of
# channels, $C$, so that the longer filters after it need fewer weights. The four outputs are laid
# side by side, and one more convolution of length 1 mixes them back to $C$ channels. The path on
# the right goes round all of this, and adds the input back:
#
# $$y = \mathrm{ReLU}\big(x + W\,[\,b_1(x),\ b_3(x),\ b_5(x),\ b_7(x)\,]\big).$$
#
# Here $x$ is the input map and $y$ the output, $b_k$ is the branch of length $k$, the square brackets
# lay channels side by side, and $W$ is the mixing. The shortcut is called a
# [residual connection](../book/glossary.md#residual-connection), and a network of such modules a
# *ResNet*. The paper calls this module IR-A. In code, we compute the four opening blocks as one
# with four times the filters, since they read the same input.


# %%
class IRA(nn.Module):
    def __init__(self, channels):
        super().__init__()
        half = channels // 2
        self.entry = block(channels, 4 * half, 1)
        self.longer = nn.ModuleList(block(half, half, k) for k in (3, 5, 7))
        self.mix = nn.Conv1d(4 * half, channels, 1)

    def branches(self, x):  # (windows, channels, positions)
        a, b, c, d = self.entry(x).chunk(4, dim=1)
        three, five, seven = self.longer
        return [a, three(b), five(c), seven(d)]

    def correction(self, x):
        return self.mix(torch.cat(self.branches(x), dim=1))

    def forward(self, x):
        return torch.relu(x + self.correction(x))


# %% [markdown]
# To see what it does, give an untrained module a map that is silent but for one position, as an
# engineer would tap a structure with a hammer.

# %%
torch.manual_seed(seed)
tap = torch.zeros(1, 32, 15)
tap[:, :, 7] = 1
with torch.no_grad():
    responses = [branch[0] for branch in IRA(32).eval().branches(tap)]

# %% tags=["figure"]
fig, axes = figure(2, 2, 3.6, sharex=True, sharey=True)
for ax, length, response in zip(axes.flat, (1, 3, 5, 7), responses, strict=True):
    ax.imshow(response.numpy(), aspect="auto", cmap="Blues", vmin=0)
    ax.set(title=f"Branch of length {length}", xticks=[0, 7, 14], yticks=[0, 15])
fig.supxlabel("Position")
fig.supylabel("Channel")
show(
    fig,
    "What each branch of an untrained IR-A makes of a tap at position 7. Darker is larger.",
    "Four feature maps, in which the response is one, three, five and seven positions wide.",
)

# %% [markdown]
# Each panel is a feature map of 16 channels. The tap has spread over one, three, five and seven
# positions. Put the other way round, each output gathers evidence from that many neighbours. The
# speckle is the random starting weights, and the white cells within it are negative values that ReLU
# has removed.
#
# ### Why the shortcut?
#
# The network will have ten of these modules in a row. Without shortcuts, each would have to rebuild
# everything useful in its input, and at the start of training, when its weights are random, it would
# only scramble it. With a shortcut, a module passes its input on and adds a correction. We can
# measure the difference: send a random map through ten untrained modules, and after each one, take
# its correlation with what went in. That is 1 for a perfect copy and 0 for no likeness.

# %%
start = torch.rand(8, 32, 160)
whole, cut = start, start
likeness = {"with shortcuts": [], "without": []}
with torch.no_grad():
    for _ in range(10):
        module = IRA(32)
        whole = module(whole)
        cut = torch.relu(module.correction(cut))
        for name, output in (("with shortcuts", whole), ("without", cut)):
            likeness[name].append(np.corrcoef(start.ravel(), output.ravel())[0, 1])

# %% tags=["figure"]
show(
    lines(likeness, "Modules passed", "Correlation with the input"),
    "A random map on its way through ten untrained IR-A modules.",
    "With shortcuts the correlation falls slowly. Without them it is near zero at once.",
)

# %% [markdown]
# Without shortcuts, the likeness is gone after one module. With them it fades gradually. The same
# path serves in the other direction: during training, the news of how to improve has to travel back
# from the output to the first layers, and the shortcuts carry it there directly.
#
# ## IR-B: fewer positions, more channels
#
# IR-A keeps the shape of its map. To reach a verdict on the whole window, the network must also
# summarise, and that is the job of the second module, IR-B. It has the same four lengths, but with
# stride 2, so the positions halve. Each branch has $C/2$ filters and nothing mixes them, so the
# channels double. It has no shortcut, because its input and output differ in shape and cannot be
# added.


# %%
class IRB(nn.Module):
    def __init__(self, channels):
        super().__init__()
        self.branches = nn.ModuleList(
            block(channels, channels // 2, k, stride=2) for k in (1, 3, 5, 7)
        )

    def forward(self, x):
        return torch.cat([branch(x) for branch in self.branches], dim=1)


# %% [markdown]
# ## The whole network
#
# Raw vibration has far more samples than these modules could afford to visit. So the network opens
# with a convolution of stride 8, and a [pooling](../book/glossary.md#pooling) step that keeps the
# larger of each two neighbours. Together they shorten the window 16 times. Then come two *stages*,
# each of five IR-A modules and one IR-B. All this is the
# [extractor](../book/glossary.md#extractor): it turns a window into
# [features](../book/glossary.md#feature), numbers that describe it.

# %%
parts = {
    "Convolution": nn.Conv1d(1, 32, 9, stride=8, padding=4),
    "Pooling": nn.MaxPool1d(2),
    "Five IR-A": nn.Sequential(*[IRA(32) for _ in range(5)]),
    "IR-B": IRB(32),
    "Five more IR-A": nn.Sequential(*[IRA(64) for _ in range(5)]),
    "Second IR-B": IRB(64),
}
extractor = nn.Sequential(*parts.values()).eval()

# %% tags=["figure"]
x, rows = torch.zeros(1, 1, 2560), {}
for name, part in parts.items():
    x = part(x)
    weights = sum(p.numel() for p in part.parameters())
    rows[name] = [x.shape[2], x.shape[1], f"{weights:,}"]
table(
    {
        title: {name: row[i] for name, row in rows.items()}
        for i, title in enumerate(["Positions", "Channels", "Weights"])
    },
    "The map after each part, for a window of 2,560 samples. These are the shapes of the paper's Table 4.",
)

# %% [markdown]
# Read down the first two columns: the network trades *when* for *what*. It begins with 2,560
# positions and one number at each, and ends with 40 positions that are each described by 128
# numbers. Most of the weights lie in the second stage, since a filter's weights grow with the
# channels that it reads and a layer's with the filters that it has.
#
# A much smaller [classifier](../book/glossary.md#classifier) turns that map into an answer. It
# averages the 40 positions down to 8, passes the resulting 1,024 numbers through two layers of 64
# and 128 weighted sums, and ends in one score for each label. We will write it out in the next
# chapter, where the border between extractor and classifier becomes the heart of the method.
#
# Is ours the library's network? `snapshots` trains the library's on the stream, and returns a copy
# of the [learner](../book/glossary.md#learner), the network with its way of training, after each
# task. We copy the weights of the first into our extractor, and compare the two on real windows.

# %%
stages = snapshots(run)
theirs = stages[0].network.extractor
for mine, trained in zip(
    extractor.state_dict().values(), theirs.state_dict().values(), strict=True
):
    mine.copy_(trained.reshape(mine.shape))

some = first.test[:: 1 + len(first.test) // 32]
x = inputs(some, run).cpu()  # (windows, samples), scaled for the network
with torch.no_grad():
    maps = extractor(x[:, None]).numpy()
their_maps = apply(theirs, some, run).transpose(0, 2, 1)  # it puts channels last
difference = abs(maps - their_maps).max()
print(f"largest value {maps.max():.1f}, largest difference {difference:.6f}")
assert difference < 0.01 * maps.max()

# %% [markdown]
# They differ only by rounding. The library orders its arrays differently because that runs faster,
# and computes the same thing.
#
# ## How far does a feature see?
#
# No filter here is longer than 9. How can the network notice a gap of a thousand samples? Because
# layers compound. The stretch of input that can affect one output is its
# [receptive field](../book/glossary.md#receptive-field), and we can work it out backwards. Suppose
# that we need $F$ neighbouring outputs of a layer with filter length $k$ and stride $s$. The first
# needs $k$ inputs, and each further one needs $s$ more. So the layer turns a field of $F$ into
#
# $$F' = (F - 1)\,s + k ,$$
#
# which is the paper's Equation 5. Start with one position of the last map. The longest branch of the
# last IR-B makes that 7. Each IR-A before it adds 6, which gives 37. The first IR-B has stride 2, so
# it makes $36 \cdot 2 + 7 = 79$, and so on back to the window.


# %%
def receptive_field(layers):
    field = 1
    for length, stride in reversed(layers):
        field = (field - 1) * stride + length
    return field


stage = [(7, 1)] * 5 + [(7, 2)]  # the longest branch of five IR-A and one IR-B
field = receptive_field([(9, 8), (2, 2), *stage, *stage])

# %% [markdown]
# That is what a feature *can* see. To find what it does use, ask the trained extractor how much the
# features at the middle position would change if each sample were nudged. PyTorch computes such
# slopes, or *gradients*, with `backward`.

# %%
middle = maps.shape[2] // 2
nudged = x.clone().requires_grad_()
extractor(nudged[:, None])[:, :, middle].sum().backward()
influence = nudged.grad.abs().mean(dim=0).numpy()  # for each sample

# %% tags=["figure"]
centre = 64 * middle + 4  # positions are 64 samples apart
offsets = np.arange(len(influence)) - centre
assert not influence[abs(offsets) > field // 2].any()
fig, ax = figure(height=2.8)
ax.axvspan(-field / 2, field / 2, color="0.92")
ax.plot(offsets, influence / influence.max(), lw=0.6)
ax.set(
    xlabel="Samples from the position's centre", ylabel="Influence (largest = 1)"
)
book.show(
    fig,
    "How strongly each sample acts on one position of the last map. The grey band is the formula's receptive field.",
    "A hump of influence in the middle of a wider grey band.",
)
tails = np.searchsorted(influence.cumsum() / influence.sum(), [0.05, 0.95])
say(
    f"The formula gives **{field:,} samples**, or {1000 * field / rate_hz:.0f} ms at this dataset's "
    "rate, and no sample outside the band has any influence. But the influence is far from even: "
    f"nine tenths of it lies within a stretch of **{tails[1] - tails[0]:,}** samples. A sample at "
    "the edge reaches the output by one route only, through the outermost weight of the longest "
    "filter of every module, while one in the middle has a great many routes."
)

# %% [markdown]
# So treat the formula as an upper limit. Two impacts that are further apart than the field never
# meet in one feature. Only the classifier, which sees all the positions, can relate them.
#
# ## Is a good network enough?
#
# Now to our question. The learner that we trained was `finetune`, which does the obvious thing, known
# as [fine-tuning](../book/glossary.md#fine-tuning): it trains on each task in turn, starting from the
# weights that the last one left, and keeps no examples. `experiment` tests it after each task. The
# training has been cached, so this is quick.

# %%
finetune = experiment("finetune", book.dataset, **options)

# %% tags=["figure"]
book.show(
    lines(
        {f"task {i}": losses for i, losses in enumerate(finetune.losses, start=1)},
        "Epoch",
        "Training loss",
    ),
    "The loss within each task.",
    "One loss curve for each task.",
)

# %% [markdown]
# The [loss](../book/glossary.md#loss) measures how wrong the network is on the windows that it is
# training on, and an [epoch](../book/glossary.md#epoch) is one pass over them. A curve that falls
# towards zero says that its task is being learned. It says nothing about the earlier tasks, whose
# windows are no longer there. For those we need the
# [accuracy matrix](../book/glossary.md#accuracy-matrix), which has a row for each moment of testing
# and a column for each task.

# %% tags=["figure"]
book.show(
    accuracy_matrices({"finetune": finetune}),
    "Accuracy (%) on each task, after each task.",
    "The triangular accuracy matrix of fine-tuning.",
)
matrix = finetune.accuracy_matrix
say(
    f"Read down the first column. The first task, {literal(first.name)}, scored "
    f"**{matrix[0][0]:.1f}%** when it was new, and **{matrix[-1][0]:.1f}%** at the end. That change, "
    "averaged over all tasks but the last, is the "
    "[backward transfer](../book/glossary.md#backward-transfer) (BWT), which is negative when a "
    f"model forgets. Here it is **{finetune.bwt:.1f}** points. Which labels does it concern?"
)
truth = first.test.labels
right = {
    "When new (%)": stages[0].classify(first.test) == truth,
    "At the end (%)": stages[-1].classify(first.test) == truth,
}
by_label = {
    moment: {label: 100 * hits[truth == label].mean() for label in np.unique(truth)}
    for moment, hits in right.items()
}
table(by_label, f"Accuracy on the first task, by true label. {book.made_by}")
new, end = by_label.values()
worst = min(end, key=lambda label: end[label] - new[label])
if new[worst] - end[worst] > 5:
    say(
        f"The largest fall is that of {literal(worst)}, from {new[worst]:.0f}% to {end[worst]:.0f}%. "
        "A plant would need to know that, and the overall figure does not say it."
    )
else:
    say("In this run no label fell by more than five points.")

# %% [markdown]
# In [chapter 0](00_forgetting.ipynb) the old labels vanished from training, and the network stopped
# giving them. In a condition stream every label is still trained, so the network goes on giving every
# answer. That makes forgetting milder, and harder to notice. The filters are being tuned to how the
# faults sound now, and nothing rewards them for still fitting how the faults sounded before. How
# much is lost depends on how far the conditions differ. Doubling the speed is a large change. The
# paper's own tasks, on the [Paderborn](../book/glossary.md#paderborn) bearings, differ only in load.
#
# ## Differences from the paper
#
# - It does not say what follows IR-A's sum. We use a ReLU, as the original Inception-ResNet does.
# - Its window of 2,560 samples is one turn of its shaft. We keep the number, so that the shapes are
#   the same. On HIT-SM it is half a turn to one turn.
# - It trains for 300 epochs, on [batches](../book/glossary.md#batch) of 128 windows a step, at a
#   constant [learning rate](../book/glossary.md#learning-rate) of 0.01. That is `profile="paper"`.
#   The quick [profile](../book/glossary.md#profile) takes 5 epochs and batches of 32, with a rate
#   that rises to 0.003 and falls again, and no weight decay (a slight pull of all weights to zero).
# - It does not say which epoch counts. We always take the last.
# - It draws training and test windows at random from the same signal, so they overlap. We keep them
#   apart with a [blocked split](../book/glossary.md#blocked-split), as [chapter 1](01_data.ipynb)
#   explains.
#
# ## Take-aways
#
# - Branches of several lengths spare the designer a choice, and shortcuts let a signal survive a
#   deep network.
# - Short filters see far when they are stacked behind strides, though less far than the formula
#   allows.
# - Nothing in the architecture protects an old task. That takes a memory.
#
# ## Exercises
#
# **Predict.** An IR-B module gets a map with 100 positions and 16 channels. Without running it, give
# its output as `(positions, channels)`.

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = (100, 16)

# %% tags=["wrong"]
prediction = (50, 8)

# %% tags=["wrong"]
prediction = (32, 50)

# %% tags=["solution"]
prediction = (50, 32)

# %% [markdown] tags=["solution"]
# Stride 2 halves the positions. Each of the four branches has 16 / 2 = 8 filters, and side by side
# they make 32 channels. The map holds 1,600 numbers before and after: IR-B shortens it, but does
# not make it smaller. That will matter when we try to store one.


# %% tags=["check"]
@check("prediction")
def _():
    _, channels, positions = IRB(16)(torch.zeros(2, 16, 100)).shape
    assert tuple(prediction) != (channels, positions), "Give the positions first."
    expect(prediction[0], positions, "What does the stride do to the positions?")
    expect(
        prediction[1], channels, "Count a branch's filters, and then the branches."
    )


# %% [markdown]
# **Implement.** Count the weights of an IR-A module with `c` channels, by arithmetic. A convolution
# has one weight for each channel, filter and place along its length. A batch norm has two for each
# channel, a scale and a shift.
# The mixing convolution also has one *bias*, an added constant, for each filter.


# %% tags=["exercise"]
def ir_a_weights(c): ...


# %% tags=["wrong"]
def ir_a_weights(c):
    return 0


# %% tags=["wrong"]
def ir_a_weights(c):
    return 2 * c * c + 15 * (c // 2) ** 2 + 2 * c * c + c


# %% tags=["wrong"]
def ir_a_weights(c):
    return 2 * c * c + 15 * (c // 2) ** 2 + 7 * c + 2 * c * c


# %% tags=["solution"]
def ir_a_weights(c):
    half = c // 2
    opening = 4 * c * half
    longer = (3 + 5 + 7) * half * half
    norms = 7 * 2 * half
    mixing = 4 * half * c + c
    return opening + longer + norms + mixing


say(
    f"That is {ir_a_weights(32):,} for 32 channels and {ir_a_weights(64):,} for 64. Five of each give "
    "the two entries in the table. Twice the channels cost nearly four times the weights, because "
    "every convolution has both twice the filters and twice the channels to read."
)


# %% tags=["check"]
@check("ir_a_weights")
def _():
    for c in (16, 64):
        wanted = sum(p.numel() for p in IRA(c).parameters())
        assert ir_a_weights(c) != wanted - 7 * c, "Each block has a batch norm too."
        assert ir_a_weights(c) != wanted - c, "Remember the mixing's biases."
        hint = (
            "Go through the diagram: seven blocks of c / 2 filters, and the mixing."
        )
        expect(ir_a_weights(c), wanted, hint)


# %% [markdown]
# **Investigate.** On HIT-SM at 600 rpm, the impacts of an outer race defect are about 1,430 samples
# apart. Suppose that both stages had $n$ IR-A modules in place of five. Use `receptive_field` to
# find the smallest $n$ for which one feature could see two impacts.

# %% tags=["exercise"]
fewest = None

# %% tags=["wrong"]
fewest = 0

# %% tags=["wrong"]
fewest = 5

# %% tags=["wrong"]
fewest = 3

# %% tags=["solution"]
fields = {}
for n in range(7):
    shorter = [(7, 1)] * n + [(7, 2)]
    fields[n] = receptive_field([(9, 8), (2, 2), *shorter, *shorter])
fewest = min(n for n, size in fields.items() if size >= 1430)
say(
    f"With no IR-A the field is {fields[0]} samples, and each one a stage adds "
    f"{fields[1] - fields[0]}. So **{fewest}** are enough, with {fields[fewest]:,}. But both impacts "
    "would then lie at the very edges of the field, where we measured almost no influence. At that "
    "speed a feature can describe a burst, and can hardly time the gap to the next."
)


# %% tags=["check"]
@check("fewest")
def _():
    assert 305 + 288 * fewest >= 1430, "That field is still shorter than the gap."
    assert 305 + 288 * (fewest - 1) < 1430, "Fewer would do. Both stages have n."
    expect(fewest, round(fewest), "Give a whole number of modules.")
