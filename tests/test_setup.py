"""Setting up with make, when the Python that it finds first is too old."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(
    os.name == "nt" or not shutil.which("make"), reason="the Makefile needs make on Linux or macOS"
)
def test_an_old_python_is_named_and_a_retry_works(tmp_path):
    shutil.copy(ROOT / "Makefile", tmp_path)
    for name in ["requirements.txt", "pyproject.toml"]:
        (tmp_path / name).touch()
    (tmp_path / "old.py").write_text("import sys\nsys.version_info = (3, 9, 18)\nexec(sys.argv[2])")
    (tmp_path / ".venv" / "bin").mkdir(parents=True)
    (tmp_path / ".venv" / "bin" / "python").write_text("left by another Python")

    def make(python):
        command = ["make", ".venv/installed", f"PYTHON={python}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    refused = make(f"{sys.executable} old.py")
    assert refused.returncode and "needs Python 3.11" in refused.stderr and "3.9" in refused.stderr
    assert make(sys.executable).returncode == 0
    assert (tmp_path / ".venv" / "installed").exists()  # with no uv among the pins, pip did it
