# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 5. SincNet, herding and nearest centroids
#
# In [chapter 0](00_forgetting.ipynb) a network learned a new fault and lost the old ones. Keeping
# every old recording would cure that, at a price that grows for ever. Multiclass incremental learning
# ([MCIL](../book/glossary.md#mcil)) claims that it is enough to keep *one*
# [window](../book/glossary.md#window) of each old fault: about a tenth of a second of vibration. How
# can so little hold a whole fault?
#
# **You will learn** the answer by building the whole method in plain PyTorch: its filters, its
# training step, its choice of what to keep and its way of answering. Then we check our version against
# the library's, and the library's against the paper.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
exemplars = 1  # windows kept of each label
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import math

import numpy as np
import torch
from torch import nn

from faultcl_lib import experiment, make_settings, make_stream, snapshots
from faultcl_lib.experiments.ledger import claims, papers
from faultcl_lib.experiments.ledger.verdicts import judge
from faultcl_lib.plots import mcil as draw
from faultcl_lib.plots.diagrams import diagram
from faultcl_lib.plots.results import confusions, lines
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import say, show, table
from faultcl_lib.publish.exercises import check, expect
from faultcl_lib.publish.ledger import Best, in_words
from faultcl_lib.publish.results import Published

# The method that this page builds, in the library's words.
as_built = {
    "scenario": "class",
    "network": "sincnet",
    "schedule": "step",
    "standardise": True,
    "selection": "herding",
    "classifier": "ncc",
    "normalise_ncc": False,
    "balanced": False,
}
left_out = ["augment_snr_db", "budget_bytes", "later_epochs", "precision"]
book = Chapter(
    "cwru",
    dataset,
    profile,
    seed,
    settings,
    methods=["mcil", "finetune"],
    fixed=[*as_built, *left_out],
    defaults=as_built,
)
run = make_settings(
    "mcil", book.dataset, **book.options("mcil", exemplars=exemplars)
)
stream = make_stream(run)
first = stream.tasks[0]
rate_hz = first.train.recordings[0].rate_hz
torch.manual_seed(seed)
torch.set_num_threads(run.threads)

# %% [markdown]
# ## The plan
#
# The faults arrive as a [class stream](../book/glossary.md#class-stream): by default two
# [labels](../book/glossary.md#label) in the first [task](../book/glossary.md#task), and one more in
# each later task. (The paper calls a task a *phase*.) Whenever a task arrives, MCIL does three things.
#
# 1. **Train** the network on the new windows, mixed with the few old windows that it has kept. Those
#    are called [exemplars](../book/glossary.md#exemplar).
# 2. **Choose** exemplars of the new label, and throw its other windows away.
# 3. **Answer** from then on by asking which label's exemplars a window resembles most.

# %% tags=["figure"]
boxes = {
    "new fault's\nwindows": (0, 0, "data"),
    "exemplars of\nthe old faults": (1, 0, "memory"),
    "Sinc filters and two convolutions": (0.5, 1, "trained"),
    "embedding: 30 numbers": (0.5, 2, "data"),
    "head:\nfor training": (0, 3, "trained"),
    "nearest centroid:\nfor answers": (1, 3, "fixed"),
}
paths = [
    ["new", "Sinc", "embedding", "head"],
    ["exemplars", "Sinc"],
    ["embedding", "nearest"],
]
show(
    diagram(boxes, paths, 3.2),
    "MCIL. Blue parts are trained, and the orange part is its memory.",
    "New windows and exemplars pass one network, to a head for training and to nearest centroids for answers.",
)

