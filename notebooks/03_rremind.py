# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 3. The code buffer and R-REMIND
#
# In [chapter 2](02_inception.ipynb) a network learned a machine at one speed after another, with
# nothing to remind it of the first. The oldest cure for forgetting is
# [replay](../book/glossary.md#replay): keep some old examples, and mix them into the new training.
# But suppose that we may not keep the vibration itself, because it is confidential or too large.
# [R-REMIND](../book/glossary.md#r-remind), *repeated replay using memory indexing*, keeps only what
# the network *made* of each example, compressed into a short code, and replays that.
#
# **You will learn** how the compression works, by building the whole method on this page in plain
# PyTorch. Then we check ours against the library's, and ask whether the memory helps.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
codebooks = 32  # bytes for each position of the feature map
buffer_size = 10_000  # the most windows that are remembered
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import copy
from types import SimpleNamespace

import numpy as np
import torch
from torch import nn

from faultcl_lib import experiment, inputs, make_settings, make_stream, snapshots
from faultcl_lib.experiments import metrics
from faultcl_lib.learners.rremind import loss_with_replay
from faultcl_lib.memory.quantiser import ProductQuantiser
from faultcl_lib.plots.diagrams import diagram
from faultcl_lib.plots.features import codebook_cells, map_grid
from faultcl_lib.plots.results import accuracy_matrices, lines
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import explore, say, show, table
from faultcl_lib.publish.exercises import check, expect
from faultcl_lib.publish.results import Published

book = Chapter(
    "hit_sm",
    dataset,
    profile,
    seed,
    settings,
    methods=["rremind", "finetune", "remind"],
    fixed=[
        *("codebooks", "buffer_size"),  # parameters above
        *("network", "blocks", "hidden", "classifier", "quantise", "anchor"),
        *("schedule", "later_epochs", "first_learning_rate", "augment_snr_db"),
        *("budget_bytes", "precision"),
    ],
    defaults={"codebooks": codebooks, "buffer_size": buffer_size},
)
small = book.options("rremind", network="cnn")
run = make_settings("rremind", book.dataset, **small)  # epochs, rates and so on
stream = make_stream(run)
first = stream.tasks[0]

# %% [markdown]
# ## The plan
#
# The data is that of chapter 2. Unless you chose otherwise, each
# [task](../book/glossary.md#task) of the [stream](../book/glossary.md#stream) brings
# [windows](../book/glossary.md#window) of vibration from the [HIT-SM](../book/glossary.md#hit-sm)
# bearings at one more speed, with the same three [labels](../book/glossary.md#label).
#
# R-REMIND cuts its network in two. The [extractor](../book/glossary.md#extractor) turns a window into
# a [feature map](../book/glossary.md#feature-map), a table of numbers that describe it, and the
# [classifier](../book/glossary.md#classifier) turns that map into a label. The memory, called the
# [buffer](../book/glossary.md#buffer), is plugged in at the cut.

# %% tags=["figure"]
boxes = {
    "new\nwindows": (0, 0, "data"),
    "extractor": (1, 0, "trained"),
    "classifier": (3, 0, "trained"),
    "loss": (3.9, 0, "data"),
    "encode,\nafter a task": (1, 1, "fixed"),
    "buffer\nof codes": (2, 1, "memory"),
    "decode,\neach step": (3, 1, "fixed"),
}
paths = [
    ["new", "extractor", "classifier", "loss"],
    ["extractor", "encode", "buffer", "decode", "classifier"],
]
show(
    diagram(boxes, paths, 1.9),
    "R-REMIND. The blue parts are trained, and the lower row is the memory.",
    "Features go to the classifier and, coded, to a buffer, from which they are replayed into the classifier.",
)

# %% [markdown]
# The upper row is an ordinary network. The lower row is a detour through time: maps go into the
# buffer when their task ends, and come out during later tasks, where the classifier sees them beside
# the new ones. We will build it in four steps: learn the first task, compress its maps, store them,
# and replay them.
#
# ## Step 1: learn the first task
#
# To keep the page quick, our extractor is just three of chapter 2's blocks. The paper tries such a
# network too, as its Model 1. It makes a map of the same shape as the Inception-ResNet's, 40
# positions in time by 128 [channels](../book/glossary.md#channel), and nothing that follows depends
# on how the map was made.
#
# The classifier is the paper's. It averages the map down to 8 positions, and passes those 1,024
# numbers through two *fully connected* layers, in which every output is a weighted sum of every
# input. After each, *dropout* silences a random half of the outputs during training, so that the
# answer cannot rest on any single one.

