"""Continual learning for machine fault diagnosis: the library under the faultcl book."""

__version__ = "0.1.0"
