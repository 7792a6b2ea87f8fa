"""``python -m faultcl_lib`` is the ``faultcl`` command."""

from faultcl_lib.cli import main

if __name__ == "__main__":
    main(prog_name="faultcl")
