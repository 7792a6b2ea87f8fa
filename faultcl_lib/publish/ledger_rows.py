"""The ledger's rows. They are blocks of text, since five columns would not fit on a phone."""

from collections import Counter
from collections.abc import Sequence
from html import escape

from IPython.display import HTML, display

from faultcl_lib.experiments.ledger.published import schedule
from faultcl_lib.experiments.ledger.rule import Side
from faultcl_lib.experiments.ledger.verdicts import Ruling
from faultcl_lib.publish.ledger import amount, readings_table, seeds, span

# A sign as well as a colour. White text can be read on each, and each on both themes' grounds.
_LOOKS = {
    Side.ABOVE: ("✓", "#00795a"),
    Side.BELOW: ("✗", "#c2410c"),
    Side.NEGLIGIBLE: ("≈", "#0b6fb0"),
    Side.UNCLEAR: ("?", "#6b7280"),
}
_SMALL = "font-size:0.88em"


def badge(ruling: Ruling) -> str:
    """A verdict is filled in. What other runs suggest is only outlined, and has no sign."""
    sign, colour = _LOOKS[ruling.side]
    style = f"{_SMALL};display:inline-block;padding:0 0.5em;border-radius:4px;"
    if ruling.is_verdict:
        style += f"border:2px solid {colour};background:{colour};color:white;font-weight:600"
        return f'<span style="{style}">{sign} {ruling.words}</span>'
    return f'<span style="{style}border:2px dashed {colour}">{ruling.words}</span>'


def _measured(ruling: Ruling) -> str:
    kindest = ruling.kindest
    runs = escape(f"{ruling.basis}, {seeds(kindest)}")
    return f"<b>{amount(kindest)}</b> ({span(kindest)}). {runs}."


def _also(other: Ruling) -> str:
    return f"Also {_measured(other)} {other.words.capitalize()}."


def _untried(ruling: Ruling) -> str:
    """The readings without runs. Of each, only the choices that no reading with runs has made."""
    made = {part for each in ruling.findings for part in each.reading.choices}
    names = []
    for reading in ruling.untried:
        new = [part for part in reading.choices if part not in made]
        names += new or [reading.words]
    return "; ".join(dict.fromkeys(names))


def _details(ruling: Ruling) -> str:
    """Every reading, the sweeps, and what less fitting runs say."""
    kindest = ruling.kindest
    cells = readings_table(ruling).to_html(border=0, index=False, justify="left")
    parts = [f'<div class="wide">{cells}</div>']
    if ruling.untried:
        parts.append(f"Not run yet: {escape(_untried(ruling))}.")
    sweeps = sorted({sweep for finding in ruling.findings for sweep in finding.runs["sweep"]})
    parts.append(escape(f"Runs: {schedule(kindest.runs)}. Sweep: {', '.join(sweeps)}."))
    parts += [_also(other) for other in ruling.others if other not in ruling.second_opinions]
    title = f"Readings: {len(ruling.findings)} of {len(ruling.claim.readings())} run"
    body = "".join(f'<div style="margin:0.4em 0">{part}</div>' for part in parts)
    return f'<details style="{_SMALL}"><summary>{title}</summary>{body}</details>'


def row(ruling: Ruling) -> str:
    """One claim as HTML."""
    claim = ruling.claim
    lines = [
        f"<b>{escape(claim.text)}</b> {badge(ruling)}",
        f"Paper: {escape(claim.stated)}. Bound: {claim.bound:g}.",
    ]
    if ruling.basis:
        lines += [f"Ours: {_measured(ruling)}", *map(_also, ruling.second_opinions)]
        if ruling.awaits_readings:
            lines += ["It falls short so far, but not every reading has been run."]
        lines += [_details(ruling)]
    body = "".join(f"<div>{line}</div>" for line in lines)
    return f'<div style="padding:0.6em 0;border-top:1px solid #8886">{body}</div>'


def show_rows(rulings: Sequence[Ruling]) -> None:
    """Show how many claims have each ruling, verdicts first, and then the claims."""
    ordered = sorted(rulings, key=lambda each: (not each.is_verdict, list(Side).index(each.side)))
    counts = Counter(map(badge, ordered))
    tally = "".join(
        f'<span style="display:inline-block;margin:0 1em 0.4em 0">{count} {words}</span>'
        for words, count in counts.items()
    )
    rows = "".join(map(row, rulings))
    display(HTML(f'<div class="mathjax_ignore tex2jax_ignore"><p>{tally}</p>{rows}</div>'))
