"""What a listener believes about a degree and a threshold after "tall": degree > threshold.

The three models differ only in the weight G(p) that they give a threshold which a share p of the
prior exceeds. Given the threshold, the degree is as the literal listener has it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from . import checks
from .kernel import Array

MAX_POINTS = 50_000_000
MAX_JOINT_CELLS = 25_000_000


@dataclass(frozen=True, repr=False)
class Posterior:
    """The two marginals, in the order of the priors, and the joint on request."""

    degree: pd.Series
    threshold: pd.Series
    _degree_factor: Array
    _threshold_factor: Array

    def joint(self) -> pd.DataFrame:
        """P(threshold, degree | "tall"), a row per threshold."""
        rows, columns = self.threshold.index, self.degree.index
        if len(rows) * len(columns) > MAX_JOINT_CELLS:
            raise ValueError(
                f"a joint of {len(rows):,} x {len(columns):,} is past the limit of "
                f"{MAX_JOINT_CELLS:,} cells; use .degree and .threshold, or a coarser grid"
            )
        true = columns.to_numpy(float) > rows.to_numpy(float)[:, None]
        mass = true * self._threshold_factor[:, None] * self._degree_factor
        return pd.DataFrame(mass, rows.rename("threshold"), columns.rename("degree"), copy=False)

    def __repr__(self) -> str:
        return f"Posterior({len(self.threshold)} thresholds, {len(self.degree)} degrees)"


def vanilla(degrees: pd.Series, thresholds: pd.Series) -> Posterior:
    """RSA over (threshold, degree) pairs against silence, which is the literal listener."""
    return _posterior(degrees, thresholds, np.log)


def lassiter_goodman(
    degrees: pd.Series, thresholds: pd.Series, alpha: float = 4, cost: float = 2
) -> Posterior:
    """The listener who is unsure of a threshold that the speaker takes to be shared."""
    alpha, cost = checks.number("alpha", alpha, low=0), checks.number("cost", cost)
    return _posterior(degrees, thresholds, lambda p: log_fin(p, alpha, cost))


def isa(degrees: pd.Series, thresholds: pd.Series, g: Any) -> Posterior:
    """The informative speech act: weigh each threshold by the density of `g` at its p."""
    if not (hasattr(g, "dist") and hasattr(g.dist, "logpdf")):
        raise ValueError("g must be a frozen continuous distribution, as scipy.stats.beta(2, 9) is")
    low, high = g.support()
    if not 0 <= low < high <= 1:
        raise ValueError(f"g must be a distribution on [0, 1], but its support is [{low}, {high}]")
    return _posterior(degrees, thresholds, g.logpdf)


def log_fin(p: Array, alpha: float, cost: float) -> Array:
    """The logarithm of p / (1 + (p / gamma)^alpha) for p > 0, where gamma = exp(-cost)."""
    log_p = np.log(p)
    x = alpha * (log_p + cost)
    return log_p - np.maximum(x, 0) - np.log1p(np.exp(-abs(x)))  # logaddexp is slower


def grid(distribution: Any, low: float, high: float, points: int = 1000) -> pd.Series:
    """A continuous scipy distribution cut to [low, high], as mass at the middles of equal cells."""
    if not hasattr(distribution, "pdf"):
        raise ValueError("distribution must be a continuous one from scipy.stats")
    if not checks.number("low", low) < checks.number("high", high):
        raise ValueError(f"low must be below high, but they are {low} and {high}")
    if checks.number("points", points, 1, MAX_POINTS) % 1:
        raise ValueError(f"points must be a whole number, not {points}")
    edges = np.linspace(low, high, int(points) + 1)
    below, above = distribution.cdf(edges), distribution.sf(edges)
    mass = np.where(below[1:] < 0.5, np.diff(below), -np.diff(above))  # exact in both tails
    if not mass.sum() > 0:
        raise ValueError(f"the distribution has no mass between {low} and {high}")
    return pd.Series(mass.clip(0) / mass.sum(), (edges[:-1] + edges[1:]) / 2)


def _posterior(degrees: Any, thresholds: Any, log_g: Callable[[Array], Array]) -> Posterior:
    h, h_mass = _prior("degrees", degrees)
    theta, theta_mass = _prior("thresholds", thresholds)
    by_h, by_theta = h.argsort(kind="stable"), theta.argsort(kind="stable")

    tails = np.concatenate([[0.0], h_mass[by_h[::-1]]]).cumsum()[::-1]
    p = tails[h[by_h].searchsorted(theta, side="right")] / tails[0]
    live = (p > 0) & (theta_mass > 0)
    if not live.any():
        raise ValueError("no degree exceeds any threshold, so the utterance cannot be true")
    weight = np.full(len(theta), -np.inf)
    weight[live] = np.log(theta_mass[live]) + log_g(p[live])
    if not np.isfinite(top := weight.max()):
        at = np.argmax(weight)
        cause = f"not finite at p = {p[at]:g} (threshold {theta[at]:g})"
        raise ValueError(f"g is {'zero at every threshold' if top == -np.inf else cause}")
    weight = np.exp(weight - top)
    weight /= weight.sum()

    # The joint is [h > theta] times a factor for each side, so a running sum gives the marginal.
    # Moving 2**60 from one factor to the other keeps 1 / p finite for the smallest floats.
    theta_factor = weight / (np.where(live, p, 1) * 2.0**60)
    h_factor = h_mass / tails[0] * 2.0**60
    heads = np.concatenate([[0.0], theta_factor[by_theta]]).cumsum()
    degree = h_factor * heads[theta[by_theta].searchsorted(h, side="left")]
    return Posterior(
        pd.Series(degree, degrees.index, copy=False),
        pd.Series(weight, thresholds.index, copy=False),
        h_factor,
        theta_factor,
    )


def _prior(name: str, prior: Any) -> tuple[Array, Array]:
    if not isinstance(prior, pd.Series):
        raise ValueError(f"{name} must be a Series of prior mass indexed by value; see `grid`")
    if not 0 < len(prior) <= MAX_POINTS:
        raise ValueError(f"{name} must have 1 to {MAX_POINTS:,} points, not {len(prior):,}")
    values = checks.numbers(f"the index of {name}", prior.index.to_numpy())
    mass = checks.numbers(f"the mass of {name}", prior.to_numpy(), low=0, labels=[prior.index])
    if not mass.any():
        raise ValueError(f"the mass of {name} is zero everywhere")
    return values, mass / mass.max()
