"""The published runs, and what they say about the papers' claims."""
