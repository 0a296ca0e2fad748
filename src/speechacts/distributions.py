"""SharkFin, the weight that Lassiter and Goodman's model gives an epistemic probability."""

from typing import Any

import numpy as np
from scipy import stats
from scipy.optimize.elementwise import find_root

from . import checks
from .kernel import Array
from .thresholds import log_fin

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def sharkfin(alpha: float, gamma: float) -> Any:
    """The frozen scipy distribution on [0, 1] with density ∝ p / (1 + (p / gamma)^alpha)."""
    alpha = checks.number("alpha", alpha, low=0)
    cost = -np.log(checks.number("gamma", gamma, low=1e-250))

    # The CDF is hypergeometric, but (p / gamma)^alpha overflows there for a steep fin. So integrate
    # between knots that are evenly spaced in ln p, and closer around the drop at gamma.
    steps = np.arange(-max(cost, 0) - 20, 0, 0.5)
    drop = np.arange(-40, 41) / max(alpha, 1) - cost
    knots = np.unique([0, *np.exp(steps), *np.exp(drop[drop < 0]), 1])
    peak = log_fin(knots[1:], alpha, cost).max()

    def log_height(p: Array) -> Array:
        return np.where(p > 0, log_fin(np.where(p > 0, p, 1), alpha, cost) - peak, -np.inf)

    def area(low: Array, high: Array, power: int = 0) -> Array:
        half = (high - low) / 2
        p = low[..., None] + half[..., None] * (_NODES + 1)
        return half * (p**power * np.exp(log_height(p)) @ _WEIGHTS)

    below = np.append(0, np.cumsum(area(knots[:-1], knots[1:])))
    total = below[-1]

    class SharkFin(stats.rv_continuous):
        def _logpdf(self, p: Array) -> Array:
            return log_height(p) - np.log(total)

        def _pdf(self, p: Array) -> Array:
            return np.exp(self._logpdf(p))

        def _cdf(self, p: Array) -> Array:
            i = np.searchsorted(knots, p, side="right") - 1
            return np.minimum((below[i] + area(knots[i], p)) / total, 1)

        def _ppf(self, q: Array) -> Array:
            i = np.searchsorted(below / total, q).clip(1)
            return find_root(lambda p, q: self._cdf(p) - q, (knots[i - 1], knots[i]), args=(q,)).x

        def _munp(self, n: int) -> float:
            return float(area(knots[:-1], knots[1:], n).sum() / total)

    return SharkFin(a=0, b=1, name="sharkfin")()