# %%
labels = list(dict.fromkeys(stream.windows("train").labels))


def block(channels, filters, length, stride=1):
    conv = nn.Conv1d(channels, filters, length, stride, length // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm1d(filters), nn.ReLU())


def connected(size, outputs):
    linear, norm = nn.Linear(size, outputs), nn.BatchNorm1d(outputs)
    return nn.Sequential(linear, norm, nn.ReLU(), nn.Dropout(run.dropout))


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.extractor = nn.Sequential(
            block(1, 32, 9, stride=8),
            nn.MaxPool1d(2),
            block(32, 64, 5),
            nn.MaxPool1d(2),
            block(64, 128, 3, stride=2),
        )
        self.classifier = nn.Sequential(
            connected(8 * 128, 64), connected(64, 128), nn.Linear(128, len(labels))
        )

    def maps(self, x):  # (windows, samples) -> (windows, positions, channels)
        return self.extractor(x[:, None]).transpose(1, 2)

    def scores(self, maps):  # -> (windows, labels)
        pooled = nn.functional.adaptive_avg_pool1d(maps.transpose(1, 2), 8)
        return self.classifier(pooled.transpose(1, 2).flatten(1))


# %% [markdown]
# Training is the usual loop. An [epoch](../book/glossary.md#epoch) shuffles the task's windows and
# cuts them into [batches](../book/glossary.md#batch). For each batch we compute a
# [loss](../book/glossary.md#loss), a number that says how wrong the network is, and the
# [Adam](../book/glossary.md#adam) rule moves the weights to lower it. We pass the loss in as a
# function, because it is the one thing that will change after the first task. For now it is plain
# [cross-entropy](../book/glossary.md#cross-entropy): minus the logarithm of the probability given to
# the right label.


# %%
def tensors(windows):
    """The scaled samples (n, samples), and the number of each label (n,)."""
    targets = [labels.index(label) for label in windows.labels]
    return inputs(windows, run).cpu(), torch.tensor(targets)


def train(network, task, loss):
    x, y = tensors(task.train)
    batches = int(np.ceil(len(x) / run.batch_size))
    adam = torch.optim.Adam(
        network.parameters(), run.learning_rate, weight_decay=run.weight_decay
    )
    steps = max(4, run.epochs * batches)
    if run.schedule == "onecycle":  # the step size rises, and then falls to nothing
        cycle = torch.optim.lr_scheduler.OneCycleLR(adam, run.learning_rate, steps)
    network.train()
    for _ in range(run.epochs):
        for batch in torch.randperm(len(x)).tensor_split(batches):
            adam.zero_grad()
            loss(network, x[batch], y[batch]).backward()
            adam.step()
            if run.schedule == "onecycle":
                cycle.step()
    network.eval()


def plain_loss(network, x, y):
    return nn.functional.cross_entropy(network.scores(network.maps(x)), y)


@torch.no_grad()
def maps_of(network, windows):
    x, y = tensors(windows)
    return torch.cat([network.maps(part) for part in x.split(32)]), y


@torch.no_grad()
def accuracy(network, task):
    maps, y = maps_of(network, task.test)
    return 100 * (network.scores(maps).argmax(dim=1) == y).float().mean().item()


torch.manual_seed(seed)
torch.set_num_threads(run.threads)
network = Network()
train(network, first, plain_loss)
matrix = [[accuracy(network, first)]]
maps, targets = maps_of(network, first.train)

# %% tags=["prose"]
_, positions, channels = maps.shape
window_bytes, map_bytes = 4 * first.train.length, maps[0].nbytes
say(
    f"It names {matrix[0][0]:.1f}% of the first task's test windows rightly. Now we would like to store "
    f"its maps, and here is the obstacle. At four bytes a number, a window takes {window_bytes:,} bytes. "
    f"Its map, {positions} positions of {channels} channels, takes **{map_bytes:,}**. The summary is "
    "larger than the signal! To be worth keeping, it has to be compressed."
)

# %% [markdown]
# ## Step 2: compress the maps
#
# ### A codebook
#
# Take the 128 numbers at one position of one map, and call them a *vector*. Many vectors are nearly
# alike, since one burst of ringing is much like another. So we could agree on a list of typical
# vectors, and store only the number of the list's nearest entry. The list is a
# [codebook](../book/glossary.md#codebook), its entries are
# [centroids](../book/glossary.md#centroid), and the number is the *code*. This is *quantisation*. It
# is what an analogue-to-digital converter does to a voltage, but with several values at once, and
# with levels that we may put where we like.
#
# Where should they go? [k-means](../book/glossary.md#k-means) starts with $k$ of the data's own
# points as centroids, and repeats two moves. Give each point to its nearest centroid. Then move each
# centroid to the mean of the points that it was given. Neither move can increase the squared
# distance from the points to their centroids.


# %%
def nearest(points, centroids):
    return torch.cdist(points, centroids).min(dim=1).indices


def move(points, centroids):
    owner = nearest(points, centroids)
    sums = torch.zeros_like(centroids).index_add(0, owner, points)
    counts = owner.bincount(minlength=len(centroids))[:, None]
    return torch.where(counts > 0, sums / counts, centroids)  # an unused one stays


def kmeans(points, k, rounds=10):
    centroids = points[torch.randint(len(points), (k,))]
    for _ in range(rounds):
        centroids = move(points, centroids)
    return centroids


# %% [markdown]
# We cannot draw 128 dimensions, so let us watch it on two. We take the two channels that are most
# often above zero, and ask for 16 centroids.

# %%
vectors = maps.flatten(0, 1)  # every position of every map
vectors = vectors[torch.randperm(len(vectors))[:8192]]
busiest = (vectors > 0).sum(dim=0).topk(2).indices
points = vectors[:1500, busiest]

history = [points[:16]]
for _ in range(20):
    history.append(move(points, history[-1]))

# %% tags=["figure"]
explore(
    {
        f"After {i} rounds": codebook_cells(points, {"": history[i]})
        for i in (0, 2, 5, 20)
    },
    f"k-means on two channels of the first task's maps. Crosses are centroids. A few far points lie outside the frame. {book.made_by}",
    "A cloud of points, divided into sixteen cells with a centroid in each.",
)

# %% [markdown]
# Each dot is one position of one map; those along the axes are where ReLU made a channel zero.
# Each shaded *cell* is the part of the plane that is nearest to
# one centroid, so all the dots in a cell get the same code, and will come back as the same cross. The
# distance from a dot to its cross is what we lose. Move the slider: the centroids start wherever
# chance put them, and spread out over the cloud. They stay closest together where the dots are dense,
# and waste none on the empty parts of the plane.
#
# ### A product of codebooks
#
# Sixteen centroids serve for two channels, about four levels for each. To be as exact on 128
# channels would take $4^{128}$ centroids, a number with 78 digits. We could neither store them nor
# search them.
#
# [Product quantisation](../book/glossary.md#product-quantisation) gets round this by cutting the
# vector into $m$ short parts, and giving each part a small codebook of its own. In our plane, let
# each of the two channels be a part, with four centroids. A code is now a pair of numbers, and every
# one of the $4 \cdot 4$ pairs stands for a point.

# %%
across, up = kmeans(points[:, :1], 4), kmeans(points[:, 1:], 4)
grid = torch.cartesian_prod(across[:, 0], up[:, 0])


def error(approximation, exact):
    """The mean squared difference, in percent of the variance of the exact values."""
    variance = exact.flatten(0, -2).var(dim=0, correction=0).mean()
    return 100 * ((approximation - exact).square().mean() / variance).item()


free_error = error(history[-1][nearest(points, history[-1])], points)
grid_error = error(grid[nearest(points, grid)], points)

# %% tags=["figure"]
book.show(
    codebook_cells(
        points, {"One codebook of 16": history[-1], "Two codebooks of 4": grid}
    ),
    "Two ways to spend sixteen codes on the same points.",
    "Freely placed cells on the left, and a rectangular grid of cells on the right.",
)
say(
    "On the right the cells form a grid, which cannot bend to follow the cloud. We measure the error "
    "as the mean squared difference over the points' variance: 0% is perfect, and 100% is no better than "
    f"storing their mean. It is **{free_error:.1f}%** on the left and **{grid_error:.1f}%** on the right. "
    "But the left panel had to find and store 32 coordinates, and the right one 8."
)

# %% [markdown]
# That saving grows very fast. With $m$ codebooks of $k$ centroids, we store $mk$ short centroids and
# can name $k^m$ different vectors. The paper takes $k = 256$, so that a code is exactly one byte, and
# $m = 32$ parts of four channels each. That names $256^{32}$ vectors, which is the $4^{128}$ that we
# wanted, with codebooks of 131 kB. If $x^{(j)}$ is part $j$ of a vector, and $c_{j,i}$ is centroid $i$
# of codebook $j$, then byte $j$ of the code is
#
# $$q_j = \arg\min_i \lVert x^{(j)} - c_{j,i} \rVert ,$$
#
# that is, the $i$ for which the distance is least. To decode, look up the $m$ centroids and lay them
# end to end.


# %%
def fit(vectors, m, k):
    """The codebooks, shape (m, k, channels / m)."""
    return torch.stack([kmeans(part, k) for part in vectors.chunk(m, dim=1)])


def encode(maps, books):
    """(windows, positions, channels) -> (windows, positions, m), one byte each."""
    parts = maps.flatten(0, 1).chunk(len(books), dim=1)
    codes = [nearest(part, books[j]) for j, part in enumerate(parts)]
    return torch.stack(codes, dim=1).unflatten(0, maps.shape[:2]).byte()


def decode(codes, books):
    parts = [books[j][codes[:, :, j].long()] for j in range(len(books))]
    return torch.cat(parts, dim=2)


assert channels % codebooks == 0, f"codebooks must divide the {channels} channels"
books = fit(vectors, codebooks, run.codebook_size)

test_maps, _ = maps_of(network, first.test[::-4])  # new to the codebooks
codes = encode(test_maps, books)
decoded = decode(codes, books)

# %% tags=["figure"]
width, middle = channels // codebooks, positions // 2


def numbers(vector, part):
    shown = ", ".join(f"{v:.2f}" for v in vector.split(width)[part][:4])
    return shown + ", ..." if width > 4 else shown


table(
    [
        {
            "Part": j + 1,
            "Real": numbers(test_maps[0, middle], j),
            "Code": codes[0, middle, j].item(),
            "Decoded": numbers(decoded[0, middle], j),
        }
        for j in range(min(4, codebooks))
    ],
    f"The first parts of one vector, and their round trip. {book.made_by}",
    index=False,
)
say(
    f"In each row, {4 * width} bytes go in and one is kept. What comes back is not the real part but "
    "its nearest centroid. Here is the same round trip for a whole map:"
)
book.show(
    map_grid({"": [test_maps[0], decoded[0]]}, ["Real", "Decoded"], row_height=2.2),
    "One test window's map, before and after quantising.",
    "Two feature maps side by side, with much the same pattern.",
)
say(
    "Look for the bright spots, where a filter found what it was looking for, and compare their "
    f"places in the two. Over many test windows the error is **{error(decoded, test_maps):.1f}%** of "
    f"the variance. In exchange, a map has shrunk from {map_bytes:,} bytes to **{codes[0].nbytes:,}**, "
    f"where the raw window took {window_bytes:,}."
)

# %% [markdown]
# Both $m$ and $k$ are ours to choose. To try many pairs, we use the library's `ProductQuantiser`,
# which does what our three functions do, only faster.

# %%
fitting, held_out = vectors[:2000].numpy(), test_maps[::4].numpy()
distortion = {}
for k in (4, 16, 256):
    distortion[f"{k} centroids"] = {
        m: 100 * ProductQuantiser.fit(fitting, m, k, seed).distortion(held_out)
        for m in (4, 8, 16, 32, 64)
    }

# %% tags=["figure"]
book.show(
    lines(
        distortion, "Codebooks (bytes for each position)", "Error (% of variance)"
    ),
    "The error of a round trip, on windows that the codebooks were not fitted to.",
    "Error falls with the number of codebooks, and is lowest for the largest codebooks.",
)

# %% [markdown]
# Moving to the right lowers the error, and costs bytes in every stored window. Moving to a larger
# codebook lowers it too, and is paid for only once, since a code takes a byte either way. So take the
# 256 centroids that a byte can count, and choose $m$ by the memory that you have.
#
# ## Step 3: store the codes
#
# The buffer is two arrays, the codes and their labels. When a task ends, we encode all its training
# windows and add them. If that makes too many, we drop a random one of whichever label has the most,
# until they fit. A rare fault is thus the last to be pushed out.


# %%
def remember(buffer, maps, targets):
    codes = torch.cat([buffer["codes"], encode(maps, books)])
    targets = torch.cat([buffer["targets"], targets])
    kept = torch.randperm(len(targets))
    while len(kept) > run.buffer_size:
        commonest = targets[kept].bincount().argmax()
        dropped = kept[targets[kept] == commonest][0]
        kept = kept[kept != dropped]
    return {"codes": codes[kept], "targets": targets[kept]}


buffer = remember({"codes": codes[:0], "targets": targets[:0]}, maps, targets)
print(f"{len(buffer['codes']):,} windows in {buffer['codes'].nbytes:,} bytes")

# %% [markdown]
# From now on we never touch the first task's training windows again. Nor do we fit the codebooks
# again: a stored code means "centroid number 17", and it would change its meaning if that centroid
# moved.
#
# ## Step 4: replay
#
# In a later task, each step takes a batch of $n$ new windows through the extractor. It also draws
# some codes from the buffer at random, and decodes them. The *replay ratio* $r$ says how many: at the
# paper's 0.5, a batch of 32 is joined by 16 old maps. All of them go through the classifier together,
# and the loss is their mean:
#
# $$L = \frac{1}{n + rn} \Big( \sum_{\text{new}} \ell\big(g(f(x)),\, y\big) + \sum_{\text{old}} \ell\big(g(\hat z),\, y\big) \Big).$$
#
# Here $f$ is the extractor and $g$ the classifier, $x$ is a new window, $\hat z$ is a decoded map, $y$
# is the label of either, and $\ell$ is cross-entropy. This is R-REMIND's whole training step.

# %%
rng = np.random.default_rng(seed)


def replay_loss(network, x, y):
    stored = len(buffer["codes"])
    count = min(round(run.replay_ratio * len(x)), stored)
    drawn = rng.choice(stored, count, replace=False)
    old_maps = decode(buffer["codes"][drawn], books)
    scores = network.scores(torch.cat([network.maps(x), old_maps]))
    return nn.functional.cross_entropy(
        scores, torch.cat([y, buffer["targets"][drawn]])
    )


for number, task in enumerate(stream.tasks[1:], start=2):
    train(network, task, replay_loss)
    buffer = remember(buffer, *maps_of(network, task.train))
    matrix.append([accuracy(network, seen) for seen in stream.tasks[:number]])

# %% [markdown]
# ## Does the library agree?
#
# The library's `rremind` can use the same small network, which it calls `cnn`. We put its
# [accuracy matrix](../book/glossary.md#accuracy-matrix) beside ours. A row is a moment of testing,
# and a column is a task.

# %%
library = experiment("rremind", book.dataset, **small)

# %% tags=["figure"]
square = [row + [None] * (len(matrix) - len(row)) for row in matrix]
by_hand = SimpleNamespace(tasks=library.tasks, accuracy_matrix=square)
book.show(
    accuracy_matrices({"This page": by_hand, "The library": library}),
    "Accuracy (%) of R-REMIND on the small network, on each task after each task.",
    "Two triangular accuracy matrices.",
)
say(
    f"The entries average {metrics.flat_mean(square):.1f}% on the left and "
    f"{metrics.flat_mean(library.accuracy_matrix):.1f}% on the right. They cannot be expected to be "
    "equal, since the two drew different starting weights and batches, as two "
    "[seeds](../book/glossary.md#seed) would."
)
if len(labels) > len(set(first.train.labels)):
    say(
        "In this stream, later tasks bring new labels, which makes one more difference. Our network has "
        "a score for every label from the start, and the library's gains them as they arrive."
    )

# %% [markdown]
# For a sharper test, take chance out of it. `snapshots` gives the library's learner after each task.
# We hand our code its final weights, codebooks and buffer, and let both draw the same random numbers.
# They should then give the same codes, and the same loss on a batch.

# %%
learner = snapshots(run)[-1]
theirs = learner.network.cpu()
twin = Network().eval()
for mine, trained in zip(
    twin.state_dict().values(), theirs.state_dict().values(), strict=True
):
    mine.copy_(trained)
books = torch.tensor(learner.codes.quantiser.centroids)
buffer = {
    "codes": torch.tensor(learner.codes.buffer.items),
    "targets": torch.tensor(learner.codes.buffer.labels).long(),
}
rng, learner.rng = np.random.default_rng(seed), np.random.default_rng(seed)

x, y = tensors(first.test[:32])
with torch.no_grad():
    their_maps = theirs.extractor(x)
    our_codes = encode(twin.maps(x), books).numpy()
    our_loss = replay_loss(twin, x, y).item()
    their_loss = loss_with_replay(learner, their_maps, y.numpy()).item()
same = np.mean(our_codes == learner.codes.quantiser.encode(their_maps.numpy()))
print(
    f"{same:.1%} of the codes are equal; the losses are {our_loss:.6f} and {their_loss:.6f}"
)
assert np.isclose(our_loss, their_loss, rtol=1e-3, atol=1e-5)

# %% [markdown]
# The losses agree, and a code can differ only where rounding decides between two equally near
# centroids. What you have read is the method that the library runs.
#
# ## Does the buffer help?
#
# We now switch to the paper's own network, the Inception-ResNet, and compare three learners on it.
#
# - `finetune` has no buffer. It is the run of chapter 2.
# - `rremind` is the method above.
# - `remind` is its ancestor, [REMIND](../book/glossary.md#remind) (Hayes et al. 2020), which was
#   designed for images. It has the same buffer, but its extractor is
#   [frozen](../book/glossary.md#frozen) after the first task: only the classifier goes on learning.
#   Those epochs cost almost nothing, so the quick [profile](../book/glossary.md#profile) gives it three
#   times as many, and a replay ratio of 1. [Chapter 7](07_buffer.ipynb) has it on equal terms too.

# %%
results = {}
for method in ("finetune", "rremind", "remind"):
    options = book.options(method, network="inception")
    results[method] = experiment(method, book.dataset, **options)

# %% tags=["figure"]
book.show(
    accuracy_matrices(results),
    "Accuracy (%) on the Inception-ResNet, on each task after each task.",
    "Accuracy matrices of fine-tuning, R-REMIND and REMIND.",
)
plain, rremind, remind = (
    result.accuracy_matrix[-1][0] for result in results.values()
)
say(
    "The three share their training on the first task, so the top left entries are the same. Look at "
    "the bottom left, the first task at the end of the stream. With no buffer it has "
    f"**{plain:.1f}%**, with R-REMIND's **{rremind:.1f}%**, and with REMIND's **{remind:.1f}%**."
)

# %% [markdown]
# The paper sums up a matrix in two numbers. One is
# [backward transfer](../book/glossary.md#backward-transfer) (BWT), the mean change of the earlier
# tasks between their own training and the end. The other is a
# [mean accuracy](../book/glossary.md#mean-accuracy), and it gives two versions of that. Its Equation 7
# averages each row and then the rows. But the 98.05 that it prints is the *flat* mean of the six
# entries of its Table 5. We compute both, and use the flat mean as it does.

# %% tags=["figure"]
table_5 = [[99.80], [96.78, 99.88], [99.16, 92.73, 99.93]]  # the paper's means
matrices = {name: result.accuracy_matrix for name, result in results.items()}
matrices["the paper"] = table_5
measures = {
    "Flat mean": metrics.flat_mean,
    "Equation 7": metrics.stage_mean,
    "BWT": metrics.backward_transfer,
}
table(
    {
        title: {name: measure(rows) for name, rows in matrices.items()}
        for title, measure in measures.items()
    },
    f"{book.made_by} The last row is the paper's R-REMIND, on other data and with longer training.",
    digits=2,
)
plain, rremind, remind = (
    metrics.flat_mean(r.accuracy_matrix) for r in results.values()
)
say(
    f"In this run, R-REMIND's buffer changes the flat mean by **{rremind - plain:+.1f}** points, "
    f"and REMIND by **{remind - plain:+.1f}**. In the paper's Table 6 the buffer gains 0.8."
)

# %% [markdown]
# Do not hold the paper's row against ours. Its tasks, on the
# [Paderborn](../book/glossary.md#paderborn) bearings, differ only in load, which leaves far less to
# forget than a doubling of the speed. And one seed settles nothing. Here are [published
# runs](../book/glossary.md#published-run) of five seeds, on a change of each kind: HIT-SM's
# speeds, and the loads of the [CWRU](../book/glossary.md#cwru) bearings.

# %% tags=["figure"]
changes = {"table6": "Three speeds", "table6_loads_buffer": "Three loads"}
buffers = {"R-REMIND": "R-REMIND", "7: no buffer": "no buffer"}
pairs = Published(*changes)
pairs.runs["change"] = pairs.runs["sweep"].map(changes)
# The other variants get no name here, and drop out of the table.
pairs.runs["buffer"] = pairs.runs["name"].map(buffers)
pairs.table(
    ["change", "buffer"],
    {"mean_accuracy": "Flat mean", "bwt": "BWT"},
    "The Inception-ResNet with its buffer and without.",
)

# %% [markdown]
# Over the loads there is almost nothing for a buffer to do: even the network that has none stays near
# 100%. Over the speeds there is plenty, and on this short schedule the buffer does not do it. The
# lesson reaches beyond this paper. **A high score says little about a remedy for forgetting until you
# have seen the score without it.** [R-REMIND's tables](../book/rremind_tables.ipynb) takes out the
# other parts in the same way.
#
# There is a reason to expect little of this buffer when the change is large, and you can
# see it in the formula of step 4. The extractor $f$ does not appear in the sum over old maps. Training
# moves a weight according to its *gradient*, the slope of the loss with respect to it. Let us ask
# which weights get a gradient from each kind of example.


# %%
def gradients(loss_of):
    probe = copy.deepcopy(network)
    probe.zero_grad()
    loss_of(probe).backward()
    return {
        name: sum(p.numel() for p in part.parameters() if p.grad is not None)
        for name, part in probe.named_children()
    }


old_maps = decode(torch.tensor(our_codes), books)
reached = {
    "New windows": gradients(lambda net: plain_loss(net, x, y)),
    "Decoded maps": gradients(
        lambda net: nn.functional.cross_entropy(net.scores(old_maps), y)
    ),
}
table(reached, "The number of weights of our small network that get a gradient.")

# %% [markdown]
# The zero is the point. Replay tells the classifier to keep its old answers for old *maps*. It tells
# the extractor nothing about old *windows*, so the extractor is free to start making different maps
# of them. [Chapter 4](04_features.ipynb) looks at whether it does, and chapter 7 at what can be done.
#
# ## Differences from the paper
#
# Where the paper is silent, we had to choose.
#
# - **What is quantised.** Like REMIND, we code each position of the map, with one set of codebooks for
#   all positions. `quantise="pooled"` codes the 8 averaged positions, a fifth of the bytes.
# - **How the codebooks are fitted.** It says only k-means, on the first task. The library takes at
#   most 16,384 random vectors, and runs 12 rounds. It adds the centroids over the first four, where the
#   error is largest, so that none starts on top of another.
# - **What a full buffer drops.** Like REMIND, a random item of the commonest label.
# - **The replay ratio** is 1 in its text and 0.5 in its Table 3. We take 0.5.
# - **Batches are equalised.** We cut an epoch into batches of nearly equal size, none above
#   `batch_size`, because [batch norm](../book/glossary.md#batch-norm) fails on a last batch of one.
# - **Adam is reset at each task.** It forgets its running averages, and its schedule starts again.
# - **Model 1's sizes** are given only by reference, so they are ours. Where the paper removes a kind of
#   module to test its worth (an [ablation](../book/glossary.md#ablation)), we resize the next layer.
# - **`remind` is not in the paper.** The original learns one example at a time, and quantises the new
#   ones too. Ours trains for whole epochs, on the new task's maps as they are.
#
# ## Take-aways
#
# - Product quantisation cuts a vector into parts, and stores the nearest centroid of each. It trades
#   bytes for error smoothly, and needs only k-means.
# - R-REMIND is ordinary training, with decoded maps added to each batch behind the extractor.
# - Replay protects only the layers that it passes through.
#
# ## Exercises
#
# **Predict.** The paper's buffer holds 10,000 maps of 40 positions and 128 channels, coded with 32
# codebooks of 256 centroids. How many megabytes (millions of bytes) do the codes take?

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = 0

# %% tags=["wrong"]
prediction = 10_000 * 32 / 1e6

# %% tags=["wrong"]
prediction = 10_000 * 40 * 32 * 4 / 1e6

# %% tags=["solution"]
prediction = 10_000 * 40 * 32 / 1e6

# %% [markdown] tags=["solution"]
# One byte for each codebook at each position makes 1,280 bytes a map, and 12.8 MB in all. The 128
# channels and the 256 centroids do not enter. The raw windows would take eight times as much, and the
# uncoded maps sixteen times.


# %% tags=["check"]
@check("prediction")
def _():
    assert abs(prediction - 0.32) > 0.01, "Every position has a code of its own."
    hint = "How many bytes does the code of one position take?"
    expect(prediction, 12.8, hint, within=0.05)


# %% [markdown]
# **Implement.** A centroid that no code refers to is wasted. Given `codes` of shape (windows,
# positions, m), return a list with the number of different centroids that each of the $m$ codebooks
# has in use.


# %% tags=["exercise"]
def in_use(codes): ...


# %% tags=["wrong"]
def in_use(codes):
    return [0] * codes.shape[2]


# %% tags=["wrong"]
def in_use(codes):
    return len(codes.unique())


# %% tags=["wrong"]
def in_use(codes):
    return [codes[:, :, j].max().item() + 1 for j in range(codes.shape[2])]


# %% tags=["solution"]
def in_use(codes):
    return [len(codes[:, :, j].unique()) for j in range(codes.shape[2])]


used = in_use(codes)
say(
    f"On the test maps of step 2, our codebooks use from {min(used)} to {max(used)} of their "
    f"{run.codebook_size} centroids. An idle centroid may be waiting for a rarer vector. Or it may be "
    "a duplicate: ReLU makes many parts exactly zero, so a random start can pick that point many times."
)


# %% tags=["check"]
@check("in_use")
def _():
    given = torch.tensor([[[9, 0], [9, 4], [2, 7]], [[2, 7], [9, 5], [2, 0]]])
    found = in_use(given.byte())
    assert np.ndim(found) == 1, "Give one count for each codebook, the last axis."
    expect(
        found, [2, 4], "Count the different values, over all windows and positions."
    )


# %% [markdown]
# **Investigate.** The codebooks were fitted to the first task, and have to serve for all. Do they?
# `snapshots(run)` gives the library's learner after each task. For each, take the `features` of that
# task's test windows, and measure the error of their round trip with
# `learner.codes.quantiser.distortion`. Make a list, in percent.

# %% tags=["exercise"]
by_task = []

# %% tags=["wrong"]
by_task = [0] * len(stream.tasks)

# %% tags=["wrong"]
by_task = [
    100 * stage.codes.quantiser.distortion(stage.features(first.test[:1]))
    for stage in snapshots(run)
]

# %% tags=["solution"]
by_task = []
for stage, task in zip(snapshots(run), stream.tasks, strict=True):
    features = stage.features(task.test)
    by_task.append(100 * stage.codes.quantiser.distortion(features))
if max(by_task[1:], default=0) > 1.2 * by_task[0]:
    finding = "Later maps fall in places where the first task put few centroids."
else:
    finding = "So in this run they serve the later tasks about as well as the first, or better."
say(
    f"Task by task, the error is {', '.join(f'{e:.1f}%' for e in by_task)}. {finding} Notice what "
    "this does not measure: whether a code that was written long ago still describes its window."
)


# %% tags=["check"]
@check("by_task")
def _():
    assert len(by_task) == len(stream.tasks), "Give one number for each task."
    stage = snapshots(run)[-1]
    features = stage.features(stream.tasks[-1].test)
    wanted = 100 * stage.codes.quantiser.distortion(features)
    assert not np.isclose(100 * by_task[-1], wanted), "Give it in percent."
    hint = "Pair each learner with the test windows of the task that it has just learned."
    expect(by_task[-1], wanted, hint, within=0.05)
    assert len(set(by_task)) == len(by_task) and min(by_task) > 0, hint
