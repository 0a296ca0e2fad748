"""The definition of RSA in 60-digit arithmetic, and random games to compare with it on.

Shares no code with the package. The tests use it too.
"""

import mpmath
import numpy as np


def exact(lexicon, prior, cost, alpha, depth, logs=False, digits=60):
    """The listeners at depths 0 to `depth` and the speakers at 1 to `depth`, as two arrays.

    Each table has a row per utterance. The floats passed in are taken as exact.
    """

    def normalised(row):
        total = mpmath.fsum(row)
        return [x / total if total else x for x in row]

    def listen(table):
        return [normalised([x * p for x, p in zip(row, prior, strict=True)]) for row in table]

    def speak(table):
        weights = [
            [x**alpha * ease if x else x for x in row]
            for row, ease in zip(table, eases, strict=True)
        ]
        return list(zip(*map(normalised, zip(*weights, strict=True)), strict=True))

    with mpmath.workdps(digits):
        number = np.vectorize(lambda x: mpmath.mpf(float(x)), otypes=[object])
        prior, alpha = number(prior), mpmath.mpf(float(alpha))
        eases = [mpmath.exp(-alpha * c) for c in number(cost)]
        listeners, speakers = [listen(number(lexicon))], []
        for _ in range(depth):
            speakers.append(speak(listeners[-1]))
            listeners.append(listen(speakers[-1]))
        rounded = (lambda x: float(mpmath.log(x))) if logs else float
        return [
            np.array([[list(map(rounded, row)) for row in table] for table in tables])
            for tables in (listeners, speakers)
        ]


def random_game(seed):
    """A lexicon, a prior and costs, with up to 7 utterances and referents.

    Odd seeds are graded. Every other pair of seeds is a ring, in which each word is the last one
    shifted along by a referent. A ring is balanced on a tie, which is where rounding matters most.
    """
    rng = np.random.default_rng(seed)
    utterances, referents = rng.integers(3, 8, 2)
    ring = seed % 4 >= 2
    lexicon = 1.0 * (rng.random((utterances, referents)) < 0.5)
    lexicon[np.arange(utterances), rng.integers(referents, size=utterances)] = 1
    lexicon[rng.integers(utterances, size=referents), np.arange(referents)] = 1
    if seed % 2:
        lexicon *= rng.uniform(0.05, 1, lexicon.shape)
    if ring:
        lexicon = np.array([np.roll(lexicon[0], shift) for shift in range(referents)])
        # Priors and costs that differ in their last digits leave the tie all but unbroken.
        prior, cost = 1 + 1e-15 * rng.random((2, referents))
        return lexicon, prior, cost
    return lexicon, rng.uniform(0.05, 1, referents), rng.uniform(0, 3, utterances)
