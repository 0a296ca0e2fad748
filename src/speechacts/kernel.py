"""RSA on arrays shaped (..., utterance, world). Knows no labels, checks nothing.

`prior` is (..., world), `cost` is (..., utterance) and `alpha` is (...); leading axes broadcast.
There are two routes to a listener. `defined` follows the definition in log space and takes any
game. `factored` is much faster, and takes a Boolean lexicon whose numbers stay within range.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Lexicon = NDArray[Any]  # floats or bools
UTTERANCES, WORLDS = -2, -1

# Within these limits no quotient in `factored` can leave the normal floats, 1e-308 to 1e308.
LEAST_PRIOR, LEAST_TOTAL, NO_MASS = 1e-40, 1e-200, 1e250
SLAB = 250_000  # cells


def log(x: Lexicon) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(x, dtype=float)


def top(scores: Array, axis: int) -> Array:
    """The highest score along an axis, or 0 where nothing is possible."""
    highest = scores.max(axis, keepdims=True)
    return np.where(highest > -np.inf, highest, 0)


def log_total(scores: Array, axis: int, out: Array | None = None) -> Array:
    """ln(sum(exp(scores))) for scores whose top is 0, and 0 where nothing is possible."""
    terms = np.maximum(scores, -700, out=out)  # exp is slow below this, and the sum is the same
    return np.log(np.maximum(np.exp(terms, out=terms).sum(axis, keepdims=True), 1))


def normalise(scores: Array, axis: int, out: Array | None = None) -> Array:
    """Log-probabilities along an axis. Where nothing is possible, everything stays at -inf."""
    scores = np.subtract(scores, top(scores, axis), out=out)
    scores -= log_total(scores, axis)
    return scores


def sharpen(scores: Array, alpha: Array, axis: int) -> Array:
    """alpha * (scores - their top), in place. What is impossible stays so at alpha = 0."""
    scores -= top(scores, axis)
    possible = True if alpha.all() else scores > -np.inf
    with np.errstate(over="ignore"):  # a logarithm below -1e308 rounds to -inf, and rightly
        return np.multiply(scores, alpha[..., None, None], out=scores, where=possible)


def cheapest(log_listener: Array, cost: Array) -> Array:
    """Each world's lowest cost. Counting costs from there keeps the digits of what is added."""
    return -top(np.where(log_listener > -np.inf, -cost[..., :, None], -np.inf), UTTERANCES)


def listen(log_speaker: Array, log_prior: Array, out: Array | None = None) -> Array:
    """Bayes' rule. The literal listener is this rule with the lexicon in the speaker's place."""
    scores = np.add(log_speaker, log_prior[..., None, :], out=out)
    return normalise(scores, WORLDS, out=scores)


def speak(log_listener: Array, cost: Array, alpha: Array, out: Array | None = None) -> Array:
    """A soft maximum of utility over the true utterances, also at alpha = 0."""
    cost, _ = np.broadcast_arrays(cost, alpha[..., None])
    utility = np.subtract(log_listener, cost[..., :, None] - cheapest(log_listener, cost), out=out)
    return normalise(sharpen(utility, alpha, UTTERANCES), UTTERANCES, out=utility)


def defined(lexicon: Lexicon, prior: Array, cost: Array, alpha: Array, depth: int) -> Array:
    """The log of the listener: `listen` to `speak`, `depth` times over.

    The speaker is left in two parts, its weights and their total Z, because an utterance's own
    cost cancels in the listener. Refunding it from the weights keeps a dear word's digits.
    """
    shape = _batch(lexicon, prior, cost, alpha) + lexicon.shape[-2:]
    log_prior, costs = log(prior), cost[..., :, None]
    belief = log(np.broadcast_to(lexicon, shape))
    floor = cheapest(listen(belief, log_prior, out=belief), cost)
    for _ in range(depth):
        utility = floor - costs
        with np.errstate(over="ignore"):
            utility += belief
            best = top(utility, UTTERANCES)
            refund = -top(np.subtract(utility, best, out=utility), WORLDS)
            log_z = log_total(sharpen(utility, alpha, UTTERANCES), UTTERANCES, out=utility)
            belief += np.subtract(floor, costs - refund, out=utility)
            belief -= best
        del utility
        listen(sharpen(belief, alpha, WORLDS), log_prior - log_z[..., 0, :], out=belief)
    return belief


def factored(
    lexicon: Lexicon, prior: Array, cost: Array, alpha: Array, depth: int
) -> tuple[Array, NDArray[np.bool_]]:
    """The listener for a Boolean lexicon, and for each setting whether it stayed within range.

    Every listener is lexicon * weight / mass, so a level is two matrix-vector products.
    """
    batch = _batch(lexicon, prior, cost, alpha)
    # Transposed, the settings lie along the last axes, where numpy's loops are quickest.
    true = np.array(lexicon, float, ndmin=len(batch) + 2).T
    prior, cost, alpha = (
        np.array(x, float, copy=None, ndmin=len(batch) + 1).T
        for x in (prior, cost, alpha[..., None])
    )
    heaviest = prior.max(0)
    in_range = ((prior == 0) | (prior > LEAST_PRIOR * heaviest)).all(0) & (heaviest > 0)
    safe = np.full(batch[::-1], in_range)
    with np.errstate(all="ignore"):  # whatever goes wrong here makes its setting unsafe
        weight = prior = prior / heaviest  # b(w)
        mass = _product(true.swapaxes(0, 1), weight)  # m(u)
        # Stand-ins for the zeros that would be divided by. They only ever meet another zero.
        unheard = NO_MASS * (mass == 0)
        unmeant = (prior == 0) | ~np.array(lexicon.any(UTTERANCES), ndmin=len(batch) + 1).T
        mass += unheard
        appeal = np.empty(cost.shape[:1] + batch[::-1])  # f(u), scaled to be at most 1
        for _ in range(depth):
            np.subtract(cost.min(0), cost, out=appeal)
            appeal += np.log(mass.min(0) / mass)
            appeal *= alpha
            total = _product(true, np.exp(appeal, out=appeal))  # Z(w)
            total += unmeant
            safe &= total.min(0) >= LEAST_TOTAL
            weight = np.divide(prior, total, out=total)
            mass = _product(true.swapaxes(0, 1), weight)
            mass += unheard
        del appeal
        np.setbufsize(512)  # until errstate ends: scale long rows where they lie, not in a buffer
        weight = np.broadcast_to(weight, weight.shape[:1] + batch[::-1])[:, None]
        table = np.multiply(true, weight, out=true if true.shape[2:] == batch[::-1] else None)
        table /= mass
    return table.T, safe.T


def listener(
    lexicon: Lexicon, prior: Array, cost: Array, alpha: Array, depth: int, logs: bool = False
) -> Array:
    """Each setting goes by the factored route if it can, and by the definition if not."""
    if is_boolean(lexicon):
        table, safe = factored(lexicon, prior, cost, alpha, depth)
        if safe.any():
            table = log(table) if logs else table
            if not safe.all():
                lexicon, prior, cost, alpha = (
                    np.broadcast_to(x, safe.shape + x.shape[x.ndim - axes :])[~safe]
                    for x, axes in ((lexicon, 2), (prior, 1), (cost, 1), (alpha, 0))
                )
                belief = defined(lexicon, prior, cost, alpha, depth)
                table[~safe] = belief if logs else np.exp(belief)
            return table
        del table
    belief = defined(lexicon, prior, cost, alpha, depth)
    return belief if logs else np.exp(belief, out=belief)


def log_listener(lexicon: Lexicon, prior: Array, cost: Array, alpha: Array, depth: int) -> Array:
    return listener(lexicon, prior, cost, alpha, depth, logs=True)


def speaker(lexicon: Lexicon, prior: Array, cost: Array, alpha: Array, depth: int) -> Array:
    belief = log_listener(lexicon, prior, cost, alpha, depth - 1)
    with np.errstate(over="ignore"):
        return np.exp(speak(belief, cost, alpha, out=belief), out=belief)


def is_boolean(lexicon: Lexicon) -> bool:
    return lexicon.dtype == bool or bool(((lexicon == 0) | (lexicon == 1)).all())


def _batch(lexicon: Lexicon, prior: Array, cost: Array, alpha: Array) -> tuple[int, ...]:
    return np.broadcast_shapes(lexicon.shape[:-2], prior.shape[:-1], cost.shape[:-1], alpha.shape)


def _product(matrix: Array, vectors: Array) -> Array:
    """matrix @ vector for each setting, with the settings along the last axes.

    A large matrix goes to BLAS in slabs too small for it to start threads. Waiting for a thread
    on a busy machine takes many times as long as the product.
    """
    rows, columns = matrix.shape[:2]
    if matrix.size > rows * columns:
        return np.einsum("ij...,j...->i...", matrix, vectors)
    matrix, flat = matrix.reshape(rows, columns), vectors.reshape(columns, -1)
    if matrix.flags.c_contiguous:
        step = SLAB // columns + 1
        product = np.concatenate([matrix[i : i + step] @ flat for i in range(0, rows, step)])
    else:
        step = SLAB // rows + 1
        product = matrix[:, :step] @ flat[:step]
        for j in range(step, columns, step):
            product += matrix[:, j : j + step] @ flat[j : j + step]
    return product.reshape(rows, *vectors.shape[1:])
