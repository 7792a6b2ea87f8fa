"""Tables as text, for a spreadsheet or a terminal."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any


def _as_text(value: Any) -> Any:
    """A leading quote keeps a spreadsheet from running text as a formula."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value


def csv_text(rows: Sequence[Mapping[str, Any]]) -> str:
    """CSV with a column for every key of any row."""
    text = io.StringIO()
    columns = list(dict.fromkeys(key for row in rows for key in row))
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: _as_text(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def plain_text(rows: Sequence[Mapping[str, Any]]) -> str:
    """Aligned columns for a terminal. Control characters in the text are shown, not obeyed."""

    def shown(value: Any) -> str:
        text = "-" if value is None else str(value)
        return text if text.isprintable() else repr(text)

    table = [list(rows[0]), *([shown(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in table
    )
