# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 0. Forgetting in five minutes
#
# A diagnosis model is trained on the faults that a plant has seen. Months later a new fault turns
# up, and the old recordings are gone or too large to train on again. What happens if we simply go
# on training?
#
# **You will learn** to provoke catastrophic forgetting, to read an accuracy matrix, and to place
# any method between a lower and an upper bound.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
phases = 2  # tasks after the first
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np
import torch

from faultcl_lib.data.windows import standardise
from faultcl_lib.experiments import metrics
from faultcl_lib.models.sincnet import sincnet
from faultcl_lib.plots.results import accuracy_matrices
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import say, table

book = Chapter("cwru", dataset, profile, seed, settings)

# %% [markdown]
# ## A stream of tasks
#
# A *task* is a batch of labelled vibration that arrives at one time. A *stream* is a list of tasks.
# Here each task brings bearing states that the model has not met.

# %%
states = len({recording.label for recording in book.recordings()})
book.base["phases"] = min(phases, max(1, states - 2))
stream = book.stream()
table(
    [{"Brings": t.name, "Training windows": len(t.train)} for t in stream.tasks],
    index=False,
)

# %% [markdown]
# ## The failure, by hand
#
# This is an ordinary training loop, called once for each task. Nothing in it is wrong.

# %%
labels = list(dict.fromkeys(stream.windows("train").labels))
torch.manual_seed(seed)
torch.set_num_threads(1)
network = sincnet()
network.head.grow(len(labels))


def tensors(windows):
    targets = [labels.index(label) for label in windows.labels]
    return torch.from_numpy(standardise(windows.array())), torch.tensor(targets)


def train(task, steps=50):
    x, y = tensors(task.train)
    optimiser = torch.optim.Adam(network.train().parameters(), 3e-3)
    for batch in torch.randint(len(x), (steps, 16)):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network(x[batch]), y[batch]).backward()
        optimiser.step()


def accuracy(task):
    x, y = tensors(task.test)
    with torch.no_grad():
        return 100 * (network.eval()(x).argmax(1) == y).float().mean().item()


# %%
first, second = stream.tasks[:2]
train(first)
before = accuracy(first)
train(second)
after = accuracy(first)

# %% tags=["prose"]
say(
    f"Accuracy on the first task was **{before:.0f}%**. After the second task it is **{after:.0f}%**."
)

# %% [markdown]
# While the second task is learned, no example of the first is ever the right answer. The quickest
# way to lower the loss is to stop giving those answers, and gradient descent takes it. This is
# *catastrophic forgetting*.
#
# ## Two bounds, and a method between them
#
# `finetune` is the loop above. `joint` keeps every window and trains on all of them at each task:
# it shows what is possible, at the price that we wanted to avoid. `mcil`, the subject of [chapter
# 5](05_mcil.ipynb), keeps a handful of windows of each fault.

# %%
results = {method: book.run(method) for method in ("finetune", "mcil", "joint")}

# %% tags=["figure"]
book.show(
    accuracy_matrices(results),
    "Accuracy (%) on each task after each stage of learning. Forgetting fades a column downwards.",
    "Three triangular accuracy matrices, for fine-tuning, MCIL and joint training.",
)

# %% [markdown]
# Entry $R_{ij}$ is the accuracy on task $j$ after learning task $i$. The diagonal says how well
# each task was learned, and what lies below it how well it was kept. Two numbers sum a matrix up:
# the mean accuracy, and the *backward transfer*
#
# $$\mathrm{BWT} = \frac{1}{T-1} \sum_{j=1}^{T-1} \left(R_{Tj} - R_{jj}\right),$$
#
# which is 0 when nothing is lost and $-100$ when everything is.

# %%
table(
    {
        "Mean accuracy (%)": {name: r.mean_accuracy for name, r in results.items()},
        "BWT": {name: r.bwt for name, r in results.items()},
        "Kept (kB)": {name: r.memory_bytes / 1000 for name, r in results.items()},
    },
    book.made_by,
)

# %% [markdown]
# ## Take-aways
#
# - Training on new data alone overwrites what was learned. The loss gives no warning, since it sees
#   only the new data.
# - Judge a method by the whole matrix, against both bounds, and by the bytes that it keeps.
#
# ## Exercises
#
# **Predict.** Ten classes of equal size arrive one at a time, and a model always answers with the
# newest. What is its accuracy on all ten, in percent?

# %% tags=["exercise"]
prediction = None

# %% tags=["solution"]
prediction = 100 / 10  # right on the newest class, wrong on the other nine

# %% tags=["check"]
assert prediction == metrics.seen_accuracy(100 * np.eye(10), [1] * 10)[-1]

# %% [markdown]
# **Implement.** Write backward transfer from its formula.


# %% tags=["exercise"]
def bwt(matrix): ...


# %% tags=["solution"]
def bwt(matrix):
    r = np.array(matrix, dtype=float)
    return np.mean(r[-1, :-1] - np.diag(r)[:-1])


# %% tags=["check"]
assert all(abs(bwt(r.accuracy_matrix) - r.bwt) < 1e-9 for r in results.values())

# %% [markdown]
# **Investigate.** Is the first task gone, or only hidden? Train the hand-written network on it
# again for just five steps, and measure it.

# %% tags=["exercise"]
recovered = None

# %% tags=["solution"]
train(first, steps=5)
recovered = accuracy(first)
say(
    f"Five steps take it from {after:.0f}% to {recovered:.0f}%. Whatever returns that fast was "
    "still in the features, and was hidden by the last layer and by batch norm's statistics."
)

# %% tags=["check"]
assert recovered == accuracy(first)
