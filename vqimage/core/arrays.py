"""Names for the kinds of array in use, and the checks that arguments pass before they reach a kernel."""

from __future__ import annotations

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Floats: TypeAlias = np.ndarray[Any, np.dtype[np.floating[Any]]]
Integers: TypeAlias = np.ndarray[Any, np.dtype[np.integer[Any]]]
Bytes: TypeAlias = np.ndarray[Any, np.dtype[np.uint8]]


def as_rows(values: object, name: str) -> Array:
    """`values` as an (N, features) array of real numbers, uncopied. A flat array is N rows of one feature."""
    try:
        rows = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} must have rows of equal length") from error
    if rows.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {rows.dtype}")
    if rows.ndim == 1:
        return rows[:, None]
    if rows.ndim != 2 or rows.shape[1] == 0:
        raise ValueError(f"{name} must have the shape (rows, features), not {rows.shape}")
    return rows


def as_points(values: object, name: str) -> Floats:
    """`values` as at least one row of finite float64, in C order."""
    points = np.ascontiguousarray(as_rows(values, name), dtype=np.float64)
    if len(points) == 0:
        raise ValueError(f"{name} is empty")
    require_finite(points, name)
    return points


def as_weights(values: object, count: int, name: str) -> Floats:
    """`values` as `count` finite weights, of which none is negative and some are not zero. None gives ones."""
    weights = np.ones(count) if values is None else np.asarray(values, np.float64)
    if weights.shape != (count,):
        raise ValueError(f"{name} must have the shape ({count},), one for each point, not {weights.shape}")
    require_finite(weights, name)
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError(f"{name} must not be negative or all zero")
    return weights


def sums_by(groups: Integers, values: object, size: int = 0) -> Floats:
    """The sum of the values in each of at least `size` groups. `np.bincount` gives integers when there are none."""
    return np.bincount(groups, np.asarray(values), size).astype(float, copy=False)


def require_finite(values: Array, name: str) -> None:
    if not np.isfinite(values).all():
        raise ValueError(f"{name} contains NaN or infinity")


def require_whole(value: object, name: str, lowest: int, highest: int | None = None) -> None:
    number = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if number is not None and lowest <= number and (highest is None or number <= highest):
        return
    allowed = f"of at least {lowest}" if highest is None else f"from {lowest} to {highest}"
    raise ValueError(f"{name} must be a whole number {allowed}, not {value!r}")


def distinct_rows(points: Floats) -> tuple[Integers, Integers]:
    """Where each distinct row first occurs, and each row's number among them. Their order depends on values alone."""
    # As strings of bytes, rows sort several times faster than by `np.unique(axis=0)`. Adding 0 turns −0 into 0.
    keys = (points + 0.0).astype(">f8", order="C").view(f"V{8 * points.shape[1]}").ravel()
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, numbers
