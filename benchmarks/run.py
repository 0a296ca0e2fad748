"""Time the package beside its peers, measure its accuracy, and rewrite data/benchmarks.csv.

Run it with `make bench`, on a quiet machine with 5 GB of free memory.
"""

import json
import os
import platform
import random
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections import defaultdict
from functools import partial
from importlib.metadata import version
from pathlib import Path

import accuracy
import numpy as np
import pandas as pd
import with_memo
import with_numpy

import speechacts as sa

HERE = Path(__file__).resolve().parent
RESULTS = HERE.parent / "data" / "benchmarks.csv"
WEBPPL = Path(sys.prefix) / "node_modules" / "webppl"
OURS, WITH_GAME = "speechacts", "speechacts with Game"

ROUNDS, SLOW_ROUNDS, WEBPPL_ROUNDS = 21, 5, 3
WEBPPL_LIMIT = 20  # seconds
TOLERANCE = 1e-9
ALPHA = 2.5
SIDES = [1000, 3163, 10_000]  # each has about ten times the cells of the last
ALPHAS, DEPTHS, GAMES = [0.5, 1, 1.5, 2, 3, 5, 10, 20, 50], [1, 2, 3, 5, 7, 10, 15, 20], 100

# Blue, green, square and circle, of a blue square, a blue circle and a green square.
SMALL = np.array([[1.0, 1, 0], [0, 0, 1], [1, 0, 1], [0, 1, 0]])


def row(job, method, quantity, value, **setting):
    value = f"{value:.4g}" if isinstance(value, float) else value
    return {"job": job, "method": method, "quantity": quantity, "value": value, **setting}


def timed(call):
    start = time.perf_counter()
    answer = call()
    return time.perf_counter() - start, answer


def interleaved(calls, rounds):
    """Median seconds for each call. Every round runs them all, in a new order."""
    seconds, order = defaultdict(list), random.Random(0)
    for _ in range(rounds):
        for name in order.sample(list(calls), len(calls)):
            seconds[name].append(timed(calls[name])[0])
    return {name: float(np.median(seconds[name])) for name in calls}


