"""Commands that teach a model, ask it, and take recordings out of it."""

from pathlib import Path
from typing import Any

import click

from faultcl_lib.cli.options import PATH, given, json_option, rate_option, set_option
from faultcl_lib.cli.rows import ALARM_STATUS, Rows, csv_option, filled_columns, finish, writer
from faultcl_lib.tables import plain_text

channels_option = click.option(
    "--channel",
    metavar="NAME",
    multiple=True,
    help="For files with several channels; repeatable. By default, the model's own.",
)
own_method_option = click.option("--method", metavar="MODULE:NAME", help="If the model's is yours.")
own_network_option = click.option("--network", metavar="MODULE:NAME", help="Likewise.")


@click.command()
@click.argument("model", type=PATH)
@click.argument("data", type=PATH, nargs=-1)
@click.option("--method", help="The learner of a new model; spectral by default.")
@rate_option
@channels_option
@click.option("--label", help="For recordings that no folder or manifest labels.")
@click.option(
    "--sound",
    metavar="LABEL",
    multiple=True,
    help="A label that means that nothing is wrong, like healthy, normal or ok; repeatable.",
)
@click.option("--network", help="The network of a new model, if its method has one.")
@set_option
def learn(
    model: Path, data: list[Path], rate: float | None, changes: dict[str, str], **options: Any
) -> None:
    """Create MODEL from the recordings in DATA, or teach it more."""
    from faultcl_lib import diagnosis

    if not data and not options["sound"]:
        raise click.UsageError("Missing argument 'DATA'.")
    click.echo(diagnosis.learn(model, data or None, **given(changes, rate_hz=rate, **options)))


def _table(rows: Rows) -> str:
    """For a terminal: the long note last, and no column that is empty throughout."""
    rows = [row | {"alarm": "ALARM" if row["alarm"] else None} for row in rows]
    names = filled_columns(rows)
    names.sort(key=lambda name: name == "note")
    return plain_text([{name: row[name] for name in names} for row in rows])


@click.command()
@click.argument("model", type=PATH)
@click.argument("data", type=PATH, nargs=-1, required=True)
@rate_option
@channels_option
@json_option
@csv_option
@click.option("--report", type=PATH, help="Also write an HTML report to this file.")
@click.option(
    "--fail-on-alarm", is_flag=True, help=f"End with status {ALARM_STATUS} unless all is sound."
)
@own_method_option
@own_network_option
def diagnose(
    model: Path,
    data: list[Path],
    rate: float | None,
    as_json: bool,
    as_csv: bool,
    fail_on_alarm: bool,
    **options: Any,
) -> None:
    """Give a verdict for each recording in DATA."""
    from faultcl_lib import diagnosis
    from faultcl_lib.diagnosis.history import count_text, histories

    write = writer(as_json, as_csv, _table)
    try:
        verdicts, bad = diagnosis.diagnose(model, data, rate_hz=rate, **options), None
    except diagnosis.BadRecordings as error:
        verdicts, bad = error.verdicts, error
    if verdicts:
        click.echo(write([verdict.row() for verdict in verdicts]).rstrip("\n"))
        for line in (count_text(verdicts), *histories(verdicts)):
            click.echo(line, err=True)
    finish(bad, fail_on_alarm and any(verdict.alarm for verdict in verdicts))


@click.command()
@click.argument("model", type=PATH)
@click.argument("data", type=PATH, nargs=-1, required=True)
@rate_option
@channels_option
@own_method_option
@own_network_option
def forget(model: Path, data: list[Path], rate: float | None, **options: Any) -> None:
    """Take the recordings in DATA out of MODEL, as if it had never learned them."""
    from faultcl_lib import diagnosis

    click.echo(diagnosis.forget(model, data, rate_hz=rate, **options))
