"""Options that several commands share."""

from pathlib import Path
from typing import Any

import click

from faultcl_lib.errors import FaultclError


def _pairs(_ctx: click.Context, _option: click.Parameter, texts: list[str]) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise click.BadParameter(f"{text!r} is not NAME=VALUE.")
    return dict(text.split("=", 1) for text in texts)


def given(changes: dict[str, str], **options: Any) -> dict[str, Any]:
    for name in ("method", "dataset"):
        if name in changes:
            raise FaultclError(f"{name} is not given with --set; see --help.")
    return changes | {name: value for name, value in options.items() if value is not None}


PATH = click.Path(path_type=Path)
set_option = click.option(
    "--set", "changes", metavar="NAME=VALUE", multiple=True, callback=_pairs, help="Any setting."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
profile_option = click.option("--profile", help="quick (the default), paper or tiny.")
rate_option = click.option("--rate", type=float, metavar="HZ", help="For files that state no rate.")
jobs_option = click.option(
    "--jobs", type=click.IntRange(1), help="Runs at a time; by default, one a core."
)
