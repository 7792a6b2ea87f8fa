"""What a notebook shows. It looks the same in the book, in JupyterLab and in a download."""

import re
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd
from IPython.display import HTML, Markdown, display
from matplotlib.figure import Figure

from faultcl_lib.plots.style import as_html
from faultcl_lib.storage import digest

if TYPE_CHECKING:
    import plotly.graph_objects as go

PLOTLY_SCRIPT = "_static/plotly.min.js"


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
    foot = f'<p class="table-caption">{escape(caption)}</p>' if caption else ""
    display(HTML(f'<div class="wide mathjax_ignore tex2jax_ignore">{cells}</div>{foot}'))


def explore(fig: "go.Figure", caption: str) -> None:
    """Show a figure with a slider: by the book's copy of plotly.js, or by JupyterLab's."""
    config = {"displayModeBar": False, "responsive": True}
    name = f"plot-{digest(caption)[:8]}"
    plot = fig.to_html(
        config, include_plotlyjs=False, full_html=False, default_height="470px", div_id=name
    )
    page = f'<script src="../{PLOTLY_SCRIPT}"></script><div class="explore">{plot}</div>'
    display({"text/html": page, "application/vnd.plotly.v1+json": fig.to_plotly_json()}, raw=True)
    display(HTML(f'<p class="table-caption">{escape(caption)}</p>'))
