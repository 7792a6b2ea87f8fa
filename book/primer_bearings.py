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
# Motors, pumps and fans all have a shaft that turns, and something has to hold that shaft while
# letting it turn. That is the job of a [bearing](glossary.md#bearing). It is a small, cheap part
# that wears out, and when it seizes it stops the whole machine. Luckily it gives notice: long
# before it fails, a damaged bearing begins to tick. This page explains where the ticking comes
# from, why its rate tells which part is damaged, and how to find it in a noisy signal.
#
# ## The parts

# %% tags=["figure"]
import io

import numpy as np
import soundfile
from IPython.display import HTML, Audio, display
from scipy.signal import butter, hilbert, sosfiltfilt

from faultcl_lib.data.simulator import simulate
from faultcl_lib.features.bearing import bearing_orders
from faultcl_lib.plots.bearing import labelled_bearing, striking_defects
from faultcl_lib.plots.signals import envelope_evidence, waveforms
from faultcl_lib.plots.style import COLOURS, figure
from faultcl_lib.publish.display import say, show

show(
    labelled_bearing(),
    "A ball bearing seen along its shaft, in the proportions of the common 6205 type.",
    "Nine balls in a cage between an inner and an outer ring. The outer ring sits in a housing with an accelerometer on top, and has a pit at the bottom.",
)

# %% [markdown]
# Read the drawing from the middle outwards. The inner ring is fixed to the shaft and turns with it.
# The outer ring is fixed in the *housing*, the body of the machine, and stands still. Nine balls
# roll between them, and a light [cage](glossary.md#cage) keeps them evenly spaced. Each ring has a
# polished track that the balls run on, called its [race](glossary.md#race).
#
# The shaft presses on the bearing with its weight and with the pull of belts or gears. That force
# is the [load](glossary.md#load), and here it points down. Only the few balls at the bottom carry
# it; they are in the *load zone*. Each one touches its races on a spot smaller than a pinhead, and
# squeezes the steel there millions of times a day. In the end the steel tires, and a flake breaks
# out and leaves a *pit*. It can happen in three places, which give the three faults that this book
# names: **outer** race, **inner** race and **ball**.
#
# Nobody can see the pit without taking the machine apart. What we have is the
# [accelerometer](glossary.md#accelerometer) on top, a sensor that reports how the housing shakes.
#
# ## A pit is struck
#
# Each time a ball rolls over the pit, it drops in and hits the far edge. The housing answers that
# tiny blow as a bell answers its clapper: it rings, and the ringing dies away. Then the next ball
# arrives.

# %% tags=["figure"]
display(
    HTML(
        "<details open><summary>Hide or show the animation</summary>"
        f'<figure class="plot"><img src="{striking_defects()}" style="width:100%;max-width:560px" '
        'alt="Two bearings turn. A star flashes whenever a ball meets the pit, and a burst of '
        'ringing is added to the signal below."><figcaption>A sketch of two turns of the shaft, '
        "greatly slowed. A star marks each impact.</figcaption></figure></details>"
    )
)

# %% [markdown]
# Watch the grey spoke, which turns with the shaft, and then one ball. The balls travel round at
# less than half the shaft's speed, because each rolls between a ring that moves and one that does
# not.
#
# On the left the pit stands still in the load zone. The balls come to it, and every impact is as
# hard as the last. On the right the pit rides on the shaft and *overtakes* the balls, so it meets
# them more often: count the bursts in one turn. It is also carried into the load zone and out of
# it again, so its impacts swell and fade once a turn. The two faults have different rhythms.
#
# ## What the sensor records
#
# A computer reads the accelerometer at a steady [sample rate](glossary.md#sample-rate), here 12,000
# times a second, or 12 kHz. The list of readings is a [recording](glossary.md#recording). Let us
# make three with the book's simulator, at a shaft speed of 1800 revolutions a minute
# ([rpm](glossary.md#rpm)), which is 30 a second.

# %%
bearings = {
    f"simulated {where}": simulate(where, rpm=1800, seconds=3)
    for where in ("healthy", "outer", "inner")
}

