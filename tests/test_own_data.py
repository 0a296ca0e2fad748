"""The appendix on one's own data is a template: it must work with other games and files."""

import warnings
from pathlib import Path

import matplotlib as mpl
import nbformat
import numpy as np
import pandas as pd
import pytest

from speechacts import page
from speechacts.fitting.results import Fit
from speechacts.likelihood.intervals import intervals

NOTEBOOK = nbformat.read(Path(__file__).parents[1] / "book" / "own_data.ipynb", 4)
OBJECTS = ["blue square", "blue circle", "green square"]
SHAPES = f"""
objects = {{name: name.split() for name in {OBJECTS}}}
games = {{"shapes": sa.Game.from_features(objects)}}
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the template with a reader's cells in place of ours. Gives its names and its text."""
    (working := tmp_path / "working").mkdir()
    monkeypatch.chdir(working)
    shown = []
    monkeypatch.setattr(page, "display", lambda forms, **_: shown.append(str(forms)))
    monkeypatch.setattr(page, "figure", lambda _, caption, **__: shown.append(caption))
    # Drawing and intervals are slow, and tested elsewhere.
    monkeypatch.setattr(Fit, "plot", lambda *_, **__: None)
    monkeypatch.setattr(Fit, "intervals", property(lambda fit: intervals(fit.maximum, [])))

    def run(**yours):
        names, yours = {}, yours | {"people": "people = 6"}
        with warnings.catch_warnings(), mpl.rc_context():
            for cell in NOTEBOOK.cells:
                if "(sec-own-people)=" in cell.source:  # the rest uses nothing of the reader's
                    break
                if cell.cell_type == "code":
                    mine = [code for name, code in yours.items() if f"\n{name} = " in cell.source]
                    exec(mine[0] if mine else cell.source, names)
        assert not list(working.iterdir())
        return names, " ".join(shown)

    return run


def test_other_displays_get_example_files_that_outlast_the_run(run):
    names, text = run(displays=SHAPES)
    assert set(names["choices"].choice) == set(OBJECTS) and "simulated example files" in text
    assert (names["name_1"], names["name_2"]) == ("adults", "children")
    assert names["two"].estimates.alpha_1 > names["two"].estimates.alpha_2
    assert len(list(names["example_files"].iterdir())) == names["people"]


def test_a_folder_of_ones_own(run, tmp_path, capsys):
    (folder := tmp_path / "responses").mkdir()
    for n in range(25):
        picks = ["blue square"] * (3 + n % 3) + ["blue circle"]
        rows = pd.DataFrame({"id": n, "condition": "shapes", "utterance": "blue", "choice": picks})
        rows.to_csv(folder / f"{n}.csv", index=False)
    files = f"source, columns, group_column = {str(folder)!r}, {{'id': 'participant'}}, 'group'"
    names, text = run(displays=SHAPES, source=files)

    # After "blue", the odds on the square are (1 + 2 ** alpha) / 2.
    assert names["found"].estimates.alpha == pytest.approx(np.log2(2 * 99 / 25 - 1), abs=1e-3)
    printed = capsys.readouterr().out
    assert "124 answers" in printed and "25 people" in printed and "Warning" not in printed
    assert "no longer holds" not in text
    assert "your files" in text and "simulated example files" not in text + printed


def test_a_tally_of_speakers(run, tmp_path):
    text = "condition,referent,choice,n\nshapes,blue circle,circle,80\nshapes,blue circle,blue,20\n"
    (file := tmp_path / "said.csv").write_text(text, encoding="utf-8")
    files = f"source, columns, group_column = {str(file)!r}, {{'n': 'count'}}, None"
    names, _ = run(displays=SHAPES, source=files)
    assert names["found"].log_likelihood == pytest.approx(80 * np.log(0.8) + 20 * np.log(0.2))
