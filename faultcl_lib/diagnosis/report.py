"""A report that leads to the trouble: the count, what needs attention, the trend, the evidence."""

from collections import Counter
from pathlib import PurePath

import numpy as np
from matplotlib.figure import Figure

from faultcl_lib.diagnosis import figures
from faultcl_lib.diagnosis.history import History, count_text, histories, when
from faultcl_lib.diagnosis.lesson import NO_SOUND_LABEL
from faultcl_lib.diagnosis.model import Model
from faultcl_lib.diagnosis.page import Html, element, page, table, tag
from faultcl_lib.diagnosis.verdicts import Verdict
from faultcl_lib.features.screening import FAULTS
from faultcl_lib.plots.style import as_html

MOST_DRAWN = 100
_FIRST_ROWS = 10  # of what needs attention; more would push the trend out of sight
_FEW = 5  # recordings, so few that the sound ones are drawn too
_COLUMNS = {"Recording": 7, "Date": 4, "Verdict": 5, "What changed": 10}
_RULE = (
    "A recording is sound only if, second by second, each band stays within the limits that were "
    "learned, its spectrum is near a learned one, and it shows no fault lines. A fault is named if "
    "the spectrum of its loudest moments, or its fault lines, are those of a learned recording. "
    "All else is unknown, which is an alarm too."
)


def _figure(fig: Figure, caption: str) -> Html:
    return Html(as_html(fig, caption, caption, dpi=110))


def _badness(verdict: Verdict) -> tuple[bool, bool, float]:
    """Machines come before sensors, and then by how far a band has risen over its limit."""
    if verdict.details is None:
        return True, False, np.inf
    comparison, heard = verdict.details.comparison, np.isfinite(verdict.details.loudness)
    over = float((comparison.rise - comparison.upper)[heard].max())
    return verdict.alarm, verdict.sensor == "ok" or over > 0, over


def _outcome(verdict: Verdict) -> tuple[str, bool]:
    """The words of a verdict's tag, and whether it is an alarm."""
    sensor = "" if verdict.sensor == "ok" else f", sensor {verdict.sensor}"
    return verdict.label + sensor, verdict.alarm


def _findings(verdict: Verdict) -> str:
    lines = f"{verdict.lines} fault lines" if verdict.lines in FAULTS else ""
    return "; ".join(filter(None, [verdict.note, lines]))


def _evidence_figures(model: Model, verdict: Verdict) -> list[Html]:
    if (details := verdict.details) is None:
        return []
    worst, evidence, drawn = details.worst, details.evidence, []
    span = f"{worst.start_s:.3g} to {worst.end_s:.3g} s"
    if worst.end_s >= 100:
        span = f"{worst.start_s:.0f} to {worst.end_s:.0f} s"
    if len(details.loudness) > 2 or len(verdict.stretches) > 1:
        fig = figures.course_figure(verdict, details, model.sound)
        drawn.append(
            _figure(fig, "The level in each second, as a multiple of the sound machine's.")
        )
    if worst.nearest in model.sound or not model.sound:
        fig = figures.bands_figure(details, model.rate_hz)
        drawn.append(_figure(fig, f"The worst second of {span}, against the sound machine."))
    if worst.spectrum is not None and (learned := worst.reference):
        fig = figures.spectrum_figure(worst.spectrum, learned.spectra.fingerprint, model.rate_hz)
        caption = f"The loudest moments of {span}, and of {learned.file} ({learned.label})."
        drawn.append(_figure(fig, caption))
    if evidence and len(evidence.orders) and (evidence.suspect or model.learner.transfers):
        caption = f"The envelope spectrum of {evidence.start_s:.0f} to {evidence.end_s:.0f} s"
        drawn.append(
            _figure(figures.lines_figure(evidence), f"{caption}, at {evidence.rpm:.0f} rpm.")
        )
    return drawn


def _evidence(model: Model, verdict: Verdict, name: str, anchor: str) -> Html:
    facts = [when(verdict.date)]
    if verdict.level is not None:
        facts.append(f"{verdict.level:.2g} times the level of the learned {verdict.nearest}")
        facts.append(f"{verdict.gap_db:.1f} dB from its spectrum")
    return element(
        "section",
        element("h3", name, " ", tag(*_outcome(verdict))),
        element("p", _findings(verdict)),
        element("p", " · ".join(filter(None, facts)), kind="aside"),
        element("div", *_evidence_figures(model, verdict), kind="figures"),
        id=anchor,
    )


