"""From choices to maximum-likelihood estimates, profile intervals and model comparison."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, stats

from . import checks
from .games import Game
from .kernel import Array
from .likelihood import NAMES, Trials, check_labels, point, slopes
from .tally import Tally

# For each parameter: the range searched, the values that its ends stand for, and starting points.
_SEARCHED = np.array([(0, 100), (0, 1), (-30, 30), (-30, 30), (-15, 15)], dtype=float)
_ENDS = np.array([(0, np.inf), (0, 1), *[(-np.inf, np.inf)] * 3])
_STARTS = [(0.3, 1, 3, 10), (0.02, 0.3), (-3, 0, 1, 4), (-3, 0, 1, 4), (-2, -0.5, 0.5, 2)]
_FLAT = 1e-5  # a smaller difference in log-likelihood is no difference


def fit(
    games: Mapping[Any, Game],
    choices: pd.DataFrame,
    free: Sequence[str] = ("alpha",),
    *,
    fixed: Mapping[str, float] | None = None,
    costly: Collection[Any] | None = None,
    salient: Collection[Any] | None = None,
    depth: int = 1,
    prior_in: str = "every",
) -> "Fit":
    """Fit the listener to choices, with any of alpha, lapse, cost, hardness and salience free.

    The others are as in `fixed`, or else have no effect (alpha is 1). Cost and hardness are added
    to the `costly` words, and salience belongs to the `salient` referents: by default, the nonce
    words and their bearers. The prior enters "every" listener, or only the "last".
    """
    fixed = {name: checks.number(name, value) for name, value in (fixed or {}).items()}
    if isinstance(free, str) or len(set(free)) < len(free) or not set(free) <= set(NAMES):
        raise ValueError(f"free must list different names from {NAMES}, not {free!r}")
    if both := [name for name in free if name in fixed]:
        raise ValueError(f"{both[0]!r} is both free and fixed")
    tally = Tally(games, choices)
    check_labels("costly", costly, games, "utterances")
    check_labels("salient", salient, games, "referents")
    trials = Trials([(games[c], u) for c, u in tally.trials], costly, salient, depth, prior_in)
    if "cost" in [*free, *fixed] and not trials.costly.any():
        raise ValueError("say which words have the cost, as in costly=['blue', 'green']")
    return Fit(trials, tally, point(**fixed), [NAMES.index(name) for name in free])


class Fit:
    """What `fit` found. Estimates and intervals are worked out when first asked for."""

    def __init__(self, trials: Trials, tally: Tally, start: Array, free: list[int]) -> None:
        self._trials, self._tally, self._free, self._range = trials, tally, free, _SEARCHED.copy()
        false = trials.log_p(point())[tally.trial, tally.choice] == -np.inf
        if false.any() and 1 not in free and start[1] == 0:
            raise ValueError(
                f"{tally.describe(np.flatnonzero(false))} is impossible: the utterance is false of "
                "that referent, or its prior is zero. Add 'lapse' to free."
            )
        self._range[1, 0] = 1e-4 * tally.counts[false].sum() / tally.counts.sum()
        self._starts = np.tile(start, (np.prod([len(_STARTS[i]) for i in free], dtype=int), 1))
        self._starts[:, free] = list(product(*(_STARTS[i] for i in free)))
        best = self._starts[
            np.argsort(-self._total(self._starts), kind="stable")[: max(len(free), 1)]
        ]
        self.log_likelihood, self._best = max(
            (self._climb(at, free) for at in best), key=lambda found: found[0]
        )

    @property
    def estimates(self) -> pd.Series:
        """NaN where `intervals` says "not identified"; infinite past the range searched."""
        return self.intervals.estimate

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """A row per free parameter: estimate, 95% profile interval (low, high) and status."""
        rows = pd.DataFrame(
            [self._interval(i) for i in self._free],
            pd.Index([NAMES[i] for i in self._free], name="parameter"),
            ["estimate", "low", "high", "status"],
        )
        if "salience" in rows.index:
            rows.loc["salience", :"high"] = np.exp(rows.loc["salience", :"high"].to_numpy(float))
        return rows

    @property
    def predictions(self) -> pd.DataFrame:
        """A row per condition, utterance and referent: count, n, observed and predicted."""
        return self._tally.beside(np.exp(self._trials.log_p(self._best)))

    @property
    def aic(self) -> float:
        """Akaike's criterion. A parameter counts for more where a person's answers are alike."""
        return 2 * sum(self._design_effects.get(i, 1) for i in self._free) - 2 * self.log_likelihood

    def __repr__(self) -> str:
        return f"{self.intervals.round(3)}\nlog-likelihood {self.log_likelihood:.2f}"

    def _each(self, at: Array) -> Array:
        """ln p of each kind of response."""
        return self._trials.log_p(at)[..., self._tally.trial, self._tally.choice]

    def _total(self, at: Array) -> Array:
        return self._each(at) @ self._tally.counts

    def _climb(self, start: Array, free: list[int]) -> tuple[float, Array]:
        """The highest log-likelihood uphill of `start`, and where it is."""
        at, n = start.copy(), self._tally.counts.sum()

        def downhill(values: Array) -> tuple[float, Array]:
            at[free] = values.clip(*self._range[free].T)
            height, slope = slopes(self._total, at, free)
            return float(-height / n), -slope / n

        if free:
            options = {"ftol": 1e-8 / n, "maxiter": 300}
            bounds = self._range[free]
            found = optimize.minimize(
                downhill, at[free], jac=True, method="SLSQP", bounds=bounds, options=options
            )
            at[free] = found.x.clip(*bounds.T)
        heights = self._total(np.array([at, start]))
        return float(heights.max()), at if heights[0] >= heights[1] else start

    def _interval(self, i: int) -> tuple[float, float, float, str]:
        if i in self._confounded:
            return np.nan, _ENDS[i, 0], _ENDS[i, 1], "not identified"
        effect = self._design_effects.get(i, self._tally.per_person)
        reach = np.sqrt(effect) * stats.t.ppf(0.975, self._tally.degrees_of_freedom)
        (low, low_drop), (high, high_drop) = (self._limit(i, side, reach) for side in (0, 1))
        if low_drop < np.inf and high_drop < np.inf:
            return np.nan, low, high, "not identified"
        if min(low_drop, high_drop) < _FLAT:
            return low if low_drop < _FLAT else high, low, high, "at bound"
        return self._best[i], low, high, "ok" if low_drop == high_drop else "one-sided"

    def _limit(self, i: int, side: int, reach: float) -> tuple[float, float]:
        """Follow the profile outwards until the root of twice its drop is `reach`.

        Returns the limit, and the drop at the end of the range if it gets that far (else inf).
        """
        others = [j for j in self._free if j != i]
        centre, end = self._best[i], self._range[i, side]
        seen = {centre: (self.log_likelihood, self._best)}

        def excess(value: float) -> float:
            if value not in seen:
                starts = np.vstack([[at for _, at in seen.values()], self._starts])
                starts[:, i] = value
                seen[value] = self._climb(starts[np.argmax(self._total(starts))], others)
            return np.sqrt(2 * max(self.log_likelihood - seen[value][0], 0)) - reach

        inner, step = centre, (0.05 if i == 1 else 0.4) * (1 if side else -1)
        while inner != end:
            outer = np.clip(inner + step, *self._range[i])
            if excess(outer) > 0:
                return optimize.brentq(excess, inner, outer, xtol=1e-5, rtol=1e-4), np.inf
            inner, step = outer, 2.5 * step
        return _ENDS[i, side], self.log_likelihood - seen[end][0]

    @cached_property
    def _confounded(self) -> list[int]:
        """The parameters that no amount of data on these trials could pin down."""
        anywhere = self._best.copy()
        anywhere[self._free] = np.array([1.3, 0.1, 0.3, 0.4, 0.2])[self._free]
        _, slope = slopes(lambda at: np.exp(self._trials.log_p(at)), anywhere, self._free)
        rows = slope.reshape(len(self._free), -1)
        blind = np.eye(len(rows)) - rows @ np.linalg.pinv(rows, rcond=1e-7)
        idle = (np.diag(blind) > 1e-6) | (abs(rows).max(axis=1) < 1e-9)
        return [i for i, is_idle in zip(self._free, idle, strict=True) if is_idle]

    @cached_property
    def _design_effects(self) -> dict[int, float]:
        """How much repeated answers inflate the variance of each parameter that is off its bounds.

        This is the sandwich variance by person over the variance by answer, and at least 1.
        """
        if self._tally.per_person == 1:
            return {}
        inside = [i for i in self._free if abs(self._best[i] - self._range[i]).min() > 1e-6]
        scores = slopes(self._each, self._best, inside)[1]
        counts, people = self._tally.counts, self._tally.by_person
        scores = scores - (scores @ counts / counts.sum())[:, None]
        spread = np.sqrt(scores**2 @ counts)
        moves = spread > 1e-4
        scores = scores[moves] / spread[moves, None]
        naive = np.linalg.pinv(scores * counts @ scores.T, rcond=1e-9)
        n = people.shape[0]
        sandwich = ((people @ (naive @ scores).T) ** 2).sum(axis=0) * n / (n - 1)
        effects = np.maximum(sandwich / np.diag(naive), 1)
        return dict(zip(np.array(inside)[moves].tolist(), effects.tolist(), strict=True))


def compare(fits: Mapping[str, Fit]) -> pd.DataFrame:
    """Fits to the same choices, best first, with the standard error of each difference in AIC."""
    if not fits:
        raise ValueError("there are no fits to compare")
    best = min(fits.values(), key=lambda one: one.aic)
    rows = {}
    for name, one in fits.items():
        if not one._tally.same_as(best._tally):
            raise ValueError(f"{name!r} was fitted to other choices than the best model was")
        error = 2 * best._tally.standard_error(best._each(best._best) - one._each(one._best))
        rows[name] = len(one._free), one.log_likelihood, one.aic, one.aic - best.aic, error
    columns = ["parameters", "log_likelihood", "aic", "delta_aic", "se"]
    table = pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("model")
    return table.sort_values("aic", kind="stable", key=lambda aic: aic.round(6))
