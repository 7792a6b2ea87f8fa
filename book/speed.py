# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Speed
#
# How soon an answer comes decides whether anyone reruns anything. `make benchmark` measures the
# figures below and writes `book/results/speed.json`.

# %%
import json

from faultcl_lib.publish.display import say, table
from faultcl_lib.storage import book_sources

path = book_sources() / "book/results/speed.json"
measured = json.loads(path.read_text("utf-8")) if path.exists() else {}
for title, part in measured.items():
    say(f"**{title}**")
    table(
        part["rows"],
        f"{part['method']} {part['hardware']}; torch {part['versions']['torch']}.",
        2,
        False,
    )

# %% [markdown]
# ## Where the time is saved
#
# - Tensors keep their channels last. The long convolutions go by FFT, the Sinc layer runs in four
#   phases, and the first blocks of an IR-A module are one. Batch norms are folded into the weights
#   for inference. Tests hold outputs and gradients to those of the plain networks in
#   `benchmarks/plain.py`.
# - Methods share their first task. One training serves the head, nearest centroids and every noise
#   level. A frozen extractor's features are computed once.
# - Windows are offsets into recordings, not copies.
# - `learn` and `diagnose` with `spectral` or `envelope` do not import PyTorch.
#
# ## Why some targets are missed
#
# - R-REMIND's network is nearly all matrix products, so the processor sets the rough ceiling in
#   the first table. Beyond it lies only lower precision, and so other numbers. In training, batch
#   norm's passes over memory keep us under it.
# - MCIL's step is a few milliseconds of small operations, which a second thread helps little. The
#   plain step gains more from it. Sweeps therefore give each core a run of its own.
# - In a table, only the head and nearest centroids share a whole training. Cells with other
#   exemplars share just their first task.
