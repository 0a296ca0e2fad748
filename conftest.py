"""Skip, with the reason, the chapters that cannot rerun on this machine."""

import sys
from functools import cache
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent / "book" / "_ext"))
from rerun import reason_to_skip  # noqa: E402


def pytest_collection_modifyitems(items):
    reason = cache(reason_to_skip)
    for item in items:
        if item.path.suffix == ".ipynb" and (why := reason(item.path)):
            item.add_marker(pytest.mark.skip(reason=f"{item.path.name}: {why}"))
