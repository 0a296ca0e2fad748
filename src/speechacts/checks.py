"""Turn what users pass into arrays of floats, or say what is wrong with it."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .kernel import Array

LARGEST = float(np.finfo(float).max)
LABELS_SHOWN = 10


def numbers(
    name: str, values: Any, low: float = -np.inf, high: float = np.inf, labels: Any = None
) -> Array:
    """A new array of finite floats in [low, high]. `labels` names the entries of each axis."""
    try:
        array = np.array(values, dtype=float, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be numeric: {error}") from None
    least, most = max(low, -LARGEST), min(high, LARGEST)
    if array.size and not (array.min() >= least and array.max() <= most):  # NaN fails both
        at = np.unravel_index(np.argmin((array >= least) & (array <= most)), array.shape)
        names = [repr(axis.tolist()[i]) for axis, i in zip(labels or [], at, strict=False)]
        where = f" for {', '.join(names)}" if names else ""
        limit = f" and at least {low:g}" * (low > -np.inf) + f" and at most {high:g}" * (
            high < np.inf
        )
        raise ValueError(f"{name} must be finite{limit}, but is {array[at]:g}{where}")
    return array


def number(name: str, value: Any, low: float = -np.inf, high: float = np.inf) -> float:
    array = numbers(name, value, low, high)
    if array.ndim:
        raise ValueError(f"{name} must be a single number, but has shape {array.shape}")
    return float(array)


def unique(name: str, labels: Iterable[Hashable]) -> pd.Index:
    index = labels if isinstance(labels, pd.Index) else pd.Index(list(labels), tupleize_cols=False)
    if index.has_duplicates:
        raise ValueError(f"duplicate label {index[index.duplicated()].tolist()[0]!r} in {name}")
    return index


def by_label(name: str, values: Any, labels: pd.Index, default: float | None) -> list[Any]:
    """The values of a mapping or Series, in the order of `labels`."""
    if not isinstance(values, Mapping | pd.Series):
        raise ValueError(f"{name} must map labels to numbers, as in {{{labels.tolist()[-1]!r}: 2}}")
    for label in unique(name, values.keys()):
        if label not in labels:
            more = f" and {len(labels) - LABELS_SHOWN:,} more" * (len(labels) > LABELS_SHOWN)
            known = f"{labels[:LABELS_SHOWN].tolist()}{more}"
            raise ValueError(f"unknown label {label!r} in {name}; the game has {known}")
    if default is None and (missing := [label for label in labels if label not in values]):
        raise ValueError(f"{name} has no value for {missing[0]!r}")
    return [values.get(label, default) for label in labels]


def vector(name: str, values: Any, labels: pd.Index, default: float | None, low: float) -> Array:
    """One number for each label, from a sequence in order or from a mapping."""
    if isinstance(values, Mapping | pd.Series):
        values = by_label(name, values, labels, default)
    if np.shape(values) != (len(labels),):
        raise ValueError(
            f"{name} must have length {len(labels)}, one value for each {labels.name}, "
            f"but has shape {np.shape(values)}"
        )
    return numbers(name, values, low, labels=[labels])
