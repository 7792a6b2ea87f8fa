"""The command that says what a model holds, or how recordings are read."""

import json
from pathlib import Path

import click

from faultcl_lib.cli.models import channels_option
from faultcl_lib.cli.options import PATH, json_option, rate_option
from faultcl_lib.errors import FaultclError
from faultcl_lib.tables import plain_text


@click.command()
@click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
@rate_option
@channels_option
@json_option
def show(paths: list[Path], rate: float | None, channel: list[str], as_json: bool) -> None:
    """Say what the model at PATH holds, or how the recordings at PATH are read."""
    from faultcl_lib.data.files.listing import Problems
    from faultcl_lib.diagnosis import showing
    from faultcl_lib.diagnosis.lesson import contents_text

    if all(map(showing.is_model, paths)):
        held = [{"file": str(path)} | showing.show(path) for path in paths]
        if as_json:
            click.echo(json.dumps(held[0] if len(held) == 1 else held))
        else:
            click.echo("\n\n".join(f"{each['file']}: {contents_text(each)}" for each in held))
        return
    if any(map(showing.is_model, paths)):
        raise FaultclError("Give either models or recordings, not both.")

    problems = Problems()
    rows = showing.recording_rows(paths, rate, channel, problems)
    if rows:
        click.echo(json.dumps(rows) if as_json else plain_text(rows))
    problems.report("Some files cannot be read." if rows else "Nothing is shown.")
