"""Commands that run the chapters."""

from pathlib import Path
from typing import Any

import click

from faultcl_lib.cli.options import (
    PATH,
    given,
    profile_option,
)


@click.command()
@click.option("--data", default="auto", help="auto (real if it can be had), real or simulated.")
@profile_option
@click.option("--out", type=PATH, default="_build", help="The book goes to OUT/html.")
def book(**options: Any) -> None:
    """Run every chapter and compile the book."""
    from faultcl_lib.publish.book import build_book

    click.echo(f"Open {build_book(**given({}, **options)).as_uri()}")


@click.command()
@click.argument("chapter")
@click.option("-p", "parameters", nargs=2, multiple=True, metavar="NAME VALUE", help="A parameter.")
@click.option("--out", type=PATH, default="_build/runs", show_default=True)
def run(chapter: str, parameters: list[tuple[str, str]], out: Path) -> None:
    """Run one chapter, to an executed notebook and its web page."""
    from faultcl_lib.publish.book import run_chapter

    notebook, page = run_chapter(chapter, dict(parameters), out)
    click.echo(f"Wrote {notebook}\nOpen {page.as_uri()}")


@click.command()
@click.option("--out", type=PATH, default="_build/students", show_default=True)
def students(out: Path) -> None:
    """Write the chapters as notebooks without their solutions, with the primers."""
    from faultcl_lib.publish.students import write_student_notebooks

    click.echo(f"Wrote {len(write_student_notebooks(out))} notebooks to {out}")
