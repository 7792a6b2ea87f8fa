"""The command line. Each command imports what it needs, so that ``--help`` is instant.

Every command in a module of this package is found and added to ``faultcl``.
"""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from faultcl_lib import __version__
from faultcl_lib.experiments.failures import explained


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # Windows would write a file or a pipe in a code page that lacks most letters.
                encoding = stream.encoding if stream.isatty() else "utf-8"
                stream.reconfigure(encoding=encoding, errors="backslashreplace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except Exception as error:
            if message := explained(error):
                raise click.ClickException(message) from None
            raise


@click.group(cls=_Commands)
@click.version_option(__version__)
def main() -> None:
    """Continual learning for machine fault diagnosis."""


for found in pkgutil.iter_modules(__path__):
    module = importlib.import_module(f"{__name__}.{found.name}")
    for member in vars(module).values():
        if isinstance(member, click.Command):
            main.add_command(member)
