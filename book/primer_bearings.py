# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Primer: how a bearing sounds
#
# *For readers who have never seen a bearing.*
#
# A rolling bearing has an *inner race* on the shaft, an *outer race* in the housing, and balls
# between them. Fatigue breaks a small pit out of one of these surfaces. Each time a ball rolls over
# the pit there is a tiny impact, and the housing rings like a struck bell, at some kilohertz and
# for about a millisecond. An accelerometer on the housing records that.

# %%
import io

import numpy as np
import soundfile
from IPython.display import Audio, display

from faultcl_lib.data.simulator import simulate
from faultcl_lib.plots.signals import envelope_evidence, waveforms
from faultcl_lib.publish.display import say, show

bearings = {
    f"simulated {where}": simulate(where, seconds=3) for where in ("healthy", "outer", "inner")
}
show(
    waveforms({name: r.signal[:1200] for name, r in bearings.items()}, 12000),
    "Simulated data: three revolutions at 1800 rpm.",
    "Noise for the healthy bearing, and trains of ringing impacts for the two race faults.",
)
loudest = max(np.abs(r.signal).max() for r in bearings.values())
for name, recording in bearings.items():
    wav = io.BytesIO()
    soundfile.write(wav, 0.8 * recording.signal / loudest, 12000, format="WAV")
    say(f"Listen to the {name} bearing:")
    display(Audio(wav.getvalue()))

# %% [markdown]
# ## Fault frequencies
#
# The *rate* of the impacts tells where the pit is. For $n$ balls of diameter $d$ on a circle of
# diameter $D$, with $r = (d/D)\cos\phi$ at contact angle $\phi$, the rates in *orders* (multiples
# of shaft speed) are:
#
# | Defect | Name | Order | 6205 bearing |
# |---|---|---|---|
# | outer race | BPFO | $\frac{n}{2}(1 - r)$ | 3.5848 |
# | inner race | BPFI | $\frac{n}{2}(1 + r)$ | 5.4152 |
# | ball | twice BSF | $\frac{D}{d}(1 - r^2)$ | 4.7136 |
#
# They are not whole numbers, which sets them apart from unbalance and misalignment. The balls slip
# by a percent or so. An inner race pit turns with the shaft, so its impacts swell once a
# revolution, as it passes under the load.
#
# ## Envelope analysis
#
# An ordinary spectrum shows the ringing and hides the rate. So engineers first take the signal's
# *envelope*, its outline, and then the spectrum of that. A defect shows as a comb of lines at its
# order and the multiples of it. The swelling of an inner race defect adds sidebands one order to
# either side.

# %%
show(
    envelope_evidence(list(bearings.values())),
    "Simulated data: envelope spectra of the same three bearings.",
    "No lines for the healthy bearing, and lines at the marked orders for the two faults.",
)

# %% [markdown]
# Keep the two apart as you read. **The ring belongs to the machine, and the rate belongs to the
# fault.** [Chapter 10](../notebooks/10_transfer.ipynb) turns on that.
