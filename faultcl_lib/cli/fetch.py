"""The command that gets a public dataset."""

import click

from faultcl_lib.cli.options import given, set_option


@click.command()
@click.argument("dataset")
@set_option
def fetch(dataset: str, changes: dict[str, str]) -> None:
    """Download a dataset, or take it from FAULTCL_DATA."""
    from faultcl_lib.data import catalogue
    from faultcl_lib.errors import validated

    chosen = validated(catalogue.DataSettings, given(changes)).model_dump(exclude_unset=True)
    click.echo(f"{dataset}: {len(catalogue.fetch(dataset, **chosen))} recordings are on hand.")
