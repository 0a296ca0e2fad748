"""The two routes agree, the choice between them is invisible, and neither overflows."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import speechacts as sa
from benchmarks.accuracy import exact, random_game
from speechacts import kernel

HAT_AND_SCARF = np.array([[0, 1, 1], [0, 0, 1]])


def forbid(monkeypatch, route):
    monkeypatch.setattr(kernel, route, lambda *_: pytest.fail(f"went by {route}"))


@pytest.mark.parametrize("shape", [(1, 1), (4, 3), (30, 40), (700, 900), (2, 300_000)])
@pytest.mark.parametrize("depth", [0, 1, 3])
def test_a_boolean_game_is_factored_and_agrees_with_the_definition(shape, depth, monkeypatch):
    rng = np.random.default_rng(0)
    lexicon = rng.random(shape) < 0.5
    lexicon[:, 0] = True
    inputs = rng.random(shape[1]), rng.random(shape[0]), np.array(2.5), depth
    expected = np.exp(kernel.defined(lexicon, *inputs))
    forbid(monkeypatch, "defined")
    found = sa.listener(sa.Game(1.0 * lexicon, *inputs[:2]), 2.5, depth)
    np.testing.assert_allclose(found, expected, rtol=1e-10)


def test_a_graded_game_is_never_factored(monkeypatch):
    forbid(monkeypatch, "factored")
    found = sa.listener(sa.Game([[1, 0.5], [0, 1]]), alpha=2)
    np.testing.assert_allclose(found, [[10 / 11, 1 / 11], [0, 1]])


@pytest.mark.parametrize("graded", [False, True])
@pytest.mark.parametrize("alphas", [(0, 2), (1, 40)])
def test_padded_batches_equal_their_games_one_by_one(graded, alphas, monkeypatch):
    games = [random_game(4 * i + graded) for i in range(5)]
    lexicon, prior, cost = np.zeros((5, 8, 8)), np.zeros((5, 8)), np.zeros((5, 8))
    for i, (table, weights, costs) in enumerate(games):
        u, w = table.shape
        lexicon[i, :u, :w], prior[i, :w], cost[i, :u] = table, weights, costs
    if not graded and max(alphas) < 3:
        forbid(monkeypatch, "defined")
    inputs = lexicon, prior, cost, np.array(alphas, float)[:, None], 3
    logs, probabilities = kernel.log_listener(*inputs), kernel.listener(*inputs)
    for j, i in np.ndindex(2, 5):
        expected = np.full((8, 8), -np.inf)
        u, w = games[i][0].shape
        expected[:u, :w] = exact(*games[i], alphas[j], 3, logs=True)[0][-1]
        np.testing.assert_allclose(logs[j, i], expected, rtol=1e-9, atol=1e-9)
        np.testing.assert_allclose(probabilities[j, i], np.exp(expected), atol=1e-9)


def test_only_the_settings_that_would_underflow_leave_the_factored_route():
    inputs = HAT_AND_SCARF, np.ones(3), np.zeros(2), np.array([1.0, 20.0]), 10
    assert kernel.factored(*inputs)[1].tolist() == [True, False]
    found = sa.sweep(sa.Game(HAT_AND_SCARF), [1, 20], 10)
    np.testing.assert_allclose(found, [[[0, 21 / 22, 1 / 22], [0, 0, 1]], [[0, 1, 0], [0, 0, 1]]])


@pytest.mark.parametrize("shape", [(4, 3), (12, 15)])
@pytest.mark.parametrize("depth", [0, 1, 4])
def test_a_sweep_equals_its_settings_one_by_one(shape, depth):
    lexicon = np.random.default_rng(1).random(shape) < 0.5
    lexicon[:, 1] = True
    game = sa.Game(lexicon)
    alpha, hard, salient = np.ix_([0, 1.5, 30], [-2, 0.5, 900, 4], [1e-290, 3])
    found = sa.sweep(game, alpha, depth, {0: hard}, {1: salient})
    assert found.shape == (3, 4, 2, *shape) and found.flags.writeable
    for i, j, k in np.ndindex(3, 4, 2):
        one = sa.with_salience(sa.with_hardness(game, {0: hard.flat[j]}), {1: salient.flat[k]})
        np.testing.assert_allclose(found[i, j, k], sa.listener(one, alpha.flat[i], depth), 0, 1e-9)
    assert sa.sweep(game, [], depth).shape == (0, *shape)


def test_a_sweep_of_many_blocks_follows_the_closed_form():
    alpha, hardness = np.linspace(0, 5, 401)[:, None], np.linspace(-3, 300, 301)
    size = np.getbufsize()
    found = sa.sweep(sa.Game(HAT_AND_SCARF), alpha, hardness={1: hardness})
    odds = 1 + 2**alpha * np.exp(-alpha * hardness)
    np.testing.assert_allclose(found[..., 0, 2], 1 / (1 + odds), rtol=1e-12)
    assert np.getbufsize() == size


@pytest.mark.parametrize("seed", range(8))
def test_the_recursion_is_listen_after_speak(seed):
    lexicon, prior, cost = random_game(seed)
    alpha, log_prior = np.array([0, 2.5]), kernel.log(prior)
    belief = kernel.listen(kernel.log(lexicon), log_prior)
    for _ in range(2):
        belief = kernel.listen(kernel.speak(belief, cost, alpha), log_prior)
    np.testing.assert_allclose(kernel.defined(lexicon, prior, cost, alpha, 2), belief, atol=1e-12)


@pytest.mark.parametrize("alpha", [0, 1e-300, 0.5, 20, 1e6, 1e20, 1e150, 1.7e308])
def test_nothing_overflows(alpha):
    rng = np.random.default_rng(0)
    for seed in range(24):
        lexicon, prior, cost = random_game(seed)
        prior = prior * rng.choice([1, 1, 1e-100, 1e-300], len(prior))
        cost = cost + rng.choice([0, 0, 0, 1e15, -1e200, 8e307, -8e307], len(cost)) * (seed > 7)
        game = sa.Game(lexicon, prior, cost)
        for depth in (1, 2, 300 if seed < 4 else 20):
            for agent, true in ((sa.listener, lexicon > 0), (sa.speaker, lexicon.T > 0)):
                table = agent(game, alpha, depth).to_numpy()
                np.testing.assert_allclose(table.sum(axis=1), 1)
                assert not table[~true].any()


@pytest.mark.parametrize(("alpha", "depth"), [(20, 10), (20, 1000), (1e300, 1), (1e300, 50)])
def test_a_very_rational_speaker_keeps_the_prior_among_equals(alpha, depth):
    game = sa.Game([[1, 1, 1], [0, 0, 1]], prior=[1, 3, 1])
    expected = [[1 / 4, 3 / 4, 0], [0, 0, 1]]
    np.testing.assert_allclose(sa.listener(game, alpha, depth), expected, atol=1e-12)


def test_what_floats_cannot_hold_is_refused():
    game = sa.Game(HAT_AND_SCARF, prior=[1, 1, 1e-200], cost=[0, 1e308])
    with pytest.raises(ValueError, match="cost runs from"):
        sa.Game(HAT_AND_SCARF, cost=[-1e308, 1e308])
    with pytest.raises(ValueError, match="cost plus hardness"):
        sa.sweep(game, hardness={1: [0, 1e308]})
    with pytest.raises(ValueError, match="prior is too small for a float for 2"):
        sa.Game(HAT_AND_SCARF, prior=[1e300, 1, 1e-300])
    with pytest.raises(ValueError, match="salience is too small for a float for 2"):
        sa.sweep(game, salience={2: [1, 1e200]})


def test_a_bad_sweep_is_refused_briefly():
    game = sa.Game(np.eye(500))
    with pytest.raises(ValueError, match=r"unknown label 'hat'.*8, 9\] and 490 more$"):
        sa.sweep(game, hardness={"hat": 1})
    with pytest.raises(ValueError, match="alpha, hardness and salience must broadcast"):
        sa.sweep(game, [1, 2], hardness={0: [1, 2, 3]})
    with pytest.raises(ValueError, match="the limit is"):
        sa.sweep(game, hardness={0: np.ones((100_000, 1)), 1: np.ones(100_000)})


@pytest.mark.parametrize("dtype", [bool, float])
def test_a_game_is_changed_neither_by_its_caller_nor_by_use(dtype):
    lexicon = HAT_AND_SCARF.astype(dtype)
    game = sa.Game(lexicon)
    lexicon[:] = 0
    sa.listener(game), sa.speaker(game)
    np.testing.assert_array_equal(game.lexicon.to_numpy(), 1.0 * HAT_AND_SCARF, strict=True)


@pytest.mark.parametrize("agent", [sa.listener, sa.speaker])
@pytest.mark.parametrize(("graded", "alpha"), [(False, 2.5), (False, 1e4), (True, 2.5), (True, 0)])
def test_peak_memory_is_within_four_copies_of_the_lexicon(agent, graded, alpha):
    values = np.random.default_rng(0).random((400, 400))
    lexicon = values if graded else values.round()
    tracemalloc.start()
    try:
        agent(sa.Game(lexicon), alpha, 4)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert lexicon.nbytes < peak < 4 * lexicon.nbytes


def test_a_first_answer_imports_neither_scipy_nor_matplotlib():
    code = "import sys, speechacts as sa; sa.listener(sa.Game([[1]])); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "numpy" in modules and not {"scipy", "matplotlib"} & set(modules)
