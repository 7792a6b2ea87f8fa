"""Make the published runs on the tracks: ``python -m benchmarks.tracks [METHOD]...``

Each method is tuned on the development streams, and then run on the tracks. With no names, all
are, and then the variations. That takes three to four core-hours, and resumes if it is stopped.
"""

import sys

from faultcl_lib import compare, sweep, tune
from faultcl_lib.experiments.benchmark.variations import variations_plan
from faultcl_lib.learners import METHODS
from faultcl_lib.storage import book_sources

if __name__ == "__main__":
    results = book_sources() / "book" / "results"
    for method in sys.argv[1:] or METHODS:
        print(method, tune(method, out=results))
        compare(method, out=results)
    if not sys.argv[1:]:
        sweep(variations_plan(), out=results, name="variations")
    print(compare())
