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
# R-REMIND reads raw vibration with a one-dimensional Inception-ResNet. What does that network
# compute, and is a good network enough when the speed changes?
#
# **You will learn** how the two modules work, how far each feature sees, and what fine-tuning does
# in a stream of conditions.

# %% tags=["parameters"]
dataset = "auto"  # auto, real, simulated, a dataset, or a folder or manifest
profile = "quick"  # quick, paper or tiny
seed = 0
settings = {}  # any other setting, such as {"epochs": 2}

# %%
import torch

from faultcl_lib.learners import make_learner
from faultcl_lib.models.inception import InceptionA, InceptionB
from faultcl_lib.plots.diagrams import diagram
from faultcl_lib.plots.results import accuracy_matrices, lines
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.display import say, show, table

book = Chapter("hit_sm", dataset, profile, seed, settings)
book.base = {"network": "inception"} | book.base

# %% [markdown]
# ## One module, four widths
#
# An impact rings for a few samples or for many, depending on the resonance. A network designer
# cannot know which filter length will matter, so an *Inception* module runs several side by side. A
# *residual* connection then adds their mix to the input,
#
# $$y = \mathrm{ReLU}\big(x + W\,[\,b_1(x),\ b_3(x),\ b_5(x),\ b_7(x)\,]\big),$$
#
# so that a module with nothing to add can pass its input on. The paper calls this IR-A.

# %% tags=["figure"]
boxes = {
    "input, C channels": (1.5, -0.4, "data"),
    "mix: conv 1, C": (1.5, 3.4, "trained"),
}
boxes |= {"add, ReLU": (4, 3.4, "fixed"), "shortcut": (4, 1, "data")}
boxes |= {
    f"{branch}: conv 1": (i, 1, "trained")
    for i, branch in enumerate("bcd", start=1)
}
boxes |= {"a: conv 1": (-0.3, 1.4, "trained")}
boxes |= {
    f"conv {size}": (i, 1.8, "trained") for i, size in enumerate((3, 5, 7), start=1)
}
paths = [["input", "a:", "mix", "add"], ["input", "shortcut", "add"]]
paths += [
    ["input", f"{b}:", f"conv {k}", "mix"]
    for b, k in zip("bcd", (3, 5, 7), strict=True)
]
show(
    diagram(boxes, paths, 3),
    "The IR-A module. Each block in a branch has C/2 channels, batch norm and ReLU.",
    "Four parallel convolution branches are mixed and added to a shortcut from the input.",
)

# %% [markdown]
# The library lays its tensors out as (windows, positions, channels), and computes the four first
# blocks as one. Written out, it is the formula.

# %%
torch.manual_seed(seed)
module, x = InceptionA(32).eval(), torch.randn(2, 160, 32)

a, b, c, d = module.entry(x).chunk(4, dim=2)
three, five, seven = module.branches
by_hand = torch.relu(
    x + module.mix(torch.cat([a, three(b), five(c), seven(d)], dim=2))
)

assert torch.allclose(by_hand, module(x), atol=1e-5)

# %% [markdown]
# IR-B has no shortcut. Its four branches have stride 2 and lie side by side, so it halves the
# positions and doubles the channels.
#
# ## The whole network
#
# A wide first convolution and a max-pool shorten the window 16 times. Five IR-A modules and one
# IR-B follow, twice. That is the *extractor*. The *classifier* averages its map down to eight
# positions and passes two fully connected modules. These are the shapes of the paper's Table 4.

# %%
network = make_learner(book.settings("rremind")).network
x, shapes = torch.zeros(1, 2560), []
for name, layer in [*network.extractor.named_children(), ("average", network.pool)]:
    x = layer(x)
    weights = sum(p.numel() for p in layer.parameters())
    shapes.append(
        {
            "Layer": name,
            "Positions, channels": tuple(x.shape[1:]),
            "Weights": weights,
        }
    )
table(shapes, "a1 to a10 are IR-A modules, and b1 and b2 IR-B.", index=False)

# %% [markdown]
# ## How far does a feature see?
#
# The paper's Equation 5 gives the *receptive field*, working back from the output. A layer with
# kernel size $k$ and stride $s$ turns a field $F$ into $(F - 1)\,s + k$.


