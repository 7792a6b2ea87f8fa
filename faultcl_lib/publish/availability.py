"""Real recordings where they can be had, and the simulator where they cannot."""

import sys

from faultcl_lib.data.catalogue import fetch
from faultcl_lib.data.originals import Unavailable

BOOK_DATASETS = ("cwru", "hit_sm")  # those of the live runs; the published ones need none
SIMULATED_NOTICE = (
    "Simulated data: the live runs here use a bearing simulator, not real recordings. "
    "Only results marked as published come from real ones."
)


def resolve_dataset(choice: str, usual: str) -> str:
    """The dataset that a choice stands for. Only ``auto`` falls back to ``simulated``."""
    if choice not in ("auto", "real"):
        return choice
    try:
        fetch(usual)
    except Unavailable as error:
        if choice == "real":
            raise
        print(f"{error} Using the simulator instead.", file=sys.stderr)
        return "simulated"
    return usual
