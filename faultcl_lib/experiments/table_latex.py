"""A table as LaTeX that needs no package."""

import re
from collections.abc import Sequence

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)
# Short enough for all the measures to fit across a page.
_HEADINGS = {
    "mean_accuracy": "mean acc.",
    "final_accuracy": "final acc.",
    "macro_f1": "macro-F1",
    "bwt": "BWT",
    "forward_transfer": "FWT",
    "train_seconds": "seconds",
    "memory_bytes": "bytes",
}
_WIDEST = 60  # characters; a wider column wraps


def escaped(text: str) -> str:
    r"""Text that LaTeX prints and does not obey.

    >>> print(escaped(r"-1.5 ± 2% \input{a_b}"))
    $-$1.5 $\pm$ 2\% \textbackslash{}input\{a\_b\}
    """
    text = "".join(character if character.isprintable() else " " for character in text)
    return re.sub(r"(?<![\w-])-(?=\d)", "$-$", text.translate(_ESCAPES))


def _line(cells: Sequence[str]) -> str:
    line = " & ".join(map(escaped, cells)) + r" \\"
    # Without the braces, the line above would take a leading [ or * for an option of its end.
    return "{}" + line if line.startswith(("[", "*")) else line


def latex_table(caption: str, lines: list[dict[str, str]]) -> str:
    """A ``table`` with a column for each key of ``lines``."""
    header = list(lines[0])
    columns = ""
    for name in header:
        wide = max(len(line[name]) for line in lines) > _WIDEST
        columns += r"p{0.5\linewidth}" if wide else "l"
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\caption{{{escaped(caption)}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\hline",
            _line([_HEADINGS.get(name, name) for name in header]),
            r"\hline",
            *(_line(list(line.values())) for line in lines),
            r"\hline",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )
