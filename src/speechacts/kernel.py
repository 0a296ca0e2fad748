"""RSA on arrays shaped (..., utterance, world), in log space. Knows no labels, checks nothing.

`prior` is (..., world), `cost` is (..., utterance) and `alpha` is (...); leading axes broadcast.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
UTTERANCES, WORLDS = -2, -1


def log(x: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(x)


def normalise(scores: Array, axis: int) -> Array:
    """Log-probabilities along an axis. Where nothing is possible, everything stays at -inf."""
    top = scores.max(axis, keepdims=True)
    scores = scores - np.where(top > -np.inf, top, 0)
    return scores - np.log(np.maximum(np.exp(scores).sum(axis, keepdims=True), 1))


def listen(log_speaker: Array, log_prior: Array) -> Array:
    """Bayes' rule. The literal listener is this rule with the lexicon in the speaker's place."""
    return normalise(log_speaker + log_prior[..., None, :], WORLDS)


def speak(log_listener: Array, cost: Array, alpha: Array) -> Array:
    """A soft maximum of utility over the true utterances, also at alpha = 0."""
    true = log_listener > -np.inf
    utility = np.where(true, log_listener, 0) - cost[..., :, None]
    return normalise(np.where(true, alpha[..., None, None] * utility, -np.inf), UTTERANCES)


def log_listener(lexicon: Array, prior: Array, cost: Array, alpha: Array, depth: int) -> Array:
    log_prior = log(prior)
    belief = listen(log(lexicon), log_prior)
    for _ in range(depth):
        belief = listen(speak(belief, cost, alpha), log_prior)
    return belief


def listener(lexicon: Array, prior: Array, cost: Array, alpha: Array, depth: int) -> Array:
    return np.exp(log_listener(lexicon, prior, cost, alpha, depth))


def speaker(lexicon: Array, prior: Array, cost: Array, alpha: Array, depth: int) -> Array:
    return np.exp(speak(log_listener(lexicon, prior, cost, alpha, depth - 1), cost, alpha))
