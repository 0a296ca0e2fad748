"""The pages and notebooks as they are saved in the repository."""

import doctest
import re
from pathlib import Path

import nbformat
import pytest

import speechacts as sa
from speechacts import datasets, ledger, stimuli

ROOT = Path(__file__).parents[1]
NOTEBOOKS = {path.stem: nbformat.read(path, 4) for path in sorted(ROOT.glob("book/*.ipynb"))}


def code_cells(name):
    return [cell for cell in NOTEBOOKS[name].cells if cell.cell_type == "code"]


def glued(name):
    outputs = [output for cell in code_cells(name) for output in cell.outputs]
    return {o.metadata.scrapbook.name for o in outputs if "scrapbook" in o.get("metadata", {})}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_was_run_in_order_and_keeps_its_outputs(name):
    """nbval passes a notebook whose outputs were stripped, so this test must not."""
    cells = code_cells(name)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert any(cell.outputs for cell in cells)
    prose = " ".join(cell.source for cell in NOTEBOOKS[name].cells)
    assert set(re.findall(r"{glue:text}`([^`:]+)`", prose)) <= glued(name)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_figures_have_captions_and_nothing_stray_is_shown(name):
    for cell in code_cells(name):
        for output in cell.outputs:
            forms = set(output.get("data", {}))
            assert output.get("name") != "stderr" and forms != {"text/plain"}, cell.source
            if forms & {"image/png", "image/svg+xml"}:
                assert cell.metadata.mystnb.figure.caption and cell.metadata.mystnb.image.alt


@pytest.mark.parametrize("name", [name for name in NOTEBOOKS if name[0].isdigit()])
def test_a_chapter_ends_with_a_folded_solution(name):
    assert "hide-cell" in code_cells(name)[-1].metadata.tags


@pytest.mark.parametrize("key", datasets.claims().index)
def test_every_claim_is_checked_where_the_ledger_says(key):
    """The check asserts the verdict before it glues, and nbval reruns it."""
    claim = datasets.claims().loc[key]
    assert f"claim-{key}" in glued(claim.chapter)
    assert any(f"({claim.section})=" in cell.source for cell in NOTEBOOKS[claim.chapter].cells)


@pytest.mark.parametrize(
    ("printed", "computed", "verdict"),
    [
        ("0.33; 1", [1 / 3, 1], "reproduced"),
        ("0.501, 0.498", [0.50124, 0.49876], "truncated"),
        ("0.6", 0.534, "differs"),
        ("0, 1", [0.2, 0.8], "differs"),
    ],
)
def test_the_standard_of_agreement(printed, computed, verdict):
    assert ledger.judge(printed, computed) == verdict


def test_a_wrong_verdict_stops_the_chapter():
    with pytest.raises(AssertionError, match="table-3"):
        ledger.check_numbers("table-3", [[0, 0.75, 0.75], [0, 0, 1]])
    with pytest.raises(AssertionError, match="h1"):
        ledger.check_statement("h1", "", True, False)


def test_the_api_appendix_runs_and_covers_every_public_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = ROOT / "book" / "api.md"
    options = {"optionflags": doctest.NORMALIZE_WHITESPACE, "encoding": "utf-8"}
    assert doctest.testfile(str(page), module_relative=False, **options).failed == 0
    assert set(sa.__all__) <= set(re.findall(r"sa\.(\w+)", page.read_text("utf-8")))


def test_the_readme_is_current(readme_example, capsys):
    code, printed = readme_example
    exec(code, {})
    assert capsys.readouterr().out.split() == printed
    picture = (ROOT / "book" / "_static" / "puzzle.svg").read_text()
    assert picture == stimuli.scene(datasets.displays()["nonce1"])
