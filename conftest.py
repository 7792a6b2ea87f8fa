"""Tests and doctests run offline, with a cache of their own."""

import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory: pytest.TempPathFactory) -> None:
    os.environ["FAULTCL_OFFLINE"] = "1"
    os.environ["FAULTCL_CACHE"] = str(tmp_path_factory.mktemp("cache"))