# %% tags=["figure"]
show(
    waveforms({name: r.signal[:1200] for name, r in bearings.items()}, 12000),
    "Simulated data: a tenth of a second, or three turns, of each bearing (left) and its spectrum (right).",
    "Noise for the healthy bearing, and trains of ringing impacts for the two race faults. All three spectra have humps at the same frequencies.",
)

# %% [markdown]
# Look at the left column first. The healthy bearing is not silent: rolling makes a steady hiss, and
# the shaft a slow wobble. The faults are several times as loud (mind the scales). The outer race
# fault adds even bursts, and the inner race fault bursts that swell once in each turn, just as in
# the animation.
#
# The right column shows each signal's [spectrum](glossary.md#spectrum): how much of its power lies
# at each frequency, from a low hum on the left to a high whine on the right. Power is in
# [decibels](glossary.md#decibel) (dB), where each 10 dB is ten times as much. The humps are the
# [resonances](glossary.md#resonance), the notes at which this housing likes to ring. Notice that
# they stand in the same places in all three rows. A fault makes them louder, but a bell sounds the
# same note whoever strikes it, so the humps say little about *which* fault it is.
#
# Your ear can do better. Listen for the pitch of the buzz, and for the flutter in the last one.

# %% tags=["prose"]
loudest = max(np.abs(r.signal).max() for r in bearings.values())
for name, recording in bearings.items():
    wav = io.BytesIO()
    soundfile.write(wav, 0.8 * recording.signal / loudest, 12000, format="WAV")
    say(f"The {name} bearing:")
    display(Audio(wav.getvalue()))

# %% [markdown]
# ## The rate tells the place
#
# We can work out how often each kind of pit is struck. Double the speed and every rate doubles, so
# it is handy to count impacts *per turn of the shaft*. A frequency in that unit is an
# [order](glossary.md#order): order 2 means twice a turn, at any speed.
#
# Say there are $n$ balls of diameter $d$, and their centres lie on a circle of diameter $D$, the
# *pitch diameter*. Write $r = d/D$. The inner race then has a diameter of $D(1 - r)$. A ball's
# centre moves at the mean speed of the two surfaces that it touches, and one of them is still. So
# in one turn of the shaft the balls, and the cage with them, make $\frac{1}{2}(1 - r)$ of a turn.
#
# The rest is counting. In a whole turn of the cage, all $n$ balls pass a pit in the outer race. A
# pit in the inner race makes one turn while the cage makes $\frac{1}{2}(1 - r)$, so it gains
# $\frac{1}{2}(1 + r)$ of a turn on the $n$ balls. A pit in a ball strikes twice in each spin of
# that ball, once on each race. These are the [fault frequencies](glossary.md#fault-frequency), and
# catalogues list them under these names:
#
# | Pit in | Name | Order |
# |---|---|---|
# | outer race | [BPFO](glossary.md#bpfo), ball pass frequency, outer | $\frac{n}{2}(1 - r)$ |
# | inner race | [BPFI](glossary.md#bpfi), ball pass frequency, inner | $\frac{n}{2}(1 + r)$ |
# | ball | twice [BSF](glossary.md#bsf), the ball spin frequency | $\frac{D}{d}(1 - r^2)$ |
#
# Some bearings also take load along the shaft, and their balls touch the races at a slant, the
# *contact angle* $\phi$. For those, $r = (d/D)\cos\phi$. The bearing in our drawing has no slant:

# %%
orders = bearing_orders(balls=9, ball=7.94, pitch=39.04)  # diameters in mm

# %% tags=["prose"]
say(
    f"Its BPFO is **{orders['bpfo']:.2f}** and its BPFI **{orders['bpfi']:.2f}**, and a pit in a "
    f"ball strikes at order **{2 * orders['bsf']:.2f}**. At 30 turns a second, an outer race pit is "
    f"therefore struck {30 * orders['bpfo']:.0f} times a second, or about {3 * orders['bpfo']:.0f} "
    "times in the tenth of a second plotted above. You can check that by counting."
)

