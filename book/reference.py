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
# in Python. Lists are separated by commas. The two columns of values are the quick profile's for
# the papers' own methods; `--json` prints the values of any run.

# %%
import inspect

from faultcl_lib.data.catalogue import fetch
from faultcl_lib.data.streams import make_stream
from faultcl_lib.diagnosis import diagnose, learn
from faultcl_lib.experiments.run import Result, experiment, snapshots
from faultcl_lib.experiments.settings import Settings, make_settings
from faultcl_lib.experiments.sweeps import sweep
from faultcl_lib.learners import Learner, make_learner
from faultcl_lib.publish.book import build_book, run_chapter
from faultcl_lib.publish.display import say, table


def meaning(field):
    return " ".join(field.description.replace("`", "").split())


def values(method, dataset, profile="quick"):
    chosen = make_settings(method, dataset, profile=profile, device="cpu").model_dump(mode="json")
    return {
        name: ",".join(map(str, v))
        if isinstance(v, list)
        else f"{v:g}"
        if type(v) is float
        else ""
        if v is None
        else str(v)
        for name, v in (chosen | {"device": "auto"}).items()
    }


pairs = [("mcil", "cwru"), ("rremind", "hit_sm")]
meanings = {name: meaning(field) for name, field in Settings.model_fields.items()}
table({"Meaning": meanings} | {method: values(method, data) for method, data in pairs})

# %% [markdown]
# ## Profiles
#
# A profile sets sizes and training, never the dataset or the split. A network is trained the way
# its own paper trains it: `finetune`, `joint` and `replay` take SincNet in a class stream, and the
# Inception-ResNet otherwise. `paper` also uses up to eight threads, and 40 epochs on UOEMD.

# %%
profiles = {f"{m}, {p}": values(m, d, p) for m, d in pairs for p in ("paper", "quick", "tiny")}
names = "windows_per_class epochs batch_size first_learning_rate learning_rate schedule weight_decay balanced normalise_ncc codebook_size"
table({title: {name: each[name] for name in names.split()} for title, each in profiles.items()})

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
# Each command is a few lines over one of these functions. A user's mistake raises
# `faultcl_lib.errors.FaultclError`.
#
# ```python
# from faultcl_lib.experiments.run import experiment
#
# result = experiment("mcil", "cwru", exemplars=1, snr_db=[5])
# print(result.mean_accuracy, result.noisy_accuracy["5"])
# ```

# %%
functions = [
    experiment,
    sweep,
    learn,
    diagnose,
    fetch,
    build_book,
    run_chapter,
    make_settings,
    make_stream,
    make_learner,
    snapshots,
]
functions += [Learner.learn, Learner.predict, Learner.calibrate, Learner.state, Learner.load_state]
for function in functions:
    signature = inspect.signature(function)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    module = (
        function.__module__.removesuffix("._base")
        .removesuffix(".learning")
        .removesuffix(".verdicts")
    )
    say(f"**`{function.__qualname__}{inspect.Signature(bare)}`** in `{module}`")
    say(inspect.getdoc(function).split(">>>")[0])
