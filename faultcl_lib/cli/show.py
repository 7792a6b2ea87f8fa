"""The command that says what a model holds, or how recordings are read."""

import json
from pathlib import Path

import click

from faultcl_lib.cli.models import channels_option
from faultcl_lib.cli.options import PATH, json_option, rate_option
from faultcl_lib.errors import FaultclError
from faultcl_lib.tables import plain_text


def _is_model(path: Path) -> bool:
    """A model may have any name. Its file opens with a length, and then a JSON header."""
    if path.suffix == ".faultcl":
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(24)[8:] == b'{"__metadata__":'


@click.command()
@click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
@rate_option
@channels_option
@json_option
def show(paths: list[Path], rate: float | None, channel: list[str], as_json: bool) -> None:
    """Say what the model at PATH holds, or how the recordings at PATH are read."""
    from faultcl_lib.data.files.listing import Problems, list_entries

    if all(map(_is_model, paths)):
        from faultcl_lib import diagnosis
        from faultcl_lib.diagnosis.lesson import contents_text

        held = [{"file": str(path)} | diagnosis.show(path) for path in paths]
        if as_json:
            click.echo(json.dumps(held[0] if len(held) == 1 else held))
        else:
            click.echo("\n\n".join(f"{each['file']}: {contents_text(each)}" for each in held))
        return
    if any(map(_is_model, paths)):
        raise FaultclError("Give either models or recordings, not both.")

    rows, problems = [], Problems()
    for entry in list_entries(paths):
        for name in channel or [""]:
            try:
                rows += entry.rows(rate, name or None)
            except (FaultclError, OSError) as error:
                problems.add(entry.path, error)
    if rows:
        click.echo(json.dumps(rows) if as_json else plain_text(rows))
    problems.report("Some files cannot be read." if rows else "Nothing is shown.")