# %% [markdown]
# None of these is a whole number, and that is a piece of luck. Most other troubles of a machine,
# such as a shaft that is out of balance or out of line, repeat exactly once or twice a turn. A
# rhythm at order 3.58 can hardly be anything but the bearing. Real balls also skid a little, so
# measured orders differ from the formulas by a percent or so. That is called
# [slip](glossary.md#slip).
#
# ## Finding the rate: the envelope
#
# On a real machine the bursts are often too deep in noise to count. We would like a spectrum to
# count them for us, but we saw that the spectrum shows the ringing, at thousands of hertz. The
# impacts come only about a hundred times a second, and next to none of their energy is at that
# frequency. What repeats a hundred times a second is the signal's *loudness*.
#
# So engineers take three steps. They keep only the frequencies at which the housing rings, with a
# [band-pass filter](glossary.md#band-pass-filter), which gets rid of the shaft's own rumble. They
# trace the outline of what is left, its [envelope](glossary.md#envelope), which forgets the ringing
# and keeps the loudness. Then they take the spectrum of that outline.

# %%
band = butter(4, [1500, 5000], "bandpass", fs=12000, output="sos")
signal = sosfiltfilt(band, bearings["simulated outer"].signal)
envelope = np.abs(hilbert(signal))  # chapter 10 explains this line
points = 4 * len(envelope)  # a fine grid, so that no line falls between two points
lines = np.abs(np.fft.rfft(envelope - envelope.mean(), points)) / len(envelope)
line_orders = np.fft.rfftfreq(points, 1 / 12000) / 30

# %% tags=["figure"]
fig, (top, bottom) = figure(2, 1, 3.8)
milliseconds = np.arange(400) / 12
top.plot(milliseconds, signal[:400], c="0.65", lw=0.7, label="signal")
top.plot(milliseconds, envelope[:400], c=COLOURS[1], lw=1.3, label="envelope")
top.set(xlabel="Time (ms)", ylabel="Acceleration")
top.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
bottom.plot(line_orders[line_orders < 13], lines[line_orders < 13], c=COLOURS[1], lw=1)
bottom.set(xlabel="Order (multiples of shaft speed)", ylabel="Envelope\namplitude")
show(
    fig,
    "Simulated data: one turn of the outer race fault with its envelope, and the spectrum of three seconds of that envelope.",
    "The envelope has one bump for each burst. Its spectrum has three evenly spaced lines.",
)

# %% tags=["prose"]
say(
    "In the upper panel each burst has become one bump. In the lower panel the first line stands "
    f"at order **{line_orders[lines[line_orders < 5].argmax()]:.2f}**: we have measured the BPFO from the vibration."
)

# %% [markdown]
# The other lines lie at two and three times that order. They are its
# [harmonics](glossary.md#harmonic), and anything that repeats in sharp bumps, and not as a smooth
# wave, has them. Together they look like the teeth of a comb. To diagnose a bearing, mark where
# each fault's comb would stand, and see which one is there.

# %% tags=["figure"]
show(
    envelope_evidence(list(bearings.values())),
    "Simulated data: envelope spectra of the three bearings, as multiples of the noise floor between the lines.",
    "No lines for the healthy bearing, and lines at the marked orders for the two faults.",
)

# %% [markdown]
# The healthy bearing shows only the low grass of noise. Each fault has its tall lines on its own
# marks. The inner race fault has further lines, one order to the left and right of each tooth, and
# one at order 1. They are [sidebands](glossary.md#sideband), and they are how the swelling once a
# turn appears in a spectrum.
#
# ## What to take into the book
#
# Real recordings are less tidy than these. Gears and motors add rhythms of their own, ball faults
# often show no comb at all, and the speed or the bearing's type may not be known. That is why people
# also train models to recognise faults from examples, which is what most of this book is about.
#
# As you read, keep two things apart. **The ring belongs to the machine, and the rate belongs to the
# fault.** A model that learns from examples is free to use either.
# [Chapter 10](../notebooks/10_transfer.ipynb) shows what happens when it chooses the ring.
