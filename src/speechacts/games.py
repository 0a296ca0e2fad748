"""Reference games: checked once, with labels in and labels out."""

import math
from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from . import checks, kernel
from .kernel import Array

MAX_CELLS = 200_000_000
MAX_DEPTH = 10_000
BLOCK_CELLS = 150_000


class Game:
    """A lexicon (utterance x referent, values in [0, 1]), a prior and a cost for each utterance.

    The prior need not sum to 1. In a mapping, an utterance left out costs nothing.
    """

    def __init__(self, lexicon: Any, prior: Any = None, cost: Any = None) -> None:
        shape = getattr(lexicon, "shape", None) or np.array(lexicon, object).shape  # may be ragged
        if len(shape) != 2 or 0 in shape:
            raise ValueError(
                "lexicon must be a table with a row per utterance and a column per referent"
            )
        _check_size("the lexicon", shape)
        table = pd.DataFrame(lexicon, copy=False)
        self.utterances = checks.unique("the utterances", table.index).rename("utterance")
        self.referents = checks.unique("the referents", table.columns).rename("referent")
        values = table.to_numpy()
        if values.dtype.kind in "biuf" and kernel.is_boolean(values):
            self._lexicon = values.astype(bool, order="C")  # so that the kernel need not look again
        else:
            labels = [self.utterances, self.referents]
            self._lexicon = checks.numbers("lexicon", values, 0, 1, labels)
        if idle := self.utterances[~self._lexicon.any(axis=1)].tolist():
            raise ValueError(f"utterance {idle[0]!r} is true of no referent")

        prior = np.ones(len(self.referents)) if prior is None else prior
        weights = checks.vector("prior", prior, self.referents, default=None, low=0)
        if not weights.any():
            raise ValueError("prior is zero for every referent")
        scaled = weights / weights.max()
        self._prior = _none_lost("prior", weights, scaled / scaled.sum(), self.referents)
        cost = np.zeros(len(self.utterances)) if cost is None else cost
        cost = checks.vector("cost", cost, self.utterances, default=0, low=-np.inf)
        self._cost = _comparable("cost", cost)

    @classmethod
    def from_features(
        cls, features: Mapping[Any, Iterable[str]], prior: Any = None, cost: Any = None
    ) -> "Game":
        """The game in which each feature is a word, true of the referents that have it."""
        if not isinstance(features, Mapping | pd.Series):
            raise ValueError("features must map each referent to a list, as in {'r1': ['hat']}")
        for referent, has in features.items():
            if isinstance(has, str | Mapping) or not isinstance(has, Iterable):
                example = has.split() if isinstance(has, str) else ["hat"]
                raise ValueError(f"the features of {referent!r} must be a list, as in {example}")
        lists = [list(has) for has in features.values()]
        words = list(dict.fromkeys(word for has in lists for word in has))
        if not words:
            raise ValueError("no referent has a feature, so there is nothing to say")
        lexicon = [[word in has for has in lists] for word in words]
        return cls(pd.DataFrame(lexicon, words, list(features.keys())), prior, cost)

    @property
    def lexicon(self) -> pd.DataFrame:
        return pd.DataFrame(
            self._lexicon.astype(float), self.utterances, self.referents, copy=False
        )

    @property
    def prior(self) -> pd.Series:
        return pd.Series(self._prior, self.referents, name="prior", copy=True)

    @property
    def cost(self) -> pd.Series:
        return pd.Series(self._cost, self.utterances, name="cost", copy=True)

    def __repr__(self) -> str:
        return f"Game({len(self.utterances)} utterances, {len(self.referents)} referents)"


def check_game(game: Any) -> None:
    if not isinstance(game, Game):
        raise ValueError(f"expected a Game, not a {type(game).__name__}; build one with Game(...)")


def listener(game: Game, alpha: float = 1.0, depth: int = 1) -> pd.DataFrame:
    """P(referent | utterance), a row per utterance. Depth 0 is the literal listener.

    The row is all zeros for an utterance that is true only of referents with a prior of zero.
    Rounding error grows about as alpha ** depth; see the appendix "Speed and accuracy".
    """
    check_game(game)
    alpha_ = np.asarray(checks.number("alpha", alpha, low=0))
    table = kernel.listener(game._lexicon, game._prior, game._cost, alpha_, _depth(depth, 0))
    return pd.DataFrame(table, game.utterances, game.referents, copy=False)


def speaker(game: Game, alpha: float = 1.0, depth: int = 1) -> pd.DataFrame:
    """P(utterance | referent), a row per referent. Depth 1 speaks to the literal listener.

    The row is all zeros for a referent that no utterance fits, or that has a prior of zero.
    """
    check_game(game)
    alpha_ = np.asarray(checks.number("alpha", alpha, low=0))
    table = kernel.speaker(game._lexicon, game._prior, game._cost, alpha_, _depth(depth, 1))
    return pd.DataFrame(table.T, game.referents, game.utterances, copy=False)


