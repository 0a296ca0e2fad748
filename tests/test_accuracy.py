"""The public functions against 60-digit arithmetic."""

import numpy as np
import pytest

import speechacts as sa
from benchmarks.accuracy import exact, random_game
from speechacts import kernel

# The edge of the range that the appendix promises: alpha ** depth <= 1e5 and depth <= 20.
EDGE = [(0, 20), (0.5, 20), (1, 20), *((1e5 ** (1 / d), d) for d in (20, 10, 5, 3, 2, 1))]


@pytest.mark.parametrize(("alpha", "depth"), EDGE)
def test_good_to_1e_9_in_the_promised_range(alpha, depth):
    for seed in range(1000, 1024):
        lexicon, prior, cost = random_game(seed)
        game = sa.Game(lexicon, prior, cost)
        listeners, speakers = exact(lexicon, prior, cost, alpha, depth)
        for level in {1, (depth + 1) // 2, depth}:
            assert abs(sa.listener(game, alpha, level) - listeners[level]).max(axis=None) < 1e-9
            assert abs(sa.speaker(game, alpha, level).T - speakers[level - 1]).max(axis=None) < 1e-9
        assert abs(sa.sweep(game, [1, alpha], depth)[1] - listeners[depth]).max() < 1e-9


@pytest.mark.parametrize(("alpha", "depth"), [(2000, 1), (300, 2), (40, 3), (5, 7)])
def test_logs_are_right_where_probabilities_underflow(alpha, depth):
    underflows = 0
    for seed in (0, 1, 4, 5, 8, 9, 12, 13, 16, 17):
        game = random_game(seed)
        expected = exact(*game, alpha, depth, logs=True)[0][-1]
        found = kernel.log_listener(*game, np.array(float(alpha)), depth)
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)
        underflows += (np.isfinite(expected) & (np.exp(expected) == 0)).any()
    assert underflows >= 5


@pytest.mark.parametrize("dear", [1e3, 1e9, 1e15, 1e100])
@pytest.mark.parametrize("alpha", [0, 1e-3, 2.5, 1e4])
def test_a_huge_cost_loses_no_digits(dear, alpha):
    # Some referents have a cheap word to turn to, and others have only dear ones.
    for seed in (0, 1, 4, 5, 8, 9, 12, 13):
        lexicon, prior, cost = random_game(seed)
        cost[: 1 + seed % 3] += dear
        game, depth = sa.Game(lexicon, prior, cost), 1 if alpha > 100 else 3
        listeners, speakers = exact(lexicon, prior, cost, alpha, depth, digits=160)
        np.testing.assert_allclose(sa.listener(game, alpha, depth), listeners[-1], 0, 1e-10)
        np.testing.assert_allclose(sa.speaker(game, alpha, depth).T, speakers[-1], 0, 1e-10)


@pytest.mark.parametrize("tiny", [1e-30, 1e-45, 1e-150, 1e-300])
def test_a_tiny_prior_loses_no_digits(tiny):
    for seed in (0, 1, 4, 5, 8, 12):
        lexicon, prior, cost = random_game(seed)
        prior[::2] *= tiny
        expected = exact(lexicon, prior, cost, 1.5, 3)[0][-1]
        found = sa.listener(sa.Game(lexicon, prior, cost), 1.5, 3)
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-300)
