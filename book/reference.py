# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Settings, results and Python
#
# ## Settings
#
# Give any of these with `--set NAME=VALUE`, with `-p NAME VALUE`, in a sweep file, or as a keyword
# in Python. Lists are separated by commas, and `--json` prints the values of any run. A setting
# that no run of the command uses is refused. In a sweep or a chapter, it reaches the runs that do.
#
# ### Of the data and the evaluation

# %%
import inspect

import faultcl_lib
from faultcl_lib import Exemplars, Learner, TrainingSettings, make_settings
from faultcl_lib.experiments.result import Result
from faultcl_lib.experiments.settings import CommonSettings, learner_fields
from faultcl_lib.learners import METHODS
from faultcl_lib.publish.book import build_book, run_chapter
from faultcl_lib.publish.display import say, table


def meaning(field):
    return " ".join(field.description.replace("`", "").split())


def as_typed(value):
    if isinstance(value, tuple):
        return ",".join(map(as_typed, value))
    if isinstance(value, float):
        return f"{value:.3g}"
    return "" if value is None else str(value)


table({"Meaning": {name: meaning(field) for name, field in CommonSettings.model_fields.items()}})

# %% [markdown]
# ### Of every learner with a network
#
# `spectral`, `timbre` and `envelope` have `threads`, `budget_bytes` and `augment_snr_db` too.

# %%
training = TrainingSettings.model_fields
table({"Meaning": {name: meaning(field) for name, field in training.items() if name != "seed"}})

# %% [markdown]
# `bfloat16` helps the Inception-ResNet, the CNN and ResNet-18 on a processor or a card that has
# instructions for it, and [leaves their results alone](speed.ipynb). Weights and answers stay in
# 32 bits. `budget_bytes` counts windows, codes, logits and their labels, but not weights,
# codebooks or statistics.
#
# ### Of single methods
#
# The values are the quick profile's, in a class stream.

# %%
quick = {method: make_settings(method, "simulated") for method in METHODS}
own = {}
for name, fields in learner_fields().items():
    if name not in training:
        methods_by_value = {}
        for method in fields:
            value = as_typed(getattr(quick[method], name))
            methods_by_value.setdefault(value, []).append(method)
        values = [f"{', '.join(methods)}: {value}" for value, methods in methods_by_value.items()]
        own[name] = {"Meaning": meaning(next(iter(fields.values()))), "Values": "; ".join(values)}
table(
    {column: {name: row[column] for name, row in own.items()} for column in ("Meaning", "Values")}
)

# %% [markdown]
# ## Profiles
#
# A profile sets sizes and training, never the dataset or the split. A network is trained the way
# its own paper trains it. `mcil` takes SincNet, and `rremind` and `remind` the Inception-ResNet.
# The other methods take SincNet in a class stream, and the Inception-ResNet otherwise. `paper` also
# uses up to eight threads, and 40 epochs for SincNet on UOEMD.

# %%
names = "windows_per_class epochs batch_size first_learning_rate learning_rate schedule"
for method, dataset, more in (
    ("mcil", "cwru", "balanced normalise_ncc"),
    ("rremind", "hit_sm", "weight_decay codebook_size"),
):
    columns = {}
    for profile in ("paper", "quick", "tiny"):
        settings = make_settings(method, dataset, profile=profile)
        columns[profile] = {n: as_typed(getattr(settings, n)) for n in f"{names} {more}".split()}
    table(columns, f"{method} on {dataset}.")

# %% [markdown]
# ## Results
#
# The fields of `faultcl experiment --json`, and of the `Result` that Python returns. Accuracies are
# in percent.

# %%
table({"Meaning": {name: meaning(field) for name, field in Result.model_fields.items()}})

# %% [markdown]
# ## Python
#
# Each command is a few lines over one of these functions, which `faultcl_lib` gives by name. A
# user's mistake raises `FaultclError`.
#
# ```python
# from faultcl_lib import experiment
#
# result = experiment("mcil", "cwru", exemplars=1, snr_db=[5])
# print(result.mean_accuracy, result.noisy_accuracy["5"])
# ```


# %%
def describe(*functions):
    for function in functions:
        if isinstance(function, str):
            function = getattr(faultcl_lib, function)
        parameters = inspect.signature(function).parameters.values()
        bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
        say(f"**`{function.__qualname__}{inspect.Signature(bare)}`**")
        say(inspect.getdoc(function).split(">>>")[0])


describe("experiment", "sweep", "table", "learn", "diagnose", "forget", "show", "screen", "fetch")
describe("compare", "tune")
describe("make_settings", "make_stream", "make_learner", "snapshots", "simulate")

# %% [markdown]
# The book is built by two functions of `faultcl_lib.publish.book`.

# %%
describe(build_book, run_chapter)

# %% [markdown]
# ### Recordings and learners

# %%
describe("Recording", faultcl_lib.Windows.from_array, faultcl_lib.Windows.tiled, "Classifier")
describe(Learner.learn, Learner.classify, Learner.predict, Learner.calibrate, Learner.forget)
describe(Learner.state, Learner.load_state, Learner.memory)

# %% [markdown]
# ### Pieces for [your own learner](own.md)

# %%
describe("make_network", "grow", "inputs", "apply", "Batches", "train")
describe("cross_entropy", "distillation", "weights", "load_weights")
describe("Exemplars", Exemplars.add, Exemplars.batch, Exemplars.arrays, Exemplars.restored)