# %% [markdown]
# Follow a window down the figure. The network turns it into 30 numbers, its
# [embedding](../book/glossary.md#embedding), which you can think of as a point in a space of 30
# dimensions. Then the path forks. The [head](../book/glossary.md#head), the usual last layer with one
# score for each label, is used for training only. The answers come from the other branch. That fork is
# the heart of the method, and we will measure what it is worth. First we build the parts, from the top.
#
# ## A filter with two numbers
#
# A defect makes the machine ring at certain frequencies, so a vibration engineer starts with
# [band-pass filters](../book/glossary.md#band-pass-filter), each of which lets one range of frequencies
# through. A filter is a short list of numbers, its *taps*. We slide them along the signal, and at each
# position we multiply and add, which is a [convolution](../book/glossary.md#convolution). An ordinary
# network learns every tap, and has to discover what a band-pass filter is.
# [SincNet](../book/glossary.md#sincnet) is told, and learns only where each band lies.
#
# The taps that pass everything *below* a frequency $f$ are known to be $2f\,\mathrm{sinc}(2fn)$. Here
# $n$ counts taps from the middle one, $\mathrm{sinc}(u) = \sin(\pi u) / (\pi u)$, and $f$ is in cycles
# per sample: at 12,000 samples a second, 0.1 means 1,200 Hz. Everything below $f_2$, less everything
# below $f_1$, leaves the band between them:
#
# $$g[n] = \big(2 f_2 \,\mathrm{sinc}(2 f_2 n) - 2 f_1 \,\mathrm{sinc}(2 f_1 n)\big)\, w[n].$$
#
# The ideal filter is infinitely long, and we can afford 101 taps. The last factor $w$, a smooth hump
# called the Hamming taper, fades them out towards both ends.


# %%
def band_pass(f1, f2):
    """The 101 taps of each filter, from columns of low and high cut-offs."""
    n = torch.arange(-50, 51)
    ideal = 2 * f2 * torch.sinc(2 * f2 * n) - 2 * f1 * torch.sinc(2 * f1 * n)
    return ideal * torch.hamming_window(101, periodic=False)


taps = band_pass(0.10, 0.15)

# %% tags=["figure"]
show(
    draw.filter_and_response(taps.numpy(), (0.10, 0.15), rate_hz),
    "The filter for 0.10 to 0.15 cycles per sample, and how much of each frequency it passes.",
    "A short wave that fades to both sides, and a gain that is one inside the band and zero outside it.",
)

# %% [markdown]
# The taps are a short burst of the very tone that the filter listens for. Where the signal holds that
# tone, the two line up and the products add to something large. Any other tone drifts out of step and
# cancels, which is why the gain in the lower panel is near 1 in the shaded band and near 0 elsewhere.
# Its sides slope, because 101 taps cannot tell very close frequencies apart.
#
# The formula is smooth in $f_1$ and $f_2$, so training can move them like any other weight. We learn
# the lower edge and the width, which keeps the upper edge above the lower. Thirty filters start side by
# side, and cover everything up to 0.5, the highest frequency that samples can hold. That takes 60
# numbers, where free taps would take 3,030.


# %%
class Sinc(nn.Module):
    def __init__(self):
        super().__init__()
        edges = torch.linspace(0.002, 0.498, 31)
        self.low = nn.Parameter(edges[:-1].clone())
        self.width = nn.Parameter(edges.diff())

    def bands(self):
        low = self.low.abs()
        return torch.stack([low, low + self.width.abs()]).clamp(max=0.5)

    def forward(self, x):  # (n, samples) -> (n, 30, samples - 100)
        f1, f2 = self.bands()[:, :, None]
        return nn.functional.conv1d(x[:, None], band_pass(f1, f2)[:, None])


# %% [markdown]
# ## The network
#
# Two ordinary convolutions follow, which look for patterns in the 30 filtered signals, such as bursts
# that come in two bands at once. Each of the three layers ends with the same three steps.
# [Pooling](../book/glossary.md#pooling) keeps the largest of every three values.
# [Batch norm](../book/glossary.md#batch-norm) brings each signal to a standard level.
# [ReLU](../book/glossary.md#relu) sets negative values to zero. At the end we average each signal over
# time, since it should not matter *when* in the window a ball strikes. Those 30 averages are the embedding.
#
# The head has a row of 30 weights for each label, and a label's score is that row times the embedding.
# We cannot know how many labels will come, so the head starts empty and grows.


# %%
def stage(layer):
    return nn.Sequential(layer, nn.MaxPool1d(3), nn.BatchNorm1d(30), nn.ReLU())


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.extractor = nn.Sequential(
            stage(Sinc()),  # (n, 1024) -> (n, 30, 308)
            stage(nn.Conv1d(30, 30, 51, bias=False)),  # -> (n, 30, 86)
            stage(nn.Conv1d(30, 30, 11, bias=False)),  # -> (n, 30, 25)
        )
        self.head = nn.Parameter(torch.empty(0, 30))
        self.scale = nn.Parameter(torch.ones(()))  # one factor for all scores

    def grow(self, labels):
        """Add a random row for each new label. The old rows stay."""
        rows = torch.empty(labels - len(self.head), 30).uniform_(-1, 1) / 30**0.5
        self.head = nn.Parameter(torch.cat([self.head.detach(), rows]))

    def forward(self, x):  # -> scores (n, labels)
        return self.extractor(x).mean(dim=2) @ self.head.T * self.scale

    @torch.no_grad()
    def embed(self, x):  # -> embeddings (n, 30)
        self.eval()
        return torch.cat([self.extractor(part).mean(dim=2) for part in x.split(50)])


