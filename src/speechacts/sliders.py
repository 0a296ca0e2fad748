"""Figures with sliders that need no running Python: every setting is computed beforehand."""

import base64
import html
import itertools
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import vl_convert
from IPython.display import display

DASHES = [[1, 0], [7, 3], [2, 2], [8, 3, 2, 3]]


def slider(
    curves: Callable[..., pd.DataFrame],
    controls: Mapping[str, tuple[Sequence[float], float]],
    colours: Sequence[str],
    y: str,
    y_range: tuple[float, float],
    alt: str,
) -> None:
    """Show `curves(*setting)` with a slider for each of `controls`: {label: (values, start)}.

    A control's values are evenly spaced. Each column of the frame is a line over its index or,
    if the index is text, a set of bars. The index's name labels the horizontal axis.
    """
    grids = [np.round(values, 6).tolist() for values, _ in controls.values()]
    starts = [start for _, start in controls.values()]
    for label, grid, start in zip(controls, grids, starts, strict=True):
        if start not in grid or not np.allclose(np.diff(grid), grid[1] - grid[0]):
            raise ValueError(f"the values of {label!r} must be evenly spaced and include {start}")
    first = curves(*starts)
    bars = not pd.api.types.is_numeric_dtype(first.index)
    xs = first.index.tolist() if bars else np.round(first.index.to_numpy(float), 4).tolist()
    # One short string a curve keeps the saved notebook small.
    rows = [
        {"at": at, "series": name, "y": " ".join(f"{value:z.3f}" for value in curve)}
        for at in itertools.product(*grids)
        for name, curve in curves(*at).items()
    ]
    chosen = " && ".join(f"abs(datum.at[{i}] - p{i}) < 1e-6" for i in range(len(grids)))

    def by_series(values: Sequence[Any]) -> dict[str, Any]:
        scale = {"domain": list(first), "range": list(values[: first.shape[1]])}
        return {"field": "series", "title": None, "scale": scale}

    x = {"field": "x", "title": first.index.name}
    encoding = {
        "y": {"field": "y", "type": "quantitative", "title": y, "scale": {"domain": y_range}},
        "color": by_series(colours),
    }
    if bars:
        encoding["x"] = x | {"type": "nominal", "sort": xs, "axis": {"labelAngle": 0}}
        encoding["xOffset"] = {"field": "series", "sort": list(first)}
    else:
        encoding["x"] = x | {"type": "quantitative", "scale": {"zero": False, "nice": False}}
        encoding["x"]["axis"] = {"tickCount": 6}
        encoding["strokeDash"] = by_series(DASHES)
    spec = {
        "$schema": "https://vega.github.io/schema/vega-lite/v5.json",
        "description": alt,
        "width": 520,  # the site fits it to the page
        "height": 260,
        "data": {"values": rows},
        "params": [
            {"name": f"p{i}", "value": start, "bind": _range(label, grid)}
            for i, (label, grid, start) in enumerate(zip(controls, grids, starts, strict=True))
        ],
        "transform": [
            {"filter": chosen},
            {"calculate": "split(datum.y, ' ')", "as": "y"},
            {"calculate": json.dumps(xs), "as": "x"},
            {"flatten": ["x", "y"]},
            {"calculate": "toNumber(datum.y)", "as": "y"},
        ],
        "mark": {"type": "bar" if bars else "line", "clip": True},
        "encoding": encoding,
        "config": {
            "axis": {
                "grid": False,
                "labelFontSize": 12,
                "titleFontSize": 13,
                "titleFontWeight": 400,
            },
            "legend": {
                "orient": "top",
                "direction": "vertical",
                "labelFontSize": 12,
                "labelLimit": 0,
            },
            "line": {"strokeWidth": 2.5},
            "view": {"stroke": None},
        },
    }
    setting = ", ".join(f"{label} = {start:g}" for label, (_, start) in controls.items())
    still = vl_convert.vegalite_to_png(
        spec | {"width": 620, "height": 220, "title": setting}, "5.21", scale=1.6
    )
    wait = "This figure has sliders. It needs JavaScript and, in JupyterLab, a run of its cell."
    div = f'<div class="slider" data-spec="{html.escape(json.dumps(spec))}">{wait}</div>'
    forms = {
        "text/markdown": div,  # the HTML book
        "application/vnd.vegalite.v5+json": spec,  # JupyterLab
        "image/png": base64.b64encode(still).decode(),  # print
    }
    display(forms, raw=True)


def _range(label: str, grid: list[float]) -> dict[str, Any]:
    step = round(grid[1] - grid[0], 6)
    return {"input": "range", "name": label, "min": grid[0], "max": grid[-1], "step": step}
