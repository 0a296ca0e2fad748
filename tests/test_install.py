"""The package as a reader installs it, away from the repository."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from rerun import reason_to_skip

pytestmark = pytest.mark.install
ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout


def install(folder, requirement):
    """Install into a virtual environment in `folder`, at the book's pinned versions."""
    pins = folder / "pins.txt"
    pins.write_text((ROOT / "requirements.txt").read_text().replace("-e .\n", ""))
    run(sys.executable, "-m", "venv", "env", cwd=folder)
    run(folder / "env/bin/pip", "install", "-c", pins, requirement, cwd=folder)
    return folder / "env/bin"


def run_alone(programs, chapter, empty):
    shutil.copy(chapter, empty)
    run(programs / "jupyter", "execute", "--inplace", chapter.name, cwd=empty)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    for name in ["src", "data"]:
        shutil.copytree(ROOT / name, folder / name)
    for name in ["pyproject.toml", "README.md", "LICENSE"]:
        shutil.copy(ROOT / name, folder)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ".", cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def with_book_extra(wheel):
    return install(wheel.parent, f"{wheel}[book]")


def test_the_readme_example_runs_on_the_bare_package(wheel, readme_example, tmp_path):
    code, printed = readme_example
    assert run(install(tmp_path, wheel) / "python", "-c", code, cwd=tmp_path).split() == printed


@pytest.mark.parametrize("chapter", sorted(ROOT.glob("book/*.ipynb")), ids=lambda path: path.stem)
def test_a_chapter_runs_alone_from_the_wheel(with_book_extra, chapter, tmp_path):
    if why := reason_to_skip(chapter):
        pytest.skip(why)
    run_alone(with_book_extra, chapter, tmp_path)


def test_a_chapter_runs_alone_from_a_git_url(tmp_path):
    programs = install(tmp_path, f"speechacts[book] @ git+file://localhost{ROOT.as_posix()}")
    run_alone(programs, ROOT / "book" / "04_salience.ipynb", tmp_path)
