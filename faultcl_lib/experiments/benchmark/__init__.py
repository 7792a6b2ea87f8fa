"""A common test: six streams, each scored at a condition that was never trained on."""
