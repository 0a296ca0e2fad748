"""The book's own tables, which live in data/."""

from importlib.resources import files
from typing import Any

import pandas as pd

from .games import Game

REFERENTS = ["r1", "r2", "r3"]


def read(name: str, **options: Any) -> pd.DataFrame:
    """One of the CSV files in data/, by its name without the ending."""
    with (files("speechacts.data") / f"{name}.csv").open(encoding="utf-8-sig") as file:
        return pd.read_csv(file, keep_default_na=False, **options)


def conditions(design: str = "paper") -> pd.DataFrame:
    """A design's trials, indexed by condition: the utterance heard and each object's features."""
    trials = read("conditions", dtype=str)
    if design not in set(trials.design):
        raise ValueError(f"unknown design {design!r}; choose from {sorted(set(trials.design))}")
    trials = trials[trials.design == design].drop(columns="design").set_index("condition")
    trials[REFERENTS] = trials[REFERENTS].map(str.split)
    return trials


def displays(design: str = "paper") -> dict[str, dict[str, list[str]]]:
    """{condition: {referent: features}} for a design."""
    return conditions(design)[REFERENTS].to_dict("index")


def games(design: str = "paper") -> dict[str, Game]:
    """{condition: Game} for a design, with a flat prior and no costs."""
    return {name: Game.from_features(display) for name, display in displays(design).items()}


def claims() -> pd.DataFrame:
    """What the sources print, and the verdict on each item."""
    return read("claims", dtype=str, index_col="id")