as_in_the_paper = Network()
as_in_the_paper.grow(8)
print(sum(p.numel() for p in as_in_the_paper.parameters()), "weights")

# %% [markdown]
# With the eight labels of its motor recordings, the paper counts 56,281 weights too.
#
# ## The training step
#
# The training is plain [fine-tuning](../book/glossary.md#fine-tuning). One
# [epoch](../book/glossary.md#epoch) shuffles the windows, cuts them into
# [batches](../book/glossary.md#batch), and takes a step of [Adam](../book/glossary.md#adam) on each, to
# lower the [cross-entropy](../book/glossary.md#cross-entropy) of the head's scores. The
# [learning rate](../book/glossary.md#learning-rate), which is the size of those steps, drops to a tenth
# for the last third of a task. Nothing here knows about forgetting. All that MCIL changes is which
# windows it passes in.

# %%
labels = list(dict.fromkeys(stream.windows("train").labels.tolist()))


def tensors(windows):
    """Windows scaled to mean 0 and variance 1, and the number of each one's label."""
    x = torch.from_numpy(windows.array())
    x = (x - x.mean(dim=1, keepdim=True)) / x.std(dim=1, keepdim=True, correction=0)
    return x, torch.tensor([labels.index(label) for label in windows.labels])


def train(network, x, y, rate, batch_size=run.batch_size):
    network.grow(int(y.max()) + 1)
    batches = math.ceil(len(x) / batch_size)
    adam = torch.optim.Adam(
        network.parameters(), rate, weight_decay=run.weight_decay
    )
    drop_at = max(1, round(run.step_at * run.epochs * batches))
    schedule = torch.optim.lr_scheduler.MultiStepLR(adam, [drop_at], gamma=0.1)
    network.train()
    for _ in range(run.epochs):
        for batch in torch.randperm(len(x)).tensor_split(batches):
            loss = nn.functional.cross_entropy(network(x[batch]), y[batch])
            adam.zero_grad()
            loss.backward()
            adam.step()
            schedule.step()


network = Network()
x, y = tensors(first.train)
train(network, x, y, run.first_learning_rate or run.learning_rate)

# %% [markdown]
# ## Choosing what to keep
#
# The first task is learned, and its windows must go. Suppose that we may keep five of each label. Which
# five? The classifier will use nothing but the mean of their embeddings, so we want five whose mean lies
# where the mean of all does. Five random windows miss it by luck. Trying every set of five is out of the
# question, so [herding](../book/glossary.md#herding) builds one a window at a time.
#
# It starts with the window nearest the mean. If that lies a little to the left, the best second window
# lies a little to the right, so that their errors cancel. Call the mean of all embeddings $\mu$, and the
# ones chosen so far $e_1$ to $e_{k-1}$. The next is the embedding $e$ that brings the running mean closest:
#
# $$e_k = \arg\min_e \left\lVert \frac{e_1 + \dots + e_{k-1} + e}{k} - \mu \right\rVert .$$
#
# The double bars are the length of a vector, and $\arg\min$ means "the one that makes this smallest".


# %%
def herd(points, count):
    """The numbers of `count` rows whose mean is near the mean of all the rows."""
    chosen = []
    for k in range(1, min(count, len(points)) + 1):
        # the running mean, with each row in turn as the next pick
        means = (points[chosen].sum(dim=0) + points) / k
        gaps = (means - points.mean(dim=0)).norm(dim=1)
        gaps[chosen] = torch.inf  # no window twice
        chosen.append(int(gaps.argmin()))
    return chosen


# As in the paper, embeddings are scaled to length 1 before they are herded.
points = nn.functional.normalize(network.embed(x[y == 0]))
picks = herd(points, 10)

