"""What a notebook shows. It looks the same in the book, in JupyterLab and in a download."""

import re
from collections.abc import Mapping
from html import escape
from typing import Any

import pandas as pd
from IPython.display import HTML, Markdown, display
from matplotlib.figure import Figure

from faultcl_lib.plots.style import as_html, as_image

_ON_SLIDING = (
    "const figure = this.closest('figure'), frames = figure.querySelectorAll('[data-step]');"
    "frames.forEach((frame, i) => frame.hidden = i != this.value);"
    "this.ariaValueText = figure.querySelector('b').textContent = frames[this.value].dataset.step"
)


def say(text: str) -> None:
    """Show Markdown whose numbers were computed. Pass names from the data through `literal`."""
    display(Markdown(" ".join(text.split())))


def literal(text: object) -> str:
    """Text that stays text inside Markdown."""
    return re.sub(r"[^A-Za-z0-9 ,.]", lambda found: f"&#{ord(found[0])};", str(text))


def show(fig: Figure, caption: str, alt: str) -> None:
    """Show a figure with its caption, and a description for readers who cannot see it."""
    display(HTML(as_html(fig, caption, alt)))


def table(rows: Any, caption: str = "", digits: int = 1, index: bool = True) -> None:
    """Show a data frame, or anything that makes one."""
    cells = pd.DataFrame(rows).to_html(
        border=0, index=index, na_rep="", justify="left", float_format=lambda v: f"{v:.{digits}f}"
    )
    cells = cells.replace("\N{NO-BREAK SPACE}±", " ±")  # a crowded table may wrap there
    foot = f'<p class="table-caption">{escape(caption)}</p>' if caption else ""
    display(HTML(f'<div class="wide mathjax_ignore tex2jax_ignore">{cells}</div>{foot}'))


def explore(frames: Mapping[str, Figure], caption: str, alt: str = "") -> None:
    """Show one of several figures at a time, by the browser's own slider. It needs no kernel."""
    images: list[str] = []
    for step, fig in frames.items():
        image = as_image(fig, f"{step}. {alt or caption}")
        hidden = " hidden" if images else ""
        images.append(f'<div data-step="{escape(step)}"{hidden}>{image}</div>')
    first = escape(next(iter(frames)))
    control = (
        f'<label style="display:block"><b>{first}</b><br><input type="range" min="0" '
        f'max="{len(frames) - 1}" value="0" autocomplete="off" aria-valuetext="{first}" '
        f'style="width:100%;max-width:480px" oninput="{escape(_ON_SLIDING)}"></label>'
    )
    foot = f"<figcaption>{escape(caption)}</figcaption>"
    display(HTML(f'<figure class="plot">{"".join(images)}{control}{foot}</figure>'))
