"""Put numbers, tables and source code on a page, for the book and for JupyterLab alike."""

import html
import inspect
import re
from collections.abc import Callable
from typing import Any

import pandas as pd
from IPython.display import display
from myst_nb import glue

from .games import Game


def quote(form: str = "", /, **values: Any) -> None:
    """Make each value available to the prose as {glue:text}`name`, formatted with `form`."""
    for name, value in values.items():
        glue(name, _minus(format(value, form)), display=False)


def table(data: pd.DataFrame | pd.Series, caption: str, digits: int = 3, name: str = "") -> None:
    """Show a rounded table with a caption. Cells and caption are plain text; `name` is a label."""

    def text(value: Any) -> str:
        if not isinstance(value, float):
            return str(value)
        return _minus(f"{value:z.{digits}f}").replace("inf", "∞").replace("nan", "NaN")

    frame = pd.DataFrame(data)
    cells = frame.astype(object).map(text)
    if not isinstance(frame.index, pd.RangeIndex) or frame.index.name:
        cells = cells.reset_index(names=[label or " " for label in frame.index.names]).map(str)
    cells.columns = [str(column) for column in cells.columns]
    numeric = [cells[column].str.fullmatch(r"[−\d.,%∞]*|NaN").all() for column in cells]
    body = cells.map(_literal).to_markdown(
        index=False,
        headers=[_literal(column) for column in cells],
        disable_numparse=True,
        colalign=["right" if is_number else "left" for is_number in numeric],
    )
    label = f":name: {name}\n" if name else ""
    forms = {
        "text/markdown": f"```{{table}} {_literal(caption)}\n{label}\n{body}\n```",
        "text/html": f"<p>{html.escape(caption)}</p>\n{cells.to_html(index=False, border=0)}",
    }
    display(forms, raw=True)


def inputs(game: Game, caption: str) -> None:
    """Show a game as Kim and Adedokun do: the lexicon, with costs beside it and the prior below."""
    grid = game.lexicon.assign(cost=game.cost).map("{:.3g}".format)
    grid.loc["prior"] = [*game.prior.map("{:.3g}".format), ""]
    table(grid, caption)


def source(*functions: Callable[..., Any]) -> None:
    """Show the package's own code for some functions."""
    code = "\n\n".join(inspect.getsource(function) for function in functions)
    display({"text/markdown": f"```python\n{code}```"}, raw=True)


def _minus(text: str) -> str:
    return re.sub(r"(?<!\w)-(?=\d|inf)", "−", text)


def _literal(text: str) -> str:
    """Text that Markdown will show as it is."""
    return re.sub(r"([\\`*_{}\[\]<>|$&~])", r"\\\1", " ".join(text.split()))
