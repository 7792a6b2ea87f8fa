"""From recordings to windows to a stream of tasks."""
