"""The report of `screen`: the count, the trend, and the envelope spectrum behind each finding."""

from collections import Counter
from typing import Any

from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from faultcl_lib.diagnosis.figures import lines_figure
from faultcl_lib.diagnosis.history import histories, when
from faultcl_lib.diagnosis.page import Html, element, page, table, tag
from faultcl_lib.diagnosis.report import short_names
from faultcl_lib.diagnosis.screening import Finding
from faultcl_lib.features.screening import CLEAR, FAULTS
from faultcl_lib.plots.signals import FAULT_LOOKS
from faultcl_lib.plots.style import as_html, figure, legend_below

MOST_DRAWN = 50
_FIRST_ROWS = 12
_FEW = 5  # recordings, so few that those without lines are drawn too
_COLUMNS = {"Recording": 6, "Date": 4, "Finding": 4, "Strength": 3, "Why": 7}
_RULE = (
    "A fault is named when the first three lines of its comb stand, on average, "
    f"{CLEAR:g} times above the floor of the envelope spectrum, and nothing else explains them. "
    "The finding none means that no fault line was found. It does not mean that the machine is "
    "healthy: ball faults and widespread wear often show no line."
)


def _strength(finding: Finding) -> float:
    return max(finding.evidence.strengths.values(), default=0)


def _trend_figure(dated: list[Finding]) -> Figure:
    fig, ax = figure(height=2.8)
    for fault, (colour, _) in FAULT_LOOKS.items():
        points = [
            (f.date, f.evidence.strengths[fault]) for f in dated if fault in f.evidence.strengths
        ]
        if points:
            marker = "os^"[FAULTS.index(fault)]
            ax.plot(*zip(*points, strict=True), marker, c=colour, ms=3, label=fault)
    ax.axhline(CLEAR, c="0.4", ls=":", label="clear")
    ax.xaxis.set_major_locator(locator := AutoDateLocator(maxticks=7))
    ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    ax.set(ylabel="Strength of the lines", ylim=(0, None))
    legend_below(fig, ax, 4)
    return fig


def _trend(name: str, dated: list[Finding]) -> Html:
    first = next((finding for finding in dated if finding.label in FAULTS), None)
    onset = f"first named {first.label} at {when(first.date)}" if first else "no fault named"
    heading = f"{name}: {onset}" if name else onset.capitalize()
    caption = "The strength of each fault's lines, one mark a recording."
    drawing = Html(as_html(_trend_figure(dated), caption, f"{heading}. {caption}"))
    return element("section", element("h3", heading), drawing)


def _evidence(finding: Finding, name: str, anchor: str) -> Html:
    evidence = finding.evidence
    caption = (
        f"The envelope spectrum of {evidence.start_s:.1f} to {evidence.end_s:.1f} s, "
        f"at {evidence.rpm:.0f} rpm."
    )
    return element(
        "section",
        element("h3", name, " ", tag(finding.label, finding.alarm)),
        element("p", finding.note),
        Html(as_html(lines_figure(evidence), caption, caption)),
        id=anchor,
    )


def report_html(findings: list[Finding], problems: list[str]) -> str:
    """The page. ``problems`` has a line for each file that could not be screened."""
    as_verdicts: list[Any] = findings  # they are named and dated in the same way
    folder, names = short_names(as_verdicts)
    everyone = range(len(findings))
    ranked = sorted(
        everyone, key=lambda i: (findings[i].label not in FAULTS, -_strength(findings[i]))
    )
    alarms = [i for i in ranked if findings[i].alarm]
    wanted = ranked if len(findings) <= _FEW else alarms
    drawable = [i for i in wanted if len(findings[i].evidence.orders)]
    drawn = drawable[:MOST_DRAWN]

    def row(i: int) -> dict[str, object]:
        return {
            "Recording": element("a", names[i], href=f"#r{i}") if i in drawn else names[i],
            "Date": when(findings[i].date),
            "Finding": tag(findings[i].label, findings[i].alarm),
            "Strength": f"{_strength(findings[i]):.0f}" if _strength(findings[i]) > 1 else "",
            "Why": findings[i].note,
        }

    named = sum(finding.label in FAULTS for finding in findings)
    unread = f" {len(problems)} more could not be screened." if problems else ""
    count = element("b", f"A fault is named in {named} of {len(findings)}.")
    counts = Counter((findings[i].label, findings[i].alarm) for i in ranked)
    tags = [element("span", tag(f"{n} {label}", bad), " ") for (label, bad), n in counts.items()]
    parts = [element("p", count, unread, kind="lead"), element("p", *tags)]
    if alarms:
        parts.append(element("h2", "Needs attention, strongest first"))
        parts.append(table([row(i) for i in alarms[:_FIRST_ROWS]], _COLUMNS))
        if len(alarms) > _FIRST_ROWS:
            more = f"{len(alarms) - _FIRST_ROWS} more are among all the recordings."
            parts.append(element("p", element("a", more, href="#all")))
    if problems:
        lines = (element("li", line.strip()) for line in problems)
        parts += [element("h2", "Could not be screened"), element("ul", *lines)]
    trends: list[Any] = histories(as_verdicts)
    if trends:
        parts += [element("h2", "Trend"), *(_trend(each.name, each.verdicts) for each in trends)]
    if drawn:
        parts.append(element("h2", "Evidence"))
        if len(drawn) < len(drawable):
            parts.append(element("p", f"The {MOST_DRAWN} strongest are drawn."))
        parts += [_evidence(findings[i], names[i], f"r{i}") for i in drawn]
    parts += [element("h2", "All recordings", id="all"), table(list(map(row, everyone)), _COLUMNS)]
    if folder:
        parts.append(element("p", f"The recordings are in {folder}.", kind="aside"))
    return page("Screening", [*parts, element("p", _RULE, kind="aside")])