def webppl(model, inputs, folder):
    """A call that runs a model in a new process, and returns its own timing and its answer."""
    files = {"JOB_INPUTS": folder / "inputs.json", "JOB_OUTPUT": folder / "output.json"}
    files["JOB_INPUTS"].write_text(json.dumps(inputs, default=np.ndarray.tolist))
    models = HERE / "webppl"
    command = ["node", WEBPPL / "webppl", models / f"{model}.wppl", "--require", models / "job"]

    def call():
        subprocess.run(
            command,
            env=os.environ | {name: str(path) for name, path in files.items()},
            timeout=WEBPPL_LIMIT,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        return json.loads(files["JOB_OUTPUT"].read_text())

    return call


def difference(job, method, answer, ours):
    gap = float(np.abs(np.ravel(answer) - np.ravel(ours)).max())
    if not gap < TOLERANCE:
        raise SystemExit(f"{job}: {method} differs from {OURS} by {gap:g}")
    return row(job, method, "difference", gap)


def race(job, calls, rounds):
    """Check that the answers agree, which also warms each call up, and then time them.

    `calls` is keyed by (method, spelling). A method is credited with its quickest spelling.
    """
    ours = calls[OURS, None]()
    gaps = {method: [] for method, _ in calls}
    for (method, _), call in calls.items():
        gaps[method].append(difference(job, method, call(), ours))
    medians = interleaved(calls, rounds)
    for method in gaps:
        yield row(job, method, "seconds", min(s for (m, _), s in medians.items() if m == method))
        yield max(gaps[method], key=lambda gap: float(gap["value"]))
    yield row(job, OURS, "rounds", rounds)


def race_webppl(job, model, inputs, ours, folder):
    call = webppl(model, inputs, folder)
    try:
        runs = [call()]
        if runs[0]["seconds"] < WEBPPL_LIMIT / 4:
            runs += [call() for _ in range(WEBPPL_ROUNDS - 1)]
    except subprocess.TimeoutExpired:
        yield row(job, "WebPPL", "stopped after", WEBPPL_LIMIT)
        return
    yield row(job, "WebPPL", "seconds", float(np.median([run["seconds"] for run in runs])))
    yield difference(job, "WebPPL", runs[0]["answer"], ours)


def peers(in_memo, memo_inputs, shape, in_numpy):
    calls = {("numpy", way): partial(in_numpy, weight=way) for way in with_numpy.SPELLINGS}
    for way in with_memo.SPELLINGS:
        calls["memo", way] = with_memo.compiled(in_memo, memo_inputs, shape, way)
    return calls


def large_game(side, graded):
    """A float64 lexicon with half of its cells true, a prior and costs."""
    rng = np.random.default_rng(0)
    lexicon = rng.random((side, side))
    lexicon *= rng.integers(2, size=lexicon.shape, dtype=bool)
    if not graded:
        np.ceil(lexicon, out=lexicon)
    return lexicon, rng.uniform(0.5, 1.5, side), rng.random(side)


def from_arrays(inputs, depth=1):
    return sa.listener(sa.Game(*inputs), ALPHA, depth)


def game_job(job, side, graded, depth, folder):
    lexicon, prior, cost = inputs = large_game(side, graded)
    calls = {
        (OURS, None): partial(sa.listener, sa.Game(*inputs), ALPHA, depth),
        (WITH_GAME, None): partial(from_arrays, inputs, depth),
    } | peers(
        partial(with_memo.listener, depth=depth),
        (*inputs, ALPHA),
        lexicon.shape,
        partial(with_numpy.listener, *inputs, ALPHA, depth),
    )
    yield from race(job, calls, ROUNDS)
    data = {"lexicon": lexicon, "prior": prior, "cost": [cost], "alpha": [ALPHA], "depth": depth}
    yield from race_webppl(job, "listener", data, calls[OURS, None](), folder)


def sweep_job(folder, settings=100_000):
    rng = np.random.default_rng(0)
    alpha, prior, cost = rng.uniform(0.1, 5, settings), np.ones(3), np.zeros((settings, 4))
    cost[:, 3] = hardness = rng.uniform(0, 3, settings)
    game = sa.Game(SMALL)
    calls = {
        (OURS, None): lambda: sa.sweep(game, alpha, hardness={3: hardness}),
        (WITH_GAME, None): lambda: sa.sweep(sa.Game(SMALL), alpha, hardness={3: hardness}),
    } | peers(
        with_memo.sweep,
        (SMALL, prior, cost, alpha),
        SMALL.shape,
        partial(with_numpy.sweep, SMALL, prior, cost.T.copy(), alpha),
    )
    calls["numpy, settings first", None] = partial(
        with_numpy.sweep_settings_first, SMALL, prior, cost, alpha
    )
    yield from race("sweep", calls, ROUNDS)
    data = {"lexicon": SMALL, "prior": prior, "cost": cost, "alpha": alpha, "depth": 1}
    yield from race_webppl("sweep", "listener", data, calls[OURS, None](), folder)


def thresholds_job(job, points, folder):
    theta, step = np.linspace(-3.5, 3.5, points, endpoint=False, retstep=True)
    h = theta + step / 2
    data = {"h": h, "h_mass": np.exp(-(h**2) / 2), "theta": theta, "theta_mass": np.ones(points)}
    data |= {"alpha": 4.0, "cost": 2.0}
    degrees, thresholds = pd.Series(data["h_mass"], h), pd.Series(data["theta_mass"], theta)

    def ours():
        posterior = sa.lassiter_goodman(degrees, thresholds, data["alpha"], data["cost"])
        return posterior.degree, posterior.threshold

    calls = {(OURS, None): ours} | peers(
        with_memo.lassiter_goodman,
        tuple(data.values()),
        (2, points, points),
        partial(with_numpy.lassiter_goodman, **data),
    )
    yield from race(job, calls, ROUNDS)
    yield from race_webppl(job, "thresholds", data, ours(), folder)


def start_job(folder):
    """From starting a process to its first listener, for the 4 x 3 game."""
    inputs = f"np.array({SMALL.tolist()}), np.ones(3), np.zeros(4)"
    programs = {
        OURS: ("speechacts", f"m.listener(m.Game({inputs}), {ALPHA})"),
        "memo": ("with_memo", f"m.compiled(m.listener, ({inputs}, {ALPHA}), (4, 3))()"),
        "numpy": ("with_numpy", f"m.listener({inputs}, {ALPHA})"),
    }
    path = os.pathsep.join([str(HERE), str(Path(sa.__file__).parents[1])])

    def python(module, call):
        code = f"import numpy as np, {module} as m; print(np.asarray({call}).tolist())"
        environment = os.environ | {"PYTHONPATH": path}
        return json.loads(subprocess.check_output([sys.executable, "-c", code], env=environment))

    calls = {(method, None): partial(python, *program) for method, program in programs.items()}
    data = {"lexicon": SMALL, "prior": [1] * 3, "cost": [[0] * 4], "alpha": [ALPHA], "depth": 1}
    in_webppl = webppl("listener", data, folder)
    calls["WebPPL", None] = lambda: in_webppl()["answer"]
    yield from race("start", calls, SLOW_ROUNDS)


def scaling(job, graded):
    """Time and peak memory from arrays to answer, beside the time merely to copy the lexicon."""
    games = {side**2: large_game(side, graded) for side in SIDES}
    calls = {}
    for cells, inputs in games.items():
        calls[WITH_GAME, cells], calls["copy", cells] = (
            partial(from_arrays, inputs),
            inputs[0].copy,
        )
        tracemalloc.start()
        from_arrays(inputs)
        yield row(job, WITH_GAME, "peak bytes", tracemalloc.get_traced_memory()[1], cells=cells)
        tracemalloc.stop()
    for (method, cells), seconds in interleaved(calls, SLOW_ROUNDS).items():
        yield row(job, method, "seconds", seconds, cells=cells)


def errors():
    """The worst error in any probability, over the random games. A NaN counts as an error of 1."""
    worst = defaultdict(float)
    for seed in range(GAMES):
        inputs = accuracy.random_game(seed)
        game = sa.Game(*inputs)
        for alpha in ALPHAS:
            listeners, _ = accuracy.exact(*inputs, alpha, max(DEPTHS))
            for depth in DEPTHS:
                with np.errstate(all="ignore"):
                    plain = with_numpy.listener(*inputs, alpha, depth)
                answers = {OURS: sa.listener(game, alpha, depth).to_numpy(), "numpy": plain}
                for method, answer in answers.items():
                    error = float(np.nan_to_num(np.abs(answer - listeners[depth]), nan=1).max())
                    worst[method, alpha, depth] = max(worst[method, alpha, depth], error)
    yield row("accuracy", OURS, "games", GAMES)
    for (method, alpha, depth), error in sorted(worst.items()):
        yield row("accuracy", method, "error", error, alpha=alpha, depth=depth)


def machine():
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    facts = {
        "processor": names[0] if names else platform.machine(),
        "cores": os.cpu_count(),
        "memory (GB)": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9),
        "system": f"{platform.system()} {platform.machine()}",
        "load average at the start": f"{os.getloadavg()[0]:.1f}",
        "Python": platform.python_version(),
        **{name: version(name) for name in ("numpy", "pandas", "jax", "memo-lang")},
        "Node": subprocess.check_output(["node", "--version"], text=True).strip().lstrip("v"),
        "WebPPL": json.loads((WEBPPL / "package.json").read_text())["version"],
    }
    for name, value in facts.items():
        yield row("machine", "", name, value)
    yield row("all", "WebPPL", "limit", WEBPPL_LIMIT)


def main():
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for job in (
            machine(),
            game_job("depth 1", 1000, False, 1, folder),
            game_job("depth 10", 1000, False, 10, folder),
            thresholds_job("thresholds", 3000, folder),
            sweep_job(folder),
            start_job(folder),
            game_job("graded", 1000, True, 1, folder),
            game_job("small game", 100, False, 1, folder),
            thresholds_job("small thresholds", 100, folder),
            scaling("Boolean scaling", graded=False),
            scaling("graded scaling", graded=True),
            errors(),
        ):
            for result in job:
                rows.append(result)
                if result["quantity"] in ("seconds", "stopped after"):
                    print(*result.values(), sep=" | ", flush=True)
    columns = ["job", "method", "cells", "alpha", "depth", "quantity", "value"]
    pd.DataFrame(rows, columns=columns, dtype=object).to_csv(RESULTS, index=False)


if __name__ == "__main__":
    main()