# %% tags=["figure"]
rng = np.random.default_rng(seed)
draws = [rng.permutation(len(points))[:10] for _ in range(20)]
book.show(
    draw.herding(points.numpy(), picks, draws),
    f"Herding among the {len(points)} windows of {labels[0]}. Above: the two directions in which "
    "their embeddings vary most. Below: distances in all 30.",
    "A cloud of points with five numbered picks and their running mean; below, its distance from the true mean beside that of random draws.",
)

# %% tags=["prose"]
centre = points.mean(dim=0)
herded = (points[picks[:5]].mean(dim=0) - centre).norm()
by_luck = np.mean([(points[d[:5]].mean(dim=0) - centre).norm() for d in draws])
typical = (points - centre).norm(dim=1).argsort().tolist()
oddest = max(picks[:5], key=typical.index)
say(
    "The upper panel is a shadow of 30 dimensions, so a point there may be further from the star than "
    "it looks. The grey crosses are the means of twenty random draws of five. The orange "
    "line is herding's running mean, which each pick pulls towards itself. Find pick "
    f"{picks.index(oddest) + 1}: of all the windows, {typical.index(oddest)} are nearer to the mean "
    "than it is. It was chosen for the side that it lies on. Herding does not look for good examples; "
    "it looks for a good average."
)
say(
    "The lower panel follows the same draws, in grey, as they grow. After five picks herding is "
    f"**{herded:.4f}** from the mean of all, and a random five is {by_luck:.4f} away on average."
)

# %% [markdown]
# ## Answering by the nearest centroid
#
# The mean embedding of a label's exemplars is its [centroid](../book/glossary.md#centroid). To name a
# window, we embed it and take the label of the
# [nearest centroid](../book/glossary.md#nearest-centroid). The paper calls this classifier NCC. Write
# $\varphi(x)$ for the embedding of a window $x$, and $E_c$ for the exemplars of label $c$, of which
# there are $|E_c|$. Then
#
# $$\mu_c = \frac{1}{|E_c|} \sum_{x \in E_c} \varphi(x),$$
#
# $$\text{answer} = \arg\min_c \lVert \varphi(x) - \mu_c \rVert .$$
#
# Why not store the 30 numbers of the centroid, and no window at all? Because the next task changes
# $\varphi$. Every embedding then moves, and a stored centroid would mark the place where its label
# *used* to be. A raw window can be embedded again, so its centroid moves along with the rest of its label.


# %%
def centroids(network, kept_x, kept_y):
    embeddings = network.embed(kept_x)
    return torch.stack([embeddings[kept_y == c].mean(0) for c in kept_y.unique()])


def answers(network, kept_x, kept_y, x):
    distances = torch.cdist(network.embed(x), centroids(network, kept_x, kept_y))
    return distances.argmin(dim=1)


def choose(network, x, y):
    """The exemplars of each label among these windows, and their labels."""
    kept = []
    for label in y.unique():
        own = torch.where(y == label)[0]
        points = nn.functional.normalize(network.embed(x[own]))
        kept += own[herd(points, exemplars)].tolist()
    return x[kept], y[kept]


# %% [markdown]
# ## The whole method
#
# That is every part, and the loop over the remaining tasks is the plan from the top of the page: train,
# choose, answer. After each task we test on the held-out windows of all the labels so far.


# %%
def accuracy(tasks):
    test_x, test_y = tensors(stream.windows("test", tasks))
    right = answers(network, kept_x, kept_y, test_x) == test_y
    return 100 * right.float().mean().item()


kept_x, kept_y = choose(network, x, y)
by_hand = [accuracy(1)]

for number, task in enumerate(stream.tasks[1:], start=2):
    x, y = tensors(task.train)
    train(
        network, torch.cat([x, kept_x]), torch.cat([y, kept_y]), run.learning_rate
    )
    new_x, new_y = choose(network, x, y)
    kept_x, kept_y = torch.cat([kept_x, new_x]), torch.cat([kept_y, new_y])
    by_hand.append(accuracy(number))

# %% tags=["prose"]
trained_on = len(stream.windows("train"))
say(
    f"After the last task our network names **{by_hand[-1]:.1f}%** of the test windows of all "
    f"{len(labels)} labels. Of the {trained_on:,} windows that it was taught, it has kept "
    f"{len(kept_x)}. Here is the space in which it decides. Three points always lie in one plane, so "
    "we can draw the plane through three centroids, and the borders between them are exact."
)

