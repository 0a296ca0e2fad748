"""The exclusions and the verdict, on exports written here without the page's code."""

import json

import numpy as np
import pandas as pd
import pytest

import speechacts as sa
from speechacts import analysis, datasets

TRIALS = datasets.read("conditions", dtype=str).query("design == 'paper'")


def export(session, participant="", minute=0, filler="r3", **changes):
    rows = TRIALS.assign(
        format="speechacts-1",
        session=session,
        participant=participant,
        started=f"2030-01-01T09:{minute:02}:00.000Z",
        simulated="no",
        finished="yes",
        english="yes",
        trial=range(1, 6),
        choice=["r2"] * 4 + [filler],
    )
    return rows.assign(**changes)


@pytest.fixture
def folder(tmp_path):
    def folder(*exports):
        for i, rows in enumerate(exports):
            rows.to_csv(tmp_path / f"{i}.csv", index=False)
        return tmp_path

    return folder


def screened(path, **options):
    return analysis.screen(sa.read_choices(path, raw=True), **options)


def test_each_exclusion(folder):
    path = folder(
        export("again", "007", minute=9),
        export("first", "007", minute=1),
        export("other", "7", minute=2),
        export("stopped", "NA", minute=3, finished="no", english="")[:2],
        export("restarted", "NA", minute=4),
        export("cut", "c", minute=5)[:4],
        export("foreign", "d", minute=6, english="no", filler="r1"),
        export("careless", "e", minute=7, filler="r2"),
        export("lab1", minute=10),
        export("lab2", minute=11),
    )
    choices, sessions = screened(path)
    assert list(sessions.outcome.items()) == [
        ("first", "kept"),
        ("other", "kept"),
        ("stopped", "unfinished"),
        ("restarted", "repeated session"),
        ("cut", "unfinished"),
        ("foreign", "not a native speaker"),
        ("careless", "failed fillers"),
        ("again", "repeated session"),
        ("lab1", "kept"),
        ("lab2", "kept"),
    ]
    assert choices.participant.value_counts().to_dict() == {"007": 4, "7": 4, "lab1": 4, "lab2": 4}
    assert "filler" not in set(choices.condition) and "007" not in sessions.to_csv()
    assert screened(path, misses=1)[1].outcome["careless"] == "kept"


def test_exports_are_screened_by_default_and_say_so(folder):
    path = folder(export("a"), export("b", filler="r1"))
    with pytest.warns(UserWarning, match="kept: 1, failed fillers: 1"):
        choices = sa.read_choices(path)
    assert choices.index.tolist() == [f"0.csv, row {n}" for n in (2, 3, 4, 5)]
    assert sa.fit(datasets.games("paper"), choices).predictions["count"].sum() == 4


def test_a_session_that_arrives_twice_counts_once(folder):
    rows = export("a", "007")
    path = folder(rows[:2].assign(finished="no", english=""), rows, rows)
    (path / "copy.json").write_text(json.dumps(rows.to_dict("records")))
    choices, sessions = screened(path)
    assert len(choices) == 4 and sessions.outcome.tolist() == ["kept"]


def test_nobody_kept(folder):
    choices, sessions = screened(folder(export("a", english="no")))
    assert choices.empty and len(sessions) == 1


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (export("b", format="speechacts-2"), "the format is 'speechacts-2'"),
        (export("b", simulated="yes"), "simulated differs"),
        (export("b", design="improved"), "design differs"),
        (export("b", choice="r4"), "choice must be one of"),
        (export("b", english="oui"), "english must be one of"),
        (export("b", r3="glasses"), "not in conditions.csv"),
        (export("b", condition="new"), "not in conditions.csv"),
        (export("b", started="01/02/2030"), "started must be a time"),
        (export("b").drop(columns="english"), "no column 'english'"),
        (export("a", choice="r3"), "another copy of this session differs"),
    ],
)
def test_doubtful_exports_are_refused(folder, rows, cause):
    with pytest.raises(ValueError, match=f"1.csv.*{cause}"):
        screened(folder(export("a"), rows))


def test_an_unknown_design_is_refused(folder):
    with pytest.raises(ValueError, match="0.csv, row 2: design must be one of"):
        screened(folder(export("a", design="mine")))


def test_screen_needs_exports(folder):
    with pytest.raises(ValueError, match="needs the experiment's exports"):
        screened(folder(export("a")[["condition", "utterance", "choice"]]))


@pytest.mark.parametrize("seed", range(5))
def test_outcomes_match_a_plain_loop_in_any_file_order(folder, seed):
    rng = np.random.default_rng(seed)
    exports, expected, seen = [], {}, set()
    for minute in range(15):
        who = f"p{rng.integers(20)}"
        done, english, careful = np.where(rng.random(3) < 0.8, "yes", "no")
        filler = "r3" if careful == "yes" else "r1"
        exports.append(export(f"s{minute}", who, minute, filler, finished=done, english=english))
        if who not in seen and done == english == careful == "yes":
            expected[who] = 4
        seen.add(who)
    choices, sessions = screened(folder(*(exports[i] for i in rng.permutation(15))))
    assert choices.participant.value_counts().to_dict() == expected and len(sessions) == 15


def interval(low, high):
    return pd.Series({"estimate": (low + high) / 2, "low": low, "high": high})


def test_verdict():
    cases = [(-0.5, -0.1), (0.1, 0.5), (-0.1, 0.5), (-0.5, 0), (0, 0.5)]
    verdicts = [analysis.verdict(interval(*case)) for case in cases]
    assert verdicts == ["H1", "H2"] + 3 * ["inconclusive"]
    with pytest.raises(ValueError, match="must be finite"):
        analysis.verdict(interval(np.nan, -1))


def test_in_words():
    models = pd.DataFrame(
        {"delta_aic": [30, 0, 1.5, 9], "se": [8, 0, 0.1, 5]}, ["H0", "H1", "both", "H2"]
    )
    text = analysis.in_words(interval(-0.5, -0.1), models)
    assert "supports H1" in text and "−0.30 (95% interval −0.50 to −0.10)" in text
    assert text.endswith("“H1” has the lowest AIC, but is not clearly ahead of “both” or “H2”.")
    text = analysis.in_words(interval(-0.5, 0.1), models[:2])
    assert "inconclusive" in text and text.endswith("clearly ahead of the rest.")
