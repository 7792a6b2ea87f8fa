"""Commands that teach a model and ask it."""

from pathlib import Path
from typing import Any

import click

from faultcl_lib.cli.options import (
    PATH,
    channel_option,
    given,
    json_option,
    rate_option,
    set_option,
)


@click.command()
@click.argument("model", type=PATH)
@click.argument("data", type=PATH)
@click.option("--method", help="The learner of a new model; spectral by default.")
@rate_option
@channel_option
@click.option("--label", help="For recordings that no folder or manifest labels.")
@set_option
def learn(
    model: Path, data: Path, rate: float | None, changes: dict[str, str], **options: Any
) -> None:
    """Create MODEL from the recordings in DATA, or teach it more."""
    from faultcl_lib import diagnosis

    click.echo(diagnosis.learn(model, data, **given(changes, rate_hz=rate, **options)))


@click.command()
@click.argument("model", type=PATH)
@click.argument("data", type=PATH, nargs=-1, required=True)
@rate_option
@channel_option
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--report", type=PATH, help="Also write an HTML report to this file.")
def diagnose(
    model: Path, data: list[Path], rate: float | None, as_json: bool, as_csv: bool, **options: Any
) -> None:
    """Give a verdict for each recording in DATA."""
    import json

    from faultcl_lib import diagnosis, tables

    if as_json and as_csv:
        raise click.UsageError("Give either --json or --csv.")
    rows = [verdict.row() for verdict in diagnosis.diagnose(model, data, rate_hz=rate, **options)]
    write = json.dumps if as_json else tables.csv_text if as_csv else tables.plain_text
    click.echo(write(rows).rstrip("\n"))