def _trend(history: History) -> Html:
    caption = "A mark for each recording: its worst band against the limit, and its RMS."
    drawing = Html(as_html(figures.trend_figure(history), caption, f"{history} {caption}"))
    return element("section", element("h3", history), drawing)


def short_names(verdicts: list[Verdict]) -> tuple[str, list[str]]:
    """The folder that all the recordings lie in, and their names within it."""
    paths = [PurePath(verdict.file) for verdict in verdicts]
    shared = (each for each in paths[0].parents if all(p.is_relative_to(each) for p in paths))
    folder = next(shared, PurePath())
    names = [
        str(PurePath(v.file).relative_to(folder)) if folder.parts else v.file for v in verdicts
    ]
    if len({verdict.channel for verdict in verdicts}) > 1:
        names = [
            f"{n} ({v.channel})" if v.channel else n for n, v in zip(names, verdicts, strict=True)
        ]
    return str(folder) if folder.parts else "", names


def _opening(model: Model, verdicts: list[Verdict], trends: list[History], bad: int) -> list[Html]:
    counts = Counter(map(_outcome, verdicts))
    tags = [
        element("span", tag(f"{n} {label}", alarm), " ") for (label, alarm), n in counts.items()
    ]
    unread = f" {bad} more could not be diagnosed." if bad else ""
    parts = [element("p", element("b", count_text(verdicts)), unread, kind="lead")]
    parts.append(element("p", *tags))
    parts += [element("p", history) for history in trends if history.first_alarm]
    if not model.sound:
        parts.append(element("p", NO_SOUND_LABEL))
    return parts


def report_html(model: Model, verdicts: list[Verdict], problems: list[str]) -> str:
    """The page. ``problems`` has a line for each file that could not be diagnosed."""
    folder, names = short_names(verdicts)
    trends = histories(verdicts)
    ranked = sorted(range(len(verdicts)), key=lambda i: _badness(verdicts[i]), reverse=True)
    alarms = [i for i in ranked if verdicts[i].alarm]
    onsets = {id(start) for history in trends for start in (history.onset, history.first_alarm)}
    drawn = ranked if len(verdicts) <= _FEW else alarms[:MOST_DRAWN]
    drawn += [i for i in alarms[MOST_DRAWN:] if id(verdicts[i]) in onsets]

    def row(i: int) -> dict[str, object]:
        return {
            "Recording": element("a", names[i], href=f"#r{i}") if i in drawn else names[i],
            "Date": when(verdicts[i].date),
            "Verdict": tag(*_outcome(verdicts[i])),
            "What changed": _findings(verdicts[i]),
        }

    parts = _opening(model, verdicts, trends, len(problems))
    if alarms:
        first = alarms[:_FIRST_ROWS] if trends else alarms
        parts += [
            element("h2", "Needs attention, worst first"),
            table(list(map(row, first)), _COLUMNS),
        ]
        if len(first) < len(alarms):
            more = f"{len(alarms) - len(first)} more are among all the recordings."
            parts.append(element("p", element("a", more, href="#all")))
    if problems:
        lines = (element("li", line.strip()) for line in problems)
        parts += [element("h2", "Could not be diagnosed"), element("ul", *lines)]
    if trends:
        parts += [element("h2", "Trend"), *map(_trend, trends)]
    if drawn:
        parts.append(element("h2", "Evidence"))
        if len(drawn) < len(alarms):
            parts.append(element("p", f"The worst {MOST_DRAWN} and each onset are drawn."))
        parts += [_evidence(model, verdicts[i], names[i], f"r{i}") for i in drawn]
    parts.append(element("h2", "All recordings", id="all"))
    parts.append(table([row(i) for i in range(len(verdicts))], _COLUMNS))
    about = f"The model is {model.learner.name} at {model.rate_hz:g} Hz, and knows: "
    about += ", ".join(model.known) + (f". The recordings are in {folder}." if folder else ".")
    parts += [element("p", text, kind="aside") for text in (about, _RULE)]
    return page("Diagnosis", parts)