# %% tags=["figure"]
test_x, test_y = tensors(stream.windows("test"))
embedded = network.embed(test_x)
centres = centroids(network, kept_x, kept_y)
shown = sorted({0, 1, len(labels) - 1})
book.show(
    draw.centroid_borders(
        {labels[c]: embedded[test_y == c].numpy() for c in shown},
        centres[shown].numpy(),
    ),
    "Test windows of the two oldest labels and the newest, after the last task. Stars are centroids, "
    "and each tint is the region nearest to one of them.",
    "Clouds of points, each with a star, in regions divided by straight borders.",
)

# %% [markdown]
# Each border runs halfway between two stars, and a point on another label's tint is a mistake. This
# picture answers our opening question. An exemplar does not have to *describe* its fault. As long as
# the network gathers a label's windows into a cloud that is small beside the gaps between clouds, one
# window is enough to say where that cloud now is. Where a cloud is long, or two overlap, one is too few.
#
# And did the filters move?

# %% tags=["figure"]
start, learned = Sinc().bands().detach(), network.extractor[0][0].bands().detach()
book.show(
    draw.bands(start.numpy(), learned.numpy(), rate_hz),
    "The 30 bands of our Sinc layer.",
    "Thirty pass bands, before and after training.",
)

# %% tags=["prose"]
say(
    f"Each bar is a filter. An edge has moved by {rate_hz * (learned - start).abs().mean():.0f} Hz on "
    f"average, and a band began {rate_hz * (start[1] - start[0]).mean():.0f} Hz wide. Wherever they "
    "end, they are still band-pass filters, so you can read off in hertz what this layer listens to."
)

# %% [markdown]
# ## Does the library agree?
#
# The library's `mcil` computes the same things with faster forms of the layers. To test that, we take
# its learner after the first task, and copy the weights into a network of ours. Each chooses its
# exemplars, and they should then give the same answers. After that we let both train on the same windows, in a
# single batch so that shuffling plays no part, and see whether they arrive at the same place.

# %%
library = snapshots(run)[0]  # a copy of the learner after each task
theirs = library.network
twin = Network()
twin.extractor.load_state_dict(theirs.extractor.state_dict())
twin.head.data = theirs.head.weight.detach().cpu().clone()
twin.scale.data = theirs.head.scale.detach().cpu().clone()

twin_x, twin_y = choose(twin, *tensors(first.train))
probe_x, _ = tensors(first.test)
ours = np.array(labels)[answers(twin, twin_x, twin_y, probe_x)]
same_answers = np.mean(ours == library.classify(first.test))

