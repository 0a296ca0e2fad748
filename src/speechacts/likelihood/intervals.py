"""Estimates and their profile-likelihood intervals, for any model.

An interval holds the values that a likelihood-ratio test would not reject. Where people answer
more than once, the test is Rao and Scott's (1984): the drop in log-likelihood is divided by the
parameter's design effect, and is held against Student's t, as in Lumley and Scott (2014).
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd
from scipy import stats

from ..checks import Array
from .crossings import crossings
from .design_effects import design_effects_at
from .estimates import DROP, estimates
from .maximum import Maximum
from .model import Parameter
from .profiles import Profiles
from .search import COARSE_TOLERANCE

# The longest move of a limit that is trusted: if it is due to a truncated edge, and to any other.
NEGLIGIBLE_MOVE, SHORT_MOVE = 0.01, 0.1


def intervals(best: Maximum, axes: Sequence[int], limits: bool = True) -> pd.DataFrame:
    """A row for the parameter on each of these axes: estimate, 95% limits low and high, and status.

    Without `limits` only the estimates are worked out, which is far quicker on a long ridge.

    - "ok": the interval closes on both sides.
    - "one-sided": it reaches one end of the domain.
    - "unbounded": it reaches both, as it may when there are few people.
    - "at bound": the estimate is itself an end, which may be infinite.
    - "search limit": it reaches an edge past which the search could not look, or needs another
      parameter to go past one, so is left open.
    - "ridge": there is no estimate, because the best value drifts as another parameter goes to
      infinity. Only some combination of the two is known. The side it drifts to is left open.
    - "not identified": there is no estimate, because other parameters can imitate this one, or
      neither end of its domain would be ruled out even if all the answers were independent.

    The table's `attrs["limiting"]` names the parameters whose search may have been too narrow.
    """
    rows: dict[str, tuple] = {}
    limiting: set[str] = set()
    if axes:
        with best.surface.with_progress("Intervals") as surface:
            profiles = Profiles(surface, best.maxima, axes, best.log_likelihood - DROP)
            found, drift = estimates(best, profiles)
            points = np.full(profiles.x[:, 0].shape, np.nan)
            if limits:
                points = crossings(profiles, best.log_likelihood - _drops(best, profiles))
        if profiles.log_likelihood.max() > best.log_likelihood + COARSE_TOLERANCE:
            # The first search missed the MLE, so start again from all the good points now known.
            inside = profiles.x[profiles.log_likelihood > profiles.cutoff]
            best.search(np.vstack([best.maxima, inside]))
            return intervals(best, axes, limits)
        for axis, ends in zip(axes, points.reshape(len(axes), 2, -1), strict=True):
            p, moves = best.free[axis], np.array([_moves(best, axis, end) for end in ends])
            row = _row(p, found[axis], ends[:, axis], moves.sum(axis=1), drift[axis])
            rows[p.name] = row
            if row[-1] == "search limit" and np.isinf(moves).any():
                limiting.update(q.name for q in compress(best.free, np.isinf(moves).any(axis=0)))
            elif row[-1] in ("search limit", "not identified") and any(p.infinite_ends):
                limiting.add(p.name)
    index = pd.Index(list(rows), name="parameter")
    table = pd.DataFrame(rows.values(), index, ["estimate", "low", "high", "status"])
    table.attrs["limiting"] = sorted(limiting)
    return table


def _moves(best: Maximum, axis: int, point: Array) -> Array:
    """How much further out the limit on `axis` at `point` would lie, but for each parameter's edge.

    Far out, a step along an axis multiplies the value by e. Moving an edge by that step would move
    the limit by the ratio of the two axes' slopes. If the limit nears its true value as 1 / edge,
    that ratio is also all the way that is left (Richardson extrapolation). A long move suggests
    that the limit does not settle so, and is given as infinite.
    """
    surface = best.surface
    at_edge = np.isclose(point, [surface.low, surface.high]).T
    at_edge &= [p.infinite_ends for p in best.free]
    if not at_edge.any():
        return np.zeros(len(point))
    slopes = surface.scores_at(point) @ surface.counts
    own_slope = max(abs(slopes[axis]), 1e-9)  # it may be 0 where the likelihood jumps
    moves = at_edge * np.outer(slopes, [-1, 1]).clip(0) / own_slope
    trusted = np.where([p.truncated for p in best.free], NEGLIGIBLE_MOVE, SHORT_MOVE)
    return np.where(moves > trusted, np.inf, moves).sum(axis=1)


def _row(p: Parameter, estimate: float, positions: Array, moves: Array, drift: float) -> tuple:
    """A parameter's row of `intervals`. A limit that is open becomes that end of the domain."""
    limits, held_back = p.value(positions + moves * [-1, 1]), np.isinf(moves)
    moved_to_edge = (moves > 0) & (limits == p.searched)  # `value` goes no further
    at_end, drifts_to_end = estimate == np.array(p.domain), drift == np.array([-1, 1])
    is_open = np.isnan(limits) | at_end | drifts_to_end | held_back | moved_to_edge
    stopped_at_edge = (np.isclose(estimate, p.searched) & p.infinite_ends).any()
    if drift:
        status = "ridge"
    elif np.isnan(estimate):
        status, is_open[:] = "not identified", True
    elif stopped_at_edge or any(held_back) or (is_open & p.truncated).any():
        status = "search limit"
    elif estimate in p.domain and not is_open.all():
        status = "at bound"
    else:
        status = ["ok", "one-sided", "unbounded"][is_open.sum()]
    return estimate, *np.where(is_open, p.domain, limits), status


def _drops(best: Maximum, profiles: Profiles) -> Array:
    """How far the log-likelihood falls within the interval, for each profile."""
    drops = np.full(len(profiles.axis), DROP)
    if not best.sample.clustered:
        return drops
    # An estimate on a bound cannot vary, so its design effect is measured where the interval would
    # end if the answers were independent.
    points = np.tile(best.mle, (len(drops), 1))
    if (on_bound := ~best.interior(best.mle)[profiles.axis]).any():
        ends = crossings(profiles, np.where(on_bound, best.log_likelihood - drops, -np.inf))
        points = np.where(np.isnan(ends), points, ends)
    for i, (axis, point) in enumerate(zip(profiles.axis, points, strict=True)):
        effects, df = design_effects_at(best, np.eye(len(point))[[axis]], point)
        # Repeated answers are never taken to say more than independent ones.
        drops[i] = max(effects[0], 1) * stats.t.ppf(0.975, df) ** 2 / 2
    return drops
