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
# The oldest cure for forgetting is to show the network some old examples again. R-REMIND stores no
# vibration. It stores compressed *features*, and replays those. Does that work?
#
# **You will learn** product quantisation, how R-REMIND trains with it, and how it compares with the
# original REMIND.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
codebooks = 32  # bytes for each position of the feature map
buffer_size = 10_000
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import numpy as np

from faultcl_lib.experiments import metrics
from faultcl_lib.memory.quantiser import ProductQuantiser
from faultcl_lib.plots.diagrams import diagram
from faultcl_lib.plots.results import accuracy_matrices, lines
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import say, show, table

book = Chapter("hit_sm", dataset, profile, seed, settings)
book.base = {
    "network": "inception",
    "codebooks": codebooks,
    "buffer_size": buffer_size,
} | book.base

# %% [markdown]
# ## The obstacle: features are larger than signals
#
# Take the network after its first task, and look at what its extractor makes of a window.

# %%
stream = book.stream("rremind")
learner = book.learners("rremind")[0]
maps = learner.features(
    stream.tasks[0].train[::8]
)  # (windows, positions, channels)
vectors = maps.reshape(-1, maps.shape[2])

# %% tags=["prose"]
say(
    f"A window takes {4 * stream.tasks[0].train.length:,} bytes. Its feature map, "
    f"{maps.shape[1]} positions of {maps.shape[2]} channels, takes **{maps[0].nbytes:,}**."
)

# %% [markdown]
# ## Product quantisation by hand
#
# A *quantiser* replaces a vector by the index of the nearest of $k$ centroids. One byte allows 256,
# which is far too few for 128 dimensions. A *product* quantiser cuts the vector into $m$ parts and
# gives each part its own codebook $C_j$, found by k-means:
#
# $$q_j(x) = \arg\min_i \lVert x^{(j)} - C_{j,i} \rVert^2 .$$
#
# With $m$ bytes it can name $k^m$ different vectors, while it stores only $mk$ short centroids.

# %%
quantiser = learner.quantiser
books = quantiser.centroids  # (m, k, channels / m)

parts = vectors[0].reshape(len(books), 1, -1)
code = ((parts - books) ** 2).sum(axis=2).argmin(axis=1)  # m bytes
decoded = books[np.arange(len(books)), code].ravel()

assert np.allclose(
    decoded, quantiser.decode(quantiser.encode(vectors[0])), atol=0.01
)

# %% [markdown]
# More codebooks cost bytes in every stored window. Larger codebooks cost almost nothing, up to the
# 256 that a byte can index.

# %%
fit, held_out = vectors[::2], vectors[1::2]
counts = [m for m in (4, 8, 16, 32, 64) if vectors.shape[1] % m == 0]
distortion = {
    f"{k} centroids": {
        m: 100 * ProductQuantiser.fit(fit, m, k).distortion(held_out)
        for m in counts
    }
    for k in (4, 16, 256)
}

# %% tags=["figure"]
book.show(
    lines(distortion, "Codebooks (bytes a position)", "Error (% of variance)"),
    "The error of a round trip, on vectors that the codebooks were not fitted to.",
    "Reconstruction error against the number of codebooks, for three codebook sizes.",
)

# %% [markdown]
# ## R-REMIND
#
# After the first task, the codebooks are fitted, once and for all. After every task its features
# are coded into a bounded buffer. In later tasks each batch of real features is joined by decoded
# ones, and one loss updates both networks.

# %% tags=["figure"]
boxes = {
    "new windows": (0, 0, "data"),
    "extractor": (1, 0, "trained"),
    "classifier": (3, 0, "trained"),
    "loss": (4, 0, "data"),
    "encode\n(after a task)": (1, 1, "fixed"),
    "buffer of\ncodes": (2, 1, "memory"),
    "decode\n(each step)": (3, 1, "fixed"),
}
paths = [
    ["new", "extractor", "classifier", "loss"],
    ["extractor", "encode", "buffer", "decode", "classifier"],
]
show(
    diagram(boxes, paths, 1.9),
    "Replay enters behind the extractor, so no old example sends the extractor a gradient.",
    "Features go to the classifier and, coded, to a buffer, from which they are replayed into the classifier.",
)

