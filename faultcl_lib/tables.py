"""Writing tables that a spreadsheet can open safely."""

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
