"""Users' own recordings: one file, a folder by label, or a manifest."""