# %% [markdown]
# The original REMIND (Hayes et al. 2020) *freezes* the extractor after the first task. R-REMIND
# lets it go on learning. We run both, beside the same network with no buffer.

# %%
results = {method: book.run(method) for method in ("finetune", "rremind", "remind")}

# %% tags=["figure"]
book.show(
    accuracy_matrices(results),
    "Accuracy (%) on each task after each stage.",
    "Accuracy matrices of fine-tuning, R-REMIND and REMIND.",
)

# %% [markdown]
# ## Beside the paper
#
# The paper's Equation 7 averages each row of the matrix and then the rows. The figure that it
# prints is another one, the flat mean of the six entries. We compute both, and use the flat mean as
# it does.

# %%
table_5 = [
    [99.80],
    [96.78, 99.88],
    [99.16, 92.73, 99.93],
]  # the paper's means, on Paderborn
matrices = {"the paper's Table 5": table_5} | {
    n: r.accuracy_matrix for n, r in results.items()
}
measures = {
    "Flat mean": metrics.flat_mean,
    "Equation 7": metrics.stage_mean,
    "BWT": metrics.backward_transfer,
}
table(
    {
        title: {name: f(matrix) for name, matrix in matrices.items()}
        for title, f in measures.items()
    },
    f"The first row is the paper's, on other data. {book.made_by}",
    digits=2,
)

# %% tags=["prose"]
plain, rremind, remind = (result.mean_accuracy for result in results.values())
say(
    f"In this run R-REMIND's buffer changes mean accuracy by **{rremind - plain:+.1f}** points, "
    f"and REMIND by **{remind - plain:+.1f}**."
)

# %% [markdown]
# One seed settles nothing. [R-REMIND's tables](../book/rremind_tables.ipynb) repeats the paper's
# comparisons over five, and [chapter 7](07_buffer.ipynb) measures the cause.
#
# ## Differences from the paper
#
# - It does not say what is quantised. Like REMIND, we code each position of the map with one shared
#   quantiser. `quantise="pooled"` codes the eight pooled positions, a fifth of the bytes.
# - It does not say what a full buffer evicts. Like REMIND, we drop a random item of the largest
#   class.
# - Its replay ratio is 1 in the text and 0.5 in Table 3. We take 0.5.
# - It gives Model 1's sizes only by reference, so they are ours. An ablation drops the modules and
#   resizes the next layer.
# - `remind` is not in the paper. In the quick profile it has a replay ratio of 1 and three times
#   the epochs after the first task, since they cost almost nothing.
#
# ## Take-aways
#
# - Product quantisation trades bytes for error smoothly, and needs only k-means.
# - Feature replay protects only the layers behind the point where it enters.
#
# ## Exercises
#
# **Predict.** How many megabytes do the paper's 10,000 coded maps take, at 40 positions and 32
# codebooks?

# %% tags=["exercise"]
prediction = None

# %% tags=["solution"]
prediction = 10_000 * 40 * 32 / 1e6  # an eighth of the raw windows

# %% tags=["check"]
assert prediction == np.zeros((10_000, 40, 32), np.uint8).nbytes / 1e6

# %% [markdown]
# **Implement.** Decode a whole array of codes, shape (n, m), with the codebooks `books`.


# %% tags=["exercise"]
def decode(codes): ...


# %% tags=["solution"]
def decode(codes):
    return np.hstack(
        [codebook[column] for codebook, column in zip(books, codes.T, strict=True)]
    )


# %% tags=["check"]
codes = quantiser.encode(vectors[:20])
assert np.array_equal(decode(codes), quantiser.decode(codes))

# %% [markdown]
# **Investigate.** The codebooks are never fitted again. Measure their distortion on each task's
# test windows, with the extractor as it was just after that task.

# %% tags=["exercise"]
by_task = []

# %% tags=["solution"]
stages = zip(book.learners("rremind"), stream.tasks, strict=True)
by_task = [
    quantiser.distortion(stage.features(task.test[::4])) for stage, task in stages
]
say(
    "Error as a share of variance: "
    + ", ".join(f"{error:.1%}" for error in by_task)
    + "."
)

# %% tags=["check"]
assert len(by_task) == len(stream.tasks) and min(by_task) >= 0
