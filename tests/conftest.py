import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. Without one the test is skipped, except in CI, where it fails."""
    found = filter(None, map(shutil.which, ["chromium", "google-chrome", "chromium-browser"]))
    if not (path := next(found, None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium or Chrome on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def readme_example():
    """The README's code, and what its comments say that it prints."""
    readme = (Path(__file__).parents[1] / "README.md").read_text("utf-8")
    code = re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1]
    return code, re.findall(r"# (.*)", code)
