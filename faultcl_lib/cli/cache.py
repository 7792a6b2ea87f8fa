"""The command that shows and clears the cache."""

import click


@click.command()
@click.option("--clear", is_flag=True, help="Remove results, learners and pages; keep downloads.")
def cache(clear: bool) -> None:
    """Show where the cache is and what it holds."""
    from faultcl_lib.experiments.cache import KINDS, entries, limit_bytes, shrink
    from faultcl_lib.storage import cache_folder

    limit_gb = limit_bytes() / 1e9
    if clear:
        click.echo(f"Freed {shrink(0) / 1e6:,.1f} MB.")
    click.echo(f"{cache_folder()}, limited to {limit_gb:g} GB beside its downloads")
    for kind in KINDS:
        sizes = entries(kind).values()
        click.echo(f"  {kind}: {len(sizes)} entries, {sum(sizes) / 1e6:,.1f} MB")
    downloads = [path for path in cache_folder("datasets").rglob("*") if path.is_file()]
    click.echo(f"  datasets: {sum(path.stat().st_size for path in downloads) / 1e6:,.1f} MB")