# %%
def receptive_field(layers):
    field = 1
    for size, stride in reversed(layers):
        field = (field - 1) * stride + size
    return field


stage = [(7, 1)] * 5 + [(7, 2)]  # the widest branch of five IR-A and one IR-B
field = receptive_field([(9, 8), (2, 2), *stage, *stage])

# %% tags=["prose"]
rate_hz = book.stream().tasks[0].train.recordings[0].rate_hz
say(
    f"Each position of the last map sees **{field:,} samples**, which is "
    f"{1000 * field / rate_hz:.0f} ms at this dataset's rate. It can relate impacts that are "
    "closer together than that, and no others."
)

# %% [markdown]
# ## The failure
#
# Now train it on one task after another, with no memory.

# %%
finetune = book.run("finetune")

# %% tags=["figure"]
book.show(
    lines(
        dict(zip(finetune.tasks, finetune.losses, strict=True)),
        "Epoch",
        "Training loss",
    ),
    "The loss within each task.",
    "One loss curve for each task.",
)
book.show(
    accuracy_matrices({"finetune": finetune}),
    "Accuracy (%) on each task after each stage.",
    "The triangular accuracy matrix of fine-tuning.",
)

# %% tags=["prose"]
matrix = finetune.accuracy_matrix
say(
    f"The first task scored {matrix[0][0]:.1f}% when it was learned, and {matrix[-1][0]:.1f}% at "
    f"the end. Backward transfer is **{finetune.bwt:.1f}**."
)

# %% [markdown]
# When only the condition changes, the old labels are still trained, so forgetting is milder than in
# [chapter 0](00_forgetting.ipynb). It is also harder to notice: the model goes on giving every
# answer, and is wrong more often at the speed that it saw first.
#
# ## Differences from the paper
#
# - It does not say what follows IR-A's sum. We use a ReLU, as the original Inception-ResNet does.
# - It trains for 300 epochs at batch 128 and a constant rate of 0.01, which is `profile="paper"`.
#   The quick profile takes 5 epochs at batch 32, with a one-cycle rate that peaks at 0.003 and no
#   weight decay.
# - It does not say which epoch counts. We always take the last.
#
# ## Take-aways
#
# - Parallel filter lengths spare the designer a choice, and shortcuts make depth safe.
# - Architecture alone is no defence against forgetting.
#
# ## Exercises
#
# **Predict.** An IR-B module gets 100 positions of 16 channels. Give its output as `(positions,
# channels)`.

# %% tags=["exercise"]
prediction = None

# %% tags=["solution"]
prediction = (50, 32)  # stride 2, and four branches of 16 / 2 channels

# %% tags=["check"]
assert prediction == InceptionB(16)(torch.zeros(2, 100, 16)).shape[1:]

# %% [markdown]
# **Implement.** Count the trainable numbers of an IR-A module with `c` channels. Convolutions
# before a batch norm have no bias, and a batch norm has two numbers a channel.


# %% tags=["exercise"]
def ir_a_weights(c): ...


# %% tags=["solution"]
def ir_a_weights(c):
    half = c // 2
    return (
        4 * c * half + (3 + 5 + 7) * half * half + 7 * 2 * half + (4 * half + 1) * c
    )


# %% tags=["check"]
assert ir_a_weights(64) == sum(p.numel() for p in InceptionA(64).parameters())

# %% [markdown]
# **Investigate.** At 600 rpm, outer race impacts on HIT-SM are about 1,430 samples apart. What is
# the fewest number of IR-A modules a stage whose field spans that?

# %% tags=["exercise"]
fewest = None

# %% tags=["solution"]
fields = {
    n: receptive_field([(9, 8), (2, 2), *([(7, 1)] * n + [(7, 2)]) * 2])
    for n in range(7)
}
fewest = min(n for n, size in fields.items() if size >= 1430)
say(f"{fewest} modules a stage give {fields[fewest]:,} samples.")

# %% tags=["check"]
assert 305 + 288 * (fewest - 1) < 1430 <= 305 + 288 * fewest
