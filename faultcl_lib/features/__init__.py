"""Fixed signal features: nothing here is learned, and nothing imports torch."""
