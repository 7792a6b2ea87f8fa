"""Side-by-side timings. Run them with ``make benchmark`` on an otherwise idle machine."""
