"""How `diagnose` and `screen` print their rows, and the status with which they end."""

import json
from collections.abc import Callable
from typing import Any

import click

from faultcl_lib.tables import csv_text

ALARM_STATUS = 3  # 1 is for bad input, and 2 for a mistyped command
Rows = list[dict[str, Any]]
csv_option = click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")


def writer(as_json: bool, as_csv: bool, table: Callable[[Rows], str]) -> Callable[[Rows], str]:
    """The function that makes text of the rows: ``table``, unless an option asks for another."""
    if as_json and as_csv:
        raise click.UsageError("Give either --json or --csv.")
    if as_json:
        return json.dumps
    return csv_text if as_csv else table


def filled_columns(rows: Rows) -> list[str]:
    """The columns that are not empty throughout."""
    return [name for name in rows[0] if any(row[name] is not None for row in rows)]


def finish(bad: Exception | None, alarm: bool) -> None:
    """Report any bad files, and end with the status of an alarm or else of those files."""
    if bad:
        click.ClickException(str(bad)).show()
    if alarm:
        raise click.exceptions.Exit(ALARM_STATUS)
    if bad:
        raise click.exceptions.Exit(1)
