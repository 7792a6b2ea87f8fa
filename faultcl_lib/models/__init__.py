"""The networks. Each is a `Network`: an extractor followed by a classifier."""
