"""Methods on the tracks with one setting changed, to show what each part buys."""

from typing import Any

from faultcl_lib.experiments.benchmark.plans import scored, variants
from faultcl_lib.experiments.benchmark.tracks import TRACKS
from faultcl_lib.experiments.benchmark.tuning import chosen_in
from faultcl_lib.experiments.ledger.papers import Changes
from faultcl_lib.experiments.ledger.published import published_runs
from faultcl_lib.experiments.results_file import Run

SPECTRAL_DEFAULTS = "spectral (defaults)"
VARIATIONS: dict[str, tuple[str, Changes]] = {  # each starts from the method's defaults
    SPECTRAL_DEFAULTS: ("spectral", {"augment_snr_db": [10, 3, -3]}),
    "no levelling": ("timbre", {"level": False}),
    "no ring": ("timbre", {"parts": ["rhythm", "peaks", "lines"]}),
    "no rhythm": ("timbre", {"parts": ["ring", "peaks", "lines"]}),
    "no peaks": ("timbre", {"parts": ["ring", "rhythm", "lines"]}),
    "no lines": ("timbre", {"parts": ["ring", "rhythm", "peaks"]}),
    "no smooth changes": ("timbre", {"path": 0}),
    "hardly any widening": ("timbre", {"ridge": 0.01}),
    "no removal of spikes": ("timbre", {"despike": False}),
    "no noisy copies": ("timbre", {"augment_snr_db": [], "impulsive_snr_db": []}),
}


def variations_plan() -> dict[str, Any]:
    """The sweep of all of them."""
    runs = [run for each in VARIATIONS.values() for run in variants(*each, TRACKS, False)]
    return scored(runs)


def published_variations() -> dict[str, list[Run]]:
    """The published runs of each."""
    runs, found = published_runs("variations"), {}
    for name, (method, changes) in VARIATIONS.items():
        own = [run for run in runs if run["settings"]["method"] == method]
        found[name] = [run for run in own if chosen_in(run) == changes]
    return found
