"""One module a dataset, found by its file name.

A module gives ``CREDIT`` (one line), ``DEFAULTS`` (the settings it starts from, among them
``scenario``) and ``load(settings)``, which returns its recordings. It may also give
``SCENARIO_DEFAULTS`` (further settings by scenario), ``SIMULATED = True``, ``CONDITIONS`` and
``LABELS`` (if it loads only those that are asked for) and, if its files can change,
``fingerprint(name)``.
"""
