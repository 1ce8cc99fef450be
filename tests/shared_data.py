"""Public data that the project does not carry."""

import os
from pathlib import Path

import pytest


def shared(name):
    if not (root := os.environ.get("ASCIENTIST_TEST_DATA")):
        pytest.skip(f"ASCIENTIST_TEST_DATA does not name a folder with data/{name}")
    return Path(root, "data", name)
