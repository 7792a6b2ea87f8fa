"""A self-contained HTML report: each verdict over time, and the spectra behind it."""

from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from faultcl_lib.diagnosis.model import Model
from faultcl_lib.diagnosis.verdicts import LOUDEST, TOLERANCE_DB, Verdict
from faultcl_lib.features.spectrum import frequencies
from faultcl_lib.learners import UNKNOWN
from faultcl_lib.plots.style import COLOURS, as_html, figure
from faultcl_lib.storage import write_atomically

MOST_FIGURES = 100
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Diagnosis</title>
<style>
body {{ font-family: sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }}
table {{ border-collapse: collapse }} h2, td:first-child {{ overflow-wrap: anywhere }}
td, th {{ padding: .3rem .6rem; border-bottom: 1px solid #ccc; text-align: left }}
figure {{ margin: 0 }} figcaption {{ color: #555 }}
</style>
<h1>Diagnosis</h1>
<p>{method} at {rate_hz:g} Hz, which knows: {labels}.</p>
<div style="overflow-x: auto">{table}</div>
<p><i>confidence</i> is the share of windows that support the label. <i>level</i> is the RMS
vibration as a multiple of the closest learned recording's, and <i>gap_db</i> the distance from
that recording's spectrum. {rule}</p>
{sections}
</html>
"""


def verdict_figure(model: Model, verdict: Verdict) -> Figure:
    """The verdict and the level over time, and the fingerprint beside the closest learned one."""
    fig, (timeline, level, spectra) = figure(3, 1, 5.2, height_ratios=[1, 1, 2])
    stretches = verdict.stretches
    edges = [stretches[0].start_s, *(stretch.end_s for stretch in stretches)]
    names = list(dict.fromkeys([UNKNOWN, str(verdict.nearest), *(s.label for s in stretches)]))
    timeline.stairs([names.index(s.label) for s in stretches], edges, baseline=None, lw=3)
    timeline.set_yticks(range(len(names)), [name[:30] for name in names])
    timeline.set(ylim=(-0.5, len(names) - 0.5), ylabel="Verdict")
    level.sharex(timeline)
    level.stairs([s.level for s in stretches], edges, baseline=None, lw=2)
    level.axhline(1, color="0.6", ls=":")
    level.set(xlabel="Time (s)", ylabel="Level\n(x learned)")
    level.set_ylim(0, 1.2 * max(1, *(s.level for s in stretches)))
    # The stretch that fits worst among those that decided the verdict
    shown = max(stretches, key=lambda s: (s.label == verdict.label, s.gap_db))
    kilohertz, learned = frequencies() * model.rate_hz / 1000, model.learned[shown.reference]
    spectra.plot(kilohertz, shown.spectrum, label=f"this recording, from {shown.start_s:.0f} s")
    reference = model.fingerprints[shown.reference]
    aligned = reference + np.median(shown.spectrum - reference)
    spectra.plot(kilohertz, aligned, "--", c=COLOURS[1], label=f"learned: {learned.label[:30]}")
    spectra.set(xlabel="Frequency (kHz)", ylabel="Power (dB)")
    spectra.legend()
    return fig


def write_report(path: Path, model: Model, verdicts: list[Verdict]) -> None:
    """Write the page. The least confident recordings come first, and get the figures."""
    drawn = sorted((v for v in verdicts if v.stretches), key=lambda verdict: verdict.confidence)
    caption = "The lower panel shows the loudest moments' spectra, brought to one level."
    sections = [
        f"<h2>{escape(v.file)}: {escape(v.label)}</h2><p>{escape(v.note)}</p>"
        + as_html(verdict_figure(model, v), caption, f"Verdict, level and spectrum of {v.file}")
        for v in drawn[:MOST_FIGURES]
    ]
    if len(drawn) > MOST_FIGURES:
        sections.append(f"<p>Only the {MOST_FIGURES} least confident recordings are drawn.</p>")
    rule = f"Over {TOLERANCE_DB:g} dB or {LOUDEST:g} times the level, the verdict is unknown."
    page = _PAGE.format(
        method=escape(model.learner.settings.method),
        rate_hz=model.rate_hz,
        labels=escape(", ".join(model.learner.labels)),
        table=pd.DataFrame([v.row() for v in verdicts]).to_html(index=False, border=0, na_rep="-"),
        rule="" if model.learner.transfers else rule,
        sections="\n".join(sections),
    )
    write_atomically(path, page.encode(errors="replace"))