before = library.embeddings(first.test)
few = first.train[:: len(first.train) // 8]
few_x, few_y = tensors(few)
one_batch = len(few) + len(twin_x)
library.settings = library.settings.model_copy(update={"batch_size": one_batch})
library.learn(few)
both_x, both_y = torch.cat([few_x, twin_x]), torch.cat([few_y, twin_y])
train(twin, both_x, both_y, run.learning_rate, one_batch)
# After very few steps the library measures batch norm's averages anew. We take
# those over, so as to compare the weights alone.
averages = {
    k: v for k, v in theirs.extractor.state_dict().items() if "running" in k
}
twin.extractor.load_state_dict(averages, strict=False)

after = library.embeddings(first.test)
moved = np.abs(after - before).mean()
apart = np.abs(after - twin.embed(probe_x).numpy()).mean()
assert same_answers > 0.95 and apart < moved / 10

# %% tags=["prose"]
say(
    f"With the same weights, the two give the same answer for **{same_answers:.0%}** of the windows. "
    f"The training then moves each number of an embedding by {moved:.3f} on average, and leaves ours "
    f"and the library's **{apart:.6f}** apart. So it is one method. Over a whole stream the two draw "
    "different starting weights and batches, so their curves differ by luck. With few exemplars "
    "and short training, that can be several points."
)


# %%
def mcil(**changes):
    options = book.options("mcil", exemplars=exemplars, **changes)
    return experiment("mcil", book.dataset, **options)


by_centroid, by_head = mcil(), mcil(classifier="head")
no_memory = experiment("finetune", book.dataset, **book.options("finetune"))

# %% tags=["figure"]
curves = {
    "mcil, by hand": by_hand,
    "mcil, library": by_centroid.seen_accuracy,
    "finetune": no_memory.seen_accuracy,
}
book.show(
    lines(
        curves, "Tasks learned", "Accuracy on all tasks so far (%)", ylim=(0, 103)
    ),
    "Our MCIL, the library's, and the same network and training with no exemplars.",
    "Accuracy after each task for MCIL by hand, the library's MCIL and fine-tuning.",
)

# %% tags=["prose"]
say(
    "The [mean accuracy](../book/glossary.md#mean-accuracy) is the average height of a curve, "
    f"without its first point. Ours is {np.mean(by_hand[1:]):.1f}% and the library's "
    f"{by_centroid.mean_accuracy:.1f}%. The grey line, at {no_memory.mean_accuracy:.1f}%, is what "
    "happens with no exemplars and the head's answers. From here on we use the library."
)

# %% [markdown]
# ## Why not ask the head?
#
# We trained a head and never asked it anything. Let us ask it now. `by_head` and `by_centroid` are the
# *same trained network*, read in two ways. A [confusion matrix](../book/glossary.md#confusion-matrix)
# shows where their answers go: each row is a true label, and each column an answer. The labels are
# numbered in the order in which they arrived.

# %% tags=["figure"]
book.show(
    confusions({"The head": by_head, "Nearest centroid": by_centroid}),
    "Answers (%) after the last task.",
    "Two confusion matrices of one network, read by its head and by nearest centroid.",
)


# %% tags=["prose"]
def to_recent(result, recent):
    older = np.array(result.confusion)[:-recent]
    return older[:, -recent:].sum() / older.sum()


recent = math.ceil(len(labels) / 3)
new, old = len(stream.tasks[-1].train), len(kept_x) - len(new_x)
say(
    "Right answers lie on the diagonal, and dark columns on the right are a bias towards recent "
    f"labels. The head gives **{to_recent(by_head, recent):.0%}** of the older labels' windows to the "
    f"newest {recent}, and nearest centroid gives them **{to_recent(by_centroid, recent):.0%}**. Their "
    f"mean accuracies are {by_head.mean_accuracy:.1f}% and {by_centroid.mean_accuracy:.1f}%."
)
say(
    f"Think of what the head saw in the last task: {new} new windows and {old} exemplars. Answering "
    f'"new" without looking would have been right {new / (new + old):.0%} of the time.'
)

# %% [markdown]
# A head learns how *often* each label occurs along with what it looks like, and our training set lies
# about how often. A centroid has no way to learn that: it is a mean, whether of one window or a thousand.
# Whatever the centroids get right and the head gets wrong was never forgotten. It is still in the
# embedding, and only the last layer has stopped reporting it.
#
# That suggests a second remedy, which is not in the paper: make the training set lie less. With
# `balanced=True` the library adds one exemplar of every old label to *each* batch. It has one more
# option of our own. A fault that comes and goes gives embeddings of very different lengths, so
# `normalise_ncc=True` scales them to length 1 and compares their directions alone.

# %%
results = {
    "mcil, plain batches, head": by_head,
    "mcil, plain batches, centroids": by_centroid,
    "mcil, balanced, head": mcil(balanced=True, classifier="head"),
    "mcil, balanced, centroids": mcil(balanced=True),
    "mcil, balanced, unit centroids": mcil(balanced=True, normalise_ncc=True),
}

# %% tags=["figure"]
table(
    {"Mean accuracy (%)": {name: r.mean_accuracy for name, r in results.items()}},
    f"Two trainings, read in five ways, with {exemplars} kept of each label. {book.made_by}",
)

# %% tags=["prose"]
plain_head, plain_ncc, even_head, even_ncc, unit = (
    result.mean_accuracy for result in results.values()
)
say(
    f"In this run, balancing changes the head's score by {even_head - plain_head:+.1f} points and the "
    f"centroids' by {even_ncc - plain_ncc:+.1f}. Unit length makes {unit - even_ncc:+.1f} more. One "
    "seed cannot settle a difference of a point or two, since the seed also chooses the order of the "
    "faults and the part of each recording that is tested. On the `quick` profile the library has both "
    "options on by default, and a learning rate that rises and falls once in each task. Here is that "
    "default on CWRU, over several seeds."
)
Published("mcil_quick").table(
    ["kept"], {"mean_accuracy": "Mean accuracy (%)"}, "The library's default."
)

# %% [markdown]
# ## Beside the paper
#
# Our runs so far were short. The [published runs](../book/glossary.md#published-run) below were made
# beforehand on the bearings of [CWRU](../book/glossary.md#cwru), with the paper's plain batches and its
# [random split](../book/glossary.md#random-split), in which test windows overlap training windows. The
# paper calls its whole method FT+NCC+H: fine-tuning, nearest centroid, herding. Its main rival, FT+R,
# keeps random exemplars and asks the head.

# %% tags=["figure"]
variants = {
    "Herding, centroids (FT+NCC+H)": {},
    "Herding, head (FT+H)": {"classifier": "head"},
    "Random, head (FT+R)": {"classifier": "head", "selection": "random"},
}
Best(
    papers.MCIL_CWRU, {name: v | {"exemplars": 1} for name, v in variants.items()}
).table(["name"], {"mean_accuracy": "Mean accuracy (%)"}, "One exemplar a label.")
say(f"*Is one exemplar enough?* {in_words(judge(claims.ONE_EXEMPLAR))}")
say(f"*How far is it ahead of FT+R?* {in_words(judge(claims.ONE_EXEMPLAR_LEAD))}")

# %% [markdown]
# In the table, compare the first two rows for the worth of the centroids, and the last two for that of
# herding. [MCIL's tables and figures](../book/mcil_tables.ipynb) has the rest of its experiments, and
# [chapter 6](06_noise.ipynb) its claim about noise.
#
# ## Differences from the paper
#
# - **The network is a reconstruction.** Our copy of the paper lacks its Table 3. The text gives the
#   filters' lengths, the pooling and the number of weights. The 30 filters a layer, the batch norms, the
#   absence of biases and the head's one factor are our way to meet that number. Other layouts would too.
# - **It leaves things unsaid:** where the bands start (ours side by side), how many labels come first
#   (two), whether windows are [standardised](../book/glossary.md#standardise) (ours are), and whether
#   NCC scales embeddings as herding does (ours does not, in what we built and in the `paper` profile).
#   Chapter 6 shows that the first of these can matter a great deal under noise.
# - **Our batches are equalised.** We cut an epoch into batches of nearly one size, of at most 30, and do
#   not leave a small last one, which would upset batch norm.
# - **Adam starts afresh at each task,** with no memory of earlier gradients. The paper does not say.
# - **The `quick` profile is smaller:** 500 windows a label and 4 epochs, where the paper has 1,000 and 30
#   on CWRU and learns the first task at a tenth of the rate. It uses a
#   [blocked split](../book/glossary.md#blocked-split), and CWRU at no load where the paper has 1 hp.
# - **We lack its motor recordings,** [AMCF](../book/glossary.md#amcf). The paper calls them public; we
#   found no source, and use [UOEMD](../book/glossary.md#uoemd) in their place.
# - **Its conclusion swaps 93 and 94.** We follow its Section 5: 94% on AMCF and 93% on CWRU.
#
# ## Take-aways
#
# - MCIL is ordinary fine-tuning, a few raw windows of each old label, and another way of answering.
# - When old labels are rare in training, much of what looks like forgetting is bias in the head.
# - Raw exemplars can be embedded again whenever the network changes, so their centroids keep up with it.
#
# ## Exercises
#
# **Predict.** At the paper's size, the last task shuffles 800 new windows and 9 exemplars into 27
# batches. What percentage of the batches holds no exemplar at all? Five points either way will do.

# %% tags=["exercise"]
prediction = None

# %% tags=["wrong"]
prediction = 100 * 800 / 809

# %% tags=["wrong"]
prediction = 29

# %% tags=["wrong"]
prediction = 0

# %% tags=["solution"]
prediction = 100 * (26 / 27) ** 9

# %% [markdown] tags=["solution"]
# Pick a batch. Each exemplar lands in another one 26 times in 27, and all nine must, which happens about
# 71% of the time. So seven steps in ten push every old label's score down, with nothing pushing back.
# It is worse for any one old label, which appears in a single batch of the 27.


# %% tags=["check"]
@check("prediction")
def _():
    assert not 0 < prediction < 1, "Give it in percent."
    assert prediction < 95, "That is the share of new windows. A batch has 30."
    hint = (
        "What is the chance that one exemplar misses a given batch? And all nine?"
    )
    expect(prediction, 71, hint, within=5)


# %% [markdown]
# **Implement.** Write the quantity that herding makes small: the distance from the mean of the `chosen`
# rows of `points` to the mean of all its rows. `points` is a tensor, and `chosen` a list of row numbers.


# %% tags=["exercise"]
def gap(points, chosen): ...


# %% tags=["wrong"]
def gap(points, chosen):
    return 0


# %% tags=["wrong"]
def gap(points, chosen):
    return (points[chosen] - points.mean(dim=0)).norm(dim=1).mean()


# %% tags=["wrong"]
def gap(points, chosen):
    return (points[chosen].mean(dim=0) - points.mean(dim=0)).square().sum()


# %% tags=["solution"]
def gap(points, chosen):
    return (points[chosen].mean(dim=0) - points.mean(dim=0)).norm()


newest = nn.functional.normalize(embedded[test_y == len(labels) - 1])
one, five = (gap(newest, herd(newest, count)) for count in (1, 5))
between = torch.pdist(nn.functional.normalize(centres)).min()
say(
    f"Among the newest label's test windows, one herded window leaves a gap of {one:.4f}, and five "
    f"leave {five:.4f}. For scale, our two closest centroids are {between:.4f} apart at that same unit "
    "length. A gap changes answers only when it is a fair part of the distance to the next label, so "
    "herding can win clearly on gaps and still gain little accuracy."
)


# %% tags=["check"]
@check("gap")
def _():
    corners = torch.tensor([[0.0, 0], [6, 0], [0, 8], [6, 8]])
    expect(
        gap(corners, [0, 3]), 0, "Take the mean first, so that errors can cancel."
    )
    hint = "Subtract the two means, and take the length of that, not its square."
    expect(gap(corners, [0]), 5, hint)
    expect(gap(corners, [0, 1]), 4, hint)


# %% [markdown]
# **Investigate.** We claimed that stored centroids would go stale. Test it. `stale` holds each label's
# centroid as it was just after that label was learned, `fresh` the centroids under the final network,
# and `final` that network's embeddings of the test windows. Write the accuracy, in percent, of naming
# embeddings by the nearest of some centres, and try it on both.

# %%
stages = snapshots(run)
stale, fresh = [], []
for c, label in enumerate(labels):
    then = next(learner for learner in stages if label in learner.labels)
    windows = then.exemplars.windows[then.exemplars.targets == c]
    stale.append(then.embeddings(windows).mean(axis=0))
    fresh.append(stages[-1].embeddings(windows).mean(axis=0))
stale, fresh = torch.tensor(np.array(stale)), torch.tensor(np.array(fresh))
final = torch.tensor(stages[-1].embeddings(stream.windows("test")))


# %% tags=["exercise"]
def nearest_accuracy(embeddings, centres, y): ...


# %% tags=["wrong"]
def nearest_accuracy(embeddings, centres, y):
    return 100 * (torch.cdist(embeddings, centres).argmax(1) == y).float().mean()


# %% tags=["wrong"]
def nearest_accuracy(embeddings, centres, y):
    return 100 * ((embeddings @ centres.T).argmax(1) == y).float().mean()


# %% tags=["wrong"]
def nearest_accuracy(embeddings, centres, y):
    return 0


# %% tags=["solution"]
def nearest_accuracy(embeddings, centres, y):
    nearest = torch.cdist(embeddings, centres).argmin(dim=1)
    return 100 * (nearest == y).float().mean().item()


say(
    f"In this run fresh centroids give {nearest_accuracy(final, fresh, test_y):.1f}% and stale ones "
    f"{nearest_accuracy(final, stale, test_y):.1f}%. The oldest label's centroid has travelled "
    f"{(fresh - stale)[0].norm():.2f}, and the two closest centroids are "
    f"{torch.pdist(fresh).min():.2f} apart. The longer the training, the further embeddings can drift. "
    "[Chapter 4](04_features.ipynb) meets the same problem in a method that does store features."
)


# %% tags=["check"]
@check("nearest_accuracy")
def _():
    spots = torch.tensor([[1.0, 0], [2, 0], [3, 1], [9, 0], [8, 1]])
    two, y = torch.tensor([[1.0, 0], [9, 0]]), torch.tensor([0, 0, 0, 1, 0])
    found = nearest_accuracy(spots, two, y)
    assert not 0 < found <= 1, "Give it in percent."
    expect(
        found, 80, "For each row, find the centre at the smallest distance.", 0.01
    )