def with_hardness(game: Game, hardness: Mapping[Any, float]) -> Game:
    """A new game in which each named utterance's hardness is added to its cost."""
    check_game(game)
    return Game(game.lexicon, game._prior, _harder(game, hardness))


def with_salience(game: Game, salience: Mapping[Any, float]) -> Game:
    """A new game in which each named referent's prior is divided by its salience."""
    check_game(game)
    return Game(game.lexicon, _more_salient(game, salience), game._cost)


def sweep(
    game: Game, alpha: Any = 1.0, depth: int = 1, hardness: Any = None, salience: Any = None
) -> Array:
    """The listener for many settings at once, as an array shaped (..., utterance, referent).

    `alpha` and the values of `hardness` and `salience` may be arrays, and broadcast together.
    """
    check_game(game)
    alpha = checks.numbers("alpha", alpha, low=0)
    cost = game._cost if hardness is None else _harder(game, hardness)
    prior = game._prior if salience is None else _more_salient(game, salience)
    shape = _together(
        "alpha, hardness and salience", alpha.shape, cost.shape[:-1], prior.shape[:-1]
    )
    _check_size("the sweep", shape + game._lexicon.shape)
    depth, settings = _depth(depth, 0), math.prod(shape)

    # A block of settings at a time, so that the working arrays stay small enough for the cache.
    inputs = [_flat(x, shape) for x in (prior, cost, alpha[..., None])]
    step = max(BLOCK_CELLS // game._lexicon.size, 16)
    tables = np.moveaxis(np.empty((*game._lexicon.shape, settings)), -1, 0)
    for at in (slice(start, start + step) for start in range(0, settings, step)):
        prior, cost, alpha = (x[at] if x.ndim > 1 else x for x in inputs)
        tables[at] = kernel.listener(game._lexicon, prior, cost, alpha[..., 0], depth)
    return tables.reshape(shape + game._lexicon.shape)


def nonce_words(game: Game) -> list[Hashable]:
    """The utterances that stand for nonce features: those whose names start with "nonce"."""
    return [word for word in game.utterances if str(word).startswith("nonce")]


def nonce_bearers(game: Game) -> list[Hashable]:
    """The referents that have a nonce feature."""
    rows = [game.utterances.get_loc(word) for word in nonce_words(game)]
    return game.referents[game._lexicon[rows].any(axis=0)].tolist()


def _harder(game: Game, hardness: Any) -> Array:
    cost = _settings("hardness", hardness, game.utterances, default=0)
    with np.errstate(over="ignore"):
        cost += game._cost
    return _comparable("cost plus hardness", cost)


def _more_salient(game: Game, salience: Any) -> Array:
    prior = game._prior / _settings("salience", salience, game.referents, default=1, low=1e-300)
    return _none_lost("prior divided by salience", game._prior, prior, game.referents)


def _comparable(name: str, cost: Array) -> Array:
    """Costs whose differences, which are all that matter, are themselves finite."""
    if cost.size and not np.isfinite(float(cost.max()) - float(cost.min())):
        raise ValueError(f"{name} runs from {cost.min():g} to {cost.max():g}, too wide for a float")
    return cost


def _none_lost(name: str, before: Array, after: Array, referents: pd.Index) -> Array:
    """A rescaled prior in which no possible referent has become impossible."""
    if (lost := (before > 0) & (after == 0)).any():
        label = referents.tolist()[np.argwhere(lost)[0, -1]]
        raise ValueError(f"{name} is too small for a float for {label!r}, beside the others")
    return after


def _settings(
    name: str, values: Any, labels: pd.Index, default: float, low: float = -np.inf
) -> Array:
    """A mapping from labels to numbers or arrays, stacked along a last axis."""
    pairs = zip(labels, checks.by_label(name, values, labels, default), strict=True)
    columns = [checks.numbers(f"{name} of {label!r}", value, low) for label, value in pairs]
    shape = _together(f"the values of {name}", *{column.shape for column in columns})
    _check_size("the sweep", (*shape, len(labels)))
    # Each label's settings stay side by side in memory, which is how the kernel reads them.
    return np.moveaxis(np.stack([np.broadcast_to(column, shape) for column in columns]), 0, -1)


def _flat(vectors: Array, shape: tuple[int, ...]) -> Array:
    """A row for each setting, unless all settings share one vector."""
    length = vectors.shape[-1]
    if vectors.ndim == 1:
        return vectors
    return np.broadcast_to(vectors, (*shape, length)).reshape(-1, length)


def _together(name: str, *shapes: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        raise ValueError(f"{name} must broadcast together, but have shapes {shapes}") from None


def _depth(depth: Any, least: int) -> int:
    if not isinstance(depth, Integral) or not least <= int(depth) <= MAX_DEPTH:
        raise ValueError(f"depth must be a whole number from {least} to {MAX_DEPTH}, not {depth!r}")
    return int(depth)


def _check_size(name: str, shape: tuple[int, ...]) -> None:
    if np.prod(shape, dtype=float) > MAX_CELLS:
        raise ValueError(f"{name} has shape {shape}; the limit is {MAX_CELLS:,} cells")
